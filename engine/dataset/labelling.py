"""Which rows have a label, and the weights by which those stand for the rest.

Strata are found from the scores and from which rows are labelled, never from what the labels say.
Rows are cut wherever the share that is labelled changes beyond chance, by any model's output.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base import display
from ..base.arrays import Floats, Ints, Mask, pick
from ..base.errors import Problem
from ..base.progress import Progress, silent
from ..base.translation import _
from ..metrics.scales import ScoreScale
from ..metrics.strata import Strata
from .combine import on_rows
from .dataset import Dataset
from .model import NO_CLASS, Model

STRATUM_COLUMN = "limen_stratum"
"""Where a draw records each row's stratum, as the lowest score in it: `score>=0.25`."""
_SIGNIFICANCE, _TESTS_IN_A_SCORE = 0.01, 20
"""The search along one score is worth about that many independent tests."""
_DOUBT_OF_A_GAP = 10
"""The further evidence that a cut needs to leave a side with no labels, which ends an estimate."""
_CANDIDATES, _MOST_STRATA, _MOST_CLASS_SCORES, _MOST_CASES = 500, 100, 20, 20_000_000
_FEWEST_TO_HALVE, _FEWEST_IN_A_CLASS, _FEWEST_EXPECTED, _MOST_HALVES = 60, 5, 5, 8


class NoLabels(Problem):
    """Some range of the scores has no labels, so nothing can be estimated for it."""


class _Output(NamedTuple):
    """Something that a model says of every row, and on which labelling may have depended."""

    name: str
    values: NDArray[Any]
    classes: tuple[str, ...] = ()
    """What the values stand for, if they are predicted classes and not scores."""


class _Cut(NamedTuple):
    """The rows under a score, or those of one predicted class, against the others."""

    evidence: float
    """The G statistic of the difference in the share that is labelled."""
    output: _Output
    value: float

    def members(self, rows: Ints) -> Mask:
        values = self.output.values[rows]
        return np.asarray(values == self.value if self.output.classes else values < self.value)


def depends_on_scores(dataset: Dataset) -> bool:
    """Whether, in any split, the labelled rows' scores differ from the rest's beyond chance."""
    dataset = _case_by_case(dataset)
    labelled = dataset.labelled
    whole = [] if labelled is None else [(labelled, _outputs(dataset))]
    return any(
        _significant(_best_cuts(outputs, rows, is_known))
        for is_known, outputs in (*whole, *_labels_known_apart(dataset))
        for rows in _splits(dataset)
    )


def with_estimate(
    dataset: Dataset, drawn: Iterable[str] = (), progress: Progress = silent
) -> Dataset:
    """Return the dataset with each labelled row weighted to stand for its stratum.

    Call it again whenever the truth has changed. `drawn` are the cells of `STRATUM_COLUMN`, from
    any draws by Limen. Raises `NoLabels` if a range of scores has none.
    """
    dataset = replace(_case_by_case(dataset.without_estimate()), unlabelled="estimate")
    if _labels_known_apart(dataset):
        text = _(
            "The labels are known on different rows, so no one sample stands for all. To estimate "
            "for one label, open its truth and its score alone."
        )
        raise Problem(text)
    if (labelled := dataset.labelled) is None or not dataset.unlabelled_count:
        return dataset
    if dataset.sampling.weights is not None:
        raise Problem(
            _("Rows with sampling weights of their own cannot stand for unlabelled ones.")
        )
    outputs, codes, splits = _outputs(dataset), np.zeros(len(dataset), np.int16), [NO_CLASS]
    starts, fewest = _starting_groups(dataset, outputs, drawn)
    for split, rows in enumerate(_splits(dataset)):
        groups = _divided(rows, starts, labelled, fewest)
        for members in _refined(groups, outputs, labelled, progress):
            codes[members] = len(splits)
            splits.append(split)
    sizes, counts = (np.bincount(c, minlength=len(splits)) for c in (codes, codes[labelled]))
    strata = Strata(codes, sizes, counts, np.array(splits))
    sampling = replace(dataset.sampling, weights=strata.weights[codes] * labelled)
    return replace(dataset, strata=strata, sampling=sampling)


def _case_by_case(dataset: Dataset) -> Dataset:
    """Return a partly labelled table of counts with a row for each case, unless they are many."""
    sampling = dataset.sampling
    if dataset.labelled is None or sampling.weights is None or not sampling.is_counted:
        return dataset
    if sampling.weights.sum() > _MOST_CASES:
        return dataset
    rows = np.arange(len(dataset)).repeat(sampling.weights)
    return on_rows(
        replace(dataset, sampling=replace(sampling, weights=None, weight_column=None)), rows
    )


