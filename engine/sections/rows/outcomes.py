"""How each task shows a row's truth and prediction. The rest of the listing is the same for all."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import polars as pl

from ...analysis.analysis import Analysis
from ...analysis.policy import FittedPolicy
from ...base import display
from ...base.arrays import Floats, Ints
from ...base.progress import Progress
from ...base.translation import N_, _
from ...dataset.dataset import Task
from ...dataset.model import NO_CLASS, Model
from ...decisions.bands import ZONES, zone_name
from ...evaluators.label_rows import has_every_label_right
from ...metrics.counts import cell_of
from ..label_errors import search
from .rounding import brief_beside

_TOP_CLASSES, _TOP_LABELS = 3, 5
_MARKS = {True: ("tp", "✓"), False: ("fn", "✗")}


@dataclass(frozen=True)
class Row:
    index: int
    """The row's index in the dataset."""
    true_class: str
    """The class's name, or nothing while several labels are judged at once."""
    outcome: str
    """The score, the predicted class, or the confidence in a suggested label."""
    cell: str
    """The cell of the confusion matrix whose colour the row takes."""
    mark: str
    """The cell as text, so that colour is never the only cue."""
    suggested: str = ""
    """What the model says, if the row is listed as a confident mistake."""
    is_label_error: bool = False


@dataclass(frozen=True)
class Outcomes(ABC):
    """What the model in view made of the rows. Get one from `outcomes_of`.

    A column is a key such as "score", which `column` computes for any rows.
    """

    analysis: Analysis

    call_headers: ClassVar[tuple[str, ...]]
    """The headings of `calls`, marked with `N_`."""
    find_mistakes: ClassVar[search.Search]
    suspect_columns: ClassVar[tuple[str, ...]] = (
        "rank",
        "given_label",
        "suggested_label",
        "confidence",
        "likely_label_error",
    )
    """The columns of `Suspects` that are exported."""

    @property
    def model(self) -> Model:
        return self.analysis.sample.model

    @property
    def model_name(self) -> str:
        return self.model.name

    @abstractmethod
    def rows(self, rows: Ints) -> list[Row]: ...

    def shown_columns(self) -> list[str]:
        return []

    def exported_columns(self) -> list[str]:
        return []

    def column(self, key: str, rows: Ints) -> pl.Series:
        raise KeyError(key)

    def describe_truth(self, row: Row) -> str:
        return _("Actual {name}", name=row.true_class)

    @abstractmethod
    def calls(self, row: Ints, suggested: Sequence[int]) -> list[list[str]]:
        """Return a table of the model's output for one row. `suggested` index `label_names`."""

    @abstractmethod
    def label_names(self) -> list[str]:
        """Return the labels that a row may have been given, or have suggested for it."""

    def suspects(self, progress: Progress) -> search.Suspects:
        """Return the confident mistakes."""
        return search.find_suspects(self.analysis, type(self).find_mistakes, progress)

    def leakable(self, model: Model, rows: Ints) -> Iterator[tuple[Ints, Floats | None]]:
        """Yield groups of the rows, each with any score that a column might follow within them.

        `model` is any of the dataset's, on just those rows.
        """
        dataset, positive = self.analysis.dataset, self.analysis.sample.positive
        is_positive = dataset.is_of(positive, rows).astype(np.int64)
        if not model.is_hard:
            yield is_positive, model.scores_for(positive)
        if model.score is None and not dataset.is_multilabel:
            yield from _class_summaries(model, dataset.truth[rows], len(dataset.classes))
        elif model.is_hard:
            yield 2 * is_positive + (model.scores_for(positive) == 1), None


