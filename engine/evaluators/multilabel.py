"""All labels at once, each at its own threshold. Everything here touches rows."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..analysis.analysis import Analysis
from ..analysis.evaluation import OneVsRest, within
from ..analysis.policy import FittedPolicy
from ..base.arrays import Ints, Mask, pick, ratio
from ..base.errors import Problem
from ..base.progress import Progress, silent
from ..base.translation import _
from ..dataset.model import NO_CLASS
from ..metrics.counts import Counts
from ..metrics.multilabel import AREAS, LabelFigures
from ..metrics.ranking import Ranking
from ..metrics.sorted_scores import SortedScores


def label_policies(analysis: Analysis) -> list[FittedPolicy]:
    """The current model's, one for each label."""
    return [analysis.policy_of(name) for name in analysis.dataset.classes]


def _sample(analysis: Analysis, place: int, policy: FittedPolicy) -> OneVsRest:
    return OneVsRest(analysis.dataset, analysis.sample.model, place, policy.lower_is_positive, None)


def is_right(analysis: Analysis, rows: Ints | None) -> Mask:
    """Whether each of those rows of the dataset (`None` for all) has every known label right."""
    dataset = analysis.dataset
    right = np.ones(len(dataset if rows is None else rows), bool)
    for place, policy in enumerate(label_policies(analysis)):
        assert policy.threshold is not None
        truth = pick(dataset.truth[:, place], rows)
        is_flagged = _sample(analysis, place, policy).is_flagged(policy.threshold, rows)
        right &= (is_flagged == truth) | (truth == NO_CLASS)
    return right


def judged_rows(analysis: Analysis, rows: Ints | None) -> Ints | None:
    """Those of the rows that the model covers, and of which some label is known."""
    dataset = analysis.dataset
    rows = within(rows, analysis.sample.model.covered)
    if dataset.known(0) is None:
        return rows
    return within(rows, np.asarray((dataset.truth != NO_CLASS).any(axis=1)))


def figures_on(analysis: Analysis, rows: Ints | None) -> dict[str, float]:
    """The averages, `subset_accuracy` and `hamming_loss` on any rows of the dataset."""
    return label_figures_on(analysis, rows).figures()


def label_figures(analysis: Analysis, progress: Progress = silent) -> LabelFigures:
    """The figures of all labels at once, for one model on the rows that are being judged.

    Parameters
    ----------
    analysis
        From `analyse`, of a dataset with several labels to a row.
    progress
        Called with a description and the share done. Whatever it raises stops the work.

    Returns
    -------
    A `LabelFigures`, at the data's own prevalences. `summarise` gives the intervals too.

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
    >>> found = label_figures(analyse(dataset))
    >>> found.subset_accuracy, found.hamming_loss, found.average("recall", "macro")
    (0.75, 0.125, 0.75)
    """
    if not analysis.dataset.is_multilabel:
        raise Problem(
            _("{name} does not have several labels to a row.", name=analysis.dataset.name)
        )
    analysis = analysis.viewing(None, progress)
    progress(_("Judging each label"), None)
    rankings = [sample.ranking for sample in label_samples(analysis)]
    return figures_of(analysis, rankings, judged_rows(analysis, analysis.evaluation.rows))


def each_label(analysis: Analysis, progress: Progress = silent) -> Iterator[Analysis]:
    """Each as a two-class task of the current model."""
    for done, name in enumerate(analysis.dataset.classes):
        progress(_("Judging each label"), done / len(analysis.dataset.classes))
        yield analysis.of_label(name)


def label_samples(analysis: Analysis) -> list[OneVsRest]:
    """The current model's, on the rows that are being judged."""
    places = range(len(analysis.dataset.classes))
    return [analysis.evaluation.sample_of(analysis.model, place) for place in places]


def label_figures_on(
    analysis: Analysis, rows: Ints | None, progress: Progress = silent
) -> LabelFigures:
    """`rows` are of the dataset, and `None` is all. Those that the model lacks are left out."""
    rankings = [sample.ranking for sample in samples_on(analysis, rows, progress)]
    return figures_of(analysis, rankings, judged_rows(analysis, rows))


def samples_on(
    analysis: Analysis, rows: Ints | None, progress: Progress = silent
) -> Iterator[OneVsRest]:
    policies = label_policies(analysis)
    for place, policy in enumerate(policies):
        progress(_("Judging each label"), place / len(policies))
        yield _sample(analysis, place, policy).on(rows)


def figures_of(analysis: Analysis, rankings: Sequence[Ranking], rows: Ints | None) -> LabelFigures:
    pairs = zip(rankings, label_policies(analysis), strict=True)
    each = [ranking.at(policy.threshold) for ranking, policy in pairs]
    counts = Counts(*map(np.array, zip(*((c.tp, c.fp, c.fn, c.tn) for c in each), strict=True)))
    areas = {key: np.array([getattr(ranking, key) for ranking in rankings]) for key in AREAS}
    pooled = pooled_ranking(rankings)
    pooled_areas = {key: getattr(pooled, key) if pooled else np.nan for key in AREAS}
    right, weights = is_right(analysis, rows), analysis.dataset.sampling.on_rows(rows).weights
    total = len(right) if weights is None else weights.sum().item()
    hits = np.count_nonzero(right) if weights is None else weights[right].sum()
    names = analysis.dataset.classes
    return LabelFigures(names, len(right), total, counts, areas, pooled_areas, ratio(hits, total))


def pooled_ranking(rankings: Sequence[Ranking]) -> Ranking | None:
    """Every label of every row in one order; `None` if their scores cannot share one."""
    if rankings[0].is_hard or len({ranking.sign for ranking in rankings}) > 1:
        return None
    positives, negatives = zip(*(ranking.sides for ranking in rankings), strict=True)
    return Ranking(_merged(positives), _merged(negatives))


def _merged(sides: Sequence[SortedScores]) -> SortedScores:
    scores = np.concatenate([side.scores for side in sides])
    if sides[0].running is None:
        scores.sort()
        return SortedScores(scores, None)
    weights = np.concatenate([np.diff(side.running) for side in sides if side.running is not None])
    order = scores.argsort(kind="stable")
    return SortedScores(scores[order], np.append(0, weights[order].cumsum()))
