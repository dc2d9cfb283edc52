"""The stretch of a numeric column that a plot shows."""

from dataclasses import dataclass, replace

import numpy as np

from clusterreport.disclosure.control import Disclosure

_TRIMMED, _MARGIN = 0.01, 0.1
# A column whose upper half is this many times as long as its lower half has a long tail.
_LONG_TAIL = 6
_MOST_STEPS = 15


@dataclass(frozen=True)
class AxisRange:
    """With a `bend`, the scale is logarithmic above it."""

    low: float
    high: float
    margin: float = _MARGIN  # the room beyond each end, as a share of the range
    bend: float = 0
    step: float = 0  # between the values of a column that has few

    def place(self, values: np.ndarray) -> np.ndarray:
        return np.arcsinh(values / self.bend) if self.bend else values

    @property
    def limits(self) -> tuple[float, float]:
        """The places of the axis's ends."""
        low, high = self.place(np.array([self.low, self.high]))
        room = 0.6 * self.step or self.margin * (high - low) or 1
        is_positive = low >= 0 and not self.step  # then a density should not suggest values below 0
        return max(low - room, -room / 5) if is_positive else low - room, high + room


def bulk(values: np.ndarray, codes: np.ndarray, disclosure: Disclosure) -> AxisRange:
    """It spans the bulk of every cluster that may be shown, and the few most extreme rows do not move it."""
    groups = [values[codes == code] for code in np.unique(codes)]
    shown = [group for group in groups if disclosure.allows(len(group))]
    if not shown:
        return AxisRange(0, 0)
    ends = [np.quantile(group, [_TRIMMED, 1 - _TRIMMED], method="nearest") for group in shown]
    low, high = disclosure.inner_range(np.sort(values), np.min(ends), np.max(ends))
    # The fewer the rows, the more of them lie beyond the ends.
    return AxisRange(low, high, max(_MARGIN, 4 * disclosure.min_count / len(values)))


def axis_range(values: np.ndarray, codes: np.ndarray, disclosure: Disclosure) -> AxisRange | None:
    """For one of the data's columns. None if too little of it can be shown."""
    known = ~np.isnan(values)
    values, plain = values[known], bulk(values[known], codes[known], disclosure)
    low, high = plain.low, plain.high
    distinct = np.unique(values[(values >= low) & (values <= high)])
    if len(distinct) < 2:
        return None
    if len(distinct) <= _MOST_STEPS and len(values) >= 2 * len(distinct):
        return AxisRange(low, high, step=np.diff(distinct).min())
    middle = np.median(values)
    if distinct[0] >= 0 and high - middle > _LONG_TAIL * (middle - distinct[0]) > 0:
        bend = float(f"{np.quantile(values[values > 0], 0.1):.1g}")
        places = bulk(np.arcsinh(values / bend), codes[known], disclosure)
        return replace(places, low=bend * np.sinh(places.low), high=bend * np.sinh(places.high), bend=bend)
    return plain
