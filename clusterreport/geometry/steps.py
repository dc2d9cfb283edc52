"""Ratings, counts and indicators have gaps between their values that are not clusters."""

from typing import NamedTuple

import numpy as np

from clusterreport.geometry.threads import chunks, thread_map

CONTINUOUS_VALUES = 12
_HEAP_VARIANCE = 0.1
_CELLS = 200_000


class Steps(NamedTuple):
    """One entry for each column."""

    widths: np.ndarray  # the usual distance between neighbouring values
    floors: np.ndarray  # the least variance that a group can have


def steps_of(points: np.ndarray) -> Steps:
    """Columns go a few at a time, so that they stay in the cache."""
    parts = chunks(points.shape[1], _CELLS // len(points))
    measured = thread_map(lambda part: _measured(points[:, part]), parts)
    widths, floors, variances = map(np.concatenate, zip(*measured, strict=True))
    return Steps(widths, np.maximum(floors, 1e-12 * variances.max()))


def _measured(points: np.ndarray) -> tuple[np.ndarray, ...]:
    ordered = np.sort(points.T.copy(), axis=1)
    gaps = np.sort(np.diff(ordered, axis=1), axis=1)
    changes = np.count_nonzero(gaps, axis=1)
    widths = gaps[np.arange(len(gaps)), -1 - changes // 2]
    # Rows that share one value, such as a heap of zeros, are no tighter a group for it.
    tied = (ordered == ordered[:, [ordered.shape[1] // 2]]).mean(axis=1)
    for end in (0, -1):
        tied = np.maximum(tied, (ordered == ordered[:, [end]]).mean(axis=1))
    variances = points.var(axis=0)
    floors = np.maximum(widths**2 / 12, (_HEAP_VARIANCE * tied**2 + 1e-6) * variances)
    return widths, floors, variances


def discrete_columns(points: np.ndarray) -> np.ndarray:
    """Whether each column has only a few values."""
    ordered = np.sort(points.T.copy(), axis=1)
    values = np.count_nonzero(ordered[:, 1:] > ordered[:, :-1], axis=1) + 1
    return values < min(CONTINUOUS_VALUES, len(points) / 2)


def rounding_widths(column: np.ndarray) -> np.ndarray:
    """For each tied value, the interval that was rounded to it, which ends before any real gap begins."""
    values, inverse, counts = np.unique(column, return_inverse=True, return_counts=True)
    gaps = np.diff(values)
    if not len(gaps):
        return np.zeros(len(column))
    widths = np.minimum(np.r_[gaps[0], gaps], np.r_[gaps, gaps[-1]])
    if len(gaps) > 2:  # an end value has one neighbour, which may lie across a real gap
        widths[0], widths[-1] = min(gaps[0], 2 * gaps[1]), min(gaps[-1], 2 * gaps[-2])
    return np.where(counts > 1, widths, 0)[inverse]


def jitter_columns(points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """As `jitter` of each column's known values in turn. Those with two values, the most, go together."""
    columns = points.T.copy()
    is_known, low, high = ~np.isnan(columns), columns.min(axis=1)[:, None], columns.max(axis=1)[:, None]
    is_high = columns == high
    highs = is_high.sum(axis=1, keepdims=True)
    widths = np.where(is_high, (high - low) * (highs > 1), (high - low) * (len(points) - highs > 1))
    for at in np.flatnonzero(~(is_high | (columns == low)).all(axis=1)):
        widths[at, is_known[at]] = rounding_widths(columns[at, is_known[at]])
    columns[is_known] += widths[is_known] * rng.uniform(-0.5, 0.5, np.count_nonzero(is_known))
    return columns.T


def jitter(column: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return column + rounding_widths(column) * rng.uniform(-0.5, 0.5, len(column))
