"""What a report shows of single methods. A catalog entry's curves take a pool, its key and the ks."""

import numpy as np
from scipy.cluster.hierarchy import cophenet

from clusterreport.geometry.components import principal_components
from clusterreport.geometry.random import generator, random_rows
from clusterreport.geometry.sparse import Points
from clusterreport.geometry.threads import thread_map
from clusterreport.methods.divisive import scatter
from clusterreport.methods.linkage import condensed, roots_after
from clusterreport.methods.lloyd import Lloyd
from clusterreport.methods.pool import Pool

GAP_ROWS = 500
_REFERENCES = 10
_STARTS = 2


def gap_statistic(pool: Pool, method: str, ks: list[int]) -> dict[str, np.ndarray]:
    """Against uniform draws from the box of the principal axes (Tibshirani, Walther and Hastie 2001)."""
    seed = pool.seed
    sample = pool.space.components[random_rows(pool.space.n, GAP_ROWS, seed)]
    rotated, spreads = principal_components(sample)
    boxes = generator(seed).uniform(rotated.min(axis=0), rotated.max(axis=0), (_REFERENCES, *rotated.shape))
    runs = thread_map(lambda rows: Lloyd(rows).best(ks, seed, _STARTS), [rotated, *boxes])
    errors = np.array([[run.error for run in each] for each in runs])
    exact = errors[0] <= 1e-20 * spreads[0] ** 2
    observed, expected = np.log(np.where(exact, np.nan, errors[0])), np.log(errors[1:])
    return {"gap_statistic": expected.mean(axis=0) - observed}


def pseudo_t2(pool: Pool, method: str, ks: list[int]) -> dict[str, np.ndarray]:
    return {"pseudo_t2": np.array([_pseudo_t2(pool.space.shifted[0], pool.trees[method], k) for k in ks])}


def cophenetic_correlation(pool: Pool, method: str) -> float:
    """How well the heights at which rows merge mirror their dissimilarities."""
    return _correlation(cophenet(pool.trees[method]), condensed(pool.space, method))


def _correlation(a: np.ndarray, b: np.ndarray) -> float:
    """Centres both in place, since they are large."""
    a -= a.mean()
    b -= b.mean()
    spread = np.sqrt(a @ a) * np.sqrt(b @ b)
    return float(a @ b / spread) if spread else np.nan


def _pseudo_t2(points: Points, tree: np.ndarray, k: int) -> float:
    """Of the merge that leaves k clusters. A peak says that k + 1 were better."""
    if k > len(tree):
        return np.nan
    roots = roots_after(tree, k + 1)
    first, second = (points[roots == node] for node in tree[len(tree) - k, :2])
    within = scatter(first) + scatter(second)
    size = first.shape[0] + second.shape[0]
    between = (
        first.shape[0] * second.shape[0] / size * np.square(first.mean(axis=0) - second.mean(axis=0)).sum()
    )
    return float(between / within * (size - 2)) if within > 1e-20 * between else np.nan
