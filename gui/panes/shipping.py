"""What goes out: the decision, its code, and new rows."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSettings

from engine.analysis.analysis import Analysis
from engine.analysis.results import Pace
from engine.analysis.settings import Settings
from engine.base.translation import _
from engine.codegen.dialects import DIALECTS
from engine.documents.shipping import Shipment
from engine.sections.shipping import describe_output, name_shipped

from ..files.exporting import copy_text
from ..files.shipping import apply_to_new_rows
from ..state.store import Store
from ..widgets.controls import Choice, button, code_view
from ..widgets.layouts import across, down, offer
from ..widgets.pane import Pane
from ..widgets.text import Paragraph, label


class DecisionPane(Pane):
    def __init__(self, store: Store, save: Callable[[], None]) -> None:
        super().__init__(store, _("The decision"))
        self.ships = Choice(_("What ships"), self._ship)
        self._ships_label = label(_("Ships"), "muted")
        self.output = Paragraph()
        self.save = button(_("Save the analysis"), save)
        self.apply = button(_("Apply to &new rows…"), partial(apply_to_new_rows, self, store))
        self.fill(
            down(
                across(self._ships_label, self.ships, None),
                self.output,
                offer(self.apply, _("Decide a file that has scores. It needs no labels.")),
                offer(
                    self.save,
                    _("A .limen file, with which “limen apply” decides new rows with no window."),
                ),
                None,
                spacing=16,
            )
        )

    def inputs(self, analysis: Analysis) -> object:
        return analysis.decision, analysis.model

    def draw(self, analysis: Analysis) -> None:
        decision = analysis.decision
        self.ships.offer((name_shipped(target), target) for target in decision.alternatives)
        self.ships.select(decision.positive)
        for control in (self._ships_label, self.ships):
            control.setVisible(bool(decision.alternatives))
        self.output.say(*describe_output(analysis))

    def _ship(self, positive: str | None) -> None:
        self.store.edit(partial(Settings.with_positive, positive=positive))


class CodePane(Pane):
    """The decision of the model in view, as Python."""

    def __init__(self, store: Store, title: str = "Python") -> None:
        super().__init__(store, title)
        self.code = code_view(title)
        self.code.setFrameShape(self.code.Shape.NoFrame)
        self._text = ""
        self.copy = button(_("Copy"), lambda: store.after_edits(self._copy))
        self.controls = across(None, self.copy)
        self.header.addLayout(self.controls)
        self.fill(down(self.code))

    def writer(self) -> tuple[object, Callable[[Shipment], str]]:
        """Return what the code depends on besides the decision, and the function that writes it."""
        return None, Shipment.as_python

    def inputs(self, analysis: Analysis) -> str:
        document, (variant, write) = self.store.document, self.writer()
        return self.store.results.get(
            f"code {self.accessibleName()}",
            (document.study, analysis.decision, analysis.model, variant),
            lambda _progress: write(Shipment.of(document)),
            Pace.BACKGROUND,
            _("Writing the code…"),
        )

    def draw(self, analysis: Analysis) -> None:
        self._text = self.inputs(analysis)
        self.code.setPlainText(self._text)
        self.copy.setEnabled(True)

    def forget(self) -> None:
        self.copy.setEnabled(False)

    def _copy(self) -> None:
        self.refresh()  # so that the code of an older decision is never copied
        if self.copy.isEnabled():
            copy_text(self.store, _("Copied the code"), self._text)


class SqlPane(CodePane):
    """The same as SQL, for the database that was last picked."""

    def __init__(self, store: Store) -> None:
        super().__init__(store, "SQL")
        options = ((dialect.title, name) for name, dialect in DIALECTS.items())
        self.dialect = Choice(_("SQL dialect"), self._pick, options)
        self.dialect.select(QSettings().value("dialect"))
        self.controls.insertWidget(1, self.dialect)

    def writer(self) -> tuple[object, Callable[[Shipment], str]]:
        dialect = DIALECTS[self.dialect.value]
        return dialect, partial(Shipment.as_sql, dialect=dialect)

    def _pick(self, name: str) -> None:
        QSettings().setValue("dialect", name)
        self.refresh()
