"""Order statistics of weighted rows. Whole weights act as repeated rows, and their unit has no effect."""

from collections.abc import Sequence

import numpy as np


def quantiles(values: np.ndarray, weights: np.ndarray, shares: Sequence[float]) -> np.ndarray:
    """The value at which each share of the weight is reached, or the mean of two if it falls between."""
    if not len(values):
        return np.full(len(shares), np.nan)
    order = np.argsort(values)
    ordered, reached = values[order], weights[order].cumsum() / weights.sum()
    below, above = (reached[:-1].searchsorted(np.add(shares, slack)) for slack in (-1e-10, 1e-10))
    return (ordered[below] + ordered[above]) / 2


def centred_ranks(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Half of the weight below each value less that above it; 0 for a missing value."""
    known, ranks = ~np.isnan(values), np.zeros(len(values))
    places = np.unique(values[known], return_inverse=True)[1]
    tied = np.bincount(places, weights[known])
    ranks[known] = (tied.cumsum() - tied / 2 - tied.sum() / 2)[places]
    return ranks


def effective_rows(weights: np.ndarray) -> float:
    """Kish's effective sample size: so many unweighted rows would give a mean as precise."""
    return float(weights.sum() ** 2 / np.square(weights).sum())
