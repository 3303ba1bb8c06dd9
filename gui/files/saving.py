"""Saving the analysis, and asking before anything would discard unsaved work."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QWidget

from engine.analysis.policy import Refit
from engine.base import display
from engine.base.translation import N_, _, ngettext
from engine.decisions.rules import Rule
from engine.documents.opening import Document
from engine.documents.saved import SUFFIX
from engine.documents.saving import save
from engine.documents.study import Study
from engine.metrics.conditions import AS_IN_FILE

from ..dialogs.base import ask
from ..dialogs.files import file_to_write
from ..state.store import Store
from .exporting import shipped_name

_MOST_RECENT = 10

GoOn = Callable[[], object]


def recent_files() -> list[Path]:
    return [Path(name) for name in QSettings().value("recent", [], list)]  # type: ignore[attr-defined]


def remember(path: Path) -> None:
    paths = dict.fromkeys([path.absolute(), *recent_files()])
    QSettings().setValue("recent", [str(recent) for recent in paths][:_MOST_RECENT])


class SaveController:
    def __init__(self, window: QWidget, store: Store) -> None:
        self.window, self.store = window, store
        self.saved_at: Path | None = None
        self._kept: Document | None = None
        """The document as it was opened or last saved."""

    def start_from(self, document: Document, saved_at: Path | None) -> None:
        self._kept, self.saved_at = document, saved_at

    @property
    def is_unsaved(self) -> bool:
        """Whether there is work that opening the same file again would not bring back."""
        if self._kept is None:
            return False
        study, wanted, kept = self.store.study, self.store.wanted, self._kept.analysis.settings
        if self.saved_at:
            is_reread = study is not self._kept.study or self.store.is_revising
            return is_reread or wanted != replace(kept, view=wanted.view)
        is_combined = len(study.readings) > len(self._kept.study.readings)
        has_new_rule = any(
            policy.rule and all(policy != old.by_target.get(name) for old in kept.decision.models)
            for policies in wanted.decision.models
            for name, policy in policies.by_target.items()
        ) or any(isinstance(spec.threshold, Rule | Refit) for spec in wanted.requests.values())
        old_abstentions = [old.abstaining for old in kept.decision.models]
        abstentions = filter(None, (policies.abstaining for policies in wanted.decision.models))
        has_new_rule |= any(new.rule and new not in old_abstentions for new in abstentions)
        has_new_conditions = wanted.conditions not in (kept.conditions, AS_IN_FILE)
        return study.is_only_in_memory or is_combined or has_new_rule or has_new_conditions

    def save(self, is_save_as: bool = False, then: GoOn | None = None) -> None:
        """Save what was last asked for, not what that is about to replace."""
        self.store.after_edits(partial(self._save, is_save_as, then))

    def unless_unsaved(self, go_on: GoOn) -> None:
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

    def ask_to_wait(self, when_written: GoOn, at_once: GoOn) -> None:
        """Offer to wait for files that are being written. A failure keeps the window open."""
        store, failures = self.store, self.store.failed_writes
        names = [path.name for path in store.being_written]
        text = ngettext(
            "{names} is still being written. Wait for it?",
            "{names} are still being written. Wait for them?",
            len(names),
            names=display.listing(names),
        )

        def finished() -> None:
            if store.failed_writes == failures:
                when_written()

        wait = partial(store.once, lambda: not store.being_written, finished)
        ask(self.window, text, ((_("Wait, then quit"), wait), (_("Quit now"), at_once)))

    def _save(self, is_save_as: bool, then: GoOn | None) -> None:
        kinds = {SUFFIX: N_("Limen analysis")}
        path = None if is_save_as else self.saved_at
        document = self.store.document
        path = path or file_to_write(
            self.window, _("Save the analysis"), shipped_name(self.store), kinds
        )
        if path is None:
            return

        def saved(study: Study) -> None:
            remember(path)
            self.store.update(status=_("Saved {path}", path=path))
            if self.store.study.dataset is not study.dataset:
                return
            self.start_from(replace(document, study=study), path)
            self.store.dismiss("changed")
            self.store.update(study=study)
            if then:
                self.unless_unsaved(then)  # more may have been done while it was written

        self.store.write(path, lambda _progress: save(document, path), saved)
