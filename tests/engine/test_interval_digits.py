"""The digits of an interval near 100%."""

import pytest

from engine.base import display


@pytest.mark.parametrize(
    ("bounds", "text"),
    [
        ((0.998818, 0.999963), "99.882–99.996%"),
        ((0.9931, 0.99549), "99.31–99.55%"),
        ((0.9921, 0.9974), "99.21–99.74%"),
        ((0.99712, 0.99738), "99.71–99.74%"),
        ((0.97, 0.9996), "97.00–99.96%"),
        ((0.99871, 1.0), "99.87–100.00%"),
        ((0.99996, 1.0), "99.9960–100.0000%"),
        ((0.000037, 0.001182), "0.0037–0.1182%"),
    ],
)
def test_they_tell_the_ends_from_each_other_from_the_value_and_from_100(bounds, text):
    assert display.span(bounds, display.percent) == text
