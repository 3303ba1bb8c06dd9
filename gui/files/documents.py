"""Getting data into the store: open, paste, train, add, reload and read another way."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from engine.base.errors import Problem
from engine.base.examples import EXAMPLES, Example
from engine.base.files import has_changed
from engine.base.progress import Progress
from engine.base.translation import _
from engine.documents.carrying import carry_over
from engine.documents.lesson_data import read_example
from engine.documents.opening import Document, Finish, Gather, Request
from engine.documents.read_study import read_study
from engine.documents.revising import Change, OpenQuestion, revised_sources, with_answer
from engine.documents.saved import Saved, read_saved
from engine.documents.sources import AmbiguousTable, Directions, Sources, Unread
from engine.documents.study import Study
from engine.documents.typed_counts import counts_table
from engine.metrics.counts import Counts
from engine.reading.ambiguities import Answer
from engine.reading.corrections import corrections_table
from engine.reading.formats.files import read_frame, read_pasted
from engine.reading.interpret import Reading
from engine.reading.options import ReadOptions
from engine.reading.table import Table
from engine.sections.threshold.sentences import explain_start
from engine.training.recipes import Plan, train

from ..dialogs.files import file_to_read, folder_to_read
from ..dialogs.training import TrainDialog
from ..state.corrections import Corrector
from ..state.state import Batch, Notice
from ..state.store import REVISING, Store
from .batches import CHECKING, Batches, lacks_only_labels
from .saving import SaveController, remember

_LANE = "open"
_FETCHING = "other columns"

Show = Callable[[Document], None]


class Documents(QObject):
    def __init__(self, window: QWidget, store: Store) -> None:
        super().__init__(window)
        self.window, self.store = window, store
        self.save_controller = SaveController(window, store, self.open)
        self.batches = Batches(window, store, self._load)
        Corrector(store)
        self._loads = 0
        """The number of loads that were begun. Only the last may be shown."""
        self._after_question: tuple[Show, str] = store.show, _LANE
        """How the load that stopped at the open question was to end, and its lane."""
        self._directions: Directions = {}
        """The directions that answers gave to the last load."""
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
        if request == Request():
            self.open_example(EXAMPLES[0])
            return
        with self.store.complaining():
            self._restore(request, read_saved(request.saved_at) if request.saved_at else None)

    def paste(self) -> None:
        text = QApplication.clipboard().text()
        self._open_table(lambda progress: Unread(read_pasted(text, progress)))

    def open_counts(self, counts: Counts) -> None:
        self._open_table(lambda _progress: counts_table(counts))

    def open_example(self, example: Example, page: str = "") -> None:
        """Open an example on `page`, or else leave the page as it is."""
        self._open_table(partial(read_example, example), page)

    def reword_example(self) -> None:
        """Open an example again in the language in use, unless there is work on it to lose."""
        study, store = self.store.state.study, self.store
        has_work = store.can_undo or store.can_redo or store.state.question
        if study and not (has_work or store.jobs.is_busy(_LANE) or len(study.readings) > 1):
            for example in EXAMPLES:
                if example.path == study.main.table.path:
                    self.open_example(example)

    def ask_to_train(self) -> None:
        analysis = self.store.state.analysis
        dataset = analysis.dataset if analysis else None
        TrainDialog(self.window, analysis is not None, self.train, dataset).open()

    def train(self, plan: Plan, is_added: bool = False) -> None:
        def trained(progress: Progress) -> Table:
            return read_frame(train(plan, progress), plan.name)

        if not is_added:
            self._open_table(lambda progress: Unread(trained(progress)))
            return
        with self.store.complaining():
            dataset = self.store.analysis.dataset
            plan.check_can_join(dataset.name, len(dataset), dataset.classes)
            self._add_models(lambda progress: Unread(trained(progress), ReadOptions()))

    def add_from_file(self) -> None:
        if path := file_to_read(self.window, _("Add the models of a file about the same cases")):
            self._add_models(lambda _progress: Unread(path))

    def add_test_rows(self) -> None:
        if path := file_to_read(self.window, _("Add a file of test rows for the same models")):
            sources = replace(Sources.of(self.store.study), test=Unread(path))
            self._revise(lambda _progress: sources)

    def import_corrections(self) -> None:
        if path := file_to_read(self.window, _("Import labels or corrections")):
            sources = Sources.of(self.store.study)
            self._revise(lambda _progress: replace(sources, corrections=(path,)))

    def reload(self) -> None:
        study = self.store.study
        main = Unread(study.main.table.path or study.main.as_read, self._as_chosen().choices)
        sources = Sources.around(main, study, from_disk=True)
        self._revise(lambda _progress: sources, can_undo=False)

    @property
    def reading(self) -> Reading:
        """The table that `reread` is about: the one in question, or else the main one."""
        question = self.store.state.question
        return question.reading if question else self._as_chosen()

    def reread(self, change: Change) -> None:
        """Read the table again with other options, after any change that is still under way."""
        store = self.store
        store.once(lambda: not self._is_rereading, partial(self._reread, change))

    def answer(self, **options: Any) -> None:
        """Read the table again, with these fields of its `ReadOptions` changed."""
        self.reread(lambda reading: replace(reading.choices, **options))

    def take_answer(self, answer: Answer) -> None:
        """Go on with one of the readings that the open question offers."""
        if question := self.store.state.question:
            gather = partial(question.asked.sources, with_answer(answer, question.reading))
            show, lane = self._after_question
            self._load(gather, question.finish, show, question.directions_after(answer), lane)

    def drop_question(self) -> None:
        self.store.jobs.cancel(self._after_question[1])
        self.store.results.clear()  # the previews
        self.store.update(question=None)

    @property
    def _is_rereading(self) -> bool:
        store = self.store
        is_answering = store.state.question and store.jobs.is_busy(_LANE)
        return bool(is_answering) or store.is_revising or store.is_editing

    def _reread(self, change: Change) -> None:
        if self.store.jobs.is_busy(_LANE):  # another file is about to take this one's place
            return
        question, reading = self.store.state.question, self.reading
        options = change(reading)
        if question is None:
            sources = revised_sources(self.store.study, reading.choices, options)
            self._revise(lambda _progress: sources)
            return
        show, lane = self._after_question

        def show_on_data(document: Document) -> None:
            show(document)
            self.store.update(page="data")  # there may be more to change

        gather = partial(question.asked.sources, options)
        self._load(gather, question.finish, show_on_data, question.directions, lane)

    def save(self, is_save_as: bool = False) -> None:
        self.save_controller.save(is_save_as)

    @property
    def can_reload(self) -> bool:
        study = self.store.state.study
        if study is None or any(example.path == study.main.table.path for example in EXAMPLES):
            return False  # an example never changes, and its file has only the English names
        return any(table.path for table in study.tables)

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
        main, positive = self.store.study.main, self.store.analysis.decision.positive
        main = replace(main, schema=replace(main.schema, positive=positive))
        built = replace(main.dataset, positive=positive)
        return replace(main, choices=replace(main.settled, positive=positive), built=built)

    def _restore(self, request: Request, saved: Saved | None) -> None:
        missing = next(iter(saved.missing_files), None) if saved else None
        if saved and missing and not request.other_data:

            def locate() -> None:
                if located := file_to_read(self.window, _("Where is {name}?", name=missing.name)):
                    self._restore(request, saved.relocated(missing, located))

            def open_batch() -> None:
                if batch := file_to_read(self.window, _("Choose a batch, with or without labels")):
                    self._restore(replace(request, other_data=batch), saved)

            text = _("The analysis needs {path}, which is not there.", path=missing)
            actions = (_("Locate…"), locate), (_("Check a batch…"), open_batch)
            self.store.notify(Notice("problem", text, *actions))
            return
        self._load(*request.plan(saved), self._replacing(request), {})

    def _open_table(self, make: Callable[[Progress], Unread], page: str = "overview") -> None:
        def gather(progress: Progress) -> Sources:
            return Sources(make(progress))

        request = Request()
        self._load(gather, request.finish, self._replacing(request, page), {})

    def _add_models(self, source: Callable[[Progress], Unread]) -> None:
        study = self.store.study

        def gather(progress: Progress) -> Sources:
            return replace(Sources.of(study), added=(*study.added, source(progress)))

        self._revise(gather, page="compare")

    def _revise(
        self,
        gather: Gather,
        page: str = "",
        can_undo: bool = True,
        keeps_class: bool = False,
        directions: Directions | None = None,
    ) -> None:
        """Read the open study anew, keeping the decisions that still apply."""
        before, corrections = self.store.document, self.store.state.corrections

        def gather_corrected(progress: Progress) -> Sources:
            sources = gather(progress)
            if not corrections:
                return sources
            table = Table.of(corrections_table(before.study.dataset, corrections), _("Corrections"))
            return replace(sources, corrections=(table, *sources.corrections))

        def finish(study: Study, answered: Directions, progress: Progress) -> Document:
            return carry_over(before, study, answered, progress, keeps_class)

        def show(document: Document) -> None:
            current, then = self.store.settings, before.analysis.settings
            # If it was edited while it was read, carry over again.
            if current != then or self.store.state.corrections is not corrections:
                is_class_newer = keeps_class or current.decision.positive != then.decision.positive
                sources = Sources.of(document.study)
                self._revise(
                    lambda _step: sources, page, can_undo, is_class_newer, self._directions
                )
                return
            self._announced, state = None, self.store.state
            self.store.show(document, can_undo, page=page or state.page)
            self._fetch_other_columns()

        self._load(gather_corrected, finish, show, directions or {}, REVISING)

    def _replacing(self, request: Request, page: str = "overview") -> Show:
        """Return what shows another document, once the work on this one is safe."""
        once_safe = self.save_controller.once_safe
        return lambda document: once_safe(partial(self._show_new, document, request, page))

    def _show_new(self, document: Document, request: Request, page: str) -> None:
        self._announced = None
        analysis, source = document.analysis, document.study.main.table.path
        path = request.saved_at or source
        hint = next((example.hint for example in EXAMPLES if example.path == source), "")
        if path and not hint:
            remember(path)
        self.store.show(
            document,
            page="slices"
            if request.overrides.slices or request.find_slices
            else page or self.store.state.page,
            hint=hint,
            status=explain_start(analysis) if analysis.settings.policy else "",
            spacing=None,
            batches=(),
            batch=None,
            baseline=request.saved_at if request.other_data else None,
        )
        self.store.jobs.cancel(CHECKING)
        if request.other_data and source:
            self.batches.check(Batch(source, document.study.main.choices))
        self.save_controller.start_from(document, request)
        self._fetch_other_columns()

    def _fetch_other_columns(self) -> None:
        """Read the columns that a large file was opened without, in the background."""
        store, columns = self.store, self.store.analysis.dataset.columns

        def failed(problem: Problem) -> None:
            table = store.study.main.table
            if table.path and has_changed(table.path, table.stamp):
                self._announced = store.study
                store.notify(Notice("changed", str(problem), (_("Reload"), self.reload)))
            else:
                store.complain(problem)

        store.jobs.cancel(_FETCHING)
        if not columns.is_fetched:
            store.jobs.start(_FETCHING, columns.fetch, lambda _none: store.update(), failed, False)

    def _load(
        self, gather: Gather, finish: Finish, show: Show, directions: Directions, lane: str = _LANE
    ) -> None:
        """Read and finish in one job. A table in doubt stops it, with a question on Data."""
        self._loads += 1
        number, store, self._directions = self._loads, self.store, directions

        def show_if_last(document: Document) -> None:
            if number == self._loads:
                show(document)

        def work(progress: Progress) -> Document | OpenQuestion:
            try:
                study = read_study(gather(progress), progress)
            except AmbiguousTable as asked:
                return OpenQuestion.of(asked.with_traceback(None), finish, directions, progress)
            if study.dataset.is_small:  # panes then work on the GUI thread
                study.dataset.columns.fetch(progress)
            return finish(study, directions, progress)

        def done(outcome: Document | OpenQuestion) -> None:
            if isinstance(outcome, Document):
                store.once(lambda: not store.is_editing, partial(show_if_last, outcome))
                return
            table = outcome.reading.table
            if lane == _LANE and table.path and lacks_only_labels(store, table):
                self.batches.check(Batch(table.path))
                return
            self._after_question = show, lane
            store.dismiss("problem")
            store.update(question=outcome, page="data")
            if lane == _LANE:  # a draft of this file has the answers
                self.save_controller.offer_work(table.path)

        store.jobs.cancel(REVISING if lane == _LANE else _LANE)
        store.jobs.start(lane, work, done, store.complain)
