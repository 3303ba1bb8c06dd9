"""What a submission needs of a diagnostic study: numbered tables and figures, and the methods."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ...base.translation import _
from ...charts.figure import Drawing
from ...sections.table import ResultTable
from .references import cited_in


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


def as_exhibits(tables: Iterable[ResultTable], note: str = "") -> list[Exhibit]:
    """Return tables under their own titles, with their footnotes before `note`."""
    return [Exhibit(table.title, table, f"{table.footnote} {note}".strip()) for table in tables]
