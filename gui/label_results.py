"""The slow results that are about all labels at once. Each is `None` until it is ready."""

from functools import partial

from engine.analysis.analysis import Analysis
from engine.analysis.label_comparison import LabelComparison, compare_labels
from engine.analysis.label_uncertainty import LabelUncertainty, uncertainty_of_labels
from engine.analysis.labels import label_figures
from engine.base.errors import Problem
from engine.base.translation import _
from engine.metrics.counts import USUAL
from engine.metrics.multilabel import LabelFigures
from engine.reports.label_sheets import labels_sheet
from engine.reports.sheet import Sheet

from .results import Results, label_inputs
from .store import Store
from .widgets.basics import quiet_button
from .widgets.pane import Pane


def figures(results: Results, one: Analysis) -> LabelFigures | None:
    return results.of_labels("figures", one, None, partial(label_figures, one))


def uncertainty(results: Results, one: Analysis) -> LabelUncertainty | None:
    found = figures(results, one)
    if found is None:
        return None
    return results.of_labels("intervals", one, None, partial(uncertainty_of_labels, one, found))


def sheet(results: Results, one: Analysis, picked: tuple[str, ...]) -> Sheet | None:
    """Without its intervals, until those are ready."""
    kind = "usual table" if picked == USUAL else "table"  # the plot always needs the first
    plain = results.of_labels(kind, one, picked, partial(labels_sheet, one, None, picked))
    if plain is None or (found := uncertainty(results, one)) is None:
        return plain
    work = partial(labels_sheet, one, found, picked)
    return results.of_labels(f"whole {kind}", one, picked, work) or plain


def comparisons(
    results: Results, analysis: Analysis
) -> dict[tuple[int, int], LabelComparison] | None:
    inputs = [label_inputs(one) for one in analysis.each_model()]
    work = partial(compare_labels, analysis)
    return results.get("label comparisons", inputs, work, is_announced=True)


def figures_or_wait(store: Store, analysis: Analysis) -> LabelFigures:
    """Raises `Problem`, for a pane to show, until they are ready."""
    found = figures(store.results, analysis)
    if found is None:
        raise Problem(_("Counting…"))
    return found


def offer_to_resume(pane: Pane) -> None:
    """A button in its header, which is seen only after Cancel."""
    results = pane.store.results
    resume = quiet_button(_("Stopped: resume"), results.resume, _("Work out what is missing"))
    pane.header.addWidget(resume)
    resume.hide()
    results.stopped_changed.connect(resume.setVisible)
