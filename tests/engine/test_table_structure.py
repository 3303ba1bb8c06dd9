"""Finding a file's table by its shape: its header, its place in a document, and its parts."""

import gzip
import json
import zipfile

import polars as pl
import pytest
from limen.engine import Problem, apply, load

from engine.reading.formats.files import read_table
from tests.oracle import ROOT

COLUMNS = {"label": [1, 0, 1, 0], "score": [0.9, 0.6, 0.4, 0.1]}
FRAME = pl.DataFrame(COLUMNS)
RECORDS = FRAME.to_dicts()


def auc(result):
    return result["models"][0]["roc_auc"]


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("label,score\n0,1\n1,0.4\n0,0.2\n", ["label", "score"], 3),
        ("token\tgold\tpred\nno\tO\tO\n#\tO\tB\n\n##ing\tB\tO\n", ["token", "gold", "pred"], 3),
        ("a,b\nlow risk,low risk\nhigh risk,low risk\nlow risk,high risk\n", ["a", "b"], 3),
        (
            "text,truth,guess\nx,cat,dog\ny,dog,dog\nz,output,scores\n",
            ["text", "truth", "guess"],
            3,
        ),
        ('"","p","q",""\n"1",0.2,1,0\n"2",0.7,2,1\n', ["index", "p", "q", "column 4"], 2),
        (
            "high risk,low risk\nlow risk,low risk\nhigh risk,high risk\n" * 4,
            ["column 1", "column 2"],
            12,
        ),
    ],
)
def test_the_first_row_is_the_header_unless_it_is_data(text, names, rows, saved_as):
    frame = read_table(saved_as(text)).frame
    assert (frame.columns, frame.height) == (names, rows)


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize(
    "document",
    [
        {"rows": RECORDS},
        {"run": "a} {b", "summary": {"seconds": 3}, "rows": RECORDS},
        {"config": {"seed": 1}, "output": {"n": 4, "items": RECORDS}},
        {"classes": ["no", "yes"], "rows": RECORDS},
        {"by_class": {"a": {"n": 1}, "b": {"n": 3}}, "rows": RECORDS},
        {"run": "a", "classes": [0, 1], **COLUMNS},
        {"run": "a", "results": COLUMNS},
        {"run": "a", "results": dict(zip("wxyz", RECORDS, strict=True))},
    ],
)
def test_the_rows_of_a_json_document_may_sit_under_a_key(document, indent, saved_as, report):
    assert auc(report(saved_as(json.dumps(document, indent=indent), "a.json"))) == 0.75


def test_several_tables_in_a_json_document_are_a_question(saved_as, refusal, report, tmp_path):
    flipped = FRAME.with_columns(label=1 - pl.col("label")).to_dicts()
    path = saved_as(json.dumps({"dev": RECORDS, "test": flipped}), "a.json")
    assert "dev, test" in refusal(path)
    assert auc(report(path, "--sheet", "test", "--save", tmp_path / "a.limen")) == 0.25
    assert auc(report(tmp_path / "a.limen")) == 0.25


@pytest.mark.parametrize(
    "pattern",
    ["data_{}.csv", "data_0_{}_0.csv.gz", "scores-{:012}.csv", "out{:012}", "{}.part", "x-{}.csv"],
)
def test_folders_of_csv_parts(pattern, tmp_path):
    for number, part in (2, FRAME[:2]), (10, FRAME[2:]):
        text = part.write_csv().encode()
        packed = gzip.compress(text) if pattern.endswith(".gz") else text
        (tmp_path / pattern.format(number)).write_bytes(packed)
    assert read_table(tmp_path).frame.equals(FRAME)


def test_a_folder_of_unlike_files_is_no_table(tmp_path, refusal):
    FRAME.write_csv(tmp_path / "scores_1.csv")
    FRAME.write_csv(tmp_path / "labels_1.csv")
    assert "no CSV parts" in refusal(tmp_path)
    FRAME.select("label").write_parquet(tmp_path / "labels.parquet")
    FRAME.select("score").write_parquet(tmp_path / "scores.parquet")
    assert "differ in their columns" in refusal(tmp_path)


