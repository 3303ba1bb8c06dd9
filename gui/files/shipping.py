"""Taking the decision to new rows."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.base.errors import Problem
from engine.base.progress import Progress
from engine.base.translation import _
from engine.documents.opening import Document
from engine.documents.shipping import NO_OPTIONS, OtherScale, Shipment
from engine.reading.ambiguities import SKIP_BAD_ROWS, Answer, Question
from engine.reading.options import ReadOptions
from engine.sections.dataset.options import describe_answer

from ..dialogs.base import ask
from ..dialogs.files import file_to_read, file_to_write
from ..state.state import Notice
from ..state.store import Store
from ..widgets.text import without_mnemonic
from .exporting import TABLES


def apply_to_new_rows(parent: QWidget, store: Store) -> None:
    new = file_to_read(parent, _("Choose the new rows, which need no labels"))
    if new is None:
        return
    name = f"{new.name.partition('.')[0]}-{_('decisions')}"
    if out := file_to_write(parent, _("Save the rows with their decisions"), name, TABLES):
        store.after_edits(lambda: _apply(parent, store, store.document, new, out))


def _apply(
    parent: QWidget,
    store: Store,
    document: Document,
    new: Path,
    out: Path,
    options: ReadOptions = NO_OPTIONS,
    trusts_scale: bool = False,
) -> None:
    again = partial(_apply, parent, store, document, new, out)

    def work(progress: Progress) -> Callable[[], None]:
        """Return what the window is to do next."""
        try:
            applied = Shipment.of(document).write(new, out, options, trusts_scale, progress)
        except (Question, OtherScale) as problem:
            return partial(refused, problem.with_traceback(None))
        return partial(written, applied.summary(out))

    def written(summary: str) -> None:
        store.dismiss("problem")
        store.notify(Notice("applied", summary))

    def refused(problem: Problem) -> None:
        store.failed_writes += 1
        answers = problem.ambiguities[0].answers if isinstance(problem, Question) else ()
        if ready := [(_title(way), partial(answered, way)) for way in answers if way.value]:
            ask(parent, str(problem), ready)
            return
        regardless = _("Apply anyway"), partial(again, options, True)
        action = regardless if isinstance(problem, OtherScale) else None
        store.notify(Notice("problem", f"{problem} {_('Nothing was written.')}", action))

    def answered(answer: Answer) -> None:
        again(answer.applied_to(options), trusts_scale)

    store.dismiss("applied")
    store.write(out, work, lambda then: then())


def _title(answer: Answer) -> str:
    """A row with a bad score is kept, undecided, so the reader's words for that do not fit."""
    text = _("Skip such rows") if answer == SKIP_BAD_ROWS else describe_answer(answer)
    return without_mnemonic(text)
