"""What the table was taken to mean: the outcome's values, the models, and where the rows went."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QHeaderView, QLayout

from engine.analysis.analysis import Analysis
from engine.analysis.results import Pace
from engine.base import display
from engine.base.translation import N_, _
from engine.dataset.model import Model
from engine.documents.revising import with_option, with_positives, with_scale, with_value
from engine.reading.classes import merged_classes
from engine.sections.corrections import CorrectionsSection
from engine.sections.dataset import accounts
from engine.sections.dataset.descriptions import describe_design
from engine.sections.dataset.options import ANSWERS
from engine.sections.dataset.section import DatasetSection
from engine.sections.table import Cell, ResultTable

from .. import theme
from ..files.documents import Documents
from ..state.store import Store
from ..widgets.controls import button
from ..widgets.layouts import Scrolling, down
from ..widgets.menu_table import Bar, MenuCell, MenuTable, Option
from ..widgets.pane import Pane
from ..widgets.table_view import ResultTableView
from ..widgets.text import Caption, label

_LEAST_ROWS = 3
_DIRECTIONS = {False: N_("Higher"), True: N_("Lower")}
_SCALES = {
    "probability": N_("Probability"),
    "percent": N_("Percentage"),
    "logit": N_("Logit"),
    "raw": N_("Raw score"),
}


def _pace(analysis: Analysis) -> Pace:
    return Pace.INSTANT if analysis.dataset.is_small else Pace.BACKGROUND


class _ChoicesPane(Pane):
    def __init__(self, documents: Documents, store: Store, title: str) -> None:
        super().__init__(store, title)
        self._documents, self.table = documents, MenuTable(title)
        self.fill(down(self.table))

    def _show(self, headers: list[str], rows: list[list[Cell]]) -> None:
        """Show a table whose names take the spare room, and are never squeezed to nothing."""
        self.table.show_table(ResultTable("", headers, rows))
        self.table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        others = sum(map(self.table.columnWidth, range(1, len(headers))))
        self.table.setMinimumWidth(others + theme.scaled(110))
        heading, row = self.table.horizontalHeader().sizeHint().height(), self.table.rowHeight(0)
        self.table.setMinimumHeight(heading + row * min(len(rows), _LEAST_ROWS))
        margins = self.header.sizeHint().height() + theme.scaled(26)
        self.limit_height(heading + row * len(rows) + margins)


class OutcomePane(_ChoicesPane):
    def __init__(self, documents: Documents, store: Store) -> None:
        super().__init__(documents, store, _("Outcome"))
        self.about = Caption("", "muted", pixels=12)
        self.judge_all = button(_("Judge all"), partial(self._make_positive, None))
        self.header.addWidget(self.about, 1)
        self.header.addWidget(self.judge_all)

    def inputs(self, analysis: Analysis) -> object:
        return analysis.decision.positive

    def draw(self, analysis: Analysis) -> None:
        dataset, decision, readings = analysis.dataset, analysis.decision, self.store.study.of_rows
        truth = dataset.label if dataset.label in dataset.columns.names else ""  # not a pattern
        rows_meant = _("in all rows") if analysis.subset.describe() else ""
        self.about.set_text(" · ".join(filter(None, (truth, rows_meant))))
        self.judge_all.setVisible(decision.has_many_targets and decision.positive is not None)
        classes, unlabelled = self.store.results.get(
            "outcome",
            dataset,
            lambda _step: (
                accounts.count_classes(dataset),
                accounts.count_unlabelled(dataset, readings),
            ),
            _pace(analysis),
        )
        most = max(1, *classes.values(), *unlabelled.values())

        def bar(count: int) -> Bar:
            return Bar(display.count(count), count / most)

        rows = [
            [Cell(name), bar(count), self._choice(name, analysis)]
            for name, count in classes.items()
            if count or name not in unlabelled
        ]
        for name, count in unlabelled.items():
            choice = Cell(_("Left out"))
            if name in self.store.study.main.schema.excluded:
                choice = MenuCell(
                    choice.text, ink="warning", options=partial(self._ways_back, name)
                )
            elif dataset.unlabelled_count:
                text = _("Estimated") if dataset.strata else choice.text
                choice = MenuCell(text, ink="warning", options=self._ways_without_labels)
            rows.append([Cell(name or _("(blank)")), bar(count), choice])
        size = _("Cases") if dataset.sampling.is_counted else _("Rows")
        self._show([_("Value"), size, _("Counts as")], rows)

    def _choice(self, name: str, analysis: Analysis) -> MenuCell:
        positive, is_label = analysis.decision.positive, analysis.dataset.is_multilabel
        if is_label:
            text = _("A label") if positive in (None, name) else _("Not judged")
        else:
            text = (
                _("Positive") if positive == name else _("Negative") if positive else _("A class")
            )
        ink = "tp" if positive in (None, name) else "muted"
        return MenuCell(text, ink=ink, options=partial(self._options, name))

    def _options(self, name: str) -> Iterator[Option]:
        dataset, decision = self.store.analysis.dataset, self.store.analysis.decision
        positive, alone = decision.positive, partial(self._make_positive, name)
        if decision.has_many_targets:
            yield Option(
                self.judge_all.text(), positive is None, partial(self._make_positive, None)
            )
        if dataset.is_multilabel:
            yield Option(_("Judge only this label"), positive == name, alone)
            return
        yield Option(_("Positive"), positive == name, alone)
        others = [other for other in dataset.classes if other != name]
        yield from self._merges(name, len(others) > 1)
        swap = partial(self._make_positive, others[0]) if len(others) == 1 else None
        yield Option(_("Negative"), positive not in (None, name), swap)
        leave_out = partial(self._documents.reread, partial(with_value, name, None))
        yield Option(_("Left out"), False, leave_out if len(others) > 1 else None)

    def _merges(self, name: str, can_spare: bool) -> Iterator[Option]:
        """Yield the ways to add a value to the positive class, or to take one out of it again."""
        positive = self.store.analysis.decision.positive
        merged = merged_classes(self.store.study.main.choices.merge)

        def option(text: str, positives: list[str]) -> Option:
            change = partial(with_positives, positives)
            return Option(text, False, partial(self._documents.reread, change))

        parts = [part for part, whole in merged.items() if whole == positive]
        if name == positive:
            for part in parts:
                rest = [other for other in parts if other != part]
                yield option(_("Count “{value}” as negative", value=part), rest)
        elif positive and can_spare and name not in merged.values():
            yield option(_("Positive too"), [*(parts or [positive]), name])

    def _ways_back(self, name: str) -> Iterator[Option]:
        as_other = _("Negative") if self.store.analysis.decision.positive else _("A class")
        for text, is_positive in (_("Positive"), True), (as_other, False):
            change = partial(with_value, name, is_positive)
            yield Option(text, False, partial(self._documents.reread, change))
        yield Option(_("Left out"), True, None)

    def _ways_without_labels(self) -> Iterator[Option]:
        for answer, text in ANSWERS["unlabelled"][1].items():
            reread = partial(self._documents.reread, partial(with_option, "unlabelled", answer))
            yield Option(_(text), self.store.analysis.dataset.unlabelled == answer, reread)

    def _make_positive(self, name: str | None) -> None:
        self.store.edit(lambda settings: settings.with_positive(name).viewing(name))


class DirectionsPane(_ChoicesPane):
    def __init__(self, documents: Documents, store: Store) -> None:
        super().__init__(documents, store, _("Models"))

    def is_wanted(self, analysis: Analysis) -> bool:
        return any(model.has_scores for model in analysis.dataset.models)

    def inputs(self, analysis: Analysis) -> object:
        return None  # the directions are part of the evaluation

    def draw(self, analysis: Analysis) -> None:
        models = zip(analysis.evaluation.model_names, analysis.dataset.models, strict=True)
        rows = [
            [Cell(name), self._direction(index, analysis), self._scale(model)]
            for index, (name, model) in enumerate(models)
        ]
        self._show([_("Model"), _("Positive if"), _("Scale")], rows)

    def _direction(self, model: int, analysis: Analysis) -> Cell:
        if analysis.dataset.models[model].is_hard:
            return Cell(display.DASH)
        if analysis.is_multiclass:
            return Cell(_("Top score"))
        lower = analysis.settings.reversed_targets
        current = {(model, target) in lower for target in analysis.settings.targets}
        options = [
            Option(_(text), current == {is_lower}, partial(self._turn, model, is_lower))
            for is_lower, text in _DIRECTIONS.items()
        ]
        text = next((option.text for option in options if option.is_current), _("By label"))
        return MenuCell(text, options=lambda: options)

    def _turn(self, model: int, is_lower: bool) -> None:
        self.store.edit(lambda settings: settings.with_direction(is_lower, model))

    def _scale(self, model: Model) -> Cell:
        if not model.has_scores:
            return Cell(display.DASH)
        if all(model.id != other.id for other in self.store.study.main.dataset.models):
            return Cell(_(_SCALES[model.scale]))  # it is from an added file

        def option(scale: str | None, text: str) -> Option:
            change = partial(with_scale, model, scale)
            return Option(text, scale == model.scale, partial(self._documents.reread, change))

        options = [option(scale, _(text)) for scale, text in _SCALES.items()]
        automatic = option(None, _("Automatic"))
        return MenuCell(_(_SCALES[model.scale]), options=lambda: (*options, None, automatic))


class OmittedPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("What is missing"))
        self.header.addStretch()
        self.table = ResultTableView(_("What is missing"), widths=(90,))
        self.fill(down(self.table))

    def is_wanted(self, analysis: Analysis) -> bool:
        return bool(analysis.dataset.omissions)

    def draw(self, analysis: Analysis) -> None:
        self.table.show_table(accounts.omitted_rows(analysis.dataset))


class AccountsPane(Pane):
    """Where every row went, and the notes."""

    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Rows and notes"))
        self._text = Scrolling(down())
        self._text.setMinimumHeight(theme.scaled(100))
        self.fill(down(self._text))

    def draw(self, analysis: Analysis) -> None:
        dataset, readings = analysis.dataset, self.store.study.of_rows
        lots, design = self.store.results.get(
            "accounts",
            analysis.evaluation,
            lambda _step: (
                accounts.account_for_rows(analysis, readings),
                [*describe_design(dataset)],
            ),
            _pace(analysis),
        )
        notes = self.store.section(DatasetSection).remarks()
        if (corrections := self.store.section(CorrectionsSection)).applies():
            notes[:0] = corrections.blocks()
        lines = [label(note, wraps=True) for note in notes] or [label(_("No notes."), "muted")]
        about = [label(" ".join(design), "muted", wraps=True)] if design else []
        self._text.fill(down(_ledger(lots), *about, *lines, None, spacing=10))


def _ledger(lots: list[accounts.Account]) -> QLayout:
    """Lay out the rows as a subtraction: those read, less each lot, leave those judged."""
    grid, sides = QGridLayout(), (Qt.AlignmentFlag.AlignRight, Qt.AlignmentFlag.AlignLeft)
    grid.setHorizontalSpacing(theme.scaled(10))
    grid.setColumnStretch(1, 1)
    for row, (text, count) in enumerate(lots):
        is_total = row in (0, len(lots) - 1)
        number = display.count(count) if is_total else f"− {display.count(count)}"
        for column, words in enumerate((number, text)):
            cell = label(words, wraps=bool(column), pixels=13, is_bold=is_total and not column)
            cell.setAlignment(sides[column] | Qt.AlignmentFlag.AlignTop)
            grid.addWidget(cell, row, column)
    return grid
