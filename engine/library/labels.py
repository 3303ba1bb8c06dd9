"""The metrics of several labels to a row, for a script."""

from ..analysis.analysis import Analysis
from ..analysis.results import Results
from ..base.errors import Problem
from ..base.progress import Progress, silent
from ..base.translation import _
from ..evaluators.multilabel import MultilabelEvaluator
from ..metrics.multilabel import LabelMetrics


def label_figures(analysis: Analysis, progress: Progress = silent) -> LabelMetrics:
    """Return the metrics of all labels at once, for one model on the rows that are being judged.

    Parameters
    ----------
    analysis
        From `analyse`, of a dataset with several labels to a row.
    progress
        Called with a description and the share done. Whatever it raises stops the work.

    Returns
    -------
    A `LabelMetrics`, at the data's own prevalences. `summarise` gives the intervals too.

    Raises
    ------
    Problem
        If a row of the dataset has only one class.

    Examples
    --------
    >>> from limen.engine import analyse, label_figures, load
    >>> dataset = load({
    ...     "cat": [1, 0, 1, 0], "cat_score": [0.9, 0.2, 0.4, 0.1],
    ...     "dog": [1, 1, 0, 0], "dog_score": [0.8, 0.7, 0.3, 0.1],
    ... })
    >>> labels = label_figures(analyse(dataset))
    >>> labels.subset_accuracy, labels.hamming_loss, labels.average("recall", "macro")
    (0.75, 0.125, 0.75)
    """
    if not analysis.dataset.label_names:
        raise Problem(
            _("{name} does not have several labels to a row.", name=analysis.dataset.name)
        )
    return MultilabelEvaluator(analysis.viewing(None, progress), Results(progress)).metrics()
