"""One row for each patient, or other cluster: its first, highest or mean score."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from ..base import display
from ..base.arrays import Floats, Ints, Mask
from ..base.errors import Problem
from ..base.numerals import guess_numbers
from ..base.translation import N_, _
from .columns import Columns
from .combine import on_rows
from .dataset import Dataset, Merging
from .dates import dates_in, holds_dates
from .model import NO_CLASS, Model
from .roles import Role

_VISIT = r"(?i)^(visita?|time_?point|v)[ _]?(no|num|number)?"
SCORES = {"first": N_("First"), "highest": N_("Most positive"), "mean": N_("Mean")}
_ANY = N_("The outcome differs within {count} of them, and is positive if any record is.")
_FIRST = N_("The outcome differs within {count} of them, and is the first record's.")
_OWNER = "\0"
"""A name for the cluster's column, which no file has."""


@dataclass(frozen=True, eq=False)
class _Records:
    """Whose each record is, and when it was made."""

    owners: Ints
    """The index of its cluster, which is its row once merged."""
    times: Floats

    def earliest(self, ranks: Floats | Ints) -> Ints:
        """Return each cluster's earliest record of the least rank. NaN comes last."""
        sizes = np.bincount(self.owners)
        return np.asarray(np.lexsort((self.times, ranks, self.owners))[sizes.cumsum() - sizes])

    def first_values(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Return each cluster's earliest cell in each column that is not blank."""
        in_order = frame.with_columns(pl.Series(_OWNER, self.owners))[
            self.times.argsort(stable=True)
        ]
        return (
            in_order.group_by(_OWNER).agg(pl.all().drop_nulls().first()).sort(_OWNER).drop(_OWNER)
        )

    def means(self, scores: Floats) -> Floats:
        """Return each cluster's mean, rounded so that the order of a sum breaks no tie."""
        table = pl.DataFrame({_OWNER: self.owners, "score": scores}).fill_nan(None)
        return table.group_by(_OWNER).mean().sort(_OWNER)["score"].round_sig_figs(13).to_numpy()


def merged(merging: Merging) -> Dataset:
    """Return the merged records. A model's own columns hold the scores that were chosen."""
    dataset, frame = merging.records, merging.records.columns.take()
    owners = _owners(merging)
    most_values = frame.group_by(pl.Series(_OWNER, owners)).n_unique().drop(_OWNER).max()
    varied = [cells.name for cells in most_values if cells.item() > 1]
    _check_design(merging, varied)
    order, times = _order(dataset.columns, merging.order_by, varied)
    records = _Records(owners, times)

    positive = dataset.classes.index(merging.positive) if merging.positive else 0
    is_known = dataset.truth != NO_CLASS
    is_preferred = dataset.is_of(positive) & _any_positive_counts(merging)
    rows = records.earliest(np.select([is_preferred, is_known], [0, 1], 2))
    differs = is_known & (dataset.truth != dataset.truth[rows][owners])

    models, held = [], records.first_values(frame)
    if dataset.label and dataset.label in frame:
        held = held.with_columns(frame[dataset.label][rows])
    for model in dataset.models:
        chosen, cells = _merged_model(merging, records, model, positive, differs)
        models.append(chosen)
        held = held.with_columns(cells)

    note = " ".join(_describe(merging, order, len(np.unique(owners[differs])), varied))
    dataset = on_rows(dataset, rows)
    return replace(
        dataset,
        models=tuple(models),
        columns=replace(dataset.columns, held=held, rows=None),
        sampling=replace(dataset.sampling, clusters=None),
        notes=(note, *dataset.notes),
        merging=replace(merging, note=note),
    )


def _owners(merging: Merging) -> Ints:
    """Return the index of each record's cluster, or raise `Problem` if these cannot be merged."""
    dataset, how = merging.records, merging.how
    if dataset.sampling.clusters is None:
        raise Problem(_("Merging records needs a cluster column, such as the patient's id."))
    if dataset.is_multilabel or dataset.sampling.is_counted:
        raise Problem(_("Counts of cases, and records with several labels, cannot be merged."))
    is_hard = any(model.is_hard for model in dataset.models)
    if (how == "mean" and is_hard) or (how == "highest" and dataset.has_many_classes):
        raise Problem(_("Hard predictions have no mean, and many classes no highest score."))
    return np.unique(dataset.sampling.clusters, return_inverse=True)[1]


def _check_design(merging: Merging, varied: list[str]) -> None:
    """Refuse a cluster whose records are in several splits or folds, or weigh differently."""
    fixed = [Role.SPLIT, Role.FOLD, Role.WEIGHT]
    if merging.how != "first":
        fixed.append(Role.FOLLOW_UP)
    for column in merging.records.roles:
        if column.role in fixed and column.name in varied:
            text = _(
                "Records with the same “{column}” differ in “{name}”, so they cannot be merged.",
                column=merging.records.sampling.cluster_column,
                name=column.name,
            )
            raise Problem(text)


def _any_positive_counts(merging: Merging) -> bool:
    """Whether a cluster is positive if any record is, and not only if its first is."""
    return merging.how != "first" and not merging.records.has_many_classes


def _merged_model(
    merging: Merging, records: _Records, model: Model, positive: int, differs: Mask
) -> tuple[Model, list[pl.Series]]:
    """Return a model and its columns. `differs` marks records unlike their cluster in outcome."""
    columns = merging.records.columns
    classes = {name: index for index, name in model.names_by_class.items()}
    classes = classes or dict.fromkeys((model.name, model.id), positive)
    names = classes.keys() & columns.outputs
    if merging.how == "mean":
        model = model.mapped(records.means)
        return model, [pl.Series(n, model.scores_for(classes[n]), nan_to_null=True) for n in names]
    is_gap = is_unscored = np.zeros_like(differs) if model.covered is None else ~model.covered
    if merging.how == "first":
        is_gap = is_unscored | differs  # a later result is not for the first outcome
        ranks = np.zeros(len(differs))
    else:
        ranks = model.scores_for(positive) * (1 if model.id in merging.lower else -1)
    best = records.earliest(np.where(is_gap, np.nan, ranks))
    picked = np.where(is_gap[best], -1, best)
    shown = np.where(is_unscored[best], best, picked)  # "haemolysed" says why there is no score
    indices = pl.Series(shown).replace(-1, None)
    return model.on_rows(picked), [columns.cells(name).gather(indices) for name in names]


def _describe(merging: Merging, order: str | None, mixed: int, varied: list[str]) -> Iterator[str]:
    """Yield what was done. `mixed` is how many clusters hold more than one outcome."""
    dataset = merging.records
    yield _(
        "{count} records were merged into one for each “{column}”, with each model's {score} "
        "score. They are ordered by {order}, and any other column has its first value.",
        count=display.count(len(dataset)),
        column=dataset.sampling.cluster_column,
        score=_(SCORES[merging.how]).lower(),
        order=f"“{order}”" if order else _("their place in the file"),
    )
    if mixed:
        text = _ANY if _any_positive_counts(merging) else _FIRST
        yield _(text, count=display.count(mixed))
    if changing := [name for name in dataset.columns.spare if name in varied]:
        yield _("These vary among the records: {names}.", names=display.listing(changing))


def _order(columns: Columns, named: str | None, varied: list[str]) -> tuple[str | None, Floats]:
    """Return the column that orders the records, if there is one, and each record's time."""
    likely = (name for name in varied if re.fullmatch(_VISIT, name) or holds_dates(columns, name))
    for name in [columns.find(named)] if named else likely:
        cells = columns.cells(name).to_physical().cast(pl.String)
        times, is_text = guess_numbers(cells.str.replace(_VISIT, ""))
        if is_text is None:
            return name, times
        if holds_dates(columns, name):
            dates = dates_in(columns, name)
            return name, np.where(dates.is_known, dates.days + _hours(cells) / 24, np.nan)
    if named:
        raise Problem(_("“{column}” holds neither dates nor numbers to go by.", column=named))
    return None, np.zeros(len(columns.cells(columns.names[0])))


def _hours(cells: pl.Series) -> Floats:
    """Return a number under 24 that orders the times of day: 15.30 for 3:30 pm, and 0 for none."""
    clock = cells.str.extract(r"(\d\d?:\d\d)")
    hours = clock.str.replace(":", ".").cast(float).fill_null(0).to_numpy()
    is_am, is_pm = (cells.str.contains(f"(?i){half}m$").fill_null(False) for half in "ap")
    return np.where(is_am | is_pm, hours % 12 + 12 * is_pm.to_numpy(), hours)
