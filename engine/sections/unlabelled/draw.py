"""The rows most worth labelling, in an order that may be cut short anywhere."""

from typing import NamedTuple

import numpy as np
import polars as pl

from ...analysis.analysis import Analysis
from ...analysis.one_vs_rest import within
from ...base.arrays import Floats, Ints, listed
from ...base.errors import Problem
from ...base.translation import _
from ...dataset.dataset import Correction, Corrections, Dataset
from ...dataset.labelling import STRATUM_COLUMN, score_name
from ...dataset.model import NO_CLASS
from ...dataset.roles import Role
from ...dataset.subset import Subset
from ...metrics.scales import ScoreScale
from ...reading.conventions import gives_reasons
from ...reading.corrections import CHANGE_COLUMN, corrections_table

_FIRST_IN_EACH, _LABELS_TO_A_STRATUM, _MOST_ON_A_SIDE = 10, 30, 5
_BY_SIZE = 0.2
"""The part of the budget that is shared by size alone, in case the scores mislead."""


class Draw(NamedTuple):
    """Rows to label, in order. Any first part of them is a stratified random sample."""

    rows: Ints
    """Indices into the dataset."""
    strata: list[str]
    """The record of each row's stratum, to keep beside its label and pass to `with_estimate`."""

    def blanks(self, dataset: Dataset, fill: int = NO_CLASS) -> Corrections:
        """Return the draw as corrections that are yet to be filled in."""
        truth, drawn = (fill,) * (len(dataset.label_names) or 1), self.rows.tolist()
        return {row: Correction(truth, at) for row, at in zip(drawn, self.strata, strict=True)}


class _Strata(NamedTuple):
    codes: Ints
    """Each row's stratum. The other fields have an element for each stratum."""
    records: list[str]
    worth: Floats
    """How much a label there is worth, in Neyman's allocation."""


