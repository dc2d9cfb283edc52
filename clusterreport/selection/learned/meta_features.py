"""Everything that the selector knows of each clustering. None of it needs known classes."""

import numpy as np
import pandas as pd

from clusterreport.geometry.threads import in_parallel
from clusterreport.selection.learned.border_features import border_features, graph_of, pair_features, pairs_of
from clusterreport.selection.learned.consensus_features import (
    MetaFeatures,
    ReferenceEnsemble,
    recurrence,
    size_features,
    support_features,
)
from clusterreport.selection.learned.fit_features import (
    column_features,
    compactness_features,
    likelihood_features,
)
from clusterreport.selection.learned.partition_batch import PartitionBatch
from clusterreport.selection.learned.spaces import Spaces

# Those that tell most by how far they fall short of the best in the pool, and of the best at the same k.
_RELATIVE = ("icl_", "modularity", "explained", "support_five", "near_copies")


def meta_features(
    batch: PartitionBatch, agreements: np.ndarray, ensemble: ReferenceEnsemble, spaces: Spaces
) -> pd.DataFrame:
    """A row for each clustering."""
    distinct = list(dict.fromkeys(spaces.spaces.values()))

    def of_borders() -> MetaFeatures:
        found = {space: graph_of(batch, space) for space in distinct}
        graphs = {name: found[space] for name, space in spaces.spaces.items()}
        pairs = pairs_of(
            batch, graphs["prepared"].links + graphs["components"].links, spaces.spaces["components"]
        )
        by_distinct = recurrence(batch, ensemble) | _named(
            {name: each.by_distinct for name, each in graphs.items()}
        )
        features = border_features(
            batch, pairs, by_distinct, pair_features(batch, pairs, spaces), ensemble.found
        )
        return features | _named({name: each.by_clustering for name, each in graphs.items()})

    def of_fit() -> MetaFeatures:
        found = {space: compactness_features(batch, space) for space in distinct}
        features = size_features(batch) | support_features(batch, agreements, ensemble)
        features |= _named({name: found[space] for name, space in spaces.spaces.items()})
        return features | likelihood_features(batch, spaces) | column_features(batch, spaces)

    first, second = in_parallel(of_fit, of_borders)
    features = first | second
    return pd.DataFrame(np.column_stack(list(features.values())), columns=list(features))


def _named(by_space: dict[str, MetaFeatures]) -> MetaFeatures:
    return {
        f"{feature}_{space}": values
        for space, features in by_space.items()
        for feature, values in features.items()
    }


def network_inputs(
    features: pd.DataFrame, is_baseline: np.ndarray, table_features: dict[str, float]
) -> pd.DataFrame:
    """Each meta-feature as it is and as a z-score among the baseline, with the kind of table beside them."""
    values, ks = features.to_numpy(), features["clusters"].to_numpy()
    baseline = values[is_baseline]
    scores = (values - baseline.mean(axis=0)) / (baseline.std(axis=0) + 1e-3)
    is_relative = features.columns.str.startswith(_RELATIVE)
    relative = scores[:, is_relative]
    at_k = relative.copy()
    for k in np.unique(ks[is_baseline]):
        at_k[ks == k] = relative[(ks == k) & is_baseline].max(axis=0)
    behind = [
        np.log(0.03 + np.maximum(best - relative, 0)) for best in (relative[is_baseline].max(axis=0), at_k)
    ]
    names = [*features, *(features.columns + " z")]
    names += [f"{name} behind{where}" for where in ("", " at k") for name in features.columns[is_relative]]
    table = np.hstack(
        [values, scores.clip(-4, 4), *behind, np.tile(list(table_features.values()), (len(ks), 1))]
    )
    return pd.DataFrame(np.nan_to_num(table).astype(np.float32), columns=[*names, *table_features])
