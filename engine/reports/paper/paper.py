"""What a submission needs of a diagnostic study: numbered tables and figures, and the methods."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ...base import display
from ...base.translation import _
from ...charts.figure import Drawing
from ...sections.table import ResultTable
from .references import cited_in

MARK = "†"
"""What follows an AUC, or a difference of two, for which DeLong's method does not hold."""


@dataclass(frozen=True)
class Exhibit:
    """A table or a figure. Its texts are plain, and may hold users' names."""

    caption: str
    content: ResultTable | Drawing
    note: str = ""
    """What goes under it: abbreviations, marks, and how to read it."""


@dataclass(frozen=True)
class Paper:
    exhibits: Sequence[Exhibit]
    methods: str
    """Paragraphs, each on a line of its own."""

    @property
    def tables(self) -> list[ResultTable]:
        contents = (exhibit.content for exhibit in self.exhibits)
        return [content for content in contents if isinstance(content, ResultTable)]

    @property
    def references(self) -> list[str]:
        return cited_in(self.methods)

    def numbered(self) -> Iterator[tuple[str, Exhibit]]:
        """Yield each exhibit after its label, such as "Table 2" or "Figure 1"."""
        tables = figures = 0
        for exhibit in self.exhibits:
            if isinstance(exhibit.content, Drawing):
                figures += 1
                yield _("Figure {number}", number=figures), exhibit
            else:
                tables += 1
                yield _("Table {number}", number=tables), exhibit


def as_exhibits(tables: Iterable[ResultTable], *notes: str) -> list[Exhibit]:
    """Return tables under their own titles, each with the notes and a key to its marks."""
    return [
        Exhibit(table.title, table, " ".join(filter(None, (table.footnote, *notes, *_key(table)))))
        for table in tables
    ]


def _key(table: ResultTable) -> Iterator[str]:
    cells = [cell for row in table.rows for cell in row[1:]]
    if any(cell.text == display.DASH for cell in cells):
        yield _("A dash marks a metric that is undefined.")
    if any(cell.aside == display.DASH for cell in cells):
        yield _("A dash in brackets marks an interval that the data cannot support.")
    if any(cell.text.endswith(MARK) for cell in cells):
        yield _("† Not DeLong's interval: see the methods.")
