"""Tables of all classes at once."""

from ...analysis.analysis import Analysis
from ...analysis.policy import FittedPolicy
from ...base import display
from ...base.translation import _
from ...metrics.multiclass import Confusion
from ..table import Cell, ResultTable, count_cell, footnote, number_cell


def matrix_table(confusion: Confusion) -> ResultTable:
    classes = confusion.classes
    rows = [
        [Cell(name), *map(count_cell, cells)]
        for name, cells in zip(classes, confusion.matrix.tolist(), strict=True)
    ]
    return ResultTable(_("Confusion matrix"), [_("True \\ predicted"), *classes], rows)


def own_policies(analysis: Analysis) -> list[FittedPolicy | None]:
    """Return each class's policy, if a person or a rule has set its threshold."""
    stored = analysis.model_policies.by_target

    def if_set(index: int, name: str) -> FittedPolicy | None:
        policy = stored.get(name)
        if policy is None or policy.rule or policy.lower_is_positive:
            return policy
        default = analysis.evaluation.sample_of(analysis.model, index).default_threshold
        return None if policy.threshold == default else policy

    return [if_set(index, name) for index, name in enumerate(analysis.dataset.classes)]


def pairs_table(analysis: Analysis, most: int = 50) -> ResultTable:
    confusion = analysis.confusion
    pairs, support = confusion.worst_pairs(most), confusion.counts.positives
    rows = [
        [
            Cell(confusion.classes[true]),
            Cell(confusion.classes[predicted]),
            count_cell(confusion.matrix[true, predicted]),
            number_cell(confusion.matrix[true, predicted] / support[true], display.percent),
        ]
        for true, predicted in pairs
    ]
    headers = [_("Actual"), _("Predicted"), _("Rows"), _("Of class")]
    return ResultTable(_("Most confused"), headers, rows, pairs, footnote(analysis))
