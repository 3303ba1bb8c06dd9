"""Stepping the least confidence, which the window's keys and the Abstain pane both do."""

from contextlib import suppress

from engine.base.errors import Problem
from engine.sections.abstention.section import AbstentionSection

from ..widgets.pane import require_rows
from .store import Store


def shows_abstention(store: Store) -> bool:
    state = store.state
    is_deciding = state.analysis and state.page == "decide" and not state.shows_calibration
    return bool(is_deciding) and store.evaluator.can_abstain


def step_confidence(store: Store, by: int) -> None:
    least = None
    with suppress(Problem):  # the page says why
        require_rows(store.analysis)
        least = store.section(AbstentionSection).stepped_confidence(by)
    if least is not None:
        store.abstain_under(least)
