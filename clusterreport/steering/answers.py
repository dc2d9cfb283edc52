"""The analyst's answers on known rows, on their way into the options and out again."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

import pandas as pd

from clusterreport.analysis import Analysis
from clusterreport.cases.reading import read_cases
from clusterreport.options import Options
from clusterreport.user_labels.known import (
    as_known_rows,
    known_from_python,
    read_known,
    refuse_clustered,
    rows_checksum,
    stored_known,
    together,
)
from clusterreport.user_labels.side_file import id_columns
from clusterreport.user_labels.vectors import vectors_in

_ROLES = ("labels", "truth", "target", "known")


def answers_of(analysis: Analysis, options: Options) -> pd.Series:
    """All that the options say is known."""
    data = analysis.evidence.pool.data
    stored = stored_known(options, data.sha256, data.n_rows)
    return together(data.known, stored) if options.known or options.known_file else together(stored)


def with_answers(analysis: Analysis, options: Options, given: Any) -> Options:
    """The options with these answers on top of the earlier ones. Empty ones remove all."""
    data = analysis.evidence.pool.data
    if isinstance(given, Mapping | str) and not given:
        return options.without_known()
    if isinstance(given, str | PathLike):
        analysis.check_inputs()
        table = read_cases(analysis.source, options).table
        new = read_known(table, Options.parse({"known": given}), data.ids, data.preparation.columns)
    else:
        refuse_clustered(getattr(given, "name", None), data.preparation.columns)
        new = known_from_python(given, analysis.index, data.ids)
    earlier = set(answers_of(analysis, options)) if not options.edit else set()
    new = new.replace({name: own for own, name in options.names.items() if own in earlier})
    rows = together(stored_known(options, data.sha256, data.n_rows), new)
    checksum = rows_checksum(options, data.sha256, data.n_rows)
    return options.model_copy(update={"known_rows": as_known_rows(rows), "known_checksum": checksum})


def with_known_rows(source: Any, values: dict[str, Any]) -> dict[str, Any]:
    """Keywords in which `known` for a few cases has become `known_rows`. A whole column stays a vector."""
    given = values.get("known")
    if not isinstance(given, pd.Series | pd.DataFrame | Mapping):
        return values
    vectors = {role: None for role in _ROLES if role == "known" or vectors_in(role, values.get(role))}
    asked = Options.parse(values | vectors | {"methods": None})
    table, options, roll_up = read_cases(source, asked)
    if isinstance(given, pd.Series) and len(given) == len(table.frame) and roll_up is None:
        return values
    index = table.frame.index if table.index is None else table.index
    ids = next((table.frame[name] for name in id_columns(table, options)), None)
    rows = as_known_rows(together(known_from_python(given, index, ids)))
    column = given.name if isinstance(given, pd.Series) else None
    has_role = column in (*asked.labels, *asked.truth, asked.target, *(asked.describe or []))
    ignored = [column] if column in table.frame and not has_role else []  # or it would stay a feature
    return values | {"known": None, "known_rows": rows, "ignore": [*asked.ignore, *ignored]}
