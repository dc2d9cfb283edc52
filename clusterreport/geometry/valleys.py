"""Valleys between two peaks in a line of values."""

from typing import NamedTuple

import numpy as np

from clusterreport.geometry.steps import CONTINUOUS_VALUES, jitter

# A valley's window is at least a fair part of the spread, so that digit preference makes none.
_WIDTHS = (0.35, 0.5, 0.7, 1.0, 1.4)
_STEPS = 4  # per width
_DEEP = 0.4  # the most that a valley holds, as a share of the lower peak
_HEAP = 5  # a value this many times as frequent as its neighbours is a heap
_IRREGULAR = 0.6  # the usual log ratio of adjacent gaps: 0 on a grid, 1.1 between random values


class Valley(NamedTuple):
    z: float  # how many standard errors the count in the valley lies below the lower peak's
    floor: float  # the count in the valley as a share of the lower peak's


NO_VALLEY = Valley(0.0, 1.0)


def deepest_valley(values: np.ndarray, in_peaks: np.ndarray | None = None, narrowest: float = 0.0) -> Valley:
    """Compare windows of equal width. With one mode, none holds fewer values than a window on each side.

    Values that are not `in_peaks` can fill a valley, but make no peak. No window is under `narrowest`.
    """
    least, spread = values.min(), values.std()
    best, window = NO_VALLEY, np.ones(_STEPS)
    for width in {max(narrowest, share * spread) for share in _WIDTHS if spread > 0}:
        steps = ((values - least) / width * _STEPS).astype(int)
        lows = np.convolve(np.bincount(steps), window)[_STEPS:-_STEPS]
        counts = np.convolve(np.bincount(steps, in_peaks), window)
        before, after = np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1]
        peaks = np.minimum(before[: -2 * _STEPS], after[2 * _STEPS :])
        z = np.where(lows <= _DEEP * peaks, (peaks - lows) / np.sqrt(np.maximum(1, peaks + lows)), 0)
        if len(z) and z.max() > best.z:
            step = z.argmax()
            best = Valley(float(z[step]), float(lows[step] / peaks[step]))
    return best


def column_valley(column: np.ndarray, rng: np.random.Generator) -> Valley:
    """The deepest valley that is not made by steps, or by a heap such as a floor or a filled-in value."""
    values, inverse, counts = np.unique(column, return_inverse=True, return_counts=True)
    if len(values) < CONTINUOUS_VALUES:
        return NO_VALLEY
    if len(values) == len(column):
        return deepest_valley(column)
    # The commonest values set the spacing: among twelfths, a few sevenths do not make it finer.
    commonest = np.argsort(-counts, kind="stable")
    enough = max(3, int(np.cumsum(counts[commonest]).searchsorted(0.6 * len(column))) + 1)
    common = np.flatnonzero(counts >= counts[commonest[enough - 1]])
    # Among only a few of them, the wider distances may be the very gap that is sought.
    spacing = np.quantile(np.diff(values[common]), 0.75 if len(common) > 8 else 0.25, method="lower")
    beside = np.maximum(np.r_[0, counts[:-1]], np.r_[counts[1:], 0])
    is_heap = counts >= _HEAP * beside
    is_heap[common[_on_a_grid(values[common], counts[common], spacing)]] = False
    is_heap[[0, -1]] = counts[[0, -1]] > 1
    valley = deepest_valley(jitter(column, rng), ~is_heap[inverse], narrowest=2 * spacing)
    # Rounding leaves values on a grid. Irregular ones that recur are copies, and say no more than one would.
    if np.median(np.abs(np.diff(np.log(np.diff(values))))) > _IRREGULAR:
        return valley._replace(z=float(valley.z / np.sqrt(np.median(counts))))
    return valley


def _on_a_grid(values: np.ndarray, counts: np.ndarray, spacing: float) -> np.ndarray:
    """Whether each value has a neighbour one step away that is about as common."""
    alike = (np.diff(values) < 1.5 * spacing) & (np.abs(np.diff(np.log(counts))) < np.log(_HEAP))
    return np.r_[False, alike] | np.r_[alike, False]
