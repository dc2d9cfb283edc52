"""Tests for groups from comparing the rows with draws of the null model."""

from functools import partial
from typing import NamedTuple

import numpy as np

from clusterreport.geometry.components import leading_scores
from clusterreport.geometry.random import generator
from clusterreport.geometry.steps import jitter
from clusterreport.geometry.threads import thread_map
from clusterreport.tendency.null_model import Copula
from clusterreport.tendency.result import Level, TestResult, level_of, strongest
from clusterreport.tendency.splitting import Splitting, isolation, sphered_valley, split_repeatedly

CHANCE, ISOLATION = "by chance", "Separate dense regions"
_DRAWS = (5, 11, 19, 29)  # drawing stops at the first of these that leaves the verdict in no doubt
_DOUBT_BELOW, _DOUBT_ABOVE = 2.0, 1.3  # standard errors of a z; few draws mostly overstate it
_HEAP = 0.15  # a variable has steps or a heap if this share of the rows have one value
_EMPTY = 0.04  # midway rows as a share of those at a centre; a continuum leaves far more
_SEARCH_LUCK = 1.0  # a search over all directions finds a valley this much deeper by chance
_ROWS_PER_COLUMN = 5
_HOW = {"clear": "far more than", "weak": "more than", "none": "no more than"}
# The name, the claim, and the z from which the result is weak and clear.
_TESTS = [
    ("Valley between groups", "Between groups, the rows thin out", 3, 3.5),
    (ISOLATION, "Dense regions stand apart", 3.5, 4.5),
    ("Tighter than chance", "The rows clump", 3.3, np.inf),
]


class _Measures(NamedTuple):
    splitting: Splitting
    sphered_valley: float
    compared: np.ndarray  # what is set against the draws: three kinds of valley, isolation, and tightness


def against_null(
    numbers: list[np.ndarray], categories: list[np.ndarray], known: list[TestResult], seed: int
) -> tuple[list[TestResult], int]:
    """The results, and how many draws they took. With strong `known` results, few draws settle the verdict.

    Each variable is a block of coordinates: one for a number, and indicators for a category.
    """
    if not numbers + categories:
        return [], 0
    rng = generator(seed)
    copula = Copula.fit(np.column_stack(numbers + _orders(numbers, categories)), rng)
    blocks = [jitter(block[:, 0], rng)[:, None] for block in numbers] + categories
    variables = enumerate(numbers + categories, 1)
    stepped = np.concatenate([np.full(each.shape[1], j * _has_heap(each)) for j, each in variables])
    is_wide = len(blocks[0]) < _ROWS_PER_COLUMN * len(stepped)
    has_few_categories = 0 < len(categories) <= len(numbers)
    # Categories make gaps of their own, which would hide real ones, so they count only where they prevail.
    judged = len(numbers) if has_few_categories else None

    def measure(draw: int, with_isolation: bool) -> _Measures:
        """Draw 0 is the data itself."""
        table = blocks
        if draw:
            rows = copula.draw(generator(seed, draw)).T
            table = [block[each] for block, each in zip(blocks, rows, strict=True)]
        points = np.hstack(table)
        whole = split_repeatedly(points, stepped)
        part = split_repeatedly(points[:, :judged], stepped[:judged]) if judged else whole
        apart = isolation(points[:, :judged]) if with_isolation else np.nan
        sphered = sphered_valley(points[:, stepped == 0])
        compared = np.r_[part.valley, sphered, -2 * np.sqrt(part.midway), apart, -whole.log_errors]
        return _Measures(part, sphered, compared)

    def verdict(z: np.ndarray) -> Level:
        return strongest(_results(z) + known).level

    measured: list[_Measures] = []
    with_isolation = True  # the slowest measure, so it is dropped as soon as it cannot matter
    for draws in _DRAWS:
        task = partial(measure, with_isolation=with_isolation)
        measured += thread_map(task, range(len(measured), draws + 1))
        z = _excess(measured[0], np.array([each.compared for each in measured[1:]]), is_wide)
        error = np.sqrt((1 + np.maximum(z, 3) ** 2 / 2) / (draws - 1))
        least, most = z - _DOUBT_BELOW * error, z + _DOUBT_ABOVE * error
        with_isolation &= _results(most)[1].level != "none"
        if verdict(least) == verdict(most):
            break
    return _results(z), draws


def _has_heap(block: np.ndarray) -> bool:
    return bool(np.unique(block, return_counts=True)[1].max() >= _HEAP * len(block))


def _orders(numbers: list[np.ndarray], categories: list[np.ndarray]) -> list[np.ndarray]:
    """The copula needs an order, so each category takes its mean on the first principal component."""
    if not categories:
        return []
    axis = leading_scores(np.hstack(numbers + categories), 1)[:, 0]
    return [each @ (axis @ each / each.sum(axis=0) + 1e-9 * np.arange(each.shape[1])) for each in categories]


def _excess(observed: _Measures, drawn: np.ndarray, is_wide: bool) -> np.ndarray:
    """The z of each test."""
    # The floors keep a null that happens to vary little from making a small excess look sure.
    floors = np.r_[0.6, 0.6, 0.8, 0.06, np.full(drawn.shape[1] - 4, 0.012)]
    spreads = np.maximum(np.nanstd(drawn, axis=0, ddof=1), floors)
    valley, sphered, midway, apart, *tight = (observed.compared - np.nanmean(drawn, axis=0)) / spreads
    dip = observed.splitting.dip
    # Draws can copy two sharp classes, by correlations of nearly 1. In a wide table any split looks sharp.
    if dip.floor <= _EMPTY and not is_wide:
        midway = np.inf
    # A valley must be there, and not only be deeper than in the draws.
    depths = [observed.splitting.real_valley, observed.sphered_valley - _SEARCH_LUCK, dip.z]
    return np.array([np.minimum([valley, sphered, midway], depths).max(), apart, max(tight)])


def _results(z: np.ndarray) -> list[TestResult]:
    results = []
    for (name, claim, weak, clear), score in zip(_TESTS, z.tolist(), strict=True):
        level = level_of(score, weak=weak, clear=clear)
        results.append(TestResult(name, score, level, f"{claim} {_HOW[level]} {CHANCE}."))
    return results
