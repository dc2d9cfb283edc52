"""All distinct clusterings of one search, side by side with what is known of each."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from clusterreport.catalog.methods import FAMILIES
from clusterreport.geometry.space import Space
from clusterreport.geometry.view import View
from clusterreport.indexes.clusterings import attach_noise
from clusterreport.indexes.partition_batch import distinct
from clusterreport.methods.light_borders import border_lightness
from clusterreport.methods.search import Search
from clusterreport.selection.learned.consensus_features import ReferenceEnsemble, by_family
from clusterreport.selection.learned.distinct_clusters import DistinctClusters
from clusterreport.selection.learned.meta_features import meta_features, network_inputs
from clusterreport.selection.learned.spaces import Spaces
from clusterreport.values.labeling import NOISE

# The network has learnt only from clusterings within these limits, and others are given no probability.
_FEWEST_ROWS, _SMALLEST_SHARE, _LARGEST_SHARE, _MOST_NOISE = 5, 0.01, 0.97, 0.25


@dataclass(frozen=True, eq=False)
class CandidateSet:
    """Every array has one entry for each distinct clustering. Noise rows have joined the nearest cluster."""

    labels: np.ndarray
    places: np.ndarray  # of the search's trials, and then of the other clusterings that were given
    agreements: np.ndarray  # the ARI of each two
    closest: np.ndarray  # each family's best agreement with it
    is_plausible: np.ndarray
    lightness: np.ndarray  # of the borders; all 0 without column weights
    meta_features: pd.DataFrame
    inputs: pd.DataFrame

    @property
    def is_low_dimensional(self) -> bool:
        return bool(self.inputs.at[0, "low_dimensional"])

    @classmethod
    def of(cls, search: Search, others: Iterable[np.ndarray] = ()) -> "CandidateSet | None":
        """None if no reference fit is plausible, as in a tiny table."""
        entries = [(search.tasks[trial.view_name].space, trial.fit.labels) for trial in search.trials]
        entries += [(search.view.space, codes) for codes in others]
        if not any(trial.is_reference for trial in search.trials):
            return None
        partitions, places = distinct(without_noise(*entry) for entry in entries)
        batch = DistinctClusters(np.array(partitions))
        ensemble = _ensemble(search, places)

        noise = np.ones(len(partitions))
        np.minimum.at(noise, places, [(codes == NOISE).mean() for _, codes in entries])
        least = np.maximum(_FEWEST_ROWS / batch.n, _SMALLEST_SHARE * np.minimum(1, 10 / batch.k))
        is_plausible = batch.over_clusters(np.minimum, batch.shares) >= least
        is_plausible &= batch.over_clusters(np.maximum, batch.shares) <= _LARGEST_SHARE
        is_plausible &= noise <= _MOST_NOISE
        if not (is_baseline := is_plausible & ensemble.found).any():
            return None
        spaces = Spaces.of(search)
        features = meta_features(batch, ensemble, spaces)
        inputs = network_inputs(features, is_baseline, spaces.table_features)
        closest = by_family(batch.agreements, ensemble)
        lightness = _lightness(search.view, batch.labels)
        return cls(batch.labels, places, batch.agreements, closest, is_plausible, lightness, features, inputs)


def without_noise(space: Space, codes: np.ndarray) -> np.ndarray:
    """Without noise, and numbered in the order of first appearance."""
    return pd.factorize(attach_noise(space, codes) if codes.max() > NOISE else codes)[0].astype(np.int16)


def _lightness(view: View, labels: np.ndarray) -> np.ndarray:
    if not view.preparation.has_weights:
        return np.zeros(len(labels))
    unweighted = replace(view, preparation=view.preparation.unweighted()).space
    return np.array([border_lightness(codes, view.space.centred, unweighted.centred) for codes in labels])


def _ensemble(search: Search, places: np.ndarray) -> ReferenceEnsemble:
    count = places.max() + 1
    families = np.zeros((count, len(FAMILIES)), dtype=bool)
    spaces = {name: np.zeros(count, dtype=bool) for name in ("prepared", "components", "rescaled")}
    for trial, place in zip(search.trials, places, strict=False):
        if trial.is_reference:
            families[place, FAMILIES.index(trial.method.family)] = True
            spaces.get(trial.view_name, spaces["prepared"])[place] = True
    return ReferenceEnsemble(families, spaces)
