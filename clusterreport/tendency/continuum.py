"""Rows that lie along a curve and nowhere thin out. Seen along any straight line, they seem to."""

from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import gammaincc

from clusterreport.geometry.components import leading_axes, leading_scores
from clusterreport.geometry.random import generator, random_rows
from clusterreport.geometry.threads import chunks
from clusterreport.geometry.valleys import Valley, column_valley, deepest_valley
from clusterreport.tendency.gaps import gap_in_a_column
from clusterreport.tendency.principal_tree import Places, Tree, principal_trees

_FITTED_ROWS, _MOST_AXES, _FEWEST_AXES = 1000, 10, 3
_ABOVE_NOISE = 1.3  # an axis counts if its spread is this many times that of the last
_TREES_TRIED = 3  # one may take a short cut at a chance gap
_LEAST_LENGTH = 12  # in standard deviations across the curve
_LEAST_BEND = 1.5  # the variance that a straight line leaves, for each unit that the curve leaves
_MOST_WIDENING = 1.7  # between any two halves of branches; more is a cloud that touches a curve
_TERM_COST, _MOST_TERMS = 2.5, 80  # a term that is only noise gains 1
_LOWEST_FLOOR = 0.4
_MARGIN = 0.02 * np.pi  # around the judged rows, where the whole branch is pi long
_RARE_GAP = 0.003
_LOCAL_AXES, _DEEP_FLOOR, _EMPTY = 2, 0.18, 0.05
_SURE_Z, _CONFIRMING_Z = 4.5, 2.5  # of a valley by itself, and of one that all rows have shown already
_ACROSS, _HOLLOW_Z = np.array([0, 0.45, 0.75, 1.2]), 1.5  # one curve has more rows in the first band
_CHUNK = 20_000


class Continuum(NamedTuple):
    """Each array has an entry for each clustered row, in the table's order."""

    positions: np.ndarray  # from 0 at one end to 1 at the farthest other
    branches: np.ndarray  # codes of the stretches between forks and ends; all 0 without a fork


@dataclass(frozen=True, eq=False)
class Curve:
    centre: np.ndarray
    axes: np.ndarray
    tree: Tree  # on those axes

    def continuum(self, points: np.ndarray) -> Continuum:
        scores = (points - self.centre) @ self.axes
        parts = [self.tree.place(scores[rows]) for rows in chunks(len(scores), _CHUNK)]
        distances = np.concatenate([part.distances for part in parts])
        branches = self.tree.branches[np.concatenate([part.edges for part in parts])]
        return Continuum((distances - distances.min()) / np.ptp(distances), branches)


def even_curve(points: np.ndarray, seed: int, at: np.ndarray | None = None) -> Curve | None:
    """The long, bent curve along which the rows lie without a valley, or without one `at` these rows."""
    judged = np.ones(len(points), dtype=bool) if at is None else at
    fitted = random_rows(len(points), _FITTED_ROWS, seed)
    if np.count_nonzero(np.ptp(points[fitted], axis=0)) < 2:
        return None
    centre = points[fitted].mean(axis=0)
    axes = leading_axes(points[fitted] - centre, _MOST_AXES)
    scores = (points - centre) @ axes
    spreads = scores.std(axis=0)
    kept = max(_FEWEST_AXES, (spreads > _ABOVE_NOISE * spreads[-1]).sum())
    axes, scores = axes[:, :kept], scores[:, :kept]
    for tree in islice(principal_trees(scores[fitted], seed), _TREES_TRIED):
        if _is_continuum(tree, scores, judged):
            places = tree.place(scores)
            is_parted = _is_hollow(places) or _has_gap_across(points, tree, places.edges, seed)
            return None if is_parted else Curve(centre, axes, tree)
    return None


