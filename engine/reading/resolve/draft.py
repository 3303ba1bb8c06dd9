"""What has been settled about a table so far."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from ...base.progress import Progress
from ...dataset.dataset import Omission
from ..ambiguities import Ambiguity, Question
from ..classes import Classes
from ..options import ReadOptions
from ..parsed import ParsedTable
from ..profile import Profile
from ..schema import Schema
from . import bad_rows


class Draft:
    """Each step of resolving adds to its `schema`, or raises a `Question`."""

    def __init__(
        self, parsed: ParsedTable, choices: ReadOptions, progress: Progress, beside: Schema | None
    ) -> None:
        self.parsed, self.table = parsed, parsed.table
        self.choices, self.progress, self.beside = choices, progress, beside
        self.schema = Schema()
        parsed.ranks_limits = choices.limits != "text"

    def settle(self, **found: Any) -> None:
        self.schema = replace(self.schema, **found)

    def ambiguity(self, *ambiguities: Ambiguity) -> None:
        self.settle(ambiguities=(*self.schema.ambiguities, *ambiguities))

    def ask_to_skip(self, omissions: Iterable[Omission]) -> None:
        if not self.choices.skip_bad_rows:
            self.ambiguity(*(bad_rows.ask_to_skip(one, self.table) for one in omissions))

    def free(self) -> list[Profile]:
        """The columns that have no role yet."""
        schema = self.schema
        taken = self.choices.columns | {schema.label, schema.weight, *self.table.uncalculated}
        taken |= {one.column for one in (schema.folds, schema.split and schema.split.groups) if one}
        taken |= {name for model in schema.models for name in model.scores}
        taken |= schema.block_columns
        if (one_hot := self.parsed.one_hot) and schema.label:
            is_label = schema.label == one_hot.classes.name
            taken |= set(one_hot.columns if is_label else [one_hot.classes.name])
        return [column for name, column in self.parsed.profiles.items() if name not in taken]

    def among_known(self, names: set[str]) -> Classes:
        """The other table's classes as it spells them, and any others of these."""
        known = Classes(self.beside.classes if self.beside else ())
        return Classes.of({*known.names, *(name for name in names if known.place(name) is None)})

    def take(self, step: Callable[["Draft"], None]) -> bool:
        """Whether the step raised no doubt."""
        try:
            step(self)
        except Question as asked:
            self.ambiguity(*asked.ambiguities)
            return False
        return True
