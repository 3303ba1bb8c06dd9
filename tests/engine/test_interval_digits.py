"""The digits of an interval near 100%."""

import pytest

from engine.base import display


@pytest.mark.parametrize(
    ("bounds", "text"),
    [
        ((0.998818, 0.999963), "99.882–99.996%"),
        ((0.9921, 0.9974), "99.2–99.7%"),
        ((0.99712, 0.99738), "99.71–99.74%"),
        ((0.97, 0.9996), "97.00–99.96%"),
        ((0.99871, 1.0), "99.9–100.0%"),
        ((0.99996, 1.0), "99.996–100.000%"),
        ((0.000037, 0.001182), "0.0037–0.1182%"),
    ],
)
def test_they_only_tell_the_ends_from_each_other_and_from_100(bounds, text):
    assert display.span(bounds, display.percent) == text
