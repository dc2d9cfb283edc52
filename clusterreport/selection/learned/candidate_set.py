"""All distinct clusterings of one search, side by side with what is known of each."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from clusterreport.catalog.methods import FAMILIES
from clusterreport.geometry.space import Space
from clusterreport.indexes.clusterings import attach_noise
from clusterreport.methods.search import Search
from clusterreport.selection.learned.consensus_features import Witnesses, by_family
from clusterreport.selection.learned.meta_features import network_inputs, signs_of
from clusterreport.selection.learned.partition_batch import PartitionBatch
from clusterreport.selection.learned.spaces import Spaces
from clusterreport.values.labeling import NOISE

# The network has learnt only from clusterings within these limits, and others are given no belief.
_FEWEST_ROWS, _SMALLEST_SHARE, _LARGEST_SHARE, _MOST_NOISE = 5, 0.01, 0.97, 0.25


@dataclass(frozen=True, eq=False)
class CandidateSet:
    """Every array has one entry for each distinct clustering. Noise rows have joined the nearest cluster."""

    labels: np.ndarray
    places: np.ndarray  # of the search's finds, and then of the other clusterings that were given
    agreements: np.ndarray  # the ARI of each two
    closest: np.ndarray  # each family's best agreement with it
    is_plausible: np.ndarray
    signs: pd.DataFrame
    inputs: pd.DataFrame
    is_drawable: bool  # whether the table has at most three features

    @classmethod
    def of(cls, search: Search, others: Iterable[np.ndarray] = ()) -> "CandidateSet | None":
        """None if no witness is plausible, as in a tiny table."""
        entries = [(search.angles[find.angle].task.space, find.fit.labels) for find in search.finds]
        entries += [(search.view.space, codes) for codes in others]
        if not any(find.is_witness for find in search.finds):
            return None
        whole = [completed(*entry) for entry in entries]
        seen: dict[bytes, int] = {}
        places = np.array([seen.setdefault(codes.tobytes(), len(seen)) for codes in whole])
        pieces = PartitionBatch(np.array([whole[first] for first in np.unique(places, return_index=True)[1]]))
        witnesses = _witnesses(search, places)

        noise = np.ones(len(seen))
        np.minimum.at(noise, places, [(codes == NOISE).mean() for _, codes in entries])
        least = np.maximum(_FEWEST_ROWS / pieces.n, _SMALLEST_SHARE * np.minimum(1, 10 / pieces.ks))
        is_plausible = (pieces.least(pieces.shares) >= least) & (pieces.most(pieces.shares) <= _LARGEST_SHARE)
        is_plausible &= noise <= _MOST_NOISE
        if not (is_yardstick := is_plausible & witnesses.found).any():
            return None
        agreements, spaces = pieces.agreements(), Spaces.of(search)
        signs, setting = signs_of(pieces, agreements, witnesses, spaces), spaces.setting
        inputs = network_inputs(signs, is_yardstick, setting)
        closest = by_family(agreements, witnesses)
        return cls(
            pieces.labels, places, agreements, closest, is_plausible, signs, inputs, bool(setting["drawable"])
        )


def completed(space: Space, codes: np.ndarray) -> np.ndarray:
    """Without noise, and numbered in the order of first appearance."""
    return pd.factorize(attach_noise(space, codes) if codes.max() > NOISE else codes)[0].astype(np.int16)


def _witnesses(search: Search, places: np.ndarray) -> Witnesses:
    count = places.max() + 1
    families = np.zeros((count, len(FAMILIES)), dtype=bool)
    spaces = {name: np.zeros(count, dtype=bool) for name in ("prepared", "components", "rescaled")}
    for find, place in zip(search.finds, places, strict=False):
        if find.is_witness:
            families[place, FAMILIES.index(find.method.family)] = True
            spaces.get(find.angle, spaces["prepared"])[place] = True
    return Witnesses(families, spaces)
