"""Real databases to run the SQL in. The servers are the tests' own, on loopback.

All but SQLite are behind the marker `database`, and need the extra of that name.
"""

import json
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import polars as pl
import pytest

_TYPES = {pl.Float32: "FLOAT4", pl.Float64: "FLOAT8", pl.Int64: "BIGINT", pl.Boolean: "BOOLEAN"}


@dataclass
class Database:
    dialect: str
    cursor: object

    @property
    def portable(self):
        """The keywords of `as_sql` that name no dialect, and yet run here."""
        return {"backticks": self.dialect == "mysql"}

    def load(self, frame, **types):
        """Make the table `predictions`. A column's type is given, or else is like the frame's."""
        quote = "`" if self.dialect == "mysql" else '"'
        frame = frame.fill_nan(None) if self.dialect == "mysql" else frame  # which has none
        columns = ", ".join(
            f"{quote}{name.replace(quote, quote * 2)}{quote} "
            + types.get(name, _TYPES.get(dtype, "TEXT"))
            for name, dtype in frame.with_row_index().cast({"index": pl.Int64}).schema.items()
        )
        blank = "?" if self.dialect in ("sqlite", "duckdb") else "%s"
        rows = ", ".join([f"({', '.join([blank] * (frame.width + 1))})"] * frame.height)
        cells = [cell for row in frame.with_row_index().iter_rows() for cell in row]
        self.cursor.execute("DROP TABLE IF EXISTS predictions")
        self.cursor.execute(f"CREATE TABLE predictions ({columns})")
        self.cursor.execute(f"INSERT INTO predictions VALUES {rows}", list(map(self._sent, cells)))

    def _sent(self, cell):
        if isinstance(cell, float) and self.dialect == "duckdb":  # its client makes NaN a NULL
            return repr(cell)
        return json.dumps(cell) if isinstance(cell, list | dict) else cell

    def rows(self, query):
        self.cursor.execute(query)
        names = [column[0] for column in self.cursor.description]
        assert len({name.lower() for name in names}) == len(names)
        rows = [dict(zip(names, row, strict=True)) for row in self.cursor.fetchall()]
        return sorted(rows, key=lambda row: row["index"])

    def column(self, query, name="decision"):
        return [row[name] for row in self.rows(query)]

    def export(self, path):
        """Write the table as CSV, with the database's own text for each cell."""
        if self.dialect == "duckdb":
            self.cursor.execute("COPY predictions TO ? (HEADER)", [str(path)])
        elif self.dialect == "postgresql":
            with self.cursor.copy("COPY predictions TO STDOUT (FORMAT csv, HEADER)") as blocks:
                path.write_bytes(b"".join(blocks))
        else:  # these have no COPY, but MySQL sends text and SQLite has only doubles
            rows = self.rows("SELECT * FROM predictions")
            texts = [{k: None if v is None else str(v) for k, v in row.items()} for row in rows]
            pl.DataFrame(texts).write_csv(path)
        return path


@pytest.fixture(
    scope="session",
    params=[
        "sqlite",
        *(pytest.param(n, marks=pytest.mark.database) for n in ("duckdb", "postgresql", "mysql")),
    ],
)
def database(request):
    with ExitStack() as stack:
        connect = {"sqlite": _sqlite, "duckdb": _duckdb, "postgresql": _postgresql, "mysql": _mysql}
        connection = stack.enter_context(closing(connect[request.param](stack)))
        yield Database(request.param, connection.cursor())


def _sqlite(_stack):
    return sqlite3.connect(":memory:")


def _duckdb(_stack):
    import duckdb

    return duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1})


def _postgresql(stack):
    import psycopg

    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    folder, user, port = stack.enter_context(_room("postgres"))
    words = "-U", "limen", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"
    subprocess.run([initdb, "-D", folder, *words], user=user, cwd=folder, check=True)
    words = "-D", folder, "-h", "127.0.0.1", "-p", str(port), "-k", "", "-F", "-c", "jit=off"
    server = subprocess.Popen([Path(initdb).with_name("postgres"), *words], user=user, cwd=folder)
    stack.callback(_stop, server, signal.SIGINT)
    address = f"postgresql://limen@127.0.0.1:{port}/postgres"
    return _once_up(server, psycopg, conninfo=address, autocommit=True)


def _mysql(stack):
    import pymysql

    folder, user, port = stack.enter_context(_room("nobody"))
    Path(folder, "limen").mkdir()  # a folder is a database
    if user:
        shutil.chown(Path(folder, "limen"), user)
    words = (
        f"--no-defaults --bind-address=127.0.0.1 --port={port} --socket=socket --skip-grant-tables "
        "--character-set-server=utf8mb4 --skip-innodb --default-storage-engine=MyISAM"
    )
    program = shutil.which("mariadbd") or "/usr/sbin/mariadbd"
    server = subprocess.Popen(
        [program, *words.split(), f"--datadir={folder}"], user=user, cwd=folder
    )
    stack.callback(_stop, server, signal.SIGTERM)
    return _once_up(server, pymysql, host="127.0.0.1", port=port, user="limen", database="limen")


@contextmanager
def _room(unprivileged):
    """Yield a server's folder, user and port. Neither server will run as root."""
    user = unprivileged if os.getuid() == 0 else None
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        yield folder, user, port


def _once_up(server, driver, **address):
    for _attempt in range(600):
        try:
            return driver.connect(**address)
        except driver.OperationalError:
            assert server.poll() is None, "the server stopped"
            time.sleep(0.1)
    raise TimeoutError


def _stop(server, how):
    server.send_signal(how)
    server.wait()
