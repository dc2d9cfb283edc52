"""Does the table have groups at all?"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from clusterreport.geometry.chance import generator, random_rows
from clusterreport.geometry.components import principal_components
from clusterreport.geometry.threads import thread_map
from clusterreport.ranking.null_model import Copula
from clusterreport.ranking.rounding import CONTINUOUS_VALUES, unround
from clusterreport.ranking.valleys import NO_VALLEY, Valley, deepest_valley, isolation, split_repeatedly

Level = Literal["clear", "weak", "none"]

ROWS = 1000
DRAWS = 19
_FEWEST_ROWS = 20
_MOST_COLUMNS = 60
_COMPONENTS = 20
_CLEAR_FLOOR = 0.3  # one column alone must have a deep valley
_HEAP = 5  # a value this many times as frequent as its neighbours is a heap
_NULL = "simulated tables with the same columns and correlations but no groups"
_CHANCE = "by chance"
_HOW = {"clear": "far more than", "weak": "more than", "none": "no more than"}


class Sign(NamedTuple):
    """One test. Its `z` counts standard errors, and `level` is what it shows by itself."""

    name: str
    z: float
    level: Level
    finding: str
    column: str | None = None  # that holds the gap, if one does


@dataclass
class Structure:
    level: Level
    reason: str
    evidence: list[Sign]
    rows: int
    draws: int

    @property
    def gap_column(self) -> str | None:
        """The column with the deepest gap between two peaks, if any has one."""
        return next((sign.column for sign in self.evidence if sign.column), None)


def structure_of(
    features: np.ndarray,
    is_numeric: np.ndarray,
    sources: list[str] | None,
    seed: int,
) -> Structure:
    """`sources` names the column that each feature comes from; categories are indicators or codes."""
    if len(features) < _FEWEST_ROWS:
        reason = f"With only {len(features)} rows, groups cannot be told from chance."
        return Structure("none", reason, [], len(features), 0)
    if np.isnan(features).any():
        features = np.where(
            np.isnan(features), np.ma.median(np.ma.masked_invalid(features), axis=0), features
        )
    rows = random_rows(len(features), ROWS, seed)
    evidence = _against_null(*_variables(features[rows], is_numeric, sources), seed)
    evidence.append(_gap_in_a_column(features, is_numeric, sources, seed))
    strongest = _strongest(evidence)
    finding = f"The rows clump no more than {_CHANCE}." if strongest.level == "none" else strongest.finding
    reason = finding.replace(f"than {_CHANCE}.", f"than in {_NULL}.")
    return Structure(strongest.level, reason, evidence, len(rows), DRAWS)


def _gap_in_a_column(
    features: np.ndarray,
    is_numeric: np.ndarray,
    sources: list[str] | None,
    seed: int,
) -> Sign:
    """The null model keeps each column's values, so it cannot see this kind of gap."""
    name, rng = "Gap in one column", generator(seed)
    valleys = {j: _column_valley(features[:, j], rng) for j in np.flatnonzero(is_numeric)}
    chance = 0.3 * np.log10(max(1, len(valleys)))  # the deepest of many is deeper by luck
    found = [
        Sign(name, max((v.z for v in valleys.values()), default=0.0), "none", "No column has two peaks.")
    ]
    for j, valley in valleys.items():
        if (level := _level(valley.z - chance, weak=3.1, clear=3.4)) == "none":
            continue
        if valley.floor > _CLEAR_FLOOR:
            level = "weak"
        between = "next to no rows" if valley.floor < 0.05 else f"only {valley.floor:.0%} as many rows"
        column = f"The column {sources[j]}" if sources else "One main axis of the data"
        finding = f"{column} has two separate peaks, with {between} between them"
        found.append(Sign(name, valley.z, level, f"{finding}.", sources[j] if sources else None))
    return _strongest(found)


