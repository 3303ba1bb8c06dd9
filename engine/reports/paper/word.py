"""The paper as a Word document, set as journals ask."""

from collections.abc import Callable
from datetime import UTC, datetime
from io import BytesIO
from typing import Any

import numpy as np

from ...base.progress import Progress
from ...base.translation import _, language
from ...charts.figure import MM_AN_INCH, TWO_COLUMNS, Drawing
from ...charts.lettering import text_width
from ...charts.svg import xml_safe
from ...sections.table import ResultTable
from .paper import Paper

_MM, _POINT = 36_000, 12_700
"""In Word's unit of length."""
_A4, _TALLEST_FIGURE = (210, 297), 220
_CELL_POINTS, _CELL_PADDING = 8.5, 8
_MOST_ROWS_KEPT_TOGETHER = 30
_STYLES = {  # points of size, of space before and of space after
    "Normal": (10, 0, 8),
    "Heading 1": (13, 18, 6),
    "Caption": (10, 16, 4),
    "Table Heading": (_CELL_POINTS, 2, 2),
    "Table Text": (_CELL_POINTS, 2, 2),
    "Figure": (10, 0, 0),
    "Note": (8, 4, 8),
    "Footer": (9, 0, 0),
}
_RULE = 'w:val="single" w:sz="6" w:color="000000"'
_TABLE_STYLE = f"""
<w:style w:type="table" w:customStyle="1" w:styleId="ThreeRules"><w:name w:val="Three Rules"/>
  <w:tblPr>
    <w:tblBorders><w:top {_RULE}/><w:bottom {_RULE}/></w:tblBorders>
    <w:tblCellMar><w:left w:w="60" w:type="dxa"/><w:right w:w="60" w:type="dxa"/></w:tblCellMar>
  </w:tblPr>
  <w:tblStylePr w:type="firstRow">
    <w:tcPr><w:tcBorders><w:bottom {_RULE}/></w:tcBorders><w:vAlign w:val="bottom"/></w:tcPr>
  </w:tblStylePr>
</w:style>"""
_NEEDLESS_PARTS = "thumbnail", "extended-properties", "stylesWithEffects", "customXml", "numbering"


def paper_docx(paper: Paper, as_png: Callable[[Drawing], bytes], progress: Progress) -> bytes:
    """Return the bytes of a .docx file, whose figures `as_png` renders."""
    document = _blank_document(_("Tables and figures"))
    document.add_heading(_("Tables and figures"))
    for index, (label, exhibit) in enumerate(paper.numbered()):
        progress(_("Writing {name}", name=label), index / len(paper.exhibits))
        kind, number = label.rsplit(maxsplit=1)
        caption = document.add_paragraph(f"{kind} ", "Caption")
        _add_field(caption, f"SEQ {kind}", number)  # so that Word can refer to it, and renumber it
        caption.add_run(xml_safe(f". {exhibit.caption}"))
        if isinstance(content := exhibit.content, Drawing):
            width = content.width_mm * min(1, _TALLEST_FIGURE / content.height_mm)
            run = document.add_paragraph(style="Figure").add_run()
            picture = run.add_picture(BytesIO(as_png(content)), round(width * _MM))
            picture._inline.attrib.update({"distL": "0", "distR": "0"})  # LibreOffice adds 3 mm
            picture._inline.docPr.set("descr", xml_safe(f"{exhibit.caption}. {exhibit.note}"))
        else:
            _add_table(document, content)
        document.add_paragraph(xml_safe(exhibit.note), "Note")
    closing = {_("Methods"): paper.methods.splitlines(), _("References"): paper.references}
    for heading in filter(closing.get, closing):
        document.add_heading(heading)
        for text in closing[heading]:
            document.add_paragraph(xml_safe(text))
    document.save(file := BytesIO())
    return file.getvalue()


