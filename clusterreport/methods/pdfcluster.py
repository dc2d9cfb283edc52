"""Clustering by the modes of a kernel density (Azzalini and Torelli 2007)."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.spatial import Delaunay

from clusterreport.errors import Undefined
from clusterreport.geometry.metrics import euclidean
from clusterreport.geometry.threads import chunks
from clusterreport.methods.fit import Fit, Task

_MOST_COORDINATES = 6
_SHRINKAGE = 0.75
_STAGES = 5
_FREE = -1


def pdfcluster(task: Task) -> list[Fit]:
    spreads = task.space.centred.std(axis=0, ddof=1)
    points = task.space.centred[:, spreads > 0] / spreads[spreads > 0]
    n, p = points.shape
    if p > _MOST_COORDINATES:
        raise Undefined(f"it handles at most {_MOST_COORDINATES} coordinates, and there are {p:,}")
    if n < p + 3:
        raise Undefined("there are too few rows to triangulate")
    bandwidths = _SHRINKAGE * _normal_reference(points)
    cores = _cores(_log_density(points, points, bandwidths), _delaunay_edges(points))
    if cores.max() < 1:
        raise Undefined("the density has only one mode")
    details = {"bandwidth": bandwidths[0], "core_sizes": np.bincount(cores[cores != _FREE]).tolist()}
    return [Fit(_allocate(points, cores, bandwidths), details=details)]


def _normal_reference(points: np.ndarray) -> np.ndarray:
    n, p = points.shape
    return points.std(axis=0, ddof=1) * (4 / ((p + 2) * n)) ** (1 / (p + 4))


def _log_density(at: np.ndarray, points: np.ndarray, bandwidths: np.ndarray) -> np.ndarray:
    """Of the product-Gaussian kernel estimate."""
    logs = np.empty(len(at))
    scaled = points / bandwidths
    for part in chunks(len(at), 100_000 // len(points)):
        halves = np.square(euclidean(at[part] / bandwidths, scaled)) / 2
        least = halves.min(axis=1)
        logs[part] = np.log(np.exp(np.maximum(least[:, None] - halves, -40)).mean(axis=1)) - least
    return logs - np.log(np.sqrt(2 * np.pi) * bandwidths).sum()


def _delaunay_edges(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if points.shape[1] == 1:
        order = np.argsort(points[:, 0], kind="stable")
        return order[:-1], order[1:]
    starts, neighbours = Delaunay(points, qhull_options="QJ").vertex_neighbor_vertices
    return np.repeat(np.arange(len(points)), np.diff(starts)), neighbours


def _cores(densities: np.ndarray, edges: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    """Label the components of ever larger shares of the densest rows, until they would merge."""
    n = len(densities)
    shares = np.linspace(0, 1, min(n, round(4 * (5 + np.sqrt(n)))))
    # A row enters at the first share that keeps it and an edge with its later end; a spanning forest
    # of the earliest edges then has the same components at every share.
    thresholds = np.quantile(densities, 1 - shares)
    entries = np.searchsorted(-thresholds, -densities)
    weights = np.maximum(entries[edges[0]], entries[edges[1]]) + 1
    ends = np.array(edges, dtype=np.int32)  # SciPy 1.16 takes no others
    forest = minimum_spanning_tree(sparse.csr_array((weights, ends), (n, n))).tocoo()
    edge_entries = forest.data.astype(int) - 1
    joined_at = np.full(n, len(shares))
    np.minimum.at(joined_at, np.r_[forest.row, forest.col], np.tile(edge_entries, 2))
    rows_in = np.bincount(joined_at, minlength=len(shares) + 1).cumsum()
    edges_in = np.bincount(edge_entries, minlength=len(shares) + 1).cumsum()
    counts = (rows_in - edges_in)[: len(shares)]

    labels = np.full(n, _FREE)
    for level in np.flatnonzero(np.diff(counts)):
        present = edge_entries <= level
        graph = sparse.coo_array((forest.data[present], (forest.row[present], forest.col[present])), (n, n))
        components = connected_components(graph, directed=False)[1]
        for component in np.unique(components[joined_at <= level]):
            rows = components == component
            found = np.unique(labels[rows & (labels != _FREE)])
            if len(found) <= 1:
                labels[rows] = found[0] if len(found) else labels.max() + 1
    return labels


def _allocate(points: np.ndarray, cores: np.ndarray, bandwidths: np.ndarray) -> np.ndarray:
    """Give the free rows to the cores in stages, the surest first."""
    labels = cores.copy()
    for stage in range(1, _STAGES + 1):
        free = np.flatnonzero(labels == _FREE)
        if not len(free):
            break
        logs, log_variances = np.empty((2, len(free), cores.max() + 1))
        for group in range(cores.max() + 1):
            members = points[labels == group]
            share = len(members) / (len(points) - len(free))
            own = _normal_reference(members).max() or bandwidths.max()
            widths = bandwidths ** (1 - share) * own**share
            logs[:, group] = _log_density(points[free], members, widths)
            log_variances[:, group] = -logs[:, group] - np.log(len(members) * widths.prod())
        best = np.argsort(-logs, axis=1)[:, :2]
        first, second = np.take_along_axis(logs, best, axis=1).T
        log_errors = np.logaddexp(*np.take_along_axis(log_variances, best, axis=1).T) / 2
        log_scores = np.log(np.maximum(first - second, 1e-300)) - log_errors
        sure = log_scores >= np.quantile(log_scores, (_STAGES - stage) / _STAGES)
        labels[free[sure]] = best[sure, 0]
    return labels
