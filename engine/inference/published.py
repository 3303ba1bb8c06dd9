"""The published intervals of ROC AUC, and the data for which they hold."""

import math

from ..metrics.ranking import Ranking
from .areas import FEWEST_FOR_DELONG, conservative_sizes, roc_auc_interval
from .distributions import Z
from .rates import Interval, is_enough, with_odds

FEWEST_CASES, FEWEST_UNITS, FEWEST_MISRANKED = 20, 50, 2
"""What the smaller class needs: cases, or in a survey effective ones, and their misranked share."""


def delong_interval(ranking: Ranking) -> Interval | None:
    """Return DeLong's interval, as other tools do. It is too narrow in small samples and near 1."""
    if min(ranking.class_sizes) < FEWEST_FOR_DELONG or not ranking.roc_auc_variance > 0:
        return None
    half_width = Z * math.sqrt(ranking.roc_auc_variance)
    return max(0.0, ranking.roc_auc - half_width), min(1.0, ranking.roc_auc + half_width)


def logit_interval(ranking: Ranking) -> Interval | None:
    """Return DeLong's interval on the logit scale. With clusters the variance is Obuchowski's."""
    auc = ranking.roc_auc
    if delong_interval(ranking) is None or not 0 < auc < 1:
        return None
    factor = math.exp(Z * math.sqrt(ranking.roc_auc_variance) / (auc * (1 - auc)))
    return with_odds(auc, 1 / factor), with_odds(auc, factor)


def delong_holds(ranking: Ranking) -> bool:
    """Return whether DeLong's variance is enough for these data, going by simulation.

    With few cases or clusters, or an AUC near 1, it rests on a handful of misranked cases. Over
    folds it leaves out the luck in training.
    """
    size, auc = min(conservative_sizes(ranking)), ranking.roc_auc
    fewest = FEWEST_UNITS if ranking.survey else FEWEST_CASES
    has_cases = is_enough(size, fewest) and not ranking.folds
    return (
        has_cases and size * min(auc, 1 - auc) >= FEWEST_MISRANKED and ranking.roc_auc_variance > 0
    )


def interval_for_paper(ranking: Ranking) -> Interval | None:
    """Return the logit interval where it holds, and otherwise the safer one of the reports."""
    return logit_interval(ranking) if delong_holds(ranking) else roc_auc_interval(ranking)
