"""The `.limen` file: where the data is, how to read it, and what was decided."""

import json
import math
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

from ..analysis.analysis import Analysis, analyse
from ..analysis.settings import Policy, Settings
from ..analysis.slices import Slice
from ..base import display
from ..base.errors import Problem
from ..base.examples import DATA
from ..base.files import check_destination, has_changed, sha256_of, stamp_of, write_whole
from ..base.progress import Progress, silent
from ..dataset.dataset import Predictions
from ..decisions.rules import Rule
from ..metrics.conditions import Conditions
from ..reading.choices import Choices
from ..reading.formats.files import read_table
from ..reading.interpret import interpret
from ..reports.exports import write_table

FORMAT = 1
SUFFIX = ".limen"
_MOST_BYTES = 8 << 20


@dataclass(frozen=True)
class Saved:
    data: Path
    choices: Choices
    settings: Settings
    model_names: tuple[str, ...]
    hashes: tuple[str, ...]
    """Of the data, and of the labels if they have a file of their own."""

    @property
    def files(self) -> list[Path]:
        return [path for path in (self.data, self.choices.labels_file) if path]

    def relocated(self, missing: Path, found: Path) -> "Saved":
        if missing == self.data:
            return replace(self, data=found)
        return replace(self, choices=replace(self.choices, labels_file=found))


def is_analysis(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def save(analysis: Analysis, path: Path) -> Predictions:
    """Data with no lasting file of its own is written beside `path`; the result refers to that."""
    predictions, settings = analysis.predictions, analysis.settings
    check_destination(path, predictions.inputs)
    if _needs_a_copy(predictions):
        predictions = _with_copy(predictions, path)
    assert predictions.table.path is not None

    def located(file: Path) -> dict[str, str]:
        try:
            relative = Path(os.path.relpath(file.resolve(), path.resolve().parent))
        except ValueError:  # on another Windows drive
            relative = file.resolve()
        return {"path": relative.as_posix(), "sha256": sha256_of(file)}

    columns = asdict(predictions.choices)
    labels_file = columns.pop("labels_file")
    del columns["positive"]
    document = {
        "format": FORMAT,
        "data": located(predictions.table.path),
        "labels": labels_file and located(labels_file),
        "columns": {key: value for key, value in columns.items() if value},
        "positive": settings.positive,
        "models": [
            {
                "name": name,
                "threshold": _strict(cut.threshold),
                "lower_is_positive": cut.lower_is_positive,
                "rule": cut.rule and asdict(cut.rule),
                "tuned_on_this_data": cut.is_tuned,
                "tuned_on_slice": _written_slice(cut.tuned_on),
            }
            for name, cut in zip(analysis.evaluation.model_names, settings.cuts, strict=True)
        ],
        "shown_model": settings.model,
        "conditions": asdict(settings.conditions),
        "slice": _written_slice(settings.slice),
    }
    text = json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False) + "\n"
    write_whole(path, text.encode(), predictions.inputs)
    return predictions


def _written_slice(part: Slice | None) -> dict[str, Any] | None:
    if part is None:
        return None
    return asdict(part) | {"bounds": part.bounds and list(map(_strict, part.bounds))}


def _read_slice(part: dict[str, Any] | None) -> Slice | None:
    if part is None:
        return None
    bounds = part["bounds"] and (float(part["bounds"][0]), float(part["bounds"][1]))
    return Slice(str(part["column"]), str(part["value"]), bounds, tuple(part["other_than"]))


def _strict(value: float | None) -> float | str | None:
    """JSON has no infinity, so that is written as text, which `float` reads back."""
    return str(value) if value is not None and math.isinf(value) else value


def _needs_a_copy(predictions: Predictions) -> bool:
    tables = filter(None, (predictions.table, predictions.table.labels_from))
    return any(
        table.path is None or table.path.parent == DATA or has_changed(table.path, table.stamp)
        for table in tables
    )


