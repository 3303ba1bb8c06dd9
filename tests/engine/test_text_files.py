"""Quoting, separators and encodings, and files of one column."""

import csv
import io
import json
import os
import random
import sys
from dataclasses import replace

import pytest

from engine import load
from engine.reading.formats import blocks
from engine.reading.formats.files import read_table
from engine.reading.interpret import interpret
from engine.reading.options import ReadOptions
from engine.reading.table import Dialect

PIECES = [
    "word",
    "año",
    "7",
    ",",
    ", ",
    ";",
    "\t",
    "|",
    " ",
    '"',
    '""',
    "\n",
    "\n\n",
    "\\",
    "# ",
    ":",
]
PLAIN = "label,score\n1,0.9\n0,0.6\n1,0.4\n0,0.1\n"


def auc(found):
    return found["models"][0]["roc_auc"]


def written(rows, **dialect):
    csv.writer(text := io.StringIO(newline=""), **dialect).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("seed", range(110))
def test_what_the_csv_module_writes_is_read_back(seed, saved_as, monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK_BYTES", 2000)
    dice = random.Random(seed)
    separator, most = dice.choice(",;\t| :~"), dice.choice([2, 8, 150])

    def prose():
        return "a" + "".join(dice.choices(PIECES, k=dice.randrange(most))) + "z"

    makers = {"label": lambda: dice.randrange(2), "score": dice.random, "text": prose}
    makers |= {"note": prose} if dice.random() < 0.5 else {}
    names = dice.sample(list(makers), len(makers))
    rows = [tuple(makers[name]() for name in names) for _ in range(dice.choice([2, 20, 350]))]
    text = written(
        [names, *rows],
        delimiter=separator,
        quoting=dice.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
        lineterminator=dice.choice(["\n", "\r\n"]),
    )
    table = read_table(saved_as(text), dialect=Dialect(separator if separator in ":~" else None))
    assert (table.columns, table.malformed) == (names, ())
    assert table.frame.rows() == rows


@pytest.mark.parametrize("header", [["text", "label", "score"], ["mail", "sick", "marker"]])
def test_cells_of_sixty_lines_keep_their_line_numbers(header, saved_as):
    rows = [("one two three\n" * 59 + "end", at % 2, at / 32) for at in range(20)]
    table = read_table(saved_as(written([header, *rows])))
    assert table.frame.rows() == rows
    assert table.lines.tolist() == list(range(2, 1200, 60))


def test_sparks_escaped_quotes(saved_as):
    text = 'label,score,text\n1,0.9,"say \\"hi\\", ok"\n0,0.2,"C:\\\\a, \\"b\\""\n'
    assert read_table(saved_as(text)).frame["text"].to_list() == ['say "hi", ok', 'C:\\a, "b"']


def test_a_backslash_may_end_a_quoted_cell(saved_as):
    text = 'label,score,text\n1,0.9,"C:\\a\\"\n0,0.2,"C:\\b\\"\n'
    assert read_table(saved_as(text)).frame["text"].to_list() == ["C:\\a\\", "C:\\b\\"]


@pytest.mark.parametrize("rows", [2, 40])
@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", ["sí", "no"]),
        ("cp1252", ["SÍ", "NO"]),
        ("cp1251", ["больной", "здоровый"]),
        ("cp1250", ["žena", "muž příliš"]),
        ("cp1250", ["chory", "Łódź"]),
    ],
)
def test_code_pages_are_told_apart(encoding, words, rows, saved_as):
    text = written([("label", "score"), *((words[at % 2], at / 64) for at in range(rows))])
    assert read_table(saved_as(text.encode(encoding))).frame["label"][:2].to_list() == words


@pytest.mark.parametrize(("encoding", "word"), [("koi8-r", "больной"), ("cp1252", "niño")])
def test_a_chosen_encoding_and_separator_are_saved(encoding, word, saved_as, report, tmp_path):
    text = PLAIN.replace("\n1", f"\n{word}").replace(",", "~")
    said = "--encoding", encoding, "--separator", "~", "--positive", word
    report(saved_as(text.encode(encoding)), *said, "--save", tmp_path / "a.limen")
    assert auc(report(tmp_path / "a.limen")) == 0.75


def test_a_change_of_separator_reads_the_file_again(saved_as):
    first = interpret(read_table(saved_as(PLAIN.replace(",", "~"))), ReadOptions())
    assert "separator" in {answer.field for answer in first.schema.ambiguities[0].answers}
    second = interpret(first.as_read, ReadOptions(separator="~"))
    assert len(second.dataset) == 4
    wrong = interpret(second.as_read, replace(second.choices, encoding="nope"))
    assert wrong.schema.ambiguities[0].field == "encoding"


@pytest.mark.parametrize("name", ["tab", "\\t", "\t"])
def test_the_names_of_a_tab(name, saved_as, report):
    assert auc(report(saved_as(PLAIN.replace(",", "\t")), "--separator", name)) == 0.75


def test_bad_names_of_encodings_and_separators(saved_as, refusal):
    path = saved_as(PLAIN + "é,0.5\n")
    assert "not a known encoding" in refusal(path, "--encoding", "klingon")
    assert "not a known encoding" in refusal(path, "--encoding", "base64")
    assert "not text in the encoding" in refusal(path, "--encoding", "ascii")
    assert "cannot be a separator" in refusal(path, "--separator", "::")


