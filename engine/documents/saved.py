"""The `.limen` file: where the data is, how to read it, and what was decided."""

import json
import math
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from ..analysis.decision import Decision, ModelPolicies
from ..base import display
from ..base.errors import Problem
from ..base.translation import _
from ..dataset.dataset import Dataset, Task
from ..dataset.grouping import SliceSpec
from ..dataset.subset import ALL_ROWS, Filter, Subset
from ..metrics.conditions import AS_IN_FILE, Conditions
from ..metrics.scales import ScoreScale
from ..reading.classes import is_numeral, shortest, undecided_among
from ..reading.new_classes import patterns_of
from ..reading.options import ReadOptions
from .migration import Json, from_format_1, from_format_2
from .saved_models import SavedModel

FORMAT = 3
SUFFIX = ".limen"
_MOST_BYTES = 256 << 20
"""Room for a calibrator for each of a thousand labels, in each of several models."""
_LIMITS = "threshold", "least_confidence"
"""The keys whose numbers may be infinite. JSON has no infinity, so it is written as text."""
_NUMBERS = re.compile(r"\[\n[-+0-9.e,\s]+\]")
"""A list of numbers, which is written on one line."""
_DAMAGE = ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError


@dataclass(frozen=True)
class SavedTable:
    path: Path
    sha256: str
    choices: ReadOptions
    second_sha256: str | None = None
    """The hash of the labels' file, or the negatives'."""

    @property
    def hashes(self) -> dict[Path, str | None]:
        second = self.choices.second_file
        return {self.path: self.sha256} | ({second: self.second_sha256} if second else {})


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
    partial_fpr: float | None = None
    at_fpr: float | None = None
    classes: tuple[str, ...] = ()
    taken_names: tuple[str, ...] = ()
    """The data's columns that have the names of those that a decision adds."""
    target: str | None = None
    """The class or label whose policy each model leads with, if each has its own."""
    is_multilabel: bool = False
    slices: SliceSpec | None = None
    has_corrections: bool = False
    """Whether it must not open without its file of corrections, which is read if it is there."""

    @property
    def is_by_top_score(self) -> bool:
        """Whether it ships all of many classes."""
        return self.main.choices.positive is None and not self.is_multilabel

    @property
    def decision(self) -> Decision:
        """What ships, as far as it can be told without the data, and with no policies yet."""
        task = Task.MULTICLASS if self.is_by_top_score else Task.BINARY
        task = Task.MULTILABEL if self.is_multilabel else task
        return Decision(task, self.classes, self.main.choices.positive, ())

    def with_targets(self, decision: Decision) -> "Saved":
        """Return it with the decision's classes or labels, and which of them ship."""
        return replace(
            self,
            main=replace(self.main, choices=replace(self.main.choices, positive=decision.positive)),
            classes=decision.classes,
            target=decision.main_target if decision.has_many_targets else None,
            is_multilabel=decision.task is Task.MULTILABEL,
        )

    def policies(self, model: SavedModel, decision: Decision) -> ModelPolicies:
        """Return a saved model's policies for the targets of a decision on any data."""
        if self.target and decision.has_many_targets:
            return model.policies(self.target, self.is_by_top_score).among(decision.classes)
        policies = replace(model, others=()).policies(decision.main_target, self.is_by_top_score)
        is_same_class = decision.positive in (self.main.choices.positive, None)
        return policies if is_same_class else policies.for_other_scores()

    def check_labels(self, dataset: Dataset) -> Iterator[str]:
        """Yield a note on new labels, and refuse missing ones, which would change every average."""
        if not self.is_multilabel:
            return
        present = set(dataset.classes if dataset.is_multilabel else ())
        gone = [name for name in self.classes if name not in present]
        if gone and not (present and all(model.is_hard for model in dataset.models)):
            text = _(
                "The analysis has thresholds for labels that {name} lacks: {labels}.",
                name=dataset.name,
                labels=display.listing(gone),
            )
            raise Problem(text)
        if new := [name for name in dataset.classes if name not in self.classes]:
            yield _(
                "These labels are not in the saved analysis, and have the default threshold: "
                "{labels}.",
                labels=display.listing(new),
            )

    @property
    def files(self) -> dict[Path, str | None]:
        """The data's files, each with its SHA-256 when this was saved."""
        tables = filter(None, (self.main, self.test, *self.added))
        return {path: digest for table in tables for path, digest in table.hashes.items()}

    @property
    def subsets(self) -> list[Subset]:
        """The judged rows, and all those that something was fitted on."""
        return [self.subset, *(subset for model in self.models for subset in model.subsets)]

    @property
    def missing_files(self) -> list[Path]:
        # `Path.exists` raises on a name that is too long, or in a folder that is closed to us.
        return [path for path in self.files if not os.path.exists(path)]  # noqa: PTH110

    def relocated(self, missing: Path, new_path: Path) -> "Saved":
        return self._with_paths(lambda path: new_path if path == missing else path)

    def encoded(self, folder: Path) -> bytes:
        """Return the file's bytes. Paths are relative to `folder`, to move with the data."""

        def relative(path: Path) -> Path:
            try:
                return Path(os.path.relpath(path.resolve(), folder))
            except ValueError:  # on another Windows drive
                return path.resolve()

        document = msgspec.to_builtins(self._with_paths(relative), enc_hook=_plain)
        for table in filter(None, (document["main"], document["test"], *document["added"])):
            table["choices"] = {key: value for key, value in table["choices"].items() if value}
        for model in document["models"]:  # a thousand labels need not each list what they lack
            for part in (model, *model["others"]):
                _spell_infinities(part)
                _spell_infinities(part["rule_out"] or {})
            if model["source"] and not model["source"]["no_score_codes"]:
                del model["source"]["no_score_codes"]
            model["others"] = [
                {key: value for key, value in other.items() if value not in (None, (), [])}
                for other in model["others"]
            ]
        text = json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False) + "\n"
        text = _NUMBERS.sub(lambda numbers: "".join(numbers[0].split()), text)
        return text.encode(errors="backslashreplace")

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


