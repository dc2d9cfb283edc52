"""Which few columns tell the clusters apart best."""

import numpy as np

from clusterreport.geometry.sparse import dense, stacked, thinned

_CONSTANT = 1e-6  # a spread, beside the mean, that is only rounding


def forward_selection(features: np.ndarray, owners: np.ndarray, codes: np.ndarray, most: int) -> list[int]:
    """Columns in turn, each adding most to what the earlier ones tell. `owners` has each feature's column.

    This is forward selection by Pillai's trace. Squares take part, so that a cluster in the middle counts.
    """
    n, terms = len(features), thinned(features)
    if isinstance(terms, np.ndarray):
        terms = terms - terms.mean(axis=0)  # sparse ones are centred only as they are used
    means = terms.mean(axis=0)
    spreads = np.sqrt(np.maximum((terms * terms).mean(axis=0) - means**2, 0))
    scales = 1 / np.where(spreads > _CONSTANT * np.abs(means), spreads, np.inf)
    # The square of a feature with two values only repeats it, so that feature counts twice instead.
    bends = ((features > features.min(axis=0)) & (features < features.max(axis=0))).any(axis=0)
    bent = ((dense(terms[:, bends]) - means[bends]) * scales[bends]) ** 2 - 1
    terms, means = stacked([(terms * scales).T, bent.T]), np.r_[means * scales, np.zeros(bends.sum())]
    owners, counts = np.r_[owners, owners[bends]], np.r_[2 - bends, np.ones(bends.sum())]
    members = codes[:, None] == np.unique(codes)
    targets = members / np.sqrt(members.sum(axis=0))
    # Of what the chosen terms leave of each term: its sum of squares, and its overlap with each cluster.
    squares = np.r_[n * (scales > 0), np.square(bent).sum(axis=0)]
    overlaps = terms @ targets - np.outer(means, targets.sum(axis=0))
    basis, least = np.empty((0, len(codes))), 1e-8 * len(codes)
    chosen: list[int] = []
    for _ in range(min(most, owners.max() + 1)):
        gains = np.where(squares > least, _squares(overlaps) / np.maximum(squares, least), 0)
        by_column = np.bincount(owners, gains * counts)
        by_column[chosen] = -1
        chosen.append(int(by_column.argmax()))
        known, own = len(basis), owners == chosen[-1]
        for term in dense(terms[own]) - means[own, None]:
            remainder = term - basis @ term @ basis
            if remainder @ remainder > least:
                basis = np.vstack([basis, remainder / np.sqrt(remainder @ remainder)])
        along = terms @ basis[known:].T
        squares, overlaps = squares - _squares(along), overlaps - along @ (basis[known:] @ targets)
    return chosen


def _squares(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rows, rows)
