"""One t-SNE map (van der Maaten and Hinton 2008), which every clustering then colours.

Few rows are drawn, so the gradient is summed over all pairs: in vector lanes that is quicker than a tree.
"""

from typing import NamedTuple

import numpy as np

from clusterreport.geometry.components import leading_scores
from clusterreport.geometry.kernels import kernel
from clusterreport.geometry.random import generator
from clusterreport.geometry.space import Space

PERPLEXITY = 30
_NEIGHBOURS_PER_PERPLEXITY = 3
_BISECTIONS = 24
_LOG_PRECISION_RANGE = 32.0
_PHASES = ((75, 12), (175, 1))  # steps, and the factor on attraction
_MOMENTUM = 0.8
_LONGEST_STEP = 5


class Map(NamedTuple):
    points: np.ndarray
    perplexity: float


def most_perplexity(rows: int) -> int:
    return max(1, (rows - 1) // _NEIGHBOURS_PER_PERPLEXITY)


def tsne(space: Space, start: np.ndarray, seed: int, perplexity: float = PERPLEXITY) -> Map:
    """Starts from the two leading principal components of `start`."""
    perplexity = min(perplexity, most_perplexity(space.n))
    joint = affinities(space, perplexity)
    leading = leading_scores(start, 2) if np.ptp(start, axis=0).any() else start[:, :1]
    points = generator(seed).normal(scale=1e-6, size=(2, space.n))
    points[: leading.shape[1]] += 1e-4 * leading.T / (leading[:, 0].std() or 1)
    gains = np.ones_like(points)
    for steps, exaggeration in _PHASES:
        move = np.zeros_like(points)
        for _ in range(steps):
            slope = gradient(points, joint, exaggeration)
            gains = np.where(move * slope < 0, gains + 0.2, 0.8 * gains + 0.01)
            move = _MOMENTUM * move - space.n / (4 * exaggeration) * gains * slope
            move *= _LONGEST_STEP / np.maximum(np.hypot(*move), _LONGEST_STEP)
            points += move
            points -= points.mean(axis=1, keepdims=True)
    return Map(points.T, perplexity)


def affinities(space: Space, perplexity: float) -> np.ndarray:
    """Joint probabilities of all pairs, from a Gaussian of this perplexity over each row's neighbours."""
    positions, distances = space.neighbours(round(_NEIGHBOURS_PER_PERPLEXITY * perplexity))
    squares = np.square(distances / np.where(distances[:, -1:] > 0, distances[:, -1:], 1))
    squares -= squares[:, :1]
    log_precision = np.zeros((space.n, 1))
    for halving in range(1, _BISECTIONS + 1):
        energies = squares * np.exp(log_precision)
        weights = np.exp(-np.minimum(energies, 50))  # smaller weights would be slow, subnormal numbers
        totals = weights.sum(axis=1, keepdims=True)
        entropy = np.log(totals) + (weights * energies).sum(axis=1, keepdims=True) / totals
        log_precision += np.sign(entropy - np.log(perplexity)) * _LOG_PRECISION_RANGE / 2**halving
    conditional = np.zeros((space.n, space.n), dtype=np.float32)
    np.put_along_axis(conditional, positions, weights / totals, axis=1)
    return (conditional + conditional.T) / (2 * space.n)


def gradient(points: np.ndarray, joint: np.ndarray, exaggeration: float) -> np.ndarray:
    """Of the Kullback-Leibler divergence. `points` and the result have one row per axis."""
    sums = np.empty((5, len(joint)))
    _forces(points.astype(np.float32), joint, np.float32(0), np.float32(1), sums)
    attraction, repulsion, total = sums[:2], sums[2:4], sums[4].sum() - len(joint)
    return 4 * (exaggeration * attraction - repulsion / total)


@kernel
def _forces(points: np.ndarray, joint: np.ndarray, zero: float, one: float, sums: np.ndarray) -> None:
    """Each row's attraction (x, y), repulsion (x, y) and sum of similarities, its own of 1 included.

    `zero` and `one` come in single precision; literals would make the loop double and half as fast.
    """
    n = points.shape[1]
    for i in range(n):
        x, y = points[0, i], points[1, i]
        pull_x = pull_y = push_x = push_y = total = zero
        for j in range(n):
            dx, dy = x - points[0, j], y - points[1, j]
            similarity = one / (one + dx * dx + dy * dy)
            pull, push = joint[i, j] * similarity, similarity * similarity
            pull_x += pull * dx
            pull_y += pull * dy
            push_x += push * dx
            push_y += push * dy
            total += similarity
        sums[0, i], sums[1, i], sums[2, i], sums[3, i], sums[4, i] = pull_x, pull_y, push_x, push_y, total
