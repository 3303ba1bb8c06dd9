"""What an analysis keeps of one model's scores, decisions and results. It holds no row."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
import polars as pl

from ...analysis.analysis import Analysis
from ...analysis.confidence import top_scores
from ...analysis.decider import FLAGGED, Decider
from ...analysis.one_vs_rest import within
from ...analysis.results import Results
from ...base import display
from ...base.arrays import Floats, Ints, Mask, pick
from ...base.errors import Problem
from ...base.translation import _
from ...dataset.cells import fetch
from ...dataset.dataset import Dataset
from ...dataset.dates import holds_dates
from ...dataset.grouping import MISSING, Grouping, SliceSpec
from ...dataset.model import Model
from ...dataset.ranges import Ranges
from ...evaluators.tasks import evaluator_of
from ...inference.drift import Design, Distribution, Share, cuts_between
from ...inference.rates import Interval
from ...metrics.scales import ScoreScale
from ...reading.profile import Profile
from ..slices.kinds import holds_quantities, is_personal
from ..slices.slicing import fifths

TOP_SCORE = REVIEW = ""
"""The keys of the top score among the targets, and of review among the outcomes."""
_MOST_ROWS = 200_000
"""Scores and segments are summarised from a sample of so many."""
_MOST_COLUMNS, _MOST_VALUES, _MOST_SLICES, _MOST_OUTCOMES = 12, 30, 100, 4
_FEWEST_ROWS = 5
"""A rarer value might point to a person, and is not kept."""


@dataclass(frozen=True)
class Scores:
    """One target's scores."""

    ends: Interval
    """The lowest finite score and the highest, in any split."""
    judged: Distribution
    by_class: tuple[Distribution, ...] = ()
    """Those of the positives and of the negatives, in every split and under no filter."""


@dataclass(frozen=True)
class Segments:
    """The rows, by the values of one column."""

    shares: Mapping[str, Share]
    outcomes: Mapping[str, Mapping[str, Share]]
    """For each of the commonest outcomes, its share within each value."""
    edges: tuple[float, ...] = ()
    """Where a quantity is cut."""

    def outcome_beside(self, outcome: str, value: str) -> float:
        """Return an outcome's share among the rows of every other value; 0 if there are none."""
        rows = {other: share.value for other, share in self.shares.items() if other != value}
        given = sum(rows[other] * self.outcomes[outcome][other].value for other in rows)
        return given / (sum(rows.values()) or 1)


@dataclass(frozen=True)
class Summary:
    rows: int
    """How many have a decision; 0 if only the range of the scores is known."""
    scale: ScoreScale
    scores: Mapping[str, Scores]
    """By each target that ships. Bare predictions have none."""
    outcomes: Mapping[str, Share] = field(default_factory=dict)
    """The share that is given the positive class, or each class or label, and any `REVIEW`."""
    segments: Mapping[str, Segments] = field(default_factory=dict)
    metrics: Mapping[str, tuple[float, Interval | None]] = field(default_factory=dict)
    is_clustered: bool = False
    is_tuned: bool = False
    """Whether a threshold was tuned on these rows. The metrics' intervals allow for that."""

    def __post_init__(self) -> None:
        tables = [self.outcomes]
        for part in self.segments.values():
            tables += part.shares, *part.outcomes.values()
            if any(within.keys() != part.shares.keys() for within in part.outcomes.values()):
                raise ValueError(_("a share is impossible"))
        if not all(share.is_sound for table in tables for share in table.values()):
            raise ValueError(_("a share is impossible"))


def summary_of(analysis: Analysis, results: Results, like: Summary | None = None) -> Summary:
    """Return the summary of the model in view, as it ships, to stand alone or beside `like`."""
    analysis = analysis.viewing(analysis.decision.positive)
    dataset, evaluator = analysis.dataset, evaluator_of(analysis, results)
    rows, sliced = analysis.evaluation.scored_rows, analysis.settings.view.slices
    summary = summarise_rows(dataset, analysis.sample.model, analysis.decider, rows, like, sliced)
    if not len(analysis.sample):
        return summary
    estimates, columns = evaluator.estimates(), evaluator.columns
    metrics = {}
    for key in evaluator.available((*columns.choices, *columns.models)):
        value, bounds = estimates[key].value, estimates[key].interval
        if math.isfinite(value):  # JSON holds nothing else
            metrics[key] = value, bounds if bounds and math.isfinite(sum(bounds)) else None
    is_tuned = evaluator.is_tuned_within(analysis.subset.split)
    return replace(summary, metrics=metrics, is_tuned=is_tuned)


