"""Records behave as the dataclasses that they stand in for."""

from dataclasses import dataclass, field, replace
from itertools import product

import pytest

from engine.base.records import record, value_record


def point_made_by(decorator):
    @decorator
    class Point:
        x: int
        y: int = 0
        notes: list = field(default_factory=list, hash=False, repr=False)

    return Point


@pytest.mark.parametrize(("ours", "has_eq"), [(record, False), (value_record, True)])
def test_they_compare_hash_and_print_alike(ours, has_eq):
    def behaviour(decorator):
        kind, other_kind = point_made_by(decorator), point_made_by(decorator)
        first = kind(1)
        points = [first, replace(first), kind(1, 2), kind(1, notes=["a"]), other_kind(1), (1, 0)]
        pairs = list(product(points, repeat=2))
        return [a == b for a, b in pairs], len(set(points)), list(map(repr, points))

    assert behaviour(ours) == behaviour(dataclass(frozen=True, eq=has_eq))
