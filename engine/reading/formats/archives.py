"""Unpack gzip and zip archives, within limits on their size."""

import gzip
import lzma
import re
import zipfile
import zlib
from io import BytesIO
from pathlib import PurePosixPath

from ...base import display
from ...base.errors import Problem
from ...base.progress import Progress
from ...base.translation import _
from .. import limits

_UNPACKING = zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError
_DAMAGE = *_UNPACKING, RuntimeError, ValueError, IndexError
_CHUNK_BYTES = 8 << 20
_TABLE_ENDINGS = ".csv .tsv .json .jsonl .ndjson .arff .parquet .feather .xlsx .npy".split()


def gunzipped(data: bytes, name: str, progress: Progress) -> bytes:
    chunks: list[bytes] = []
    try:
        with gzip.open(packed := BytesIO(data)) as file:
            while chunk := file.read(_CHUNK_BYTES):
                chunks.append(chunk)
                limits.check_unpacked(packed.tell(), len(chunks) * _CHUNK_BYTES, name)
                progress(_("Unpacking {name}", name=name), packed.tell() / len(data))
    except _UNPACKING as error:
        raise Problem(
            _("{name} is a damaged or unfinished gzip archive: {cause}.", name=name, cause=error)
        ) from error
    return b"".join(chunks)


def unzipped(data: bytes, name: str) -> dict[str, bytes]:
    """Return each file's bytes by its path, less the files that macOS adds."""
    try:
        with zipfile.ZipFile(BytesIO(data)) as archive:
            parts = [p for p in archive.infolist() if not re.match(r"__MACOSX/|.*/$", p.filename)]
            limits.check_unpacked(len(data), sum(part.file_size for part in parts), name)
            # Each is read no further than the size that was checked.
            return {part.filename: archive.open(part).read(part.file_size) for part in parts}
    except _DAMAGE as error:
        text = _(
            "{name} is not a workbook or an archive that can be read: it is damaged, or has a "
            "password.",
            name=name,
        )
        raise Problem(text) from error


def only_table(files: dict[str, bytes], name: str) -> bytes:
    shown = [path for path in files if not PurePosixPath(path).name.startswith(".")]
    tables = [path for path in shown if PurePosixPath(path).suffix.lower() in _TABLE_ENDINGS]
    tables = tables or shown
    if not tables:
        raise Problem(_("{name} is empty.", name=name))
    if len(tables) > 1:
        raise Problem(
            _(
                "{name} holds several files: {files}. Unpack it, and open the one that you mean.",
                name=name,
                files=display.listing(tables),
            )
        )
    return files[tables[0]]
