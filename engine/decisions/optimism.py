"""What a tuned threshold is worth on new data, estimated out of bag."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats, ratio
from ..base.progress import Progress, silent
from ..inference.rates import Interval
from ..inference.resampling import DRAWS, TAILS, can_resample
from ..metrics.conditions import AS_IN_FILE, Conditions
from ..metrics.costs import CostedRows
from ..metrics.counts import Counts
from ..metrics.ranking import Ranking
from .redrawing import in_and_out_of_bag, tuning_cuts, without_guarantee
from .rules import Rule


@dataclass(frozen=True)
class Optimism:
    """What a rule's tuned metrics are worth on rows that it did not see, as `optimism` returns it.

    Attributes
    ----------
    expected : dict of str to float
        The mean out-of-bag value of the rule's aim and of each metric that it bounds or trades
        against, by their keys. A number of rows flagged is not among them.
    thresholds : (float, float)
        Where the middle 95% of the resampled thresholds fell.
    unmet : float
        The share of draws in which no threshold met the rule.
    out_of_bag : Counts
        The mean matrix of the rows that were left out.

    Examples
    --------
    >>> from limen.engine import Rule, evaluate, optimism
    >>> ranking = evaluate([0, 0, 1, 0, 1, 1] * 10, [0.1, 0.3, 0.35, 0.6, 0.8, 0.9] * 10)
    >>> found = optimism(ranking, Rule("recall", 0.9))
    >>> list(found.expected), found.thresholds, found.unmet
    (['recall', 'fpr'], (0.35, 0.35), 0.0)
    """

    expected: dict[str, float]
    thresholds: Interval
    unmet: float
    out_of_bag: Counts


def optimism(
    ranking: Ranking,
    rule: Rule,
    conditions: Conditions = AS_IN_FILE,
    progress: Progress = silent,
    draws: int = DRAWS,
    costed: CostedRows | None = None,
) -> Optimism | None:
    """Estimate how a rule's threshold will do on new data.

    A metric is flattered by the rows that its threshold was tuned on. This runs the rule on each
    bootstrap resample, and scores its threshold on the rows left out. The draws are seeded.

    Parameters
    ----------
    ranking : Ranking
        The rows that the rule is tuned on, from `evaluate`.
    rule : Rule
        How the threshold is chosen.
    conditions : Conditions, optional
        The costs and prevalence under which the rule is run and scored.
    progress : callable, optional
        Called with a description and the share done. Whatever it raises stops the work.
    draws : int, default 1000
        The number of resamples.
    costed : CostedRows, optional
        The rows with their costs, which `analyse` passes where a cost is a column.

    Returns
    -------
    Optimism or None
        `None` for a guarantee with no aim, which already speaks of new data; for hard
        predictions or a class of under two rows; and if no draw met the rule.

    Examples
    --------
    >>> from limen.engine import Rule, choose, evaluate, optimism
    >>> ranking = evaluate([0, 0, 1, 0, 0, 1, 1, 0, 1, 1], range(10))
    >>> tuned = ranking.at(choose(ranking, "f1")).f1
    >>> expected = optimism(ranking, Rule("f1")).expected["f1"]
    >>> round(tuned, 1), round(expected, 1)
    (0.8, 0.6)
    """
    if not can_resample(ranking, fewest=2) or (rule.confidence is not None and not rule.aim):
        return None
    rule, chosen, out_of_bag = without_guarantee(ranking, rule), [], []
    cuts = tuning_cuts(ranking, rule, conditions, costed)
    estimates: dict[str, list[Floats]] = {key: [] for key in rule.metrics}
    for in_bag, held_out in in_and_out_of_bag(ranking, costed, cuts, draws, progress):
        best, is_met = in_bag.best(rule, conditions)
        counts, losses = held_out.at(best)
        chosen += cuts[best[is_met]].tolist()
        out_of_bag += np.transpose([*vars(counts).values()])[is_met].tolist()
        for key, values in estimates.items():
            values.append(conditions.figure(key, counts, losses)[is_met])
    if not chosen:
        return None
    expected = {key: _mean_where_defined(batches) for key, batches in estimates.items()}
    low, high = np.quantile(ranking.sign * np.array(chosen), TAILS, method="nearest").tolist()
    mean_counts = Counts(*np.mean(out_of_bag, axis=0).tolist())
    return Optimism(expected, (low, high), 1 - len(chosen) / draws, mean_counts)


def _mean_where_defined(batches: list[Floats]) -> float:
    values = np.concatenate(batches)
    return float(ratio(np.nansum(values), np.isfinite(values).sum()))