def _column_valley(column: np.ndarray, rng: np.random.Generator) -> Valley:
    """Ratings, and heaps such as zeros or filled-in values, make gaps that are not clusters."""
    values, inverse, counts = np.unique(column, return_inverse=True, return_counts=True)
    if len(values) < CONTINUOUS_VALUES:
        return NO_VALLEY
    beside = np.maximum(np.r_[0, counts[:-1]], np.r_[counts[1:], 0])
    return deepest_valley(unround(column, rng), in_peaks=(counts < _HEAP * beside)[inverse])


def _variables(
    features: np.ndarray, is_numeric: np.ndarray, sources: list[str] | None
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """A block of coordinates for each numeric and each categorical variable."""
    varies = np.ptp(features, axis=0) > 0
    numbers = [features[:, [j]] for j in np.flatnonzero(is_numeric & varies)]
    blocks: dict[str, list[int]] = {}
    for j in np.flatnonzero(~is_numeric & varies):
        blocks.setdefault(sources[j] if sources else "", []).append(int(j))
    codes = [
        np.unique(features[:, block], axis=0, return_inverse=True)[1].ravel() for block in blocks.values()
    ]
    categories = [(code[:, None] == np.arange(code.max() + 1)) / np.sqrt(2) for code in codes]
    if len(numbers) + len(categories) > min(_MOST_COLUMNS, max(_COMPONENTS, len(features) // 3)):
        return list(_components(np.hstack(numbers + categories))[:, :_COMPONENTS].T[:, :, None]), []
    return numbers, categories


def _components(points: np.ndarray) -> np.ndarray:
    rotated, spreads = principal_components(points)
    return rotated[:, spreads > 1e-9 * spreads[0]]


def _against_null(numbers: list[np.ndarray], categories: list[np.ndarray], seed: int) -> list[Sign]:
    if not (blocks := numbers + categories):
        return []
    # The copula needs an order, so each category takes its mean on the first principal component.
    axis = _components(np.hstack(blocks))[:, 0]
    orders = [
        each @ (axis @ each / each.sum(axis=0) + 1e-9 * np.arange(each.shape[1])) for each in categories
    ]
    copula = Copula.fit(np.column_stack(numbers + orders), generator(seed))
    # Categories make gaps of their own, which would hide real ones, so they count only where they prevail.
    only_numbers = 0 < len(categories) <= len(numbers)

    def measure(draw: int) -> np.ndarray:
        """Draw 0 is the data itself."""
        rng = generator(seed, draw)
        table = (
            [block[rows] for block, rows in zip(blocks, copula.draw(rng).T, strict=True)] if draw else blocks
        )
        spread_out = [unround(block[:, 0], rng) for block in table[: len(numbers)]]
        points = np.column_stack(spread_out + table[len(numbers) :])
        whole = split_repeatedly(points)
        if only_numbers:
            points = np.column_stack(spread_out)
        valley = split_repeatedly(points).valley if only_numbers else whole.valley
        return np.r_[valley, isolation(points), -whole.log_errors]

    observed, *drawn = thread_map(measure, range(DRAWS + 1))
    # The floors keep a null that happens to vary little from making a small excess look sure.
    floors = np.r_[0.6, 0.06, np.full(len(observed) - 2, 0.012)]
    z = (observed - np.mean(drawn, axis=0)) / np.maximum(np.std(drawn, axis=0, ddof=1), floors)
    tests = [
        ("Valley between groups", min(z[0], observed[0]), 3, 3.5, "Between groups, the rows thin out"),
        ("Separate dense regions", z[1], 3.5, 4.5, "Dense regions stand apart"),
        ("Tighter than chance", z[2:].max(), 2.75, np.inf, "The rows clump"),
    ]
    return [
        Sign(
            name,
            float(score),
            level := _level(score, weak=weak, clear=clear),
            f"{claim} {_HOW[level]} {_CHANCE}.",
        )
        for name, score, weak, clear, claim in tests
    ]


def _strongest(evidence: list[Sign]) -> Sign:
    return max(evidence, key=lambda test: (test.level == "clear", test.level == "weak", test.z))


def _level(z: float, *, weak: float, clear: float) -> Level:
    return "clear" if z >= clear else "weak" if z >= weak else "none"
