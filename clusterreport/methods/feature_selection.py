"""Which columns can carry groups."""

import numpy as np
from scipy.special import chdtrc

from clusterreport.geometry.random import generator
from clusterreport.geometry.valleys import column_valley

_FEWEST_ROWS, _MOST_COLUMNS = 40, 400
_MANY_ROWS = 300  # from which a fourth wave of the ranks can be afforded
_FALSE_ALARMS = 0.002  # for each column
_LEAST_DEPENDENCE = 0.03  # chi-squared per row
_VALLEY_Z = 2.5
_MOST_LEVELS = 8


def informative_columns(points: np.ndarray, blocks: list[np.ndarray]) -> np.ndarray:
    """Groups make columns depend on each other, or give one column two peaks.

    `blocks` holds each column's features. Where none does either, or there are too many, all are kept.
    """
    n, p = len(points), len(blocks)
    if not 2 < p <= _MOST_COLUMNS or n < _FEWEST_ROWS:
        return np.ones(p, dtype=bool)
    contrasts = [_contrasts(points[:, block], 3 if n < _MANY_ROWS else 4) for block in blocks]
    widths = np.array([each.shape[1] for each in contrasts])
    starts, basis = widths.cumsum() - widths, np.hstack(contrasts)
    squares = n * np.square(basis.T @ basis)
    crossed = np.add.reduceat(np.add.reduceat(squares, starts, axis=0), starts, axis=1)
    trends = squares[np.ix_(starts, starts)]
    np.fill_diagonal(crossed, 0)
    np.fill_diagonal(trends, 0)
    freedom = np.outer(widths, widths)
    chance = np.minimum(chdtrc(freedom, crossed), chdtrc(1, trends))
    is_informative = ((chance < _FALSE_ALARMS / p) & (crossed - freedom > _LEAST_DEPENDENCE * n)).any(axis=1)
    is_informative |= chdtrc(p - 1, trends.sum(axis=1)) < 1e-6 / p  # many faint ties count like a strong one
    for column in np.flatnonzero(~is_informative):
        if len(blocks[column]) == 1:
            is_informative[column] = column_valley(points[:, blocks[column][0]], generator(0)).z > _VALLEY_Z
    return is_informative if is_informative.any() else ~is_informative


def _contrasts(block: np.ndarray, waves: int) -> np.ndarray:
    """An orthonormal basis for a column's levels, or for some waves along its ranks."""
    if block.shape[1] == 1:
        _, inverse, counts = np.unique(block, return_inverse=True, return_counts=True)
        ranks = (counts.cumsum() - counts / 2)[inverse.ravel()] / len(block)
        block = np.cos(np.pi * ranks[:, None] * np.arange(1, max(2, min(waves + 1, len(counts)))))
    else:
        block = block[:, :-1][:, :_MOST_LEVELS]
    return np.linalg.qr(block - block.mean(axis=0))[0]
