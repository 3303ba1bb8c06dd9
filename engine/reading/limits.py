"""What Limen refuses to open. Each limit is far above real use, and is checked early."""

from contextlib import suppress
from pathlib import Path

from ..base import display
from ..base.errors import Problem
from ..base.translation import N_, _, ngettext
from .ambiguities import question

MOST_ROWS = 500_000_000
MOST_COLUMNS = 20_000
MOST_CELL_CHARACTERS = 1_000_000
MOST_CLASSES = 2_000
MOST_LABELS = 2_000
MOST_MODELS = 20
MOST_INFLATION = 200
"""How many times its own size an archive may unpack to, once past `_SMALL` bytes."""
_SMALL = 128 << 20
_MOST_BLANKS = 10_000_000
_MEMBERSHIP, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
_COUNTERS = {
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),  # version 1
    "": ("memory.max", "memory.current", ""),
}

_ADVICE = N_("The grid option counts the rows of Parquet, Feather or CSV without holding them.")


class TooLarge(Problem):
    """A table's rows do not fit in memory."""


def available_memory() -> int:
    """Return the free bytes: the least of the machine's and of each of Linux's control groups."""
    import psutil  # most files are too small to be worth its import

    rooms: list[int] = [psutil.virtual_memory().available]
    with suppress(OSError, ValueError):  # only Linux has these files
        for line in _MEMBERSHIP.read_text(encoding="utf-8").splitlines():
            _number, controllers, group = line.split(":", 2)
            if counters := _COUNTERS.get(controllers):
                # A container's own group is the root, and the limits of a job's ancestors hold.
                for level in (path := Path(group.lstrip("/")), *path.parents):
                    with suppress(OSError, ValueError):  # no limit is no file, or the word "max"
                        rooms.append(_room_in(_GROUPS / controllers / level, *counters))
    return min(rooms)


def _room_in(group: Path, limit: str, usage: str, prefix: str) -> int:
    """Cached files count as used, but give way when memory is wanted."""
    stat = dict(line.split() for line in (group / "memory.stat").read_text("ascii").splitlines())
    cache = sum(int(stat.get(f"{prefix}{kind}_file", 0)) for kind in ("active", "inactive"))
    used = max(0, int((group / usage).read_bytes()) - cache)
    return max(0, int((group / limit).read_bytes()) - used)


def check_memory(needed: float, name: str) -> None:
    if needed < _SMALL:
        return
    available = available_memory()
    if needed > available:
        raise TooLarge(
            _(
                "{name} needs about {needed} GB of memory and {free} GB is free. {advice}",
                name=name,
                needed=display.localised(f"{needed / 1e9:,.1f}"),
                free=display.localised(f"{available / 1e9:,.1f}"),
                advice=_(_ADVICE),
            )
        )


def check_shape(
    rows: float, columns: int, name: str, text_bytes: int = 0, only_sorts: bool = False
) -> None:
    """Refuse a table that is too large. One that `only_sorts` keeps no column row by row."""
    if columns > MOST_COLUMNS:
        raise Problem(
            ngettext(
                "{name} has {count} column, and the limit is {limit}.",
                "{name} has {count} columns, and the limit is {limit}.",
                columns,
                name=name,
                count=display.count(columns),
                limit=display.count(MOST_COLUMNS),
            )
        )
    if rows > MOST_ROWS:
        raise TooLarge(
            _(
                "{name} has more rows than the limit of {limit}. {advice}",
                name=name,
                limit=display.count(MOST_ROWS),
                advice=_(_ADVICE),
            )
        )
    row_bytes = 8 + 8 * columns if only_sorts else 48 + 16 * columns
    check_memory(rows * row_bytes + text_bytes, name)


def check_labels(count: int, name: str) -> None:
    if count > MOST_LABELS:
        raise Problem(
            _(
                "“{name}” has more than {limit} labels, which is the limit. Keep the commonest, or "
                "judge them in several files.",
                name=name,
                limit=display.count(MOST_LABELS),
            )
        )


def check_models(count: int) -> None:
    if count > MOST_MODELS:
        text = _(
            "There are {count} models here, and the limit is {limit}.",
            count=display.count(count),
            limit=MOST_MODELS,
        )
        raise question(text, "scores")


def is_too_sparse(rows: int, columns: int, filled: int) -> bool:
    """Whether a few values would take the memory of a huge table, since blanks take as much."""
    return rows * columns > max(_MOST_BLANKS, 20 * filled)


def check_density(rows: int, columns: int, filled: int, name: str) -> None:
    if is_too_sparse(rows, columns, filled):
        raise Problem(
            _(
                "{name} has about {columns} different keys over {rows} rows, and each would be a "
                "column that is almost empty. Save it with only the keys that its rows share.",
                name=name,
                columns=display.count(columns),
                rows=display.count(rows),
            )
        )


def check_unpacked(packed: int, unpacked: int, name: str) -> None:
    if unpacked > max(_SMALL, MOST_INFLATION * packed):
        raise Problem(
            _(
                "{name} unpacks to over {limit} times its size, which is the limit for an "
                "archive. If it really is a table of predictions, unpack it first.",
                name=name,
                limit=MOST_INFLATION,
            )
        )
    check_memory(2 * unpacked, name)


def cell_too_long(name: str) -> Problem:
    return Problem(
        _(
            "{name} has a cell longer than the limit, {limit} characters.",
            name=name,
            limit=display.count(MOST_CELL_CHARACTERS),
        )
    )
