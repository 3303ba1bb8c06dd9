"""What the panes and the keys share of abstaining under a confidence."""

from functools import partial

from engine.analysis.abstention import Abstention, confidences_in, least_of
from engine.analysis.analysis import Analysis
from engine.analysis.confidence import abstaining
from engine.analysis.tuned_abstention import abstention_in, flattering_rule
from engine.analysis.uncertainty import are_instant
from engine.base.errors import Problem
from engine.base.translation import _
from engine.decisions.confidence_rules import ConfidenceRule
from engine.metrics.abstention import Confidences
from engine.metrics.thresholds import step

from .results import once_still
from .store import Store
from .widgets.pane import require_rows


def shows_abstention(store: Store) -> bool:
    analysis = store.state.analysis
    if analysis is None or store.state.page != "decide":
        return False
    return analysis.is_multiclass and not analysis.ranking.is_hard


def sorted_confidences(store: Store, analysis: Analysis) -> Confidences:
    """Raises `Problem`, for a pane to show, until they are ready."""
    require_rows(analysis)
    found = store.results.get(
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
        found = store.results.get("tuned abstention", (confidences, least, rule), tuned)
        return found or work(with_intervals=False)
    if are_instant(analysis):
        return work()
    found = store.results.get("abstention", (confidences, least), partial(once_still, work))
    return found or work(with_intervals=False)


def abstain_under(
    store: Store, wanted: float | ConfidenceRule | None, gesture: object = None
) -> None:
    """For the model on show."""
    store.edit(lambda now: now.with_policy(abstaining(now.policy, wanted)), gesture)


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
    abstain_under(store, min(step(ranking, least, by), highest))
