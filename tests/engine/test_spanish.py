"""The catalogue, numbers in Spanish, and what no language may change."""

import re
import runpy
from pathlib import Path
from string import Formatter

import pytest

from engine.base import display, languages, translation
from engine.base.catalogue import catalogue_of
from engine.base.errors import Problem
from engine.base.translation import _, ngettext, speaking
from engine.base.vocabulary import Vocabulary
from engine.charts.axes import LINEAR

TOOL = runpy.run_path(str(Path(__file__).parents[2] / ".packaging/translate.py"))
ADVICE = "run python .packaging/translate.py"
TABLE = "label,score,age\n1,0.9,30.5\n0,0.25,41.5\n1,<0.1,52.5\n0,0.6,63.5\n1,,70.5\n0,0.3,20.5\n"


@pytest.fixture(scope="module")
def entries():
    return TOOL["read"]()


def forms(text):
    return text if isinstance(text, tuple) else (text,)


def placeholders(text):
    blanks = {field[1:] for field in Formatter().parse(text) if field[1] is not None}
    return blanks, sorted(re.findall(r"%(?:\(\w+\))?[sr]\b", text)), text.count("&")


def test_every_message_is_translated_and_none_is_left_over(entries):
    done = {one.id for one in entries if one.id and all(forms(one.string)) and not one.fuzzy}
    wanted = {message for message, _place in TOOL["messages"]()}
    assert wanted - done == set(), ADVICE
    assert {one.id for one in entries if one.id} - wanted == set(), ADVICE
    assert not entries.obsolete, ADVICE


def test_placeholders_and_mnemonics_match(entries):
    for one in filter(lambda one: one.id, entries):
        for english, spanish in zip(forms(one.id), forms(one.string), strict=True):
            assert placeholders(spanish) == placeholders(english), english


def test_the_catalogue_is_read_as_babel_reads_it(entries):
    ours = catalogue_of("es")
    for one in filter(lambda one: one.id, entries):
        if one.pluralizable:
            assert (ours.ngettext(*one.id, 1), ours.ngettext(*one.id, 0)) == one.string
        else:
            assert ours.gettext(one.id) == one.string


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


def test_clinical_words_agree_in_gender():
    translation.use_language("es")
    with speaking(Vocabulary(True, True, True)):
        assert _("all rows") == "todos los pacientes"
        assert _("No row is positive or predicted positive.").startswith("Ningún paciente es")
        assert _("Cost of a false alarm") == "Costo de un falso positivo"
        assert (_("Precision"), _("Threshold"), _("Score")) == ("VPP", "Punto de corte", "Marcador")
        assert ngettext("{n} row", "{n} rows", 1, n="fila") == "fila paciente"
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
