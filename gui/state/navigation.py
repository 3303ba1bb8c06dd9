"""Moving between all classes or labels and one of them, and the commands for all labels."""

from engine.dataset.dataset import Task
from engine.decisions.rules import Rule

from .store import Store

HOME_PAGES = {Task.BINARY: "overview", Task.MULTICLASS: "classes", Task.MULTILABEL: "labels"}
PAGES_OF_ONE, PAGES_OF_ALL = ("overview", "digits"), ("classes", "labels")
"""The pages that only show one class or label, and those that only show all of them."""


def open_label(store: Store, index: int, page: str = "overview") -> None:
    name = store.analysis.dataset.classes[index]
    store.view_target(name)
    store.update(page=page, selection=None)


def show_page(store: Store, page: str) -> None:
    """Show a page, and bring into view the one class, or all of them, that it is about."""
    decision, target = store.wanted.decision, store.wanted.view.target
    if page in PAGES_OF_ALL and target is not None:
        store.view_all()
    elif page in PAGES_OF_ONE and target is None:
        store.view_target(store.state.last_target or decision.main_target)
    store.update(page=page)


def page_in_view(store: Store) -> str:
    """Return the key of the page to show. An undo may bring a view that `State.page` cannot."""
    analysis, page = store.analysis, store.state.page
    if page in (PAGES_OF_ONE if store.settings.view.target is None else PAGES_OF_ALL):
        return HOME_PAGES[analysis.task]
    return page


def choose_for_all(store: Store, rule: Rule) -> None:
    """Apply a rule to what is in view of every model with scores, so that they compare fairly."""
    models = store.analysis.dataset.models
    settings = store.wanted
    for index, model in enumerate(models):
        if not model.is_hard:
            settings = settings.with_rule(rule, index)
    store.edit(lambda _settings: settings)
