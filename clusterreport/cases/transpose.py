"""A table whose columns are the cases."""

from dataclasses import replace

import pandas as pd

from clusterreport.decisions import Decision
from clusterreport.errors import InputError
from clusterreport.options import Options
from clusterreport.reading.grid import check_size
from clusterreport.reading.table import Table, read_new_rows
from clusterreport.values.labeling import label_text
from clusterreport.values.names import distinct_names, find, suggests
from clusterreport.values.variables import is_number

KEY = "case"


def transposed(table: Table, options: Options, worded: list[str]) -> Table:
    """Its first column, or --id, names the new columns, and its header the cases, in a column `KEY`."""
    frame, decisions = table.frame, []
    naming = find(options.id or "", frame.columns) or _naming_column(frame)
    names = frame[naming].map(label_text, na_action="ignore").fillna("") if naming else [""] * len(frame)
    cases = [name for name in frame if name != naming]
    numbers = [name for name in cases if is_number(frame[name])]
    if 2 * len(numbers) > len(cases):
        notes = [name for name in cases if name not in numbers and not _has_numbers(frame[name])]
        cases = [name for name in cases if name not in notes]
        if notes:
            decisions.append(Decision("Left out", "text, and so no case", "--transpose", notes, "column"))
    if not cases:
        raise InputError("The table has no columns that could be cases. Leave out --transpose.")
    check_size("The transposed table", len(cases), len(frame), options)
    values = frame[cases].to_numpy(float if cases == numbers else object, na_value=float("nan"))
    ids = pd.Index(cases, name=KEY)
    columns = distinct_names([KEY, *(name or f"x{place + 1}" for place, name in enumerate(names))])[0][1:]
    turned = read_new_rows(
        pd.DataFrame(values.T, ids, columns), options.model_copy(update={"id": KEY}), None, worded
    )
    evidence = f"'{naming}' names what was measured" if naming else "none names the rows, unless --id does"
    effect = f"The table's {len(cases):,} columns were taken as the cases"
    decisions = [Decision(effect, evidence, "--transpose", changes="row"), *decisions]
    return replace(
        turned,
        name=table.name,
        sha256=table.sha256,
        decisions=decisions + table.decisions + turned.decisions,
        line_word="case",
    )


def _naming_column(frame: pd.DataFrame) -> str | None:
    first = frame.columns[0]
    is_named = bool(suggests(first) & {"id", "row", "time", "axis", "date"}) and frame[first].is_unique
    return first if is_named or not is_number(frame[first]) else None


def _has_numbers(cells: pd.Series) -> bool:
    return bool(pd.to_numeric(cells, errors="coerce").count() > cells.count() / 2)
