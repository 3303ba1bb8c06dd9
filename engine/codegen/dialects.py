"""What differs from one database to the next.

A `REAL` 0.7 is under the double 0.7, yet is exported as `0.7`, and that is what Limen judged. So a
database that has 32-bit numbers reads each score through its text, as the export did.
"""

from dataclasses import dataclass

from ..base import display
from ..base.errors import Problem
from ..base.translation import _


@dataclass(frozen=True)
class Dialect:
    """The templates of one database's SQL. In each, `{0}` is a cell."""

    title: str
    double: str
    """The double that the cell is exported as."""
    is_score: str
    """Neither NULL nor NaN, which many databases rank above every number."""
    text: str
    item: str
    """A list's item, by `{index}` from 0, `{position}` from 1, or JSON's `{path}`."""
    single: str = ""
    """The exact value of a cell that Limen read in 32 bits, if `double` is not that."""
    text_item: str = ""
    """The same for a list that Limen read as text, if `item` cannot read that."""
    field: str = "{0}.{name}"
    """A struct's field, by its quoted `{name}`, its `{key}` as text, or JSON's `{path}`."""
    greatest: str = "GREATEST"
    fence: str = ""
    """What keeps a step from being copied into each of its uses, and compiled for minutes."""
    rounds_twice: bool = False
    """Whether a number that is written near a tie between two doubles may be read as the other."""
    quote: str = '"'
    escapes_text: bool = False
    """Whether a backslash starts an escape in text."""
    escapes_names: bool = False


_MYSQL_JSON = "NULLIF(JSON_UNQUOTE(JSON_EXTRACT({0}, {path})), 'null')"
_IS_ORDERED = "({0} <= 0 OR -{0} < 0)"

DIALECTS = {
    "postgresql": Dialect(
        "PostgreSQL",
        double="{0}::text::float8",
        single="{0}::float4::float8",
        is_score="{0}::float8 <> 'NaN'",
        text="TRIM({0}::text)",
        # An array counts from 1 and JSON from 0, so either is made an array.
        item="(TRANSLATE({0}::text, '[]', '{{}}')::text[])[{position}]",
        field="((TO_JSON({0}) #>> '{{}}')::json ->> {key})",
        fence=" OFFSET 0",
    ),
    "mysql": Dialect(
        "MySQL, MariaDB",
        double="CAST(CAST({0} AS CHAR) AS DOUBLE)",
        single="CAST(CAST({0} AS FLOAT) AS DOUBLE)",
        is_score="{0} IS NOT NULL",
        text="CAST(TRIM(CAST({0} AS CHAR)) AS BINARY)",  # or "a" would equal "A" and "á"
        item=_MYSQL_JSON,
        field=_MYSQL_JSON,
        quote="`",
        escapes_text=True,
    ),
    "sqlite": Dialect(
        "SQLite",
        double="CAST({0} AS REAL)",
        is_score="CAST({0} AS NUMERIC) = {0}",  # any column can hold text, such as "" or "NaN"
        text="TRIM({0})",
        item="JSON_EXTRACT({0}, {path})",
        field="JSON_EXTRACT({0}, {path})",
        greatest="MAX",
        rounds_twice=True,
    ),
    "duckdb": Dialect(
        "DuckDB",
        double="{0}::TEXT::DOUBLE",
        single="{0}::FLOAT::DOUBLE",
        is_score="NOT ISNAN({0}::DOUBLE)",
        text="TRIM({0}::TEXT)",
        item="({0}::TEXT[])[{position}]",
    ),
    "snowflake": Dialect(
        "Snowflake",
        double="{0}::DOUBLE",
        is_score="{0}::DOUBLE <> 'NaN'",
        text="TRIM({0}::TEXT)",
        item="{0}[{index}]",
        field="{0}[{key}]",
        escapes_text=True,
    ),
    "bigquery": Dialect(
        "BigQuery",
        double="CAST({0} AS FLOAT64)",
        is_score="NOT IS_NAN(CAST({0} AS FLOAT64))",
        text="TRIM(CAST({0} AS STRING))",
        item="{0}[SAFE_OFFSET({index})]",
        text_item="JSON_VALUE({0}, {path})",
        quote="`",
        escapes_text=True,
        escapes_names=True,
    ),
    "spark": Dialect(
        "Spark, Databricks",
        double="DOUBLE(STRING({0}))",
        single="DOUBLE(FLOAT({0}))",
        is_score="DOUBLE({0}) <> DOUBLE('NaN')",
        text="TRIM(STRING({0}))",
        item="GET({0}, {index})",
        text_item="NULLIF(GET_JSON_OBJECT(STRING({0}), {path}), 'null')",
        quote="`",
        escapes_text=True,
    ),
    "ansi": Dialect(
        "ANSI SQL",
        # COALESCE gives 0.1 the column's type, so that only a 32-bit column goes through text.
        double="CASE WHEN COALESCE(0.1, {0}) = 0.1e0 THEN {0} "
        "ELSE CAST(CAST({0} AS VARCHAR(40)) AS DOUBLE PRECISION) END",
        single="CAST({0} AS DOUBLE PRECISION)",
        is_score=_IS_ORDERED,
        text="TRIM(CAST({0} AS VARCHAR(4000)))",
        item="{0}[{position}]",
        text_item="CAST({0} ->> {index} AS DOUBLE PRECISION)",
        greatest="",
        rounds_twice=True,
    ),
}

BACKTICKS = Dialect(
    "Spark, BigQuery, MySQL",
    double="({0} * 1e0)",
    is_score=_IS_ORDERED,
    text="TRIM(CONCAT({0}, ''))",
    item="{0}[{index}]",
    quote="`",
    escapes_text=True,
)
"""What those three have in common, which is too little to read a 32-bit column as exported."""


def find_dialect(name: str | None, has_backticks: bool = False) -> Dialect:
    if name is None:
        return BACKTICKS if has_backticks else DIALECTS["ansi"]
    if (key := str(name).lower()) not in DIALECTS:
        names = display.listing(DIALECTS, len(DIALECTS))
        raise Problem(_("There is no dialect “{name}”, only {names}.", name=name, names=names))
    return DIALECTS[key]
