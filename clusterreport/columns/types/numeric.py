"""A column of numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NoReturn, Self

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from clusterreport.columns.missing_codes import code_numbers, without_codes
from clusterreport.columns.split_ballots import PARTLY_ASKED
from clusterreport.columns.types import tails
from clusterreport.columns.types.base import Encoder, FitSettings
from clusterreport.disclosure.control import Disclosure, rows_with
from clusterreport.errors import InputError
from clusterreport.phrases import counted
from clusterreport.values.numbers import among, decimal_mark, parse_numbers
from clusterreport.values.units import in_trained_unit
from clusterreport.values.variables import LARGEST, as_numbers, as_text, is_number

if TYPE_CHECKING:
    from clusterreport.columns.roles import Roles
    from clusterreport.sql.steps import QuerySteps, Read
    from clusterreport.sql.terms import Name, Term


@dataclass
class NumberEncoder(Encoder):
    """Fill, clip, take the log, centre and divide, in this order. `fill` None keeps missing values."""

    tag, is_amount, is_rescalable = "numeric", True, True

    fill: float | None = None
    centre: float = 0.0
    spread: float = 1.0
    log_unit: float | None = None
    # Ranges whose values are pulled in to the first bound. Format 1 closed them at the wildest value.
    wild: list[list[float]] = field(default_factory=list)
    clipped: int = 0
    stretch: float = 1.0  # a view's own factor
    fills_with_mean: bool = False
    zeros: list[str] = field(default_factory=list)  # words such as "none" that mean 0
    is_net: bool = False  # its negative values do not rule out a log scale

    @classmethod
    def from_roles(cls, name: str, roles: "Roles") -> Self:
        about = roles.table.about(name)
        return cls(name, unit=about.unit, zeros=about.zeros, is_net=about.is_net)

    @property
    def reads_text(self) -> bool:
        return bool(self.zeros)

    def in_own_unit(self, cells: pd.Series, unit: str) -> pd.Series:
        if self.unit is None or unit == self.unit or not is_number(cells):
            return cells
        is_scaled = self.log_unit is None and self.spread != 1
        typical = max(abs(self.fill or 0), self.log_unit or 0, self.spread / 2 if is_scaled else 0)
        return pd.Series(in_trained_unit(self.name, as_numbers(cells), unit, self.unit, typical), cells.index)

    def read(self, cells: Sequence[pd.Series]) -> np.ndarray:
        return self._numbers(without_codes(cells[0], self.missing_codes))

    def _numbers(self, column: pd.Series) -> np.ndarray:
        if is_number(column) or column.dtype.kind == "b":
            return as_numbers(column)
        text = as_text(column)
        text = pc.if_else(among(text, self.zeros), "0", text)
        mark = decimal_mark({self.name: text}, lambda row: f"new row {row + 1:,}", points_usual=True)
        parsed = parse_numbers(text, mark)
        if parsed.stray.any():
            row = int(parsed.stray.argmax())
            self._refuse(row, text[row])
        return as_numbers(self.in_own_unit(pd.Series(parsed.values), parsed.unit))

    @property
    def _expected(self) -> str:
        return "numbers"

    def _refuse(self, row: int, cell: object) -> NoReturn:
        raise InputError(
            f"Column '{self.name}' must hold {self._expected}, but new row {row + 1:,} has '{cell}'. "
            "Correct that cell or empty it."
        )

    def _unfitted(self) -> Self:
        return replace(self, fill=None, centre=0.0, spread=1.0, log_unit=None, wild=[], clipped=0)

    def fit(self, values: np.ndarray, settings: FitSettings) -> Self:
        fitted, ordered, disclosure = self._unfitted(), _ordered(values), settings.disclosure
        if settings.metric == "gower":
            low, high = float(ordered[0]), float(ordered[-1])
            fitted.has_private_numbers = not disclosure.allows(
                min(rows_with(ordered, low), rows_with(ordered, high))
            )
            fitted.centre, fitted.spread = low, high - low or 1.0
        elif settings.metric == "hamming":
            fitted.fill = float(ordered[len(ordered) // 2])
            fitted.has_private_numbers = not disclosure.allows(rows_with(ordered, fitted.fill))
        elif disclosure.fitting.is_telling(ordered):
            fitted.fill, fitted.has_private_numbers = tails.median(ordered), disclosure.is_telling(ordered)
            fitted._standardise(ordered, settings.scale)
        else:
            fitted._fit_usual(values, ordered, settings)
        return fitted

    def _fit_usual(self, values: np.ndarray, ordered: np.ndarray, settings: FitSettings) -> None:
        pooling = settings.disclosure.fitting
        rows = slice(None) if settings.cases is None else settings.cases
        of_cases = ordered if settings.cases is None else _ordered(values[rows])
        if of_cases[0] == of_cases[-1] or pooling.is_telling(of_cases):
            of_cases = ordered
        sizes = np.sort(np.abs(of_cases)) if self.is_net else of_cases
        if settings.scale == "auto" and tails.has_long_tail(sizes):
            self.log_unit = pooling.pooled_median(tails.positive_part(sizes))
        if settings.scale == "auto" and not settings.is_sparse:
            self._fit_fences(ordered, of_cases, pooling)
        self.fill, self.has_private_numbers = pooling.pooled_median(of_cases), False
        self._standardise(of_cases, settings.scale)
        if settings.weights is not None and settings.scale != "none":
            self._standardise_by_weight(values[rows], settings.weights[rows])
        # Where many values are filled, a median off the centre would push those rows to one side.
        if settings.is_split_ballot and self.log_unit is None and np.isnan(values).mean() > PARTLY_ASKED:
            self.fill, self.fills_with_mean = float(np.nanmean(self._transform(values))), True

    def _standardise(self, ordered: np.ndarray, scale: str) -> None:
        if scale != "none":
            self.centre, sd = tails.mean_and_sd(self._transform(ordered))
            self.spread = sd if ordered[0] < ordered[-1] and sd else 1.0

    def _standardise_by_weight(self, values: np.ndarray, weights: np.ndarray) -> None:
        present = values == values
        if present.any() and np.ptp(values[present]):
            self.centre, sd = tails.weighted_mean_and_sd(self._transform(values[present]), weights[present])
            self.spread = sd or 1.0

    def _fit_fences(self, ordered: np.ndarray, of_cases: np.ndarray, pooling: Disclosure) -> None:
        transformed = self._transform(ordered)
        low, high = tails.fences(transformed if of_cases is ordered else self._transform(of_cases))
        first, end = transformed.searchsorted(low), transformed.searchsorted(high, "right")
        ordinary = ordered[first:end]
        self.clipped = len(ordered) - len(ordinary)
        if first > 0:
            self.wild.append([pooling.pooled_value(ordinary, 0), -LARGEST])
        if end < len(ordered):
            self.wild.append([pooling.pooled_value(ordinary, len(ordinary) - 1), LARGEST])

    def _transform(self, values: np.ndarray) -> np.ndarray:
        for ordinary, wildest in self.wild:
            values = values - np.clip(values, min(ordinary, wildest), max(ordinary, wildest)) + ordinary
        return on_log_scale(values, self.log_unit)

    def encode(self, values: np.ndarray) -> np.ndarray:
        if self.fill is not None:
            values = np.where(np.isnan(values), self.fill, values)
        return ((self._transform(values) - self.centre) / (self.spread / self.stretch))[:, None]

    def describe(self, settings: FitSettings, missing: int) -> str:
        if settings.metric == "gower":
            return "Divided by its range" + ("; missing values are skipped" if missing else "")
        steps = ["as given" if settings.scale == "none" or settings.metric == "hamming" else "standardised"]
        if self.is_logged:
            steps = ["log scale, because of its long tail, then standardised"]
        if self.clipped:
            steps.append(f"{counted(self.clipped, 'wild value')} pulled in to the edge of the others")
        if missing:
            steps.append(f"missing values filled with the {'mean' if self.fills_with_mean else 'median'}")
        return "; ".join(steps).capitalize()

    @property
    def is_logged(self) -> bool:
        return self.log_unit is not None

    def count_wild(self, values: np.ndarray, scale: str) -> int:
        if scale == "auto":
            return self.clipped
        low, high = tails.fences(_ordered(values))
        return int(np.count_nonzero((values < low) | (values > high)))

    def keeping_wild(self) -> Self:
        return replace(self, wild=[ends for ends in self.wild if abs(ends[1]) < LARGEST])

    def rescaled(self, divisors: Sequence[float] | None) -> Self:
        if divisors is None:
            return replace(self, centre=0.0, spread=1.0, log_unit=None)
        return replace(self, stretch=self.stretch / divisors[0])

    def public(self) -> Self:
        return self._unfitted() if self.has_private_numbers else self

    @property
    def sort_key(self) -> list[float]:
        return [self.centre, self.spread, self.fill or 0.0]

    def sql_read(self, steps: "QuerySteps") -> "Read":
        from clusterreport.sql.cells import number, without_blanks

        cell = without_blanks(steps, self.name, self.missing_codes)
        return number(steps, cell, code_numbers(self.missing_codes))

    def sql_encode(self, steps: "QuerySteps", values: "list[Name]") -> "list[Term]":
        from clusterreport.sql import terms as sql

        [value] = values
        if self.fill is not None:
            value = steps.let("filled", sql.or_else(value, self.fill))
        for ordinary, wildest in self.wild:
            low, high = sorted([ordinary, wildest])
            clipped = sql.case([(sql.above(low, value), low), (sql.above(value, high), high)], value)
            value = steps.let("transformed", sql.plus(sql.minus(value, clipped), ordinary))
        transformed = value if self.log_unit is None else sql.signed_log1p(value, self.log_unit)
        return [sql.over(sql.minus(transformed, self.centre), self.spread / self.stretch)]


def on_log_scale(values: np.ndarray, unit: float | None) -> np.ndarray:
    return values if unit is None else np.copysign(np.log1p(np.abs(values) / unit), values)


def _ordered(values: np.ndarray) -> np.ndarray:
    ordered = np.sort(values)
    ordered = ordered[: ordered.searchsorted(np.nan)]
    return ordered if len(ordered) else np.zeros(1)
