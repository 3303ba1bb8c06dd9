"""One row for each patient, or other cluster: its first, highest or mean score."""

import re
from dataclasses import replace
from functools import partial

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
from .model import NO_CLASS
from .roles import Role

_VISIT = r"(?i)^(visita?|time_?point|v)[ _]?(no|num|number)?"
SCORES = {"first": N_("First"), "highest": N_("Most positive"), "mean": N_("Mean")}
_NOTE = N_(
    "{count} records were merged into one for each “{column}”, with each model's {score} score. "
    "They are ordered by {order}, and any other column has its first value."
)
_ANY = N_("The outcome differs within {count} of them, and is positive if any record is.")
_FIRST = N_("The outcome differs within {count} of them, and is the first record's.")


def merged(merging: Merging) -> Dataset:
    """Return the merged records. A model's own columns hold the scores that were chosen."""
    dataset, how, column = merging.records, merging.how, merging.records.sampling.cluster_column
    if (clusters := dataset.sampling.clusters) is None:
        raise Problem(_("Merging records needs a cluster column, such as the patient's id."))
    if dataset.is_multilabel or dataset.sampling.is_counted:
        raise Problem(_("Counts of cases, and records with several labels, cannot be merged."))
    is_hard = any(model.is_hard for model in dataset.models)
    if (how == "mean" and is_hard) or (how == "highest" and dataset.has_many_classes):
        raise Problem(_("Hard predictions have no mean, and many classes no highest score."))
    owners, sizes = np.unique(clusters, return_inverse=True, return_counts=True)[1:]
    frame, key = dataset.columns.take(), pl.Series("\0", owners)
    is_varied = frame.group_by(key).n_unique().drop(key.name).max() > 1
    varied = [cells.name for cells in is_varied if cells.item()]
    fixed = Role.SPLIT, Role.FOLD, Role.WEIGHT, how != "first" and Role.FOLLOW_UP
    for name in (role.name for role in dataset.roles if role.role in fixed and role.name in varied):
        text = N_("Records with the same “{column}” differ in “{name}”, so they cannot be merged.")
        raise Problem(_(text, column=column, name=name))
    order, times = _order(dataset.columns, merging.order_by, varied)

    def earliest(ranks: Floats | Ints | Mask) -> Ints:
        """Return each cluster's earliest record of the least rank. NaN comes last."""
        return np.asarray(np.lexsort((times, ranks, owners))[sizes.cumsum() - sizes])

    positive = dataset.classes.index(merging.positive) if merging.positive else 0
    is_known, is_any = dataset.truth != NO_CLASS, how != "first" and not dataset.has_many_classes
    rows = earliest(1 - is_known - (dataset.is_of(positive) & is_any))
    differs = is_known & (dataset.truth != dataset.truth[rows][owners])
    groups = frame.with_columns(key)[times.argsort(kind="stable")].group_by(key.name)
    held, models = groups.agg(pl.all().drop_nulls().first()).sort(key.name).drop(key.name), []
    held = held.with_columns(frame[name][rows] for name in frame.columns if name == dataset.label)
    for model in dataset.models:
        is_gap = np.zeros_like(differs) if model.covered is None else ~model.covered
        is_gap |= differs & (how == "first")  # a later result is not for the first outcome
        sign = 0 if how != "highest" else 1 if model.id in merging.lower else -1
        picked = earliest(np.where(is_gap, np.nan, sign and sign * model.scores_for(positive)))
        picked[is_gap[picked]] = -1
        chosen = model.mapped(partial(_means, key)) if how == "mean" else model.on_rows(picked)
        names = {name: index for index, name in model.names_by_class.items()}
        names = names or dict.fromkeys((model.name, model.id), positive)
        for name in names.keys() & dataset.columns.outputs:
            cells = frame[name].gather(pl.Series(picked).replace(-1, None))
            means = pl.Series(name, chosen.scores_for(names[name]), nan_to_null=True)
            held = held.with_columns(means if how == "mean" else cells)
        models.append(chosen)
    order, score = f"“{order}”" if order else _("their place in the file"), _(SCORES[how]).lower()
    note = _(_NOTE, count=display.count(len(dataset)), column=column, score=score, order=order)
    if count := len(np.unique(owners[differs])):
        note += " " + _(_ANY if is_any else _FIRST, count=display.count(count))
    if changing := [name for name in dataset.columns.spare if name in varied]:
        note += " " + _("These vary among the records: {names}.", names=display.listing(changing))
    dataset = on_rows(dataset, rows)
    return replace(
        dataset, models=tuple(models), columns=replace(dataset.columns, held=held, rows=None),
        sampling=replace(dataset.sampling, clusters=None), notes=(note, *dataset.notes),
        merging=replace(merging, note=note),
    )  # fmt: skip


def _means(owners: pl.Series, scores: Floats) -> Floats:
    """Return each cluster's mean, rounded so that the order of a sum breaks no tie."""
    groups = pl.DataFrame({"owner": owners, "score": scores}).fill_nan(None).group_by("owner")
    return groups.mean().sort("owner")["score"].round_sig_figs(13).to_numpy()


def _order(columns: Columns, named: str | None, varied: list[str]) -> tuple[str | None, Floats]:
    """Return the column that orders the records, if there is one, and each record's time."""
    likely = (name for name in varied if re.fullmatch(_VISIT, name) or holds_dates(columns, name))
    for name in [columns.find(named)] if named else likely:
        cells = columns.cells(name).to_physical().cast(pl.String)
        times, is_text = guess_numbers(cells.str.replace(_VISIT, ""))
        if is_text is None:
            return name, times
        if holds_dates(columns, name):
            dates, clock = dates_in(columns, name), cells.str.extract(r"(\d\d?:\d\d)")
            hours = clock.str.replace(":", ".").cast(float).fill_null(0).to_numpy()
            is_am, is_pm = (cells.str.contains(f"(?i){half}m$").fill_null(False) for half in "ap")
            hours = np.where(is_am | is_pm, hours % 12 + 12 * is_pm.to_numpy(), hours)
            return name, np.where(dates.is_known, dates.days + hours / 24, np.nan)
    if named:
        raise Problem(_("“{column}” holds neither dates nor numbers to go by.", column=named))
    return None, np.zeros(len(columns.cells(columns.names[0])))
