"""The stretch of a numeric column that a plot shows."""

from dataclasses import dataclass

import numpy as np

from clusterreport.disclosure.coarsening import inner_range
from clusterreport.disclosure.floor import FEWEST_ROWS

_TRIMMED = 0.01
# A column whose upper half is this many times as long as its lower half has a long tail.
_LONG_TAIL = 6
_MOST_STEPS = 15


@dataclass(frozen=True)
class Scale:
    """Values beyond `low` and `high` are not drawn. With a `bend`, the scale is logarithmic above it."""

    low: float
    high: float
    bend: float = 0
    step: float = 0  # between the values of a column that has few

    def place(self, values: np.ndarray) -> np.ndarray:
        return np.arcsinh(values / self.bend) if self.bend else values

    def shown(self, values: np.ndarray) -> np.ndarray:
        """The places of the values, and NaN for those beyond the ends."""
        return self.place(np.where((values >= self.low) & (values <= self.high), values, np.nan))


def scale_of(values: np.ndarray, codes: np.ndarray) -> Scale | None:
    """It spans the bulk of every cluster, but never the few most extreme rows. None if nothing is left."""
    known = ~np.isnan(values)
    groups = [values[known & (codes == code)] for code in np.unique(codes[known])]
    ends = [
        np.quantile(g, [_TRIMMED, 1 - _TRIMMED], method="nearest") for g in groups if len(g) >= FEWEST_ROWS
    ]
    if not ends:
        return None
    ordered = np.sort(values[known])
    low, high = inner_range(ordered, np.min(ends), np.max(ends))
    distinct = np.unique(ordered[(ordered >= low) & (ordered <= high)])
    if len(distinct) < 2:
        return None
    if len(distinct) <= _MOST_STEPS:
        return Scale(low, high, step=np.diff(distinct).min())
    if has_long_tail(low, ordered[len(ordered) // 2], high):
        return Scale(low, high, bend=np.quantile(ordered[ordered > 0], 0.1))
    return Scale(low, high)


def has_long_tail(low: float, middle: float, high: float) -> bool:
    return bool(low >= 0 and high - middle > _LONG_TAIL * (middle - low) > 0)
