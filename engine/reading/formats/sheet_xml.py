"""What a workbook says of its cells that fastexcel does not pass on."""

import posixpath
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from io import BytesIO
from xml.etree import ElementTree

_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_CELL = rb'<(?:\w+:)?c\b[^<>]*?\br="([A-Z]{1,3})(\d{1,7})"'
_FILLED = _CELL + rb"[^<>]*(?<!/)>"
_FORMULA = (
    rb"(<(?:\w+:)?c\b[^<>]*(?<!/)>)\s*<(?:\w+:)?f\b[^<>]*(?:/>|>[^<]*</[^<>]*>)"
    rb"\s*(?:<(?:\w+:)?v>([^<]*))?"
)
_MERGE = rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})"'


@dataclass(frozen=True)
class SheetXml:
    xml: bytes = b""
    awaits_calculation: bool = False
    """The workbook asks to be calculated when opened, as those written by a program do."""
    merged_down: Sequence[tuple[int, int, int]] = ()
    """The column, first row and last row of each cell that spans rows, from 0."""

    def extent(self) -> tuple[int, int, int]:
        """The last row and column that hold a value, from 1, and how many cells do."""
        rows, cells, letters = 0, 0, set[bytes]()
        for start in range(0, len(self.xml), step := 1 << 22):
            if matches := re.findall(_FILLED, self.xml[start : start + step + 200]):
                columns, numbers = zip(*matches, strict=True)
                letters.update(columns)
                rows, cells = max(rows, *map(int, set(numbers))), cells + len(matches)
        ends = (_column_index(name.decode()) + 1 for name in letters)
        return rows, max(ends, default=0), cells

    def uncalculated(self) -> list[tuple[int, int, str]]:
        """The column, row and name of each formula with no result, or with a writer's 0 for one.

        Columns count from 0, and rows from 1.
        """
        if not re.search(rb"[<:]f[ >/]", self.xml):
            return []
        by_column: dict[str, dict[int, bytes | None]] = {}
        for tag, value in re.findall(_FORMULA, self.xml):
            if cell := re.match(_CELL, tag):
                result = value if value or b't="str"' in tag else None
                by_column.setdefault(cell[1].decode(), {})[int(cell[2])] = result
        formulas: list[tuple[int, int, str]] = []
        for letters, results in by_column.items():
            are_stand_ins = self.awaits_calculation and set(results.values()) == {b"0"}
            column = _column_index(letters)
            rows = (row for row, value in results.items() if value is None or are_stand_ins)
            formulas += [(column, row, f"{letters}{row}") for row in rows]
        return formulas


def sheets_of(files: dict[str, bytes]) -> dict[str, SheetXml]:
    """Return each sheet's XML by title. Of an .ods file only the merged cells are given."""
    if b"number-rows-spanned" in (content := files.get("content.xml", b"")):
        tables = ElementTree.fromstring(content).iter(f"{_ODS}table")
        return {
            t.get(f"{_ODS}name", ""): SheetXml(merged_down=list(_ods_merges(t))) for t in tables
        }
    book, links = files.get("xl/workbook.xml"), files.get("xl/_rels/workbook.xml.rels")
    if not book or not links:
        return {}
    paths = {
        link.get("Id"): posixpath.normpath(posixpath.join("/xl", link.get("Target", "")))[1:]
        for link in ElementTree.fromstring(links)
    }
    awaits = re.search(rb'fullCalcOnLoad="(1|true)"', book) is not None
    return {
        sheet.get("name", ""): SheetXml(xml, awaits, list(_xlsx_merges(xml)))
        for sheet in ElementTree.fromstring(book).iterfind(".//{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id") and (xml := files.get(paths.get(link, "")))
    }


def _xlsx_merges(xml: bytes) -> Iterator[tuple[int, int, int]]:
    for letters, top, bottom in re.findall(_MERGE, xml):
        if int(bottom) > int(top) > 0:
            yield _column_index(letters.decode()), int(top) - 1, int(bottom) - 1


def _ods_merges(table: ElementTree.Element) -> Iterator[tuple[int, int, int]]:
    top = 0
    for row in table.iter(f"{_ODS}table-row"):
        column = 0
        for cell in row:
            if (rows := int(cell.get(f"{_ODS}number-rows-spanned", 1))) > 1:
                yield column, top, top + rows - 1
            column += int(cell.get(f"{_ODS}number-columns-repeated", 1))
        top += int(row.get(f"{_ODS}number-rows-repeated", 1))


def with_errors_as_text(data: bytes, files: dict[str, bytes]) -> bytes:
    """Retype error cells as text: fastexcel takes them for blanks, and fails at #SPILL!."""
    marked = {path for path in files if "worksheets/" in path and b' t="e"' in files[path]}
    if not marked:
        return data
    with zipfile.ZipFile(buffer := BytesIO(), "w") as archive:
        for path, content in files.items():
            if path in marked:
                content = re.sub(rb' t="e"(?=[^<>]*>)', b' t="str"', content)
            archive.writestr(path, content)
    return buffer.getvalue()


def _column_index(letters: str) -> int:
    """Return 0 for column A, and 26 for AA."""
    return reduce(lambda number, letter: 26 * number + ord(letter) - ord("A") + 1, letters, 0) - 1
