"""Regular expressions mean the same in every Python that Limen allows."""

import re

from tests.oracle import ROOT


def test_a_group_that_repeats_possessively_is_atomic():
    """When a plain one fails midway, Python 3.11.2 goes on from there, and so misreads a CSV."""
    files = [*ROOT.glob("engine/**/*.py"), *ROOT.glob("gui/**/*.py")]
    lines = [line for file in files for line in file.read_text("utf-8").splitlines()]
    possessive = [line for line in lines if re.search(r"\)[*+?]\+", line)]
    assert possessive
    assert [line for line in possessive if "(?:" in line or "(?>" not in line] == []
