"""The compiled loops of the methods."""

import numpy as np

from clusterreport.geometry.kernels import euclidean, kernel


@kernel
def lloyd(
    points: np.ndarray,
    columns: np.ndarray,
    weights: np.ndarray,
    centres: np.ndarray,
    distances: np.ndarray,
    labels: np.ndarray,
    sums: np.ndarray,
    steps: int,
) -> float:
    """Move `centres` to their rows' means until no row changes sides; returns the squared error.

    `columns` is `points` transposed. `labels` (2 x n) starts at -1 and `sums` (k x p + 2) at 0; `distances`
    (k + 1 x n) is room to work in. Only the centres that gained or lost a row are measured again.
    """
    (k, p), n = centres.shape, len(points)
    least, held, nearest = distances[k], labels[0], labels[1]
    for step in range(steps):
        for row in range(n):
            least[row] = np.inf
        for cluster in range(k):
            own = distances[cluster]
            if step == 0 or sums[cluster, p + 1]:
                euclidean(centres, cluster, columns, own)
            sums[cluster, p + 1] = 0.0
            for row in range(n):
                nearest[row] = cluster if own[row] < least[row] else nearest[row]
                least[row] = own[row] if own[row] < least[row] else least[row]
        moved = 0
        for row in range(n):
            if nearest[row] != held[row]:
                moved += 1
                for side in range(2 if step else 1):
                    cluster, weight = labels[1 - side, row], weights[row] * (1 - 2 * side)
                    for d in range(p):
                        sums[cluster, d] += weight * points[row, d]
                    sums[cluster, p] += weight
                    sums[cluster, p + 1] = 1.0
                held[row] = nearest[row]
        for cluster in range(k):
            if sums[cluster, p] > 1e-9:
                for d in range(p):
                    centres[cluster, d] = sums[cluster, d] / sums[cluster, p]
        if moved == 0:
            break
    error = 0.0
    for row in range(n):
        error += weights[row] * least[row] * least[row]
    return error


@kernel
def move_nodes(
    starts: np.ndarray,
    ends: np.ndarray,
    weights: np.ndarray,
    degrees: np.ndarray,
    order: np.ndarray,
    penalty: float,
    labels: np.ndarray,
    totals: np.ndarray,
    links: np.ndarray,
) -> int:
    """Move each node of a CSR graph to the community in which modularity gains most; returns the moves.

    `totals` holds each community's degree, and `links` is all 0.
    """
    moves = 0
    for node in order:
        home = labels[node]
        for edge in range(starts[node], starts[node + 1]):
            if ends[edge] != node:
                links[labels[ends[edge]]] += weights[edge]
        totals[home] -= degrees[node]
        best, most = home, links[home] - penalty * degrees[node] * totals[home] + 1e-12
        for edge in range(starts[node], starts[node + 1]):
            other = labels[ends[edge]]
            gain = links[other] - penalty * degrees[node] * totals[other]
            if gain > most:
                best, most = other, gain
            links[other] = 0.0
        links[home] = 0.0
        totals[best] += degrees[node]
        labels[node] = best
        moves += best != home
    return moves


@kernel
def merge_evenly(owners: np.ndarray, most_gini: float, sizes: np.ndarray, merged: np.ndarray) -> None:
    """Record in `merged` the order in which a spanning tree's edges are used.

    While the cluster sizes' Gini index exceeds `most_gini`, a smallest cluster must take part.
    `owners` starts as the ends of the edges, shortest first, and `sizes` at 1.
    """
    n = len(sizes)
    differences, smallest = 0, 1
    for step in range(n - 1):
        uneven = differences > most_gini * n * (n - step - 1)
        edge = 0
        while owners[0, edge] == owners[1, edge] or (
            uneven and sizes[owners[0, edge]] > smallest and sizes[owners[1, edge]] > smallest
        ):
            edge += 1
        merged[step] = edge
        kept, lost = owners[0, edge], owners[1, edge]
        a, b = sizes[kept], sizes[lost]
        sizes[kept], sizes[lost], smallest = 0, 0, a + b
        differences -= abs(a - b)
        for cluster in range(n):
            size = sizes[cluster]
            differences += abs(size - a - b) - abs(size - a) - abs(size - b) if size else 0
            smallest = size if 0 < size < smallest else smallest
        sizes[kept] = a + b
        for side in range(2):
            for other in range(n - 1):
                owners[side, other] = kept if owners[side, other] == lost else owners[side, other]