class _ByThreshold(Outcomes):
    call_headers = N_("Score"), N_("Threshold"), N_("Call")
    find_mistakes = search.in_target

    @property
    def model_name(self) -> str:
        return self.analysis.name

    def rows(self, rows: Ints) -> list[Row]:
        analysis, dataset, sample = self.analysis, self.analysis.dataset, self.analysis.sample
        positive, negative = self.label_names()
        are_positive = dataset.is_of(sample.positive, rows).tolist()
        flagged = sample.is_flagged(analysis.threshold, rows).tolist()
        cells = list(map(cell_of, are_positive, flagged))
        marks = [cell.upper() for cell in cells]
        if analysis.band:
            for index in np.flatnonzero(self._zones(rows) == ZONES.index("review")):
                cells[index], marks[index] = "review", "?"
        if analysis.is_hard:
            outcomes = [f"→ {positive if is_flagged else negative}" for is_flagged in flagged]
        else:
            outcomes = brief_beside(self.column("score", rows).to_list(), analysis.policy)
        if analysis.label is not None:
            names = [positive if is_positive else negative for is_positive in are_positive]
        else:
            names = [dataset.classes[true] for true in dataset.truth[rows].tolist()]
        return list(map(Row, rows.tolist(), names, outcomes, cells, marks))

    def _zones(self, rows: Ints) -> Ints:
        """Return each row's index in `ZONES`, which is how many thresholds it reaches."""
        band, is_flagged = self.analysis.band, self.analysis.sample.is_flagged
        assert band
        return is_flagged(band.rule_out, rows).astype(np.int64) + is_flagged(band.rule_in, rows)

    def shown_columns(self) -> list[str]:
        is_in_file = self.model_name in self.analysis.dataset.columns.outputs
        return [] if self.model.is_hard or (is_in_file and not self.model.conversion) else ["score"]

    def exported_columns(self) -> list[str]:
        return ["cell", "zone"] if self.analysis.band else ["cell"]

    def column(self, key: str, rows: Ints) -> pl.Series:
        analysis, sample = self.analysis, self.analysis.sample
        if key == "score":
            return pl.Series(key, self.model.scores_for(sample.positive, rows))
        if key == "zone":
            return pl.Series(key, ZONES).gather(self._zones(rows))
        is_positive = analysis.dataset.is_of(sample.positive, rows)
        is_flagged = sample.is_flagged(analysis.threshold, rows)
        return pl.Series(key, ["TN", "FP", "FN", "TP"]).gather(2 * is_positive + is_flagged)

    def calls(self, row: Ints, suggested: Sequence[int]) -> list[list[str]]:
        analysis, [judged] = self.analysis, self.rows(row)
        name = self.label_names()[0 if judged.cell in ("tp", "fp") else 1]
        call = zone_name("review") if judged.cell == "review" else f"{name} · {judged.mark}"
        numbers = _score_and_threshold(self.model, analysis.sample.positive, row, analysis.policy)
        return [[*numbers, call]]

    def label_names(self) -> list[str]:
        return list(self.analysis.evaluation.class_names)


class _ByTopClass(Outcomes):
    call_headers = N_("Class"), N_("Score"), N_("Call")
    find_mistakes = search.in_classes

    def rows(self, rows: Ints) -> list[Row]:
        classes, truth = self.analysis.dataset.classes, self.analysis.dataset.truth[rows].tolist()
        winners = self.model.on_rows(rows).winners().tolist()
        return [
            Row(row, classes[true], f"→ {classes[winner]}", *_MARKS[winner == true])
            for row, true, winner in zip(rows.tolist(), truth, winners, strict=True)
        ]

    def shown_columns(self) -> list[str]:
        return [] if self.model.is_hard else ["called"]

    def exported_columns(self) -> list[str]:
        return ["called"]

    def column(self, key: str, rows: Ints) -> pl.Series:
        return pl.Series(key, self.label_names()).gather(self.model.on_rows(rows).winners())

    def calls(self, row: Ints, suggested: Sequence[int]) -> list[list[str]]:
        """List the top classes, and the true one wherever it came."""
        model, classes = self.model, self.analysis.dataset.classes
        true, least = int(self.analysis.dataset.truth[row[0]]), self.analysis.least_confidence
        [winner] = model.on_rows(row).winners().tolist()
        verdict = _("Predicted ✓") if winner == true else _("Predicted ✗")
        if not model.has_confidence:
            return [[classes[winner], display.DASH, verdict]]
        columns = model.by_class if model.confidence is None else {winner: model.confidence}
        scores = {index: float(column[row[0]]) for index, column in sorted(columns.items())}
        limit = -math.inf if least is None else least
        calls = {true: _("Actual"), winner: _("Abstained") if scores[winner] < limit else verdict}
        top = sorted(scores, key=lambda index: -scores[index])[:_TOP_CLASSES]
        listed = list(dict.fromkeys([*top, true]))
        texts = brief_beside([scores.get(index, math.nan) for index in listed], FittedPolicy(limit))
        return [
            [classes[index], text, calls.get(index, "")]
            for index, text in zip(listed, texts, strict=True)
        ]

    def label_names(self) -> list[str]:
        return list(self.analysis.dataset.classes)


