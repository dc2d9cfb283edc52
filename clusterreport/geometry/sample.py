"""The rows of a data set on which pairwise work is done."""

from typing import TYPE_CHECKING

import numpy as np

from clusterreport.geometry.metrics import Metric
from clusterreport.geometry.space import Space

if TYPE_CHECKING:
    from clusterreport.data.dataset import Dataset
    from clusterreport.data.preparation import Preparation

DEFAULT_SAMPLE = 3000
_ROWS_OF_A_MISSED_CLUSTER = 3


def random_rows(n: int, size: int, seed: int) -> np.ndarray:
    """At most `size` of `n` positions, in order."""
    if n <= size:
        return np.arange(n)
    return np.sort(np.random.default_rng(seed).choice(n, size, replace=False))


def draw_sample(data: "Dataset", size: int, seed: int) -> np.ndarray:
    """A seeded sample of the clustered rows, topped up so that it misses no brought cluster."""
    rows = random_rows(len(data.rows), size, seed)
    for labeling in data.brought.values() if len(rows) < len(data.rows) else ():
        missed = np.setdiff1d(np.arange(len(labeling.names)), labeling.codes[rows])
        for code in missed[:size]:
            rows = np.union1d(rows, np.flatnonzero(labeling.codes == code)[:_ROWS_OF_A_MISSED_CLUSTER])
    return rows


def metric_of(preparation: "Preparation") -> Metric:
    return Metric(preparation.metric, preparation.is_numeric, preparation.region_distances)


def space_of(data: "Dataset", rows: np.ndarray) -> Space:
    features = data.features if len(rows) == len(data.features) else data.features[rows]
    return Space(features, metric_of(data.preparation), rows)
