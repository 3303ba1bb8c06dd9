import gzip
import io
import random
import re
import zipfile
from types import SimpleNamespace

import polars as pl
import pytest

from engine.reading import limits
from tests.oracle import DATA


def zipped(name, content):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return buffer.getvalue()


UNUSABLE = {
    "is empty": b" \n\n",
    "no rows": b"label,score\n",
    "binary file": random.Random(0).randbytes(4000),
    "two columns": b"score\n0.1\n0.2\n",
    "gzip": gzip.compress(b"label,score\n" + b"1,0.5\n" * 999)[:40],
    "not a workbook": zipped("[Content_Types].xml", "Dear all"),
    "damaged": b"PAR1 and then nothing of the kind",
    "no rows left": b"label,score\n1,nan\n0,\n",
    "20,000": b",".join(b"c%d" % at for at in range(20_001)) + b"\n" + b"1," * 20_000 + b"1\n",
    "1,000,000 characters": b"label,score,text\n1,.5," + b"x" * 1_000_001 + b"\n",
    "probably an id": b"label,score\n" + b"".join(b"u%d,.5\n" % at for at in range(2001)),
}


@pytest.mark.parametrize("cause", UNUSABLE)
def test_an_unusable_file_is_refused_with_its_cause(cause, refusal, saved_as):
    assert cause in refusal(saved_as(UNUSABLE[cause]))


def test_a_missing_file_and_a_folder_of_nothing(refusal, tmp_path):
    assert "no file" in refusal(tmp_path / "gone.csv")
    assert "no Parquet parts" in refusal(tmp_path)


def test_a_wrong_column_name_lists_the_right_ones(refusal):
    assert "label, score" in refusal(DATA / "ties.csv", "--score", "nope")


def test_a_single_row_has_dashes_with_reasons(limen, saved_as):
    done = limen("report", saved_as("label,score\n1,0.7\n"))
    assert done.status == 0
    assert re.search(r"— .*There are no negative rows", done.out)


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped("xl/sheet1.xml", data)])
def test_a_small_archive_of_a_huge_table_is_refused(pack, refusal, saved_as, monkeypatch):
    monkeypatch.setattr(limits, "_SMALL", 1 << 20)
    assert "200 times its size" in refusal(saved_as(pack(b"1,0.5\n" * 3_000_000)))


def test_a_table_past_the_memory_at_hand_is_counted_or_else_refused_unread(
    report, refusal, tmp_path, monkeypatch
):
    table = pl.select(label=pl.int_range(40_000) % 2, score=0.5)
    table.write_parquet(tmp_path / "big.parquet")
    table.write_ndjson(tmp_path / "big.jsonl")
    monkeypatch.setattr(limits, "_SMALL", 1 << 19)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=1e6))
    counted = report(tmp_path / "big.parquet")
    assert counted["models"][0]["tp"] == 20_000 and "count" in " ".join(counted["notes"]).lower()
    assert "too large for memory" in refusal(tmp_path / "big.jsonl")


@pytest.mark.parametrize("seed", range(8))
def test_damaged_files_never_end_in_a_traceback(seed, limen, saved_as):
    dice = random.Random(seed)
    for path in sorted(DATA.glob("*.csv")):
        data = bytearray(path.read_bytes())
        for _ in range(dice.randint(1, 4)):
            at = dice.randrange(len(data))
            data[at : at + dice.randint(0, 3)] = dice.choices(b'\n,;"[]% e-.09\xff', k=2)
        done = limen("report", saved_as(bytes(data)))
        assert (done.status, bool(done.out), bool(done.err)) in ((0, True, False), (2, False, True))
