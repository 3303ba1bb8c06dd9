"""The light and dark themes, and the text size.

An ink is the name of a colour in the engine's palette, such as "text", "muted" or "tp".
"""

from functools import cache
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QColor, QFont, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from engine.base.translation import N_
from engine.charts.palette import DARK, LIGHT

ICON = Path(__file__).resolve().with_name("icon.svg")
THEMES = {"system": N_("System"), "light": N_("Light"), "dark": N_("Dark")}
TEXT_SIZES = (85, 100, 115, 130, 150, 175, 200)
"""The text sizes on offer, in percent."""
TICKED = "#1673c1"
"""The colour behind a white tick, in either theme."""
_inks = dict(LIGHT)
_text_size = 100

_ROLES = {
    "page": "Window AlternateBase",
    "paper": "Base Button ToolTipBase HighlightedText",
    "text": "WindowText Text ButtonText ToolTipText",
    "muted": "PlaceholderText",
    "accent": "Highlight Link Accent",
    "border": "Mid Midlight",
}
_STYLE = """
#pane {{ background: {paper}; border: 1px solid {border}; border-radius: 8px }}
#notice {{ background: {paper}; border: 1px solid {muted}; border-left: 4px solid {accent} }}
#notice[kind="problem"] {{ border-left-color: {fp} }}
#notice[kind="changed"] {{ border-left-color: {fn} }}
QLabel[ink="muted"] {{ color: {muted} }}
QLabel[ink="accent"] {{ color: {accent} }}
QLabel[ink="warning"] {{ color: {warning} }}
#badge {{ border-radius: 7px }}
#badge[kind="notes"] {{ background: {border} }}
#badge[kind="question"] {{ background: {warning}; color: {paper} }}
QSplitter::handle {{ background: transparent }}
QTabBar::tab {{ background: transparent; color: {muted}; padding: 5px 14px; border: none;
                border-bottom: 2px solid transparent }}
QTabBar::tab:selected {{ color: {text}; border-bottom-color: {accent} }}
QTabBar::tab:hover, QTabBar::tab:selected:focus {{ color: {accent} }}
#titles::tab {{ padding: 2px 0; margin-right: 14px }}
#titles::tab:only-one {{ border-bottom-color: transparent }}
#switch::tab {{ padding: 2px 12px; border: 1px solid {border} }}
#switch::tab:selected {{ background: {paper}; border-color: {accent} }}
#chip, #quiet {{ border: 1px solid transparent; border-radius: 5px; padding: 1px 7px;
                 background: transparent; color: {muted} }}
#chip {{ border-color: {warning}; color: {warning}; border-radius: 9px; padding: 1px 10px }}
#quiet[narrow="true"] {{ padding: 1px 0 }}
#quiet[checkable="true"] {{ border-color: {border} }}
#quiet:hover, #chip:hover {{ background: {grid} }}
#quiet:checked {{ background: {grid}; color: {accent} }}
#quiet:focus, #chip:focus {{ border-color: {accent} }}
#quiet:disabled {{ color: {faint} }}
#quiet::menu-indicator, #chip::menu-indicator {{ image: none; width: 0 }}
QTableView {{ border: none; background: {paper} }}
QHeaderView {{ background: {paper} }}
QHeaderView::section {{ background: {paper}; color: {muted}; border: none; padding: 3px 6px;
                        border-bottom: 1px solid {border} }}
QScrollBar {{ background: transparent; border: none; width: 10px; height: 10px }}
QScrollBar::handle {{ background: {border}; border-radius: 3px; margin: 2px }}
QScrollBar::handle:horizontal {{ min-width: 32px }}
QScrollBar::handle:vertical {{ min-height: 32px }}
#page_bar::handle {{ background: {faint} }}
QScrollBar::handle:hover {{ background: {faint} }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0 }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none }}
QLineEdit, QListView {{ border: 1px solid {faint}; border-radius: 3px; padding: 2px }}
QLineEdit:focus {{ border-color: {accent} }}
QLineEdit:disabled {{ border-color: {border} }}
QCheckBox::indicator, QListView::indicator {{ width: {box}px; height: {box}px; border-radius: 3px;
                                              border: 1px solid {muted}; background: {paper} }}
QCheckBox::indicator:checked, QListView::indicator:checked {{ background: {ticked};
                                                              image: url("{tick}") }}
QCheckBox::indicator:disabled {{ border-color: {border} }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0 }}
QStatusBar::item {{ border: none }}
"""


def color(ink: str, opacity: float = 1) -> QColor:
    """Return an ink's colour. It is shared between callers, so it must not be changed."""
    return _color(_inks[ink], opacity)


@cache
def _color(name: str, opacity: float) -> QColor:
    color = QColor(name)
    color.setAlphaF(opacity)
    return color


def shades(ink: str) -> list[int]:
    """Return a table of 256 colours that runs from transparent to an ink."""
    return _shades(color(ink).rgb())


@cache
def _shades(rgb: int) -> list[int]:
    return [rgb & 0xFFFFFF | opacity << 24 for opacity in range(256)]


def text_size() -> int:
    return _text_size


def magnification() -> float:
    return _text_size / 100


def scaled(pixels: int) -> int:
    """Return a length scaled by the text size."""
    return round(pixels * _text_size / 100)


def font(pixels: int = 13, is_bold: bool = False) -> QFont:
    """Return the font that is `pixels` high at 100% text. Qt scales it further for HiDPI."""
    return unscaled_font(scaled(pixels), is_bold)


@cache
def unscaled_font(pixels: int, is_bold: bool = False) -> QFont:
    """Return a font that ignores the text size, for a painter that is itself scaled."""
    font = QFont(QApplication.font())
    font.setPixelSize(pixels)
    font.setWeight(QFont.Weight.DemiBold if is_bold else QFont.Weight.Normal)
    return font


def chosen() -> str:
    return str(QSettings().value("theme", "system"))


def choose(theme: str) -> None:
    QSettings().setValue("theme", theme)
    apply()


def choose_text_size(percent: int) -> None:
    QSettings().setValue("text_size", percent)
    apply()


def _saved_text_size() -> int:
    saved = str(QSettings().value("text_size"))
    return next((size for size in TEXT_SIZES if str(size) == saved), 100)


def apply() -> None:
    """Apply the saved theme and text size to the application."""
    global _text_size
    _text_size = _saved_text_size()
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    is_system_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    _inks.update(DARK if chosen() == "dark" or (chosen() == "system" and is_system_dark) else LIGHT)
    palette = QPalette(color("paper"), color("page"))
    for ink, roles in _ROLES.items():
        for role in (QPalette.ColorRole[name] for name in roles.split()):
            palette.setColor(role, color(ink))
            if ink == "text":
                palette.setColor(QPalette.ColorGroup.Disabled, role, color("faint"))
    app.setPalette(palette)
    app.setFont(font())
    tick = Path(__file__).with_name("tick.svg").as_posix()
    # Some systems give menus and tips fonts of their own, which only the style overrides.
    sizes = f"QMenuBar, QMenu, QToolTip, QHeaderView {{ font-size: {scaled(13)}px }}"
    app.setStyleSheet(_STYLE.format(tick=tick, ticked=TICKED, box=scaled(13), **_inks) + sizes)
