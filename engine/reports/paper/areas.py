"""AUCs and differences in a paper: by published methods where they hold, and marked elsewhere."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np

from ...analysis.analysis import Analysis
from ...base import display
from ...base.translation import _
from ...evaluators.binary import BinaryEvaluator
from ...evaluators.comparison import Comparison, rows_in_both
from ...inference import published
from ...inference.areas import FEWEST_FOR_DELONG
from ...inference.distributions import holm
from ...inference.paired import SIGNIFICANCE, Difference
from ...metrics.ranking import Ranking
from ...sections.comparison.sentences import on_tests
from ...sections.names import name_of
from ...sections.table import Cell, ResultTable, number_cell, p_cell, signed, signed_span, table_of
from .paper import MARK, Exhibit, as_exhibits

_RATES = "recall", "specificity"


def auc_cell(ranking: Ranking, is_plain_delong: bool) -> Cell:
    method = published.delong_interval if is_plain_delong else published.interval_for_paper
    bounds = method(ranking)
    cell = replace(number_cell(ranking.roc_auc, display.decimal, bounds), show=None)
    is_marked = bounds and not (is_plain_delong or published.delong_holds(ranking))
    return replace(cell, text=cell.text + MARK) if is_marked else cell


def differences(evaluator: BinaryEvaluator, is_plain_delong: bool) -> Iterator[Exhibit | str]:
    """Yield the table of each later marker less each earlier one, and then its methods."""
    pairs = list(combinations(evaluator.analysis.each_model(), 2))
    comparisons = [evaluator.comparison(b.model, a.model) for a, b in pairs]
    areas = [
        _auc_test(comparison, pair, is_plain_delong)
        for comparison, pair in zip(comparisons, pairs, strict=True)
    ]
    rows, adjusted = [], holm(np.array([gap.p for gap, _mark in areas])).tolist()
    for (a, b), comparison, (area, mark), p in zip(
        pairs, comparisons, areas, adjusted, strict=True
    ):
        tests = {} if a.is_hard or b.is_hard else {"roc_auc": replace(area, adjusted_p=p)}
        tests |= {key: _cautious(comparison.differences[key]) for key in _RATES}
        for key, gap in tests.items():
            text = signed(key, gap.value) + (mark if key == "roc_auc" else "")
            span = signed_span(gap.interval, partial(signed, key)) or display.DASH
            rows.append(
                {
                    "": Cell(f"{b.name} − {a.name}"),
                    _("Metric"): Cell(name_of(key, evaluator.conditions)),
                    _("Difference (95% CI)"): Cell(text, gap.value, span, bounds=gap.interval),
                    "p": p_cell(gap.p),
                    _("p (Holm)"): p_cell(gap.adjusted_p),
                }
            )
    note = _("Rates are at each marker's own cut-off, and differ by percentage points.")
    yield from as_exhibits([table_of(_("Differences between markers"), rows, "")], note)
    if any(area.interval for area, _mark in areas):
        yield _(
            "AUCs were compared by DeLong's paired test, on the rows that both markers have. Among "
            "several pairs, p is also given adjusted (Holm 1979); the intervals are not."
        )
    yield from on_tests(comparisons, _RATES)


def _auc_test(
    comparison: Comparison, pair: Sequence[Analysis], is_plain_delong: bool
) -> tuple[Difference, str]:
    """Return DeLong's test where it holds, or else Limen's with its mark."""
    gap, delong = _cautious(comparison.differences["roc_auc"]), comparison.delong
    if not (gap.interval and delong):
        return Difference(gap.value), ""
    shared = rows_in_both(*(model.sample.rows for model in pair))
    holds = all(published.delong_holds(model.sample.on(shared).ranking) for model in pair)
    if is_plain_delong or (holds and not pair[0].dataset.folds):
        return Difference(gap.value, delong.interval, delong.p), ""
    return gap, MARK


def _cautious(gap: Difference | None) -> Difference:
    assert gap, "a paper waits for every test"
    return replace(gap, p=gap.cautious_p(SIGNIFICANCE))


def auc_methods(tables: Sequence[ResultTable], is_plain_delong: bool) -> Iterator[str]:
    """Yield how the AUCs in the tables got their intervals."""
    if is_plain_delong:
        yield _(
            "The AUC has DeLong's interval (DeLong et al. 1988), which needs {fewest} cases in "
            "each class and tends to be too narrow in small samples and near 1.",
            fewest=FEWEST_FOR_DELONG,
        )
    else:
        yield _(
            "The AUC's interval uses DeLong's variance (DeLong et al. 1988) on the logit scale "
            "(Qin & Hotilovac 2008)."
        )
    if any(cell.text.endswith(MARK) for table in tables for row in table.rows for cell in row[1:]):
        yield _(
            "† marks where DeLong's method is too narrow in simulation: under {cases} cases in a "
            "class ({units} effective ones with clusters or weights), an AUC within "
            "{misranked} / n of 0 or 1 for n such cases, or folds of cross-validation. There the "
            "interval is Limen's own: Wilson's at the effective sample size that DeLong's variance "
            "implies, with Student's t; and a difference combines two of those by MOVER.",
            cases=published.FEWEST_CASES,
            units=published.FEWEST_UNITS,
            misranked=published.FEWEST_MISRANKED,
        )
