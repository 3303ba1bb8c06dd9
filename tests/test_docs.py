"""The manual's examples run, and its links lead somewhere."""

import doctest
import re

import pytest

import engine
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


@pytest.mark.parametrize("command", ["report", "train"])
def test_every_option_is_documented(command, limen, capsys):
    with pytest.raises(SystemExit):
        limen(command, "--help")
    options = set(re.findall(r"--[a-z-]+", capsys.readouterr().out)) - {"--help"}
    documented = re.findall(r"--[a-z-]+", (ROOT / "docs/command-line.md").read_text("utf-8"))
    assert options and options <= set(documented)
