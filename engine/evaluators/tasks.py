"""Which evaluator serves which task."""

from ..analysis.analysis import Analysis
from ..analysis.results import Results
from ..dataset.dataset import Task
from .binary import BinaryEvaluator
from .evaluator import Evaluator
from .multiclass import MulticlassEvaluator
from .multilabel import MultilabelEvaluator

_EVALUATORS: dict[Task, type[Evaluator]] = {
    Task.BINARY: BinaryEvaluator,
    Task.MULTICLASS: MulticlassEvaluator,
    Task.MULTILABEL: MultilabelEvaluator,
}


def evaluator_of(analysis: Analysis, results: Results | None = None) -> Evaluator:
    """Return the evaluator of the task in view, which keeps its slow results in `results`."""
    return _EVALUATORS[analysis.task](analysis, results or Results())
