"""Which few columns tell the clusters apart best."""

import numpy as np


def telling_columns(features: np.ndarray, owners: np.ndarray, codes: np.ndarray, most: int) -> list[int]:
    """Columns in turn, each adding most to what the earlier ones tell. `owners` has each feature's column.

    This is forward selection by Pillai's trace. Squares take part, so that a cluster in the middle counts.
    """
    centred = features - features.mean(axis=0)
    centred /= np.where((spread := centred.std(axis=0)) > 0, spread, 1)
    terms, owners = np.vstack([centred.T, centred.T**2]), np.tile(owners, 2)
    terms -= terms.mean(axis=1, keepdims=True)
    members = codes[:, None] == np.unique(codes)
    targets = members / np.sqrt(members.sum(axis=0))
    # Of what the chosen terms leave of each term: its sum of squares, and its overlap with each cluster.
    squares, overlaps = np.einsum("ij,ij->i", terms, terms), terms @ targets
    basis, least = np.empty((0, len(codes))), 1e-8 * len(codes)
    chosen: list[int] = []
    for _ in range(min(most, owners.max() + 1)):
        gains = np.where(squares > least, (overlaps**2).sum(axis=1) / np.maximum(squares, least), 0)
        by_column = np.bincount(owners, gains)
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
