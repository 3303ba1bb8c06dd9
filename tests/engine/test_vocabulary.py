"""Clinical words, and what they must leave alone."""

import gettext

import pytest

from engine.base import translation
from engine.base.translation import _, ngettext, speaking
from engine.base.vocabulary import Vocabulary

PATIENTS = Vocabulary(True, are_cases_patients=True, are_rows_patients=True)


def test_only_limens_own_words_change():
    with speaking(PATIENTS):
        text = _("Recall of the model {model} at its threshold", model="recall model")
        assert text == "Sensitivity of the marker recall model at its cut-off"
        assert ngettext("{count} row", "{count} rows", 2, count=2) == "2 patients"
    assert _("Recall") == "Recall"


@pytest.mark.parametrize(
    "message",
    [
        "Give either --threshold or --choose, not both.",
        "--guarantee needs a rule, such as --choose 'recall>=0.95'.",
        "A guarantee needs a recall, fpr or precision rule.",
        "PR-AUC is average precision.",
        "A row or a column of the matrix is empty.",
        "{name} has a header but no rows.",
    ],
)
def test_options_keys_and_other_rows_stay(message):
    assert PATIENTS.reword(message) == message


def test_a_catalogue_without_the_clinical_message_gives_its_general_one(monkeypatch):
    class Spanish(gettext.NullTranslations):
        def gettext(self, message):
            known = {"Model": "Modelo", "Marker": "Marcador", "Threshold": "Umbral"}
            return known.get(message, message)

    monkeypatch.setattr(translation, "_catalogue", Spanish())
    with speaking(PATIENTS):
        assert (_("Model"), _("Threshold")) == ("Marcador", "Umbral")
