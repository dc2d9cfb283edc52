"""One pass over all dissimilarities that serves many clusterings."""

from typing import NamedTuple

import numpy as np

from clusterreport.geometry import kernels
from clusterreport.geometry.space import ALL, Space
from clusterreport.geometry.threads import checkpoint, chunks, thread_map
from clusterreport.progress import begin_pass

_LANES = 128
_FEWEST_LANES = 8
_VALUES_PER_CALL = 1_000_000_000  # so that Ctrl-C is heard soon on the largest tables
_NOTHING = np.empty((0, 0))


class Sweep(NamedTuple):
    """One row per clustering and one column per row of the data."""

    own_sum: np.ndarray  # of the dissimilarities to the row's own cluster
    next_mean: np.ndarray  # the smallest mean dissimilarity to another cluster
    nearest_other: np.ndarray  # the smallest dissimilarity to a row of another cluster, if asked for


def sweep(space: Space, ids: np.ndarray, first_ids: np.ndarray, masses: np.ndarray, *, minima: bool) -> Sweep:
    """`ids` numbers the clusters of all clusterings consecutively; each clustering's start at `first_ids`.

    `masses` are the clusters' sums of the rows' weights.
    """
    order = np.lexsort((ids - first_ids[:, None]).astype(np.min_scalar_type(len(masses))))
    grouped = ids[:, order]
    cell_starts = np.flatnonzero(np.r_[True, (grouped[:, 1:] != grouped[:, :-1]).any(axis=0), True])
    cell_clusters = grouped[:, cell_starts[:-1]].T.copy()
    if not space.is_direct and space.is_stored:
        space.matrix  # noqa: B018  # built with all cores, before the work is split
    result = Sweep(*(np.empty(ids.shape) for _ in range(3)))

    def visit(rows: slice) -> None:
        lanes = rows.stop - rows.start
        if space.is_direct:
            source, queries = space.features, space.features[rows].T.copy()
        elif space.is_stored:
            source, queries = space.between(ALL, rows).copy(), _NOTHING
        else:
            source, queries = space.between(rows).T.copy(), _NOTHING
        sums = np.zeros((len(masses), lanes))
        least = np.full_like(sums, np.inf) if minima else _NOTHING
        work = np.empty((3, lanes))
        kernels.sweep(source, queries, space.weights, order, cell_starts, cell_clusters, sums, least, work)
        own = ids[:, rows], np.arange(lanes)
        result.own_sum[:, rows] = sums[own]
        sums /= masses[:, None]
        sums[own] = np.inf
        result.next_mean[:, rows] = np.minimum.reduceat(sums, first_ids)
        if minima:
            least[own] = np.inf
            result.nearest_other[:, rows] = np.minimum.reduceat(least, first_ids)
        checkpoint(lanes)

    width = _LANES
    while space.is_direct and width > _FEWEST_LANES and width * space.features.size > _VALUES_PER_CALL:
        width //= 2
    begin_pass("summing distances", space.n)
    is_at_hand = space.is_direct or space.is_stored
    thread_map(visit, chunks(space.n, width) if is_at_hand else space.row_chunks(space.n))
    return result