class _ByLabels(Outcomes):
    call_headers = N_("Label"), N_("Actual"), N_("Score"), N_("Threshold"), N_("Call")
    find_mistakes = search.in_labels
    suspect_columns = *Outcomes.suspect_columns, "also_suggested"

    def rows(self, rows: Ints) -> list[Row]:
        are_right = has_every_label_right(self.analysis, rows).tolist()
        return [
            Row(row, "", "", *_MARKS[is_right])
            for row, is_right in zip(rows.tolist(), are_right, strict=True)
        ]

    def describe_truth(self, row: Row) -> str:
        dataset = self.analysis.dataset
        names = [dataset.classes[index] for index in np.flatnonzero(dataset.truth[row.index] == 1)]
        return _("Labels: {names}", names=display.listing(names)) if names else _("No labels")

    def calls(self, row: Ints, suggested: Sequence[int]) -> list[list[str]]:
        """List the labels that are true, flagged or in doubt, and the top scorers."""
        dataset, policies = self.analysis.dataset, self.analysis.target_policies
        truth, doubted = dataset.truth[row[0]].tolist(), [side // 2 for side in suggested]
        scores = [float(self.model.scores_for(label, row)[0]) for label in range(len(truth))]
        ranked = sorted(range(len(truth)), key=lambda label: (label not in doubted, -scores[label]))
        calls = []
        for rank, label in enumerate(ranked):
            policy, is_true = policies[label], truth[label] == 1
            is_flagged = policy.reaches(scores[label], policy.threshold)
            if not (is_flagged or is_true or rank < max(_TOP_LABELS, len(doubted))):
                continue
            actual, call = (_("Yes") if holds else _("No") for holds in (is_true, is_flagged))
            if truth[label] == NO_CLASS:
                actual = display.DASH
            else:
                call = f"{call} · {cell_of(is_true, is_flagged).upper()}"
            numbers = _score_and_threshold(self.model, label, row, policy)
            calls.append([dataset.classes[label], actual, *numbers, call])
        return calls

    def label_names(self) -> list[str]:
        """Name each label in turn, and then its absence."""
        dataset = self.analysis.dataset
        labels = range(len(dataset.classes))
        return [name for label in labels for name in dataset.class_names(label)]

    def leakable(self, model: Model, rows: Ints) -> Iterator[tuple[Ints, Floats | None]]:
        return iter(())


_OUTCOMES: dict[Task, type[Outcomes]] = {
    Task.BINARY: _ByThreshold,
    Task.MULTICLASS: _ByTopClass,
    Task.MULTILABEL: _ByLabels,
}


def outcomes_of(analysis: Analysis) -> Outcomes:
    return _OUTCOMES[analysis.task](analysis)


def _score_and_threshold(model: Model, target: int, row: Ints, policy: FittedPolicy) -> list[str]:
    if model.is_hard:
        return [display.DASH] * 2
    [score] = brief_beside(model.scores_for(target, row).tolist(), policy)
    return [score, " / ".join(map(display.in_full, policy.thresholds))]


def _class_summaries(
    model: Model, truth: Ints, class_count: int
) -> Iterator[tuple[Ints, Floats | None]]:
    """Yield the matrix's cells; then the top score, the margin, the true score and the entropy."""
    truth, winners = truth.astype(np.int64), model.winners()
    yield truth * (class_count + 1) + winners, None
    if len(model.by_class) > 2:
        scores = np.array(list(model.by_class.values()))
        true_scores = np.where(np.array(list(model.by_class))[:, None] == truth, scores, -np.inf)
        second, top = np.partition(scores, -2, axis=0)[-2:]
        shares = scores.clip(1e-300, 1)
        with np.errstate(invalid="ignore"):  # scores may be infinite
            summaries = top, top - second, true_scores.max(0), (shares * np.log(shares)).sum(0)
        yield from ((np.asarray(winners == truth, np.int64), summary) for summary in summaries)
