"""What must be known of the other parts of a file, in order to read one part as the whole would be read."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

_KEPT_FOR_MEDIAN = 50_000


@dataclass(frozen=True, eq=False)
class Tally:
    """The finite numbers of a column. Tallies of parts add up to that of the whole."""

    count: int = 0
    nonzero: int = 0
    total: float = 0.0
    squares: float = 0.0  # around the mean
    low: float = np.inf
    high: float = -np.inf
    some: np.ndarray = field(default_factory=lambda: np.empty(0))  # every `step`th
    step: int = 1

    @classmethod
    def of(cls, values: np.ndarray) -> "Tally":
        if not len(values := values[np.isfinite(values)]):
            return cls()
        nonzero, squares = int(np.count_nonzero(values)), len(values) * values.var()
        return cls(len(values), nonzero, values.sum(), squares, values.min(), values.max(), values)

    def __add__(self, other: "Tally") -> "Tally":
        if not (self.count and other.count):
            return self if self.count else other
        count, step = self.count + other.count, max(self.step, other.step)
        while count > step * _KEPT_FOR_MEDIAN:
            step *= 2
        between = (self.mean - other.mean) ** 2 * self.count * other.count / count
        return Tally(
            count,
            self.nonzero + other.nonzero,
            self.total + other.total,
            self.squares + other.squares + between,
            min(self.low, other.low),
            max(self.high, other.high),
            np.concatenate([each.some[:: step // each.step] for each in (self, other)]),
            step,
        )

    @property
    def mean(self) -> float:
        return self.total / self.count if self.count else np.nan

    @property
    def median(self) -> float:
        return float(np.median(self.some))

    @property
    def sd(self) -> float:
        return np.sqrt(self.squares / self.count)

    @property
    def sample_sd(self) -> float:
        return np.sqrt(self.squares / (self.count - 1)) if self.count > 1 else np.nan

    def is_dwarfed_by(self, value: float) -> bool:
        return abs(value) > 2 * max(-self.low, self.high)


@dataclass
class OtherParts:
    """Columns go by their header. A file that is read whole has no other parts."""

    is_last: bool = True
    before: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    since_total: dict[str, float] = field(default_factory=lambda: defaultdict(float))  # the sums of cases
    totals: Callable[[], Mapping[str, float]] | None = None  # of the whole file, for which it is read again
    writes_empty_ends: bool = False
    short_line: str = ""  # the first that has too few fields, in words
