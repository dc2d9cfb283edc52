"""Hand a table's features to the test for structure."""

import numpy as np

from clusterreport.methods.pool import Pool
from clusterreport.ranking.structure import Structure, structure_of


def assess_structure(pool: Pool, seed: int) -> Structure:
    """The verdict on the data alone: no candidate plays a part."""
    data = pool.data
    if data.preparation.metric in ("precomputed", "cosine", "correlation", "geco"):
        points = pool.space.coordinates
        return structure_of(points, np.ones(points.shape[1], dtype=bool), None, seed)
    return structure_of(pool.space.features, data.preparation.is_numeric, data.feature_columns, seed)
