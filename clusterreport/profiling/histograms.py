"""How one numeric column is distributed, cluster by cluster."""

from dataclasses import dataclass

import numpy as np

from clusterreport.disclosure.coarsening import inner_range
from clusterreport.profiling.axis_range import has_long_tail

_BINS = 28
_FEWEST_DRAWN = 30
_TRIMMED = 0.005


@dataclass(frozen=True)
class Histogram:
    """`counts` is cluster by bin. The end bins also hold the few values beyond them."""

    edges: np.ndarray
    counts: np.ndarray
    is_log: bool


def histogram(
    values: np.ndarray, codes: np.ndarray, k: int, weights: np.ndarray | None = None
) -> Histogram | None:
    """None for few rows or one value. A bin spans whole steps of a rounded column, to avoid false teeth."""
    known = ~np.isnan(values)
    values, codes = values[known], codes[known]
    if len(values) < _FEWEST_DRAWN:
        return None
    low, middle, high = np.quantile(values, [_TRIMMED, 0.5, 1 - _TRIMMED], method="nearest")
    ordered = np.sort(values)
    low, high = inner_range(ordered, low, high)
    distinct = np.unique(values[(values >= low) & (values <= high)])
    if len(distinct) < 2:
        return None
    step, bins = np.diff(distinct).min(), min(_BINS, max(8, len(values) // 4))
    is_log = has_long_tail(low, middle, high) and len(distinct) > 4 * bins
    if is_log:
        first = max(low, np.quantile(values[values > 0], _TRIMMED))
        edges = np.geomspace(_outwards(first, -first / 10), _outwards(high, high / 10), bins + 1)
        edges = np.unique(np.round((edges - low) / step)) * step + low + step / 2
    else:
        if len(distinct) > bins:
            margin = (high - low) / bins
            start = low - step * np.floor((low - _outwards(low, -margin)) / step + 1e-6)
            low, high = start, _outwards(high, margin)
        steps = np.round((high - low) / step) + 1
        per_bin = np.ceil(steps / bins)
        edges = low - step / 2 + step * per_bin * np.arange(np.ceil(steps / per_bin) + 1)
    counts = np.zeros((k, len(edges) - 1))
    np.add.at(counts, (codes, np.searchsorted(edges[1:-1], values)), 1 if weights is None else weights[known])
    return Histogram(edges, counts, is_log)


def _outwards(end: float, room: float) -> float:
    """A round value at most `room` beyond an end, so that the end is no row's own value."""
    unit = np.copysign(10 ** np.floor(np.log10(abs(room))), room)
    return float(np.ceil(end / unit) * unit)
