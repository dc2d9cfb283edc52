"""A latitude and a longitude, as one point on the sphere."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from clusterreport.columns.missing_codes import known_numbers
from clusterreport.columns.types.base import FitSettings
from clusterreport.columns.types.coordinates import CoordinatesEncoder
from clusterreport.columns.types.numeric import NumberEncoder
from clusterreport.errors import InputError
from clusterreport.options import Options
from clusterreport.values.cycles import Cycle
from clusterreport.values.names import words
from clusterreport.values.variables import Variable, is_number

if TYPE_CHECKING:
    from clusterreport.sql.steps import QuerySteps, Read
    from clusterreport.sql.terms import Name, Term

_LATITUDE = re.compile(r"(?<![a-z])lat(itude|titude)?(?![a-z])|latitude")
_LONGITUDE = re.compile(r"(?<![a-z])(lon|lng|long)(itude|titude)?(?![a-z])|longitude")
_NO_PLACE = re.compile(r"\b(d|delta|diff\w*|change|shift|offset|err\w*|sd|std|range|acc|accel\w*|g)\b")
_RADIUS = 180 / np.pi  # so that distances are in degrees of arc
# Within this many degrees of a centre, a flat map keeps every distance to within 0.4%.
_REGION = 10
_OFF_THE_ANTIPODE = 1e-9


@dataclass
class PlaceEncoder(CoordinatesEncoder):
    """Features run east, north and up at `centre`, and so give the chord between two places.

    A region is laid flat instead, since a method that rescales its axes would magnify the slight curvature.
    """

    tag, dimensions = "place", 2

    latitude: str = ""
    longitude: str = ""
    low: float = -180.0  # of the longitudes, as in a `Cycle`
    centre: list[float] = field(default_factory=lambda: [0.0, 0.0])  # in whole degrees
    is_flat: bool = False
    codes: dict[str, list[str]] = field(default_factory=dict)  # for no value, by column

    @classmethod
    def recognise(cls, frame: pd.DataFrame, options: Options) -> Iterator[tuple[Self, str]]:
        latitudes, longitudes = (_named(frame, pattern) for pattern in (_LATITUDE, _LONGITUDE))
        for rest in (rest for rest in latitudes if rest in longitudes and not _NO_PLACE.search(rest)):
            north, east = names = latitudes[rest], longitudes[rest]
            values = np.column_stack([known_numbers(frame[name], options) for name in names])
            values = values[~np.isnan(values).any(axis=1)]
            is_full = 2 * len(values) >= len(frame) and np.ptp(values, axis=0).all()
            if is_full and north != east and not _lie_off(*values.T).any():
                low = 0.0 if values[:, 1].max() > 180 else -180.0
                encoder = cls(f"{north}, {east}", latitude=north, longitude=east, low=low)
                yield encoder, "Latitude and longitude, by their names and values"

    @property
    def columns(self) -> list[str]:
        return [self.latitude, self.longitude]

    @property
    def cycles(self) -> dict[str, Cycle]:
        """A latitude never wraps, but it too is best told by where it lies."""
        return {self.latitude: Cycle(360, -180), self.longitude: Cycle(360, self.low)}

    @property
    def reads_text(self) -> bool:
        return False

    def with_missing_codes(self, by_column: Mapping[str, list[str]]) -> Self:
        return replace(self, codes={name: by_column[name] for name in self.columns if name in by_column})

    @property
    def _readers(self) -> list[NumberEncoder]:
        return [NumberEncoder(name, missing_codes=self.codes.get(name, [])) for name in self.columns]

    def read(self, cells: Sequence[pd.Series]) -> np.ndarray:
        values = np.column_stack([each.read([own]) for each, own in zip(self._readers, cells, strict=True)])
        for row in np.flatnonzero(_lie_off(*values.T))[:1]:
            raise InputError(
                f"New row {row + 1:,} has {values[row, 0]:g} in '{self.latitude}' and {values[row, 1]:g} in "
                f"'{self.longitude}', which is no place on Earth. Correct those cells or empty them."
            )
        values[np.isnan(values).any(axis=1)] = np.nan
        return values

    def fit(self, values: np.ndarray, settings: FitSettings) -> Self:
        points = _on_the_sphere(values[~np.isnan(values[:, 0])])
        x, y, z = points.sum(axis=0)
        centre = np.degrees([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)]).round()
        is_flat = (points @ _on_the_sphere(centre[None])[0] > np.cos(np.radians(_REGION))).all()
        placed = replace(self, centre=centre.tolist(), is_flat=bool(is_flat))
        return CoordinatesEncoder.fit(placed, values, settings)

    def public(self) -> Self:
        return replace(super().public(), centre=[0.0, 0.0]) if self.has_private_numbers else self

    @property
    def feature_names(self) -> list[str]:
        return [f"{self.name} ({axis})" for axis in ("east", "north", "up")[: 2 if self.is_flat else 3]]

    @property
    def _axes(self) -> np.ndarray:
        latitude, longitude = self.centre
        return _on_the_sphere(np.array([[0, longitude + 90], [latitude + 90, longitude], self.centre]))

    def coordinates(self, values: np.ndarray) -> np.ndarray:
        points = (_on_the_sphere(values)[:, None] * self._axes).sum(axis=2)
        return _RADIUS * (_laid_flat(points) if self.is_flat else points)

    def flattened(self, features: np.ndarray, earlier: list[np.ndarray]) -> np.ndarray:
        if self.is_flat:
            return features
        lengths = np.linalg.norm(features, axis=1, keepdims=True)
        return np.nanmax(lengths) * _laid_flat(features / np.maximum(lengths, np.finfo(float).tiny))

    def describe(self, settings: FitSettings, missing: int) -> str:
        return f"One place, with distances on the sphere{self._on_scale(settings, missing)}"

    def plain_columns(self, values: Variable) -> dict[str, Variable]:
        return dict(zip(self.columns, np.asarray(values).T, strict=True))

    def sql_read(self, steps: "QuerySteps") -> "Read":
        from clusterreport.sql import terms as sql
        from clusterreport.sql.steps import Read

        reads = [each.sql_read(steps) for each in self._readers]
        north, east = (each.values[0] for each in reads)
        flaws = [each.is_unreadable for each in reads if each.is_unreadable is not None]
        flaws += [sql.above(north, 90), sql.above(-90, north), sql.above(east, 360), sql.above(-180, east)]
        is_missing = sql.either(*(each.is_missing for each in reads))
        return Read([north, east], is_missing, sql.above(steps.count("flaws", flaws), 0))

    def sql_coordinates(self, steps: "QuerySteps", values: "list[Name]") -> "list[Term]":
        from clusterreport.sql import terms as sql

        angles = steps.add("angle", (sql.over(value, _RADIUS) for value in values))
        (ring, z), (x, y) = (steps.add("side", sql.cos_and_sin(angle)) for angle in angles)
        # The height must be missing with the longitude, like the others.
        point = [sql.times(ring, x), sql.times(ring, y), sql.plus(z, sql.times(x, 0.0))]
        on_sphere = steps.add("point", point)
        east, north, up = steps.add("axis", (sql.dot(on_sphere, axis) for axis in self._axes))
        if not self.is_flat:
            return [sql.times(each, _RADIUS) for each in (east, north, up)]
        stretch = steps.let("stretch", sql.root(sql.over(2.0, sql.plus(up, 1 + _OFF_THE_ANTIPODE))))
        return [sql.times(sql.times(each, stretch), _RADIUS) for each in (east, north)]


def _named(frame: pd.DataFrame, pattern: re.Pattern[str]) -> dict[str, str]:
    """The numeric columns with this in their names, by the rest of those: "pickup" for pickup_lat."""
    found = (name for name in frame if pattern.search(words(name)) and is_number(frame[name]))
    return {pattern.sub("", words(name)).strip(): name for name in found}


def _lie_off(latitudes: Any, longitudes: Any) -> np.ndarray:
    return (np.abs(latitudes) > 90) | (longitudes < -180) | (longitudes > 360)


def _on_the_sphere(degrees: np.ndarray) -> np.ndarray:
    latitudes, longitudes = np.radians(degrees).T
    ring = np.cos(latitudes)
    return np.column_stack([ring * np.cos(longitudes), ring * np.sin(longitudes), np.sin(latitudes)])


def _laid_flat(points: np.ndarray) -> np.ndarray:
    """Lambert's azimuthal equal-area projection of points that run east, north and up."""
    return points[:, :2] * np.sqrt(2 / (points[:, 2:] + (1 + _OFF_THE_ANTIPODE)))
