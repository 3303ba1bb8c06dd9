"""How much more memory this process can take, on its machine and in its container."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

_PROCESS = Path("/proc/self")


class _Accounts(NamedTuple):
    """The names of the memory counters in one version of Linux's control groups."""

    limit: str
    usage: str
    cache: tuple[str, str]
    """Keys of memory.stat. Cached files count as used, but give way when memory is wanted."""


_V1 = _Accounts(
    "memory.limit_in_bytes", "memory.usage_in_bytes", ("total_active_file", "total_inactive_file")
)
_V2 = _Accounts("memory.max", "memory.current", ("active_file", "inactive_file"))


def available_memory() -> int:
    """Return the free bytes: the least of the machine's and of each control group's limit."""
    import psutil  # most files are too small to be worth its import

    rooms: list[int] = [psutil.virtual_memory().available]
    with suppress(OSError, ValueError):  # only Linux has these files
        for group, accounts in _control_groups():
            with suppress(OSError, ValueError):  # no limit is no file, or the word "max"
                rooms.append(_room_in(group, accounts))
    return min(rooms)


def _control_groups() -> Iterator[tuple[Path, _Accounts]]:
    """Yield this process's control group and its ancestors, since each one's limit holds."""
    paths = {}
    for line in _lines(_PROCESS / "cgroup"):
        _number, controllers, path = line.split(":", 2)
        if "memory" in controllers.split(","):
            paths[_V1] = PurePosixPath(path)
        elif not controllers:
            paths[_V2] = PurePosixPath(path)
    for line in _lines(_PROCESS / "mountinfo"):
        mount_fields, _dash, system = line.partition(" - ")
        accounts = {"cgroup": _V1, "cgroup2": _V2}.get(system.partition(" ")[0])
        if accounts is None or accounts not in paths:
            continue
        # A container's own group is often the root of its mount.
        root, mount = mount_fields.split()[3:5]
        group = paths[accounts]
        below = group.relative_to(root) if group.is_relative_to(root) else PurePosixPath()
        for level in (below, *below.parents):
            yield Path(mount, level), accounts


def _room_in(group: Path, accounts: _Accounts) -> int:
    limit = int((group / accounts.limit).read_bytes())
    used = int((group / accounts.usage).read_bytes())
    with suppress(OSError):
        counters = dict(line.split() for line in _lines(group / "memory.stat"))
        used -= sum(int(counters.get(key, 0)) for key in accounts.cache)
    return max(0, limit - max(0, used))


def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8", errors="surrogateescape").splitlines()
