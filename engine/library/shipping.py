"""Applying an analysis to new rows, or writing it as code."""

import warnings
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from ..analysis.results import Results
from ..base.errors import Problem
from ..base.translation import _
from ..codegen.dialects import find_dialect
from ..dataset.expected_saving import savings_in
from ..documents.opening import Request
from ..documents.saving import as_saved
from ..documents.shipping import OtherScale, Shipment, WhichModel, model_index
from ..reading.ambiguities import Question
from ..reading.table import Table
from ..reports.report import Report
from ..sections.batch.section import describe_warnings
from ..sections.section import ReportOptions
from .analysis import Analysis
from .frames import Data, Location, as_frame, is_table, like
from .studies import as_choices, in_keywords


def apply(
    analysis: Analysis | Location,
    data: Data,
    *,
    model: str | None = None,
    out: Location | None = None,
    stream: bool = False,
    trust_scale: bool = False,
    **choices: Any,
) -> Any:
    """Decide new rows by an analysis, as `limen apply` does.

    The rows need no labels, and the data that the analysis was made on need not exist any more.

    Parameters
    ----------
    analysis
        An `Analysis`, or the path of a `.limen` file.
    data
        A path, a frame or a mapping, as in `load`; or an array, for an analysis of arrays.
        It is never changed.
    model
        Which of several models, unless `of_model` or `rank_by` has chosen one.
    out
        A `.csv`, `.tsv`, `.csv.gz`, `.parquet`, `.jsonl` or `.xlsx` file to write the result to.
    stream
        Whether only to write `out` and return nothing, so that a file of any size fits in memory.
    trust_scale
        Whether to go on though the scores seem to be on another scale than the analysis's.
    **choices
        `scores` and `predictions` where the columns have other names now; and `sheet`,
        `separator`, `encoding`, `decimal` and `skip_bad_rows`, as in `load`.

    Returns
    -------
    Every row, in order, with a `decision`: a class, `"review"`, or nothing if the row has no
    score. It holds integers or booleans if the classes are, and no row can go to review. With a
    calibrator there is a `probability` too, of the positive class or else of the top one. A name
    that is taken, by a column or by a class, gets `limen_` before it. The result is a pandas frame
    or an Arrow table if `data` is one, and otherwise a Polars frame.

    Raises
    ------
    Problem
        If a column is missing, a cell is not a score, or the scores are on another scale.

    Examples
    --------
    >>> from limen.engine import apply
    >>> from limen.engine.base.examples import DATA
    >>> saved = DATA / "stories/made-up-login.limen"
    >>> apply(saved, {"similarity": [0.1, 0.5, 0.9, None]})["decision"].to_list()
    ['impostor', 'review', 'genuine', None]
    """
    shipment, options = _shipment(analysis, model), as_choices(choices)
    new = _rows(data)
    try:
        if out is not None:
            frame, applied = None, shipment.write(new, Path(out), options, trust_scale)
        if out is None or not stream:
            frame, applied = shipment.apply(new, options, trust_scale)
    except Question as asked:
        raise in_keywords(asked) from None
    except OtherScale as problem:
        advice = _("To go on regardless, add {option}.", option="trust_scale=True")
        raise OtherScale(f"{problem} {advice}") from None
    if text := " ".join(describe_warnings(applied.drift) if applied.drift else applied.advice):
        warnings.warn(text, stacklevel=2)
    return None if frame is None else like(data, frame, frame.width - len(applied.added))


def check_batch(analysis: Analysis | Location, data: Data, **choices: Any) -> dict[str, Any]:
    """Compare a new batch with an analysis, as `limen report --data` does.

    The arguments are as in `apply`, and `choices` as in `load`. Returns what `summarise` does, with
    a `drift` in each model; a metric that lacks labels is `None`. Raises `Problem` if a column is
    missing, or the scores are on another scale.

    Examples
    --------
    >>> from limen.engine import check_batch
    >>> from limen.engine.base.examples import DATA
    >>> saved = DATA / "stories/made-up-login.limen"
    >>> [model] = check_batch(saved, {"similarity": [0.1, 0.2, 0.9, 0.3]})["models"]
    >>> model["flagged_share"], model["recall"], model["drift"]["shifted"]
    (0.25, None, False)
    """
    request, results = Request(None, as_choices(choices), other_data=_rows(data)), Results()
    try:
        if isinstance(analysis, Analysis):
            document = request.open(saved=as_saved(analysis.document, Results()))
        else:
            document = replace(request, source=Path(analysis)).open()
    except Question as asked:
        raise in_keywords(asked) from None
    options = ReportOptions(drifts=list(document.drifts(results)))
    return Report(document.analysis, results, options).summary()


def _rows(data: Data) -> Path | Table:
    if isinstance(data, str | PathLike):
        return Path(data)
    is_array = hasattr(data, "__len__") and not is_table(data)  # which `load` calls "score"
    return Table.of(as_frame({"score": data} if is_array else data), _("data"))


def as_sql(
    analysis: Analysis | Location,
    *,
    model: str | None = None,
    dialect: str | None = None,
    backticks: bool = False,
) -> str:
    """An analysis's decision as one query, for use without Limen.

    Parameters
    ----------
    analysis, model
        As in `apply`.
    dialect
        `"postgresql"`, `"mysql"`, `"sqlite"`, `"duckdb"`, `"snowflake"`, `"bigquery"`, `"spark"`,
        or by default `"ansi"`, which runs in PostgreSQL, SQLite and DuckDB.
    backticks
        With no dialect, write only what Spark, BigQuery and MySQL have in common.

    Returns
    -------
    A `SELECT` from a table `predictions`, which adds the columns that `apply` does.

    Examples
    --------
    >>> from limen.engine import analyse, as_sql
    >>> as_sql(analyse([0, 1], [0.2, 0.8]), dialect="sqlite").split()[-4:]
    ['FROM', 'predictions', 'AS', 't']
    """
    return _shipment(analysis, model).as_sql(find_dialect(dialect, backticks))


def as_python(analysis: Analysis | Location, *, model: str | None = None) -> str:
    """An analysis's decision as Python that needs only the standard library.

    It defines `decide(row)`, and with a calibrator `probability(row)`. A row is anything that gives
    a cell by its column's name. `analysis` and `model` are as in `apply`.

    Examples
    --------
    >>> from limen.engine import analyse, as_python
    >>> module = {}
    >>> exec(as_python(analyse([0, 1], [0.2, 0.8], threshold=0.4)), module)
    >>> module["decide"]({"score": 0.45})
    1
    """
    return _shipment(analysis, model).as_python()


def _shipment(analysis: Analysis | Location, model: str | None) -> Shipment:
    if not isinstance(analysis, Analysis | str | PathLike):
        raise Problem(_("That is not an analysis. Make one with analyse()."))
    try:
        if not isinstance(analysis, Analysis):
            return Shipment.read(Path(analysis), model)
        is_only_saving = savings_in(analysis.dataset) == [analysis.sample.model.saving]
        if model is not None or not (analysis.is_model_chosen or is_only_saving):
            analysis = analysis.of_model(model_index(model, analysis.evaluation.model_names))
        return Shipment.of(analysis.document)
    except WhichModel as problem:
        raise WhichModel(f"{problem} {_('Answer with {option}.', option='model=…')}") from None
