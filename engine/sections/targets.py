"""Tables that many classes and several labels share."""

from collections.abc import Iterator, Sequence

from ..analysis.analysis import Analysis
from ..analysis.policy import FittedPolicy
from ..base import display
from ..base.arrays import Weights
from ..base.translation import N_, _
from ..evaluators.estimates import Estimates
from .names import name_of
from .table import Cell, ResultTable, count_cell, estimate_cell, estimate_cells, footnote, table_of

_AVERAGES = {"macro": N_("Macro"), "weighted": N_("Weighted"), "micro": N_("Micro")}
_MOST_CLASSES_IN_A_GRID = 20


def matrix_tables(
    title: str, classes: Sequence[str], matrix: Weights, note: str = ""
) -> Iterator[ResultTable]:
    """Yield a confusion matrix, unless it is too wide to read. An extra column is the abstained."""
    if len(classes) > _MOST_CLASSES_IN_A_GRID:
        return
    rows = zip(classes, matrix.tolist(), strict=True)
    cells = [[Cell(name), *map(count_cell, counts)] for name, counts in rows]
    predicted = [*classes, _("Abstained")][: matrix.shape[1]]
    yield ResultTable(title, [_("True \\ predicted"), *predicted], cells, footnote=note)


def averages_table(analysis: Analysis, estimates: Estimates, keys: Sequence[str]) -> ResultTable:
    rows = [
        [Cell(_(name)), *(estimate_cell(estimates[f"{average}_{key}"]) for key in keys)]
        for average, name in _AVERAGES.items()
    ]
    headers = [_("Average"), *map(name_of, keys)]
    return ResultTable(_("Averages"), headers, rows, footnote=footnote(analysis))


def overall_table(
    title: str, analysis: Analysis, estimates: Estimates, keys: Sequence[str]
) -> ResultTable:
    return table_of(title, [estimate_cells(estimates, keys)], footnote(analysis), keys=())


def threshold_cell(policy: FittedPolicy, with_rule: bool = True, is_exact: bool = False) -> Cell:
    """Return the threshold of one class or label."""
    text = policy.describe_cut(display.in_full if is_exact else display.brief)
    return Cell(text, policy.threshold, policy.rule.describe() if policy.rule and with_rule else "")
