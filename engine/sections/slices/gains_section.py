"""Where a challenger gained on a baseline, slice by slice."""

from collections.abc import Iterator

from ...base.translation import _
from ..section import Block, Json, Section
from .gains import TRUE_CLASS, Gains
from .section import SlicesSection
from .tables import describe_gains, gains_table

_OUTCOMES = {"a": "gained", "b": "lost", None: None}


class GainsSection(Section):
    """Each later model against the first, slice by slice."""

    def applies(self) -> bool:
        return bool(self.slice_spec.columns) and self.analysis.model_count > 1

    def _each_challenger(self) -> Iterator[Gains]:
        for challenger in range(1, self.analysis.model_count):
            keys = self.evaluator.compared_by_slice(0, challenger)
            yield self.sibling(SlicesSection).gains(0, challenger, keys)

    def blocks(self) -> Iterator[Block]:
        for gains in self._each_challenger():
            if gains.slices:
                yield gains_table(gains)
                yield " ".join(describe_gains(gains, key) for key in gains.keys)
        yield _(
            "In a slice, a row is fixed if only the challenger gets it right, and broken if only "
            "the baseline does. Each Δ is the challenger's metric less the baseline's on the same "
            "rows. ▲ and ▼ mark those beyond chance after Holm's correction over the slices, for "
            "each metric apart, and the 95% intervals are widened to match."
        )

    def summary(self) -> Json:
        gains = map(_gains_summary, self._each_challenger())
        return {"gains": list(gains)} if self.applies() else {}


def _gains_summary(gains: Gains) -> Json:
    slices = []
    for gain in gains.slices:
        summary: Json = {"value": gain.name, "rows": gain.rows}
        summary |= {"fixed": gain.fixed, "broken": gain.broken}
        for key, change in gain.changes.items():
            summary[key] = {
                "gain": change.gain.value,
                "interval": change.gain.interval,
                "interval_adjusted": change.gain.adjusted_interval,
                "p": change.gain.adjusted_p,
                "verdict": _OUTCOMES[change.gain.winner],
            }
            if key in TRUE_CLASS:
                summary[key] |= {"fixed": change.fixed, "broken": change.broken}
        slices.append(summary)
    return {"baseline": gains.baseline.name, "challenger": gains.challenger.name, "slices": slices}
