"""Keeping the analysis up with the corrections, so that no label waits for it."""

from PySide6.QtCore import QObject

from engine.analysis.analysis import Analysis
from engine.base.errors import Problem
from engine.base.progress import Progress
from engine.documents.corrections import corrected
from engine.documents.opening import Document

from .store import REVISING, Store


class Corrector(QObject):
    """A store takes corrections only if it has one. Labels given during a job share the next."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._store = store
        self._refused: object = None
        store.changed.connect(self._catch_up)

    def _catch_up(self) -> None:
        store, study, wanted = self._store, self._store.state.study, self._store.state.corrections
        if not study or wanted is study.dataset.corrections or wanted is self._refused:
            return
        if store.is_revising or store.is_editing:
            return
        settings = store.settings

        def work(progress: Progress) -> Document:
            new = corrected(study, wanted, progress)
            return Document(new, Analysis.of(new.dataset, settings, None, progress))

        def done(new: Document) -> None:
            is_current = store.study is study and not store.is_editing
            if is_current and new.analysis.can_adopt(store.settings):
                store.results.clear()
                store.update(study=new.study, analysis=new.analysis.adopt(store.settings))
            self._catch_up()

        def failed(problem: Problem) -> None:
            self._refused = wanted
            store.complain(problem)

        store.jobs.start(REVISING, work, done, failed, is_announced=False)
