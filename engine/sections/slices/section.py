"""What a report says of the slices by one column, beyond each slice's own figures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ...analysis.analysis import Analysis
from ...base.progress import Progress, silent
from ...base.translation import _
from ...dataset.periods import Every
from ...metrics.counts import USUAL
from ..table import ResultTable
from .gains import TRUE_CLASS, Gains, gains_by_slice
from .slicing import Slicing
from .tables import describe_gains, gains_table

_VERDICTS = {"a": "gained", "b": "lost", None: None}


@dataclass(frozen=True)
class SliceOptions:
    every: Every | None = None
    figure: str | None = None
    """The key of the one to plot; `None` for the usual."""
    picked: Sequence[str] = USUAL


USUAL_SLICES = SliceOptions()


def gains_on_the_first(
    analysis: Analysis, slicing: Slicing | None, progress: Progress = silent
) -> list[Gains]:
    """The first model is the baseline, and each of the others a challenger."""
    if slicing is None:
        return []
    challengers = range(1, analysis.model_count)
    return [gains_by_slice(analysis, slicing, 0, one, None, progress) for one in challengers]


def gains_blocks(gains: Gains) -> Iterator[ResultTable | str]:
    if not gains.slices:
        return
    yield gains_table(gains)
    yield " ".join(describe_gains(gains, key) for key in gains.keys)


def gains_summary(gains: Gains) -> dict[str, Any]:
    slices = []
    for one in gains.slices:
        record: dict[str, Any] = {"value": one.name, "rows": one.rows}
        record |= {"fixed": one.fixed, "broken": one.broken}
        for key, change in one.changes.items():
            record[key] = {
                "gain": change.gain.value,
                "interval": change.gain.interval,
                "p": change.gain.reported_p,
                "verdict": _VERDICTS[change.gain.winner],
            }
            if key in TRUE_CLASS:
                record[key] |= {"fixed": change.fixed, "broken": change.broken}
        slices.append(record)
    return {"baseline": gains.baseline.name, "challenger": gains.challenger.name, "slices": slices}


def slice_methods(slicing: Slicing | None, gains: Sequence[Gains]) -> Iterator[str]:
    if slicing and slicing.every:
        yield _(
            "A time counts on the date that it is written with, in its own zone. Weeks start on "
            "Monday and are numbered as in ISO 8601."
        )
    if gains:
        yield _(
            "In a slice, a row is fixed if only the challenger gets it right, and broken if only "
            "the baseline does. Each Δ is the challenger's figure less the baseline's on the same "
            "rows, with a 95% interval. ▲ and ▼ mark those beyond chance after Holm's correction "
            "over the slices, for each figure apart."
        )
