"""Does each cluster have a homogeneous distribution?"""

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri
from scipy.special import gammainc

from clusterreport.indexes.clusterings import Clusterings, Partial

_LEAST_EIGENVALUE = 1e-12
_NEIGHBOURS_SEARCHED = 12
_WORTH_A_SEARCH = 10  # clusterings


def _neighbour_distances(c: Clusterings) -> tuple[np.ndarray, np.ndarray]:
    """Grouped distances to the chosen neighbour in the cluster, and which clusters have one."""
    if c.space.is_stored and len(c.k) >= _WORTH_A_SEARCH and not c.has_trees:
        distances = c.grouped(np.array([_from_nearest_rows(c, labels) for labels in c.labels]))
    else:
        distances = np.concatenate([tree.neighbour_distance for tree in c.trees])
    return np.where(np.isfinite(distances), distances, 0), c.sizes > c.options.shape_neighbour


def _from_nearest_rows(c: Clusterings, labels: np.ndarray) -> np.ndarray:
    """Mostly that neighbour is among a row's nearest of all, which one search finds for all clusterings."""
    rank = c.options.shape_neighbour
    near, distances = c.space.neighbours(_NEIGHBOURS_SEARCHED)
    is_reached = np.cumsum(labels[near] == labels[:, None], axis=1) >= rank
    found = np.where(is_reached, distances, np.inf).min(axis=1, initial=np.inf)
    is_open = np.isinf(found) & (np.bincount(labels) > rank)[labels]
    for code in np.unique(labels[is_open]):
        rows, members = np.flatnonzero(is_open & (labels == code)), np.flatnonzero(labels == code)
        to_members = c.space.between(rows, members)
        found[rows] = np.partition(to_members, rank, axis=1)[:, rank]  # 0 is the row itself
    return found


def evenness(c: Clusterings) -> Partial:
    """1 - min(1, CV / 2), where CV is the size-weighted variation of in-cluster neighbour distances."""
    distances, counted = _neighbour_distances(c)
    means = np.add.reduceat(distances, c.starts) / c.sizes
    spreads = np.sqrt(np.add.reduceat((distances - c.spread(means)) ** 2, c.starts) / (c.sizes - 1))
    share = c.size_weighted(counted)
    variation = c.size_weighted(np.where(means > 0, spreads / means, 0)) / share
    too_small = f"no cluster has {c.options.shape_neighbour + 1} rows"
    return Partial(1 - np.minimum(1, variation / 2), {too_small: share == 0})


def normality(c: Clusterings) -> np.ndarray:
    """1 - the size-weighted Kolmogorov distance of squared Mahalanobis distances from chi-squared(p)."""
    points = c.space.shape_space.centred
    resolution = 1e-24 * np.einsum("ij,ij->j", points, points) / len(points)
    squares = c.map_clusters(lambda members: _mahalanobis_squares(points, members, resolution))
    return _fit(c, gammainc(points.shape[1] / 2, np.concatenate(squares) / 2))


def uniformity(c: Clusterings) -> np.ndarray:
    """1 - the size-weighted Kolmogorov distance of (in-cluster neighbour distance)^p from a Gamma law."""
    c = c.in_shape_space
    distances, _ = _neighbour_distances(c)
    volumes = (distances / c.spread(np.maximum.reduceat(distances, c.starts))) ** c.space.features.shape[1]
    shape = c.options.shape_neighbour
    return _fit(c, gammainc(shape, shape * volumes / c.spread(np.add.reduceat(volumes, c.starts) / c.sizes)))


def _fit(c: Clusterings, probabilities: np.ndarray) -> np.ndarray:
    """1 - the size-weighted Kolmogorov distance, which is 1 for a cluster whose probabilities are NaN."""
    ordered, sizes = c.sort_within(probabilities), c.spread(c.sizes)
    ranks = np.arange(len(ordered)) - c.spread(c.starts)
    deviations = np.maximum(ordered - ranks / sizes, (ranks + 1) / sizes - ordered)
    distances = np.maximum.reduceat(deviations, c.starts)
    return 1 - c.size_weighted(np.nan_to_num(distances, nan=1.0))


def _mahalanobis_squares(points: np.ndarray, members: np.ndarray, resolution: np.ndarray) -> np.ndarray:
    """NaN if the covariance is singular."""
    size, p = len(members), points.shape[1]
    if size > p:
        points = points.take(members, axis=0)
        points -= points.sum(axis=0) / size
        scatter = points.T @ points
        squares = scatter.diagonal()
        if (squares > size * resolution).all():
            spreads = np.sqrt(squares)
            correlations = scatter / spreads / spreads[:, None]
            _, is_singular = dpotrf(correlations - _LEAST_EIGENVALUE * np.eye(p))
            if not is_singular:
                whitening, _ = dtrtri(dpotrf(correlations)[0])
                return (size - 1) * np.square(points @ (whitening / spreads[:, None])).sum(axis=1)
    return np.full(size, np.nan)
