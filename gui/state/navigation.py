"""Moving between all classes or labels and one of them, and the commands for all labels."""

from engine.decisions.rules import Rule

from .store import Store


def open_label(store: Store, index: int, page: str = "overview") -> None:
    name = store.analysis.dataset.classes[index]
    store.view_target(name)
    store.update(page=page, selection=None)


def choose_for_all(store: Store, rule: Rule) -> None:
    """Apply a rule to what is in view of every model with scores, so that they compare fairly."""
    models = store.analysis.dataset.models
    settings = store.wanted
    for index, model in enumerate(models):
        if not model.is_hard:
            settings = settings.with_rule(rule, index)
    store.edit(lambda _settings: settings)
