"""Clusters of embeddings that share no topic, and only hold what fitted nowhere else."""

import numpy as np

from clusterreport.columns.types.embedding import unit_length

_LEAST_COHESION = 0.15
_LEAST_OF_USUAL = 0.3


def cohesions(vectors: np.ndarray, codes: np.ndarray, k: int) -> np.ndarray:
    """How far the mean cosine of two rows of each cluster gets from that of any two rows towards 1."""
    vectors = unit_length(vectors)
    overall = _mean_cosine(vectors)
    return (np.array([_mean_cosine(vectors[codes == code]) for code in range(k)]) - overall) / (1 - overall)


def are_remainders(vectors: np.ndarray, codes: np.ndarray, k: int) -> np.ndarray:
    """Those whose rows are hardly more alike than any two, where the other clusters' rows are."""
    found = cohesions(vectors, codes, k)
    usual = np.median(found[~np.isnan(found)]) if not np.isnan(found).all() else 0
    return found < min(_LEAST_COHESION, _LEAST_OF_USUAL * usual)


def _mean_cosine(vectors: np.ndarray) -> float:
    n = len(vectors)
    return float((np.square(vectors.sum(axis=0)).sum() - n) / (n * (n - 1))) if n > 1 else np.nan
