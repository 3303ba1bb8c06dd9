"""The catalogues of Spanish and of clinical words, and the tool that keeps them up to date."""

import ast
import gettext
import re
import runpy
from pathlib import Path
from string import Formatter

import pytest

from engine.base import translation
from engine.base.translation import _, ngettext, speaking
from engine.base.vocabulary import Vocabulary
from engine.reports.paper.paper import cited_in
from tests.oracle import ROOT

TOOL = runpy.run_path(str(Path(__file__).parents[2] / ".packaging/translate.py"))
ADVICE = "run python .packaging/translate.py"
PATIENTS = Vocabulary(True, are_cases_patients=True, are_rows_patients=True)


@pytest.fixture(scope="module")
def catalogues():
    """What each .po file should hold."""
    return TOOL["updated"]({})


def placeholders(text):
    blanks = {field[1:] for field in Formatter().parse(text) if field[1] is not None}
    return blanks, sorted(re.findall(r"%(?:\(\w+\))?[sr]\b", text)), text.count("&")


def test_every_message_is_worded_and_none_is_left_over(catalogues):
    for path, wordings in catalogues.items():
        assert TOOL["read"](path).items() ^ wordings.items() == set(), ADVICE


def test_each_compiled_catalogue_says_what_its_source_does(catalogues):
    for path in catalogues:
        with path.with_suffix(".mo").open("rb") as file:
            compiled = gettext.GNUTranslations(file)
        for message, wording in TOOL["read"](path).items():
            if len(message) > 1:
                forms = compiled.ngettext(*message, 1), compiled.ngettext(*message, 0)
            else:
                forms = (compiled.gettext(*message),)
            assert forms == wording, ADVICE


def test_placeholders_and_mnemonics_match(catalogues):
    for path in catalogues:
        for message, wording in TOOL["read"](path).items():
            assert list(map(placeholders, wording)) == list(map(placeholders, message)), path


def test_no_term_is_explained_by_itself(catalogues):
    texts = [text for words in catalogues.values() for forms in words.values() for text in forms]
    assert [text for text in texts if re.search(r"(?i)^(\w[\w -]+)( \(|, or? )\1\b", text)] == []


def test_the_spanish_keeps_to_its_terms_and_no_draft_breaks_its_grammar(catalogues):
    faults = re.compile(
        r"(?i)[«»]|\b(puntuaci[oó]n|cotas?\b|cifras?\b|(de|a) el\b|(la|una|misma) VPP"
        r"|(los|pocos|estos|esos|mismos|cuántos|tantos) observaciones"
        r"|(las|pocas|estas|algunas de estos) pacientes)"
    )
    spanish = [words for path, words in catalogues.items() if path.parents[1].name == "es"]
    texts = [text for words in spanish for forms in words.values() for text in forms]
    assert texts and list(filter(faults.search, texts)) == []


def test_every_wording_cites_what_its_message_does(catalogues):
    """A paper's references are found by these words."""
    for wordings in catalogues.values():
        for message, wording in wordings.items():
            assert cited_in(wording[-1]) == cited_in(message[-1]), message


def test_a_draft_changes_whole_words_and_leaves_what_is_typed():
    text = "Recall of {model} at --threshold, with 'recall>=0.9': no models' average precision."
    assert TOOL["_draft"]((text,), TOOL["TERMS"]["clinical"]["en"]) == (
        "Sensitivity of {model} at --threshold, with 'recall>=0.9': no markers' average precision.",
    )


def test_only_limens_own_words_change():
    with speaking(PATIENTS):
        text = _("The analysis has several models: {names}.", names="recall model")
        assert text == "The analysis has several markers: recall model."
        assert ngettext("{count} row", "{count} rows", 2, count=2) == "2 patients"
        assert (_("Precision"), _("PPV")) == ("PPV", "positive predictive value")
    assert _("Recall") == "Recall"


@pytest.mark.parametrize(
    "message",
    [
        "Give either --threshold or --choose, not both.",
        "A row or a column of the matrix is empty.",
        "Threshold probability",
    ],
)
def test_options_other_rows_and_the_clinics_own_terms_stay(message):
    assert (message,) in TOOL["read"](TOOL["path_of"]("es", "limen"))
    with speaking(PATIENTS):
        assert _(message) == message


def test_a_message_falls_back_from_the_most_specific_catalogue_to_the_source():
    translation.use_language("es")
    messages = "all rows", "Cases", "Threshold", "Specificity", "In no catalogue"
    rest = ["Punto de corte", "Especificidad", "In no catalogue"]
    for words, expected in {
        PATIENTS: ["todos los pacientes", "Pacientes"],
        Vocabulary(True, are_cases_patients=True): ["todas las filas", "Pacientes"],
        Vocabulary(True): ["todas las filas", "Observaciones"],
    }.items():
        with speaking(words):
            assert list(map(_, messages)) == expected + rest


def test_every_message_is_given_the_blanks_that_it_has():
    wrong = []
    for path in (*ROOT.glob("engine/**/*.py"), *ROOT.glob("gui/**/*.py")):
        for call in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(call, ast.Call) and getattr(call.func, "id", "") in ("_", "ngettext"):
                given = {keyword.arg for keyword in call.keywords}
                texts = [text.value for text in call.args[:2] if isinstance(text, ast.Constant)]
                blanks = set(re.findall(r"\{(\w+)", " ".join(map(str, texts))))
                if None not in given and not blanks <= given:
                    wrong.append((path.name, call.lineno))
    assert wrong == []
