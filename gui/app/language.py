"""The window's language, and with it that of Qt's own buttons and dialogs."""

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QTranslator

from engine.base import languages, translation

LANGUAGES = languages.LANGUAGES
_TRANSLATOR = "Qt's own words"


def chosen() -> str:
    """The code of the language in use."""
    return translation.language()


def choose(code: str) -> None:
    """Use it now and in later runs. Controls that exist keep their texts until made anew."""
    languages.remember(code)
    translation.use_language(code)
    translate_qt()


def translate_qt() -> None:
    app = QCoreApplication.instance()
    assert app is not None
    translator = app.findChild(QTranslator, _TRANSLATOR)
    if translator is None:
        translator = QTranslator(app)
        translator.setObjectName(_TRANSLATOR)
    app.removeTranslator(translator)
    folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    if chosen() != "en" and translator.load(f"qtbase_{chosen()}", folder):
        app.installTranslator(translator)
