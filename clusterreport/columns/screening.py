"""Whether a column that looks unfit for clustering holds groups, and whether one only repeats another."""

from collections.abc import Mapping

import numpy as np

from clusterreport.columns.types import tails
from clusterreport.values.labeling import Labeling
from clusterreport.values.variables import Variable, is_missing, level_counts

_MOST_COLUMNS_COMPARED = 2000
_ROWS_SCREENED = 2000
MOST_MISSING = 0.4  # a column with more gaps is left out
MOST_MISSING_IF_TELLING = 0.75  # unless it has two peaks, or is a point of a curve
MOST_RATINGS = 13  # 0 to 10, and two ways of not knowing
MOST_ONE_VALUE = 0.95
_FEWEST_SPARSE_COLUMNS = 30


def sparse_columns(numbers: Mapping[str, np.ndarray], n_columns: int) -> set[str]:
    """Those that are nearly all one value, if most of the table is such: counts of words or purchases."""
    if len(numbers) < _FEWEST_SPARSE_COLUMNS:
        return set()
    rare = {name for name, values in numbers.items() if _is_mostly_one_value(values)}
    return rare if len(rare) >= _FEWEST_SPARSE_COLUMNS and len(rare) > n_columns / 2 else set()


def _is_mostly_one_value(values: np.ndarray) -> bool:
    values = np.sort(values[values == values])
    if not len(values) or values[len(values) // 4] < values[len(values) // 2]:
        return False
    return bool(MOST_ONE_VALUE <= np.mean(values == values[len(values) // 2]) < 1)


def has_two_heaps(ordered: np.ndarray) -> bool:
    """Whether the sorted numbers fall into two parts, with few values between their medians."""
    n = len(ordered)
    if n < 30 or tails.count_distinct(ordered) <= 10:
        return False
    for cut in (np.linspace(0.1, 0.9, 17) * n).astype(int):
        low, high = tails.median(ordered[:cut]), tails.median(ordered[cut:])
        centres, reach = np.linspace(low, high, 3), (high - low) / 6
        near = ordered.searchsorted(centres + reach, "right") - ordered.searchsorted(centres - reach)
        peak, valley = min(near[0], near[2]), near[1]
        is_smooth = tails.count_distinct(ordered[(ordered >= low) & (ordered <= high)]) > 4
        if is_smooth and peak >= 4 * valley and peak - valley >= 3.5 * np.sqrt(peak + valley):
            return True
    return False


def rare_columns_with_groups(variables: Mapping[str, Variable]) -> list[str]:
    """Of columns that are nearly all one value, those whose other rows form a group.

    Their values then lie together, far from the usual one, or the same rows stand out in another column.
    """
    rows = {name: _unusual_rows(variables[name]) for name in sorted(variables)[:_MOST_COLUMNS_COMPARED]}
    rows = {name: each for name, each in rows.items() if each.sum() >= max(5, 0.005 * len(each))}
    if not rows:
        return []
    from scipy.sparse import csr_array, vstack

    marks = vstack([csr_array(each[None], dtype=np.int32) for each in rows.values()])
    shared = (marks @ marks.T).toarray()
    sizes = shared.diagonal()
    coincide = (shared >= 2 / 3 * (sizes[:, None] + sizes - shared)).sum(axis=1) > 1
    return [
        name
        for name, coincides in zip(rows, coincide, strict=True)
        if coincides or _lie_apart(variables[name], rows[name])
    ]


def _unusual_rows(variable: Variable) -> np.ndarray:
    if isinstance(variable, Labeling):
        return (variable.codes != level_counts(variable).argmax()) & ~is_missing(variable)
    return (variable != np.nanmedian(variable)) & ~is_missing(variable)


def _lie_apart(variable: Variable, rows: np.ndarray) -> bool:
    if isinstance(variable, Labeling):
        return False
    distances = np.abs(variable[rows] - np.nanmedian(variable))
    nearest, lower, upper = np.quantile(distances, [0.1, 0.25, 0.75])
    steps = np.diff(np.unique(distances))
    return len(steps) > 0 and nearest > max((upper - lower) / 2, 2 * steps.min())


def correlated_pairs(columns: list[np.ndarray], least: float) -> np.ndarray:
    """The pairs of positions whose columns correlate at least this strongly, in a sample of the rows."""
    n = len(columns[0]) if columns else 0
    if n < 20:
        return np.empty((0, 2), dtype=int)
    rows = np.random.default_rng(0).choice(n, min(n, _ROWS_SCREENED), replace=False)
    sample = np.column_stack([values[rows] for values in columns[:_MOST_COLUMNS_COMPARED]]).astype(float)
    present = ~np.isnan(sample)
    sample = np.nan_to_num(sample - np.nansum(sample, axis=0) / np.maximum(1, present.sum(axis=0)))
    sample /= np.abs(sample).max(axis=0) + np.finfo(float).tiny
    sample /= np.linalg.norm(sample, axis=0) + np.finfo(float).tiny
    return np.argwhere(np.triu(np.abs(sample.T @ sample) >= least, 1))


def restatements(numbers: Mapping[str, np.ndarray]) -> dict[str, str]:
    """Each column that is another in other units, but for rounding, and that other: the finer of the two."""
    names = sorted(numbers)
    pairs = correlated_pairs([numbers[name] for name in names], 0.995)
    if len(pairs) > 10 * len(names):  # a spectrum or a curve, whose every point counts
        return {}
    fineness = {place: len(np.unique(numbers[names[place]])) for place in np.unique(pairs)}
    ranked = [sorted(pair, key=lambda place: -fineness[place]) for pair in pairs]
    found: dict[str, str] = {}
    for finer, coarser in sorted(ranked, key=lambda pair: (-fineness[pair[0]], pair[0])):
        original, copy = names[finer], names[coarser]
        is_new = original not in found and copy not in found
        if is_new and fineness[coarser] > 10 and _is_rescaled(numbers[original], numbers[copy]):
            found[copy] = original
    return found


def _is_rescaled(x: np.ndarray, y: np.ndarray) -> bool:
    if (np.isnan(x) & ~np.isnan(y)).any():
        return False
    x, y = x[~np.isnan(y)], y[~np.isnan(y)]
    x, y = ((values - np.mean(values)) / (tails.mean_and_sd(values)[1] or 1) for values in (x, y))
    errors = y - x * np.sign(x @ y)
    rounding = sum(np.diff(np.unique(values)).min(initial=1) for values in (x, y))
    return bool(np.ptp(errors) <= max(1e-6, min(1.5 * rounding, 0.05)))
