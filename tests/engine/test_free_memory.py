"""The memory check inside a container, on made-up copies of Linux's files."""

from types import SimpleNamespace

import pytest

from engine.base.errors import Problem
from engine.reading import limits

GB = 10**9
MACHINE = 64 * GB


def v1(limit, used, cache=0):
    stat = f"inactive_file 1\ntotal_inactive_file {cache}\ntotal_active_file 0\n"
    return {"memory.limit_in_bytes": limit, "memory.usage_in_bytes": used, "memory.stat": stat}


def v2(limit, used, cache=0):
    stat = f"anon 5\nactive_file {cache // 2}\ninactive_file {cache // 2}\n"
    return {"memory.max": limit, "memory.current": used, "memory.stat": stat}


@pytest.fixture
def container(tmp_path, monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=MACHINE))
    monkeypatch.setattr(limits, "_MEMBERSHIP", tmp_path / "cgroup")
    monkeypatch.setattr(limits, "_GROUPS", tmp_path / "groups")

    def enter(membership, groups):
        controller = "memory" if ":memory:" in membership else ""
        (tmp_path / "cgroup").write_text(f"1:cpu,cpuacct:/other\n{membership}\n")
        for name, files in groups.items():
            (folder := tmp_path / "groups" / controller / name).mkdir(parents=True, exist_ok=True)
            for file, content in files.items():
                (folder / file).write_text(f"{content}")

    return enter


@pytest.mark.parametrize(
    ("membership", "groups", "expected"),
    [
        ("0::/", {"": v2(4 * GB, GB)}, 3 * GB),
        ("0::/", {"": v2("max\n", GB)}, MACHINE),
        ("0::/", {"": v2(4 * GB, 4 * GB, cache=2 * GB)}, 2 * GB),
        ("0::/", {"": v2(4 * GB, 5 * GB)}, 0),
        ("0::/", {"": v2(100 * GB, GB)}, MACHINE),
        ("0::/pod/job", {"pod": v2(8 * GB, 7 * GB), "pod/job": v2(4 * GB, GB)}, GB),
        ("0::/pod/job", {"pod": v2(8 * GB, 6 * GB), "pod/job": v2("max", GB)}, 2 * GB),
        ("4:memory:/docker/a", {"": v1(2 * GB, 2 * GB, cache=GB)}, GB),
        (
            "4:memory:/slurm/job",
            {"": v1(2**63 - 4096, GB), "slurm/job": v1(3 * GB, 0)},
            3 * GB,
        ),
        ("nonsense", {}, MACHINE),
    ],
)
def test_the_tightest_limit_holds(container, membership, groups, expected):
    container(membership, groups)
    assert limits.available_memory() == expected


def test_other_systems_have_only_the_machines_figure(container):
    assert limits.available_memory() == MACHINE


def test_what_fits_the_machine_but_not_the_container_is_refused(container):
    container("0::/", {"": v2(2 * GB, GB // 2)})
    limits.check_memory(GB, "a.csv")
    with pytest.raises(Problem, match=r"3\.0 GB of memory and 1\.5 GB is free"):
        limits.check_memory(3 * GB, "a.csv")
