"""The window's one frozen state, and its one signal. Gestures write here; drawing only reads."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from engine.analysis.analysis import Analysis
from engine.analysis.settings import Settings
from engine.base.errors import Problem
from engine.base.progress import Progress
from engine.base.translation import _
from engine.dataset.dataset import Corrections
from engine.dataset.subset import Filter, Subset
from engine.decisions.confidence_rules import ConfidenceRule
from engine.decisions.rules import Rule
from engine.documents.opening import Document
from engine.documents.study import Study
from engine.evaluators.evaluator import Evaluator
from engine.evaluators.tasks import evaluator_of
from engine.metrics.registry import CLINICAL, USUAL
from engine.sections.comparison.section import ComparisonSection
from engine.sections.rows.selections import Selection
from engine.sections.section import AnySection, ReportOptions

from . import preferences
from .history import History, Step
from .jobs import Jobs
from .results import BackgroundResults
from .state import Notice, State

T = TypeVar("T")
_LANE = "analyse"
_WRITING = "write "
"""Begins the lane of each file that is being written."""
REVISING = "revise"
"""The lane in which the open study is read anew."""


class Store(QObject):
    changed = Signal()
    """Emitted at most once for each turn of the event loop."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.state = State(is_clinical=preferences.is_clinical(), metrics=preferences.metrics())
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._announce)
        self.jobs = Jobs(self)
        self.results = BackgroundResults(self.jobs, self.update)
        self._history = History([])
        self.rule_lost: tuple[object, str] = None, ""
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
    def evaluator(self) -> Evaluator:
        return evaluator_of(self.analysis, self.results)

    def section(self, kind: type[AnySection], **options: Any) -> AnySection:
        """Return a feature of the analysis on show. `options` are fields of `ReportOptions`."""
        metrics = self.state.metrics or (CLINICAL if self.state.is_clinical else USUAL)
        return kind(self.analysis, self.results, ReportOptions(metrics=metrics, **options))

    @property
    def pair(self) -> tuple[int, int]:
        """The challenger and its baseline. Raises `Problem` if they are one model."""
        a, b = self.state.pair or self.section(ComparisonSection).shown_pairs()[0]
        if a == b:
            raise Problem(_("Pick two different models."))
        return a, b

    @property
    def settings(self) -> Settings:
        return self.analysis.settings

    @property
    def is_idle(self) -> bool:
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

    def after_edits(self, act: Callable[[], object]) -> None:
        """Act once every edit and every new reading that is under way has been adopted."""
        self.once(lambda: not (self.is_editing or self.is_revising), act)

    def _do_what_is_due(self) -> None:
        awaited, self._awaited = self._awaited, []
        for is_ready, act in awaited:
            self.once(is_ready, act)

    def update(self, **changes: Any) -> None:
        self.state = replace(self.state, **changes)
        if not self._timer.isActive():
            self._timer.start()

    def follow(self, owner: QObject, act: Callable[[], object]) -> None:
        """Act now, and after every change for as long as `owner` lives."""
        link = self.changed.connect(act)
        owner.destroyed.connect(lambda: QObject.disconnect(link))
        act()

    def after_drawing(self, act: Callable[[], object]) -> None:
        """Act once the panes have heard of every change so far, and any new ones are on show."""
        self.update()
        self.changed.connect(
            lambda: QTimer.singleShot(0, self, act), Qt.ConnectionType.SingleShotConnection
        )

    def _announce(self) -> None:
        with self.jobs.pausing_queues():
            self.changed.emit()

    def notify(self, notice: Notice) -> None:
        self.dismiss(notice.kind)
        self.update(notices=(notice, *self.state.notices))

    def dismiss(self, kind: str) -> None:
        self.update(notices=tuple(notice for notice in self.state.notices if notice.kind != kind))

    def complain(self, problem: Problem) -> None:
        self.notify(Notice("problem", str(problem)))

    @contextmanager
    def complaining(self) -> Iterator[None]:
        try:
            yield
        except Problem as problem:
            self.complain(problem)

    def show(self, document: Document, can_undo: bool = False, /, **changes: Any) -> None:
        """Show new data with a new history, or with `can_undo` another reading as one more edit."""
        if can_undo:
            self._history.add_reading(self.document, document)
        else:
            self._history = History([Step.of(document)])
        self._display(document, **changes)

    def _display(self, document: Document, **changes: Any) -> None:
        analysis = document.analysis
        self.jobs.cancel(_LANE)
        self.results.clear()
        on_data = {note for reading in document.study.readings for note in reading.dataset.notes}
        notes = [note for note in analysis.dataset.notes if note not in on_data]
        notices: tuple[Notice, ...] = (Notice("note", " ".join(notes)),) if notes else ()
        if document.mismatches:
            notices = (Notice("scale", " ".join(document.mismatches)), *notices)
        fresh = {
            "corrections": document.study.dataset.corrections,
            "question": None,
            "selection": None,
            "search": "",
            "sort": None,
            "picked_row": None,
            "pair": State.pair,
            "notices": notices,
            "hint": "",
            "status": "",
        }
        self.update(study=document.study, analysis=analysis, **fresh | changes)

    def derive(self, change: Callable[[Analysis, Progress], Analysis]) -> None:
        """Add or remove derived models in the background, as one edit."""

        def start() -> None:
            before = self.document

            def done(analysis: Analysis) -> None:
                if self.analysis is not before.analysis or self.is_editing:
                    self.after_edits(start)
                    return
                study = replace(before.study, dataset=analysis.dataset)
                self.show(Document(study, analysis), True, spacing=None)

            self.jobs.start(REVISING, partial(change, before.analysis), done, self.complain)

        self.after_edits(start)

    def write(self, path: Path, work: Callable[[Progress], T], done: Callable[[T], None]) -> None:
        def failed(problem: Problem) -> None:
            self.failed_writes += 1
            self.complain(problem)

        self.jobs.start(f"{_WRITING}{path}", work, done, failed)

    def edit(self, change: Callable[[Settings], Settings], gesture: object = None) -> None:
        """Change the settings. Edits of one `gesture`, such as a drag, are undone together."""
        self.update(status="")
        self._apply_settings(change(self.wanted), None, gesture)

    def correct(self, corrections: Corrections) -> None:
        if list(corrections.items()) != list(self.state.corrections.items()):
            self._history.add_edit(Step(self.settings, corrections), None)
            self.update(corrections=corrections)

    def view_target(self, name: str) -> None:
        """Open one class or label against the rest."""
        self.edit(lambda settings: settings.opening(name))

    def open_target(self, index: int) -> None:
        self.view_target(self.analysis.dataset.classes[index])
        self.update(selection=None)

    def apply_rule(self, rule: Rule, to_all_models: bool = False) -> None:
        """Apply a rule to the model in view, or to every one with scores, to compare fairly."""
        settings = self.wanted
        for index, model in enumerate(self.analysis.dataset.models):
            if index == settings.view.model or (to_all_models and not model.is_hard):
                settings = settings.with_rule(rule, index)
        self.edit(lambda _settings: settings)

    def view_all(self) -> None:
        """Go back to all classes or labels at once."""
        self.edit(lambda settings: settings.viewing(None))

    def abstain_under(self, wanted: float | ConfidenceRule | None, gesture: object = None) -> None:
        self.edit(lambda settings: settings.with_abstention(wanted), gesture)

    def show_model(self, model: int) -> None:
        self.edit(lambda settings: settings.viewing_model(model))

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

    @property
    def can_undo(self) -> bool:
        return self._is_asking or self._destination(-1) >= 0

    @property
    def _is_asking(self) -> bool:
        return self.state.question is not None and self.state.page == "data"

    @property
    def can_redo(self) -> bool:
        is_new_edit = self._pending and self.is_editing and self._pending[1] is None
        return not is_new_edit and self._destination(1) < len(self._history.steps)

    def undo(self) -> None:
        if self._is_asking:  # the change that raised the question was never made
            self.update(question=None)
        elif self.can_undo:
            self._revisit(self._destination(-1))

    def redo(self) -> None:
        if self.can_redo:
            self._revisit(self._destination(1))

    def _revisit(self, index: int) -> None:
        self.update(status="")
        document = self._history.readings.get(index)
        if document and document.study.dataset is not self.study.dataset:
            self._history.move_to(index)
            self.jobs.cancel(REVISING)
            self._display(document)
        else:
            self._apply_settings(self._history.steps[index].settings, index, None)
        self.update(corrections=self._history.steps[index].corrections)

    def _destination(self, by: int) -> int:
        if not (self._pending and self.is_editing):
            return self._history.index + by
        heading = self._pending[1]
        return (self._history.index + 1 if heading is None else heading) + by

    def _apply_settings(
        self, settings: Settings, history_index: int | None, gesture: object
    ) -> None:
        """Adopt the settings at once if that needs no rows, and otherwise in the background."""
        current = self.analysis
        if current.can_adopt(settings):
            self.jobs.cancel(_LANE)
            with self.complaining():
                self._adopt(history_index, gesture, current.adopt(settings))
        else:
            self._pending = settings, history_index
            work = partial(Analysis.of, current.dataset, settings, current.evaluation)
            self.jobs.start(
                _LANE, work, partial(self._adopt, history_index, gesture), self.complain
            )

    def _adopt(self, history_index: int | None, gesture: object, analysis: Analysis) -> None:
        before, selection = self.analysis, self.state.selection
        if history_index is not None:
            self._history.move_to(history_index)
        elif analysis.settings != before.settings:
            self._history.add_edit(Step(analysis.settings, self.state.corrections), gesture)
        if analysis.evaluation is not before.evaluation:
            self.results.clear()
        if selection and (analysis.task is not before.task or selection.is_stale(before, analysis)):
            selection = None
        self.dismiss("problem")
        study = self.state.study
        if study and analysis.dataset is not before.dataset:  # its records were merged anew
            study = replace(study, dataset=analysis.dataset)
        self.update(study=study, analysis=analysis, selection=selection)