def _splits(dataset: Dataset) -> Iterator[Ints]:
    """Yield the scored rows of each split that has any label."""
    scored = np.arange(len(dataset)) if dataset.covered is None else np.flatnonzero(dataset.covered)
    for rows in dataset.split.groups.divide(scored) if dataset.split else [scored]:
        if len(rows) and (dataset.labelled is None or dataset.labelled[rows].any()):
            yield rows


def _labels_known_apart(dataset: Dataset) -> list[tuple[Mask, list[_Output]]]:
    """Return where each label is known, with its scores, if another label is known elsewhere."""
    return [
        (known, [_Output(name, model.scores_for(index)) for model in dataset.models])
        for index, name in enumerate(dataset.label_names)
        if (known := dataset.known(index)) is not None and not pick(known, dataset.labelled).all()
    ]


def _outputs(dataset: Dataset) -> list[_Output]:
    return [output for model in dataset.read_models for output in _outputs_of(model, dataset)]


def _outputs_of(model: Model, dataset: Dataset) -> Iterator[_Output]:
    classes, index = dataset.classes, dataset.classes.index(dataset.positive or dataset.classes[0])
    has_many = dataset.is_multilabel or (len(classes) > 2 and model.score is None)
    if not dataset.is_multilabel and (model.is_hard or has_many):
        yield _Output(model.name, model.winners(), classes)
    if model.confidence is not None:
        yield _Output(model.name, model.confidence)
    elif has_many and (dataset.is_multilabel or not model.is_hard):
        by_class = list(map(model.scores_for, model.by_class or range(len(classes))))
        yield _Output(_("the top score of {model}", model=model.name), reduce(np.maximum, by_class))
        for each in range(len(classes)) if len(classes) <= _MOST_CLASS_SCORES else [index]:
            yield _Output(f"{model.name} ({classes[each]})", model.scores_for(each))
    elif not model.is_hard:
        yield _Output(model.name_for(index), model.scores_for(index))


def _starting_groups(
    dataset: Dataset, outputs: Sequence[_Output], drawn: Iterable[str]
) -> tuple[Ints, int]:
    """Return each row's group, and the fewest labels with which a group is kept apart.

    They are the strata of a draw, or else the first model's default decisions.
    """
    first, scale = outputs[0], dataset.read_models[0].scale
    if records := {cell for cell in drawn if cell}:
        passed = np.zeros(len(dataset), np.int64)
        for scores, edges in _recorded_edges(dataset, records):
            crossed = passed * (len(edges) + 1) + edges.searchsorted(scores, "right")
            passed = (np.bincount(crossed) > 0).cumsum()[crossed]
        return (passed if passed.any() or not first.classes else first.values + 1), 1
    if first.classes:
        return first.values + 1, _FEWEST_IN_A_CLASS
    even = 0 if scale is ScoreScale.RAW else scale.from_probability(0.5)
    return (first.values >= even).astype(np.int8), _FEWEST_IN_A_CLASS


def score_name(dataset: Dataset, model: Model, index: int) -> str:
    """Return what a draw calls a model's scores for one class."""
    return model.id if model.score is not None else f"{model.id}[{dataset.classes[index]}]"


def _recorded_edges(dataset: Dataset, records: Iterable[str]) -> Iterator[tuple[Floats, Floats]]:
    """Yield each of the dataset's scores that was drawn by, with its strata's edges in order."""
    edges: dict[str, list[float]] = {}
    for name, sign, edge in (record.rpartition(">=") for record in records):
        try:
            edges.setdefault(name, []).extend([float(edge)] if sign else [])
        except ValueError:
            text = _("“{text}” is not a stratum that Limen drew.", text=display.shorten(edge))
            raise Problem(text) from None
    for model in dataset.models:
        for index in range(len(dataset.classes)):
            if recorded := edges.pop(score_name(dataset, model, index), None):
                yield model.scores_for(index), np.sort(recorded)


def _divided(rows: Ints, groups: Ints, labelled: Mask, fewest: int) -> list[Ints]:
    """Return the rows of each group. Those with too few labels are pooled.

    A pool with none joins the largest group, unless chance would have given it several.
    """
    codes: Ints = groups[rows].astype(np.int32)
    counts = np.bincount(codes[labelled[rows]], minlength=codes.max() + 1)
    is_thin = counts < fewest
    is_kept = counts[is_thin].any() or is_thin[codes].mean() * counts.sum() >= _FEWEST_EXPECTED
    pool = is_thin.argmax() if is_kept else counts.argmax()
    codes = np.where(is_thin, pool, np.arange(len(counts))).astype(np.int16)[codes]
    parts = np.split(rows[codes.argsort(kind="stable")], np.bincount(codes).cumsum()[:-1])
    return [part for part in parts if len(part)]


