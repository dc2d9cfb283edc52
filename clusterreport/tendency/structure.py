"""Does the table have groups at all?"""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from clusterreport.geometry.components import leading_scores
from clusterreport.geometry.outlier_groups import filled
from clusterreport.geometry.random import generator, random_rows
from clusterreport.tendency.continuum import Continuum
from clusterreport.tendency.gaps import association, gap_in_a_column, small_group
from clusterreport.tendency.near_copies import find_clumps
from clusterreport.tendency.null_tests import CHANCE, against_null
from clusterreport.tendency.result import Level, TestResult, strongest

_SAMPLE = 3000
_SIMULATED_ROWS = 1000
FEWEST_CASES = 20
_MOST_COLUMNS = 60
_COMPONENTS = 20
_MOST_INDICATORS = 240  # in the simulation, whose time grows with their square
_SPARSE = 0.8
_NULL = "simulated tables with the same columns and correlations but no groups"


@dataclass
class Structure:
    """The verdict, its reason in a sentence or two, and each test, with the size of the simulation."""

    level: Level
    reason: str
    tests: list[TestResult]
    rows: int
    draws: int
    continuum: Continuum | None = None  # if the rows lie along a curve; the level is then "none"
    # In the verdict on a clustering: the pairs of codes whose borders lowered it from "clear" to "weak".
    chance_borders: list[tuple[int, int]] = field(default_factory=list)


def structure_of(
    features: np.ndarray, is_numeric: np.ndarray, sources: list[str] | None, seed: int
) -> Structure:
    """Test whether rows fall into groups. No clustering plays a part.

    `features` has a row for each case, with categories as indicators or codes. `sources` names the column
    of each feature, and is None for coordinates that stand for no column.
    """
    if len(features) < FEWEST_CASES:
        reason = f"With only {len(features)} rows, groups cannot be told from chance."
        return Structure("none", reason, [], len(features), 0)
    features = filled(features)
    rows = random_rows(len(features), _SAMPLE, seed)
    found = _on_sample(features, features[rows], is_numeric, sources, seed)
    if found.level != "weak" or len(features) < _SAMPLE + _SIMULATED_ROWS:
        return found
    # A weak sign may be the luck of one sample, so where there are other rows it must show in those too.
    others = np.delete(np.arange(len(features)), rows)
    sample = features[others[random_rows(len(others), _SAMPLE, seed)]]
    again = _on_sample(features, sample, is_numeric, sources, seed)
    return again if again.level == "none" else found


def _on_sample(
    features: np.ndarray, sample: np.ndarray, is_numeric: np.ndarray, sources: list[str] | None, seed: int
) -> Structure:
    clumps = find_clumps(_few_columns(sample[:, is_numeric]), generator(seed))
    if clumps is None:
        return _verdict(*_results(features, sample, is_numeric, sources, seed))
    results, rows, draws = _results(sample[clumps.kept], sample[clumps.kept], is_numeric, sources, seed)
    if groups := clumps.as_groups(len(features)):
        return _verdict([*results, groups], rows, draws)
    structure = _verdict(results, rows, draws)
    structure.reason += " Many rows are near-copies of others, and were counted once in this test."
    return structure


def _verdict(results: list[TestResult], rows: int, draws: int) -> Structure:
    best = strongest(results)
    finding = f"The rows clump no more than {CHANCE}." if best.level == "none" else best.finding
    reason = finding.replace(f"than {CHANCE}.", f"than in {_NULL}.")
    return Structure(best.level, reason, results, rows, draws)


def _results(
    features: np.ndarray, sample: np.ndarray, is_numeric: np.ndarray, sources: list[str] | None, seed: int
) -> tuple[list[TestResult], int, int]:
    """Every test, and the rows and draws of the simulation."""
    names = [sources[j] if sources else None for j in np.flatnonzero(is_numeric)]
    simulated = sample[random_rows(len(sample), _SIMULATED_ROWS, seed)]
    numbers, categories = _variables(simulated, is_numeric, sources)
    columns, axes = sample[:, is_numeric], np.empty((len(sample), 0))
    has_many_columns = len(numbers + categories) > min(_MOST_COLUMNS, max(_COMPONENTS, len(simulated) // 3))
    levels = sum(each.shape[1] for each in categories)
    if has_many_columns or (len(categories) >= _COMPONENTS and levels > _MOST_INDICATORS):
        axes = leading_scores(simulated[:, is_numeric], _COMPONENTS) if numbers else axes
        components = leading_scores(np.hstack(numbers + categories), _COMPONENTS)
        numbers, categories = list(components.T[:, :, None]), []
    categories = [_pooled(each, _MOST_INDICATORS // len(categories)) for each in categories]
    rng = generator(seed)
    gaps = [gap_in_a_column(columns, names, rng), gap_in_a_column(axes, [None] * axes.shape[1], rng)]
    found = [
        strongest(gaps),
        small_group(features if is_numeric.all() else features[:, is_numeric], names, seed),
        association(_items(sample, is_numeric, sources)),
    ]
    known = [result for result in found if result]
    results, draws = against_null(numbers, categories, known, seed)
    return results + known, len(simulated), draws


def _variables(
    features: np.ndarray, is_numeric: np.ndarray, sources: list[str] | None
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """A block of coordinates for each numeric and each categorical variable."""
    varies = np.ptp(features, axis=0) > 0
    numbers = [features[:, [j]] for j in np.flatnonzero(is_numeric & varies)]
    blocks: dict[str, list[int]] = defaultdict(list)
    for j in np.flatnonzero(~is_numeric & varies).tolist():
        blocks[sources[j] if sources else ""].append(j)
    return numbers, [_indicators(features[:, block]) / np.sqrt(2) for block in blocks.values()]


def _indicators(block: np.ndarray) -> np.ndarray:
    """Of its distinct rows, in their sorted order."""
    order = np.lexsort(block.T[::-1])
    codes = np.empty(len(block), dtype=int)
    codes[order] = np.r_[0, np.diff(block[order], axis=0).any(axis=1).cumsum()]
    return codes[:, None] == np.arange(codes.max() + 1)


def _items(features: np.ndarray, is_numeric: np.ndarray, sources: list[str] | None) -> list[np.ndarray]:
    """Indicators of the categories, if they prevail. A number with one usual value is a yes or no."""
    numbers, items = _variables(features, is_numeric, sources)
    variables = len(numbers) + len(items)
    columns = np.hstack(numbers) if numbers else features[:, :0]
    usual = columns == np.median(columns, axis=0)
    items += [np.column_stack([each, ~each]) for each in usual.T[usual.mean(axis=0) >= _SPARSE]]
    return items if 2 * len(items) >= variables else []


def _few_columns(points: np.ndarray) -> np.ndarray:
    """The columns, or of very many an even choice."""
    return points[:, :: 1 + points.shape[1] // (_MOST_COLUMNS + 1)]


def _pooled(indicators: np.ndarray, most: int) -> np.ndarray:
    """At most `most` merged levels of about equal size. One large rest would make steps of its own."""
    if indicators.shape[1] <= most:
        return indicators
    ordered = indicators[:, np.argsort(-indicators.sum(axis=0), kind="stable")]
    return np.column_stack([ordered[:, first::most].sum(axis=1) for first in range(most)])
