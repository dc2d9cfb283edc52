"""The facts about one column from which its role follows. Each is computed only if it is asked for."""

from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from clusterreport.columns.numbering import is_evenly_spread, is_in_order, is_numbering
from clusterreport.columns.types.tails import count_distinct
from clusterreport.values.labeling import Labeling
from clusterreport.values.names import suggests
from clusterreport.values.numbers import first_values, is_padded, like, mostly_numbers
from clusterreport.values.variables import TEXT, as_categories, as_numbers, as_text, is_number, level_counts

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:z|utc|[-+]\d\d:?\d*)?"
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.] ?\d\d?[-/.] ?(?:\d\d){1,2}"
    r"|(?:19|20)\d\d[-/][01]\d|\d\d?/(?:19|20)\d\d"
    rf"|\d\d?(?:st|nd|rd|th|\.)?[- /]?{_MONTH}[- /,]*(?:\d\d){{0,2}}"
    rf"|{_MONTH}[- ](?:\d\d?\w*,? )?(?:\d\d){{1,2}}"
)
_DATE = rf"(?i)^(?:(?:[a-z]+,? )?(?:{_DAY})(?:[ t,:]+{_TIME})?|{_TIME})$"
_DATE_RANGES = (
    (7_306, 51_136),  # a spreadsheet's days, from 1920 to 2039
    (6e8, 2.5e9),  # Unix seconds, from 1989 to 2049
    (6e11, 2.5e12),  # and milliseconds
)
_MOST_LEVELS_READ = 10_000


