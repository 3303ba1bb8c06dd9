"""Applying a saved analysis to new rows, or writing it as code."""

import warnings
from os import PathLike
from pathlib import Path
from typing import Any

from ..analysis.results import Results
from ..base.errors import Problem
from ..base.translation import _
from ..codegen.dialects import find_dialect
from ..documents.opening import Request
from ..documents.shipping import OtherScale, Shipment, WhichModel
from ..reading.ambiguities import Question
from ..reading.table import Table
from ..reports.report import Report
from ..sections.batch.section import describe_warnings
from ..sections.section import ReportOptions
from .frames import Data, as_frame
from .studies import as_choices, with_keywords

Location = str | PathLike[str]
_NULLABLE = {"Int64": "Int64", "Boolean": "boolean"}
"""pandas' types that stay the same whether or not some row has no score."""


def apply(
    analysis: Location,
    data: Data,
    *,
    model: str | None = None,
    out: Location | None = None,
    trust_scale: bool = False,
    **choices: Any,
) -> Any:
    """Decide new rows by a saved analysis, as `limen apply` does.

    The rows need no labels, and the data that the analysis was made on need not exist any more.

    Parameters
    ----------
    analysis
        The path of a `.limen` file.
    data
        The path of a file or folder; or a pandas or Polars frame, or a mapping of names to
        columns. It is never changed.
    model
        Which of the analysis's models, if it has several.
    out
        A `.csv`, `.tsv`, `.csv.gz`, `.parquet`, `.jsonl` or `.xlsx` file to write the result to.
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
    if `data` is one, and otherwise a Polars frame.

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
        if out is None:
            applied = shipment.apply(new, options, trust_scale)
        else:
            applied = shipment.write(new, Path(out), options, trust_scale)
    except Question as asked:
        raise Question(*map(with_keywords, asked.ambiguities)) from None
    except OtherScale as problem:
        advice = _("To go on regardless, add {option}.", option="trust_scale=True")
        raise OtherScale(f"{problem} {advice}") from None
    if applied.drift and (text := " ".join(describe_warnings(applied.drift))):
        warnings.warn(text, stacklevel=2)
    frame, width = applied.with_types(), applied.rows.frame.width
    if hasattr(data, "assign") and hasattr(data, "index"):
        added = frame.get_columns()[width:]
        kinds = {cells.name: kind for cells in added if (kind := _NULLABLE.get(str(cells.dtype)))}
        return data.assign(**{cells.name: cells.to_numpy() for cells in added}).astype(kinds)
    return frame


def check_batch(analysis: Location, data: Data, **choices: Any) -> dict[str, Any]:
    """Compare a new batch with a saved analysis, as `limen report --data` does.

    Parameters
    ----------
    analysis
        The path of a `.limen` file. The data that it was made on need not exist any more.
    data
        The batch, with labels or without, as in `apply`.
    **choices
        Those of `load`, where the batch is written otherwise than the saved data.

    Returns
    -------
    What `summarise` does, with a `drift` in each model. A metric that lacks labels is `None`.

    Raises
    ------
    Problem
        If a column is missing, or the scores are on another scale.

    Examples
    --------
    >>> from limen.engine import check_batch
    >>> from limen.engine.base.examples import DATA
    >>> saved = DATA / "stories/made-up-login.limen"
    >>> [model] = check_batch(saved, {"similarity": [0.1, 0.2, 0.9, 0.3]})["models"]
    >>> model["flagged_share"], model["recall"], model["drift"]["shifted"]
    (0.25, None, False)
    """
    request = Request(Path(analysis), as_choices(choices), other_data=_rows(data))
    try:
        document, results = request.open(), Results()
    except Question as asked:
        raise Question(*map(with_keywords, asked.ambiguities)) from None
    options = ReportOptions(drifts=list(document.drifts(results)))
    return Report(document.analysis, results, options).summary()


def _rows(data: Data) -> Path | Table:
    return Path(data) if isinstance(data, str | PathLike) else Table.of(as_frame(data), _("data"))


def as_sql(
    analysis: Location,
    *,
    model: str | None = None,
    dialect: str | None = None,
    backticks: bool = False,
) -> str:
    """A saved analysis's decision as one query, for use without Limen.

    Parameters
    ----------
    analysis
        The path of a `.limen` file.
    model
        Which of its models, if it has several.
    dialect
        `"postgresql"`, `"mysql"`, `"sqlite"`, `"duckdb"`, `"snowflake"`, `"bigquery"`, `"spark"`,
        or by default `"ansi"`, which runs in PostgreSQL, SQLite and DuckDB.
    backticks
        With no dialect, write only what Spark, BigQuery and MySQL have in common.

    Returns
    -------
    A `SELECT` from a table `predictions`, which adds the columns that `apply` does.

    Raises
    ------
    Problem
        If the analysis cannot be read, or it is not known which model is meant.

    Examples
    --------
    >>> import sqlite3
    >>> from limen.engine import as_sql
    >>> from limen.engine.base.examples import DATA
    >>> saved = DATA / "stories/made-up-login.limen"
    >>> database = sqlite3.connect(":memory:")
    >>> _ = database.execute("CREATE TABLE predictions AS SELECT 0.9 AS similarity")
    >>> database.execute(as_sql(saved, dialect="sqlite")).fetchall()
    [(0.9, 'genuine')]
    >>> database.close()
    """
    return _shipment(analysis, model).as_sql(find_dialect(dialect, backticks))


def as_python(analysis: Location, *, model: str | None = None) -> str:
    """A saved analysis's decision as Python that needs only the standard library.

    Parameters
    ----------
    analysis
        The path of a `.limen` file.
    model
        Which of its models, if it has several.

    Returns
    -------
    The source of `decide(row)`, and with a calibrator of `probability(row)`. A row is anything
    that gives a cell by its column's name.

    Raises
    ------
    Problem
        If the analysis cannot be read, or it is not known which model is meant.

    Examples
    --------
    >>> from limen.engine import as_python
    >>> from limen.engine.base.examples import DATA
    >>> saved = DATA / "stories/made-up-login.limen"
    >>> module = {}
    >>> exec(as_python(saved), module)
    >>> module["decide"]({"similarity": 0.5})
    'review'
    """
    return _shipment(analysis, model).as_python()


def _shipment(analysis: Location, model: str | None) -> Shipment:
    if not isinstance(analysis, str | PathLike):
        kind = type(analysis).__name__
        raise Problem(_("A {kind} is not the path of a saved analysis.", kind=kind))
    try:
        return Shipment.read(Path(analysis), model)
    except WhichModel as problem:
        raise WhichModel(f"{problem} {_('Answer with {option}.', option='model=…')}") from None
