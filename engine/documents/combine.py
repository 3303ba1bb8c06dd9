"""Adding another file's models to those already open."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from ..analysis.analysis import Analysis, analyse
from ..analysis.settings import Policy
from ..base import display
from ..base.arrays import Ints, pick
from ..base.errors import Problem
from ..base.progress import Progress, silent
from ..dataset.dataset import Predictions
from ..reading.choices import Choices
from ..reading.classes import Classes
from ..reading.conventions import is_index_name
from ..reading.interpret import interpret
from ..reading.table import Table
from ..training.recipes import Plan


def add_models(
    analysis: Analysis,
    other: Predictions,
    directions: Sequence[bool] | None = None,
    progress: Progress = silent,
) -> Analysis:
    """One table, held in memory, with the models of both. Rows that differ are refused."""
    own, positive = analysis.predictions, analysis.evaluation.focus.positive
    order = _matching_rows(own, other)
    places = [Classes(own.classes).place(name) for name in other.classes]
    same_truth = np.array([-1 if at is None else at for at in places])[pick(other.truth, order)]
    differing = np.flatnonzero(same_truth != own.truth)
    if len(differing) or None in places or positive not in places:
        where = (
            f"on {display.plural(len(differing), 'row')}" if len(differing) else "in its classes"
        )
        raise Problem(f"{other.name} is not about the same rows: its truth differs {where}.")
    if own.is_multiclass and not other.is_multiclass:
        raise Problem(
            f"{other.name} has one score, and these {len(own.classes)} classes need one each."
        )

    frame = own.table.frame if own.rows is None else own.table.frame[own.rows]
    frame = frame.drop(*own.choices.scores, *own.choices.predictions)
    # The label is spelt as it was understood, so that reading it again asks nothing.
    label = own.choices.label or ""
    frame = frame.with_columns(pl.Series(label, own.classes).gather(own.truth))
    scores: dict[str, Policy] = {}
    hard: dict[str, Policy] = {}
    columns: list[pl.Series] = []
    added = [Policy(None, is_lower) for is_lower in directions or [False] * len(other.models)]
    for source, rows, cuts, place in (
        (own, None, analysis.settings.cuts, positive),
        (other, order, added, places.index(positive)),
    ):
        for model, cut in zip((m.on_rows(rows) for m in source.models), cuts, strict=True):
            name = _unused(model.name_for(place), source, [*frame.columns, *scores, *hard])
            if model.predicted is not None:
                hard[name] = Policy()
                columns.append(pl.Series(name, source.classes).gather(model.predicted))
            elif own.is_multiclass:
                scores[name] = cut
                columns += (
                    pl.Series(f"{name}_score_{source.classes[at]}", values)
                    for at, values in model.by_class.items()
                )
            else:
                scores[name] = cut
                columns.append(pl.Series(name, model.scores_for(place)))
    choices = Choices(
        label,
        tuple(column.name for column in columns if column.name not in hard),
        tuple(hard),
        analysis.settings.positive,
        own.choices.weight,
        keep_na=True,
        decimal=own.choices.decimal or own.table.decimal_mark,
        letter_case="keep",
        are_separate_models=True,
    )
    name = f"{own.name.partition('.')[0]} + {other.name.partition('.')[0]}"
    both = interpret(Table.of(frame.hstack(columns), name), choices, progress)
    both = replace(both, omissions=own.omissions, made_from=(*own.inputs, *other.inputs))
    settings = replace(analysis.settings, cuts=(*scores.values(), *hard.values()), model=0)
    return analyse(both, settings, None, progress)


def check_same_images(own: Predictions, plan: Plan) -> None:
    """Refuse before the training, rather than after it, a model that could not be added."""
    if plan.is_mnist:
        rows = {"quick": 10_000, "textbook": 60_000}[plan.recipe]
        classes = tuple("0123456789") if plan.digit is None else plan.detector_classes
        if (len(own.truth), own.classes) != (rows, classes):
            raise Problem(
                f"This task and recipe score {rows:,} images as "
                f"{display.listing(classes)}, so they "
                f"cannot be compared with {own.name}: {display.plural(len(own.truth), 'row')} of "
                f"{display.listing(own.classes)}."
            )


def _matching_rows(own: Predictions, other: Predictions) -> Ints | None:
    """Where each of our rows is in `other`: by id if both have one, otherwise in the same order."""
    if len(own.truth) != len(other.truth):
        raise Problem(
            f"{other.name} is not about the same rows: it has {len(other.truth):,}, and "
            f"{own.name} has {len(own.truth):,}."
        )
    shared = [
        name for name in own.table.columns if is_index_name(name) and name in other.table.frame
    ]
    for name in sorted(shared, key=lambda name: name == "index"):
        ours, theirs = (one.column(name).cast(pl.String) for one in (own, other))
        if ours.equals(theirs):
            if ours.is_unique().all():
                break
        elif ours.is_unique().all() and ours.sort().equals(theirs.sort()):
            return theirs.arg_sort().gather(ours.rank("ordinal") - 1).to_numpy()
        else:
            raise Problem(f"{other.name} is not about the same rows: its “{name}” differs.")
    if own.rows is None and other.rows is None:
        return None
    if not shared and not np.array_equal(np.asarray(own.rows), np.asarray(other.rows)):
        raise Problem(f"{other.name} is not about the same rows: other ones are left out of it.")
    return None


def _unused(name: str, source: Predictions, taken: list[str]) -> str:
    candidates = (name, f"{name} {source.name.partition('.')[0]}")
    numbered = (f"{name} no. {number}" for number in range(2, len(taken) + 3))
    return next(one for one in (*candidates, *numbered) if one not in taken)
