"""What the results assume of the rows that have no label, and what holds whatever they are."""

from collections.abc import Iterator

import numpy as np

from ...analysis.analysis import Analysis
from ...base import display
from ...base.translation import N_, _
from ...evaluators.estimates import Estimates
from ...metrics.counts import Counts
from ..section import Block, Json, Section
from ..table import estimate_cell

_BOUNDED = "recall", "specificity", "precision", "npv", "accuracy", "prevalence"


def _blanks(analysis: Analysis) -> dict[str, str]:
    labelled, unlabelled = analysis.evaluation.row_count, analysis.evaluation.unlabelled_count
    return {"labelled": display.count(labelled), "total": display.count(labelled + unlabelled)}


def describe_assumption(analysis: Analysis) -> str:
    """Return a sentence on whom the results are about; empty if all rows have a label, or none."""
    dataset = analysis.dataset
    if not (
        dataset.has_labels and dataset.unlabelled_count and analysis.evaluation.unlabelled_count
    ):
        return ""
    text = N_(
        "Only the {labelled} labelled rows of {total} are judged. They speak for the rest only if "
        "they were picked at random."
    )
    if dataset.strata:
        text = N_(
            "The results are estimated for all {total} rows from the {labelled} that have a label, "
            "assuming that only the scores or chance decided which were labelled."
        )
    return _(text, **_blanks(analysis))


def name_assumption(analysis: Analysis) -> str:
    """Return a few words for what an estimate rests on; empty if there is none."""
    text = _("Estimated from {labelled} labels, if picked by score or chance", **_blanks(analysis))
    return text if analysis.dataset.strata else ""


def describe_true_rate(analysis: Analysis, estimates: Estimates) -> Iterator[str]:
    """Yield the true rate beside the one that a judge or a cheap test gives, if it is estimated."""
    if analysis.dataset.strata and analysis.is_hard and analysis.conditions.prevalence is None:
        yield _(
            "The true share of “{positive}” is {rate}, where {model} says {flagged}.",
            positive=display.shorten(analysis.target),
            rate=estimate_cell(estimates["prevalence"]),
            model=display.shorten(analysis.name),
            flagged=display.percent(analysis.counts.flagged_share),
        )


def worst_cases(analysis: Analysis) -> dict[str, tuple[float, float]]:
    """Return the least and the most that each rate can be on all rows, if none is estimated."""
    if analysis.is_aggregate or analysis.dataset.sampling.weights is not None:
        return {}
    cuts, seen = analysis.evaluation.unlabelled_cuts[analysis.model], analysis.counts
    cleared = int(cuts.searchsorted(analysis.ranking.sign * analysis.threshold))
    hits, misses = (len(cuts) - cleared) * np.array([0, 0, 1, 1]), cleared * np.array([0, 1, 0, 1])
    corners = Counts(seen.tp + hits, seen.fp + hits[::-1], seen.fn + misses, seen.tn + misses[::-1])
    values = {key: getattr(corners, key) for key in _BOUNDED if len(cuts)}
    return {key: (np.fmin.reduce(ends), np.fmax.reduce(ends)) for key, ends in values.items()}


def describe_worst_cases(analysis: Analysis) -> Iterator[str]:
    if bounds := worst_cases(analysis):
        yield _(
            "Whatever the unlabelled rows are, recall is {recall}, specificity {specificity} and "
            "precision {precision}.",
            **{key: "–".join(map(display.percent, ends)) for key, ends in bounds.items()},
        )


class UnlabelledSection(Section):
    def applies(self) -> bool:
        return bool(describe_assumption(self.analysis))

    def blocks(self) -> Iterator[Block]:
        if not self.analysis.is_aggregate:
            yield from describe_true_rate(self.analysis, self.evaluator.estimates())
        yield " ".join([describe_assumption(self.analysis), *describe_worst_cases(self.analysis)])

    def methods(self) -> Iterator[str]:
        return describe_method(self.analysis)

    def summary(self) -> Json:
        analysis, strata = self.analysis, self.analysis.dataset.strata
        if not self.applies():
            return {}
        return {
            "unlabelled": {
                "rows": analysis.evaluation.unlabelled_count,
                "is_estimated": strata is not None,
                "assumption": describe_assumption(analysis),
                "bounds": worst_cases(analysis) or None,
            }
        }


def describe_method(analysis: Analysis) -> Iterator[str]:
    """Yield how the estimate was made, for the methods of a report or a paper."""
    yield from filter(None, [describe_assumption(analysis)])
    if strata := analysis.dataset.strata:
        yield _(
            "Each labelled row is weighted by the inverse of the share that is labelled in its "
            "stratum of the scores (strata: {count}), which is Begg and Greenes's correction for "
            "verification bias. A rate's interval is a score interval for both phases of "
            "sampling, unless rows are clustered.",
            count=display.count(int(np.count_nonzero(strata.labelled))),
        )
