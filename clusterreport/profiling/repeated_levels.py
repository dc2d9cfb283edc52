"""Levels of different columns that mark the same rows, as "No internet service" does in a telecom's table."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from clusterreport.disclosure.control import OTHER

Level = tuple[str, str]  # a column, and one of its levels

_MOST_ROWS, _MOST_LEVELS = 4000, 600
_FEWEST_ROWS = 20  # with the level, and without it; fewer may coincide by chance
_MOST_DIFFERING = 0.05  # of the rows with the level, or of those without it if they are fewer


def repeated_levels(values: pd.DataFrame, clustered: Collection[str]) -> dict[Level, Level]:
    """Each level that repeats another, with that other. A column with few levels says it first.

    A clustered column and one that is not never repeat each other, since their likeness is a finding.
    """
    sample = values.iloc[:: 1 + len(values) // _MOST_ROWS]
    columns = {str(name): c.array for name, c in sample.items() if isinstance(c.array, pd.Categorical)}
    levels, marks = list[Level](), []
    for name in sorted(columns, key=lambda name: _wordiness(columns[name]))[:_MOST_LEVELS]:
        for code, level in enumerate(columns[name].categories):
            marked = columns[name].codes == code
            if level != OTHER and _FEWEST_ROWS <= marked.sum() <= len(sample) - _FEWEST_ROWS:
                levels.append((name, level))
                marks.append(marked)
    if not levels:
        return {}
    table = np.array(marks[:_MOST_LEVELS], dtype=np.float32)
    sizes = table.sum(axis=1)
    differing = sizes[:, None] + sizes - 2 * table @ table.T
    is_alike = differing <= _MOST_DIFFERING * np.minimum(sizes, len(sample) - sizes)
    repeats: dict[Level, Level] = {}
    for later, earlier in np.argwhere(np.tril(is_alike, -1)).tolist():
        repeat, first = levels[later], levels[earlier]
        if first not in repeats and (repeat[0] in clustered) == (first[0] in clustered):
            repeats.setdefault(repeat, first)
    return repeats


def _wordiness(column: pd.Categorical) -> tuple[int, int]:
    """ "Internet service: No" is the plain way to say "Tech support: No internet service"."""
    return len(column.categories), max((len(level.split()) for level in column.categories), default=0)
