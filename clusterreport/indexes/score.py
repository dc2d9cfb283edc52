"""Score clusterings that the user brings."""

import sys
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from typing import Any

import numpy as np
import pandas as pd

from clusterreport.catalog.indexes import INDEXES
from clusterreport.errors import InputError, unknown_name
from clusterreport.geometry.given import space_as_given
from clusterreport.geometry.graph import checked_graph
from clusterreport.geometry.sample import draw_sample
from clusterreport.geometry.view import View
from clusterreport.indexes.table import Scores, score_clusterings
from clusterreport.options import Options
from clusterreport.preparation.dataset import Dataset
from clusterreport.reading.frames import as_pandas
from clusterreport.terminal import percentages
from clusterreport.user_labels.alignment import aligned
from clusterreport.user_labels.memberships import as_columns, hardened
from clusterreport.values.labeling import encode_classes, encode_clusters

_ROWS_WITHOUT_PROGRESS = 10_000
_SCORING_OPTIONS = ("noise_label", "border_share", "density_neighbours", "shape_neighbour", "standardiser")


def score(
    X: Any,
    labels: Any,
    truth: Any = None,
    metric: str = "euclidean",
    indexes: Iterable[str] | str | None = None,
    noise: str = "attach",
    *,
    graph: Any = None,
    region_distances: Any = None,
    **options: Any,
) -> pd.DataFrame:
    """Exact validation indexes: one row per clustering and one column per index key.

    `X` is taken as given, with no scaling; under `metric="precomputed"` it is a square matrix.
    `labels` and `truth` are each one vector, a dict of name -> vector, or a DataFrame, matched to the rows
    of `X` by index if both are of pandas, else by position. Columns of memberships that add up to 1 are one
    clustering. `indexes` defaults to all that apply. `noise` is "attach" or "drop". `graph` is a symmetric
    matrix of weights for RWI and VIN, and `region_distances` is the matrix that geco needs.
    Other options are noise_label, border_share, density_neighbours, shape_neighbour and standardiser.

    An undefined value is NaN, and `result.attrs["undefined"][clustering][key]` gives the reason.
    Above 10,000 rows, progress is shown on stderr.
    """
    for name in options.keys() - _SCORING_OPTIONS:
        raise unknown_name("option", name, _SCORING_OPTIONS)
    settings = Options.parse({"noise": noise, **options})
    keys = _keys(indexes, has_truth=truth is not None)
    space = space_as_given(X, metric, region_distances)
    clusterings = {
        name: encode_clusters(values, settings.noise_label).codes
        for name, values in hardened(_named(labels, "labels", X, space.n)).items()
    }
    truths = {} if truth is None else _named(truth, "truth", X, space.n)
    classes = {name: encode_classes(values).codes for name, values in truths.items()}
    if graph is not None:
        graph = checked_graph(graph, space.n)
    with percentages() if space.n > _ROWS_WITHOUT_PROGRESS and sys.stderr else nullcontext():
        result = _with_reasons(score_clusterings(space, clusterings, keys, settings, classes, graph))
    return result.drop(columns="k")


def score_dataset(data: Dataset, options: Options) -> pd.DataFrame:
    """The user's clusterings of a prepared table: k and every index, on all rows unless `sample` is set."""
    if not data.user_labels:
        raise InputError("There is nothing to score. Name the clusterings with --labels or --labels-file.")
    rows = draw_sample(data, options.sample or len(data.rows), options.seed)
    user_labels = {name: labeling.codes[rows] for name, labeling in data.user_labels.items()}
    truths = {name: labeling.codes[rows] for name, labeling in data.truths.items()}
    keys = _keys(None, has_truth=bool(truths))
    space = View.as_asked(data, rows).space
    return _with_reasons(score_clusterings(space, user_labels, keys, options, truths))


def _with_reasons(scores: Scores) -> pd.DataFrame:
    """Nested, because pandas writes attrs to Parquet as JSON, which has no tuples for keys."""
    reasons: dict[Any, dict[str, str]] = {name: {} for name in scores.table.index.tolist()}
    scores.table.attrs["undefined"] = reasons
    for (name, key), reason in scores.undefined.items():
        reasons[name][key] = reason
    return scores.table


def _keys(indexes: Iterable[str] | str | None, *, has_truth: bool) -> list[str]:
    if indexes is None:
        return [key for key, index in INDEXES.items() if has_truth or index.family != "external"]
    keys = [key.strip() for key in indexes.split(",")] if isinstance(indexes, str) else list(indexes)
    for key in keys:
        if key not in INDEXES:
            raise unknown_name("index", key, INDEXES)
        if INDEXES[key].family == "external" and not has_truth:
            raise InputError(f"The index '{key}' compares with known classes. Pass them as truth=.")
    return list(dict.fromkeys(keys))


def _named(vectors: Any, default_name: str, X: Any, n: int) -> dict[Any, Any]:
    vectors = as_columns(as_pandas(vectors))
    if isinstance(vectors, pd.DataFrame) and not vectors.columns.is_unique:
        raise InputError(f"Two columns of {default_name} have the same name. Rename one.")
    if isinstance(vectors, Mapping | pd.DataFrame):
        named = dict(vectors.items())
    else:
        name = getattr(vectors, "name", None)
        named = {default_name if name is None else name: vectors}
    if not named:
        raise InputError(f"{default_name} is empty. Pass a vector with one value per row, or a dict of them.")
    named = {name: aligned(name, as_pandas(values), X) for name, values in named.items()}
    for name, values in named.items():
        count = 1 if np.isscalar(values) or values is None else len(values)
        if count != n:
            raise InputError(f"X has {n:,} rows but '{name}' has {count:,}. Pass one value per row.")
    return named