def _is_continuum(tree: Tree, points: np.ndarray, judged: np.ndarray) -> bool:
    places = tree.place(points)
    across = np.linalg.norm(places.residuals, 2) / np.sqrt(len(points))
    is_bent = np.square(points[:, 1:]).sum() > _LEAST_BEND * np.square(places.residuals).sum()
    if not is_bent or tree.lengths.sum() < _LEAST_LENGTH * across:
        return False
    branches = tree.branches[places.edges]
    is_outer = places.distances > pd.Series(places.distances).groupby(branches).transform("median")
    widths = pd.Series(np.linalg.norm(places.residuals, axis=1)).groupby([branches, is_outer]).mean()
    if widths.max() > _MOST_WIDENING * widths.min():
        return False
    on_branches = (branches == code for code in np.unique(branches[judged]))
    return all(_is_even(places.distances[own], places.distances[own & judged]) for own in on_branches)


def _is_even(positions: np.ndarray, judged: np.ndarray) -> bool:
    """Whether there is no valley in a cosine series for the density, and no gap too wide for chance.

    The series has as many terms as gain more than they cost, so it follows many faint groups but no noise.
    """
    tail = len(positions) // 100
    ordered = np.sort(positions)[tail : len(positions) - tail]
    n, angles = len(ordered), np.pi * (ordered - ordered[0]) / (np.ptp(ordered) or 1)
    orders, grid = np.arange(1, min(_MOST_TERMS, n // 4)), np.linspace(0, np.pi, 4 * _MOST_TERMS)
    terms = 2 * np.cos(np.outer(orders, angles)).mean(axis=1)
    used = np.cumsum(np.r_[0, n * terms**2 / 2 - _TERM_COST]).argmax()
    density = np.maximum(1 + terms[:used] @ np.cos(np.outer(orders[:used], grid)), 0.05)
    peaks = np.minimum(np.maximum.accumulate(density), np.maximum.accumulate(density[::-1])[::-1])
    expected = n * np.interp(angles, grid, density.cumsum() / density.sum())
    # The rows to expect between one row and the next, third or eighth have a gamma distribution.
    chances = [gammaincc(step, (expected[step:] - expected[:-step]).max(initial=0)) for step in (1, 3, 8)]
    low, high = np.interp([judged.min(), judged.max()], ordered, angles)
    is_valley = (density < _LOWEST_FLOOR * peaks) & (grid >= low - _MARGIN) & (grid <= high + _MARGIN)
    return bool(not is_valley.any() and n * min(chances) >= _RARE_GAP)


def _is_hollow(places: Places) -> bool:
    """Whether the rows keep to both sides of the curve, as two rings do of a circle between them."""
    sides = []
    for edge in np.unique(places.edges):
        residuals, bow = (
            places.residuals[places.edges == edge],
            np.vander(places.along[places.edges == edge], 3),
        )
        left = residuals - bow @ np.linalg.lstsq(bow, residuals, rcond=None)[0]  # an edge is only a chord
        sides.append(left @ np.linalg.eigh(left.T @ left)[1][:, -1])
    aside = np.concatenate(sides)
    middle, _, shoulders = np.histogram(np.abs(aside), _ACROSS * aside.std())[0]
    return bool(shoulders - middle > _HOLLOW_Z * np.sqrt(shoulders + middle))


def _has_gap_across(points: np.ndarray, tree: Tree, edges: np.ndarray, seed: int) -> bool:
    """Whether two groups lie side by side along the curve, or it joins them in a turn."""
    rng = generator(seed)
    left = points - pd.DataFrame(points).groupby(edges).transform("mean").to_numpy()
    if gap_in_a_column(left, [None] * left.shape[1], rng).level == "clear":
        return True
    # A curve may hurry through some values of a column, but it has rows there where it does so.
    valleys = [column_valley(column, rng) for column in points.T]
    parted = [each.z >= _SURE_Z and each.floor <= _EMPTY for each in valleys]
    for node in np.flatnonzero(tree.degrees > 1):
        near = points[(edges + 1 == node) | (tree.parents[edges] == node)]
        if len(near) < 2:
            return True
        if any(_is_deep(deepest_valley(column), _CONFIRMING_Z) for column in near[:, parted].T):
            return True
        if any(_is_deep(deepest_valley(axis), _SURE_Z) for axis in leading_scores(near, _LOCAL_AXES).T):
            return True
    return False


def _is_deep(valley: Valley, least_z: float) -> bool:
    return valley.z >= least_z and valley.floor <= _DEEP_FLOOR
