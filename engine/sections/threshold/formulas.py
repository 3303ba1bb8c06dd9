"""The formulas of a confusion matrix as they are written on a board: symbols, counts, result."""

from dataclasses import dataclass

from ...base import display
from ...base.translation import _
from ...metrics.counts import Counts
from ...metrics.registry import MATRIX_METRICS

FORMULAS = "total", "accuracy", "recall", "specificity", "precision", "fpr", "fdr", "f1"
_ALL_CELLS = "tp fp tn fn"

Term = tuple[str, ...]
"""One side of an equation: a line of text, or a numerator and a denominator."""


@dataclass(frozen=True)
class Formula:
    name: str
    also: str
    """Its other names, or what its symbols stand for."""
    terms: tuple[Term, ...]

    def __str__(self) -> str:
        return " = ".join((self.name, *map(on_one_line, self.terms)))


def on_one_line(term: Term) -> str:
    return " / ".join(f"({line})" if " " in line and len(term) > 1 else line for line in term)


def work_out(key: str, counts: Counts | None, adds_up: bool = False) -> Formula:
    """Return one of `FORMULAS` or the ordinary "mean", only in symbols if there are no counts.

    With `adds_up`, a rate's sums are worked out too, so that 6 / (6 + 2) goes on to 6 / 8.
    """
    if key == "total":
        terms: list[Term] = [(_in_symbols(_ALL_CELLS),)]
        if counts:
            terms += [(_in_counts(_ALL_CELLS, counts),), (display.count(counts.total),)]
        return Formula("N", _("all the cases"), tuple(terms))
    if key in ("mean", "f1"):
        return _work_out_mean(key == "f1", counts)
    metric = MATRIX_METRICS[key]
    if key == "accuracy":
        terms = [(_in_symbols(metric.top), "N")]
        if counts:
            terms.append((_in_counts(metric.top, counts), display.count(counts.total)))
    else:
        bottom = " ".join(dict.fromkeys(f"{metric.top} {metric.bottom}".split()))
        terms = [(_in_symbols(metric.top), _in_symbols(bottom))]
        if counts:
            terms.append((_in_counts(metric.top, counts), _in_counts(bottom, counts)))
        if counts and adds_up:
            terms.append(tuple(display.count(counts.sum(cells)) for cells in (metric.top, bottom)))
    if counts:
        terms.append((metric.show(float(metric.of(counts))),))
    return Formula(metric.title, _(metric.also), tuple(terms))


def _work_out_mean(is_harmonic: bool, counts: Counts | None) -> Formula:
    def written(p: str, r: str) -> Term:
        return (f"2 × {p} × {r}", f"{p} + {r}") if is_harmonic else (f"{p} + {r}", "2")

    terms = [written(_("P"), _("R"))]
    if counts:
        precision, recall = float(counts.precision), float(counts.recall)
        if counts.tp:  # otherwise there is a 0 / 0 in it
            terms.append(written(display.decimal(precision), display.decimal(recall)))
        terms.append(
            (display.percent(float(counts.f1) if is_harmonic else (precision + recall) / 2),)
        )
    name = _("F1") if is_harmonic else _("Ordinary mean")
    return Formula(name, _("P: precision · R: recall"), tuple(terms))


def _in_symbols(cells: str) -> str:
    return " + ".join(cells.upper().split())


def _in_counts(cells: str, counts: Counts) -> str:
    return " + ".join(display.count(getattr(counts, cell)) for cell in cells.split())
