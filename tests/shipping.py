"""Running the copied SQL and Python as their users would, with nothing of Limen's."""

import json
import sqlite3
from contextlib import closing

import openpyxl
import polars as pl


def in_sqlite(query, frame):
    """The rows of the result, as dictionaries. A list is kept as JSON."""
    names = ", ".join('"' + name.replace('"', '""') + '"' for name in frame.columns)
    rows = [[json.dumps(c) if isinstance(c, list) else c for c in row] for row in frame.iter_rows()]
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE predictions ({names})")
        database.executemany(
            f"INSERT INTO predictions VALUES ({','.join('?' * frame.width)})", rows
        )
        found = database.execute(query)
        columns = [column[0] for column in found.description]
        assert len({name.lower() for name in columns}) == len(columns)
        return [dict(zip(columns, row, strict=True)) for row in found]


def in_python(source, frame, function="decide"):
    module = {}
    exec(source, module)
    return [module[function](row) for row in frame.iter_rows(named=True)]


def as_text(path):
    return pl.read_csv(path, infer_schema=False)


def rows_in(path):
    """The rows of a file that has types, by a reader that did not write it."""
    if path.suffix == ".xlsx":
        return list(openpyxl.load_workbook(path).active.values)[1:]
    if path.suffix == ".jsonl":
        return [tuple(json.loads(line).values()) for line in path.read_bytes().splitlines()]
    return pl.read_parquet(path).rows()