@pytest.mark.parametrize("title", ["", "similarity\n", "# made in May\n"])
def test_a_file_for_each_class(title, saved_as, report, tmp_path):
    ours, theirs = saved_as(title + "0.9\n0.4\n", "a.txt"), saved_as("0.6\n0.1\n0\n1\n", "b.txt")
    found = report(ours, "--negatives", theirs, "--save", tmp_path / "a.limen")
    assert (found["rows"], auc(found)) == (6, 5 / 8)
    assert auc(report(tmp_path / "a.limen")) == 5 / 8
    saved = json.loads((tmp_path / "a.limen").read_text())["main"]["choices"]
    assert (saved["negatives_file"], saved.get("labels_file")) == ("b.txt", None)


def test_the_negatives_are_never_written_over(saved_as, refusal):
    ours, theirs = saved_as("0.9\n0.4\n", "a.txt"), saved_as("0.6\n0.1\n", "b.limen")
    assert "inputs" in refusal(ours, "--negatives", theirs, "--save", theirs)


def test_one_column_of_decimal_commas_is_a_question(saved_as, refusal, report):
    files = saved_as("0,9\n0,45\n", "a.txt"), "--negatives", saved_as("0,6\n0,1\n", "b.txt")
    assert "decimal commas" in refusal(*files)
    assert auc(report(*files, "--separator", "tab")) == 0.75


@pytest.mark.parametrize(
    "labels",
    [
        "1\n0\n1\n0\n",
        "y\n1\n0\n1\n0\n",
        "true\nfalse\ntrue\nfalse",
        "label,site\n1,a\n0,a\n1,b\n0,b",
    ],
)
def test_labels_match_by_order(labels, saved_as, report):
    scores = saved_as("0.9\n0.6\n0.4\n0.1\n", "scores.txt")
    assert auc(report(scores, "--labels", saved_as(labels))) == 0.75


def test_a_lone_column_keeps_its_blanks_and_its_spaces(saved_as):
    table = read_table(saved_as('label\nspam\nnot spam\n""\nspam\nnot spam\nspam\n\n'))
    assert table.frame["label"].to_list() == ["spam", "not spam", None, "spam", "not spam", "spam"]


def test_order_is_not_trusted_against_lengths_or_ids(saved_as, refusal):
    scores = saved_as("file,score\na,0.9\nb,0.6\n", "scores.csv")
    assert "3 rows" in refusal(scores, "--labels", saved_as("1\n0\n1\n"))
    assert "--id" in refusal(scores, "--labels", saved_as("file,label\nb,0\na,1\n"))
    assert "--id" in refusal(scores, "--labels", saved_as("image,label\nb,0\na,1\n"))


def test_a_lone_column_adds_a_model(saved_as, report):
    found = report(saved_as(PLAIN), "--add", saved_as("0.9\n0.1\n0.8\n0.2\n", "rival.txt"))
    assert (found["models"][1]["name"], found["models"][1]["roc_auc"]) == ("rival", 1)


def test_a_column_for_each_group(saved_as, report, refusal, tmp_path):
    values = "0.6,0.9\n0.1,0.4\n0.2,0.8\n0.3,\n"
    path = saved_as("Controls,Cases\n" + values)
    assert auc(report(path, "--save", tmp_path / "a.limen")) == 11 / 12
    assert auc(report(tmp_path / "a.limen")) == 11 / 12
    path = saved_as("Viral,Bacterial\n" + values)
    assert "--positive" in refusal(path)
    assert auc(report(path, "--positive", "Bacterial")) == 11 / 12


def test_probabilities_of_two_classes_are_no_groups(saved_as, refusal):
    assert "true class" in refusal(saved_as("negative,positive\n0.1,0.9\n0.6,0.4\n0.2,0.8\n"))


def test_a_header_of_two_rows(saved_as):
    text = "Outcome,Model A,,Model B,\n,score,time,score,time\n1,0.9,3,0.8,4\n0,0.1,3,0.2,5\n"
    table = read_table(saved_as(text))
    assert table.columns[:4] == ["Outcome", "Model A score", "Model A time", "Model B score"]
    assert table.frame.height == 2


def test_a_name_like_a_pattern(saved_as, report):
    path = saved_as("label,^s.*$,^a.*$\n1,0.9,x\n0,0.6,x\n1,0.4,y\n0,0.1,y\n")
    assert len(report(path, "--score", "^s.*$", "--by", "^a.*$")["models"][0]["slices"]) == 2
    assert report(path, "--score", "^s.*$", "--where", "^a.*$=x")["rows"] == 2


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a name is always Unicode")
@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_a_file_name_that_is_not_utf8(kind, saved_as, limen, tmp_path):
    frame = load(saved_as(PLAIN)).columns.frame
    path = tmp_path / os.fsdecode(b"caf\xe9." + kind.encode())
    with path.open("wb") as file:
        getattr(frame, f"write_{kind}")(file)
    done = limen("report", path)
    assert (done.status, "caf\ufffd" in done.out) == (0, True)


def test_a_cell_may_be_as_long_as_the_limit(saved_as):
    text = "x" * 999_000
    path = saved_as(f"label,score,text\n1,0.9,{text}\n# a remark\n0,0.1,y\n")
    assert read_table(path).frame["text"].to_list() == [text, "y"]
