"""What is kept of new rows as they are decided, block by block: counts, and a sample."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import polars as pl

from ..analysis.decider import Decisions
from ..base import display
from ..base.translation import _, ngettext
from ..dataset.dataset import Omission
from ..dataset.model import Model
from ..reading.new_rows import Output
from ..reading.table import Table
from ..sections.batch.drift import Drift
from ..sections.batch.section import describe_warnings
from ..sections.batch.summary import REVIEW, TOP_SCORE, Summary, scores_for

_MOST_ROWS, _MOST_BYTES = 200_000, 100 << 20
_SEED = 0x11E2_5A3B_7C49
"""Not 0: made-up data is often drawn with that, and the keys would then follow its labels."""


class Sample:
    """A random sample of the decided rows, with those of the lowest and highest scores."""

    def __init__(self, example: Table) -> None:
        self._rows = example.frame.head(1)  # there may be no decided row
        bytes_a_row = 1 + example.frame.estimated_size() / example.frame.height
        self._size = min(_MOST_ROWS, _MOST_BYTES / bytes_a_row)
        self._random, self._keys, self._seen = np.random.default_rng(_SEED), np.array([np.inf]), 0
        self._ends: dict[tuple[str | None, int], float] = {}

    def add(self, frame: pl.DataFrame, model: Model, decisions: Decisions) -> None:
        """Give each row a random key. The lowest keys stay, as a share of all rows seen."""
        if decisions.undecided == frame.height:
            return
        keys, decision = self._random.random(frame.height), decisions.decider.decision
        for target in decision.shipped_targets:
            scores = scores_for(model, decision.classes, target or TOP_SCORE, None)
            for sign in (1, -1) if len(scores) else ():
                signed = np.where(np.isfinite(scores), sign * scores, -np.inf)
                if signed.max() > self._ends.get((target, sign), -np.inf):
                    self._ends[target, sign], keys[signed.argmax()] = signed.max(), 0
        if model.covered is not None:
            keys[~model.covered] = np.inf
        self._seen += frame.height - decisions.undecided
        is_kept = keys < self._size / self._seen
        self._rows = self._rows.vstack(frame.filter(is_kept))
        self._keys = np.append(self._keys, keys[is_kept])
        if len(self._keys) > 1.5 * self._size:
            self.thinned()

    def thinned(self) -> pl.DataFrame:
        """Return the sample, once it is rid of the rows whose keys are now too high."""
        if self._seen:
            is_kept = self._keys < self._size / self._seen
            self._rows, self._keys = self._rows.filter(is_kept).rechunk(), self._keys[is_kept]
        return self._rows


@dataclass
class Applied:
    """An account of the rows that have been decided."""

    advice: tuple[str, ...]
    unreadable: tuple[str, ...]
    """The columns of formulas that were never calculated."""
    added: list[str] = field(default_factory=list)
    """The names of the new columns."""
    rows: int = 0
    undecided: int = 0
    other_models_rows: int = 0
    unread_lines: int = 0
    reviewed: int | None = None
    tally: Counter[str] = field(default_factory=Counter)
    refused: Omission | None = None
    """The first bad rows that were not to be skipped."""
    refused_rows: int = 0
    """How many are like them."""
    drift: Drift | None = None

    def count(
        self, block: Table, output: Output, decisions: Decisions, frame: pl.DataFrame
    ) -> None:
        self.added = frame.columns[block.frame.width :]
        self.rows += frame.height
        self.other_models_rows += output.other_models_rows
        self.undecided += decisions.undecided
        self.tally.update(decisions.tally())
        if (reviewed := decisions.reviewed) is not None:
            self.reviewed = (self.reviewed or 0) + reviewed

    def refuse(self, omissions: Iterable[Omission]) -> None:
        for bad in omissions:
            self.refused = self.refused or bad
            self.refused_rows += len(bad.lines) * (bad.reason == self.refused.reason)

    def in_full(self, summary: Summary) -> Summary:
        """Return a sample's summary, with the shares of the outcomes among all rows."""
        rows, counts = self.rows - self.undecided, {**self.tally, REVIEW: self.reviewed or 0}
        shares = {
            name: share._replace(value=counts[name] / rows)
            for name, share in summary.outcomes.items()
        }
        return replace(summary, rows=rows, outcomes=shares)

    def summary(self, path: Path) -> str:
        counts = [
            _("{count} “{name}”", count=display.count(rows), name=name)
            for name, rows in self.tally.items()
            if rows
        ]
        sentences = [
            ngettext(
                "Wrote {count} row to {path}.",
                "Wrote {count} rows to {path}.",
                self.rows,
                count=display.count(self.rows),
                path=path,
            )
        ]
        if counts:
            column, text = self.added[0], display.listing(counts)
            sentences.append(_("The column “{column}” has {counts}.", column=column, counts=text))
        if (reviewed := self.reviewed) is not None:
            shown = display.count(reviewed)
            sentences.append(
                ngettext("{n} row goes to review.", "{n} rows go to review.", reviewed, n=shown)
            )
        return " ".join((*sentences, *self.caveats()))

    def caveats(self) -> Iterator[str]:
        yield from self.advice
        if unscored := self.undecided - self.other_models_rows:
            yield ngettext(
                "{count} row has no score, and so no decision.",
                "{count} rows have no score, and so no decision.",
                unscored,
                count=display.count(unscored),
            )
        if self.other_models_rows:
            yield ngettext(
                "{count} row is another model's, and has no decision.",
                "{count} rows are other models', and have no decision.",
                self.other_models_rows,
                count=display.count(self.other_models_rows),
            )
        if unread := self.unread_lines:
            yield ngettext(
                "{count} line could not be read, and is left out.",
                "{count} lines could not be read, and are left out.",
                unread,
                count=display.count(unread),
            )
        if names := display.listing(self.unreadable):
            yield _("Formulas that were never calculated are left blank, in {names}.", names=names)
        renamed = [name for name in self.added if name.startswith("limen_")]
        for name in renamed[:2]:  # a thousand labels' would all say the same
            yield _("The usual name was taken, so a new column is “{column}”.", column=name)
        yield from describe_warnings(self.drift) if self.drift else ()
