"""Hand a table's features to the test for structure, with one row for each case."""

import numpy as np

from clusterreport.catalog.metrics import METRICS
from clusterreport.data.names import counted
from clusterreport.data.repeats import one_row_each
from clusterreport.geometry.view import View
from clusterreport.ranking.structure import FEWEST_ROWS, Structure, structure_of


def assess_structure(view: View, seed: int) -> Structure:
    """The verdict on the data alone: no candidate plays a part."""
    data, preparation = view.data, view.preparation
    entities = data.entities
    if entities is not None and (cases := int(entities.max()) + 1) < FEWEST_ROWS:
        if preparation.is_numeric.any():
            reason = f"The rows repeat only {counted(cases, 'case')}, too few to tell groups from chance."
            return Structure("none", reason, [], cases, 0)
        entities = None  # a few patterns of categories are classes, and their counts are the evidence
    if not METRICS[preparation.metric].by_column:
        points = view.space.coordinates
        if entities is not None:
            points = points[np.sort(np.unique(entities[view.sample], return_index=True)[1])]
        return structure_of(points, np.ones(points.shape[1], dtype=bool), None, seed)
    features = view.features
    if entities is not None:
        features = features[one_row_each(entities, data.variables.values())]
    return structure_of(features, preparation.is_numeric, preparation.feature_columns, seed)
