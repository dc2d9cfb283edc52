"""Everything that the natural score knows of each clustering. None of it needs known classes."""

import numpy as np
import pandas as pd

from clusterreport.geometry.threads import at_once
from clusterreport.selection.learned.border_features import border_signs, graph_of, pair_signs, pairs_of
from clusterreport.selection.learned.consensus_features import (
    Signs,
    Witnesses,
    recurrence,
    size_signs,
    support_signs,
)
from clusterreport.selection.learned.fit_features import column_signs, compactness_signs, likelihood_signs
from clusterreport.selection.learned.partition_batch import PartitionBatch
from clusterreport.selection.learned.spaces import Spaces

# Signs that tell most by how far they fall short of the best in the pool, and of the best at the same k.
_CONTESTED = ("icl_", "modularity", "explained", "support_five", "near_copies")


def signs_of(
    pieces: PartitionBatch, agreements: np.ndarray, witnesses: Witnesses, spaces: Spaces
) -> pd.DataFrame:
    """A row for each clustering."""
    distinct = list(dict.fromkeys(spaces.spaces.values()))

    def of_borders() -> Signs:
        found = {space: graph_of(pieces, space) for space in distinct}
        graphs = {name: found[space] for name, space in spaces.spaces.items()}
        pairs = pairs_of(
            pieces, graphs["prepared"].links + graphs["components"].links, spaces.spaces["components"]
        )
        by_piece = recurrence(pieces, witnesses) | _named(
            {name: each.by_piece for name, each in graphs.items()}
        )
        signs = border_signs(pieces, pairs, by_piece, pair_signs(pieces, pairs, spaces), witnesses.found)
        return signs | _named({name: each.by_clustering for name, each in graphs.items()})

    def of_fit() -> Signs:
        found = {space: compactness_signs(pieces, space) for space in distinct}
        signs = size_signs(pieces) | support_signs(pieces, agreements, witnesses)
        signs |= _named({name: found[space] for name, space in spaces.spaces.items()})
        return signs | likelihood_signs(pieces, spaces) | column_signs(pieces, spaces)

    first, second = at_once(of_fit, of_borders)
    signs = first | second
    return pd.DataFrame(np.column_stack(list(signs.values())), columns=list(signs))


def _named(by_space: dict[str, Signs]) -> Signs:
    return {f"{sign}_{space}": values for space, signs in by_space.items() for sign, values in signs.items()}


def network_inputs(signs: pd.DataFrame, is_yardstick: np.ndarray, setting: dict[str, float]) -> pd.DataFrame:
    """Each sign as it is and as a z-score among the yardsticks, with the kind of table beside them."""
    values, ks = signs.to_numpy(), signs["clusters"].to_numpy()
    yardsticks = values[is_yardstick]
    scores = (values - yardsticks.mean(axis=0)) / (yardsticks.std(axis=0) + 1e-3)
    is_contested = signs.columns.str.startswith(_CONTESTED)
    contested = scores[:, is_contested]
    at_k = contested.copy()
    for k in np.unique(ks[is_yardstick]):
        at_k[ks == k] = contested[(ks == k) & is_yardstick].max(axis=0)
    behind = [
        np.log(0.03 + np.maximum(best - contested, 0)) for best in (contested[is_yardstick].max(axis=0), at_k)
    ]
    names = [*signs, *(signs.columns + " z")]
    names += [f"{name} behind{where}" for where in ("", " at k") for name in signs.columns[is_contested]]
    table = np.hstack([values, scores.clip(-4, 4), *behind, np.tile(list(setting.values()), (len(ks), 1))])
    return pd.DataFrame(np.nan_to_num(table).astype(np.float32), columns=[*names, *setting])
