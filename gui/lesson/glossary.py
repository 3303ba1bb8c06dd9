"""The terms of the field, searchable."""

import html
import unicodedata

from PySide6.QtWidgets import QLineEdit, QTextBrowser, QWidget

from engine.base import translation
from engine.base.translation import _
from engine.base.vocabulary import GENERAL

from .. import theme
from ..widgets.layouts import down
from .terms import TERMS


def _folded(text: str) -> str:
    """Return the text without case or accents, so that "precision" finds "Precisión"."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


class Glossary(QWidget):
    def __init__(self) -> None:
        super().__init__()
        with translation.speaking(GENERAL):  # the entries give the clinic's words themselves
            entries = [(_(term), _(meaning)) for term, meaning in TERMS]
        self._entries = sorted(entries, key=lambda entry: _folded(entry[0]))
        self.search = QLineEdit(placeholderText=_("Find a term"))
        self.search.setAccessibleName(_("Find a term"))
        self.search.textChanged.connect(self._show)
        self.view = QTextBrowser(openLinks=False)
        self.view.setAccessibleName(_("Terms"))
        self.view.document().setDocumentMargin(12)
        self.view.setObjectName("pane")
        self.view.setFont(theme.font(14))
        self.search.setMaximumWidth(theme.scaled(320))
        self.setLayout(down(self.search, (self.view, 1)))
        self.setFocusProxy(self.search)
        self._show("")

    def _show(self, typed: str) -> None:
        """Terms that have the text in their name come before those that only mention it."""
        wanted = _folded(typed.strip())
        matches = [entry for entry in self._entries if wanted in _folded(" ".join(entry))]
        matches.sort(key=lambda entry: wanted not in _folded(entry[0]))
        paragraphs = [
            f"<p><b>{html.escape(term)}</b><br>{html.escape(meaning)}</p>"
            for term, meaning in matches
        ]
        nothing = html.escape(_("No term matches “{text}”.", text=typed.strip()))
        self.view.setHtml("".join(paragraphs) or f"<p>{nothing}</p>")
