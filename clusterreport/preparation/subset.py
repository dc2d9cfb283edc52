"""Some rows of a data set, prepared as a table of their own."""

from dataclasses import replace

import numpy as np

from clusterreport.options import Options
from clusterreport.preparation.dataset import Dataset
from clusterreport.preparation.fitting import fit_settings
from clusterreport.values.labeling import Labeling
from clusterreport.values.variables import Variable, is_missing, select


def subset(data: Dataset, rows: np.ndarray, options: Options) -> Dataset:
    """`rows` are positions in `data.rows`. The columns keep their types, and are scaled anew.

    Those with one value in these rows are left out, and so are the user's labels, classes and target.
    """
    weights = None if data.weights is None else data.weights[rows]
    entities = None if data.entities is None else np.unique(data.entities[rows], return_inverse=True)[1]
    variables = {name: select(values, rows) for name, values in data.variables.items()}
    preparation = data.preparation
    varying = [each for each in preparation.encoders if _varies(variables[each.name])]
    if varying and preparation.region_distances is None:  # which need every region
        variables = {each.name: variables[each.name] for each in varying}
        settings = fit_settings(varying, variables, options, weights, entities, preparation.least_share)
        encoders = [each.fit(variables[each.name], settings) for each in varying]
        preparation = replace(preparation, encoders=encoders)
    return replace(
        data,
        rows=data.rows[rows],
        variables=variables,
        matrix=None if data.matrix is None else data.matrix[np.ix_(rows, rows)],
        values=data.values.iloc[rows].reset_index(drop=True),
        user_labels={},
        truths={},
        target=None,
        preparation=preparation,
        decisions=[],
        entities=entities,
        weights=weights,
        off_scale={},
    )


def _varies(variable: Variable) -> bool:
    values = variable.codes if isinstance(variable, Labeling) else variable
    present = values[~is_missing(variable)]
    return bool((present != present[:1]).any())
