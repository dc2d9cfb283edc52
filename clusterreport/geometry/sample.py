"""The rows of a data set on which pairwise work is done."""

from typing import TYPE_CHECKING

import numpy as np

from clusterreport.geometry.chance import random_rows

if TYPE_CHECKING:
    from clusterreport.data.dataset import Dataset

DEFAULT_SAMPLE = 3000


def draw_sample(data: "Dataset", size: int, seed: int) -> np.ndarray:
    """A seeded sample of the clustered rows that misses no brought cluster."""
    return random_rows(len(data.rows), size, seed, [labeling.codes for labeling in data.brought.values()])