def _blank_document(title: str) -> Any:
    """Return an A4 document with numbered pages, and no style or author of python-docx's."""
    import docx
    from docx.enum.style import WD_STYLE_TYPE

    document: Any = docx.Document()
    for links in (document.part.package.rels, document.part.rels):
        for key in [key for key, link in links.items() if link.reltype.endswith(_NEEDLESS_PARTS)]:
            del links[key]
    properties, styles = document.core_properties, document.styles
    properties.title, properties.author, properties.comments = title, "", ""
    properties.created = properties.modified = datetime.now(UTC)
    properties.language = tag = {"en": "en-GB", "es": "es-ES"}[language()]
    _set_value(styles.element, "w:docDefaults//w:lang", tag)
    _set_value(document.settings.element, ".//*[@w:name='compatibilityMode']", "15")

    for style in list(styles):
        style.delete()
    styles.element.append(_element(_TABLE_STYLE))
    for name, (size, before, after) in _STYLES.items():
        is_built_in = not name.startswith(("Table", "Figure", "Note"))
        style = styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH, is_built_in)
        style.font.name, style.font.size = "Arial", round(size * _POINT)
        style.font.bold = "Heading" in name or name == "Caption"
        layout = style.paragraph_format
        layout.space_before, layout.space_after = before * _POINT, after * _POINT
        layout.line_spacing = 1.15 if name == "Normal" else 1
        layout.keep_with_next = style.font.bold or name == "Figure"
    styles["Normal"].element.default = True
    styles["Heading 1"].element.pPr.append(_element('<w:outlineLvl w:val="0"/>'))

    [page] = document.sections
    page.page_width, page.page_height = (side * _MM for side in _A4)
    page.left_margin = page.right_margin = (_A4[0] - TWO_COLUMNS) * _MM // 2
    page.top_margin = page.bottom_margin = 20 * _MM
    [footer] = page.footer.paragraphs
    footer.style = "Footer"
    _add_field(footer, "PAGE", "1")
    return document


def _add_table(document: Any, content: ResultTable) -> None:
    from docx.enum.text import WD_ALIGN_PARAGRAPH

    lines = [[xml_safe(str(cell)) for cell in row] for row in (content.headers, *content.rows)]
    table = document.add_table(0, 0, "Three Rules")
    table.autofit = False
    for width in _column_widths(lines):
        table.add_column(width)
    for index, texts in enumerate(lines):
        row = table.add_row()
        flags = ("cantSplit",) if index else ("cantSplit", "tblHeader")
        row._tr.get_or_add_trPr().extend(_element(f"<w:{flag}/>") for flag in flags)
        # A short table stays on one page, and a long one keeps its note with its last rows.
        is_kept = len(lines) <= _MOST_ROWS_KEPT_TOGETHER or index >= len(lines) - 2
        for column, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
            [paragraph] = cell.paragraphs
            paragraph.text, paragraph.style = text, "Table Text" if index else "Table Heading"
            paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER if column else None
            paragraph.paragraph_format.keep_with_next = is_kept or None


def _column_widths(lines: list[list[str]]) -> list[int]:
    """Share out the page: to short words first, then whole cells, long words and headings."""
    room = TWO_COLUMNS / MM_AN_INCH * 72
    words = [[max(text.split(" "), key=text_width) for text in line] for line in lines]
    widths = np.zeros(len(lines[0]))
    for texts, most in ((words, room / 8), (lines[1:], room / 3), (words, room), (lines, room)):
        widest = np.max([[text_width(text, _CELL_POINTS) for text in line] for line in texts], 0)
        lacking = np.maximum(np.minimum(widest + _CELL_PADDING, most) - widths, 0)
        widths += lacking * min(1, (room - widths.sum()) / (lacking.sum() or 1))
    return [round(width * _POINT) for width in widths * room / widths.sum()]


def _add_field(paragraph: Any, instruction: str, shown: str) -> None:
    field = _element(f'<w:fldSimple w:instr="{instruction}"/>')
    field.append(paragraph.add_run(shown)._r)
    paragraph._p.append(field)


def _element(xml: str) -> Any:
    """Return an element for which python-docx has no call. `xml` never holds users' text."""
    from docx.oxml import ns, parse_xml

    return parse_xml(f"<root {ns.nsdecls('w')}>{xml}</root>")[0]


def _set_value(parent: Any, path: str, value: str) -> None:
    [element] = parent.xpath(path)
    element.set(f"{{{parent.nsmap['w']}}}val", value)
