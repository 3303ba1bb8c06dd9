"""Derive one dataset from others: select rows, add classes or models, unstack, concatenate."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from ..base import display
from ..base.arrays import Floats, Ints
from ..base.errors import Problem
from ..base.translation import _
from ..metrics.scales import ScoreScale
from .dataset import Dataset, Omission, Sampling
from .grouping import Grouping, Role, Split
from .model import NO_CLASS, Model


def on_rows(dataset: Dataset, rows: Ints) -> Dataset:
    columns, split, folds = dataset.columns, dataset.split, dataset.folds
    return replace(
        dataset,
        truth=np.asfortranarray(dataset.truth[rows]),
        models=tuple(model.on_rows(rows) for model in dataset.models),
        columns=replace(columns, rows=rows if columns.rows is None else columns.rows[rows]),
        sampling=dataset.sampling.on_rows(rows),
        split=None if split is None else replace(split, groups=split.groups.on_rows(rows)),
        folds=None if folds is None else folds.on_rows(rows),
    )


def on_shared_rows(dataset: Dataset) -> Dataset:
    """Return the dataset with every model limited to the rows that all of them cover."""
    masks = [model.covered for model in dataset.models if model.covered is not None]
    if not masks or len(dataset.models) == 1:
        return dataset
    shared = np.logical_and.reduce(masks)
    if not shared.any():
        raise Problem(_("No row of {name} was scored by every model.", name=dataset.name))
    rows = np.where(shared, np.arange(len(dataset)), -1)
    return replace(dataset, models=tuple(model.on_rows(rows) for model in dataset.models))


def with_classes(dataset: Dataset, classes: tuple[str, ...]) -> Dataset:
    """Return the dataset recoded to a superset of its classes."""
    if classes == dataset.classes:
        return dataset
    indices = [classes.index(name) for name in dataset.classes]
    recode = np.array([*indices, NO_CLASS], np.int16)
    models = (
        replace(
            model,
            by_class={indices[old]: scores for old, scores in model.by_class.items()},
            predicted=None if model.predicted is None else recode[model.predicted],
            names_by_class={indices[old]: name for old, name in model.names_by_class.items()},
        )
        for model in dataset.models
    )
    return replace(dataset, classes=classes, truth=recode[dataset.truth], models=tuple(models))


def with_labels(dataset: Dataset, labels: tuple[str, ...], is_absent: bool) -> Dataset:
    """Return the dataset with more labels, which its models never predict.

    `is_absent` says that no row has the new labels; otherwise their truth is unknown.
    """
    if labels == dataset.classes:
        return dataset
    old = {name: index for index, name in enumerate(dataset.classes)}

    def widened(flags: Ints, filling: int) -> Ints:
        wider = np.full((len(flags), len(labels)), filling, np.int8, order="F")
        wider[:, [labels.index(name) for name in old]] = flags
        wider[(flags == NO_CLASS).all(1)] = NO_CLASS
        return wider

    def scored(model: Model) -> dict[int, Floats]:
        is_share = model.scale in (ScoreScale.PROBABILITY, ScoreScale.PERCENT)
        covered = np.ones(len(dataset), bool) if model.covered is None else model.covered
        lowest = np.where(covered, 0.0 if is_share else -np.inf, np.nan)
        return {
            index: model.by_class[old[label]] if label in old else lowest
            for index, label in enumerate(labels)
        }

    models = (
        replace(model, by_class=scored(model))
        if model.predicted is None
        else replace(model, predicted=widened(model.predicted, 0))
        for model in dataset.models
    )
    truth = widened(dataset.truth, 0 if is_absent else NO_CLASS)
    return replace(dataset, classes=labels, truth=truth, models=tuple(models))


def with_models(dataset: Dataset, models: Sequence[Model]) -> Dataset:
    """Return the dataset with more models, each also as columns to list and export."""
    outputs = [cells for model in models for cells in _as_columns(model, dataset)]
    return replace(
        dataset, models=(*dataset.models, *models), columns=dataset.columns.with_outputs(outputs)
    )


def _as_columns(model: Model, dataset: Dataset) -> list[pl.Series]:
    if model.predicted is not None and model.predicted.ndim == 2:
        return [
            pl.Series(f"{model.name}_{label}", flags).replace(NO_CLASS, None)
            for label, flags in zip(dataset.classes, model.predicted.T, strict=True)
        ]
    if model.predicted is not None:
        names = pl.Series(model.name, [*dataset.classes, None])
        confidences = (pl.Series(f"{model.name}_confidence", cells) for cells in model.score_arrays)
        return [names.gather(model.predicted), *(cells.fill_nan(None) for cells in confidences)]
    if model.score is not None:
        return [pl.Series(model.name, np.asarray(model.score), nan_to_null=True)]
    return [
        pl.Series(f"{model.name}_score_{dataset.classes[index]}", scores, nan_to_null=True)
        for index, scores in model.by_class.items()
    ]


def unstacked(dataset: Dataset, models: Grouping, cases: Ints) -> Dataset:
    """Pivot a row for each case and model to a row for each case.

    `cases` has a number for each row, shared by the rows that are about one case.
    """
    firsts, case_of_row = np.unique(cases, return_index=True, return_inverse=True)[1:]
    unstacked_models = []
    for name, rows in zip(models.names, models.divide(None), strict=False):
        row_of_case = np.full(len(firsts), -1)
        row_of_case[case_of_row[rows]] = rows
        for model in dataset.models if len(rows) else ():
            model_name = name if len(dataset.models) == 1 else f"{name} {model.name}"
            named = replace(model, id=model_name, name=model_name, names_by_class={})
            unstacked_models.append(named.on_rows(row_of_case))
    # What differs among the rows of one case is about a model, and has no place on the case's row.
    frame = dataset.columns.take()
    first_of_row = firsts[case_of_row]
    case_columns = [
        cells
        for cells in frame
        if cells.name == dataset.label
        or (cells.name not in dataset.columns.outputs and cells.equals(cells.gather(first_of_row)))
    ]
    kept = pl.DataFrame(case_columns or {"row": case_of_row + 1})  # a frame needs a column
    dropped_columns = frozenset(frame.columns) - {
        *kept.columns,
        *dataset.columns.outputs,
        models.column,
    }
    columns = replace(dataset.columns, held=kept, rows=None, dropped_columns=dropped_columns)
    bare = replace(dataset, models=(), columns=replace(columns, outputs=frozenset()))
    return with_models(on_rows(bare, firsts), unstacked_models)


def with_test_rows(dataset: Dataset, test: Dataset) -> Dataset:
    """Return the dataset's rows, for tuning, followed by those of `test`, of the same classes."""
    if dataset.split and "test" in dataset.split.roles.values():
        raise Problem(_("{name} has test rows of its own already.", name=dataset.name))
    test_models = {model.id: model for model in test.models}
    if len(dataset.models) == len(test.models) == 1:
        test_models = {dataset.models[0].id: test.models[0]}
    if missing := [model.name for model in dataset.models if model.id not in test_models]:
        raise Problem(
            _(
                "{name} lacks these models: {models}.",
                name=test.name,
                models=display.listing(missing),
            )
        )
    pairs = [(model, test_models[model.id]) for model in dataset.models]
    frames = _concatenable(dataset.columns.take(), test.columns.take())
    columns = replace(
        dataset.columns,
        held=pl.concat(frames, how="diagonal_relaxed"),
        rows=None,
        outputs=dataset.columns.outputs | test.columns.outputs,
        bookkeeping=dataset.columns.bookkeeping | test.columns.bookkeeping,
    )
    return replace(
        dataset,
        truth=np.asfortranarray(np.concatenate((dataset.truth, test.truth))),
        models=tuple(_concatenate_models(*pair, test.name) for pair in pairs),
        columns=columns,
        sampling=_concatenate_samplings(dataset, test),
        split=_split_with_test(dataset, len(test)),
        folds=_concatenate_folds(dataset, test),
        omissions=dataset.omissions + omissions_from(test),
        dropped_rows=dataset.dropped_rows + test.dropped_rows,
        notes=tuple(dict.fromkeys(dataset.notes + test.notes)),
    )


