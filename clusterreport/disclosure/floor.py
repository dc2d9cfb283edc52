"""What may be passed on: nothing that comes from fewer than `FEWEST_ROWS` rows."""

import re

import numpy as np

from clusterreport.values.labeling import Labeling
from clusterreport.values.variables import level_counts, renamed

FEWEST_ROWS = 5
OTHER = "(other)"
_NUMBERING = re.compile(r"(?i)-?\d{1,3}|[a-z]\d{0,3}|(cluster|class|group|segment)[ _-]?\d{1,3}")


def rows_with(ordered: np.ndarray, value: float) -> int:
    return int(ordered.searchsorted(value, "right") - ordered.searchsorted(value))


def pooled_value(ordered: np.ndarray, position: int) -> float:
    """A stand-in for one sorted value: itself if enough rows share it, else its mean with its neighbours.

    The neighbours are the closest together, so that the mean does not fall into a gap between groups.
    """
    if rows_with(ordered, ordered[position]) >= FEWEST_ROWS:
        return float(ordered[position])
    near = ordered[max(0, position - FEWEST_ROWS + 1) : position + FEWEST_ROWS]
    windows = np.lib.stride_tricks.sliding_window_view(near, min(FEWEST_ROWS, len(near)))
    widths = np.ptp(windows, axis=1)
    # Widths that are equal but for rounding must give the same choice in any unit.
    return float(windows[np.argmax(widths <= widths.min() * (1 + 1e-9))].mean())


def pooled_median(ordered: np.ndarray) -> float:
    return pooled_value(ordered, (len(ordered) - 1) // 2)


def is_telling(ordered: np.ndarray) -> bool:
    """Whether even the mean of these values rests on too few rows, since all others share one value."""
    if len(ordered) < FEWEST_ROWS:
        return True
    sharing = rows_with(ordered, ordered[len(ordered) // 2])
    return sharing > 1 and 0 < len(ordered) - sharing < FEWEST_ROWS


def rare_name(number: int) -> str:
    return f"(rare {number})"


def rare_unnamed(groups: Labeling) -> Labeling:
    """The same clusters or classes. One of too few rows loses its name, unless that only numbers it."""
    counts = level_counts(groups)
    names = list(groups.names)
    rare = [code for code in np.flatnonzero(counts < FEWEST_ROWS) if not _NUMBERING.fullmatch(names[code])]
    for number, code in enumerate(rare, 1):
        names[code] = rare_name(number)
    return Labeling(groups.codes, tuple(names))


def rare_pooled(categories: Labeling, fewest: float = FEWEST_ROWS) -> Labeling:
    """With all categories that fewer rows hold as one."""
    common = level_counts(categories) >= max(fewest, FEWEST_ROWS)
    if common.all():
        return categories
    names = [name if keep else OTHER for name, keep in zip(categories.names, common, strict=True)]
    return renamed(categories, names)
