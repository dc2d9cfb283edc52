"""The rows of a data set on which pairwise work is done."""

from typing import TYPE_CHECKING

import numpy as np

from clusterreport.geometry.chance import random_rows
from clusterreport.geometry.metrics import Metric
from clusterreport.geometry.space import Space

if TYPE_CHECKING:
    from clusterreport.data.dataset import Dataset
    from clusterreport.data.preparation import Preparation

DEFAULT_SAMPLE = 3000


def draw_sample(data: "Dataset", size: int, seed: int) -> np.ndarray:
    """A seeded sample of the clustered rows that misses no brought cluster."""
    return random_rows(len(data.rows), size, seed, [labeling.codes for labeling in data.brought.values()])


def metric_of(preparation: "Preparation") -> Metric:
    return Metric(preparation.metric, preparation.is_numeric, preparation.region_distances)


def space_of(data: "Dataset", rows: np.ndarray) -> Space:
    features = data.features if len(rows) == len(data.features) else data.features[rows]
    return Space(features, metric_of(data.preparation), rows)
