"""The rows of a data set on which pairwise work is done."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from clusterreport.catalog.limits import MAX_K
from clusterreport.geometry.metrics import Metric
from clusterreport.geometry.space import Space

if TYPE_CHECKING:
    from clusterreport.data.dataset import Dataset
    from clusterreport.data.preparation import Preparation

DEFAULT_SAMPLE = 3000
_ROWS_OF_A_MISSED_CLUSTER = 3


def random_rows(n: int, size: int, seed: int, covering: Iterable[np.ndarray] = ()) -> np.ndarray:
    """`size` of `n` positions in order, and a few more for each cluster in `covering` that they miss."""
    if n <= size:
        return np.arange(n)
    rows = np.sort(np.random.default_rng(seed).choice(n, size, replace=False))
    for codes in covering:
        missed = np.setdiff1d(np.arange(codes.max() + 1), codes[rows])
        extra = [np.flatnonzero(codes == code)[:_ROWS_OF_A_MISSED_CLUSTER] for code in missed[:MAX_K]]
        rows = np.unique(np.concatenate([rows, *extra]))
    return rows


def draw_sample(data: "Dataset", size: int, seed: int) -> np.ndarray:
    """A seeded sample of the clustered rows that misses no brought cluster."""
    return random_rows(len(data.rows), size, seed, [labeling.codes for labeling in data.brought.values()])


def metric_of(preparation: "Preparation") -> Metric:
    return Metric(preparation.metric, preparation.is_numeric, preparation.region_distances)


def space_of(data: "Dataset", rows: np.ndarray) -> Space:
    features = data.features if len(rows) == len(data.features) else data.features[rows]
    return Space(features, metric_of(data.preparation), rows)
