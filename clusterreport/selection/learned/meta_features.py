"""Everything that the selector knows of each clustering. None of it needs known classes."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
import pandas as pd

from clusterreport.geometry.space import Space
from clusterreport.geometry.threads import in_parallel
from clusterreport.selection.learned.border_features import border_features, graph_of, pairs_of
from clusterreport.selection.learned.consensus_features import (
    MetaFeatures,
    ReferenceEnsemble,
    recurrence,
    size_features,
    support_features,
)
from clusterreport.selection.learned.distinct_clusters import DistinctClusters
from clusterreport.selection.learned.fit_features import (
    column_features,
    compactness_features,
    likelihood_features,
)
from clusterreport.selection.learned.spaces import Spaces

Result = TypeVar("Result")
# Those that tell most by how far they fall short of the best in the pool, and of the best at the same k.
_RELATIVE = ("icl_", "modularity", "explained", "support_five", "near_copies")


def meta_features(batch: DistinctClusters, ensemble: ReferenceEnsemble, spaces: Spaces) -> pd.DataFrame:
    """A row for each clustering."""

    def in_each_space(measure: Callable[[DistinctClusters, Space], Result]) -> dict[str, Result]:
        results = {space: measure(batch, space) for space in dict.fromkeys(spaces.spaces.values())}
        return {name: results[space] for name, space in spaces.spaces.items()}

    def of_borders() -> MetaFeatures:
        graphs = in_each_space(graph_of)
        links = graphs["prepared"].links + graphs["components"].links
        pairs = pairs_of(batch, links, spaces.spaces["components"])
        by_distinct = recurrence(batch, ensemble)
        by_distinct |= _named({name: each.by_distinct for name, each in graphs.items()})
        features = border_features(batch, pairs, by_distinct, spaces, ensemble.found)
        return features | _named({name: each.by_clustering for name, each in graphs.items()})

    def of_fit() -> MetaFeatures:
        features = size_features(batch) | support_features(batch, ensemble)
        features |= _named(in_each_space(compactness_features))
        return features | likelihood_features(batch, spaces) | column_features(batch, spaces)

    first, second = in_parallel(of_fit, of_borders)
    return pd.DataFrame(first | second, dtype=float)


def _named(by_space: dict[str, MetaFeatures]) -> MetaFeatures:
    return {f"{name}_{space}": values for space, each in by_space.items() for name, values in each.items()}


def network_inputs(features: pd.DataFrame, is_baseline: np.ndarray, table: dict[str, float]) -> pd.DataFrame:
    """Each meta-feature as it is and as a z-score among the baseline, with those of the table beside them."""
    baseline = features[is_baseline]
    scores = (features - baseline.mean()) / (baseline.std(ddof=0) + 1e-3)
    relative = scores.loc[:, features.columns.str.startswith(_RELATIVE)]
    rivals = relative.where(pd.Series(is_baseline), axis=0)
    best = {" behind": rivals.max(), " behind at k": rivals.groupby(features["clusters"]).transform("max")}
    shortfalls = {name: (each - relative).clip(lower=0).fillna(0) for name, each in best.items()}
    behind = [(0.03 + each).apply(np.log).add_suffix(name) for name, each in shortfalls.items()]
    of_table = pd.DataFrame(table, features.index)
    inputs = pd.concat([features, scores.clip(-4, 4).add_suffix(" z"), *behind, of_table], axis=1)
    return pd.DataFrame(np.nan_to_num(inputs.to_numpy()).astype(np.float32), columns=inputs.columns)
