"""The 2x2 confusion matrix, with every metric of it as an attribute."""

from dataclasses import dataclass

from ..base.arrays import Amount, ratio
from ..base.translation import N_
from .registry import MATRIX_METRICS


@dataclass(frozen=True)
class MatrixCell:
    """A cell of the matrix. Pass `name` and `meaning` through `_` to show them."""

    key: str
    name: str
    meaning: str
    is_positive: bool
    is_flagged: bool


CELLS = {
    cell.key: cell
    for cell in (
        MatrixCell("tp", N_("True positives"), N_("hit"), True, True),
        MatrixCell("fn", N_("False negatives"), N_("miss · type II error"), True, False),
        MatrixCell("fp", N_("False positives"), N_("false alarm · type I error"), False, True),
        MatrixCell("tn", N_("True negatives"), N_("correct rejection"), False, False),
    )
}


def cell_of(is_positive: bool, is_flagged: bool) -> str:
    return ("t" if is_positive == is_flagged else "f") + ("p" if is_flagged else "n")


@dataclass(frozen=True)
class Counts:
    """A confusion matrix, or one for each of many thresholds, as `Ranking.at` returns it.

    Every metric is an attribute too, of the same shape as the cells, and NaN where it is 0/0:
    `accuracy`, `recall`, `specificity`, `precision`, `f1`, `mcc`, `prevalence` and the rest, under
    the keys that the JSON gives them.

    Attributes
    ----------
    tp, fp, fn, tn : int, float or ndarray of shape (n_thresholds,)
        True positives, false positives, false negatives and true negatives. They are integers
        unless the rows have fractional weights.
    positives, negatives, flagged, total : int, float or ndarray of shape (n_thresholds,)
        The rows that are truly positive, truly negative, predicted positive, and all of them.

    Examples
    --------
    >>> from limen.engine import evaluate
    >>> ranking = evaluate([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.9])
    >>> counts = ranking.at(0.3)
    >>> counts, counts.recall, counts.flagged
    (Counts(tp=2, fp=1, fn=0, tn=1), 1.0, 3)
    >>> ranking.at(1.0).precision
    nan
    """

    tp: Amount
    fp: Amount
    fn: Amount
    tn: Amount

    def __getattr__(self, key: str) -> Amount:
        if key not in MATRIX_METRICS:
            raise AttributeError(key)
        return MATRIX_METRICS[key].of(self)

    def sum(self, cells: str) -> Amount:
        """The total of the cells named, as in `counts.sum("tp fp")`."""
        total: Amount = 0
        for cell in cells.split():  # a third of the time of `sum`, which shows in a drag
            total = total + getattr(self, cell)
        return total

    @property
    def positives(self) -> Amount:
        return self.tp + self.fn

    @property
    def negatives(self) -> Amount:
        return self.fp + self.tn

    @property
    def flagged(self) -> Amount:
        return self.tp + self.fp

    @property
    def total(self) -> Amount:
        return self.positives + self.negatives

    @property
    def baseline(self) -> float:
        """The accuracy of always answering the larger class."""
        return float(ratio(max(self.positives, self.negatives), self.total))

    def share(self, cell: str, of: str) -> float:
        """A cell as a share of the `"total"`, of its `"row"` (true class) or of its `"column"`."""
        this = CELLS[cell]
        whole = sum(
            getattr(self, other.key)
            for other in CELLS.values()
            if (of != "row" or other.is_positive == this.is_positive)
            and (of != "column" or other.is_flagged == this.is_flagged)
        )
        return float(ratio(getattr(self, cell), whole))
