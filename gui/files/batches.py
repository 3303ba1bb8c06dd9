"""Checking new batches against the open analysis, which stays as it is."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from engine.analysis.results import Pace
from engine.base.errors import Problem
from engine.base.progress import Progress
from engine.base.translation import _
from engine.documents.batches import check_batch
from engine.documents.opening import Document, Request
from engine.documents.revising import absent_scores
from engine.documents.sources import AmbiguousTable
from engine.reading.table import Table
from engine.sections.batch.drift import Drift

from ..dialogs.files import files_to_read
from ..state.state import Batch
from ..state.store import Store

CHECKING = "check a batch"


class Batches:
    def __init__(self, window: QWidget, store: Store, load: Callable[..., None]) -> None:
        """`load` is that of `Documents`, which puts a table's questions on the Data page."""
        self._window, self._store, self._load = window, store, load

    def browse(self) -> None:
        paths = files_to_read(self._window, _("Choose new batches, with or without labels"))
        self.check(*map(Batch, paths))

    def check(self, *batches: Batch) -> None:
        """Check and show each in turn. One of the same file as before takes its place."""
        if batches:
            self._store.after_edits(partial(self._start, *batches))

    def _start(self, batch: Batch, *rest: Batch) -> None:
        store = self._store
        against, terms = store.state.baseline or store.document, _terms(store)

        def work(progress: Progress) -> Callable[[], None]:
            try:
                drifts = check_batch(against, batch.path, batch.options, progress)
            except AmbiguousTable as asked:
                return partial(self._ask, asked.with_traceback(None), answered)
            return partial(show, replace(batch, terms=terms, drifts=drifts))

        def answered(document: Document) -> None:
            store.update(question=None)
            self.check(Batch(batch.path, document.study.main.choices), *rest)

        def show(checked: Batch) -> None:
            by_path = {known.path: known for known in (*store.state.batches, checked)}
            store.dismiss("problem")
            store.update(batches=tuple(by_path.values()), batch=checked, page="ship")
            self.check(*rest)

        store.jobs.start(CHECKING, work, lambda then: then(), store.complain)

    def _ask(self, asked: AmbiguousTable, answered: Callable[[Document], None]) -> None:
        options, absent = asked.reading.choices, absent_scores(asked.reading)
        if absent < set(options.scores) and len(options.scores) == self._store.analysis.model_count:
            options = options.releasing(absent)  # the models that were only compared
        self._load(partial(asked.sources, options), Request().finish, answered, {}, CHECKING)


def lacks_only_labels(store: Store, table: Table) -> bool:
    """Whether a table is laid out as the open one less its labels, so that no column is a truth."""
    main = store.state.study and store.state.study.main
    if not main or main.settled.label in table.columns:
        return False
    return set(main.schema.output_columns) <= set(table.columns) < set(main.table.columns)


def shown_drifts(store: Store, of_all: bool = False) -> list[Drift]:
    """Return the drift of the batch in view, or of each, for the model in view."""
    state = store.state
    if state.batch is None:
        raise Problem(_("No batch has been checked."))
    return [_drift(store, batch) for batch in (state.batches if of_all else [state.batch])]


def _drift(store: Store, batch: Batch) -> Drift:
    drifts, terms = batch.drifts, _terms(store)
    if terms != batch.terms:  # it is checked again, under the decision as it is now
        against = store.state.baseline or store.document
        work = partial(check_batch, against, batch.path, batch.options)
        drifts = store.results.get(f"batch {id(batch)}", (batch, terms), work, Pace.LONG)
    for drift in drifts:  # a lone model's column may have another name there
        if drift.model == store.analysis.sample.model.id or store.analysis.model_count == 1:
            return drift
    raise Problem(_("{model} scored none of these rows.", model=store.analysis.name))


def _terms(store: Store) -> object:
    """Return what a check depends on, besides its batch."""
    settings = store.settings
    judged = store.study.dataset, settings.subset, settings.view.slices
    return store.state.baseline or (judged, settings.decision, settings.conditions)
