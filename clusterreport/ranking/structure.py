"""Does the table have groups at all?"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from clusterreport.geometry.sample import random_rows
from clusterreport.geometry.threads import thread_map
from clusterreport.methods.pool import Pool
from clusterreport.ranking.null_model import Copula, unround
from clusterreport.ranking.valleys import Valley, deepest_valley, isolation, split_repeatedly

Level = Literal["clear", "weak", "none"]

ROWS = 1000
DRAWS = 19
_FEWEST_ROWS = 20
_MOST_COLUMNS = 60
_COMPONENTS = 20
_CONTINUOUS_VALUES = 12
_HEAP = 5  # a value this many times as frequent as its neighbours is a heap


class Evidence(NamedTuple):
    """One test. Its `z` counts standard errors, and `level` is what it shows by itself."""

    name: str
    z: float
    level: Level
    finding: str


@dataclass
class Structure:
    level: Level
    reason: str
    evidence: list[Evidence]
    rows: int
    draws: int


def assess_structure(pool: Pool, seed: int) -> Structure:
    data = pool.data
    if data.preparation.metric in ("precomputed", "cosine", "correlation", "geco"):
        points = pool.space.coordinates
        return structure_of(points, np.ones(points.shape[1], dtype=bool), None, seed)
    return structure_of(pool.space.features, data.preparation.is_numeric, data.feature_columns, seed)


def structure_of(
    features: np.ndarray, is_numeric: np.ndarray, sources: list[str] | None, seed: int
) -> Structure:
    """`sources` names the column that each feature comes from; categories are one-hot or codes."""
    rng = np.random.default_rng(seed)
    if len(features) < _FEWEST_ROWS:
        return Structure(
            "none", f"{len(features)} rows are too few to tell groups from chance.", [], len(features), 0
        )
    features = np.where(np.isnan(features), np.nanmedian(features, axis=0), features)
    evidence = [_gap_in_a_column(features, is_numeric, sources, rng)]
    rows = random_rows(len(features), ROWS, seed)
    numbers, categories = _variables(features[rows], is_numeric, sources, rng)
    if numbers or categories:
        evidence += _against_null(numbers, categories, seed)
    strongest = max(evidence, key=lambda item: (item.level == "clear", item.level == "weak"))
    reason = strongest.finding
    if strongest.level == "none":
        reason = "The rows clump no more than in simulated tables that have the same columns and correlations but no groups."
    return Structure(strongest.level, reason, evidence, len(rows), DRAWS)


def _gap_in_a_column(
    features: np.ndarray, is_numeric: np.ndarray, sources: list[str] | None, rng: np.random.Generator
) -> Evidence:
    """The null model keeps each column's values, so it cannot see this kind of gap."""
    valleys = {j: _column_valley(features[:, j], rng) for j in np.flatnonzero(is_numeric)}
    best = max(valleys, key=lambda j: valleys[j].z, default=None)
    valley = Valley(0.0, 1.0) if best is None else valleys[best]
    chance = 0.2 * np.log10(max(1, len(valleys)))
    level = _level(valley.z - chance, weak=2.8, clear=3.4)
    finding = "No column has two peaks with a valley between them."
    if level != "none" and best is not None:
        column = sources[best] if sources else "One direction in the data"
        between = "next to no rows" if valley.floor < 0.05 else f"only {valley.floor:.0%} as many rows"
        finding = f"{column} has two separate peaks, with {between} between them."
    return Evidence("Gap in one column", valley.z, level, finding)


def _column_valley(column: np.ndarray, rng: np.random.Generator) -> Valley:
    """Ratings, and heaps such as zeros or filled-in values, make gaps that are not clusters."""
    values, inverse, counts = np.unique(column, return_inverse=True, return_counts=True)
    if len(values) < _CONTINUOUS_VALUES:
        return Valley(0.0, 1.0)
    beside = np.maximum(np.r_[0, counts[:-1]], np.r_[counts[1:], 0])
    return deepest_valley(unround(column[(counts < _HEAP * beside)[inverse]], rng))


