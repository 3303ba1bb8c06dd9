"""What the pages, the toolbar and the commands share of several labels to a row."""

from functools import partial

from PySide6.QtWidgets import QApplication

from engine.base.translation import _
from engine.decisions.rules import Rule
from engine.sections.labels.section import labels_for_clipboard

from .store import Store


def open_label(store: Store, place: int, page: str = "overview") -> None:
    name = store.analysis.dataset.classes[place]
    store.view_target(name)
    store.update(page=page, selection=None)


def show_all_labels(store: Store) -> None:
    """On the same page, if that has something to say of them all."""
    store.view_all()
    store.update(selection=None)


def turn_to(store: Store, page: str) -> None:
    if page == "labels" and not store.analysis.is_multilabel:
        show_all_labels(store)
    store.update(page=page)


def choose_for_all(store: Store, rule: Rule) -> None:
    """For every label of every model that has scores, so that they are compared like with like."""
    models = store.analysis.dataset.models
    settings = store.wanted
    for place, model in enumerate(models):
        if not model.is_hard:
            settings = settings.with_rule_for_all(rule, place)
    store.edit(lambda _settings: settings)


def copy_labels(store: Store) -> None:
    def done(text: str) -> None:
        QApplication.clipboard().setText(text)
        store.update(status=_("Copied the metrics"))

    store.jobs.start("copy", partial(labels_for_clipboard, store.analysis), done, store.complain)
