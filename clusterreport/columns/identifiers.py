"""Columns that name or number the rows."""

from clusterreport.columns.facts import ColumnFacts
from clusterreport.reading.table import Table
from clusterreport.values.names import suggests
from clusterreport.values.variables import is_row_number

_MOST_CODES = 50  # so few may be categories, such as stores


def why_identifier(facts: ColumnFacts, table: Table) -> str | None:
    """None for any other column."""
    hints, names = suggests(facts.name), table.frame.columns
    if facts.distinct < 2 or len(names) == 1:
        return None
    if "row" in hints and facts.name == names[0] and facts.is_unique:
        return "The names of the rows"
    if not facts.is_whole:
        return None
    is_first = facts.name == _first_column(table)
    if "id" in hints and facts.distinct > min(_MOST_CODES, facts.present / 2):
        is_key = is_first and facts.distinct == len(facts.cells)
        if is_key or facts.is_numbering:
            return "An identifier, by its name and values"
    if facts.is_rank:
        return "A rank or row number"
    if not facts.is_unique or facts.is_date:
        return None
    could_be_serial = is_first or not facts.is_number  # further right, "Invoice" is a price
    if "serial" in hints and could_be_serial and facts.is_numbering:
        return "An identifier, by its name and values"
    if facts.is_running_count(*table.origin(), in_any_order=is_first):
        return "A running count"
    if is_first and not (facts.is_number or facts.is_prose or facts.has_numbers):
        return "The first column, with another name in every row"
    return None


def best_identifier(names: list[str], table: Table) -> str:
    """The first whose name says that it is one, else the first.

    Row numbers come last, since they change whenever a file is sorted and saved.
    """
    return min(names, key=lambda name: (is_row_number(table.frame[name]), "id" not in suggests(name)))


def _first_column(table: Table) -> str | None:
    return next((name for name, cells in table.frame.items() if not is_row_number(cells)), None)
