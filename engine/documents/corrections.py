"""A study's corrections: reading them, changing them, and their file beside the analysis."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal

from ..analysis.analysis import Analysis
from ..analysis.settings import Settings
from ..base.errors import Problem
from ..base.progress import Progress
from ..base.translation import _
from ..dataset.dataset import Corrections
from ..reading.ambiguities import Question
from ..reading.corrections import corrections_table, read_corrections, with_corrections
from ..reading.formats.files import read_table
from ..reading.table import Table
from ..sections.corrections import describe_skipped
from ..sections.exports import write_table
from ..sections.unlabelled.draw import draw_rows
from .study import Study
from .unlabelled import drawn_strata, with_unlabelled_settled

_ENDING = ".limen.labels.csv"


def corrections_path(analysis: Path) -> Path:
    return analysis.with_name(analysis.stem + _ENDING)


def write_corrections(study: Study, corrections: Corrections, analysis: Path) -> None:
    """Write the file beside an analysis. With no corrections, an earlier one is set aside."""
    path = corrections_path(analysis)
    if corrections:
        write_table(corrections_table(study.dataset, corrections), path, study.inputs)
    elif path.exists():
        write_table(read_table(path).frame, path.with_suffix(".old.csv"), study.inputs)
        path.unlink()


def can_correct(study: Study) -> bool:
    has_counts = any(reading.dataset.sampling.is_counted for reading in study.of_rows)
    return not (has_counts or study.dataset.follow_up or study.dataset.merging)


def _check_can_correct(study: Study) -> None:
    if not can_correct(study):
        raise Problem(_("Merged records, counts of cases and follow-up take no corrections."))


def with_tables_of_corrections(
    study: Study, sources: Iterable[Table | Path], progress: Progress
) -> Study:
    """Return the study with each table's labels over those that it has. A blank undoes none."""
    for source in sources:
        _check_can_correct(study)
        table = read_table(source, progress=progress) if isinstance(source, Path) else source
        dataset, old = study.dataset, study.dataset.corrections
        new = read_corrections(table, dataset.uncorrected or dataset)
        merged = {**old, **{row: new[row] for row in new if new[row].is_given or row not in old}}
        inputs = [table.path] if table.path and not table.name.endswith(_ENDING) else []
        copied_from = (*study.copied_from, *inputs)
        study = replace(study, dataset=with_corrections(dataset, merged), copied_from=copied_from)
    return study


def corrected(study: Study, corrections: Corrections, progress: Progress) -> Study:
    """Return the study with these corrections. Drawn labels give an estimate as soon as they can.

    Until they can, the labelled rows are judged alone: no question may stand in a label's way.
    """
    study = replace(study, dataset=with_corrections(study.dataset, corrections))
    return _estimated_if_possible(study, progress).combined(progress)


def _estimated_if_possible(study: Study, progress: Progress) -> Study:
    corrections = study.dataset.corrections
    if study.main.choices.unlabelled != "ignore":
        with suppress(Question):
            return replace(study, dataset=with_unlabelled_settled(study, progress))
    if drawn_strata(corrections) and not describe_skipped(corrections):
        with suppress(Question):
            return _answered(study, "estimate", progress)
    return _answered(study, "ignore", progress)


def checked_draw(
    study: Study, settings: Settings, old: Corrections, budget: int, progress: Progress
) -> Corrections:
    """Return the corrections with a new draw in place of any blanks, unless it would be in vain."""
    _check_can_correct(study)
    given = {row: entry for row, entry in old.items() if entry.is_given}
    dataset = with_corrections(study.dataset, given)
    draw = draw_rows(Analysis.of(dataset, settings, None, progress), budget)
    # Whether there is an estimate depends on which rows have labels, and not on what those say.
    filled = with_corrections(dataset, {**given, **draw.blanks(dataset, 0)})
    _answered(replace(study, dataset=filled), "estimate", progress)
    return {**given, **draw.blanks(dataset)}


def _answered(study: Study, answer: Literal["estimate", "ignore"], progress: Progress) -> Study:
    """Return the study with that answer on its unlabelled rows. May raise a `Question`."""
    choices = replace(study.main.choices, unlabelled=answer)
    if choices != study.main.choices:
        study = replace(study, main=replace(study.main, choices=choices))
    return replace(study, dataset=with_unlabelled_settled(study, progress))
