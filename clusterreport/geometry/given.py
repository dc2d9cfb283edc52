"""A user's array or DataFrame as a space, with no scaling."""

from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from clusterreport.catalog.limits import MAX_MATRIX_ROWS
from clusterreport.catalog.metrics import METRICS
from clusterreport.columns.types.base import Encoder, FitSettings
from clusterreport.columns.types.categorical import CategoryEncoder
from clusterreport.columns.types.numeric import NumberEncoder
from clusterreport.errors import InputError, unknown_name
from clusterreport.geometry.metrics import Metric
from clusterreport.geometry.space import Space, in_float_range
from clusterreport.geometry.view import metric_of
from clusterreport.preparation.matrix import dissimilarities
from clusterreport.preparation.preparation import Preparation
from clusterreport.reading.frames import as_pandas
from clusterreport.values.labeling import encode_classes
from clusterreport.values.variables import Variable, as_numbers, is_number


def space_as_given(X: Any, metric: str, region_distances: Any = None) -> Space:
    if metric not in METRICS:
        raise unknown_name("metric", metric, METRICS)
    frame = _as_frame(X)
    if METRICS[metric].is_given:
        return Space(in_float_range(_checked_matrix(frame)), Metric(metric))
    if METRICS[metric].codes_categories:
        return _mixed_space(frame, metric)
    features = in_float_range(_numbers(frame))
    if METRICS[metric].of_sets and not np.isin(features, (0, 1)).all():
        raise InputError(f"The metric '{metric}' needs 0/1 or True/False values. Pass X > 0 for presence.")
    is_square = len(features) == features.shape[1] > 2 and features.any()
    if is_square and not features.diagonal().any() and np.allclose(features, features.T, atol=0):
        raise InputError(
            "X is square and symmetric with zeros on its diagonal, like a dissimilarity matrix. If it is "
            "one, pass metric='precomputed'; if its columns are measurements, swap two of them."
        )
    regions = None
    if METRICS[metric].needs_regions:
        if region_distances is None or np.shape(region_distances) != (features.shape[1],) * 2:
            raise InputError(
                "The metric 'geco' needs region_distances=, with a row and a column per column of X."
            )
        regions = _checked_matrix(pd.DataFrame(region_distances))
    return Space(features, Metric(metric, region_distances=regions))


def _as_frame(X: Any) -> pd.DataFrame:
    if isinstance(X, str | PathLike):
        raise InputError(
            "X must be an array or a DataFrame. For a file, use cr.analyze or `clusterreport score`."
        )
    X = as_pandas(X)
    try:
        frame = pd.DataFrame(X.toarray() if hasattr(X, "toarray") else X, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"X must be a table with one row per case ({error}).") from None
    if len(frame) < 2 or not frame.shape[1]:
        raise InputError(f"X has the shape {frame.shape}. Pass at least two rows and one column.")
    return frame.infer_objects()


def _numbers(frame: pd.DataFrame) -> np.ndarray:
    for name, kind in frame.dtypes.items():
        if kind.kind not in "biuf":
            raise InputError(f"Column '{name}' of X is not numeric. Drop it, or pass metric='gower'.")
    features = frame.to_numpy(dtype=np.float64, na_value=np.nan)
    if not (finite := np.isfinite(features)).all():
        row, column = np.argwhere(~finite)[0]
        raise InputError(
            f"Row {row + 1:,} of column '{frame.columns[column]}' is missing or infinite. "
            "Fill it in, drop the row, or use cr.analyze, which prepares the table."
        )
    return features


def _mixed_space(frame: pd.DataFrame, metric: str) -> Space:
    encoders: list[Encoder] = []
    variables: dict[str, Variable] = {}
    for place, (_, column) in enumerate(frame.items()):
        encoders.append(NumberEncoder(str(place)) if is_number(column) else CategoryEncoder(str(place)))
        variables[str(place)] = as_numbers(column) if is_number(column) else encode_classes(column)
    preparation = Preparation.fit(encoders, variables, FitSettings(metric, "none"))
    return Space(preparation.encode(variables, len(frame)), metric_of(preparation))


def _checked_matrix(frame: pd.DataFrame) -> np.ndarray:
    if len(frame) > MAX_MATRIX_ROWS:
        raise InputError(
            f"A dissimilarity matrix can have at most {MAX_MATRIX_ROWS:,} rows. Pass a sample of them."
        )
    return dissimilarities(frame)
