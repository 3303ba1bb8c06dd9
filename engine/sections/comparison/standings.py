"""The models in order of merit, and which of them cannot be told from the best."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...analysis.analysis import CLEARLY_REVERSED
from ...base import display
from ...base.translation import N_, _
from ...evaluators.comparison import Pair
from ...inference.paired import Difference
from ..names import name_of, shown_as

VERDICTS = {
    "leads": N_("Leads"),
    "tied": N_("Could be the best"),
    "worse": N_("▼ Worse"),
    "untested": N_("Not tested"),
    "reversed": N_("Check its direction"),
}
_ANSWERS = {
    "reversed": N_(
        "{model} leads in {metric} ({value}), but first check the direction of {others}: an AUC "
        "well under 0.5 suggests that it is the other way round."
    ),
    "tied": N_(
        "{model} leads in {metric} ({value}), but its lead over {others} could be chance, so being "
        "picked as the best flatters that value."
    ),
    "untested": N_(
        "{model} leads in {metric} ({value}), but its lead over {others} is not tested: that needs "
        "comparable outputs that differ, on enough shared, independent cases."
    ),
    "worse": N_(
        "{model} is the best model by {metric} ({value}): its lead over {others} is statistically "
        "significant, beyond chance."
    ),
}
"""The answer goes by the first of these verdicts that some model has."""
_MOST_NAMED, _LONGEST_NAME = 3, 24


@dataclass(frozen=True)
class Standings:
    metric: str
    names: Sequence[str]
    values: Sequence[float]
    verdicts: Mapping[int, str]
    """Each model's key in `VERDICTS`, by its index, with the best first."""

    @staticmethod
    def of(
        metric: str,
        names: Sequence[str],
        values: Sequence[float],
        leads: Mapping[Pair, Difference | None],
    ) -> "Standings":
        """Judge each model against the best.

        The `leads` are corrected over all pairs, which allows for the best being picked after the
        fact. A model that lost on shared rows is not the best, whatever its value on its own.
        """
        beaten = {pair[gap.winner == "a"] for pair, gap in leads.items() if gap and gap.winner}
        losses = values if metric == "total_cost" else np.negative(values)
        order = np.argsort(losses, kind="stable").tolist()  # the undefined come last
        best = min(order, key=lambda model: (math.isnan(values[model]), model in beaten))
        verdicts = {best: "untested" if math.isnan(values[best]) else "leads"}
        for model in (model for model in order if model != best):
            gap = leads[min(best, model), max(best, model)]
            is_tested = gap and gap.interval
            is_worse = gap and gap.winner == ("a" if best < model else "b")
            verdicts[model] = "worse" if is_worse else "tied" if is_tested else "untested"
            if metric == "roc_auc" and values[model] < CLEARLY_REVERSED:
                verdicts[model] = "reversed"
        return Standings(metric, names, values, verdicts)

    def describe(self) -> str:
        """Return the one sentence that says which model is best."""
        metric, value = name_of(self.metric), self.values[next(iter(self.verdicts))]
        if math.isnan(value):
            return _("{metric} is undefined here, so the models cannot be ranked.", metric=metric)
        if (word := metric.split()[0]).isalpha() and word.istitle():  # but not ROC AUC, or F1
            metric = word.lower() + metric.removeprefix(word)
        verdict = next(verdict for verdict in _ANSWERS if verdict in self.verdicts.values())
        names = {"model": self._named("leads"), "others": self._named(verdict)}
        return _(_ANSWERS[verdict], metric=metric, value=shown_as(self.metric)(value), **names)

    def _named(self, verdict: str) -> str:
        names = [self.names[model] for model in self.verdicts if self.verdicts[model] == verdict]
        return display.series([display.shorten(name, _LONGEST_NAME) for name in names], _MOST_NAMED)
