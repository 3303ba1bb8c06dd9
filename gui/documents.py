"""Getting data into the store, and keeping it: open, paste, train, add, reload and save."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from engine.base.errors import Problem
from engine.base.examples import EXAMPLES
from engine.base.files import has_changed
from engine.base.progress import Progress
from engine.base.translation import N_, _
from engine.charts.chart import is_piled_up
from engine.documents.opening import Document, Finish, Request, carry_over
from engine.documents.saved import SUFFIX, Saved, read_saved
from engine.documents.saving import save
from engine.documents.sources import Directions, Sources, Unread, Unsettled, read_study
from engine.documents.study import Study
from engine.metrics.conditions import AS_IN_FILE
from engine.reading.choices import Choices
from engine.reading.formats.files import read_frame, read_pasted
from engine.reading.interpret import Reading
from engine.reading.table import Table
from engine.reports.sentences import explain_start
from engine.training.recipes import Plan, train

from .dialogs.base import ask
from .dialogs.columns import ColumnsDialog
from .dialogs.files import file_to_read, file_to_write, folder_to_read
from .dialogs.training import TrainDialog
from .exporting import suggested_name
from .store import Notice, Store

_LANE = "open"
_MOST_RECENT = 10

Gather = Callable[[Progress], Sources]
Show = Callable[[Document], None]


def recent_files() -> list[Path]:
    return [Path(name) for name in QSettings().value("recent", [], list)]  # type: ignore[attr-defined]


def _remember(path: Path) -> None:
    paths = dict.fromkeys([path.absolute(), *recent_files()])
    QSettings().setValue("recent", [str(one) for one in paths][:_MOST_RECENT])


class Documents(QObject):
    def __init__(self, window: QWidget, store: Store) -> None:
        super().__init__(window)
        self.window, self.store = window, store
        self.saved_at: Path | None = None
        self._kept: Document | None = None
        """As it was opened or last saved."""
        self._announced: Study | None = None
        # Polled, because a watcher loses a file that is replaced rather than rewritten.
        self._watch = QTimer(self, interval=1500)
        self._watch.timeout.connect(self.look_for_changes)
        self._watch.start()

    def browse(self) -> None:
        if path := file_to_read(self.window, _("Open predictions or an analysis")):
            self.open(Request(path))

    def browse_folder(self) -> None:
        if path := folder_to_read(self.window, _("Open a folder of parts")):
            self.open(Request(path))

    def open(self, request: Request) -> None:
        self.unless_unsaved(partial(self._open, request))

    def paste(self) -> None:
        self._open_table(partial(read_pasted, QApplication.clipboard().text()))

    def ask_to_train(self) -> None:
        TrainDialog(self.window, self.store.state.analysis is not None, self.train).open()

    def train(self, plan: Plan, is_added: bool = False) -> None:
        def trained(progress: Progress) -> Table:
            return read_frame(train(plan, progress), plan.name)

        if not is_added:
            self._open_table(trained)
            return
        with self.store.complaining():
            dataset = self.store.analysis.dataset
            plan.check_can_join(dataset.name, len(dataset), dataset.classes)
            self._add_models(lambda progress: Unread(trained(progress), Choices()))

    def add_from_file(self) -> None:
        if path := file_to_read(self.window, _("Add the models of a file about the same cases")):
            self._add_models(lambda _progress: Unread(path))

    def add_test_rows(self) -> None:
        if path := file_to_read(self.window, _("Add a file of test rows for the same models")):
            sources = replace(Sources.of(self.store.study), test=Unread(path))
            self._revise(lambda _progress: sources)

    def reload(self) -> None:
        study = self.store.study
        main = Unread(study.main.table.path or study.main.as_read, self._as_chosen().choices)
        self._revise(lambda _progress: Sources.around(main, study, from_disk=True))

    def ask_for_columns(self) -> None:
        study = self.store.study

        def chosen(reading: Reading, directions: Directions) -> None:
            self._revise(lambda _progress: Sources.around(reading, study), directions)

        first = self._as_chosen()
        ColumnsDialog(self.window, self.store.jobs, first, None, self._directions(), chosen).open()

    def save(self, is_save_as: bool = False, then: Callable[[], object] = lambda: None) -> None:
        if self.store.is_editing:  # save what was last asked for, not what it will replace
            QTimer.singleShot(50, self, partial(self.save, is_save_as, then))
            return
        document, kinds = self.store.document, {SUFFIX: N_("Limen analysis")}
        path = None if is_save_as else self.saved_at
        path = path or file_to_write(
            self.window, _("Save the analysis"), suggested_name(self.store), kinds
        )
        if path is None:
            return

        def saved(study: Study) -> None:
            _remember(path)
            self.store.update(status=_("Saved {path}", path=path))
            if self.store.study.dataset is study.dataset:
                self.saved_at, self._kept = path, replace(document, study=study)
                self.store.dismiss("changed")
                self.store.update(study=study)
                then()

        self.store.write(path, lambda _progress: save(document, path), saved)

    @property
    def can_reload(self) -> bool:
        study = self.store.state.study
        return study is not None and any(table.path for table in study.tables)

    @property
    def is_unsaved(self) -> bool:
        """Whether there is work that opening the same file again would not bring back."""
        if self._kept is None:
            return False
        study, now, kept = self.store.study, self.store.settings, self._kept.analysis.settings
        if self.saved_at:
            return study is not self._kept.study or now != replace(kept, model=now.model)
        is_combined = len(study.readings) > len(self._kept.study.readings)
        has_new_rule = any(one.rule and one not in kept.policies for one in now.policies)
        has_new_conditions = now.conditions not in (kept.conditions, AS_IN_FILE)
        return study.is_only_in_memory or is_combined or has_new_rule or has_new_conditions

    def unless_unsaved(self, go_on: Callable[[], object]) -> None:
        """Ask first, if going on would lose work."""
        if not self.is_unsaved:
            go_on()
            return
        name = self.store.analysis.dataset.name
        if self.saved_at:
            text = _("Save the changes to {name} first?", name=self.saved_at.name)
        elif self.store.study.is_only_in_memory:
            text = _("The predictions “{name}” exist only in memory. Save them first?", name=name)
        else:
            text = _("Your analysis of {name} was never saved. Save it first?", name=name)
        answers = (_("Save…"), partial(self.save, then=go_on)), (_("Discard"), go_on)
        ask(self.window, text, answers)

    def look_for_changes(self) -> None:
        study = self.store.state.study
        if study is None or study is self._announced:
            return
        for table in study.tables:
            if table.path and has_changed(table.path, table.stamp):
                self._announced = study
                text = _(
                    "{name} has changed on disk. Reloading keeps columns and threshold.",
                    name=table.name,
                )
                self.store.notify(Notice("changed", text, (_("Reload"), self.reload)))

    def _as_chosen(self) -> Reading:
        """The main table, with every role spelt out and the class that is positive now."""
        main, positive = self.store.study.main, self.store.settings.chosen_positive
        main = replace(main, schema=replace(main.schema, positive=positive))
        built = replace(main.dataset, positive=positive)
        return replace(main, choices=replace(main.settled, positive=positive), built=built)

    def _directions(self) -> Directions:
        samples = self.store.analysis.evaluation.samples
        return {sample.model.id: sample.lower_is_positive for sample in samples}

    def _open(self, request: Request) -> None:
        with self.store.complaining():
            self._restore(request, read_saved(request.saved_at) if request.saved_at else None)

    def _restore(self, request: Request, saved: Saved | None) -> None:
        missing = next((path for path in saved.files if not path.exists()), None) if saved else None
        if saved and missing and not request.other_data:

            def locate() -> None:
                if found := file_to_read(self.window, _("Where is {name}?", name=missing.name)):
                    relocated = saved.relocated(missing, found)
                    self.unless_unsaved(partial(self._restore, request, relocated))

            text = _("The analysis needs {path}, which is not there.", path=missing)
            self.store.notify(Notice("problem", text, (_("Locate…"), locate)))
            return
        sources, finish = request.plan(saved)
        self._load(lambda _progress: sources, finish, self._replacing(request), {})

    def _open_table(self, make: Callable[[Progress], Table]) -> None:
        def gather(progress: Progress) -> Sources:
            return Sources(Unread(make(progress)))

        def load() -> None:
            request = Request()
            self._load(gather, request.plan(None)[1], self._replacing(request), {})

        self.unless_unsaved(load)

    def _add_models(self, source: Callable[[Progress], Unread]) -> None:
        study = self.store.study

        def gather(progress: Progress) -> Sources:
            return replace(Sources.of(study), added=(*study.added, source(progress)))

        self._revise(gather, page="compare")

    def _revise(self, gather: Gather, directions: Directions | None = None, page: str = "") -> None:
        """Read the open study anew, keeping the decisions that still apply."""
        before, chosen = self.store.document, dict(directions or {})

        def finish(study: Study, said: Directions, progress: Progress) -> Document:
            chosen.update(said)
            return carry_over(before, study, chosen, progress)

        def show(document: Document) -> None:
            if self.store.settings != before.analysis.settings and not self.store.is_editing:
                self._revise(lambda _progress: Sources.of(document.study), chosen, page)
                return
            self._announced, state = None, self.store.state
            self.store.show(document, page=page or state.page, slice_by=state.slice_by)

        self._load(gather, finish, show, {})

    def _replacing(self, request: Request) -> Show:
        """Shows another document. Work that was done while it was read is asked about too."""
        settings = self.store.settings if self._kept else None

        def show(document: Document) -> None:
            if self._kept and self.store.settings != settings:
                self.unless_unsaved(partial(self._show_new, document, request))
            else:
                self._show_new(document, request)

        return show

    def _show_new(self, document: Document, request: Request) -> None:
        self._kept, self._announced = document, None
        self.saved_at = None if request.other_data else request.saved_at
        analysis, path = document.analysis, request.saved_at or document.study.main.table.path
        hint = next((_(example.hint) for example in EXAMPLES if example.path == path), "")
        if path and not hint:
            _remember(path)
        usual = "classes" if analysis.is_multiclass else "overview"
        self.store.show(
            document,
            page="slices" if request.by else usual,
            slice_by=request.by,
            hint=hint,
            status=explain_start(analysis),
            is_logit=is_piled_up(analysis.ranking),
        )

    def _load(self, gather: Gather, finish: Finish, show: Show, directions: Directions) -> None:
        """Read and finish in one job. The import dialog comes in for each table in doubt."""

        def work(progress: Progress) -> Document:
            return finish(read_study(gather(progress), progress), directions, progress)

        def failed(problem: Problem) -> None:
            if not isinstance(problem, Unsettled):
                self.store.complain(problem)
                return

            def chosen(reading: Reading, said: Directions) -> None:
                named = {problem.model_id(own): is_lower for own, is_lower in said.items()}
                sources = problem.with_answer(reading)
                self._load(lambda _progress: sources, finish, show, {**directions, **named})

            jobs, first = self.store.jobs, problem.reading
            ColumnsDialog(self.window, jobs, first, problem.beside, {}, chosen).open()

        self.store.jobs.start(_LANE, work, show, failed)