def _with_copy(predictions: Predictions, beside: Path) -> Predictions:
    # Never over an older copy: the older analysis must stay whole if this save fails.
    names = (f"{beside.stem}.predictions{f'-{n}' * (n > 1)}.parquet" for n in count(1))
    path = next(path for name in names if not (path := beside.absolute().with_name(name)).exists())
    write_table(predictions.table.frame, path)
    table = replace(predictions.table, path=path, stamp=stamp_of(path), labels_from=None)
    choices = replace(predictions.choices, labels_file=None, id=None, sheet=None)
    made_from = tuple(predictions.inputs)
    return replace(predictions, table=table, as_read=table, choices=choices, made_from=made_from)


def read_saved(path: Path) -> Saved:
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise ValueError("it is far too large")
        document = json.loads(path.read_bytes())
        if document["format"] > FORMAT:
            raise Problem(
                f"{path.name} was saved by a newer Limen, in format {document['format']}. This one "
                f"reads up to format {FORMAT}; update Limen to open it."
            )
        return _parse(document, path.resolve().parent)
    except OSError as error:
        raise Problem(f"{path} cannot be read: {error.strerror}.") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise Problem(f"{path.name} is not a Limen analysis, or is damaged ({error}).") from error


def _parse(document: dict[str, Any], folder: Path) -> Saved:
    files = [entry for entry in (document["data"], document["labels"]) if entry]
    data, *labels = (Path(os.path.normpath(folder / entry["path"])) for entry in files)
    columns: dict[str, Any] = {
        key: tuple(map(str, value)) if isinstance(getattr(Choices, key), tuple) else value
        for key, value in document["columns"].items()
    }
    if not all(isinstance(value, str | bool | tuple) for value in columns.values()):
        raise TypeError("a column's name is not text")
    positive = None if document["positive"] is None else str(document["positive"])
    cuts = tuple(
        Policy(
            float(model["threshold"]),
            bool(model["lower_is_positive"]),
            model["rule"] and Rule(**model["rule"]),
            bool(model["tuned_on_this_data"]),
            _read_slice(model["tuned_on_slice"]),
        )
        for model in document["models"]
    )
    if any(math.isnan(cut.threshold or 0) for cut in cuts):
        raise ValueError("a threshold is not a number")
    settings = Settings(
        positive,
        cuts,
        range(len(cuts))[document["shown_model"]],
        Conditions(**document["conditions"]),
        _read_slice(document["slice"]),
    )
    choices = Choices(**columns, positive=positive, labels_file=next(iter(labels), None))
    names = tuple(str(model["name"]) for model in document["models"])
    return Saved(data, choices, settings, names, tuple(entry["sha256"] for entry in files))


def restore(saved: Saved, other_data: Path | None = None, progress: Progress = silent) -> Analysis:
    """The saved thresholds on the saved data, or on `other_data`. Nothing is tuned again."""
    table = read_table(other_data or saved.data, saved.choices.sheet, progress)
    predictions = interpret(table, saved.choices, progress)
    changed = [
        f"{path.name} has changed since this analysis was saved. The thresholds are as saved."
        for path, digest in zip(saved.files, saved.hashes, strict=False)
        if other_data is None and sha256_of(path) != digest
    ]
    settings = saved.settings.for_other_rows() if other_data or changed else saved.settings
    predictions = replace(predictions, notes=(*changed, *predictions.notes))
    return analyse(predictions, _matched(settings, saved.model_names, predictions), None, progress)


def _matched(settings: Settings, names: Sequence[str], predictions: Predictions) -> Settings:
    """Each threshold with its own model. A rule says nothing of another class or column."""
    positive = predictions.choices.positive
    now = predictions.model_names(positive)
    if positive != settings.positive and positive is not None:
        settings = settings.with_positive(positive)
    if now == list(names):
        return settings
    models = zip(now, predictions.models, strict=True)
    known = {name: Policy() for name, model in models if model.predicted is not None}
    known |= zip(names, settings.cuts, strict=True)
    if set(now) <= set(known):
        cuts = tuple(known[name] for name in now)
    elif len(now) == len(names) and set(now).isdisjoint(names):
        cuts = settings.without_rules().cuts
    else:
        raise Problem(
            f"The analysis has thresholds for {display.listing(names)}, not {display.listing(now)}."
        )
    return replace(settings, cuts=cuts, model=0)
