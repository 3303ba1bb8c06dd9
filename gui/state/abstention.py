"""What the panes and the keys share of abstaining under a confidence."""

from functools import partial

from engine.analysis.analysis import Analysis
from engine.base.errors import Problem
from engine.base.translation import _
from engine.evaluators.uncertainty import are_instant
from engine.metrics.abstention import Confidences
from engine.metrics.thresholds import step
from engine.sections.abstention.estimates import Abstention, confidences_in, least_of
from engine.sections.abstention.tuned import abstention_in, flattering_rule

from ..widgets.pane import require_rows
from .results import debounced
from .store import Store


def shows_abstention(store: Store) -> bool:
    analysis = store.state.analysis
    if analysis is None or store.state.page != "decide":
        return False
    return analysis.is_multiclass and not analysis.is_hard


def sorted_confidences(store: Store, analysis: Analysis) -> Confidences:
    """Raises `Problem`, for a pane to show, until they are ready."""
    require_rows(analysis)
    found = store.results.poll(
        f"confidences {analysis.model}",
        analysis.confusion,
        lambda _progress: confidences_in(analysis),
        at_once=analysis.dataset.is_small and len(analysis.dataset.classes) <= 30,
    )
    if found is None:
        raise Problem(_("Sorting the confidences…"))
    return found


def abstention_of(store: Store, analysis: Analysis) -> Abstention:
    """A large survey's intervals come when the drag pauses, and a rule's when it is resampled."""
    confidences, least = sorted_confidences(store, analysis), least_of(analysis)
    work = partial(Abstention.of, confidences, least)
    if rule := flattering_rule(analysis):
        tuned = partial(abstention_in, analysis, confidences)
        found = store.results.poll("tuned abstention", (confidences, least, rule), tuned)
        return found or work(with_intervals=False)
    if are_instant(analysis):
        return work()
    found = store.results.poll("abstention", (confidences, least), partial(debounced, work))
    return found or work(with_intervals=False)


def step_confidence(store: Store, by: int) -> None:
    """Past that many distinct confidences, and never so far that nothing is kept."""
    analysis = store.analysis
    try:
        ranking = sorted_confidences(store, analysis).ranking
    except Problem:  # the page says why
        return
    lowest, highest = ranking.extent
    least = max(least_of(analysis), lowest)
    if (by < 0 and least == lowest) or (by > 0 and not ranking.at(step(ranking, least, 1)).flagged):
        return
    store.abstain_under(min(step(ranking, least, by), highest))
