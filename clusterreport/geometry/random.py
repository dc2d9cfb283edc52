"""Every random choice starts here."""

from collections.abc import Iterable

import numpy as np

from clusterreport.catalog.limits import MAX_K

# Keeps these streams unrelated to data that a user simulated with the same seed.
_SALT = 0x636C7573
_ROWS_OF_A_MISSED_CLUSTER = 3


def generator(seed: int, draw: int = 0) -> np.random.Generator:
    return np.random.default_rng([_SALT, seed, draw])


def random_rows(n: int, size: int, seed: int, covering: Iterable[np.ndarray] = ()) -> np.ndarray:
    """`size` of `n` positions in order, and a few more for each cluster in `covering` that they miss."""
    if n <= size:
        return np.arange(n)
    rows = np.sort(generator(seed).choice(n, size, replace=False))
    for codes in covering:
        missed = np.setdiff1d(np.arange(codes.max() + 1), codes[rows])
        extra = [np.flatnonzero(codes == code)[:_ROWS_OF_A_MISSED_CLUSTER] for code in missed[:MAX_K]]
        rows = np.unique(np.concatenate([rows, *extra]))
    return rows
