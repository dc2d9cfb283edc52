"""Tests for groups that the null model cannot show, because its draws keep or miss them."""

from collections.abc import Sequence

import numpy as np

from clusterreport.geometry.components import leading_scores
from clusterreport.geometry.outlier_groups import find_outlier_groups
from clusterreport.geometry.valleys import column_valley
from clusterreport.phrases import counted
from clusterreport.tendency.result import Level, TestResult, level_of, strongest

SMALL_GROUP, GAP = "Small group apart", "Gap in one column"
_CLEAR_FLOOR = 0.3  # one column alone must have a deep valley
_ONE_COLUMN = 0.8  # the share of a group's squared shift from which one column holds its gap
_FEWEST_ITEMS, _FEWEST_CARRIERS = 3, 5
_LEAST_ASSOCIATION = 1.12  # times the most that chance gives, so that many rows make no trifle count


def gap_in_a_column(columns: np.ndarray, names: Sequence[str | None], rng: np.random.Generator) -> TestResult:
    """The deepest valley in any one column. A column without a name is a main axis of the data."""
    valleys = [column_valley(column, rng) for column in columns.T]
    chance = 0.3 * np.log10(max(1, len(valleys)))  # the deepest of many is deeper by luck
    found = [TestResult(GAP, max((v.z for v in valleys), default=0.0), "none", "No column has two peaks.")]
    for name, valley in zip(names, valleys, strict=True):
        if (level := level_of(valley.z - chance, weak=3.1, clear=3.4)) == "none":
            continue
        if valley.floor > _CLEAR_FLOOR:
            level = "weak"
        between = "next to no rows" if valley.floor < 0.05 else f"only {valley.floor:.0%} as many rows"
        column = f"The column {name}" if name else "One main axis of the data"
        finding = f"{column} has two separate peaks, with {between} between them."
        found.append(TestResult(GAP, valley.z, level, finding))
    return strongest(found)


def small_group(columns: np.ndarray, names: Sequence[str | None], seed: int) -> TestResult | None:
    """The strongest of the small groups that lie far from all other rows, if there is any."""
    results, centre = [], columns.mean(axis=0)
    for rows in find_outlier_groups(columns, seed):
        shift = (columns[rows].mean(axis=0) - centre) ** 2
        main = int(shift.argmax())
        level: Level = "clear"
        finding = f"A group of {counted(len(rows), 'row')} lies far from all the others"
        if shift[main] >= _ONE_COLUMN * shift.sum() and (name := names[main]):
            finding += f" in the column {name}"
            if np.mean(columns[:, main] == np.median(columns[:, main])) > 0.5:
                level, finding = "weak", f"{finding}, where most rows share one value"
        results.append(TestResult(SMALL_GROUP, float(np.sqrt(len(rows))), level, f"{finding}."))
    return strongest(results) if results else None


def association(indicators: list[np.ndarray]) -> TestResult | None:
    """Whether categories go together, as they do both in classes and along a continuum.

    This is the first eigenvalue of multiple correspondence analysis, against the largest that independent
    columns give (Johnstone 2001).
    """
    if len(indicators) < _FEWEST_ITEMS:
        return None
    table, levels = np.hstack(indicators) > 0, [block.shape[1] for block in indicators]
    n, free = len(table), sum(levels) - len(levels)
    scaled = table / np.sqrt(np.maximum(table.sum(axis=0), 8))  # rare levels coincide by luck
    scores = leading_scores(scaled, 1)[:, 0]
    first = scores @ scores
    root = 1 + np.sqrt(free / n)
    z = float((first - root**2) * np.sqrt(n) / (root * (n**-0.5 + free**-0.5) ** (1 / 3)))
    # Two columns that say the same, such as town and region, are no pattern.
    parts = np.sort(np.add.reduceat((scores @ scaled) ** 2, np.cumsum([0, *levels[:-1]])))
    test = "Categories go together"
    carriers = first**2 / (scores**4).sum()  # in effect, the rows in the pattern
    is_strong = z >= 3 and first >= _LEAST_ASSOCIATION * root**2
    if not is_strong or parts[-2:].sum() > 0.85 * parts.sum() or carriers < _FEWEST_CARRIERS:
        return TestResult(test, z, "none", "No pattern runs through three or more categorical columns.")
    finding = "The categories go together, as they would either in classes or along a continuum."
    return TestResult(test, z, "weak", finding)
