"""Statistical disclosure control: every rule on what may be shown or stored."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice
from operator import sub
from typing import Any

import numpy as np

from clusterreport.catalog.limits import MIN_COUNT
from clusterreport.disclosure.counts import ABOUT, Tally, tally
from clusterreport.phrases import counted
from clusterreport.values.labeling import Labeling
from clusterreport.values.variables import level_counts, renamed

OTHER = "(other)"
_NUMBERING = re.compile(r"(?i)-?\d{1,3}|[a-z]\d{0,3}|(cluster|class|group|segment)[ _-]?\d{1,3}")
_STEPS_TRIED = 4
_DOMINANT = 0.9  # a mean tells of the few rows that hold this much of its sum
_LARGEST_ERROR = 0.05  # of a mean that is shown after "≈"
_HEIGHT_STEPS = 16


@dataclass(frozen=True)
class Disclosure:
    """Nothing that is passed on rests on fewer than `min_count` rows. `ordered` is a column, sorted."""

    min_count: int = MIN_COUNT

    @property
    def is_exact(self) -> bool:
        return self.min_count == 1

    @property
    def fitting(self) -> "Disclosure":
        """For numbers that shape the features. Never below the default, so a lower count moves no cluster."""
        return Disclosure(max(self.min_count, MIN_COUNT))

    def allows(self, rows: Any) -> Any:
        """Whether a figure may rest on this many rows. Also for an array of counts."""
        return rows >= self.min_count

    def is_few(self, rows: Any) -> Any:
        return (rows > 0) & (rows < self.min_count)

    def too_few(self, cases: str = "rows") -> str:
        return f"fewer than {counted(self.min_count, cases.removesuffix('s'))}"

    def tally(self, rows: np.ndarray, weights: np.ndarray | None = None, *, is_coarse: bool = False) -> Tally:
        return tally(rows, rows if weights is None else weights, self.min_count, is_coarse=is_coarse)

    def rare_unnamed(self, groups: Labeling) -> Labeling:
        """The same clusters or classes. One of too few rows loses its name, unless that only numbers it."""
        names = list(groups.names)
        small = np.flatnonzero(~self.allows(level_counts(groups)))
        for number, code in enumerate([code for code in small if not _NUMBERING.fullmatch(names[code])], 1):
            names[code] = rare_name(number)
        return Labeling(groups.codes, tuple(names))

    def rare_pooled(self, categories: Labeling, fewest: float = 0) -> Labeling:
        """With the categories of too few rows, or of under `fewest`, as one."""
        common = level_counts(categories) >= max(fewest, self.min_count)
        names = [name if keep else OTHER for name, keep in zip(categories.names, common, strict=True)]
        return renamed(categories, names)

    def pooled_value(self, ordered: np.ndarray, position: int) -> float:
        """A stand-in for one value: itself if enough rows share it, else its mean with its neighbours.

        The neighbours are the closest together, so that the mean does not fall into a gap between groups.
        """
        if self.allows(rows_with(ordered, ordered[position])):
            return float(ordered[position])
        near = ordered[max(0, position - self.min_count + 1) : position + self.min_count]
        size, values = min(self.min_count, len(near)), near.tolist()
        widths = list(map(sub, values[size - 1 :], values))
        # Widths that are equal but for rounding must give the same choice in any unit.
        most = min(widths) * (1 + 1e-9)
        start = next((at for at, width in enumerate(widths) if width <= most), 0)
        return float(np.add.reduce(near[start : start + size], dtype=float) / size)

    def pooled_median(self, ordered: np.ndarray) -> float:
        return self.pooled_value(ordered, (len(ordered) - 1) // 2)

    def is_telling(self, ordered: np.ndarray) -> bool:
        """Whether even the mean rests on too few rows, since all others share one value."""
        if not self.allows(len(ordered)):
            return True
        sharing = rows_with(ordered, ordered[len(ordered) // 2])
        return sharing > 1 and self.is_few(len(ordered) - sharing)

    def means(
        self, exact: np.ndarray, groups: list[np.ndarray], weight: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The means and marks of each cluster's values and, last, of all.

        If a cluster's mean is withheld, that of all rows is made from the others, lest it give that away.
        """
        found = (self.mean(mean, np.sort(group)) for mean, group in zip(exact, groups, strict=True))
        means, marks = map(np.array, zip(*found, strict=True))
        is_changed = (means != exact) & ~np.isnan(exact)
        if is_changed[:-1].any() and not is_changed[-1]:
            rough = np.nan_to_num(means[:-1]) @ weight / weight.sum()
            is_near = abs(rough - exact[-1]) <= _LARGEST_ERROR * abs(exact[-1])
            means[-1], marks[-1] = (rough, ABOUT) if is_near else (np.nan, "")
        return means, marks

    def mean(self, exact: float, ordered: np.ndarray) -> tuple[float, str]:
        """The mean and its mark. If it tells of a few rows: the value that the others share, or NaN."""
        if self.is_telling(ordered):
            middle = ordered[len(ordered) // 2] if len(ordered) else np.nan
            return (middle, ABOUT) if self.allows(rows_with(ordered, middle)) else (np.nan, "")
        sizes, few = np.abs(ordered), self.min_count - 1
        ends = sizes if len(sizes) <= 2 * few else np.append(sizes[:few], sizes[len(sizes) - few :])
        is_dominated = np.sort(ends)[::-1][:few].sum() > _DOMINANT * sizes.sum()
        return np.nan if is_dominated else exact, ""

    def coarse_means(
        self, means: np.ndarray, spreads: np.ndarray, rows: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Means, their standard deviations and their largest errors, for setting beside another wave's.

        Two exact means would give the values of the few rows that only one of them has. So each is rounded
        to the step by which `min_count` rows move it, if each moves by a standard deviation.
        """
        if self.is_exact:
            return means, spreads, np.zeros_like(means)
        spreads = np.vectorize(self.distance, otypes=[float])(spreads)
        steps = self.min_count * spreads / rows
        rounded = np.where(steps > 0, steps * np.round(means / np.where(steps > 0, steps, 1)), means)
        return np.where(self.allows(rows), rounded, np.nan), spreads, steps / 2

    def coarse_counts(self, counts: np.ndarray) -> tuple[np.ndarray, int]:
        """A table whose sums in both directions are known, and the step to which it was rounded.

        If any count is of a few rows, it cannot be told from 0, and all others are rounded.
        """
        if not self.is_few(counts).any():
            return counts, 1
        step = self.min_count
        return np.where(self.allows(counts), (counts + step // 2) // step * step, 0), step

    def reach(self, value: float, ordered: np.ndarray) -> float:
        """How far from `value` one must go to meet enough rows."""
        place = ordered.searchsorted(value)
        near = ordered[max(0, place - self.min_count) : place + self.min_count]
        return float(np.sort(np.abs(near - value))[: self.min_count][-1])

    def rounded(self, value: float, ordered: np.ndarray) -> float:
        """A quantile or threshold, rounded to a step within which enough rows lie.

        It stays as it is if enough rows share it, or share the values on both sides of it.
        """
        if not math.isfinite(value):
            return value
        above = min(int(ordered.searchsorted(value)), len(ordered) - 1)
        below = max(int(ordered.searchsorted(value, "right")) - 1, 0)
        if not (self.reach(ordered[above], ordered) or self.reach(ordered[below], ordered)):
            return float(value)
        steps = islice(_round_steps(self.reach(value, ordered)), _STEPS_TRIED)
        options = [float(f"{round(value / step) * step:.15g}") for step in steps]
        is_one_rows = rows_with(ordered, value) == 1
        # A value that several steps leave as it is cannot be told from a rounded one.
        return next((option for option in options if not (is_one_rows and option == value)), options[0])

    def inner_range(self, ordered: np.ndarray, low: float, high: float) -> tuple[float, float]:
        """The range without the few most extreme rows, widened to round ends unless enough rows share one."""
        low, high = max(low, ordered[: self.min_count][-1]), min(high, ordered[-self.min_count :][0])
        if low >= high:
            return low, low
        step = next(_round_steps((high - low) / 50))
        if not self.allows(rows_with(ordered, low)):
            low = step * math.floor(low / step)
        if not self.allows(rows_with(ordered, high)):
            high = step * math.ceil(high / step)
        return low, high

    def distance(self, exact: float) -> float:
        """Of two rows, and so only to two digits."""
        return exact if self.is_exact else float(f"{exact:.2g}")

    def tree(self, linkage: np.ndarray) -> np.ndarray:
        """With rough heights. A small branch joins at one of a few levels, and never far above the rest."""
        if self.is_exact:
            return linkage
        n, shown = len(linkage) + 1, linkage.copy()
        children, heights = linkage[:, :2].astype(int), linkage[:, 2]
        is_small = ~self.allows(np.append(np.ones(n), linkage[:, 3])[children].min(axis=1))
        top = self.distance(heights[~is_small].max(initial=np.sort(heights)[-self.min_count :][0]))
        step = top / _HEIGHT_STEPS or 1.0
        levels = step * np.minimum(np.ceil(heights / step), _HEIGHT_STEPS + 1)
        shown[:, 2] = np.where(is_small, levels, [self.distance(height) for height in heights])
        for join, pair in enumerate(children - n):
            lower = [child for child in pair if child >= 0 and heights[child] <= heights[join]]
            shown[join, 2] = shown[[join, *lower], 2].max()
        return shown

    def steps(self, ordered: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
        """The means of at most so many runs of values, none too short, and the runs' ends."""
        ends = np.linspace(0, len(ordered), min(most, len(ordered) // self.min_count) + 1).astype(int)
        return np.add.reduceat(ordered, ends[:-1]) / np.diff(ends), ends

    def groups(self, points: np.ndarray, most: int) -> list[np.ndarray]:
        """Microaggregation: the positions of near points, in about `most` groups or fewer, none too small."""
        size = max(self.min_count, len(points) // most)
        left, found, columns = np.arange(len(points)), [], points.T.copy()
        while len(left) >= 2 * size:
            rest = columns.take(left, axis=1)
            farthest = np.square(rest - rest.sum(axis=1, keepdims=True) / len(left)).sum(axis=0).argmax()
            left = left[np.square(rest - rest[:, farthest, None]).sum(axis=0).argsort(kind="stable")]
            found.append(left[:size])
            left = left[size:]
        return [*found, left] if self.allows(len(left)) else []


DEFAULT, EXACT = Disclosure(), Disclosure(1)


def rows_with(ordered: np.ndarray, value: float) -> int:
    return int(ordered.searchsorted(value, "right") - ordered.searchsorted(value))


def rare_name(number: int) -> str:
    return f"(rare {number})"


def _round_steps(least: float) -> Iterator[float]:
    """1, 2 and 5 times the powers of ten, from `least` up."""
    steps = (lead * 10.0**power for power in count(math.floor(math.log10(least))) for lead in (1, 2, 5))
    return (step for step in steps if step >= least * (1 - 1e-9))
