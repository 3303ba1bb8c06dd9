"""Getting data into the store, and keeping it: open, paste, train, add, reload and save."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from engine.analysis.analysis import Analysis
from engine.analysis.settings import Settings
from engine.base.errors import Problem, Question
from engine.base.examples import EXAMPLES
from engine.base.files import has_changed
from engine.base.progress import Progress
from engine.base.translation import N_, _
from engine.charts.chart import is_piled_up
from engine.dataset.dataset import Predictions
from engine.documents.combine import add_models, check_same_images
from engine.documents.opening import Attempt, Directions, Request, attempt, carry_over
from engine.documents.saved import SUFFIX, Saved, is_analysis, read_saved, save
from engine.reading.choices import Choices
from engine.reading.formats.files import read_pasted, read_table
from engine.reading.table import Table
from engine.reports.sentences import explain_start
from engine.training.recipes import Plan, train

from .dialogs.base import ask
from .dialogs.columns import ColumnsDialog, Lower
from .dialogs.files import file_to_read, file_to_write, folder_to_read
from .dialogs.training import TrainDialog
from .exporting import suggested_name
from .store import Notice, Store

_LANE = "open"
_MOST_RECENT = 10

Finish = Callable[[Predictions, Directions, Progress], Analysis]
"""From predictions, and the import dialog's directions if it was shown, to what is shown."""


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
        self._saved_settings: Settings | None = None
        self._announced: Predictions | None = None
        # Polled, because a watcher loses a file that is replaced rather than rewritten.
        self._watch = QTimer(self, interval=1500)
        self._watch.timeout.connect(self.look_for_changes)
        self._watch.start()

    def browse(self) -> None:
        if path := file_to_read(self.window, "Open predictions or an analysis"):
            self.open(Request(path))

    def browse_folder(self) -> None:
        if path := folder_to_read(self.window, "Open a folder of Parquet parts"):
            self.open(Request(path))

    def open(self, request: Request) -> None:
        self.unless_unsaved(partial(self._open, request))

    def paste(self) -> None:
        text = QApplication.clipboard().text()
        self.unless_unsaved(
            partial(self._load, partial(read_pasted, text), Choices(), Request().analyse)
        )

    def ask_to_train(self) -> None:
        TrainDialog(self.window, self.store.state.analysis is not None, self.train).open()

    def train(self, plan: Plan, is_added: bool = False) -> None:
        def trained(progress: Progress) -> Table:
            return Table.of(train(plan, progress), plan.name)

        if is_added:
            with self.store.complaining():
                check_same_images(self.store.analysis.predictions, plan)
                self._load(trained, Choices(), self._adding(), page="compare")
        else:
            self.unless_unsaved(partial(self._load, trained, Choices(), Request().analyse))

    def add_from_file(self) -> None:
        if path := file_to_read(self.window, "Add the models of a file with the same rows"):
            choices = Choices(positive=self.store.analysis.settings.positive)
            self._load(partial(read_table, path, None), choices, self._adding(), page="compare")

    def reload(self) -> None:
        path, choices = self.store.analysis.predictions.table.path, self._current_choices()
        assert path
        read = partial(read_table, path, choices.sheet)
        self._load(read, choices, self._keeping(), lower=self._lower_models(), is_same_file=True)

    def ask_for_columns(self) -> None:
        analysis = self.store.analysis
        choices = self._current_choices()
        first = Attempt.of(replace(analysis.predictions, choices=choices), choices)
        show = partial(self._show, is_same_file=True)
        self._ask(first, self._keeping(), show, self._lower_models())

    def save(self, is_save_as: bool = False, then: Callable[[], object] = lambda: None) -> None:
        if self.store.is_editing:  # save what was last asked for, not what it will replace
            QTimer.singleShot(50, self, partial(self.save, is_save_as, then))
            return
        analysis, path = self.store.analysis, None if is_save_as else self.saved_at
        name = suggested_name(self.store)
        path = path or file_to_write(
            self.window, "Save the analysis", name, {SUFFIX: N_("Limen analysis")}
        )
        if path is None:
            return

        def saved(kept: Predictions) -> None:
            _remember(path)
            self.store.update(status=f"Saved {path}")
            if self.store.analysis.predictions is analysis.predictions:
                self.saved_at, self._saved_settings = path, analysis.settings
                self.store.rehome(kept)
                then()

        self.store.jobs.start(
            f"write {path}", lambda _progress: save(analysis, path), saved, self.store.complain
        )

    @property
    def is_only_in_memory(self) -> bool:
        analysis = self.store.state.analysis
        return analysis is not None and analysis.predictions.table.path is None

    @property
    def is_unsaved(self) -> bool:
        if self.saved_at is None or self._saved_settings is None:
            return self.is_only_in_memory
        now = self.store.analysis.settings
        return now != replace(self._saved_settings, model=now.model)

    def unless_unsaved(self, go_on: Callable[[], object]) -> None:
        """Ask first, if going on would lose predictions, or changes to a saved analysis."""
        if not self.is_unsaved:
            go_on()
            return
        name = self.store.analysis.predictions.name
        text = f"The predictions “{name}” exist only in memory. Save them first?"
        if self.saved_at:
            text = f"Save the changes to {self.saved_at.name} first?"
        ask(self.window, text, [("Save…", partial(self.save, then=go_on)), ("Discard", go_on)])

    def look_for_changes(self) -> None:
        analysis = self.store.state.analysis
        if analysis is None or analysis.predictions is self._announced:
            return
        for table in filter(
            None, (analysis.predictions.table, analysis.predictions.table.labels_from)
        ):
            if table.path and has_changed(table.path, table.stamp):
                self._announced = analysis.predictions
                text = f"{table.name} has changed on disk. Reloading keeps columns and threshold."
                self.store.notify(Notice("changed", text, ("Reload", self.reload)))

    def _current_choices(self) -> Choices:
        analysis = self.store.analysis
        return replace(analysis.predictions.choices, positive=analysis.settings.positive)

    def _lower_models(self) -> Lower:
        return frozenset(m.name for m in self.store.analysis.each_model() if m.ranking.sign < 0)

    def _keeping(self) -> Finish:
        return partial(carry_over, self.store.analysis)

    def _adding(self) -> Finish:
        def finish(other: Predictions, directions: Directions, progress: Progress) -> Analysis:
            return add_models(self.store.analysis, other, directions, progress)

        return finish

    def _open(self, request: Request) -> None:
        path = request.file
        if is_analysis(path):
            with self.store.complaining():
                self._restore(request, read_saved(path))
        else:
            read = partial(read_table, path, request.choices.sheet)
            self._load(
                read,
                request.choices,
                request.analyse,
                by=request.by,
                lower=request.lower_is_positive,
            )

    def _restore(self, request: Request, saved: Saved) -> None:
        missing = next((path for path in saved.files if not path.exists()), None)
        if missing and not request.other_data:

            def locate() -> None:
                if found := file_to_read(self.window, f"Where is {missing.name}?"):
                    self.unless_unsaved(
                        partial(self._restore, request, saved.relocated(missing, found))
                    )

            text = f"{request.file.name} needs {missing}, which is no longer there."
            self.store.notify(Notice("problem", text, ("Locate…", locate)))
            return

        def show(analysis: Analysis) -> None:
            self._show(analysis, by=request.by, remembered=request.file)
            self.saved_at = None if request.other_data else request.file
            self._saved_settings = analysis.settings

        self.store.jobs.start(_LANE, partial(request.restore, saved), show, self.store.complain)

    def _load(
        self,
        read: Callable[[Progress], Table],
        choices: Choices,
        finish: Finish,
        page: str | None = None,
        by: str | None = None,
        lower: Lower = False,
        is_same_file: bool = False,
    ) -> None:
        """Read, interpret and finish in one job; the import dialog comes in only on a question."""
        show = partial(self._show, page=page, by=by, is_same_file=is_same_file)

        def work(progress: Progress) -> Analysis | Attempt:
            tried = attempt(read(progress), choices, progress)
            if isinstance(tried.outcome, Question):
                return tried
            if isinstance(tried.outcome, Problem):
                raise tried.outcome
            return finish(tried.outcome, None, progress)

        def done(result: Analysis | Attempt) -> None:
            if isinstance(result, Attempt):
                self._ask(result, finish, show, lower)
            else:
                show(result)

        self.store.jobs.start(_LANE, work, done, self.store.complain)

    def _ask(
        self, first: Attempt, finish: Finish, show: Callable[[Analysis], None], lower: Lower
    ) -> None:
        def chosen(predictions: Predictions, directions: Directions) -> None:
            self.store.jobs.start(
                _LANE, partial(finish, predictions, directions), show, self.store.complain
            )

        ColumnsDialog(self.window, self.store.jobs, first, chosen, lower).open()

    def _show(
        self,
        analysis: Analysis,
        page: str | None = None,
        by: str | None = None,
        is_same_file: bool = False,
        remembered: Path | None = None,
    ) -> None:
        self._announced, state = None, self.store.state
        if is_same_file:
            self.store.show(analysis, page=state.page, slice_by=state.slice_by)
            return
        self.saved_at, path = None, remembered or analysis.predictions.table.path
        hint = next((example.hint for example in EXAMPLES if example.path == path), "")
        if path and not hint:
            _remember(path)
        usual = "slices" if by else "classes" if analysis.is_multiclass else "overview"
        self.store.show(
            analysis,
            page=page or usual,
            slice_by=by,
            hint=_(hint),
            status=explain_start(analysis),
            is_logit=is_piled_up(analysis.ranking),
        )