def draw_rows(analysis: Analysis, budget: int) -> Draw:
    """Draw up to `budget` unlabelled rows of the judged split, for the model and threshold in view.

    Labels that a stratum already has count towards its share. Filters are set aside, since an
    estimate needs labelling to depend on the scores alone. The draw is seeded.
    """
    dataset = analysis.dataset
    dataset.check_has_rows()
    if analysis.sample.model.is_derived:  # an estimate knows the strata only of the others
        analysis = analysis.of_model(dataset.models.index(dataset.read_models[0]))
    if budget < 1:
        raise Problem(_("The budget must be one label or more."))
    scored = within(Subset(analysis.subset.split).rows(dataset), analysis.sample.model.covered)
    rows = listed(scored, len(dataset))
    if dataset.labelled is None or dataset.labelled[rows].all():
        raise Problem(_("Every row of {name} has a label already.", name=dataset.name))
    is_labelled = dataset.labelled[rows]
    labels = budget + int(is_labelled.sum())
    codes, records, worth = (
        _by_class(analysis, rows) if analysis.is_aggregate else _by_score(analysis, rows, labels)
    )
    sizes, had = (np.bincount(c, minlength=len(records)) for c in (codes, codes[is_labelled]))
    shares = (1 - _BY_SIZE) * worth / worth.sum() + _BY_SIZE * sizes / sizes.sum()
    first = np.clip(labels // (2 * len(records)), 1, _FIRST_IN_EACH)
    random, drawn, turns = np.random.default_rng(0), [], []
    for stratum in random.permutation(np.flatnonzero(sizes > had)):
        free = rows[(codes == stratum) & ~is_labelled]
        drawn.append(random.choice(free, min(budget, len(free)), replace=False))
        # The strata take turns for their first few, and then go by Sainte-Laguë's divisors.
        nth = had[stratum] + np.arange(len(drawn[-1]))
        turns.append(np.where(nth < first, nth - first, (nth - first + 0.5) / shares[stratum]))
    chosen = np.concatenate(drawn)[np.concatenate(turns).argsort(kind="stable")[:budget]]
    return Draw(chosen, [records[code] for code in codes[rows.searchsorted(chosen)]])


def _by_class(analysis: Analysis, rows: Ints) -> _Strata:
    """Favour the classes that the first model seldom predicts. Several labels go at random."""
    dataset = analysis.dataset
    if dataset.is_multilabel:
        return _Strata(np.zeros(len(rows), np.int8), ["all"], np.ones(1))
    codes = dataset.models[0].on_rows(rows).winners() + 1
    sizes = np.bincount(codes)
    return _Strata(codes, ["predicted class"] * len(sizes), np.sqrt(sizes))


def _by_score(analysis: Analysis, rows: Ints, labels: int) -> _Strata:
    """Cut each side of the threshold into ranges of equal worth."""
    sample = analysis.sample
    scores = sample.model.scores_for(sample.positive, rows)
    ordered = np.sort(scores)
    is_lower, threshold = sample.lower_is_positive, analysis.threshold
    middle = int(ordered.searchsorted(threshold, "right" if is_lower else "left"))
    chances = _chances(analysis, ordered, middle)
    is_flagged = (np.arange(len(rows)) < middle) == is_lower
    # A judge is there for the overall rate. Otherwise the smaller part of recall matters more.
    recall = 0.5 if analysis.is_hard else chances[is_flagged].sum() / chances.sum()
    emphasis = np.where(is_flagged, 1 - recall, recall).clip(0.05)
    worth = np.sqrt(chances * (1 - chances)) * emphasis
    running = np.append(0, (1 - _BY_SIZE) * worth / worth.sum() + _BY_SIZE / len(rows)).cumsum()
    marks = []
    for low, high in (0, running[middle]), (running[middle], running[-1]):
        count = np.clip(int(labels * (high - low) / _LABELS_TO_A_STRATUM), 1, _MOST_ON_A_SIDE)
        marks += np.linspace(low, high, count, endpoint=False).tolist()
    edges = np.unique(ordered[running.searchsorted(marks).clip(max=len(rows) - 1)])
    starts = ordered.searchsorted(edges)
    sizes = np.diff(starts, append=len(rows))
    means, weights = (np.add.reduceat(values, starts) / sizes for values in (chances, emphasis))
    name = score_name(analysis.dataset, sample.model, sample.positive)
    return _Strata(
        edges.searchsorted(scores, "right") - 1,
        [f"{name}>={edge!r}" for edge in edges.tolist()],
        sizes * np.sqrt(means * (1 - means)) * weights,
    )


def _chances(analysis: Analysis, ordered: Floats, middle: int) -> Floats:
    """Guess each row's chance of being positive: its probability, or else from its rank."""
    sample = analysis.sample
    if not (analysis.is_hard or sample.lower_is_positive or sample.model.scale is ScoreScale.RAW):
        chances = sample.model.scale.to_probability(ordered)
    else:
        ranks = np.arange(len(ordered)) + 0.5
        odds = ranks / ranks[::-1] * (len(ordered) - middle + 0.5) / (middle + 0.5)
        chances = (1 if sample.lower_is_positive else odds) / (1 + odds)
    return np.asarray(chances, float).clip(1e-4, 1 - 1e-4)


def draw_table(analysis: Analysis, draw: Draw) -> pl.DataFrame:
    """Return the rows to fill in, as a table of corrections with the columns that describe them."""
    dataset = analysis.dataset
    blanks = corrections_table(dataset, draw.blanks(dataset))
    shown = set(blind_columns(dataset)) - set(blanks.columns)
    cells = [cells for cells in dataset.columns.take(draw.rows) if cells.name in shown]
    return pl.DataFrame([blanks.to_series(0), *cells, *blanks.get_columns()[1:]])


def blind_columns(dataset: Dataset) -> list[str]:
    """Return the columns that give away no model's answer, nor its reasons, nor a label."""
    answers = Role.TRUTH, Role.SCORE, Role.PREDICTION, Role.SAVED_PREDICTION
    hidden = {column.name for column in dataset.roles if column.role in answers}
    hidden |= {*dataset.columns.outputs, STRATUM_COLUMN, CHANGE_COLUMN}
    shown = (name for name in dataset.columns.names if name not in hidden)
    return [name for name in shown if not gives_reasons(name, dataset.columns.outputs)]