class ColumnFacts:
    """A column's name, cells and counts. Infinities count as missing."""

    def __init__(self, name: str, cells: pd.Series, *, as_typed: bool) -> None:
        self.name, self.cells, self.as_typed = name, cells, as_typed
        self.is_number = is_number(cells)
        self.flag = "--numeric" if self.is_number else "--categorical"
        self.infinite = 0
        self.respelt: list[str] = []
        if self.is_number:
            self.numbers = as_numbers(cells)
            ordered = np.sort(self.numbers if cells.dtype.kind == "f" else cells.dropna().to_numpy())
            self.present = int(np.count_nonzero(self.numbers == self.numbers))
            self.ordered = ordered[: self.present]
            self.distinct = count_distinct(self.ordered)
            if self.present < len(cells):
                self.infinite = int(cells.count()) - self.present
        else:
            self.text: pa.Array = as_text(cells)
            self.present = len(cells) - self.text.null_count
            self.distinct = len(self.text.drop_null().unique())
            if self.distinct <= _MOST_LEVELS_READ:
                self.present = int(level_counts(self.categories).sum())
                self.distinct = len(self.categories.names)
        self.missing = len(cells) - self.present

    @cached_property
    def categories(self) -> Labeling:
        cells = self.cells if self.is_number else pd.Series(self.text, dtype=TEXT, name=self.name)
        categories, self.respelt = as_categories(cells, as_typed=self.as_typed)
        return categories

    @cached_property
    def _first(self) -> pa.Array:
        return first_values(self.text)

    def _share_like(self, pattern: str) -> float:
        return like(self._first, pattern).sum() / max(1, len(self._first))

    @cached_property
    def _has_digits(self) -> bool:
        return self._share_like(r"\d") > 0

    @cached_property
    def has_numbers(self) -> bool:
        """Whether it is text, and yet mostly numbers."""
        return (
            not self.is_number and self._has_digits and not is_padded(self.text) and mostly_numbers(self.text)
        )

    @property
    def is_unique(self) -> bool:
        """Nearly so: a few repeated or missing IDs do not make them something else."""
        return self.distinct >= 0.95 * len(self.cells)

    @cached_property
    def is_whole(self) -> bool:
        """Text, or numbers without fractions."""
        return not self.is_number or bool((self.ordered == np.rint(self.ordered)).all())

    @property
    def is_long_code(self) -> bool:
        """Whether these are like telephone or account numbers: long, whole and hardly ever the same."""
        is_long = self.is_number and self.present > 0 and self.ordered[0] >= 1e6 and self.is_whole
        return bool(
            is_long and self.distinct >= 0.95 * self.present and self.ordered[self.present // 2] >= 1e8
        )

    @property
    def is_zero_one(self) -> bool:
        return self.is_number and 0 < self.distinct <= 2 and {self.ordered[0], self.ordered[-1]} <= {0, 1}

    @cached_property
    def is_prose(self) -> bool:
        if self.distinct <= min(20, self.present / 2):
            return False
        return "prose" in suggests(self.name) or self._share_like(r"(\S+\s+){6}") > 0.3

    @property
    def has_phrases(self) -> bool:
        """Whether most cells have three words or more, which few names do."""
        return self._share_like(r"(\S*\pL\S*\s+){2}\S*\pL") > 0.5

    @property
    def is_free_text(self) -> bool:
        """Prose, or names of which few repeat."""
        return not self.is_number and (self.is_prose or self.distinct > max(3, self.present / 2))

    @cached_property
    def is_numbering(self) -> bool:
        """Whether the values could be IDs or codes: text, or numbers that do not look measured."""
        return not self.is_number or is_numbering(self.numbers)

    @property
    def is_named_as_code(self) -> bool:
        return bool(suggests(self.name) & {"code", "id"}) and self.is_numbering

    @property
    def is_named_as_classes(self) -> bool:
        """A `response` or `y` may well be a rating or a count, so its numbers must be just two."""
        hints = suggests(self.name)
        if not 2 <= self.distinct <= max(3, self.present / 2) or not self.is_whole:
            return False
        if "outcome" in hints:
            return self.distinct <= (2 if self.is_number else 10)
        return "class" in hints and self.distinct <= 100 and self._could_be_classes

    @property
    def counts_up(self) -> bool:
        """Whether the numbers start at about 0, and most are in use."""
        return bool(-1 <= self.ordered[0] <= 1 and self.ordered[-1] <= 2 * self.distinct)

    @property
    def _could_be_classes(self) -> bool:
        if not self.is_number or self.distinct <= 2:
            return True
        if not self.counts_up:
            return self.distinct <= 20 and self.is_numbering
        thins_out = self.distinct > 11 and np.count_nonzero(level_counts(self.categories) <= 2) >= 3
        return not thins_out

    @cached_property
    def is_date(self) -> bool:
        if self.cells.dtype.kind == "M":
            return True
        if self.is_number:
            return self._counts_time
        return self._has_digits and self._share_like(_DATE) >= 0.8

    @property
    def _counts_time(self) -> bool:
        """Whether these numbers are dates that lost their format, such as 45123 or 20230716."""
        low, high = self.ordered[0], self.ordered[-1]
        is_named = "date" in suggests(self.name)
        if low >= 1900_01_01 and high <= 2099_12_31 and self.is_whole and (is_named or self.distinct > 10):
            month, day = np.divmod(self.ordered % 10_000, 100)
            return bool(((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)).all())
        if not (is_named and any(start <= low and high <= end for start, end in _DATE_RANGES)):
            return False
        return is_in_order(self.numbers) or is_evenly_spread(self.numbers)

    @property
    def is_rank(self) -> bool:
        """Whether it numbers the rows by their place in a list, with ties: 1, 2, 2, 3 or 1, 2, 2, 4."""
        if not self.is_number or self.distinct < max(10, self.present / 2) or self.ordered[0] != 1:
            return False
        if "rank" in suggests(self.name):
            return _counts_places(self.ordered) or is_in_order(self.numbers)
        return self.distinct >= 20 and _counts_places(self.numbers[self.numbers == self.numbers])

    @property
    def top_share(self) -> float:
        """The share of the commonest value; for numbers, exact only above a half."""
        if not self.is_number:
            return level_counts(self.categories).max() / self.present
        return np.count_nonzero(self.ordered == self.ordered[self.present // 2]) / self.present

    def is_running_count(self, positions: np.ndarray, length: int, *, in_any_order: bool) -> bool:
        """Whether it numbers the rows, which are those at `positions` in a table of this `length`."""
        if not self.is_number or length < 5 or self.distinct < self.present:
            return False
        if in_any_order and self.ordered[0] >= 0 and self.ordered[-1] <= length:
            return True
        offsets = self.numbers - positions
        return length >= 10 and np.nanmin(offsets) == np.nanmax(offsets)


def _counts_places(ranks: np.ndarray) -> bool:
    """Whether each is tied with the one before, follows it, or is its own place in the list."""
    steps = np.diff(ranks)
    is_own_place = ranks[1:] == np.arange(2, len(ranks) + 1)
    return bool(ranks[0] == 1 and ((steps == 0) | (steps == 1) | is_own_place).all())
