"""The paper as a Word document and as figures, read back from the files."""

from functools import partial
from io import BytesIO
from zipfile import ZipFile

import docx
import pytest
from PIL import Image
from resvg_py import svg_to_bytes

from engine import analyse, load
from engine.base import translation
from engine.base.errors import Problem
from engine.charts import raster
from engine.charts.figure import Drawing
from engine.reports.paper.formats import save_paper
from engine.reports.paper.paper import Exhibit, Paper
from engine.sections.table import Cell, ResultTable

HOSTILE, KEPT = '=1+<w:b/>&"\x00\x0b\ud800é', '=1+<w:b/>&"   é'
SVG = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 85 20">'
    '<rect width="5" height="5" fill="#f00"/></svg>'
)
STUDY = "label,score,site,sex\n" + "".join(
    f"{n % 2},{(n * 7 % 31 + 12 * (n % 2)) / 50},{'ns'[n % 3 > 0]},{'FM'[n % 5 > 1]}\n"
    for n in range(60)
)


@pytest.fixture
def paper():
    rows = [[Cell("\N{EM SPACE}F"), Cell("1–2")], [Cell(HOSTILE), Cell("")]]
    table = ResultTable("", ("", HOSTILE), rows)
    figure = Drawing(SVG, 85, 20, [])
    return Paper(
        [Exhibit(HOSTILE, table, HOSTILE), Exhibit(HOSTILE, figure)], f"One\n{HOSTILE[:9]}"
    )


def saved(paper, folder):
    save_paper(paper, folder / "paper.docx")
    return docx.Document(folder / "paper.docx")


def cells(table):
    return [[cell.text for cell in row.cells] for row in table.rows]


def paragraphs(document):
    """Unlike `Paragraph.text`, it reads the numbers of the captions."""
    return [(p.style.name, "".join(p._p.xpath(".//w:t/text()"))) for p in document.paragraphs]


def test_text_stays_text_in_real_styles_and_tables(paper, tmp_path):
    document = saved(paper, tmp_path)
    assert [paragraph for paragraph in paragraphs(document) if paragraph[1]] == [
        ("Heading 1", "Tables and figures"),
        ("Caption", f"Table 1. {KEPT}"),
        ("Note", KEPT),
        ("Caption", f"Figure 1. {KEPT}"),
        ("Heading 1", "Methods"),
        ("Normal", "One"),
        ("Normal", KEPT[:9]),
    ]
    [table] = document.tables
    assert cells(table) == [["", KEPT], ["\N{EM SPACE}F", "1–2"], [KEPT, ""]]
    assert [bool(row._tr.xpath("*/w:tblHeader")) for row in table.rows] == [True, False, False]
    assert all(row._tr.xpath("*/w:cantSplit") for row in table.rows)
    rules = table.style.element.xpath(".//w:tblBorders/* | .//w:tcBorders/*")
    assert [rule.tag.partition("}")[2] for rule in rules] == ["top", "bottom", "bottom"]
    assert sum(column.width for column in table.columns) / 36000 == pytest.approx(175, abs=0.1)


def test_a_figure_has_its_size_in_print_and_the_file_a_language_but_no_author(paper, tmp_path):
    translation.use_language("es")
    document = saved(paper, tmp_path)
    [figure], [image] = document.inline_shapes, document.part.package.image_parts
    assert (figure.width.mm, figure.height.mm) == pytest.approx((85, 20), abs=0.1)
    assert Image.open(BytesIO(image.blob)).width / figure.width.inches == pytest.approx(600, abs=1)
    assert figure._inline.docPr.get("descr").startswith(KEPT)
    assert document.styles.element.xpath("//w:lang/@w:val") == ["es-ES"]
    with ZipFile(tmp_path / "paper.docx") as archive:
        whole = b"".join(map(archive.read, archive.namelist()))
    assert not document.core_properties.author
    assert b"python-docx" not in whole and tmp_path.name.encode() not in whole


def test_a_zip_has_each_figure_as_journals_ask(paper, tmp_path):
    save_paper(paper, tmp_path / "study.ZIP")
    with ZipFile(tmp_path / "study.ZIP") as archive:
        assert archive.namelist() == ["study.docx", "Figure 1.tif"]
        image = Image.open(BytesIO(archive.read("Figure 1.tif")))
    assert (image.mode, image.info["compression"]) == ("RGB", "tiff_lzw")
    assert (image.info["dpi"], image.width) == ((600, 600), 2008)
    assert (image.getpixel((9, 9)), image.getpixel((999, 9))) == ((255, 0, 0), (255, 255, 255))


def test_with_no_font_nothing_is_written_rather_than_figures_with_no_words(
    paper, tmp_path, monkeypatch
):
    monkeypatch.setattr("resvg_py.svg_to_bytes", partial(svg_to_bytes, skip_system_fonts=True))
    raster._sample_width.cache_clear()
    with pytest.raises(Problem, match="need a font"):
        saved(paper, tmp_path)
    assert not list(tmp_path.iterdir())


def test_the_command_writes_the_reports_numbers_and_its_subgroups(report, saved_as, tmp_path):
    summary = report(saved_as(STUDY), "--by", "site", "--paper", tmp_path / "paper.docx")
    document = docx.Document(tmp_path / "paper.docx")
    rows = [row for table in document.tables for row in cells(table)]
    areas = [row[1] for row in rows if row[0].startswith("AUC")]
    assert areas[0].startswith(f"{summary['models'][0]['roc_auc']:.3f} (")
    assert ["site: n", "site: s"] in [sorted(row[1:]) for row in rows] and document.inline_shapes
    assert ("Caption", "Figure 1. Flow of participants") in paragraphs(document)


def test_a_script_writes_the_same_paper(limen, saved_as, tmp_path):
    data, typed, scripted = saved_as(STUDY), tmp_path / "typed.docx", tmp_path / "scripted.docx"
    limen("report", data, "--by", "site", "--paper", typed)
    analyse(load(data), by="site").report(scripted)
    assert docx.Document(typed).element.xml == docx.Document(scripted).element.xml


def test_the_command_refuses_what_it_cannot_or_must_not_write(refusal, saved_as, tmp_path):
    data, out = saved_as(STUDY.replace(",", "\t"), "study.tsv"), tmp_path / "out.tsv"
    assert "one of .docx, .zip, .tsv" in refusal(data, "--paper", tmp_path / "paper.pdf")
    assert "one of the inputs" in refusal(data, "--paper", data)
    assert "a file each" in refusal(data, "--paper", out, "--label-errors", out)
    assert "by one column" in refusal(data, "--paper", out, "--by", "site", "--by", "sex")
    assert list(tmp_path.glob("*.*")) == [data]
