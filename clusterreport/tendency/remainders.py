"""Clusters whose rows have little in common, and which only hold what fitted nowhere else."""

import numpy as np

from clusterreport.columns.types.embedding import EmbeddingEncoder, unit_length
from clusterreport.geometry.components import leading_scores
from clusterreport.geometry.random import generator
from clusterreport.geometry.space import Space
from clusterreport.geometry.view import View
from clusterreport.methods.pool import Candidate
from clusterreport.values.variables import is_missing, select

_LEAST_COHESION = 0.15
_LEAST_OF_USUAL = 0.3
_NEIGHBOURS, _AXES = 3, 10
_LEAST_MIXED = 0.4  # of its rows' nearest rows are in other clusters; a ring or a shell has next to none
_LEAST_SHAPELESS = 0.85  # the distance to its nearest rows, for each unit of that in a Gaussian cloud
_SPARSER = 1.5  # the same distance, for each unit of that in the other clusters
_MOST_OFF_CENTRE = 0.25  # its centre's squared distance from the others', for each unit of its own variance


def remainders_of(candidate: Candidate, view: View) -> np.ndarray:
    """By code: whether each cluster is a remainder, in the columns that it used. `view` is the pool's."""
    codes, k = candidate.labels, candidate.k
    if not view.is_mostly_embedding:
        return _scattered_among_others(candidate.view.space, codes, k)
    found = np.ones(k, dtype=bool)
    for encoder, values, is_clustered in view.data.typed:
        if is_clustered and isinstance(encoder, EmbeddingEncoder) and encoder.is_embedding:
            is_given = ~is_missing(values)[view.sample]
            vectors = encoder.vectors(select(values, view.sample[is_given]))
            found &= are_remainders(vectors, codes[is_given], k)
    return found


def _scattered_among_others(space: Space, codes: np.ndarray, k: int) -> np.ndarray:
    """Those that spread as widely as all rows, on all sides of the others, and have no shape of their own."""
    points, variances, offsets = space.centred, np.full(k, np.nan), np.full(k, np.nan)
    for code in range(k):
        if 1 < (inside := codes == code).sum() < len(codes):
            variances[code] = points[inside].var(axis=0, ddof=1).sum()
            offsets[code] = np.square(points[inside].mean(axis=0) - points[~inside].mean(axis=0)).sum()
    cohesion = 1 - variances / (points.var(axis=0, ddof=1).sum() or 1)
    found = _lack_cohesion(cohesion) & (offsets <= _MOST_OFF_CENTRE * variances)
    found &= (cohesion >= _LEAST_COHESION).any()  # in a wide cloud, no slice has any
    for code in np.flatnonzero(found).tolist():
        inside = codes == code
        near, distances = space.neighbours(_NEIGHBOURS)
        is_mixed = np.mean(codes[near[inside]] != code) >= _LEAST_MIXED
        scores = leading_scores(points[inside], _AXES)
        cloud = generator(0).normal(scale=scores.std(axis=0), size=scores.shape)
        is_sparse = np.median(distances[inside]) >= _SPARSER * np.median(distances[~inside])
        found[code] = is_mixed or (is_sparse and _spacing(scores) >= _LEAST_SHAPELESS * _spacing(cloud))
    return found


def _spacing(points: np.ndarray) -> float:
    return float(np.median(Space(points).neighbours(_NEIGHBOURS)[1]))


def cohesions(vectors: np.ndarray, codes: np.ndarray, k: int) -> np.ndarray:
    """How far the mean cosine of two rows of each cluster gets from that of any two rows towards 1."""
    vectors = unit_length(vectors)
    overall = _mean_cosine(vectors)
    return (np.array([_mean_cosine(vectors[codes == code]) for code in range(k)]) - overall) / (1 - overall)


def are_remainders(vectors: np.ndarray, codes: np.ndarray, k: int) -> np.ndarray:
    """Among embeddings: the clusters that share no topic."""
    return _lack_cohesion(cohesions(vectors, codes, k))


def _lack_cohesion(found: np.ndarray) -> np.ndarray:
    """Those whose rows are hardly more alike than any two, where the other clusters' rows are."""
    usual = np.median(found[~np.isnan(found)]) if not np.isnan(found).all() else 0
    return found < min(_LEAST_COHESION, _LEAST_OF_USUAL * usual)


def _mean_cosine(vectors: np.ndarray) -> float:
    n = len(vectors)
    return float((np.square(vectors.sum(axis=0)).sum() - n) / (n * (n - 1))) if n > 1 else np.nan
