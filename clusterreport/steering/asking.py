"""The rows whose groups would tell most."""

import numpy as np

from clusterreport.geometry.metrics import euclidean
from clusterreport.steering.voting import Known, Voters, leading

_MOST_CONSIDERED, _PASSES = 1000, 3
_GEOMETRY = 0.05  # a little plain distance tells apart the rows that no partition does


def most_telling(voters: Voters, count: int, free: np.ndarray, known: Known | None) -> np.ndarray:
    """Up to `count` of the sample's `free` rows.

    Two rows are as far apart as the weight of the partitions that part them. These are the medoids of that
    distance, with the known rows as further medoids that cannot move.
    """
    rows = free[: max(_MOST_CONSIDERED, 2 * count)]  # a sample is in random order
    if not len(rows):
        return rows
    weights = leading(voters.partitions.log_odds) if known is None else voters.vote(known).weights
    sources = rows if known is None else np.append(rows, known.places)
    plain = euclidean(voters.points[sources], voters.points[rows]).astype(np.float32)
    distances = 1 - voters.together(weights, sources, rows) + _GEOMETRY * plain / (plain.mean() or 1)
    to_known = distances[len(rows) :].min(axis=0, initial=distances.max())
    distances, importance = distances[: len(rows)], voters.row_weights[rows].astype(np.float32)
    medoids: list[int] = []
    count = min(count, len(rows))
    for _ in range(_PASSES * count):
        if len(medoids) == count:
            del medoids[0]  # the oldest makes way for the best, which may be itself
        nearest = np.minimum(to_known, distances[medoids].min(axis=0, initial=np.inf))
        costs = np.minimum(distances, nearest) @ importance
        costs[medoids] = np.inf
        medoids.append(int(costs.argmin()))
    return rows[medoids]
