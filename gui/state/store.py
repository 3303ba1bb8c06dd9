"""One frozen state and one signal. Gestures write here; drawing only reads."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from engine.analysis.analysis import Analysis
from engine.analysis.band import check_order, moved, with_rule_out
from engine.analysis.confidence import abstaining
from engine.analysis.policy import Policy
from engine.analysis.settings import Settings
from engine.base import display
from engine.base.errors import Problem
from engine.base.progress import Progress
from engine.base.translation import _
from engine.charts.score_axes import Spacing
from engine.dataset.periods import Every
from engine.dataset.subset import Filter, Subset
from engine.decisions.confidence_rules import ConfidenceRule
from engine.documents.opening import Document
from engine.documents.study import Study
from engine.metrics.counts import USUAL
from engine.metrics.thresholds import step
from engine.sections.rows.listing import Sort
from engine.sections.rows.selections import InCell, InRange, Selection
from engine.sections.slices.gains import Changed

from . import preferences
from .jobs import Jobs
from .results import BackgroundResults

T = TypeVar("T")
_LANE = "analyse"
_WRITING = "write "
"""Begins the lane of each file that is being written."""
REVISING = "revise"
"""The lane in which the open study is read anew."""


@dataclass(frozen=True)
class Notice:
    """A message above the page. A newer one of the same kind takes its place."""

    kind: str
    text: str
    action: tuple[str, Callable[[], None]] | None = None


@dataclass(frozen=True)
class State:
    study: Study | None = None
    analysis: Analysis | None = None
    selection: Selection = None
    search: str = ""
    """Narrows what Rows lists and exports, and no figure."""
    sort: Sort | None = None
    rows_as_table: bool = False
    """Even where they have pictures."""
    page: str = "overview"
    pointed_metric: str | None = None
    slice_by: str | None = None
    slice_every: Every | None = None
    """`None` for whichever suits the dates."""
    slice_figure: str | None = None
    picked_row: int | None = None
    """The digit that is being looked at, by its row in the dataset."""
    notices: tuple[Notice, ...] = ()
    hint: str = ""
    """For the status bar, for as long as the data is open. Marked with `N_`."""
    status: str = ""
    """Takes the hint's place until the next edit."""
    is_sklearn_layout: bool = False
    shows_intervals: bool = False
    is_log: bool = False
    spacing: Spacing | None = None
    """Of the axis of the scores; `None` for whichever shows them best."""
    shows_f1_curves: bool = False
    is_clinical: bool = False
    metrics: tuple[str, ...] = USUAL
    """The keys of those that the tables show."""


