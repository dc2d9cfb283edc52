"""How the columns change along a continuum."""

from typing import NamedTuple

import numpy as np

from clusterreport.profiling.curves import MeanCurves, mean_curves
from clusterreport.profiling.description import Description
from clusterreport.tendency.continuum import Continuum

_MOST_STRETCHES, _FEWEST_ROWS = 24, 15
_TIMES_THE_FLOOR = 3  # in a shorter stretch, a few rows would hold most of every sum
_OF_THE_STRONGEST = 0.5


class Trends(NamedTuple):
    """The rows are cut into short stretches. Each array has an entry for each stretch."""

    columns: list[str]
    positions: np.ndarray
    branches: np.ndarray
    curves: MeanCurves  # by stretch and column


def trends_along(continuum: Continuum, description: Description, most: int) -> Trends | None:
    """Of the numeric columns that change much, an even choice in the order of their peaks."""
    rows, data = description.profiled, description.pool.data
    positions, branches = continuum.positions[rows], continuum.branches[rows]
    size = max(_FEWEST_ROWS, _TIMES_THE_FLOOR * data.disclosure.min_count, len(rows) // _MOST_STRETCHES)
    stretches: list[np.ndarray] = []
    for branch in np.unique(branches):
        own = np.flatnonzero(branches == branch)
        if len(own) >= size:
            stretches += np.array_split(own[np.argsort(positions[own], kind="stable")], len(own) // size)
    if len(stretches) < 2:
        return None
    codes = np.arange(len(stretches)).repeat([len(each) for each in stretches])
    profiles = description.profiles_of(rows[np.concatenate(stretches)], codes, len(stretches))
    strength = profiles.strength.drop([*profiles.categorical, *profiles.cycles], errors="ignore")
    names = list(strength.index[strength >= _OF_THE_STRONGEST * strength.max()])
    if not names:
        return None
    curves = mean_curves(profiles, np.column_stack([profiles.column(name) for name in names]))
    middles = np.array([positions[each].mean() for each in stretches])
    by_peak = np.argsort(middles[np.nan_to_num(curves.means, nan=-np.inf).argmax(axis=0)], kind="stable")
    kept = by_peak[np.linspace(0, len(names) - 1, min(most, len(names))).round().astype(int)]
    on_branch = branches[[each[0] for each in stretches]]
    return Trends(
        [names[j] for j in kept], middles, on_branch, MeanCurves(*(each[:, kept] for each in curves))
    )
