"""Hand a table's features to the test for structure."""

import numpy as np

from clusterreport.catalog.metrics import METRICS
from clusterreport.geometry.view import View
from clusterreport.ranking.structure import Structure, structure_of


def assess_structure(view: View, seed: int) -> Structure:
    """The verdict on the data alone: no candidate plays a part."""
    preparation = view.preparation
    if not METRICS[preparation.metric].by_column:
        points = view.space.coordinates
        return structure_of(points, np.ones(points.shape[1], dtype=bool), None, seed)
    return structure_of(view.space.features, preparation.is_numeric, preparation.feature_columns, seed)
