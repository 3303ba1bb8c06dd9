"""The slow results that are about all labels at once. Each is `None` until it is ready."""

from functools import partial

from engine.analysis.analysis import Analysis
from engine.base.errors import Problem
from engine.base.translation import _
from engine.evaluators.label_comparison import LabelComparison, compare_labels
from engine.evaluators.label_uncertainty import LabelUncertainty, uncertainty_of_labels
from engine.evaluators.multilabel import label_figures
from engine.metrics.counts import USUAL
from engine.metrics.multilabel import LabelFigures
from engine.sections.labels.tables import labels_table
from engine.sections.table import ResultTable

from ..widgets.basics import quiet_button
from ..widgets.pane import Pane
from .results import BackgroundResults, label_inputs
from .store import Store


def figures(results: BackgroundResults, one: Analysis) -> LabelFigures | None:
    return results.of_labels("figures", one, None, partial(label_figures, one))


def uncertainty(results: BackgroundResults, one: Analysis) -> LabelUncertainty | None:
    found = figures(results, one)
    if found is None:
        return None
    return results.of_labels("intervals", one, None, partial(uncertainty_of_labels, one, found))


def sheet(results: BackgroundResults, one: Analysis, picked: tuple[str, ...]) -> ResultTable | None:
    """Without its intervals, until those are ready."""
    kind = "usual table" if picked == USUAL else "table"  # the plot always needs the first
    plain = results.of_labels(kind, one, picked, partial(labels_table, one, None, picked))
    if plain is None or (found := uncertainty(results, one)) is None:
        return plain
    work = partial(labels_table, one, found, picked)
    return results.of_labels(f"whole {kind}", one, picked, work) or plain


def comparisons(
    results: BackgroundResults, analysis: Analysis
) -> dict[tuple[int, int], LabelComparison] | None:
    inputs = [label_inputs(one) for one in analysis.each_model()]
    work = partial(compare_labels, analysis)
    return results.poll("label comparisons", inputs, work, is_announced=True)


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
