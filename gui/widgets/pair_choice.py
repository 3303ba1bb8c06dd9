"""The two models that are being compared, which the panes of Compare share."""

from .. import theme
from ..state.store import Store
from .basics import Choice

_WIDEST = 170


class PairChoice:
    """Two lists of the models. A difference is always the first one's metric less the second's."""

    def __init__(self, store: Store, first: str, second: str) -> None:
        self._store = store
        self.first, self.second = Choice(first, self._pick), Choice(second, self._pick)
        for choice in (self.first, self.second):
            choice.setMaximumWidth(theme.scaled(_WIDEST))

    def models(self) -> tuple[int, int]:
        """Return the two, and show them. Raise `Problem` if they are the same."""
        first, second = self._store.state.pair or self._store.pair
        names = self._store.analysis.evaluation.model_names
        for choice, model in ((self.first, first), (self.second, second)):
            choice.offer((name, index) for index, name in enumerate(names))
            choice.select(model)
        return self._store.pair

    def _pick(self, _model: int) -> None:
        """Rows that were listed for the old pair would match no count on show."""
        self._store.update(pair=(self.first.value, self.second.value), selection=None)
