"""Rows by cluster and category, in a form from which no count of a few rows can be worked out.

Withholding such a count is not enough, since it is the cluster's size less the other counts. So it is
replaced by a stand-in that does not depend on it, the cluster's largest count makes up the difference, and
every total and share is computed from the result.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

FEW, MOST, ABOUT = "<", ">", "≈"


@dataclass(frozen=True)
class Tally:
    """Each array has a column per category, and a line per cluster and then one for all of them.

    A cluster that is withheld altogether counts no rows, in the last line too.

    Attributes
    ----------
    rows, weights : ndarray
    marks : ndarray
        "<" for a few rows, ">" for all but a few, "≈" for another figure that may be off by a few.
    limits : ndarray
        Where there are a few rows, a share that they do not exceed.
    """

    rows: np.ndarray
    weights: np.ndarray
    marks: np.ndarray
    limits: np.ndarray
    min_count: int

    @cached_property
    def shares(self) -> np.ndarray:
        """Of each line's weight; NaN if it is withheld."""
        return _of_each_line(self.weights)

    @cached_property
    def shown(self) -> np.ndarray:
        """The shares as they follow their marks. A bound of over a half says nothing, and is NaN."""
        limits = np.where(self.limits > 0.5, np.nan, self.limits)
        rest = 1 - limits.sum(axis=1, keepdims=True)
        return np.select([self.marks == FEW, self.marks == MOST], [limits, rest], self.shares)

    @property
    def is_common(self) -> np.ndarray:
        """Whether a category has enough rows in all to be listed."""
        return self.rows[-1] >= self.min_count

    def mark_of_others(self, code: int, level: int) -> str:
        """For a figure of all clusters but one."""
        return ABOUT if (np.delete(self.marks[:-1, level], code) != "").any() else ""


def tally(rows: np.ndarray, weights: np.ndarray, min_count: int, *, is_coarse: bool = False) -> Tally:
    """From the exact rows and weights, by cluster and category.

    If `is_coarse`, all counts beside a small one are rounded, for when a mean of the categories is shown too.
    """
    is_few = (rows > 0) & (rows < min_count)
    has_few = is_few.any(axis=1, keepdims=True)
    is_partner = has_few & ~is_few & (np.arange(rows.shape[1]) == rows.argmax(axis=1, keepdims=True))
    is_moved = is_few | is_partner
    # So few rows in so many cells could be spread in hardly more than one way.
    is_withheld = has_few & (_sums(rows * is_moved) < _sums(is_moved) + min_count)
    rows, weights, is_few, is_partner = (each * ~is_withheld for each in (rows, weights, is_few, is_partner))

    counts, is_moved = _with_stand_ins(rows, is_few, is_partner, min_count), is_few | is_partner
    if is_coarse:
        is_moved = has_few & (rows > 0)
        counts = np.where(is_moved & ~is_few, min_count * np.round(counts / min_count).clip(1), counts)
    each_row = _sums(weights * is_moved) / _sums(counts * is_moved).clip(1)
    blurred = np.where(is_moved, counts * each_row, weights)

    is_few = np.vstack([is_few, is_few.any(axis=0) & (np.count_nonzero(rows, axis=0) == 1)])
    is_moved, rows = np.vstack([is_moved, is_moved.any(axis=0)]), _and_all(rows)
    is_most = is_moved & (_sums(is_few) == 1) & (_sums(rows > 0) == 2)
    limits = np.fmax(min_count / _sums(rows).clip(1), _of_each_line(_and_all(weights)))
    return Tally(
        _and_all(counts),
        _and_all(blurred),
        np.select([is_few, is_most, is_moved], [FEW, MOST, ABOUT], ""),
        np.where(is_few, np.ceil(100 * limits) / 100, 0),
        min_count,
    )


def _with_stand_ins(
    rows: np.ndarray, is_few: np.ndarray, is_partner: np.ndarray, min_count: int
) -> np.ndarray:
    """A cluster's small counts share out their sum, which is rounded if a partner can make up for that."""
    cells, hidden = _sums(is_few), _sums(rows * is_few)
    rounded = cells + 1 + (hidden - cells) // min_count * min_count
    stand_in = np.where(is_partner.any(axis=1, keepdims=True), rounded, hidden)
    return np.where(is_few, stand_in / cells.clip(1), rows + is_partner * (hidden - stand_in))


def _sums(table: np.ndarray) -> np.ndarray:
    return table.sum(axis=1, keepdims=True)


def _and_all(table: np.ndarray) -> np.ndarray:
    return np.vstack([table, table.sum(axis=0)])


def _of_each_line(table: np.ndarray) -> np.ndarray:
    return table / np.where(_sums(table) > 0, _sums(table), np.nan)