class Store(QObject):
    changed = Signal()
    """At most once for each turn of the event loop."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.state = State(is_clinical=preferences.is_clinical(), metrics=preferences.metrics())
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._announce)
        self.jobs = Jobs(self)
        self.results = BackgroundResults(self.jobs, self.update)
        self._history: list[Settings] = []
        self._history_index = 0
        self._gesture: object = None
        self._rule_lost: tuple[object, str] = None, ""
        """The last gesture that discarded a rule, and what was said of it."""
        self._pending: tuple[Settings, int | None] | None = None
        self._awaited: list[tuple[Callable[[], bool], Callable[[], object]]] = []
        # Queued, so that a job that has ended has delivered its result by then.
        self._review = QTimer(self, singleShot=True, interval=0)
        self._review.timeout.connect(self._do_what_is_due)
        self.jobs.changed.connect(self._review.start)
        self.failed_writes = 0

    @property
    def analysis(self) -> Analysis:
        assert self.state.analysis, "panes and commands are live only once there is data"
        return self.state.analysis

    @property
    def study(self) -> Study:
        assert self.state.study, "there is a study whenever there is an analysis"
        return self.state.study

    @property
    def document(self) -> Document:
        return Document(self.study, self.analysis)

    @property
    def settings(self) -> Settings:
        return self.analysis.settings

    @property
    def is_settled(self) -> bool:
        return self.jobs.is_idle and not (self._timer.isActive() or self._review.isActive())

    @property
    def wanted(self) -> Settings:
        """The settings as last asked for, which may still be being worked out."""
        return self._pending[0] if self._pending and self.is_editing else self.settings

    @property
    def is_revising(self) -> bool:
        return self.jobs.is_busy(REVISING)

    @property
    def being_written(self) -> list[Path]:
        lanes = (lane for lane in self.jobs.busy_lanes if lane.startswith(_WRITING))
        return [Path(lane.removeprefix(_WRITING)) for lane in lanes]

    @property
    def is_editing(self) -> bool:
        """Whether an edit is still being worked out in the background."""
        return self.jobs.is_busy(_LANE)

    def once(self, is_ready: Callable[[], bool], act: Callable[[], object]) -> None:
        """Act now if ready, or else as soon as the end of some job makes it so."""
        if is_ready():
            act()
        else:
            self._awaited.append((is_ready, act))

    def _do_what_is_due(self) -> None:
        awaited, self._awaited = self._awaited, []
        for is_ready, act in awaited:
            self.once(is_ready, act)

    def update(self, **changes: Any) -> None:
        self.state = replace(self.state, **changes)
        if not self._timer.isActive():
            self._timer.start()

    def _announce(self) -> None:
        with self.jobs.giving_way():
            self.changed.emit()

    def notify(self, notice: Notice) -> None:
        self.dismiss(notice.kind)
        self.update(notices=(notice, *self.state.notices))

    def dismiss(self, kind: str) -> None:
        self.update(notices=tuple(one for one in self.state.notices if one.kind != kind))

    def complain(self, problem: Problem) -> None:
        self.notify(Notice("problem", str(problem)))

    @contextmanager
    def complaining(self) -> Iterator[None]:
        try:
            yield
        except Problem as problem:
            self.complain(problem)

    def show(self, document: Document, **changes: Any) -> None:
        """New data, with a new history."""
        analysis = document.analysis
        self.jobs.cancel(_LANE)
        self.results.clear()
        self._history, self._history_index, self._gesture = [analysis.settings], 0, None
        notes = analysis.dataset.notes
        notices: tuple[Notice, ...] = (Notice("note", " ".join(notes)),) if notes else ()
        if document.mismatches:
            notices = (Notice("scale", " ".join(document.mismatches)), *notices)
        fresh = {
            "selection": None,
            "search": "",
            "sort": None,
            "picked_row": None,
            "notices": notices,
            "hint": "",
            "status": "",
        }
        self.update(study=document.study, analysis=analysis, **fresh | changes)

    def write(self, path: Path, work: Callable[[Progress], T], done: Callable[[T], None]) -> None:
        def failed(problem: Problem) -> None:
            self.failed_writes += 1
            self.complain(problem)

        self.jobs.start(f"{_WRITING}{path}", work, done, failed)

    def edit(self, change: Callable[[Settings], Settings], gesture: object = None) -> None:
        """Edits that share a `gesture`, such as those of one drag, are undone together."""
        self.update(status="")
        self._reach(change(self.wanted), None, gesture)

    def view_target(self, name: str) -> None:
        """Open one class or label against the rest."""
        self.edit(lambda settings: settings.with_positive(name))

    def view_all(self) -> None:
        """Go back to all classes or labels at once."""
        self.edit(lambda settings: settings.with_all_classes())

    def abstain_under(self, wanted: float | ConfidenceRule | None, gesture: object = None) -> None:
        self.edit(lambda now: now.with_policy(abstaining(now.policy, wanted)), gesture)

    def show_model(self, model: int) -> None:
        self.edit(lambda settings: replace(settings, model=model))

    def set_threshold(
        self,
        threshold: float,
        model: int | None = None,
        gesture: object = None,
        is_rule_out: bool = False,
    ) -> None:
        """Move a threshold by hand. Of two, each stops at the other."""
        before = self.wanted.policy if model is None else self.wanted.policies[model]
        after = moved(before, threshold, is_rule_out)
        self.edit(lambda settings: settings.with_policy(after, model), gesture)
        if lost := _say_rule_is_lost(before, after):
            self._rule_lost = gesture, lost
        elif gesture is not None and gesture is self._rule_lost[0]:
            lost = self._rule_lost[1]
        have_met = after.rule_out and after.rule_out.threshold == after.threshold
        met = _("The two thresholds meet, and cannot cross.") if have_met else ""
        self.update(status=f"{lost} {met}".strip())

    def type_threshold(self, text: str, is_rule_out: bool = False) -> None:
        """What is typed is taken exactly, or else refused."""
        with self.complaining():
            typed, before = display.read_number(text, "threshold"), self.wanted
            after = with_rule_out(before, typed) if is_rule_out else before.with_threshold(typed)
            check_order(after.policy)
            self.edit(lambda _settings: after)
            self.update(status=_say_rule_is_lost(before.policy, after.policy))

    def step_threshold(self, by: int, is_rule_out: bool = False) -> None:
        """With one threshold, that is stepped whichever is asked for."""
        analysis = self.state.analysis
        if analysis is None or analysis.ranking.is_hard:
            return
        band = analysis.band if is_rule_out else None
        to = step(analysis.ranking, band.rule_out if band else analysis.threshold, by)
        self.set_threshold(to, analysis.model, is_rule_out=band is not None)

    def narrow(self, *filters: Filter) -> None:
        self._edit_subset(lambda subset: subset.narrowed(self.analysis.dataset, *filters))

    def widen(self, *filters: Filter) -> None:
        self._edit_subset(lambda subset: subset.without(*filters))

    def choose_split(self, name: str | None) -> None:
        self._edit_subset(lambda subset: subset.in_split(self.analysis.dataset, name))

    def _edit_subset(self, change: Callable[[Subset], Subset]) -> None:
        self.edit(lambda settings: settings.with_subset(change(settings.subset)))

    def toggle_selection(self, selection: Selection) -> None:
        self.update(selection=None if selection == self.state.selection else selection)

    def can_travel(self, by: int) -> bool:
        return 0 <= self._destination(by) < len(self._history)

    def travel(self, by: int) -> None:
        """Undo with -1, redo with 1."""
        if self.can_travel(by):
            place = self._destination(by)
            self.update(status="")
            self._reach(self._history[place], place, None)

    def _destination(self, by: int) -> int:
        if not (self._pending and self.is_editing):
            return self._history_index + by
        heading = self._pending[1]
        return (self._history_index + 1 if heading is None else heading) + by

    def _reach(self, settings: Settings, place: int | None, gesture: object) -> None:
        now = self.analysis
        if now.can_adopt(settings):
            self.jobs.cancel(_LANE)
            self._adopt(place, gesture, Analysis(now.evaluation, settings))
        else:
            self._pending = settings, place
            work = partial(Analysis.of, now.dataset, settings, now.evaluation)
            self.jobs.start(_LANE, work, partial(self._adopt, place, gesture), self.complain)

    def _adopt(self, place: int | None, gesture: object, analysis: Analysis) -> None:
        before, selection = self.analysis, self.state.selection
        if place is not None:
            self._history_index, self._gesture = place, None
        elif analysis.settings != before.settings:
            continues_drag = gesture is not None and gesture is self._gesture
            if not continues_drag:
                self._history_index += 1
            self._history[self._history_index :] = [analysis.settings]
            self._gesture = gesture
        if analysis.evaluation is not before.evaluation:
            self.results.clear()
        if isinstance(selection, InRange) and analysis.ranking is not before.ranking:
            selection = None
        if isinstance(selection, InCell) and not selection.is_in_matrix(analysis):
            selection = None
        if analysis.is_multilabel != before.is_multilabel:
            selection = None
        if isinstance(selection, Changed) and analysis.settings.task is not before.settings.task:
            selection = None
        self.dismiss("problem")
        self.update(analysis=analysis, selection=selection)


def _say_rule_is_lost(before: Policy, after: Policy) -> str:
    """Nothing, if none was."""
    rules = [(one.rule, one.rule_out.rule if one.rule_out else None) for one in (before, after)]
    for old, new in zip(*rules, strict=True):
        if old and not new:
            return _(
                "The threshold is now set by hand. Edit > Undo brings back the rule: {rule}.",
                rule=old.describe(),
            )
    return ""