def outline_of(analysis: Analysis) -> Summary:
    """Return the quick part of that summary, without its segments and metrics."""
    rows = analysis.evaluation.scored_rows
    return summarise_rows(analysis.dataset, analysis.sample.model, analysis.decider, rows)


def summarise_rows(
    dataset: Dataset,
    model: Model,
    decider: Decider,
    rows: Ints | None = None,
    like: Summary | None = None,
    sliced: SliceSpec | None = None,
) -> Summary:
    """Return what needs no labels. With neither `like` nor `sliced`, there are no segments."""
    sampling = dataset.without_estimate().sampling
    sample, design = _sample(dataset, model, rows)
    if not len(sample):
        return Summary(0, model.scale, {})
    rows = within(rows, model.covered)
    weights, one_group = sampling.on_rows(rows).weights, np.zeros(len(sample), int)
    outcomes, hits = {}, {}
    for name, is_given in _outcomes(decider, model):
        given, hits[name] = pick(is_given, rows), is_given[sample]
        share = given.mean() if weights is None else np.average(given, weights=weights)
        outcomes[name] = Share(float(share), design.shares(one_group, 1, hits[name])[0].size)
    ranked = (like.outcomes if like else outcomes).items()
    commonest = sorted(ranked, key=lambda item: -item[1].value)[:_MOST_OUTCOMES]
    hits = {name: hits[name] for name, _share in commonest if name in hits}
    segments = {}
    with suppress(Problem):  # a large file has changed, so its other columns cannot be read
        segments = dict(_segments(dataset, sample, design, hits, like, sliced))
    targets = [target or TOP_SCORE for target in decider.decision.shipped_targets]
    return Summary(
        len(dataset if rows is None else rows),
        model.scale,
        summarise_scores(dataset, model, targets, rows, like),
        outcomes,
        segments,
        is_clustered=sampling.shared_clusters is not None,
    )


def scores_for(model: Model, classes: Sequence[str], target: str, rows: Ints | None) -> Floats:
    """Return a target's scores on some rows; none if the model gives it none."""
    if target == TOP_SCORE:
        return top_scores(model, rows) if model.has_confidence else np.zeros(0)
    if model.is_hard or (target not in classes and model.score is None):
        return np.zeros(0)
    return model.scores_for(classes.index(target) if target in classes else 0, rows)


def summarise_scores(
    dataset: Dataset,
    model: Model,
    targets: Sequence[str],
    rows: Ints | None = None,
    like: Summary | None = None,
) -> dict[str, Scores]:
    """Return the scores of each target that has any, cut also wherever `like` cuts them."""
    (sample, design), summaries = _sample(dataset, model, rows), {}
    anywhere = sample if rows is None else _sample(dataset, model, None)[0]
    for target in targets:
        scores = scores_for(model, dataset.classes, target, sample)
        cuts = cuts_between(scores, 100 if len(targets) == 1 else 20)
        if not len(cuts):
            continue
        if like and target in like.scores:
            cuts = np.union1d(cuts, like.scores[target].judged.cuts)
        every = scores_for(model, dataset.classes, target, None)
        every = every[np.isfinite(every)]
        summaries[target] = Scores(
            (float(every.min()), float(every.max())),
            Distribution.of(scores, design, cuts),
            () if like else tuple(_by_class(dataset, model, target, anywhere)),
        )
    return summaries


def _by_class(dataset: Dataset, model: Model, target: str, rows: Ints) -> Iterator[Distribution]:
    """Yield the distributions of the positives and the negatives; for the top score, of all."""
    sides = [rows]
    if target != TOP_SCORE:
        is_positive = dataset.is_of(dataset.classes.index(target), rows)
        sides = [rows[is_positive], rows[~is_positive]]
    for side in sides:
        scores = scores_for(model, dataset.classes, target, side)
        if len(cuts := cuts_between(scores, 20)):
            yield Distribution.of(scores, Design(np.ones(len(scores), int)), cuts)


