"""Weka's ARFF."""

import re

import polars as pl

from ...base import display
from ...base.errors import Problem
from ...base.translation import _
from .. import limits
from ..table import Table, unique_names

_ATTRIBUTE = rb"""(?im)^([ \t]*@attribute\s+('[^'\n]*'|"[^"\n]*"|\S+)\s+)"""


def read_arff(text: bytes, name: str) -> Table:
    import arff  # seldom needed

    # A sparse file stands for every one of its zeros, each of which is a Python object here.
    attributes = len(re.findall(rb"(?i)@attribute", text))
    limits.check_shape(text.count(b"\n"), attributes, name, 12 * len(text))
    limits.check_density(text.count(b"\n"), attributes, text.count(b","), name)
    # The library knows no dates, and truncates an `integer`, which Weka takes for any number.
    plain = re.sub(_ATTRIBUTE + rb"date\b.*$", rb"\1string", text)
    plain = re.sub(_ATTRIBUTE + rb"integer\b.*$", rb"\1real", plain)
    try:
        document = arff.loads(plain.decode())
    except (arff.ArffException, ValueError, LookupError, TypeError, OverflowError) as error:
        line = display.count(max(getattr(error, "line", 1), 1))
        raise Problem(
            _("{name} is not valid ARFF, from line {line} or later.", name=name, line=line)
        ) from error
    names = unique_names(title for title, _kind in document["attributes"])
    columns = (
        pl.Series(column, [row[index] for row in document["data"]], strict=False)
        for index, column in enumerate(names)
    )
    return Table.of(pl.DataFrame(list(map(_as_integers_if_whole, columns))), name)


def _as_integers_if_whole(cells: pl.Series) -> pl.Series:
    is_whole = cells.dtype.is_float() and ((cells % 1 == 0) & (cells.abs() < 2**53)).all()
    return cells.cast(pl.Int64) if is_whole else cells
