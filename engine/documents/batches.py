"""Checking a new batch against an analysis, which stays as it is."""

from dataclasses import replace
from pathlib import Path

from ..analysis.results import Results
from ..base.progress import Progress, silent
from ..reading.options import ReadOptions
from ..reading.table import Table
from ..sections.batch.drift import Drift
from .opening import Document, Request
from .saved import read_saved
from .saving import as_saved


def check_batch(
    analysis: Document | Path,
    batch: Path | Table,
    options: ReadOptions,
    progress: Progress = silent,
) -> list[Drift]:
    """Return each model's drift, even on another scale. May raise a `Question` about the batch."""
    results = Results(progress)
    saved = read_saved(analysis) if isinstance(analysis, Path) else as_saved(analysis, results)
    request = Request(analysis if isinstance(analysis, Path) else None, options, other_data=batch)
    document = request.read(saved, progress)
    return [replace(drift, mismatches=document.mismatches) for drift in document.drifts(results)]
