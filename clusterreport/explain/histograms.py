"""How one numeric column is distributed, cluster by cluster."""

from dataclasses import dataclass

import numpy as np

_BINS = 28
_FEWEST_ROWS = 30
_TRIMMED = 0.005
# A column whose upper half is this many times as long as its lower half has a long tail.
_LONG_TAIL = 6


@dataclass(frozen=True)
class Histogram:
    """`counts` is cluster by bin. The end bins also hold the few values beyond them."""

    edges: np.ndarray
    counts: np.ndarray
    is_log: bool


def histogram(values: np.ndarray, codes: np.ndarray, k: int) -> Histogram | None:
    """None for few rows or one value. A bin spans whole steps of a rounded column, to avoid false teeth."""
    known = ~np.isnan(values)
    values, codes = values[known], codes[known]
    if len(values) < _FEWEST_ROWS:
        return None
    low, middle, high = np.quantile(values, [_TRIMMED, 0.5, 1 - _TRIMMED], method="nearest")
    distinct = np.unique(values[(values >= low) & (values <= high)])
    if len(distinct) < 2:
        return None
    step, bins = np.diff(distinct).min(), min(_BINS, max(8, len(values) // 4))
    is_log = bool(low >= 0 and high - middle > _LONG_TAIL * (middle - low) > 0 and len(distinct) > 4 * bins)
    if is_log:
        edges = np.geomspace(np.quantile(values[values > 0], _TRIMMED), high, bins + 1)
        edges = np.unique(np.round((edges - low) / step)) * step + low + step / 2
    else:
        steps = np.round((high - low) / step) + 1
        per_bin = np.ceil(steps / bins)
        edges = low - step / 2 + step * per_bin * np.arange(np.ceil(steps / per_bin) + 1)
    counts = np.zeros((k, len(edges) - 1), dtype=int)
    np.add.at(counts, (codes, np.searchsorted(edges[1:-1], values)), 1)
    return Histogram(edges, counts, is_log)