def _variables(
    features: np.ndarray, is_numeric: np.ndarray, sources: list[str] | None, rng: np.random.Generator
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """A block of coordinates for each numeric and each categorical variable."""
    varies = np.ptp(features, axis=0) > 0
    numbers = [features[:, [j]] for j in np.flatnonzero(is_numeric & varies)]
    blocks: dict[str, list[int]] = {}
    for j in np.flatnonzero(~is_numeric & varies):
        blocks.setdefault(sources[j] if sources else "", []).append(j)
    codes = [
        np.unique(features[:, block], axis=0, return_inverse=True)[1].ravel() for block in blocks.values()
    ]
    categories = [(code[:, None] == np.arange(code.max() + 1)) / np.sqrt(2) for code in codes]
    if len(numbers) + len(categories) > _MOST_COLUMNS:
        return list(_components(np.hstack(numbers + categories))[:, :_COMPONENTS].T[:, :, None]), []
    return numbers, categories


def _components(points: np.ndarray) -> np.ndarray:
    left, spreads, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    return (left * spreads)[:, spreads > 1e-9 * spreads[0]]


def _against_null(numbers: list[np.ndarray], categories: list[np.ndarray], seed: int) -> list[Evidence]:
    blocks = numbers + categories
    # The copula needs an order, so each category takes its mean on the first principal component.
    axis = _components(np.hstack(blocks))[:, 0]
    orders = [
        block @ (axis @ block / block.sum(axis=0) + 1e-9 * np.arange(block.shape[1])) for block in categories
    ]
    copula = Copula.fit(np.column_stack(numbers + orders), np.random.default_rng(seed))
    # Categories make gaps of their own, which would hide real ones, so they count only where they prevail.
    gaps_in = len(blocks) if len(categories) > len(numbers) else len(numbers)
    width = sum(block.shape[1] for block in blocks[:gaps_in])

    def measure(draw: int) -> np.ndarray:
        rng = np.random.default_rng([seed, draw])
        table = (
            [block[rows] for block, rows in zip(blocks, copula.draw(rng).T, strict=True)] if draw else blocks
        )
        points = np.column_stack(
            [unround(block[:, 0], rng) for block in table[: len(numbers)]] + table[len(numbers) :]
        )
        whole = split_repeatedly(points)
        valley = whole.valley if gaps_in == len(blocks) else split_repeatedly(points[:, :width]).valley
        return np.r_[valley, isolation(points[:, :width]), -whole.log_errors]

    observed, *drawn = thread_map(measure, range(DRAWS + 1))
    # The floors keep a null that happens to vary little from making a small excess look sure.
    floors = np.r_[0.6, 0.06, np.full(len(observed) - 2, 0.012)]
    excess = observed - np.mean(drawn, axis=0)
    z = excess / np.maximum(np.std(drawn, axis=0, ddof=1), floors)
    null = "simulated tables that have the same columns and correlations but no groups"
    valley = _level(min(z[0], observed[0]), weak=3, clear=3.5)
    apart = _level(z[1], weak=3.5, clear=5)
    tight = _level(z[2:].max(), weak=3.5, clear=np.inf)
    return [
        Evidence(
            "Valley between groups",
            z[0],
            valley,
            f"Between groups the rows thin out {_HOW[valley]} in {null}.",
        ),
        Evidence("Separate dense regions", z[1], apart, f"Dense regions stay apart {_HOW[apart]} in {null}."),
        Evidence("Tighter than chance", z[2:].max(), tight, f"The rows clump {_HOW[tight]} in {null}."),
    ]


_HOW = {"clear": "far more than", "weak": "somewhat more than", "none": "no more than"}


def _level(z: float, *, weak: float, clear: float) -> Level:
    return "clear" if z >= clear else "weak" if z >= weak else "none"
