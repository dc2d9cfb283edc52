"""Many numeric columns in an evident order, which are clustered point by point and described as a whole."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from clusterreport.columns.curve_gaps import GapFiller, stretched
from clusterreport.columns.series import find_curves
from clusterreport.columns.types import tails
from clusterreport.columns.types.base import Encoder, FitSettings
from clusterreport.columns.types.numeric import NumberEncoder, on_log_scale
from clusterreport.disclosure.control import Disclosure
from clusterreport.options import Options
from clusterreport.reading.metadata import Declared, attached
from clusterreport.values.variables import Variable

if TYPE_CHECKING:
    from clusterreport.sql.steps import QuerySteps, Read
    from clusterreport.sql.terms import Name, Term

# The share of the variance in the levels from which they are told, taken away in a view, and narrowed.
_FAINT_LEVEL, _LEAST_LEVEL, _MOSTLY_LEVEL = 1e-3, 0.1, 0.7
_ROUNDING = 1e-6
_MANY_GAPS = 0.01


@dataclass
class CurveEncoder(Encoder):
    """Each of its `points` is read and encoded as any number is. With `is_centred`, less the row's mean."""

    tag, flag, is_rescalable = "curve", "--numeric", True

    points: list[NumberEncoder] = field(default_factory=list)
    positions: list[float] = field(default_factory=list)
    axis: str = ""
    has_levels: bool = True  # not if each row was centred beforehand
    is_stretched: bool = False  # whether each row is spread over all points, however early it ends
    filler: GapFiller | None = None  # without one, a gap gets its point's median
    is_centred: bool = False
    log_unit: float | None = None  # before centring, where levels differ by factors

    def __post_init__(self) -> None:
        self.points = [NumberEncoder(**each) if isinstance(each, dict) else each for each in self.points]
        self.filler = GapFiller(**self.filler) if isinstance(self.filler, dict) else self.filler

    @classmethod
    def recognise(cls, frame: pd.DataFrame, options: Options) -> Iterator[tuple[Self, str]]:
        if options.rows != "levels":
            return
        declared, taken = attached(frame), set(frame.columns)
        for series, values in find_curves(frame, declared, options):
            names = series.columns
            title = series.subject if len(series.subject) > 2 else "curve"
            title = f"{names[0]} … {names[-1]}" if title in taken else title
            taken.add(title)
            about = {name: declared.get(name, Declared()) for name in names}
            points = [NumberEncoder(name, unit=each.unit, zeros=each.zeros) for name, each in about.items()]
            has_levels = _level_share(values) > _FAINT_LEVEL
            encoder = cls(title, points, series.positions, series.axis, has_levels, series.is_stretched)
            is_declared = bool(about[names[0]].curve)
            evidence = ["A value at each time" if is_declared else "In order, and neighbours are alike"]
            if series.is_stretched:
                evidence.append("rows that end early were stretched to the full length")
            started = values[~np.isnan(values).all(axis=1)]
            if (gaps := np.isnan(started).mean()) >= _MANY_GAPS and options.metric != "gower":
                encoder.filler = GapFiller.fit(values, Disclosure(options.min_count).fitting)
                evidence.append(f"{gaps:.0%} of the values are missing, and were estimated from the others")
            yield encoder, "; ".join(evidence)

    @property
    def role(self) -> str:
        return NumberEncoder.tag

    @property
    def columns(self) -> list[str]:
        return [each.name for each in self.points]

    @property
    def n_values(self) -> int:
        return len(self.points)

    @property
    def reads_text(self) -> bool:
        return any(each.reads_text for each in self.points)

    def with_missing_codes(self, by_column: Mapping[str, list[str]]) -> Self:
        return self._with([each.with_missing_codes(by_column) for each in self.points])

    def _with(self, points: list[NumberEncoder]) -> Self:
        return replace(self, points=points, has_private_numbers=any(p.has_private_numbers for p in points))

    def in_own_unit(self, cells: pd.Series, unit: str) -> pd.Series:
        own = next((each for each in self.points if each.name == cells.name), self.points[0])
        return own.in_own_unit(cells, unit)

    def read(self, cells: Sequence[pd.Series]) -> np.ndarray:
        values = np.array([each.read([own]) for each, own in zip(self.points, cells, strict=True)]).T
        values = stretched(values) if self.is_stretched else values
        return self.filler.filled(values) if self.filler else values

    def _by_point(self, values: np.ndarray) -> Iterator[tuple[NumberEncoder, np.ndarray]]:
        values = on_log_scale(values, self.log_unit)
        values = values - _levels(values)[:, None] if self.is_centred else values
        return zip(self.points, values.T, strict=True)

    def fit(self, values: np.ndarray, settings: FitSettings) -> Self:
        """Of a stored one, only the private points are fitted again."""
        is_stored = self.has_private_numbers and self == self.public()
        return self._with(
            [
                each.fit(own, settings) if each.has_private_numbers or not is_stored else each
                for each, own in self._by_point(values)
            ]
        )

    def shape_only(self, values: np.ndarray, settings: FitSettings) -> Self:
        if _level_share(values) < _LEAST_LEVEL:
            return self
        units = [each.log_unit for each in self.points if each.log_unit is not None]
        log_unit = tails.median(np.sort(units)) if 2 * len(units) > len(self.points) else None
        return replace(self, is_centred=True, log_unit=log_unit).fit(values, settings)

    @property
    def feature_names(self) -> list[str]:
        return self.columns

    def encode(self, values: np.ndarray) -> np.ndarray:
        return np.array([each.encode(own)[:, 0] for each, own in self._by_point(values)]).T

    def flattened(self, features: np.ndarray, earlier: list[np.ndarray]) -> np.ndarray:
        """Widely spread levels would hide groups of shape, and so are narrowed to the spread of the shapes.

        What merely follows from the level, as higher curves swing more, is taken out of the shapes.
        """
        if np.isnan(features).any() or _level_share(features) < _MOSTLY_LEVEL:
            return features
        levels = features.mean(axis=1) - features.mean()
        powers = np.linalg.qr(np.vander(levels / levels.std(), 4))[0]
        shapes = features - powers @ (powers.T @ features)
        sizes = np.log(np.maximum(shapes.std(axis=1), _ROUNDING * levels.std()))
        shapes /= np.exp(powers @ (powers.T @ sizes))[:, None]
        level = levels / levels.std() * np.sqrt(shapes.var(axis=0).sum())
        flat = np.column_stack([level, shapes])
        return flat * np.sqrt(features.var(axis=0).sum() / flat.var(axis=0).sum())

    def describe(self, settings: FitSettings, missing: int) -> str:
        logged = sum(each.is_logged for each in self.points)
        whole = replace(self.points[0], log_unit=None, clipped=sum(each.clipped for each in self.points))
        steps = [f"A curve of {len(self.points):,} points, each {whole.describe(settings, 0).lower()}"]
        if logged:
            steps.append(f"{logged:,} on a log scale")
        if not self.filler:
            steps.append(f"any gap {'is skipped' if settings.metric == 'gower' else 'gets the median'}")
        return "; ".join(steps)

    def plain_columns(self, values: Variable) -> dict[str, Variable]:
        """The mean, the highest value and its place, and the rise of a straight line from end to end."""
        values, positions = np.asarray(values), np.array(self.positions)
        levels = _levels(values)
        offsets = np.where(np.isnan(values), np.nan, positions)
        offsets -= _levels(offsets)[:, None]
        with np.errstate(divide="ignore", invalid="ignore"):
            slopes = _levels(offsets * (values - levels[:, None])) / _levels(np.square(offsets))
        peaks = np.fmax.reduce(values, axis=1)
        found = {
            "level": levels,
            "peak": peaks,
            "peak position": np.where(
                np.isnan(peaks), np.nan, positions[(values == peaks[:, None]).argmax(axis=1)]
            ),
            "trend": slopes * np.ptp(positions),
        }
        return {
            f"{self.name} {key}": each for key, each in found.items() if self.has_levels or key != "level"
        }

    def count_wild(self, values: np.ndarray, scale: str) -> int:
        return sum(each.count_wild(own, scale) for each, own in self._by_point(values))

    def keeping_wild(self) -> Self:
        return self._with([each.keeping_wild() for each in self.points])

    def rescaled(self, divisors: Sequence[float] | None) -> Self:
        own = [None] * len(self.points) if divisors is None else [[each] for each in divisors]
        return self._with([point.rescaled(each) for point, each in zip(self.points, own, strict=True)])

    def public(self) -> Self:
        return self._with([each.public() for each in self.points])

    @property
    def has_sql(self) -> bool:
        return not (self.is_stretched or self.filler)

    def sql_read(self, steps: "QuerySteps") -> "Read":
        from clusterreport.sql import terms as sql
        from clusterreport.sql.steps import Read

        if not self.has_sql:
            return super().sql_read(steps)
        reads = [each.sql_read(steps) for each in self.points]
        gaps = steps.count("gaps", [each.is_missing for each in reads])
        flaws = steps.count("flaws", [each.is_unreadable for each in reads if each.is_unreadable is not None])
        return Read([each.values[0] for each in reads], sql.above(gaps, len(reads) // 2), sql.above(flaws, 0))

    def sql_encode(self, steps: "QuerySteps", values: "list[Name]") -> "list[Term]":
        from clusterreport.sql import terms as sql

        if self.log_unit is not None:
            values = steps.add("logged", (sql.signed_log1p(value, self.log_unit) for value in values))
        if self.is_centred:
            total = steps.let("total", sql.total(sql.or_else(value, 0.0) for value in values))
            count = steps.let("count", sql.total(sql.case([(sql.is_null(each), 0)], 1) for each in values))
            level = steps.let("level", sql.case([(sql.above(count, 0), sql.over(total, count))]))
            values = steps.add("centred", (sql.minus(value, level) for value in values))
        return [each.sql_encode(steps, [value])[0] for each, value in zip(self.points, values, strict=True)]


def _levels(values: np.ndarray) -> np.ndarray:
    known = (~np.isnan(values)).sum(axis=1)
    return np.nansum(np.ascontiguousarray(values), axis=1) / np.where(known, known, np.nan)


def _level_share(values: np.ndarray) -> float:
    """The share of the curves' variance that lies in their levels."""
    offsets = values - _levels(values.T)
    return float(np.nanvar(_levels(offsets)) / (np.nanmean(np.square(offsets)) or np.inf))
