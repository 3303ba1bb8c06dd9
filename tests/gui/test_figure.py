"""A plot goes from the window to a figure for a paper, by real clicks."""

import re
from xml.etree import ElementTree

import pytest
from PIL import Image
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from gui import theme

MARKERS = "label,a_score,b_score,site\n" + "".join(
    f"{n % 2},{(n * 7 % 31 + 12 * (n % 2)) / 50},{(n * 5 % 29 + 7 * (n % 2)) / 50},{'nsw'[n % 3]}\n"
    for n in range(120)
)


def open_export(app, title):
    more = app.pane(title).more
    app.choose(more, [one for one in more.menu().actions() if one.text() == "Export plot…"])
    return app.dialog


def words(svg):
    texts = ElementTree.fromstring(svg).findall(".//{*}text")
    return " ".join(" ".join(text.text for text in texts).split())


@pytest.fixture
def dialog(app, saved_as):
    app.open(saved_as(MARKERS))
    app.command("Compare")
    return open_export(app, "ROC")


def test_what_is_saved_is_what_was_previewed(app, dialog, answer, tmp_path):
    app.click(dialog.form.clinical)
    app.type(dialog.form.title, "<b>A & B</b>")
    app.click(dialog.form.marks)
    app.pick(dialog.form.interval, "95%, plain DeLong")
    previewed, path = dialog.drawing.svg, answer(tmp_path / "roc.svg")
    app.click(dialog.save)
    assert path.read_text(encoding="utf-8") == previewed
    for wanted in ("<b>A & B</b>", "Sensitivity 1 − Specificity", "95% CI", "by DeLong's method"):
        assert wanted in words(previewed)
    assert "<circle" not in previewed and "<polygon" not in previewed
    assert open_export(app, "ROC").drawing.svg == previewed  # for a second format


def test_bands_interval_and_caption_are_each_their_own_choice(app, dialog):
    assert "120 rows" in words(dialog.drawing.svg)
    app.click(dialog.form.bands)
    app.pick(dialog.form.interval, "None")
    app.click(dialog.form.caption)
    svg = dialog.drawing.svg
    assert svg.count("<polygon") == 2 and "CI" not in svg and "120 rows" not in svg


def test_a_png_has_its_size_in_print_and_is_white_in_the_dark(app, dialog, answer, tmp_path):
    app.click(dialog.form.two_columns)
    app.click(dialog.form.fits_height)
    app.type(dialog.form.height_mm, "100")
    app.pick(dialog.form.dpi, "300 dpi")
    path = answer(tmp_path / "roc.png")
    theme.choose("dark")
    try:
        app.click(dialog.save)
    finally:
        theme.choose("system")
    image = QImage(str(path))
    assert (image.width(), image.height(), image.dotsPerMeterX()) == (2067, 1181, 11811)
    assert image.pixelColor(2066, 1180).name() == "#ffffff"


@pytest.mark.parametrize(("name", "dpi"), [("roc.tif", 300), ("roc.TIFF", 600)])
def test_a_tiff_is_as_journals_ask(name, dpi, app, dialog, answer, tmp_path):
    app.pick(dialog.form.dpi, f"{dpi} dpi")
    path = answer(tmp_path / name)
    app.click(dialog.save)
    with Image.open(path) as image:
        assert (image.format, image.mode, image.info["compression"]) == ("TIFF", "RGB", "tiff_lzw")
        assert image.info["dpi"] == (dpi, dpi) and image.width == round(85 / 25.4 * dpi)
        assert image.convert("L").getextrema()[0] < 60 and image.getpixel((0, 0)) == (255,) * 3


def test_a_pdf_is_one_column_wide(app, dialog, answer, tmp_path):
    path = answer(tmp_path / "roc.pdf")
    app.click(dialog.save)
    points = float(re.search(rb"/MediaBox \[0 0 ([\d.]+)", path.read_bytes())[1])
    assert points / 72 * 25.4 == pytest.approx(85, abs=0.2)


def test_copy_gives_the_figure_at_its_size(app, dialog):
    app.click(dialog.copy)
    assert QApplication.clipboard().image().width() == 2008


def test_only_controls_that_do_something_are_shown(app, saved_as):
    app.open(saved_as(MARKERS))
    app.command("Overview")
    form = open_export(app, "Scores").form
    assert form.marks.isVisible()
    assert not any(one.isVisible() for one in (form.clinical, form.interval, form.bands))
