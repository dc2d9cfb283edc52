"""A column that wraps around, such as an hour or a compass direction, as a point on a circle."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from clusterreport.columns.missing_codes import known_numbers
from clusterreport.columns.types.base import FitSettings
from clusterreport.columns.types.coordinates import CoordinatesEncoder
from clusterreport.columns.types.ordinal import OrdinalEncoder
from clusterreport.errors import InputError
from clusterreport.options import Options
from clusterreport.values.cycles import MONTHS, WEEKDAYS, Cycle
from clusterreport.values.names import by_column, matching, suggests
from clusterreport.values.numbers import BLANKS
from clusterreport.values.variables import as_text, is_number, spelling

if TYPE_CHECKING:
    from clusterreport.sql.steps import QuerySteps, Read
    from clusterreport.sql.terms import Name, Term

_COMPASS = "n nne ne ene e ese se sse s ssw sw wsw w wnw nw nnw"
_NO_DIRECTION = dict.fromkeys(["calm", "variable", "var", "vrb", "cv"])
# By period, the values that words stand for.
_WORDS: dict[float, dict[str, float | None]] = {
    360: {point: 22.5 * place for place, point in enumerate(_COMPASS.split())}
    | {"north": 0.0, "east": 90.0, "south": 180.0, "west": 270.0}
    | _NO_DIRECTION,
    12: dict(MONTHS),
    7: dict(WEEKDAYS),
}
_FEWEST_DIRECTIONS = 5
_TIED = 0.5  # the resultant length of their differences, from which two columns turn together
_RADIANS = Cycle(2 * np.pi)


@dataclass
class CyclicEncoder(CoordinatesEncoder):
    tag, dimensions = "cyclic", 1

    period: float = 360.0
    low: float = 0.0  # as in a `Cycle`
    words: dict[str, float | None] = field(default_factory=dict)

    @classmethod
    def recognise(cls, frame: pd.DataFrame, options: Options) -> Iterator[tuple[Self, str]]:
        names = list(frame.columns)
        given = {key: each for key, each in options.cyclic.items() if matching([key], names, strict=False)}
        periods = by_column(given, names)
        for name in names:
            if name in periods:
                yield cls._as_asked(frame[name], periods[name], options), "Named in --cyclic"
            elif "direction" in suggests(name) and (found := cls._direction(frame[name], options)):
                yield found, "A compass direction, by its name and values"

    @classmethod
    def _as_asked(cls, cells: pd.Series, period: float, options: Options) -> Self:
        name = str(cells.name)
        if not is_number(cells):
            words = _WORDS.get(period, {})
            if not words or not _spellings(cells) or not _spellings(cells) <= words.keys():
                raise InputError(
                    f"--cyclic names '{name}', which must hold numbers. English words are read only for "
                    "compass points (=360), months (=12) and weekdays (=7). Recode it, or take it out."
                )
            return cls(name, period=period, low=0.0 if period == 360 else 1.0, words=words)
        values = pd.Series(known_numbers(cells, options))
        low, high = values.min(), values.max()
        if not 0 < high - low <= period:
            raise InputError(
                f"--cyclic gives '{name}' the period {period:g}, but its values run from {low:g} to "
                f"{high:g}. They must vary within one period. Correct it, or name any codes in --missing."
            )
        return cls(name, period=period, low=_start(low, high, period))

    @classmethod
    def _direction(cls, cells: pd.Series, options: Options) -> Self | None:
        """Degrees that could wrap, since they reach both sides of north, or the points of the compass."""
        if not is_number(cells):
            found = _spellings(cells)
            are_points = len(found) >= _FEWEST_DIRECTIONS and found <= _WORDS[360].keys()
            return cls(str(cells.name), words=_WORDS[360]) if are_points else None
        values = pd.Series(known_numbers(cells, options))
        low, high = values.min(), values.max()
        is_full_turn = (0 <= low <= 45 and 315 <= high <= 360) or (-180 <= low <= -135 and 135 <= high <= 180)
        if is_full_turn and values.nunique() >= _FEWEST_DIRECTIONS:
            return cls(str(cells.name), low=_start(low, high, 360))
        return None

    @property
    def cycles(self) -> dict[str, Cycle]:
        return {self.name: Cycle(self.period, self.low)}

    @property
    def _reader(self) -> OrdinalEncoder:
        return OrdinalEncoder(self.name, answers=self.words, missing_codes=self.missing_codes)

    @property
    def reads_text(self) -> bool:
        return False

    def read(self, cells: Sequence[pd.Series]) -> np.ndarray:
        return self._reader.read(cells)

    @property
    def feature_names(self) -> list[str]:
        return [f"{self.name} (cosine)", f"{self.name} (sine)"]

    def coordinates(self, values: np.ndarray) -> np.ndarray:
        angles = Cycle(self.period).radians(values % self.period)
        return np.column_stack([np.cos(angles), np.sin(angles)]) * (self.period / (2 * np.pi))

    def flattened(self, features: np.ndarray, earlier: list[np.ndarray]) -> np.ndarray:
        """Cut open where it has the fewest rows. A column that turns with an earlier one follows that."""
        angles, radius = _angles(features), np.nanmax(np.hypot(*features.T))
        for other in map(_angles, earlier):
            if _concentration(angles - other) > max(_TIED, _concentration(angles)):
                return radius * (_RADIANS.cut_open(other) + _RADIANS.cut_open(angles - other))[:, None]
        return radius * _RADIANS.cut_open(angles)[:, None]

    def describe(self, settings: FitSettings, missing: int) -> str:
        return f"A point on a circle that closes after {self.period:g}{self._on_scale(settings, missing)}"

    def sql_read(self, steps: "QuerySteps") -> "Read":
        return self._reader.sql_read(steps)

    def sql_coordinates(self, steps: "QuerySteps", values: "list[Name]") -> "list[Term]":
        from clusterreport.sql import terms as sql

        radius = self.period / (2 * np.pi)
        return [
            sql.times(each, radius)
            for each in sql.cos_and_sin(steps.let("angle", sql.over(values[0], radius)))
        ]


def _spellings(cells: pd.Series) -> set[str]:
    return set(map(spelling, as_text(cells).drop_null().unique().to_pylist())) - BLANKS


def _start(lowest: float, highest: float, period: float) -> float:
    """Where the user's own count starts: at 0, at 1 as months do, or half a turn below 0."""
    if lowest < 0:
        return -period / 2
    if highest > period:
        return float(np.floor(lowest))
    return 1.0 if lowest >= 1 and highest == period != 360 else 0.0


def _angles(features: np.ndarray) -> np.ndarray:
    return np.arctan2(features[:, 1], features[:, 0])


def _concentration(angles: np.ndarray) -> float:
    return abs(_RADIANS.resultant(angles[~np.isnan(angles)]))
