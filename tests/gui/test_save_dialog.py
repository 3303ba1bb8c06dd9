"""The name that is typed in a save dialog decides what is written, and where."""

from pathlib import Path

import pytest
from PySide6.QtWidgets import QFileDialog, QMessageBox

from gui.dialogs.files import file_to_write

KINDS = {".png": "PNG image", ".tif": "TIFF image", ".tiff": "TIFF image"}
PNG, TIFF = "PNG image (*.png)", "TIFF image (*.tif *.tiff)"


@pytest.fixture
def save(app, monkeypatch, tmp_path):
    """Gives each answer in turn, and returns the name saved under and all that was shown."""

    def with_answers(*names, picked=PNG):
        answers, shown = iter(names), []

        def dialog(_parent, _title, suggested, filters):
            assert filters == f"{PNG};;{TIFF}"
            shown.append(Path(suggested).name)
            name = next(answers, "")
            return name and str(tmp_path / name), picked

        monkeypatch.setattr(QFileDialog, "getSaveFileName", dialog)
        monkeypatch.setattr(QMessageBox, "warning", lambda *given: shown.append(given[-1]))
        path = file_to_write(app.window, "", "roc", KINDS)
        return path and path.name, shown

    return with_answers


def test_a_typed_ending_wins_and_a_missing_one_is_added(save):
    for typed, saved in {
        "fig.tiff": "fig.tiff",
        "fig.TIF": "fig.TIF",
        "fig.tiff.png": "fig.tiff",  # as a system dialog may give it
        "fig": "fig.png",
        "fig.v2": "fig.v2.png",
        "cut-0.5": "cut-0.5.png",
    }.items():
        assert save(typed) == (saved, ["roc.png"])
    assert save("fig", picked=TIFF)[0] == "fig.tif"


def test_another_ending_is_refused_with_the_list(save):
    refusal = "This cannot be saved as .jpg. End the name with one of .png, .tif, .tiff."
    assert save("fig.jpg", "fig.tif") == ("fig.tif", ["roc.png", refusal, "fig.png"])


def test_only_a_name_that_the_dialog_asked_about_is_replaced(save, tmp_path):
    for name in ("fig.png", "fig.tif", "old.tif.png"):
        (tmp_path / name).touch()
    assert save("fig") == (None, ["roc.png", "fig.png"])
    assert save("fig.tif.png") == (None, ["roc.png", "fig.tif"])
    assert save("fig", "fig.png")[0] == "fig.png"
    assert save("old.tif.png")[0] == "old.tif.png"


def test_a_dialog_starts_beside_the_file_that_is_open(app, saved_as, monkeypatch):
    app.open(path := saved_as("label,score\n1,0.9\n0,0.2\n"))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *given: (given[2], PNG))
    assert file_to_write(app.window, "", "roc", KINDS) == path.with_name("roc.png")
