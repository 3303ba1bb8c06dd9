"""Reading a study's tables in turn, stopping at the first about which there is a doubt."""

from dataclasses import replace

from ..base.files import sha256_of
from ..base.progress import Progress, silent
from ..base.translation import _
from ..dataset.overlap import reuses_tuning_rows
from ..metrics.scales import ScoreScale
from ..reading.ambiguities import Ambiguity, Answer, Question
from ..reading.interpret import Reading
from ..reading.options import ReadOptions
from ..reading.unlabelled import IGNORE
from .corrections import with_tables_of_corrections
from .saved import Saved
from .sources import AmbiguousTable, Source, Sources, Unread, loaded, read_beside, read_or_counted
from .study import Study, added_id
from .unlabelled import with_unlabelled_settled


def read_study(sources: Sources, progress: Progress = silent) -> Study:
    """Read every table and combine them. May raise `AmbiguousTable`.

    A saved analysis of unchanged files keeps its reading, whatever newer checks would make of it.
    """
    saved = sources.saved
    try:
        study = _read_tables(sources, progress)
    except AmbiguousTable as asked:
        if not (saved and _is_unchanged(saved)):
            raise
        if asked.ambiguities[0].field == "unlabelled" and not saved.main.choices.unlabelled:
            return read_study(_answered(sources, IGNORE), progress)
        for ambiguity in asked.ambiguities:
            if ambiguity.field == "horizon" and not saved.main.choices.follow_up:
                return read_study(_answered(sources, *ambiguity.ready), progress)
    else:
        if not (saved and _reads_otherwise(saved, study) and _is_unchanged(saved)):
            return study
    return _read_tables(_as_saved(sources, saved), progress)


def _answered(sources: Sources, answer: Answer) -> Sources:
    """Return a saved analysis's sources with the answer that keeps them as they were judged."""
    assert isinstance(sources.main, Unread) and sources.main.choices and sources.saved
    choices = answer.applied_to(sources.main.choices)
    saved = replace(sources.saved, main=replace(sources.saved.main, choices=choices))
    return replace(sources, main=replace(sources.main, choices=choices), saved=saved)


def _is_unchanged(saved: Saved) -> bool:
    return all(sha256_of(path) == digest for path, digest in saved.files.items())


def _reads_otherwise(saved: Saved, study: Study) -> bool:
    scales = {model.id: model.scale for model in saved.models if model.scale}
    has_new_split = study.main.schema.split and not saved.main.choices.split_column
    has_new_scale = any(scales.get(m.id, m.scale) != m.scale for m in study.dataset.models)
    has_new_class = saved.classes and set(study.dataset.classes) - set(saved.classes)
    return bool(has_new_split or has_new_scale or has_new_class)


def _as_saved(sources: Sources, saved: Saved) -> Sources:
    """Return the sources with no search for a design, and with raw scores staying raw."""
    raw = [
        f"{name}=raw"
        for model in saved.models
        if model.source and model.source.scores and not model.source.inputs
        if model.scale is ScoreScale.RAW
        for name in (model.id, *(column.name for column in model.source.scores[:1]))
    ]

    def pinned(source: Source) -> Source:
        assert isinstance(source, Unread) and source.choices
        scales = tuple(dict.fromkeys((*source.choices.scales, *raw)))
        copies = source.choices.copies or "keep"
        choices = replace(source.choices, pool=True, copies=copies, scales=scales, patterns=())
        return replace(source, choices=choices)

    test = sources.test and pinned(sources.test)
    added = tuple(map(pinned, sources.added))
    return replace(sources, main=pinned(sources.main), test=test, added=added, saved=None)


def _read_tables(sources: Sources, progress: Progress) -> Study:
    given = sources.main.choices or ReadOptions()
    added = [loaded(source, given, progress) for source in sources.added]
    main = read_or_counted(sources, added, progress)
    done = replace(sources, main=main, added=tuple(added), saved=None)
    if main.built is None:
        raise AmbiguousTable(main, main.beside, lambda answer: replace(done, main=answer))
    if sources.test or added or given.shared_rows or given.per_cluster:
        main.built.check_has_rows()
    test = None
    if sources.test:
        like_main = replace(main.settled, split_column=None)
        test = read_beside(loaded(sources.test, given, progress), main, like_main, progress)
        if test.built is None:
            raise AmbiguousTable(test, main.schema, lambda answer: replace(done, test=answer))
    # An added table brings models, not a design or weights.
    inherited = replace(
        main.choices.without_design(), label=main.schema.label, weight=None, count=None
    )
    inherited = replace(inherited, follow_up=None, horizon=None)
    if isinstance(sources.main, Unread) and sources.main.choices:
        named = sources.main.choices
        inherited = replace(inherited, scores=named.scores, predictions=named.predictions)
    else:
        inherited = replace(inherited, scores=(), predictions=(), score_of=None, class_order=())
    readings: list[Reading] = []
    for source in added:
        readings.append(read_beside(source, main, inherited, progress))
        if readings[-1].built is None:
            raise _ambiguous_addition(replace(done, test=test), main, readings)
    study = Study.of(main, test, readings)
    done = replace(done, test=test, added=tuple(readings))
    _check_test_rows(study, done)
    study = with_tables_of_corrections(study, sources.corrections, progress)
    try:
        study = replace(study, dataset=with_unlabelled_settled(study, progress))
    except Question as raised:
        raise _asked_of(done, study.main, raised.ambiguities) from None
    return study.combined(progress)


def _check_test_rows(study: Study, done: Sources) -> None:
    reading = study.test or study.main
    if reading.choices.copies == "keep" or not reuses_tuning_rows(study.dataset):
        return
    text = _(
        "Many test rows of {name} are the same as the rows for tuning, so they are no fair test "
        "of a threshold or a calibrator. Use other test rows, or keep these.",
        name=reading.table.name,
    )
    raise _asked_of(done, reading, (Ambiguity(text, (Answer("copies", "keep"),)),))


def _asked_of(
    sources: Sources, reading: Reading, ambiguities: tuple[Ambiguity, ...]
) -> AmbiguousTable:
    """Return questions that only the whole study raised, as those of one of its tables."""
    schema = replace(reading.schema, ambiguities=ambiguities)
    asked = replace(reading, schema=schema, built=None)
    if reading is sources.test and isinstance(sources.main, Reading):
        return AmbiguousTable(
            asked, sources.main.schema, lambda answer: replace(sources, test=answer)
        )
    return AmbiguousTable(asked, None, lambda answer: replace(sources, main=answer))


def _ambiguous_addition(sources: Sources, main: Reading, readings: list[Reading]) -> AmbiguousTable:
    *settled, doubtful = readings

    def with_answer(answer: Reading) -> Sources:
        return replace(sources, added=(*settled, answer, *sources.added[len(readings) :]))

    return AmbiguousTable(
        doubtful, main.schema, with_answer, lambda model_id: added_id(len(settled), model_id)
    )
