"""The view that judges, on a sample that depends on the rows' values alone and hides no group."""

import numpy as np

from clusterreport.catalog.metrics import METRICS
from clusterreport.columns.repeats import one_row_each
from clusterreport.geometry.outlier_groups import find_outlier_groups
from clusterreport.geometry.sample import DEFAULT_SAMPLE, content_order, draw_sample, with_rare_groups
from clusterreport.geometry.view import View
from clusterreport.options import Options
from clusterreport.preparation.dataset import Dataset


def sampled(data: Dataset, options: Options) -> tuple[View, np.ndarray, list[np.ndarray]]:
    """The view, one row for each case in the order of their content, and the rows of each outlier group."""
    whole = View.as_asked(data)
    preparation, features = whole.preparation, whole.features
    order = cases = content_order(features, is_matrix=preparation.is_matrix)
    if data.entities is not None:
        cases = order[np.isin(order, one_row_each(data.entities, data.variables.values()))]
    groups = []
    # Among embeddings, a small tight group is one way of saying something, and no group apart.
    if METRICS[preparation.metric].by_column and not whole.is_mostly_embedding:
        numbers = features[np.ix_(cases, preparation.is_numeric)]
        groups = [cases[group] for group in find_outlier_groups(numbers, options.seed)]
    if data.entities is not None:
        groups = [np.flatnonzero(np.isin(data.entities, data.entities[group])) for group in groups]
    places = draw_sample(data, options.sample or DEFAULT_SAMPLE, options.seed, order)
    return whole.with_sample(*with_rare_groups(order, places, groups)), cases, groups
