"""Ratings, counts and indicators have gaps between their values that are not clusters."""

from typing import NamedTuple

import numpy as np

from clusterreport.geometry.threads import chunks, thread_map

_HEAP_VARIANCE = 0.1
_CELLS = 200_000


class Steps(NamedTuple):
    """One entry for each column."""

    widths: np.ndarray  # the usual distance between neighbouring values
    values: np.ndarray  # how many different ones there are
    floors: np.ndarray  # the least variance that a group can be believed to have


def steps_of(points: np.ndarray) -> Steps:
    """Columns go a few at a time, so that they stay in the cache."""
    parts = thread_map(
        lambda part: _measured(points[:, part]), chunks(points.shape[1], _CELLS // len(points))
    )
    widths, values, floors, variances = map(np.concatenate, zip(*parts, strict=True))
    return Steps(widths, values, np.maximum(floors, 1e-12 * variances.max()))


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
    return widths, changes + 1, floors, variances
