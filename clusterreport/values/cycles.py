"""Values that wrap around, such as hours and compass directions."""

from typing import Any, NamedTuple

import numpy as np

_CUTS = 72


def _numbered(names: str) -> dict[str, float]:
    """From 1, in full and by their first three letters."""
    return {each: float(place) for place, name in enumerate(names.split(), 1) for each in (name, name[:3])}


MONTHS = _numbered("january february march april may june july august september october november december")
WEEKDAYS = _numbered("monday tuesday wednesday thursday friday saturday sunday")


class Cycle(NamedTuple):
    """Values are written from `low` up to one `period` more."""

    period: float
    low: float = 0.0

    def radians(self, values: Any) -> Any:
        return values * (2 * np.pi / self.period)

    def wrapped(self, values: Any) -> Any:
        return (values - self.low) % self.period + self.low

    def offsets(self, values: Any, centre: Any) -> Any:
        """From the centre, by the shorter way round."""
        return (values - centre + self.period / 2) % self.period - self.period / 2

    def resultant(self, values: np.ndarray, weights: np.ndarray | None = None) -> complex:
        """The mean of the values as points on the unit circle. It is 1 long if they are all equal."""
        return np.average(np.exp(1j * self.radians(values)), weights=weights) if len(values) else np.nan

    def mean(self, values: np.ndarray, weights: np.ndarray | None = None) -> float:
        turns = round(float(np.angle(self.resultant(values, weights))) / (2 * np.pi), 12)
        return self.wrapped(turns * self.period)

    def cut_open(self, values: np.ndarray) -> np.ndarray:
        """As a line that starts where the values are fewest."""
        counts, edges = np.histogram(values[~np.isnan(values)] % self.period, _CUTS, (0, self.period))
        cuts = edges[:-1] + self.period / 5000  # off the round values that many rows may share
        crowding = np.exp(8 * np.cos(self.radians(cuts[:, None] - cuts - edges[1] / 2))) @ counts
        return Cycle(self.period, cuts[crowding.argmin()]).wrapped(values)