def omissions_from(other: Dataset) -> tuple[Omission, ...]:
    """Return a dataset's omissions, prefixed with its name, to list among another's."""
    return tuple(
        replace(omission, reason=f"{other.name}: {omission.reason}") for omission in other.omissions
    )


def _concatenable(first: pl.DataFrame, second: pl.DataFrame) -> list[pl.DataFrame]:
    """Return both frames, less the nested columns whose types differ and cannot be concatenated."""
    kinds = first.schema
    clashing = [
        name
        for name, kind in second.schema.items()
        if kinds.get(name, kind) != kind
        if kind.is_nested() or kinds[name].is_nested()
    ]
    return [first, pl.DataFrame(cells for cells in second if cells.name not in clashing)]


def _concatenate_models(first: Model, second: Model, source: str) -> Model:
    if first.is_hard != second.is_hard or first.by_class.keys() != second.by_class.keys():
        raise Problem(
            _(
                "{name} has another kind of output for {model}: it needs the same columns.",
                name=source,
                model=first.name,
            )
        )
    if first.is_hard and not (first.has_confidence and second.has_confidence):
        first, second = (
            replace(model, confidence=None, scale=ScoreScale.RAW) for model in (first, second)
        )
    if first.scale != second.scale:
        raise Problem(
            _(
                "{name} has {model} on another scale. If the two are one, say which scale that is.",
                name=source,
                model=first.name,
            )
        )

    def joined(head: ArrayLike | None, tail: ArrayLike | None) -> NDArray[Any] | None:
        if head is None or tail is None:
            return None
        return np.asfortranarray(np.concatenate((head, tail)))

    return replace(
        first,
        score=joined(first.score, second.score),
        by_class={
            index: np.concatenate((scores, second.by_class[index]))
            for index, scores in first.by_class.items()
        },
        predicted=joined(first.predicted, second.predicted),
        confidence=joined(first.confidence, second.confidence),
    )


