"""A laboratory's export: titles, units, ids like P-001, results under a limit and local dates."""

from engine import analyse, load
from engine.base import display
from engine.reading.formats.header import find_header
from engine.reports.paper.contents import write_paper
from engine.sections.table import ResultTable, number_cell

NAMES = ["Patient", "Sex", "Age", "Taken", "TnT (ng/mL)", "Diagnosis"]
ROWS = [
    [f"P-{at:03}", "FM"[at % 2], str(40 + at % 9), f"0{1 + at % 2}/0{3 + at % 3}/2026"]
    + (["<0.01", "No MI"] if at % 3 == 0 else [str(at / 100), "MI"])
    for at in range(1, 61)
]


def test_a_first_row_with_a_remark_among_its_numbers_is_not_the_header():
    first = [*ROWS[0][:4], "haemolysed", "MI"]
    header = find_header([["Troponin study"], [], NAMES, first, *ROWS[1:]])
    assert (header.cells, header.first_row) == (NAMES, 3)


def test_the_papers_methods_say_what_became_of_results_under_a_limit(saved_as):
    def methods(rows):
        path = saved_as(dict(zip(NAMES, zip(*rows, strict=True), strict=True)))
        dataset = load(path, label="Diagnosis", scores=[NAMES[4]], positive="MI")
        return write_paper(analyse(dataset)).methods

    assert "For TnT (ng/mL), results given as under or over a limit" in methods(ROWS)
    assert "limit" not in methods([[cell.lstrip("<") for cell in row] for row in ROWS])


def test_the_order_of_day_and_month_can_be_given(saved_as, limen, refusal):
    path = saved_as(dict(zip(NAMES, zip(*ROWS, strict=True), strict=True)))
    words = path, "--label", "Diagnosis", "--score", NAMES[4], "--by", "Taken", "--every", "month"
    assert "--date-order day|month" in refusal(*words)
    for order, months in (("day", {3, 4, 5}), ("month", {1, 2})):
        said = limen("report", *words, "--date-order", order).out
        assert {month for month in range(1, 10) if f"2026-0{month}" in said} == months


def test_a_negative_figure_has_a_minus_but_is_copied_as_a_number():
    entry = number_cell(-0.25, display.decimal, (-0.5, -0.125))
    assert str(entry) == "−0.250 (−0.500 to −0.125)"
    bare = ResultTable("", ["MCC"], [[number_cell(-0.25, display.decimal)]])
    assert float(bare.for_clipboard().split()[1]) == -0.25
