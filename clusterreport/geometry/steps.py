"""Ratings, counts and indicators have gaps between their values that are not clusters."""

from typing import NamedTuple

import numpy as np

_HEAP_VARIANCE = 0.1


class Steps(NamedTuple):
    """One entry for each column."""

    widths: np.ndarray  # the usual distance between neighbouring values
    values: np.ndarray  # how many different ones there are
    floors: np.ndarray  # the least variance that a group can be believed to have


def steps_of(points: np.ndarray) -> Steps:
    ordered = np.sort(points.T, axis=1)
    gaps = np.sort(np.diff(ordered, axis=1), axis=1)
    changes = np.count_nonzero(gaps, axis=1)
    widths = gaps[np.arange(len(gaps)), -1 - changes // 2]
    # Rows that share one value, such as a heap of zeros, are no tighter a group for it.
    tied = (ordered == ordered[:, [ordered.shape[1] // 2]]).mean(axis=1)
    for end in (0, -1):
        tied = np.maximum(tied, (ordered == ordered[:, [end]]).mean(axis=1))
    variances = points.var(axis=0)
    floors = np.maximum(widths**2 / 12, (_HEAP_VARIANCE * tied**2 + 1e-6) * variances)
    return Steps(widths, changes + 1, np.maximum(floors, 1e-12 * variances.max()))
