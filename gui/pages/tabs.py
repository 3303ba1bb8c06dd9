"""The pages, in the order of their tabs, which never changes."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from engine.base.translation import N_

from ..state.state import State
from ..widgets.layouts import Scrolling
from . import compare, data, decide, learn, overview, report, ship, slices
from .context import Context


@dataclass(frozen=True)
class Page:
    key: str
    """What `State.page` holds."""
    title: str
    question: str
    """The one question that it answers. Like the title, it is marked with `N_`."""
    build: Callable[[Context], QWidget]

    def can_show(self, state: State) -> bool:
        """Whether there is anything to show. Only Learn and a question need no data."""
        is_asking = self.key == "data" and state.question is not None
        return state.analysis is not None or is_asking or self.key == "learn"

    def view(self, context: Context) -> QWidget:
        return Scrolling(self.build(context))


PAGES = (
    Page("data", N_("Data"), N_("What am I judging?"), data.DataPage),
    Page("overview", N_("Overview"), N_("What does this threshold do?"), overview.build),
    Page("compare", N_("Compare"), N_("Which model is better, and where?"), compare.build),
    Page("slices", N_("Slices"), N_("Who does it fail?"), slices.build),
    Page(
        "decide",
        N_("Decide"),
        N_("Where do I cut, and can I believe the probabilities?"),
        decide.build,
    ),
    Page("ship", N_("Ship"), N_("What goes out, and does it still hold?"), ship.build),
    Page("report", N_("Report"), N_("What do I hand over?"), report.build),
    Page("learn", N_("Learn"), N_("What do these words mean?"), learn.LearnPage),
)