def _refined(
    groups: list[Ints], outputs: Sequence[_Output], labelled: Mask, progress: Progress
) -> Iterator[Ints]:
    """Yield the strata: the groups, cut where labelling changes, and halved while labels abound."""
    most = len(groups) + 2 * _MOST_STRATA
    total = sum(int(np.count_nonzero(labelled[rows])) for rows in groups)
    parted_by = [outputs[0]] * len(groups)
    for rows, output in zip(groups, parted_by, strict=True):  # which grow as they are cut
        progress(_("Weighing the labelled rows"), None)
        if not labelled[rows].any():
            raise NoLabels(_describe_gap(output, rows))
        cuts = _best_cuts(outputs, rows, labelled, _DOUBT_OF_A_GAP) if len(groups) < most else []
        cut, known = _significant(cuts), rows[labelled[rows]]
        scores = [other for other in cuts if not other.output.classes]
        if not cut and scores and len(known) >= max(_FEWEST_TO_HALVE, total / _MOST_HALVES):
            cut = max(scores, key=lambda other: other.evidence)
            cut = cut._replace(value=float(np.sort(cut.output.values[known])[len(known) // 2]))
            cut = cut if cut.members(known).sum() >= _FEWEST_TO_HALVE / 4 else None
        if cut is None:
            yield rows
            continue
        members = cut.members(rows)
        groups += rows[members], rows[~members]
        parted_by += [cut.output] * 2


def _best_cuts(
    outputs: Sequence[_Output], rows: Ints, labelled: Mask, doubt: float = 0
) -> list[_Cut]:
    """Return the cut of each output that best parts the labelled rows from the others."""
    is_known = labelled[rows]
    sides, cuts = (rows[is_known], rows[~is_known]), []
    for output in outputs if all(map(len, sides)) else ():
        ordered = [np.sort(output.values[side]) for side in sides]
        if output.classes:
            values: NDArray[Any] = np.arange(len(output.classes), dtype=ordered[0].dtype)
            inside = [s.searchsorted(values, "right") - s.searchsorted(values) for s in ordered]
        else:
            ranks = np.linspace(0, 1, _CANDIDATES)
            values = np.concatenate([s[(ranks * (len(s) - 1)).astype(int)] for s in ordered])
            values = np.fmin(values, np.inf)  # a missing score is above all
            values = np.union1d(values, np.nextafter(values, np.inf))
            inside = [side.searchsorted(values) for side in ordered]
        evidence = _g_statistic(np.array(inside), np.array([[len(side)] for side in sides]))
        evidence -= doubt * np.isin(inside[0], (0, len(sides[0])))
        cuts.append(_Cut(float(evidence.max()), output, float(values[evidence.argmax()])))
    return cuts


def _g_statistic(inside: Ints, totals: Ints) -> Floats:
    """Return G for 2x2 tables, from the labelled and unlabelled rows inside each cut and in all."""
    observed = np.array([inside, totals - inside], float)
    expected = observed.sum(1, keepdims=True) * totals / totals.sum()
    ratios = np.divide(observed, expected, out=np.ones_like(observed), where=observed > 0)
    return np.asarray(2 * (observed * np.log(ratios)).sum((0, 1)))


def _significant(cuts: Sequence[_Cut]) -> _Cut | None:
    best = max(cuts, key=lambda cut: cut.evidence, default=None)
    tests = sum(len(cut.output.classes) or _TESTS_IN_A_SCORE for cut in cuts)
    return best if best and best.evidence > 2 * math.log(tests / _SIGNIFICANCE) else None


def _describe_gap(output: _Output, rows: Ints) -> str:
    values = output.values[rows]
    blanks = {"count": display.count(len(rows)), "name": output.name}
    if output.classes:
        names = display.listing((*output.classes, display.DASH)[i] for i in np.unique(values))
        return _(
            "None of the {count} rows that {name} calls {classes} has a label.",
            classes=names,
            **blanks,
        )
    low, high = (display.brief(float(end.reduce(values))) for end in (np.fmin, np.fmax))
    return _(
        "None of {count} rows with {name} from {low} to {high} has a label.",
        low=low,
        high=high,
        **blanks,
    )
