"""The databases for which `export --sql` writes, with what sets each apart."""

from dataclasses import dataclass

from clusterreport.errors import unknown_name


@dataclass(frozen=True)
class Dialect:
    key: str  # sqlglot's name
    name: str
    most_columns: int  # in one SELECT
    drops_columns: bool = True  # whether it has SELECT * EXCEPT, or the like
    ignores_case: bool = True  # even in quoted names
    most_bytes: int | None = None  # of one query
    joins_for_in: bool = False  # whether it plans a join for each IN, which hundreds of them make slow
    greatest: str = "GREATEST"
    advice: str = ""


_NO_JIT = "On a large table, first run `SET jit = off`: compiling a long rule takes longer than running it."
_ALL = (
    Dialect("sqlite", "SQLite", 2000, drops_columns=False, greatest="MAX"),
    Dialect("duckdb", "DuckDB", 100_000, joins_for_in=True),
    Dialect("postgres", "PostgreSQL", 1664, drops_columns=False, ignores_case=False, advice=_NO_JIT),
    Dialect("bigquery", "BigQuery", 10_000, most_bytes=1_024_000),
    Dialect("snowflake", "Snowflake", 100_000, ignores_case=False),
    Dialect("spark", "Spark", 100_000),
)
DIALECTS = {dialect.key: dialect for dialect in _ALL}
_OTHER_NAMES = {dialect.name.lower(): dialect for dialect in _ALL}


def find_dialect(name: str) -> Dialect:
    if found := (DIALECTS | _OTHER_NAMES).get(name.lower()):
        return found
    raise unknown_name("dialect", name, DIALECTS)