@pytest.mark.parametrize("is_delta", [False, True])
@pytest.mark.parametrize("folders", [("", ""), ("day=1/", "day=2/")])
def test_parquet_parts_may_gain_a_column_or_differ_in_type(folders, is_delta, tmp_path):
    parts = (
        FRAME[:2].with_columns(pl.col("label").cast(pl.Int8), note=None),
        FRAME[2:].select("score", "label", note=pl.lit("x"), site=pl.lit("York")),
    )
    paths = [f"{folder}part-{number}.parquet" for number, folder in enumerate(folders)]
    for part, path in zip(parts, paths, strict=True):
        part.write_parquet(tmp_path / path, mkdir=True)
    if is_delta:
        (tmp_path / "_delta_log").mkdir()
        log = "\n".join(json.dumps({"add": {"path": path}}) for path in paths)
        (tmp_path / "_delta_log" / f"{0:020}.json").write_text(log)
    frame = read_table(tmp_path).frame
    assert frame.select(*COLUMNS).equals(FRAME)
    assert frame["site"].to_list() == [None, None, "York", "York"]


@pytest.mark.parametrize(("name", "column"), [("decimal76", "big"), ("interval", "wait")])
def test_a_column_that_polars_cannot_read_is_accounted_for(name, column, report, refusal, tmp_path):
    path = ROOT / "tests" / "data" / f"{name}.parquet"
    result = report(path, "--save", tmp_path / "a.limen")
    assert auc(result) == 0.75
    roles = {entry.name: entry.role for entry in load(path).roles}
    assert roles == {"label": "truth", column: "unused", "score": "score"}
    assert [f"“{column}” is left out" in note for note in result["notes"]] == [True]
    assert "cannot be read" in refusal(path, "--weight", column)
    with pytest.raises(Problem, match="cannot be read"):  # or its cells would be lost
        apply(tmp_path / "a.limen", path)


def test_sparse_spark_vectors_have_their_zeros(tmp_path, saved_as):
    vectors = [
        {"type": 0, "size": 3, "indices": [0, 2], "values": [0.75, 0.25]},
        {"type": 1, "size": None, "indices": None, "values": [0.25, 0.5, 0.25]},
        {"type": 0, "size": 3, "indices": [2], "values": [1.0]},
    ]
    pl.DataFrame({"label": [0, 1, 2], "probability": vectors}).write_parquet(tmp_path / "a.parquet")
    printed = ["(3,[0,2],[0.75,0.25])", "[0.25,0.5,0.25]", "(3,[2],[1.0])"]
    for path in tmp_path / "a.parquet", saved_as({"label": [0, 1, 2], "probability": printed}):
        scores = [column.tolist() for column in load(path).models[0].by_class.values()]
        assert scores == [[0.75, 0.25, 0], [0, 0.5, 0], [0.25, 0.25, 1]]


def test_a_merged_cell_of_an_ods_file_gives_its_value_to_each_row(tmp_path):
    def text(value, more=""):
        opening = f'<table:table-cell office:value-type="string"{more}>'
        return f"{opening}<text:p>{value}</text:p></table:table-cell>"

    margin, covered = (
        '<table:table-cell table:number-columns-repeated="2"/>',
        "<table:covered-table-cell/>",
    )
    span = ' table:number-rows-spanned="2"'
    labels = [text("label"), text("yes", span), covered, text("no", span), covered]
    scores = map(text, ["score", 0.9, 0.4, 0.6, 0.1])
    rows = "".join(
        f"<table:table-row>{margin}{label}{score}</table:table-row>"
        for label, score in zip(labels, scores, strict=True)
    )
    blank = '<table:table-row table:number-rows-repeated="3"><table:table-cell/></table:table-row>'
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="A">{blank}{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    assert read_table(tmp_path / "a.ods").frame["label"].to_list() == ["yes", "yes", "no", "no"]


def test_an_integer_of_arff_is_any_number(saved_as):
    text = "@relation r\n@attribute label integer\n@attribute 'the score' INTEGER\n@data\n"
    frame = read_table(saved_as(text + FRAME.write_csv(include_header=False), "a.arff")).frame
    assert frame.rows() == FRAME.rows()
    assert frame.dtypes == FRAME.dtypes


@pytest.mark.parametrize("gap", ["\n", "\n\n", "\nwell, you know, fine\n"])
def test_lines_of_a_quoted_text_with_as_many_commas_as_a_row_stay_one_cell(gap, saved_as):
    text = f'"So far, so good, sorry!{gap}#art",cat,dog\n'
    path = saved_as("text,label,prediction\n" + text + "a,cat,cat\nb,dog,dog\nc,owl,owl\n" * 3)
    dataset = load(path)
    assert (len(dataset), dataset.classes) == (10, ("cat", "dog", "owl"))
