"""One categorical variable that comes as a column of 0 and 1 for each category, or for all but one."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from string import digits
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from clusterreport.catalog.metrics import SET_METRICS
from clusterreport.columns.types.base import FitSettings
from clusterreport.columns.types.categorical import CategoryEncoder
from clusterreport.errors import InputError
from clusterreport.options import Options
from clusterreport.values.labeling import Labeling, encode_classes, label_text
from clusterreport.values.names import fold
from clusterreport.values.numbers import BLANKS
from clusterreport.values.variables import codes_among

if TYPE_CHECKING:
    from clusterreport.sql.steps import QuerySteps, Read

_NONE = "(none)"
_SEPARATORS = " _.:=-"
_BLANK, _OTHER = -1, 2
_MEANINGS = {"0": 0, "0.0": 0, "false": 0, "1": 1, "1.0": 1, "true": 1} | dict.fromkeys(BLANKS, _BLANK)
_FEWEST_OVERLAPS = 10  # rows that chance would have given two 1s


@dataclass
class DummiesEncoder(CategoryEncoder):
    """A row with several 1s is missing, and so is one with a blank and no 1."""

    tag, flag = "dummies", "--categorical"

    categories: dict[str, str] = field(default_factory=dict)  # by column

    @classmethod
    def recognise(cls, frame: pd.DataFrame, options: Options) -> Iterator[tuple[Self, str]]:
        if options.metric in SET_METRICS or options.scale == "none":
            return
        marks = {name: _marks(cells) for name, cells in frame.items() if _starts_with_marks(cells)}
        marks = {name: each for name, each in marks.items() if each.max() == 1 and (each == 0).any()}
        names, taken = list(marks), set(frame.columns)
        while names:
            run = _one_variable(names, marks)
            names = names[max(1, len(run)) :]
            if len(run) > 1:
                prefix = _prefix(run)
                name = prefix.rstrip(_SEPARATORS)
                name = name if name and name not in taken else f"{run[0]} … {run[-1]}"
                taken.add(name)
                categories = {column: column.removeprefix(prefix) or column for column in run}
                yield cls(name, categories=categories), "No row has a 1 in two of them"

    @property
    def role(self) -> str:
        return CategoryEncoder.tag

    @property
    def columns(self) -> list[str]:
        return list(self.categories)

    @property
    def reads_text(self) -> bool:
        return False

    def read(self, cells: Sequence[pd.Series]) -> Labeling:
        marks = np.column_stack([_marks(each) for each in cells])
        for row, place in np.argwhere(marks == _OTHER)[:1]:
            raise InputError(
                f"Column '{self.columns[place]}' must hold 0 or 1, but new row {row + 1:,} has "
                f"'{cells[place].iloc[row]}'. Correct that cell or empty it."
            )
        ones = (marks == 1).sum(axis=1)
        cases = [ones == 1, (marks == 0).all(axis=1)]
        places = np.select(cases, [marks.argmax(axis=1), len(cells)], -1)
        return self._labeling(places)

    def _labeling(self, places: np.ndarray) -> Labeling:
        """From the place of each row's 1. One past the last column is none, and -1 is missing."""
        levels = encode_classes([*self.categories.values(), _NONE])
        return Labeling(np.append(levels.codes, -1)[places], levels.names)

    def with_names(self, training: pd.DataFrame, rows: np.ndarray, settings: FitSettings) -> Self:
        values = self.read([training[name] for name in self.columns]).take(rows)
        return replace(self, levels=self.fit(values, settings).levels)

    def sql_read(self, steps: "QuerySteps") -> "Read":
        from clusterreport.sql import terms as sql
        from clusterreport.sql.cells import category_code
        from clusterreport.sql.steps import Read

        marks = [category_code(steps, name, list(_MEANINGS), _marks).values[0] for name in self.columns]
        ones, zeros, others = (
            steps.let("count", steps.count("count", [sql.equal(mark, meaning) for mark in marks]))
            for meaning in (1, 0, _OTHER)
        )
        *codes, of_none = codes_among(self.levels, self._labeling(np.arange(len(marks) + 1))).tolist()
        branches = [(sql.equal(zeros, len(marks)), of_none), (sql.negated(sql.equal(ones, 1)), -1)]
        branches += [(sql.equal(mark, 1), code) for mark, code in zip(marks, codes, strict=True)]
        code = steps.let("code", sql.case(branches))
        return Read([code], sql.equal(code, -1), sql.negated(sql.equal(others, 0)))


def _starts_with_marks(cells: pd.Series) -> bool:
    if isinstance(first := cells.array[0] if len(cells) else None, float) and first % 1 > 0:  # the quick way
        return False
    return bool((_marks(cells.iloc[:20]) != _OTHER).all())


def _marks(cells: pd.Series) -> np.ndarray:
    codes, values = pd.factorize(cells.astype("string") if cells.dtype == object else cells)
    meanings = [_MEANINGS.get(fold(label_text(value)), _OTHER) for value in values]
    return np.array([*meanings, _BLANK], dtype=np.int8)[codes]


def _prefix(names: list[str]) -> str:
    """What all start with, up to a separator, a capital or a number: "plan_" in plan_a, "y" in y81."""
    if len(stems := {name.rstrip(digits) for name in names}) == 1:
        return stems.pop()
    shared = os.path.commonprefix(names)
    if shared[-1:].islower() and all(name[len(shared) :][:1].isupper() for name in names):
        return shared
    return re.sub(f"[^{_SEPARATORS}]*$", "", shared)


def _one_variable(names: list[str], marks: dict[str, np.ndarray]) -> list[str]:
    """The first of these columns, if each row has a 1 in just one, or in at most one and not by chance."""
    is_known = marks[names[0]] != _BLANK
    covered = np.zeros(len(is_known), dtype=bool)
    certain, overlaps = 0, 0.0
    for count, name in enumerate(names, 1):
        ones = marks[name] == 1
        if (covered & ones).any() or ((marks[name] != _BLANK) != is_known).any():
            break
        by_chance = covered.sum() * ones.sum() / is_known.sum()
        starts_another = count < len(names) and _prefix([name, names[count]])
        is_no_accident = by_chance >= _FEWEST_OVERLAPS / 2 and not starts_another
        belongs = count == 1 or is_no_accident or _prefix([names[0], name])
        if belongs and certain == count - 1:
            certain, overlaps = count, overlaps + by_chance
        covered |= ones
        if covered.sum() == is_known.sum() >= _FEWEST_OVERLAPS:
            return names[:count]
    # Such as offer1 and offer2, of which nobody took both.
    is_mere_pair = certain == 2 and not _prefix(names[:2]).endswith(tuple(_SEPARATORS))
    return names[:certain] if overlaps >= _FEWEST_OVERLAPS and not is_mere_pair else []
