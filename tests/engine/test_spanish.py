"""Numbers in Spanish, and what no language may change."""

import pytest

from engine.base import display, languages, translation
from engine.base.cores import in_parallel
from engine.base.errors import Problem
from engine.base.translation import _, ngettext, speaking
from engine.base.vocabulary import Vocabulary
from engine.charts.axes import LINEAR

TABLE = "label,score,age\n1,0.9,30.5\n0,0.25,41.5\n1,<0.1,52.5\n0,0.6,63.5\n1,,70.5\n0,0.3,20.5\n"


def test_numbers_are_shown_with_decimal_commas():
    translation.use_language("es")
    assert display.count(3530) == "3\u00a0530"
    assert display.span((0.8, 0.9512), display.percent) == "80,0–95,1%"
    assert display.beside_interval(0.99534, (0.9951, 0.9957), display.decimal) == "0,9953"
    assert (display.in_full(0.25), display.exact(0.25)) == ("0,25", "0.25")
    assert display.p_value(1e-9) == "p < 0,0001"
    assert [label for _at, label in LINEAR.ticks((0, 1), 100, True)] == ["0", "0,5", "1"]


def test_typed_numbers_are_never_guessed():
    translation.use_language("es")
    for text, number in {"3,530": 3.53, "0.125": 0.125, "-3\u00a0530,5": -3530.5}.items():
        assert display.read_number(text, "threshold") == number
    with pytest.raises(Problem, match="El umbral"):
        display.read_number("3.530", "threshold")
    assert display.read_number("3.530", "threshold", is_option=True) == 3.53


@pytest.mark.parametrize(
    ("other", "expected"),
    [("inclinación", "e"), ("Hijos", "e"), ("índice", "e"), ("hierro", "y"), ("x y iris", "y")],
)
def test_and_suits_the_word_that_follows_it(other, expected):
    translation.use_language("es")
    assert _("{one} and {other}", one="a y isla", other=other) == f"a y isla {expected} {other}"


def test_clinical_words_agree_in_gender():
    translation.use_language("es")
    with speaking(Vocabulary(True, True, True)):
        assert _("all rows") == "todos los pacientes"
        assert _("No row is positive or predicted positive.").startswith("Ningún paciente es")
        assert _("Cost of a false alarm") == "Costo de un falso positivo"
        assert (_("Precision"), _("Threshold"), _("Score")) == ("VPP", "Punto de corte", "Marcador")
        assert ngettext("{count} row", "{count} rows", 1, count="fila") == "fila paciente"
    with speaking(Vocabulary(True)):
        assert _("the column that names a case") == "la columna que identifica una observación"


def test_the_option_beats_the_remembered_choice_which_beats_the_system(limen, monkeypatch):
    monkeypatch.setenv("LANGUAGE", "gn:es_UY")
    assert "Faltan estos argumentos" in limen("report").err
    languages.remember("en")
    assert "are required" in limen("report").err
    assert "Faltan estos argumentos" in limen("--lang=es", "train").err
    assert "invalid choice" in limen("report", "x.csv", "--lang", "fr").err


def test_only_what_people_read_follows_the_language(limen, saved_as, tmp_path):
    words = ["report", saved_as(TABLE), "--label", "label", "--score", "score", "--limits", "rank"]
    words += ["--skip-bad-rows", "--where", "age>=21.25", "--choose", "recall>=0.5", "--by", "age"]
    made = {}
    for code in languages.LANGUAGES:
        saved, page = tmp_path / f"{code}.limen", tmp_path / f"{code}.html"
        done = limen(*words, "--lang", code, "--json", "--html", page)
        assert limen(*words, "--lang", code, "--save", saved).status == 0
        made[code] = done.out, saved.read_bytes()
    assert made["es"] == made["en"]
    assert "is given as under" in done.out and "There is no score" in done.out
    html = page.read_text(encoding="utf-8")
    assert 'lang="es"' in html and "figura como menor" in html


def test_other_threads_speak_as_their_caller_does():
    translation.use_language("es")
    with translation.in_english():
        assert set(in_parallel(_, ["Recall", "Threshold"])) == {"Recall", "Threshold"}
    assert list(in_parallel(_, ["Threshold"])) == ["Umbral"]
