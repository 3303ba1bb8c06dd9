"""Colours that must be told apart can be, by colour-blind eyes too."""

import pytest

from engine.charts.curves import METRIC_INKS
from engine.charts.palette import DARK, LIGHT, dashes_of, line_ink
from tests.colour_vision import VISIONS, contrast, distances

# The inks, and the least distance between any two. About 2 is just noticeable.
GROUPS = {
    "cells": (["tp", "fn", "fp", "tn"], 15),
    "by threshold": (list(METRIC_INKS.values()), 15),
    "four models": ([line_ink(at) for at in range(4)], 13),
    "six models": ([line_ink(at) for at in range(6)], 10),
    "eight models": ([line_ink(at) for at in range(8)], 7),
}


def levels(colour):
    return list(bytes.fromhex(colour[1:]))


@pytest.mark.parametrize("group", GROUPS)
@pytest.mark.parametrize("palette", [LIGHT, DARK], ids=["light", "dark"])
def test_inks_stand_apart_from_each_other_and_from_the_paper(palette, group):
    inks, least = GROUPS[group]
    colours = [levels(palette[ink]) for ink in inks]
    for vision in VISIONS:
        assert distances(colours, vision).min() >= least, vision
    assert contrast(colours, levels(palette["paper"])).min() >= 3


def test_the_simulation_merges_a_red_and_a_green():
    pair = [levels("#d62728"), levels("#2ca02c")]
    assert distances(pair, "deuteranopia") < 7 < 25 < distances(pair, "usual")


def test_each_line_of_a_legend_has_a_pattern_of_its_own():
    assert len(set(dashes_of([("", line_ink(at)) for at in range(8)]).values())) == 8
