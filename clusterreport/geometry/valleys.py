"""Valleys between two peaks in a line of values."""

from typing import NamedTuple

import numpy as np

from clusterreport.geometry.steps import CONTINUOUS_VALUES, jitter

# A valley's window is at least a fair part of the spread, so that digit preference makes none.
_WIDTHS = np.array([0.35, 0.5, 0.7, 1.0, 1.4])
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
    if not (spread := values.std()) > 0:
        return NO_VALLEY
    widths = np.maximum(narrowest, _WIDTHS * spread)
    steps = ((values - values.min()) / widths[:, None] * _STEPS).astype(int)
    lows = _in_windows(steps)
    counts = lows if in_peaks is None else _in_windows(steps, np.tile(in_peaks, len(steps)))
    before, after = np.maximum.accumulate(counts, 1), np.maximum.accumulate(counts[:, ::-1], 1)[:, ::-1]
    lows, peaks = lows[:, _STEPS:-_STEPS], np.minimum(before[:, : -2 * _STEPS], after[:, 2 * _STEPS :])
    z = (lows <= _DEEP * peaks) * (peaks - lows) / np.sqrt(np.maximum(1, peaks + lows))
    if not z.size or not z.flat[deepest := z.argmax()] > 0:
        return NO_VALLEY
    return Valley(float(z.flat[deepest]), float(lows.flat[deepest] / peaks.flat[deepest]))


def _in_windows(steps: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """For each row of `steps`, the count in every window that overlaps them."""
    rows, length = len(steps), int(steps.max()) + _STEPS
    counts = np.bincount((steps + length * np.arange(rows)[:, None]).ravel(), weights, rows * length)
    return np.convolve(counts, np.ones(_STEPS))[: rows * length].reshape(rows, length)


def column_valley(column: np.ndarray, rng: np.random.Generator) -> Valley:
    """The deepest valley that is not made by steps, or by a heap such as a floor or a filled-in value."""
    ordered = np.sort(column)
    if (distinct := 1 + np.count_nonzero(ordered[1:] != ordered[:-1])) < CONTINUOUS_VALUES:
        return NO_VALLEY
    if distinct == len(column):
        return deepest_valley(column)
    values, inverse, counts = np.unique(column, return_inverse=True, return_counts=True)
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
