"""Which few columns tell the clusters apart best."""

import numpy as np


def forward_selection(features: np.ndarray, owners: np.ndarray, codes: np.ndarray, most: int) -> list[int]:
    """Columns in turn, each adding most to what the earlier ones tell. `owners` has each feature's column.

    This is forward selection by Pillai's trace. Squares take part, so that a cluster in the middle counts.
    """
    centred = features - features.mean(axis=0)
    spreads = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(centred))
    centred /= np.where(spreads > 0, spreads, 1)
    # The square of a feature with two values only repeats it, so that feature counts twice instead.
    bends = ((features > features.min(axis=0)) & (features < features.max(axis=0))).any(axis=0)
    terms = np.hstack([centred, centred[:, bends] ** 2 - 1]).T
    owners, counts = np.r_[owners, owners[bends]], np.r_[2 - bends, np.ones(bends.sum())]
    members = codes[:, None] == np.unique(codes)
    targets = members / np.sqrt(members.sum(axis=0))
    # Of what the chosen terms leave of each term: its sum of squares, and its overlap with each cluster.
    squares, overlaps = np.einsum("ij,ij->i", terms, terms), terms @ targets
    basis, least = np.empty((0, len(codes))), 1e-8 * len(codes)
    chosen: list[int] = []
    for _ in range(min(most, owners.max() + 1)):
        gains = np.where(squares > least, (overlaps**2).sum(axis=1) / np.maximum(squares, least), 0)
        by_column = np.bincount(owners, gains * counts)
        by_column[chosen] = -1
        chosen.append(int(by_column.argmax()))
        known = len(basis)
        for term in terms[owners == chosen[-1]]:
            remainder = term - basis @ term @ basis
            if remainder @ remainder > least:
                basis = np.vstack([basis, remainder / np.sqrt(remainder @ remainder)])
        along = terms @ basis[known:].T
        squares, overlaps = squares - (along**2).sum(axis=1), overlaps - along @ (basis[known:] @ targets)
    return chosen
