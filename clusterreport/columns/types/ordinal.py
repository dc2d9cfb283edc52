"""A column of ordered answers, which are clustered as their points on a scale."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from clusterreport.columns.answer_points import as_points, lies_off
from clusterreport.columns.answer_scales import find_scale
from clusterreport.columns.facts import ColumnFacts
from clusterreport.columns.missing_codes import without_codes
from clusterreport.columns.types.base import FitSettings
from clusterreport.columns.types.categorical import has_worded_numbers
from clusterreport.columns.types.numeric import NumberEncoder
from clusterreport.reading.metadata import Declared, attached
from clusterreport.values.labeling import label_text
from clusterreport.values.variables import TEXT

if TYPE_CHECKING:
    from clusterreport.columns.roles import Roles
    from clusterreport.sql.steps import QuerySteps, Read


@dataclass
class OrdinalEncoder(NumberEncoder):
    tag = "ordinal"

    # The point of each answer, by its `spelling`. None is off the scale, and so missing.
    answers: dict[str, float | None] = field(default_factory=dict)

    @classmethod
    def from_roles(cls, name: str, roles: "Roles") -> Self:
        reading, unit = roles.questions.readings[name], roles.table.about(name).unit
        return cls(name, answers=reading.numbers, unit=unit, has_private_names=reading.is_private)

    @property
    def reads_text(self) -> bool:
        return has_worded_numbers(self.answers)

    def read(self, cells: Sequence[pd.Series]) -> np.ndarray:
        if not self.answers:
            return super().read(cells)
        column = without_codes(cells[0], self.missing_codes)
        points, is_read = as_points(column, self.answers)
        others = column.astype(TEXT) if isinstance(column.dtype, pd.CategoricalDtype) else column
        numbers = self._numbers(others.mask(is_read))
        if (strays := lies_off(numbers, self.answers)).any():
            row = int(strays.argmax())
            self._refuse(row, label_text(column.iloc[row]))
        return np.where(is_read, points, numbers)

    @property
    def _expected(self) -> str:
        return "answers on its scale" if self.answers else "numbers"

    def public(self) -> Self:
        return replace(super().public(), answers={} if self.has_private_names else self.answers)

    def with_names(self, training: pd.DataFrame, rows: np.ndarray, settings: FitSettings) -> Self:
        cells = without_codes(training[self.name], self.missing_codes, ".")
        about = attached(training).get(self.name, Declared())
        reading = find_scale(
            ColumnFacts(self.name, cells, as_typed=False), about, settings.disclosure, order=[]
        )
        return replace(self, answers=reading.numbers if reading else {})

    def sql_read(self, steps: "QuerySteps") -> "Read":
        from clusterreport.sql.cells import answer_as_point, number

        if not self.answers:
            return super().sql_read(steps)
        points = self.answers | dict.fromkeys(self.missing_codes)
        return number(steps, answer_as_point(steps, self.name, points), [])
