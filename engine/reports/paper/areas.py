"""ROC AUC in a paper: by published methods where they hold, and marked where they do not."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from ...base import display
from ...base.translation import _
from ...evaluators.binary import BinaryEvaluator
from ...evaluators.comparison import rows_in_both
from ...inference import published
from ...inference.areas import FEWEST_FOR_DELONG
from ...inference.distributions import holm
from ...inference.paired import SIGNIFICANCE
from ...metrics.ranking import Ranking
from ...sections.table import Cell, ResultTable, number_cell, signed, signed_span, table_of

_MARK = "†"


def auc_cell(ranking: Ranking, is_plain_delong: bool) -> Cell:
    bounds = (published.delong_interval if is_plain_delong else published.interval_for_paper)(
        ranking
    )
    cell = replace(number_cell(ranking.roc_auc, display.decimal, bounds), show=None)
    is_marked = bounds and not (is_plain_delong or published.delong_holds(ranking))
    return replace(cell, text=cell.text + _MARK) if is_marked else cell


def difference_tables(evaluator: BinaryEvaluator, is_plain_delong: bool) -> Iterator[ResultTable]:
    """Yield the table of each later marker's AUC less each earlier one's, if any can be tested."""
    rows, p_values = [], []
    for a, b in combinations(evaluator.analysis.each_model(), 2):
        comparison = evaluator.comparison(b.model, a.model)
        gap, delong = comparison.differences["roc_auc"], comparison.delong
        if not (gap and gap.interval and delong):
            continue
        shared = rows_in_both(a.sample.rows, b.sample.rows)
        holds = all(published.delong_holds(model.sample.on(shared).ranking) for model in (a, b))
        is_published = is_plain_delong or (holds and not a.dataset.folds)
        bounds, p = (
            (delong.interval, delong.p)
            if is_published
            else (gap.interval, gap.cautious_p(SIGNIFICANCE))
        )
        text = signed("roc_auc", gap.value) + _MARK * (not is_published)
        span = signed_span(bounds, lambda end: signed("roc_auc", end))
        p_values.append(p)
        rows.append(
            {
                "": Cell(f"{b.name} − {a.name}"),
                _("Difference (95% CI)"): Cell(text, gap.value, span),
                "p": _p_cell(p),
            }
        )
    if len(rows) > 1:
        for row, p in zip(rows, holm(np.array(p_values)), strict=True):
            row[_("p (Holm)")] = _p_cell(p)
    if rows:
        yield table_of(_("Differences in AUC"), rows, "", keys=())


def _p_cell(p: float) -> Cell:
    return Cell(display.p_value(p).lstrip("p ="), p)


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
    if any(table.title == _("Differences in AUC") for table in tables):
        yield _(
            "AUCs were compared by DeLong's paired test, on the rows that both markers have. Among "
            "several pairs, p is also given adjusted (Holm 1979); the intervals are not."
        )
    if any(cell.text.endswith(_MARK) for table in tables for row in table.rows for cell in row[1:]):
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
