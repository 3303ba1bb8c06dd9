"""Writing an analysis, with a copy of any table that has no lasting file of its own."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

import polars as pl

from ..analysis.analysis import Analysis
from ..analysis.decider import DECISION, PROBABILITY
from ..analysis.results import Results
from ..base.examples import DATA
from ..base.files import check_destination, file_stamp, has_changed, sha256_of, write_atomic
from ..reading.interpret import Reading
from ..reading.table import Table
from ..sections.batch.summary import outline_of, summary_of
from ..sections.exports import write_table
from ..training import hyperplanes
from .corrections import write_corrections
from .opening import Document
from .private_columns import private_columns, without
from .revisiting import fingerprint_of, formula_fingerprint
from .saved import FORMAT, Saved, SavedTable
from .saved_models import SavedModel
from .study import Study


def save(
    document: Document,
    path: Path,
    results: Results | None = None,
    is_draft: bool = False,
    is_discreet: bool = False,
) -> Study:
    """Write the analysis, and return the study as it refers to any copies that were made.

    A draft is written often, so its summaries have neither segments nor metrics. A discreet
    copy lacks the `private_columns`, which suits data that its owner still has elsewhere.
    """
    study = document.study
    check_destination(path, study.inputs)

    def on_disk(reading: Reading) -> Reading:
        if _is_lasting(reading):
            return reading
        return _copied(reading, path, private_columns(document, reading) if is_discreet else [])

    study = replace(
        study,
        main=on_disk(_with_counts(study)),
        test=study.test and on_disk(study.test),
        added=tuple(map(on_disk, study.added)),
        copied_from=tuple(dict.fromkeys(study.inputs)),
    )
    results = None if is_draft else results or Results()
    saved = as_saved(replace(document, study=study), results, sha256_of)
    write_corrections(study, study.dataset.corrections, path)
    write_atomic(path, saved.encoded(path.resolve().parent), study.inputs)
    return study


def as_saved(
    document: Document, results: Results | None, digest: Callable[[Path], str] = lambda _path: ""
) -> Saved:
    """Return the analysis as the file lays it out. With no `digest`, it needs no file to exist."""
    study, analysis, settings = document.study, document.analysis, document.analysis.settings

    def saved_table(reading: Reading) -> SavedTable:
        path, second = reading.table.path or Path(reading.table.name), reading.settled.second_file
        return SavedTable(path, digest(path), reading.settled, digest(second) if second else None)

    models = (
        replace(
            saved_model(study, shown),
            trace=fingerprint_of(shown.dataset, shown.decision, shown.model),
            summary=summary_of(shown, results) if results else outline_of(shown),
            formula_trace=formula_fingerprint(study, shown.sample.model),
        )
        for shown in analysis.each_model()
    )
    return Saved(
        FORMAT,
        saved_table(study.main),
        tuple(models),
        saved_table(study.test) if study.test else None,
        tuple(map(saved_table, study.added)),
        analysis.model,
        settings.conditions,
        settings.subset,
        settings.partial_fpr,
        settings.at_fpr,
        taken_names=taken_names(study),
        has_corrections=bool(study.dataset.corrections),
        slices=settings.view.slices if settings.view.slices.columns else None,
    ).with_targets(analysis.decision)


def saved_model(study: Study, analysis: Analysis) -> SavedModel:
    """Return the decision of the model in view, as the file lays it out."""
    model, dataset, decision = analysis.sample.model, analysis.dataset, analysis.decision
    policies = analysis.model_policies.among(dataset.classes)
    by_target = {name: SavedModel.of(name, policy) for name, policy in policies.by_target.items()}
    main = by_target.pop(decision.main_target)
    source, selects_rows = study.source_of(analysis.model), study.main.choices.abstentions == "skip"
    if model.confidence is not None and not (policies.abstaining or selects_rows):
        source = replace(source, scores=(), is_percent_confidence=False)  # new rows need none
    return replace(
        main.with_all_classes(policies, decision.is_by_top_score),
        name=model.name_for(dataset.classes.index(decision.main_target)),
        id=model.id,
        source=source,
        others=tuple(by_target.values()),
    )


def taken_names(study: Study) -> tuple[str, ...]:
    names = (name for reading in study.readings for name in reading.table.headings.values())
    ours = (name for name in names if name.casefold().startswith((DECISION, PROBABILITY, "limen_")))
    return tuple(dict.fromkeys(ours))


def _with_counts(study: Study) -> Reading:
    """Return the main reading. If its rows were counted and are in no file, it holds the counts."""
    main, table = study.main, study.main.table
    if table.scan is None or (table.path and not has_changed(table.path, table.stamp)):
        return main
    counts = Table.of(study.dataset.columns.frame, table.name)
    return replace(main, as_read=counts, table=counts, choices=replace(main.choices, grid=False))


def _is_lasting(reading: Reading) -> bool:
    return all(
        table.path
        and not table.path.is_relative_to(DATA)
        and not has_changed(table.path, table.stamp)
        for table in filter(None, (reading.table, reading.table.labels_from))
    )


def _copied(reading: Reading, beside: Path, private: list[str]) -> Reading:
    frame = without(reading.table.frame, private, reading)
    # Never over an older copy: the older analysis must stay whole if this save fails.
    names = (f"{beside.stem}.predictions{'' if n == 1 else f'-{n}'}.parquet" for n in count(1))
    paths = map(beside.absolute().with_name, names)
    path = next(path for path in paths if not path.exists() or _holds(path, frame))
    if not path.exists():
        write_table(frame, path)
    hyperplanes.save_beside(path, reading.table.name)
    table = replace(
        reading.table, path=path, stamp=file_stamp(path), labels_from=None, joined={}, sheets=()
    )
    choices = replace(reading.settled, labels_file=None, negatives_file=None, sheet=None)
    # Rows that only those columns told apart are no copies.
    if private and choices.copies == "once":
        choices = replace(choices, copies="keep")
    return replace(reading, as_read=table, table=table, choices=choices)


def _holds(path: Path, frame: pl.DataFrame) -> bool:
    """Whether a file is a copy of the frame already, as when a script is run again."""
    with suppress(OSError, pl.exceptions.PolarsError), path.open("rb") as file:
        copy = pl.read_parquet(file)
        return copy.schema == frame.schema and copy.equals(frame)
    return False
