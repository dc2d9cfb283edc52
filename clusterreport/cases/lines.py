"""A table's lines, grouped by the entity that they belong to."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from clusterreport.columns.facts import ColumnFacts
from clusterreport.columns.missing_codes import without_codes
from clusterreport.reading.table import Table
from clusterreport.values.numbers import BLANKS
from clusterreport.values.variables import TEXT, is_number

NEARLY_ALL = 0.98
_LINES_SAMPLED, _FEWEST_ENTITIES_SAMPLED = 200_000, 200


class Lines:
    """`codes` index into `ids`, which are in the order of their first lines. A line without an ID has -1."""

    def __init__(self, table: Table, key: str, missing_codes: Sequence[str] = ()) -> None:
        self.table, self.key, self.frame = table, key, table.frame
        codes, ids = pd.factorize(without_codes(table.frame[key], missing_codes))
        ids = pd.Series(np.asarray(ids) if ids.dtype == "category" else ids, name=key)
        is_id = ~_is_blank(ids)
        self.ids = ids[is_id].reset_index(drop=True).convert_dtypes()
        self.codes = np.append(np.where(is_id, is_id.cumsum() - 1, -1), -1).astype(np.int32)[codes]
        self._facts: dict[str, ColumnFacts] = {}

    @property
    def count(self) -> int:
        return len(self.ids)

    @cached_property
    def sizes(self) -> np.ndarray:
        return self.sizes_of(self.codes)

    def sizes_of(self, groups: np.ndarray) -> np.ndarray:
        """`groups` are `codes`, with -1 for further lines that do not count."""
        return np.bincount(groups + 1, minlength=self.count + 1)[1:]

    @cached_property
    def in_order(self) -> np.ndarray:
        """The entities by their IDs, so that the order of the lines changes nothing."""
        return self.ids.argsort().to_numpy()

    @cached_property
    def sample(self) -> "Lines":
        """All lines of some entities: enough to tell what each column is."""
        step = min(len(self.codes) // _LINES_SAMPLED, self.count // _FEWEST_ENTITIES_SAMPLED)
        is_taken = np.zeros(self.count + 1, dtype=bool)
        is_taken[self.in_order[:: max(1, step)]] = True
        return Lines(self.table.take(np.flatnonzero(is_taken[self.codes])), self.key)

    def facts(self, name: str) -> ColumnFacts:
        if name not in self._facts:
            self._facts[name] = ColumnFacts(name, self.frame[name], as_typed=False)
        return self._facts[name]

    def distinct(self, name: str) -> np.ndarray:
        """How many different values each entity has in this column."""
        return distinct_by_group(self.codes, pd.factorize(self.frame[name])[0], self.count)

    def is_constant(self, name: str) -> bool:
        """Whether nearly every entity keeps one value. A few customers move house."""
        return is_constant_within(self.codes, self.frame[name])


def distinct_by_group(groups: np.ndarray, values: np.ndarray, n_groups: int) -> np.ndarray:
    """Both are codes, with -1 for a line that does not count."""
    width = int(values.max(initial=0)) + 1
    pairs = (groups.astype(np.int64) * width + values)[(groups >= 0) & (values >= 0)]
    pairs.sort()
    return np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] // width, minlength=n_groups)


def is_constant_within(groups: np.ndarray, cells: pd.Series) -> bool:
    """Judged by the groups that have several values to compare."""
    values, n_groups = pd.factorize(cells)[0], int(groups.max(initial=0)) + 1
    has_several = np.bincount(groups[(groups >= 0) & (values >= 0)], minlength=n_groups) > 1
    agree = distinct_by_group(groups, values, n_groups)[has_several] == 1
    return bool(agree.sum() >= NEARLY_ALL * len(agree))


def _is_blank(ids: pd.Series) -> np.ndarray:
    """NA and NULL are no IDs, but among codes of two letters NA is one."""
    if is_number(ids):
        return np.zeros(len(ids), dtype=bool)
    text = ids.astype(TEXT).str.strip().str.lower()
    return text.isin(BLANKS - {"na"} if (text.str.len() == 2).all() else BLANKS).to_numpy()
