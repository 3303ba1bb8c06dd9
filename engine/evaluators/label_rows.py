"""The arithmetic of all labels at once, on any rows. Everything here touches them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..analysis.analysis import Analysis
from ..analysis.one_vs_rest import OneVsRest
from ..base.arrays import Floats, Ints, Mask, pick, ratio
from ..base.progress import Progress
from ..base.translation import _
from ..dataset.model import NO_CLASS
from ..decisions.optimism import Optimism
from ..inference.label_influence import LabelRows, SamplingUnits
from ..inference.label_intervals import label_intervals
from ..inference.rates import Interval
from ..metrics.counts import Counts
from ..metrics.multilabel import LabelMetrics
from ..metrics.ranking import Ranking
from ..metrics.registry import AREAS
from ..metrics.sorted_scores import SortedScores


def label_samples(analysis: Analysis) -> Iterator[tuple[OneVsRest, float]]:
    """Yield each label on the judged rows, with its threshold."""
    for index, policy in enumerate(analysis.target_policies):
        yield analysis.evaluation.sample_of(analysis.model, index), policy.threshold


def has_every_label_right(analysis: Analysis, rows: Ints | None) -> Mask:
    """Return whether each row has every label right that is known of it."""
    dataset = analysis.dataset
    is_right = np.ones(len(dataset if rows is None else rows), bool)
    for sample, threshold in label_samples(analysis):
        truth = pick(dataset.truth[:, sample.positive], rows)
        is_right &= (sample.is_flagged(threshold, rows) == truth) | (truth == NO_CLASS)
    return is_right


@dataclass(frozen=True, eq=False)
class LabelledRows:
    """One model's labels on some rows, each label on those of them where it is known."""

    analysis: Analysis
    rows: Ints | None
    samples: Sequence[tuple[OneVsRest, float]]

    @staticmethod
    def of(analysis: Analysis, rows: Ints | None, progress: Progress) -> "LabelledRows":
        """Sort each label's scores on judged rows other than those that are sorted already."""
        samples = []
        for sample, threshold in label_samples(analysis):
            progress(_("Judging each label"), sample.positive / len(analysis.dataset.classes))
            samples.append((sample.on(rows), threshold))
            samples[-1][0].ranking  # noqa: B018  sorted here, where it can be cancelled
        return LabelledRows(analysis, rows, samples)

    @cached_property
    def is_right(self) -> Mask:
        return has_every_label_right(self.analysis, self.rows)

    @cached_property
    def units(self) -> SamplingUnits:
        sampling = self.analysis.dataset.sampling.on_rows(self.rows)
        return SamplingUnits(len(self.is_right), sampling.weights, sampling.shared_clusters)

    def metrics(self) -> LabelMetrics:
        matrices = [sample.ranking.at(threshold) for sample, threshold in self.samples]
        counts = Counts(*np.array([(cell.tp, cell.fp, cell.fn, cell.tn) for cell in matrices]).T)
        rankings, pooled = [sample.ranking for sample, _cut in self.samples], self._pooled()
        areas = {key: np.array([getattr(ranking, key) for ranking in rankings]) for key in AREAS}
        pooled_areas = {key: getattr(pooled, key) if pooled else np.nan for key in AREAS}
        is_right, weights = self.is_right, self.units.weights
        total = len(is_right) if weights is None else weights.sum().item()
        hits = np.count_nonzero(is_right) if weights is None else weights[is_right].sum()
        names = self.analysis.dataset.classes
        return LabelMetrics(
            counts, areas, pooled_areas, names, len(is_right), total, ratio(hits, total)
        )

    def intervals(
        self, metrics: LabelMetrics, progress: Progress
    ) -> tuple[dict[str, Interval | None], dict[str, Floats]]:
        """Return the intervals at thresholds taken as fixed, and each row's influence."""
        positions = np.arange(len(self.analysis.dataset))
        if self.rows is not None:
            positions[self.rows] = np.arange(len(self.rows))
        labels = (
            LabelRows(
                # The folds widen each average once, and not each of its terms too.
                replace(sample.ranking, rank_folds=tuple) if sample.folds else sample.ranking,
                threshold,
                None if len(sample) == self.units.rows else positions[sample.rows],
                sample.is_positive,
                sample.ranking.sign * sample.scores,
            )
            for sample, threshold in self.samples
        )
        return label_intervals(metrics, labels, self._pooled(), self.is_right, self.units, progress)

    def _pooled(self) -> Ranking | None:
        """Return every label of every row in one order; `None` if their scores cannot share one."""
        rankings = [sample.ranking for sample, _threshold in self.samples]
        if rankings[0].is_hard or len({ranking.sign for ranking in rankings}) > 1:
            return None
        positives, negatives = zip(*(ranking.sides for ranking in rankings), strict=True)
        return Ranking(_merged(positives), _merged(negatives))


def out_of_bag(metrics: LabelMetrics, optimisms: Sequence[Optimism | None]) -> dict[str, float]:
    """Return the metrics with each tuned label's recall and FPR as they were out of bag."""
    counts = metrics.counts
    tp, fp = counts.tp.astype(float), counts.fp.astype(float)
    positives, negatives = counts.positives, counts.negatives
    for index, optimism in enumerate(optimisms):
        if optimism and optimism.out_of_bag.positives and optimism.out_of_bag.negatives:
            tp[index] = optimism.out_of_bag.recall * positives[index]
            fp[index] = optimism.out_of_bag.fpr * negatives[index]
    expected = Counts(tp, fp, positives - tp, negatives - fp)
    # A row that was all right must also escape each label's further errors.
    kept = np.nan_to_num(ratio(expected.accuracy, counts.accuracy), nan=1, posinf=1).prod()
    subset_accuracy = min(metrics.subset_accuracy * float(kept), 1.0)
    return replace(metrics, counts=expected, subset_accuracy=subset_accuracy).metrics()


def _merged(sides: Sequence[SortedScores]) -> SortedScores:
    scores = np.concatenate([side.scores for side in sides])
    if sides[0].running is None:
        scores.sort()
        return SortedScores(scores, None)
    weights = np.concatenate([np.diff(side.running) for side in sides if side.running is not None])
    order = scores.argsort(kind="stable")
    return SortedScores(scores[order], np.append(0, weights[order].cumsum()))
