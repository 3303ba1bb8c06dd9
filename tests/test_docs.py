"""The manual's examples run, and its links lead somewhere."""

import doctest
import re
import shlex

import numpy as np
import polars as pl
import pytest

import engine
from gui.dialogs.manual import pages
from tests.oracle import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_librarys_examples_give_what_they_show(monkeypatch):
    monkeypatch.chdir(ROOT)
    text = (ROOT / "docs/library.md").read_text("utf-8")
    examples = doctest.DocTestParser().get_doctest(text, {}, "library", None, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted and not failed


@pytest.mark.parametrize("name", sorted({*engine.__all__} - {"__version__"}))
def test_each_exported_name_has_an_example_that_runs(name):
    examples = doctest.DocTestFinder().find(getattr(engine, name), name, globs={})
    results = [doctest.DocTestRunner().run(example) for example in examples]
    assert any(result.attempted for result in results)
    assert not any(result.failed for result in results)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in ["-".join(re.findall(r"\w+", one.lower())) for one in headings]


@pytest.mark.parametrize("command", ["report", "apply", "train"])
def test_every_option_is_documented(command, limen, capsys):
    with pytest.raises(SystemExit):
        limen(command, "--help")
    options = set(re.findall(r"--[a-z-]+", capsys.readouterr().out)) - {"--help"}
    documented = re.findall(r"--[a-z-]+", (ROOT / "docs/command-line.md").read_text("utf-8"))
    assert options and options <= set(documented)


def test_the_window_lists_every_page_in_the_readmes_order():
    contents = PAGES[0].read_text("utf-8").partition("## Manual")[2]
    listed = [ROOT / name for name in re.findall(r"\((docs/[\w-]+\.md)\)", contents)]
    assert pages() == listed
    assert sorted(listed) == PAGES[1:]


def example_tables():
    """Made-up tables, by the names that the manual's commands use."""
    random, size = np.random.default_rng(0), 2000

    def labels(share):
        return (random.random(size) < share).astype(int)

    def scores(truth):
        return (1 / (1 + np.exp(2 - 3 * truth - random.normal(size=size)))).round(4)

    def any_of(*values):
        return random.choice(values, size)

    def payments():
        truth = labels(0.06)
        return pl.DataFrame({
            "label": truth, "score": scores(truth), "amount": random.integers(5, 500, size),
            "site": any_of("north", "south"),
            "timestamp": np.datetime64("2026-01-01") + random.integers(0, 180, size),
        })  # fmt: skip

    def tags():
        truths = {name: labels(0.3) for name in ("insult", "threat", "toxic")}
        return pl.DataFrame(
            {f"{name}_true": truth for name, truth in truths.items()}
            | {f"bert_{name}": scores(truth) for name, truth in truths.items()}
        )

    truth, is_labelled = labels(0.4), pl.int_range(pl.len()) % 10 == 0
    plain = pl.DataFrame({"label": truth, "score": scores(truth)})
    sex, verdicts = any_of("male", "female"), np.array(["fail", "pass"])
    answers = {"human": verdicts[truth], "judge": verdicts[truth | labels(0.2)]}
    markers = {name: np.exp(truth + random.normal(size=size)).round(2) for name in ("crp", "pct")}
    return {
        **{f"{name}.csv": payments() for name in ("payments", "labelled")},
        **{f"{name}.csv": payments().drop("label") for name in ("april", "may")},
        **{f"{name}.csv": tags() for name in ("tags", "new-tags")},
        "predictions.csv": plain,
        "today.csv": payments().drop("label"),
        "both.csv": plain.select("label", champion="score", challenger=scores(1.5 * truth)),
        "cohort.csv": plain.with_columns(months=random.integers(1, 60, size)),
        "loans.csv": plain.with_columns(
            race=any_of("white", "black"), sex=sex, age=random.integers(18, 90, size)
        ),
        "reviewed.csv": plain.with_columns(pl.when(is_labelled).then("label")),
        "answers.csv": pl.DataFrame(answers).with_columns(pl.when(is_labelled).then("human")),
        "sepsis.xlsx": pl.DataFrame({"sepsis": truth, **markers, "sex": sex}),
    }


def test_the_manuals_commands_run_as_printed(limen, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, table in example_tables().items():
        table.write_excel(name) if name.endswith(".xlsx") else table.write_csv(name)
    text = "".join(page.read_text("utf-8") for page in pages()).replace("\\\n", "")
    blocks = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL))
    commands = re.findall(r"^limen ((?:report|apply) .*)", blocks, re.MULTILINE)
    assert commands
    for command in commands:
        if "--corrections todo.csv" in command:  # the reader has filled it in by now
            pl.read_csv("todo.csv").with_columns(label=pl.col("row") % 2).write_csv("todo.csv")
        run = limen(*shlex.split(command, comments=True))
        assert run.status == 0, (command, run.err)
