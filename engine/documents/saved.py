"""The `.limen` file: where the data is, how to read it, and what was decided."""

import json
import math
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from ..analysis.settings import Policy
from ..base.errors import Problem
from ..base.translation import _
from ..dataset.subset import ALL_ROWS, Subset
from ..decisions.rules import Rule
from ..metrics.conditions import AS_IN_FILE, Conditions
from ..reading.choices import Choices
from .migration import from_format_1

FORMAT = 2
SUFFIX = ".limen"
_MOST_BYTES = 8 << 20

Infinity = Literal["inf", "-inf"]
"""JSON has none, so it is written as text."""


@dataclass(frozen=True)
class SavedTable:
    path: Path
    sha256: str
    choices: Choices
    second_sha256: str | None = None
    """Of the labels' file, or the negatives'."""

    @property
    def hashes(self) -> dict[Path, str | None]:
        second = self.choices.second_file
        return {self.path: self.sha256} | ({second: self.second_sha256} if second else {})


@dataclass(frozen=True)
class SavedModel:
    name: str
    threshold: float | Infinity
    id: str | None = None
    lower_is_positive: bool = False
    rule: Rule | None = None
    fitted_on: Subset | None = None

    @staticmethod
    def of(name: str, id: str, policy: Policy) -> "SavedModel":
        assert policy.threshold is not None
        infinities: dict[float, Infinity] = {math.inf: "inf", -math.inf: "-inf"}
        written = infinities.get(policy.threshold, float(policy.threshold))
        return SavedModel(
            name, written, id, policy.lower_is_positive, policy.rule, policy.fitted_on
        )

    @property
    def policy(self) -> Policy:
        return Policy(float(self.threshold), self.lower_is_positive, self.rule, self.fitted_on)


@dataclass(frozen=True)
class Saved:
    """The file's own layout. A key that is added within a format needs a default."""

    format: int
    main: SavedTable
    models: tuple[SavedModel, ...]
    test: SavedTable | None = None
    added: tuple[SavedTable, ...] = ()
    shown_model: int = 0
    conditions: Conditions = AS_IN_FILE
    subset: Subset = ALL_ROWS

    @property
    def files(self) -> dict[Path, str | None]:
        """Each with its SHA-256 when this was saved."""
        tables = filter(None, (self.main, self.test, *self.added))
        return {path: digest for table in tables for path, digest in table.hashes.items()}

    def relocated(self, missing: Path, found: Path) -> "Saved":
        return self._with_paths(lambda path: found if path == missing else path)

    def encoded(self, folder: Path) -> bytes:
        """With paths that are relative to `folder`, so that it can move with its data."""
        import msgspec

        def relative(path: Path) -> Path:
            try:
                return Path(os.path.relpath(path.resolve(), folder))
            except ValueError:  # on another Windows drive
                return path.resolve()

        document = msgspec.to_builtins(self._with_paths(relative), enc_hook=Path.as_posix)
        for table in filter(None, (document["main"], document["test"], *document["added"])):
            table["choices"] = {key: value for key, value in table["choices"].items() if value}
        return (json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False) + "\n").encode()

    def _with_paths(self, change: Callable[[Path], Path]) -> "Saved":
        def moved(table: SavedTable) -> SavedTable:
            labels, negatives = table.choices.labels_file, table.choices.negatives_file
            choices = replace(
                table.choices,
                labels_file=labels and change(labels),
                negatives_file=negatives and change(negatives),
            )
            return replace(table, path=change(table.path), choices=choices)

        test, added = self.test and moved(self.test), tuple(map(moved, self.added))
        return replace(self, main=moved(self.main), test=test, added=added)


def is_analysis(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def read_saved(path: Path) -> Saved:
    """Every value is checked against its type, since the file may have been edited by hand."""
    import msgspec

    try:
        if path.stat().st_size > _MOST_BYTES:
            raise ValueError(_("it is far too large"))
        document = json.loads(path.read_bytes())
        _check_format(document["format"], path)
        if document["format"] == 1:
            document = from_format_1(document)
        saved = msgspec.convert(document, Saved, dec_hook=lambda kind, value: kind(value))
        _check_values(saved)
    except OSError as error:
        raise Problem(
            _("{path} cannot be read: {cause}.", path=path, cause=error.strerror)
        ) from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        text = _(
            "{name} is not a Limen analysis, or is damaged ({cause}).", name=path.name, cause=error
        )
        raise Problem(text) from error
    folder = path.resolve().parent
    return saved._with_paths(lambda relative: Path(os.path.normpath(folder / relative)))


def _check_format(number: int, path: Path) -> None:
    if number > FORMAT:
        text = _(
            "{name} was saved by a newer Limen, in format {number}. This one reads up to format "
            "{known}; update Limen to open it.",
            name=path.name,
            number=number,
            known=FORMAT,
        )
        raise Problem(text)


def _check_values(saved: Saved) -> None:
    if not 0 <= saved.shown_model < len(saved.models):
        raise ValueError(_("the model on show is not among its models"))
    if any(math.isnan(float(model.threshold)) for model in saved.models):
        raise ValueError(_("a threshold is not a number"))
    if any("\0" in str(path) for path in saved.files):
        raise ValueError(_("a path holds a NUL"))
