"""The compiled loops. They are few and serial, because compiling them is first-run time.

Each releases the GIL, and callers spread them over threads. Inner loops run over contiguous
"lanes", one per query row, so that they vectorise whatever the clusters look like.
"""

from collections.abc import Callable
from functools import wraps
from pickle import UnpicklingError
from typing import Any

import numpy as np
from numba import njit

# Infinity must keep its meaning, so these are the fast-math flags without "ninf" and "nnan".
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}

NEAREST, FARTHEST, AVERAGE = range(3)


def plain(array: np.ndarray) -> np.ndarray:
    """The one array type that kernels are compiled for; a copy only if needed. They never write to it."""
    return np.require(array, np.float64, ["C", "W"])


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that Python calls, and keep its machine code on disk."""
    try:
        compiled: Any = njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # neither the package's folder nor the user's cache folder can be written
        return njit(**_OPTIONS)(function)

    @wraps(compiled, updated=())
    def call(*arguments: Any) -> Any:
        try:
            return compiled(*arguments)
        except (EOFError, UnpicklingError):  # a crash left a damaged file, which would fail ever after
            compiled.recompile()
            return compiled(*arguments)

    return call


@njit(**_OPTIONS)
def euclidean(points: np.ndarray, row: int, queries: np.ndarray, out: np.ndarray) -> None:
    """Distances from `points[row]` to the columns of `queries`, by direct differences."""
    p, lanes = queries.shape
    for lane in range(lanes):
        out[lane] = 0.0
    for d in range(0, p - 3, 4):
        x0, x1, x2, x3 = points[row, d], points[row, d + 1], points[row, d + 2], points[row, d + 3]
        for lane in range(lanes):
            a, b = queries[d, lane] - x0, queries[d + 1, lane] - x1
            c, e = queries[d + 2, lane] - x2, queries[d + 3, lane] - x3
            out[lane] += a * a + b * b + c * c + e * e
    for d in range(p - p % 4, p):
        x0 = points[row, d]
        for lane in range(lanes):
            a = queries[d, lane] - x0
            out[lane] += a * a
    for lane in range(lanes):
        out[lane] = np.sqrt(out[lane])


@kernel
def euclidean_table(points: np.ndarray, queries: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(points)):
        euclidean(points, row, queries, out[row])


@kernel
def products_to_distances(
    products: np.ndarray, a: np.ndarray, b: np.ndarray, a_norms: np.ndarray, b_norms: np.ndarray
) -> None:
    """Turn centred inner products into distances in place; near pairs, which cancel, are redone."""
    for i in range(len(a)):
        row = products[i]
        for j in range(len(b)):
            norms = a_norms[i] + b_norms[j]
            square = norms - 2.0 * row[j]
            row[j] = np.sqrt(square) if square > 1e-4 * norms else -1.0
        for j in range(len(b)):
            if row[j] < 0.0:
                square = 0.0
                for d in range(a.shape[1]):
                    difference = a[i, d] - b[j, d]
                    square += difference * difference
                row[j] = np.sqrt(square)


@kernel
def sweep(
    source: np.ndarray,
    queries: np.ndarray,
    weights: np.ndarray,
    order: np.ndarray,
    cell_starts: np.ndarray,
    cell_clusters: np.ndarray,
    sums: np.ndarray,
    minima: np.ndarray,
    work: np.ndarray,
) -> None:
    """The weighted sum and the minimum of each query's dissimilarities to each of many clusters.

    `source` holds coordinates or, when `queries` is empty, each row's dissimilarities to the queries.
    `order` groups rows into cells that no clustering splits, so that a row is visited only once.
    """
    lanes = sums.shape[1]
    distances, cell_sum, cell_minimum = work[0], work[1], work[2]
    for cell in range(len(cell_clusters)):
        for lane in range(lanes):
            cell_sum[lane] = 0.0
            cell_minimum[lane] = np.inf
        for position in range(cell_starts[cell], cell_starts[cell + 1]):
            row = order[position]
            weight = weights[row]
            if len(queries):
                euclidean(source, row, queries, distances)
            else:
                for lane in range(lanes):
                    distances[lane] = source[row, lane]
            for lane in range(lanes):
                d = distances[lane]
                cell_sum[lane] += weight * d
                cell_minimum[lane] = d if d < cell_minimum[lane] else cell_minimum[lane]
        for clustering in range(cell_clusters.shape[1]):
            cluster = cell_clusters[cell, clustering]
            for lane in range(lanes):
                sums[cluster, lane] += cell_sum[lane]
            if len(minima):
                for lane in range(lanes):
                    d, least = cell_minimum[lane], minima[cluster, lane]
                    minima[cluster, lane] = d if d < least else least


@kernel
def core_distances(
    matrix: np.ndarray, rows: np.ndarray, columns: np.ndarray, p: int, work: np.ndarray, out: np.ndarray
) -> None:
    """For each of `rows`: (the sum of d ** -p over its nonzero dissimilarities in `columns`) ** (-1 / p).

    `work` is 2 x columns. Powers are taken of shares of the smallest d, so that none overflows.
    """
    bases, powers, negligible = work[0], work[1], 1e-25 ** (1 / p)
    for place in range(len(rows)):
        row, least = matrix[rows[place]], np.inf
        for j in range(len(columns)):
            d = row[columns[j]]
            bases[j] = d = d if d > 0.0 else np.inf
            least = d if d < least else least
        for j in range(len(columns)):
            share = least / bases[j]
            bases[j], powers[j] = share if share > negligible else 0.0, 1.0
        exponent = p
        while exponent > 1:  # by repeated squaring
            is_odd = exponent % 2 == 1
            for j in range(len(columns)):
                powers[j] *= bases[j] if is_odd else 1.0
                bases[j] *= bases[j]
            exponent //= 2
        total = 0.0
        for j in range(len(columns)):
            total += powers[j] * bases[j]
        out[place] = least * total ** (-1 / p) if total > 0.0 else 0.0


@kernel
def span(
    source: np.ndarray,
    stored: bool,
    members: np.ndarray,
    cores: np.ndarray,
    nearest: np.ndarray,
    parents: np.ndarray,
    edges: np.ndarray,
    waiting: np.ndarray,
    count: int,
    until: int,
) -> float:
    """Prim's spanning tree of `members`, which visits each pair once; returns the largest it saw.

    `source` is the dissimilarity matrix if `stored`, else coordinates. With `cores`, an edge's length is
    the mutual reachability. `nearest` (all infinite) gathers each member's smallest dissimilarities in
    order, `edges` (all infinite) the edge to its parent, and `waiting` starts as 0, 1, 2, ...
    Its first `count` are outside the tree, and the next one joined last. A call goes on until `until` are
    outside, and another can take over from there.
    """
    last = nearest.shape[1] - 1
    diameter = 0.0
    while count > until:
        current = waiting[count]
        row = source[members[current]]
        core = cores[current] if len(cores) else 0.0
        bound = nearest[current, last]
        shortest, chosen = np.inf, 0
        for position in range(count):
            other = waiting[position]
            if stored:
                d = row[members[other]]
            else:
                d = 0.0
                for column in range(source.shape[1]):
                    difference = row[column] - source[members[other], column]
                    d += difference * difference
                d = np.sqrt(d)
            diameter = max(diameter, d)
            if len(cores):
                d = max(d, core, cores[other]) + 1e-10 * d  # ties go to the nearer pair
            elif d < max(bound, nearest[other, last]):
                for end in (current, other):
                    carried = d
                    for rank in range(last + 1):
                        held = nearest[end, rank]
                        nearest[end, rank] = min(held, carried)
                        carried = max(held, carried)
                bound = nearest[current, last]
            edge, parent = edges[other], parents[other]
            parents[other] = current if d < edge else parent  # a branch here would be hard to predict
            edges[other] = edge = min(d, edge)
            if edge < shortest:
                shortest, chosen = edge, position
        current = waiting[chosen]
        count -= 1
        for position in range(chosen, count):  # staying in order keeps the reads sequential
            waiting[position] = waiting[position + 1]
        waiting[count] = current
    return diameter


@kernel
def grow(
    matrix: np.ndarray,
    seeds: np.ndarray,
    linkage: int,
    labels: np.ndarray,
    links: np.ndarray,
    best: np.ndarray,
) -> None:
    """Grow clusters from `seeds`, always adding the free row with the smallest linkage to a cluster.

    `labels` starts at -1; `links` (k x n) and `best` (k x 3: linkage, row, size) start at 0.
    """
    k, n = links.shape
    for step in range(n):
        if step < k:
            cluster, row = step, seeds[step]
        else:
            cluster = 0
            for other in range(1, k):
                if best[other, 0] < best[cluster, 0]:
                    cluster = other
            row = int(best[cluster, 1])
        labels[row] = cluster
        best[cluster, 2] += 1.0
        own, added = links[cluster], matrix[row]
        if linkage == AVERAGE or step < k:
            for j in range(n):
                own[j] += added[j]
        elif linkage == FARTHEST:
            for j in range(n):
                own[j] = added[j] if added[j] > own[j] else own[j]
        else:
            for j in range(n):
                own[j] = added[j] if added[j] < own[j] and own[j] < np.inf else own[j]
        for other in range(k):
            links[other, row] = np.inf
        for other in range(k):
            if other == cluster or best[other, 1] == row:
                least, at = np.inf, 0
                for j in range(n):
                    if links[other, j] < least:
                        least, at = links[other, j], j
                best[other, 0] = least / best[other, 2] if linkage == AVERAGE else least
                best[other, 1] = at