def _concatenate_samplings(first: Dataset, second: Dataset) -> Sampling:
    weight_column = first.sampling.weight_column or second.sampling.weight_column
    cluster_column = first.sampling.cluster_column or second.sampling.cluster_column
    weights, clusters, first_unused = [], [], 0
    for dataset in (first, second):
        sampling = dataset.sampling
        weights.append(np.ones(len(dataset)) if sampling.weights is None else sampling.weights)
        codes = np.arange(len(dataset)) if sampling.clusters is None else sampling.clusters
        clusters.append(codes + first_unused)
        first_unused += int(codes.max()) + 1
    samplings = first.sampling, second.sampling
    are_counts = all(sampling.weights is None or sampling.is_counted for sampling in samplings)
    return Sampling(
        np.concatenate(weights).astype(np.int64 if are_counts else float)
        if weight_column
        else None,
        weight_column,
        None if all(part.clusters is None for part in samplings) else np.concatenate(clusters),
        cluster_column,
    )


def _split_with_test(dataset: Dataset, test_rows: int) -> Split:
    validation: dict[str, Role] = {"validation": "validation"}
    split = dataset.split or Split(
        Grouping(None, ("validation",), np.zeros(len(dataset), np.int16)), validation
    )
    names = split.groups.names
    codes = np.append(split.groups.codes, np.full(test_rows, len(names), np.int16))
    groups = Grouping(split.groups.column, (*names, "test"), codes)
    return Split(groups, split.roles | {"test": "test"})


def _concatenate_folds(*datasets: Dataset) -> Grouping | None:
    known = [dataset.folds for dataset in datasets if dataset.folds]
    if not known:
        return None
    names = sorted({name for folds in known for name in folds.names}, key=display.natural_order)
    codes = []
    for dataset in datasets:
        folds = dataset.folds or Grouping(None, (), np.zeros(len(dataset), np.int16))
        codes.append(np.array([*map(names.index, folds.names), len(names)], np.int16)[folds.codes])
    return Grouping(known[0].column, tuple(names), np.concatenate(codes))
