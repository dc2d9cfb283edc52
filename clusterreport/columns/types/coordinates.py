"""What the types that turn angles into coordinates share."""

from abc import abstractmethod
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np

from clusterreport.columns.types.base import Encoder, FitSettings

if TYPE_CHECKING:
    from clusterreport.sql.steps import QuerySteps
    from clusterreport.sql.terms import Name, Term


@dataclass
class CoordinatesEncoder(Encoder):
    """All coordinates are divided by one `spread`, so that no direction counts more than another."""

    can_describe = True
    flag = "--numeric"
    dimensions: ClassVar[int]  # it varies as much as this many standardised columns

    fills: list[float] = field(default_factory=list)  # the mean coordinates; empty where gaps stay
    spread: float = 1.0

    @abstractmethod
    def coordinates(self, values: np.ndarray) -> np.ndarray:
        """Near each other, two points lie as far apart as in the column's own unit."""

    @abstractmethod
    def sql_coordinates(self, steps: "QuerySteps", values: "list[Name]") -> "list[Term]": ...

    def fit(self, values: np.ndarray, settings: FitSettings) -> Self:
        rows = slice(None) if settings.cases is None else settings.cases
        points = self.coordinates(values[rows])
        is_known = ~np.isnan(points[:, 0])
        if not is_known.any():
            return replace(self, fills=[0.0] * points.shape[1])
        points = points[is_known]
        if settings.metric == "gower":
            return replace(self, fills=[], spread=float(f"{np.ptp(points, axis=0).max():.2g}") or 1.0)
        is_private = any(settings.disclosure.is_telling(np.sort(each)) for each in points.T)
        weights = None if settings.weights is None or is_private else settings.weights[rows][is_known]
        mean = np.average(points, axis=0, weights=weights)
        variance = np.average(np.square(points - mean).sum(axis=1), weights=weights) / self.dimensions
        is_scaled = settings.scale != "none" and np.ptp(points, axis=0).any()
        spread = float(np.sqrt(variance)) if is_scaled else 1.0
        return replace(self, fills=mean.tolist(), spread=spread, has_private_numbers=bool(is_private))

    def encode(self, values: np.ndarray) -> np.ndarray:
        points = self.coordinates(values)
        return (np.where(np.isnan(points), self.fills, points) if self.fills else points) / self.spread

    def _on_scale(self, settings: FitSettings, missing: int) -> str:
        scaling = "" if settings.scale == "none" else "; standardised as a whole"
        gaps = "filled with the mean" if self.fills else "are skipped"
        return f"{scaling}; missing values {gaps}" if missing else scaling

    def public(self) -> Self:
        return replace(self, fills=[], spread=1.0) if self.has_private_numbers else self

    def sql_encode(self, steps: "QuerySteps", values: "list[Name]") -> "list[Term]":
        from clusterreport.sql import terms as sql

        points = zip(self.sql_coordinates(steps, values), self.fills, strict=True)
        return [sql.over(sql.or_else(point, fill), self.spread) for point, fill in points]