def _sample(dataset: Dataset, model: Model, rows: Ints | None) -> tuple[Ints, Design]:
    """Return those of the rows that have an output and weight, or a random sample of very many."""
    rows, sampling = within(rows, model.covered), dataset.without_estimate().sampling
    count = len(dataset if rows is None else rows)
    sample: Ints = np.arange(min(count, _MOST_ROWS))
    if count > _MOST_ROWS:
        sample = np.sort(np.random.default_rng(0).choice(count, _MOST_ROWS, replace=False))
    sample = sample if rows is None else rows[sample]
    weights = np.ones(len(sample), int) if sampling.weights is None else sampling.weights[sample]
    if count > _MOST_ROWS and sampling.is_counted:  # whole rows were drawn, and not cases
        weights = weights.astype(float)
    sample, clusters = sample[weights > 0], sampling.shared_clusters
    return sample, Design(weights[weights > 0], None if clusters is None else clusters[sample])


def _outcomes(decider: Decider, model: Model) -> Iterator[tuple[str, Mask]]:
    """Yield the rows that are given each outcome, but for the rest beside a positive class."""
    decision, decided = decider.decision, decider.decide(model)
    for target, column in zip(decision.shipped_targets, decided.by_target, strict=True):
        named = enumerate(decision.classes) if target is None else [(FLAGGED, target)]
        yield from ((name, column.indices == index) for index, name in named)
    if (in_review := decided.in_review) is not None:
        yield REVIEW, in_review


def _segments(
    dataset: Dataset,
    sample: Ints,
    design: Design,
    hits: Mapping[str, Mask],
    like: Summary | None,
    sliced: SliceSpec | None,
) -> Iterator[tuple[str, Segments]]:
    columns, known = dataset.columns, like.segments if like else {}
    names = [name for name in known if name in columns.names]
    if not like and sliced is not None:
        names = _segment_columns(dataset, [columns.find(name) for name in sliced.columns])
    fetch(columns.held, names)
    for name in names:
        cells, profile = columns.cells(name, sample), Profile(columns.sample[name])
        edges = known[name].edges if like else ()
        if not like and sliced and sliced.bands.get(name):
            edges = tuple(Ranges.of(cells).uncut(sliced.bands[name]))
        elif not like and holds_quantities(profile) and profile.value_count > _MOST_VALUES:
            edges = tuple(fifths(Ranges.of(cells).values, None))
        grouping = _ranges(cells, edges) if edges else Grouping.of(cells, _MOST_SLICES)
        codes, count = grouping.codes, len(grouping.names) + 1
        cases = np.bincount(codes, design.weights if dataset.sampling.is_counted else None, count)
        spelt = {value.casefold(): value for value in known[name].shares} if like else {}
        kept = {
            spelt.get(value.casefold(), value): code
            for code, value in enumerate(grouping.names)
            if cases[code] >= (1 if like else _FEWEST_ROWS)
        }
        if kept:
            outcomes = {
                outcome: _by_value(design.shares(codes, count, hit), kept)
                for outcome, hit in hits.items()
            }
            yield (
                name,
                Segments(_by_value(design.shares(codes, count, None), kept), outcomes, edges),
            )


def _by_value(shares: Sequence[Share], codes: Mapping[str, int]) -> dict[str, Share]:
    """Return the share of each value, rounded to keep the saved file small."""
    return {
        value: Share(round(shares[code].value, 6), shares[code].size)
        for value, code in codes.items()
    }


def _segment_columns(dataset: Dataset, sliced: list[str]) -> list[str]:
    """Return the sliced columns and those of few values, but no people, text or dates."""
    columns, groupings = dataset.columns, (dataset.folds, dataset.split and dataset.split.groups)
    design = {dataset.sampling.cluster_column, *(part.column for part in groupings if part)}
    names: list[str] = []
    for name in dict.fromkeys([*sliced, *(name for name in columns.spare if name not in design)]):
        cells = columns.sample[name]
        if cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Object, pl.Duration):
            continue
        is_wanted = name in sliced or 1 < cells.n_unique() <= min(_MOST_VALUES, len(cells) / 5)
        if is_wanted and not (is_personal(Profile(cells)) or holds_dates(columns, name)):
            names.append(name)
        if len(names) == _MOST_COLUMNS:
            break
    return names


def _ranges(cells: pl.Series, edges: Sequence[float]) -> Grouping:
    """Group a quantity between those edges, under names that no language changes."""
    values, ends = Ranges.of(cells).values, list(map(display.exact, edges))
    names = f"< {ends[0]}", *(f"[{low}, {high})" for low, high in pairwise(ends)), f"≥ {ends[-1]}"
    codes = np.where(np.isnan(values), len(names), np.searchsorted(edges, values, "right"))
    return Grouping(cells.name, (*names, MISSING), codes)