def _plain(value: Path | float) -> str | float:
    """Return a path or a NumPy number as JSON can hold it."""
    return value.as_posix() if isinstance(value, Path) else float(value)


def _spell_infinities(record: Json) -> None:
    record |= {key: str(record[key]) for key in _LIMITS if math.isinf(record.get(key) or 0)}


def _with_infinities(record: Json) -> Json:
    return record | {
        key: float(record[key]) for key in _LIMITS if record.get(key) in ("inf", "-inf")
    }


def is_analysis(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def read_saved(path: Path) -> Saved:
    """Read a `.limen` file, checking every value, since it may have been edited by hand."""
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise ValueError(_("it is far too large"))
        document = json.loads(path.read_bytes(), object_hook=_with_infinities)
        json.dumps(document, ensure_ascii=False).encode()  # half a surrogate pair is no text
        _check_format(document["format"], path)
        if document["format"] == 1:
            document = from_format_1(document)
        if document["format"] == 2:
            document = from_format_2(document)
        try:
            saved = msgspec.convert(document, Saved, dec_hook=lambda kind, value: kind(value))
        except Problem as problem:  # from a rule, a scale or the conditions
            raise ValueError(str(problem).removesuffix(".")) from problem
        _check_values(saved)
    except OSError as error:
        raise Problem(
            _("{path} cannot be read: {cause}.", path=path, cause=error.strerror)
        ) from error
    except _DAMAGE as error:
        text = _(
            "{name} is not a Limen analysis, or is damaged ({cause}).", name=path.name, cause=error
        )
        raise Problem(text) from error
    folder = path.resolve().parent
    return _with_reading_kept(saved)._with_paths(
        lambda relative: Path(os.path.normpath(folder / relative))
    )


def _with_reading_kept(saved: Saved) -> Saved:
    """Return it with the read options that its classes and scores imply, which were defaults."""
    implied: dict[str, Any] = {}
    if saved.main.choices.positive and not saved.is_multilabel and undecided_among(saved.classes):
        implied["abstentions"] = "keep"
    codes = [name for name in saved.classes or [saved.main.choices.positive or ""] if "." in name]
    if codes and all(is_numeral(name) and name == shortest(name) for name in codes):
        implied["letter_case"] = "merge"  # which makes 1.10 the class 1.1
    raw = [
        f"{model.id}=raw"
        for model in saved.models
        if model.source and len(model.source.scored) > 2 and not model.source.label_form
        if model.scale is ScoreScale.RAW
    ]
    if raw:  # and not passed through softmax
        implied["scales"] = ("raw",) if len(raw) == len(saved.models) else tuple(raw)
    sources = (model.source for model in saved.models if model.source and model.source.scored)
    outputs = ([column.name for column in source.scores] for source in sources)
    implied["patterns"] = patterns_of(outputs, saved.classes)

    def kept(table: SavedTable) -> SavedTable:
        return replace(table, choices=replace(table.choices, **implied | table.choices.given))

    test, added = saved.test and kept(saved.test), tuple(map(kept, saved.added))
    return replace(saved, main=kept(saved.main), test=test, added=added)


def _check_format(number: object, path: Path) -> None:
    if type(number) is not int or number < 1:
        raise ValueError(_("its format is not a whole number from 1"))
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
    for model in saved.models:
        model.check(saved.classes, saved.main.choices.positive)
        _check_targets(saved, model)
    if any("\0" in str(path) for path in saved.files):
        raise ValueError(_("a path holds a NUL"))
    ids = [model.id for model in saved.models if model.id is not None]
    if len(set(ids)) < len(ids):
        raise ValueError(_("two models have one id"))
    for condition in (condition for subset in saved.subsets for condition in subset.filters):
        if not _is_sound(condition):
            raise ValueError(
                _("the filter on “{column}” has wrong values", column=condition.column)
            )


def _check_targets(saved: Saved, model: SavedModel) -> None:
    if model.source and not model.source.suits(saved.is_multilabel):
        raise ValueError(_("a model's columns do not fit its classes"))
    if saved.target is None and not (model.others or saved.is_multilabel):
        return
    names = [saved.target, *(other.name for other in model.others)]
    are_known = len(set(names)) == len(names) and set(names) <= set(saved.classes)
    if not are_known or (saved.is_multilabel and len(names) < len(saved.classes)):
        raise ValueError(_("its thresholds do not match its classes or labels"))


def _is_sound(condition: Filter) -> bool:
    if condition.operator == "no number":
        return not condition.values
    if condition.operator in ("=", "!="):
        return bool(condition.values)
    if len(condition.values) != 1:
        return False
    try:
        return not math.isnan(float(condition.values[0]))
    except ValueError:  # a date is kept as it was typed
        with suppress(Problem):
            typed = Filter.of(condition.column, condition.operator, condition.values[0])
            return typed.values == condition.values
        return False
