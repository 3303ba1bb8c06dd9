"""How many labels were corrected, and the results before and after."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..analysis.analysis import Analysis
from ..analysis.results import Pace
from ..base import display
from ..base.progress import Progress
from ..base.translation import _, ngettext
from ..dataset.dataset import Corrections, Dataset
from ..dataset.model import NO_CLASS
from ..evaluators.estimates import Estimates
from ..evaluators.tasks import evaluator_of
from .names import shown_as
from .rows.listing import Listing
from .section import Json, Section
from .table import estimate_cells
from .unlabelled.section import describe_true_rate


def count_corrections(dataset: Dataset) -> dict[str, int]:
    """Return how many rows had their label changed, or checked and kept, or had none before."""
    rows = [row for row, correction in dataset.corrections.items() if correction.is_given]
    shape = len(rows), len(dataset.label_names) or 1
    old, new = (d.truth[rows].reshape(shape) for d in (dataset.uncorrected or dataset, dataset))
    changed = int(((old != new) & (old != NO_CLASS)).any(axis=1).sum())
    checked = int((old == new).all(axis=1).sum())
    return {"changed": changed, "checked": checked, "added": len(rows) - changed - checked}


def describe_corrections(dataset: Dataset) -> Iterator[str]:
    """Yield the counts, for every place where results are given."""
    counts = count_corrections(dataset)
    if counts["added"] and not (counts["changed"] or counts["checked"]):
        yield _("Labels added to those of the file: {count}.", count=display.count(counts["added"]))
    elif any(counts.values()):
        yield _(
            "Labels were revised after the models were scored (changed: {changed}; checked and "
            "kept: {checked}; added: {added}).",
            **{key: display.count(count) for key, count in counts.items()},
        )
    if counts["changed"]:
        yield _("Correcting only a model's mistakes flatters it.")
    if skipped := describe_skipped(dataset.corrections):
        yield skipped


def drawn_listing(analysis: Analysis, corrections: Corrections) -> Listing:
    """Return the drawn rows, in the order in which they are to be labelled."""
    rows = [row for row, entry in corrections.items() if entry.stratum]
    return Listing(analysis, None, "", "", (np.array(rows),))


def _drawn_are_labelled(corrections: Corrections) -> list[bool]:
    return [entry.is_given for entry in corrections.values() if entry.stratum]


def next_to_label(corrections: Corrections) -> tuple[int, int]:
    """Return the index of the first drawn row with no label, and how many have none."""
    given = _drawn_are_labelled(corrections)
    return [*given, False].index(False), given.count(False)


def describe_skipped(corrections: Corrections) -> str:
    """Return a sentence on the drawn rows that were passed over, or nothing."""
    given = _drawn_are_labelled(corrections)
    while given and not given[-1]:  # those after the last label are only yet to come
        given.pop()
    count = given.count(False)
    text = _(
        "Drawn rows that were skipped: {count}. If they were the hard ones, an estimate is biased.",
        count=display.count(count),
    )
    return text if count else ""


class CorrectionsSection(Section):
    def applies(self) -> bool:
        return count_corrections(self.analysis.dataset)["changed"] > 0

    def before(self) -> Estimates:
        """Return the metrics with the file's own labels, on the same rows and thresholds."""
        analysis, dataset = self.analysis, self.analysis.dataset

        def analyse(progress: Progress) -> Analysis:
            original = (dataset.uncorrected or dataset).truth
            truth = np.asfortranarray(np.where(original == NO_CLASS, dataset.truth, original))
            return Analysis.of(replace(dataset, truth=truth), analysis.settings, None, progress)

        def measure(progress: Progress) -> Estimates:
            evaluator = evaluator_of(Analysis.of(old.dataset, analysis.settings, old.evaluation))
            return evaluator.measure(evaluator.rows, False, progress)

        old = self.results.get("uncorrected", analysis.evaluation, analyse)
        return self.evaluator.cached("uncorrected", self.evaluator.inputs, measure, Pace.DEBOUNCED)

    def changes(self) -> list[str]:
        """Return each leading metric before and after the corrections."""
        before, after = self.before(), self.evaluator.estimates()
        return [
            f"{after.name(key)} " + " → ".join(shown_as(key)(e.value(key)) for e in (before, after))
            for key in self.evaluator.available(self.evaluator.columns.models)
        ]

    def in_brief(self) -> str:
        """Return how many labels were changed, and what that did to one metric; or nothing."""
        count = count_corrections(self.analysis.dataset)["changed"]
        text = ngettext(
            "{count} label changed", "{count} labels changed", count, count=display.count(count)
        )
        return f"{text} · {self.changes()[0]}" if count else ""

    def headline(self) -> str:
        """Return what more labels narrow: a judge's true rate, or else the leading metrics."""
        analysis, evaluator = self.analysis, self.evaluator
        if analysis.dataset.unlabelled_count and not analysis.dataset.strata:
            return _("Too few labels for an estimate yet.")
        estimates = evaluator.estimates()
        cells = estimate_cells(estimates, evaluator.available(evaluator.columns.models)[:3])
        rates = [] if analysis.is_aggregate else describe_true_rate(analysis, estimates)
        return " ".join(rates) or "   ·   ".join(f"{name} {cell}" for name, cell in cells.items())

    def blocks(self) -> Iterator[str]:
        yield _("Before and after the corrections: {changes}.", changes="; ".join(self.changes()))

    def summary(self) -> Json:
        if not self.analysis.dataset.corrections:
            return {}
        counts = count_corrections(self.analysis.dataset)
        summary: Json = {f"labels_{key}": count for key, count in counts.items()}
        return summary | ({"uncorrected": self.before().as_json()} if self.applies() else {})
