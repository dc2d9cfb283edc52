"""Columns that measure one thing along an axis, such as t1 to t148, Jan to Dec or 400nm to 700nm."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import date
from itertools import compress
from typing import NamedTuple

import numpy as np
import pandas as pd

from clusterreport.columns.curve_gaps import differ_in_length, stretched
from clusterreport.columns.missing_codes import known_numbers
from clusterreport.columns.screening import (
    MOST_MISSING,
    MOST_MISSING_IF_TELLING,
    MOST_ONE_VALUE,
    MOST_RATINGS,
)
from clusterreport.disclosure.control import Disclosure, rows_with
from clusterreport.options import Options
from clusterreport.reading.metadata import Declared
from clusterreport.values.cycles import MONTHS

_DATE = re.compile(r"(.*?)(\d{4}-\d\d-\d\d)(?: 00:00:00)?(\D*)")
_CLOCK = re.compile(r"(.*?)(\d\d?):(\d\d)(?::00)?(\D*)")
_NUMBER = re.compile(r"(.*?)((?:(?<!\S)-)?\d+(?:\.\d+)?)(\D*)")
_MONTH = re.compile(rf"(?i)(.*?)(?<![a-z])({'|'.join(MONTHS)})(?![a-z])(\D*)")
_AXIS = re.compile(
    r"(?:^|[ _.-]+|(?<=[a-z])(?=[A-Z]))(?i:(?:at[ _])?(t|time(?:[ _]?point)?|ms|sec|second|min|minute"
    r"|h|hr|hour|day|wk|week|month|quarter|yr|year|visit|wave|period|age|nm|hz|wavelength)s?)$"
)
_FEWEST_DECLARED, _FEWEST_NAMED, _FEWEST_UNNAMED = 4, 5, 12  # points
_FEWEST_ROWS, _ROWS_READ = 10, 2000
_OWN_LENGTH = "% of the row’s own length"
_YEARS = (1800, 2100)
# Of how much any two columns differ: the most by which neighbours may, if the names suggest an axis or not.
_NAMED, _UNNAMED = 0.8, 0.3
_ALIKE = 0.5  # a correlation
_WIDEST_IMAGE = 128
_LARGEST_STEP = 3  # between the spreads of neighbours


class Series(NamedTuple):
    """`axis` says what `positions` count, and is empty if the names only number the columns."""

    columns: list[str]
    positions: list[float]
    subject: str
    axis: str
    is_stretched: bool = False


def find_curves(
    frame: pd.DataFrame, declared: Mapping[str, Declared], options: Options
) -> Iterator[tuple[Series, np.ndarray]]:
    """Each series that is a curve, with the values of some rows."""
    for series in _numbered(name for name, dtype in frame.dtypes.items() if dtype.kind in "iuf"):
        about = [declared.get(name, Declared()) for name in series.columns]
        fewest = _FEWEST_NAMED if series.axis else _FEWEST_UNNAMED
        if measured := about[0].curve:
            axis = series.axis or series.subject.removeprefix(f"{measured} at ")
            series, fewest = series._replace(subject=measured, axis=axis), _FEWEST_DECLARED
        are_plain = not any(each.value_labels or each.doubt or each.unit != about[0].unit for each in about)
        if len(about) < fewest or not are_plain:
            continue
        values, is_usable = _some_rows(frame, series.columns, options)
        fuller = pd.DataFrame(values[:, is_usable & (np.isnan(values).mean(axis=0) <= MOST_MISSING)])
        if fuller.shape[1] < fewest or not (measured or _is_curve(fuller, series.axis)):
            continue
        if differ_in_length(values):
            percentages = np.linspace(0, 100, len(about)).round(6).tolist()
            whole = series._replace(positions=percentages, axis=_OWN_LENGTH, is_stretched=True)
            yield whole, stretched(values)
        else:
            columns = list(compress(series.columns, is_usable))
            positions = list(compress(series.positions, is_usable))
            yield series._replace(columns=columns, positions=positions), values[:, is_usable]


def _some_rows(frame: pd.DataFrame, names: list[str], options: Options) -> tuple[np.ndarray, np.ndarray]:
    """Their values, and which columns are neither nearly empty nor nearly constant."""
    disclosure, step = Disclosure(options.min_count).fitting, 1 + len(frame) // _ROWS_READ
    rows, columns, is_usable = frame.iloc[::step] if step > 1 else frame, [], []
    for name in names:
        values = known_numbers(rows[name], options)
        known = np.sort(values[~np.isnan(values)])
        has_enough = len(known) >= (1 - MOST_MISSING_IF_TELLING) * len(values)
        is_varied = has_enough and rows_with(known, known[len(known) // 2]) < MOST_ONE_VALUE * len(known)
        is_usable.append(is_varied and not disclosure.is_telling(known))
        columns.append(values)
    return np.column_stack(columns), np.array(is_usable)


def _numbered(names: Iterable[str]) -> Iterator[Series]:
    """The columns whose names differ only in a number, a date, a time or a month, in rising order."""
    groups = defaultdict(list)
    for name in names:
        if found := _position(name):
            groups[found[1:]].append((found[0], name))
    for (before, after, axis), points in groups.items():
        positions, columns = map(list, zip(*sorted(points), strict=True))
        if len(set(positions)) < len(positions):
            continue
        subject = f"{before} {after}".strip(" _.-:")
        if axis == "date":
            axis = f"days from {date.fromordinal(int(positions[0]))}"
            positions = [each - positions[0] for each in positions]
        elif not axis and (named := _AXIS.search(subject)):
            axis, subject = named[1].lower(), subject[: named.start()]
        elif not axis and all(_YEARS[0] <= each <= _YEARS[1] and each % 1 == 0 for each in positions):
            axis = "year"
        yield Series(columns, positions, subject, axis)


def _position(name: str) -> tuple[float, str, str, str] | None:
    """Its place, the text before and after that, and any axis that the way of writing shows."""
    if found := _DATE.fullmatch(name):
        with suppress(ValueError):
            return float(date.fromisoformat(found[2]).toordinal()), found[1], found[3], "date"
    if found := _CLOCK.fullmatch(name):
        return int(found[2]) + int(found[3]) / 60, found[1], found[4], "hour"
    if found := _NUMBER.fullmatch(name):
        return float(found[2]), found[1], found[3], ""
    found = _MONTH.fullmatch(name)
    return (MONTHS[found[2].lower()], found[1], found[3], "month") if found else None


def _is_curve(values: pd.DataFrame, axis: str) -> bool:
    """Whether the columns share a scale, and neighbours are much more alike than others are."""
    if len(values) < _FEWEST_ROWS or len(pd.unique(values.to_numpy().ravel())) <= MOST_RATINGS:
        return False
    steps = np.abs(np.log(values.std().clip(lower=np.finfo(float).tiny)).diff())
    ranks = (values.rank(pct=True) - 0.5).fillna(0)
    scores = ((ranks - ranks.mean()) / ranks.std(ddof=0)).fillna(0).to_numpy()
    width, total = values.shape[1], np.square(scores.sum(axis=1)).mean()
    usual = 1 - (total - np.square(scores).mean(axis=0).sum()) / (width * (width - 1))

    def unlike(lag: int) -> float:
        return 1 - np.einsum("ij,ij->", scores[:, lag:], scores[:, :-lag]) / scores[:, lag:].size

    near = unlike(1)
    if not steps.quantile(0.9) <= np.log(_LARGEST_STEP):
        return False
    if axis:
        is_worded = len(axis) > 1  # a mere t may stand for a test
        return bool(near <= _NAMED * usual or (is_worded and near <= 1 - _ALIKE))
    if near > _UNNAMED * usual:
        return False
    # A pixel is also like the one below it, which comes a whole line later.
    by_lag = np.array([unlike(lag) for lag in range(1, min(width // 2, _WIDEST_IMAGE) + 1)])
    return not ((by_lag <= 2 * near) & (np.maximum.accumulate(by_lag) >= 2 * by_lag)).any()
