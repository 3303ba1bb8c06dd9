"""The manual: the pages under docs/, read from the disk. Nothing is ever fetched."""

import re
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QImage,
    QResizeEvent,
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextTable,
)
from PySide6.QtWidgets import QTextBrowser, QWidget

from engine.base.translation import N_, _

from .. import theme
from ..widgets.layouts import across
from ..widgets.text import label
from .base import Dialog, contents_list

DOCS = Path(__file__).resolve().parents[2] / "docs"
_ORDER = """
    start tour files studies labels failures decisions shipping batches few-labels diagnostic-study
    lesson library command-line json formats methods coverage install performance architecture
    changelog
""".split()
"""The first page, then the tasks, then the reference."""
_IN_ENGLISH = N_("The manual is in English.")


def pages() -> list[Path]:
    return [page for name in _ORDER if (page := DOCS / f"{name}.md").is_file()]


def _title(page: Path) -> str:
    return page.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ")


def _anchor(heading: str) -> str:
    """Return a heading's anchor as GitHub makes it, since the same links must work there."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def _is_in_manual(link: str) -> bool:
    name = link.partition("#")[0]
    return not name or name in (page.name for page in pages())


def _is_code(block: QTextBlock) -> bool:
    return block.blockFormat().hasProperty(QTextFormat.Property.BlockCodeLanguage)


class PageView(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName(_("Page of the manual"))
        self.document().setDocumentMargin(theme.scaled(14))

    def show_page(self, page: Path) -> None:
        self.setMarkdown(page.read_text(encoding="utf-8"))
        self._set_spacing()
        self._unlink_external()
        self._fit_images()

    def scroll_to(self, anchor: str) -> None:
        for block in self._blocks():
            if block.blockFormat().headingLevel() and _anchor(block.text()) == anchor:
                top = self.document().documentLayout().blockBoundingRect(block).top()
                self.document().size()  # finishes the layout, and so the scroll bar's range
                self.verticalScrollBar().setValue(round(top))
                return

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        path = (DOCS / QUrl(name).path()).resolve()
        is_image = kind == QTextDocument.ResourceType.ImageResource.value
        return QImage(str(path)) if is_image and path.is_relative_to(DOCS) else QImage()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit_images()

    def _blocks(self) -> Iterator[QTextBlock]:
        block = self.document().begin()
        while block.isValid():
            yield block
            block = block.next()

    def _runs(self) -> list[tuple[QTextCursor, QTextCharFormat]]:
        """Return each run of text in one format, as a cursor that selects it and the format."""
        runs = []
        for block in self._blocks():
            for run in block.textFormats():
                cursor = QTextCursor(block)
                cursor.setPosition(block.position() + run.start)
                cursor.setPosition(cursor.position() + run.length, cursor.MoveMode.KeepAnchor)
                runs.append((cursor, QTextCharFormat(run.format)))
        return runs

    def _set_spacing(self) -> None:
        for block in self._blocks():
            block_format = block.blockFormat()
            block_format.setNonBreakableLines(False)  # or long lines of code widen the page
            if block_format.headingLevel():
                block_format.setTopMargin(theme.scaled(16))
                block_format.setBottomMargin(theme.scaled(6))
            elif _is_code(block):
                block_format.setLeftMargin(theme.scaled(16))
                block_format.setBottomMargin(0 if _is_code(block.next()) else theme.scaled(9))
            elif not QTextCursor(block).currentTable():
                block_format.setBottomMargin(theme.scaled(9))
            QTextCursor(block).setBlockFormat(block_format)
        for table in self.document().rootFrame().childFrames():
            if isinstance(table, QTextTable):
                table_format = table.format()
                table_format.setCellPadding(theme.scaled(4))
                table_format.setBottomMargin(theme.scaled(9))
                table_format.setBorderBrush(theme.color("border"))
                table.setFormat(table_format)

    def _unlink_external(self) -> None:
        """Turn links to the source code or the web into plain text, as they would lead nowhere."""
        for cursor, style in self._runs():
            if style.isAnchor() and not _is_in_manual(style.anchorHref()):
                cursor.setCharFormat(QTextCharFormat())

    def _fit_images(self) -> None:
        room = max(1, self.viewport().width() - 2 * round(self.document().documentMargin()) - 2)
        ratio, kind = self.devicePixelRatioF(), QTextDocument.ResourceType.ImageResource
        for cursor, style in self._runs():
            if not style.isImageFormat():
                continue
            picture = style.toImageFormat()
            image = self.loadResource(kind.value, picture.name())
            if isinstance(image, QImage) and not image.isNull():
                # Scaled here, because the document's own scaling makes small print unreadable.
                width, smooth = min(room, image.width()), Qt.TransformationMode.SmoothTransformation
                image = image.scaledToWidth(round(width * ratio), smooth)
                self.document().addResource(kind.value, QUrl(picture.name()), image)
                picture.setWidth(width)
                cursor.setCharFormat(picture)


class ManualDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, _("Manual"))
        self._pages = pages()
        self._history: list[tuple[int, int]] = []
        """The page and the scroll position that each followed link was left from."""
        self.view = PageView()
        self.contents = contents_list(
            list(map(_title, self._pages)), 180, lambda row: self.view.show_page(self._pages[row])
        )
        self.contents.setWordWrap(True)
        self.contents.setSpacing(2)
        self.view.anchorClicked.connect(self._follow)
        self.back = self.add_button(_("Back"), self._go_back, is_apart=True)
        self.back.setEnabled(False)
        is_translated = _(_IN_ENGLISH) != _IN_ENGLISH
        notes = [label(_(_IN_ENGLISH), "muted")] if is_translated else []
        self.fill(*notes, across(self.contents, (self.view, 1), spacing=10))
        self.resize(980, 680)
        if self._pages:
            self.contents.setCurrentRow(0)
        else:
            self.view.setPlainText(_("The manual is missing from this copy of Limen."))

    def _follow(self, link: QUrl) -> None:
        self._history.append((self.contents.currentRow(), self.view.verticalScrollBar().value()))
        self.back.setEnabled(True)
        if DOCS / link.path() in self._pages:
            self.contents.setCurrentRow(self._pages.index(DOCS / link.path()))
        self.view.scroll_to(link.fragment())

    def _go_back(self) -> None:
        page, position = self._history.pop()
        self.back.setEnabled(bool(self._history))
        self.contents.setCurrentRow(page)
        self.view.document().size()  # finishes the layout, and so the scroll bar's range
        self.view.verticalScrollBar().setValue(position)
