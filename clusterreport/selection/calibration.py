"""Index values as z-scores among random clusterings of the same rows (Akhanli and Hennig 2020)."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from clusterreport.catalog.indexes import INDEXES, PROFILE
from clusterreport.catalog.limits import USUAL_KS
from clusterreport.catalog.metrics import METRICS
from clusterreport.geometry import kernels
from clusterreport.geometry.random import generator, random_rows
from clusterreport.geometry.space import Space
from clusterreport.geometry.steps import discrete_columns, jitter_columns
from clusterreport.geometry.threads import thread_map
from clusterreport.indexes.table import score_clusterings
from clusterreport.options import Options
from clusterreport.values.labeling import present_codes

ROWS = 600
GENERATORS = ("centroids", "nearest", "farthest", "average")
KEYS = [key for key in PROFILE if INDEXES[key].needs != "method"]
_ROWS_PER_CLUSTER = 10
_DRAWS_PER_GENERATOR = 45  # over all k
_LINKAGES = {"nearest": kernels.NEAREST, "farthest": kernels.FARTHEST, "average": kernels.AVERAGE}


@dataclass
class Reference:
    """The clusterings against which any one is measured: the random ones and the pooled candidates."""

    space: Space
    rows: np.ndarray  # of the sample, that are in this space
    options: Options
    values: pd.DataFrame
    ks: np.ndarray
    largest_k: int

    def z_scores(self, values: pd.DataFrame, ks: np.ndarray, *, same_k: bool) -> pd.DataFrame:
        groups, own = (self.ks, ks) if same_k else (0 * self.ks, 0 * ks)
        grouped = self.values.groupby(groups)
        means, spreads = (
            each.reindex(own).set_axis(values.index) for each in (grouped.mean(), grouped.std())
        )
        return (values - means) / spreads.mask(spreads < 1e-12, np.inf)


@dataclass
class Calibration:
    """One row per candidate and one column per profile index."""

    same_k: pd.DataFrame
    all_k: pd.DataFrame
    rows: int
    draws: int
    steps_filled: bool  # whether columns of only a few values were spread over their steps
    reference: Reference

    def with_clustering(self, name: str, codes: np.ndarray) -> "Calibration":
        """With a row for one more, which changes no other."""
        reference, ks = self.reference, np.array([len(present_codes(codes))])
        space, labels = reference.space, {name: codes[reference.rows]}
        table = score_clusterings(space, labels, KEYS, reference.options, largest_k=reference.largest_k).table
        values = table[KEYS].where(table["k"] == ks, axis=0)
        same_k = pd.concat([self.same_k, reference.z_scores(values, ks, same_k=True)])
        all_k = pd.concat([self.all_k, reference.z_scores(values, ks, same_k=False)])
        return replace(self, same_k=same_k, all_k=all_k)


def random_clustering(matrix: np.ndarray, seeds: np.ndarray, kind: str) -> np.ndarray:
    k, n = len(seeds), len(matrix)
    if kind == "centroids":
        labels = matrix[seeds].argmin(axis=0)
        labels[seeds] = np.arange(k)
    else:
        labels = np.full(n, -1)
        kernels.grow(matrix, seeds, _LINKAGES[kind], labels, np.zeros((k, n)), np.zeros((k, 3)))
    return labels


def calibrate(
    space: Space,
    clusterings: Mapping[str, np.ndarray],
    pooled: Collection[str],
    eligible: Collection[str],
    options: Options,
) -> Calibration:
    """Clusterings that are not `pooled` are only measured against the pool.

    On many rows a subsample serves. It has every cluster of the `eligible`; another that loses one gets NaN.
    """
    ks = {name: len(present_codes(codes)) for name, codes in clusterings.items()}
    # The usual range always takes part, so that a score hardly depends on what else was tried.
    compared = sorted({min(k, space.n) for k in [*(ks[name] for name in eligible), *USUAL_KS]})
    size = max(ROWS, _ROWS_PER_CLUSTER * compared[-1])
    rows = random_rows(space.n, size, options.seed, [clusterings[name] for name in eligible])
    as_given = space.subset(rows) if len(rows) < space.n else space
    space = jittered(as_given, options.seed)

    draws, rng = max(2, _DRAWS_PER_GENERATOR // len(compared)), generator(options.seed)
    plan = [(k, kind) for k in compared for kind in GENERATORS for _ in range(draws)]
    starts = [(space.matrix, rng.permutation(space.n)[:k], kind) for k, kind in plan]
    random = thread_map(lambda start: random_clustering(*start), starts)
    labelings = [codes[rows] for codes in clusterings.values()] + random
    table = score_clusterings(space, {str(i): each for i, each in enumerate(labelings)}, KEYS, options).table
    own_ks = np.array([*ks.values(), *(k for k, _ in plan)])
    values = table[KEYS].where(table["k"] == own_ks, axis=0)
    in_pool = np.array([name in pooled for name in clusterings] + [True] * len(plan))
    reference = Reference(space, rows, options, values[in_pool], own_ks[in_pool], int(table["k"].max()))
    own = values.iloc[: len(ks)].set_axis(pd.Index(list(ks), name="candidate"))
    same_k, all_k = (reference.z_scores(own, own_ks[: len(ks)], same_k=each) for each in (True, False))
    return Calibration(same_k, all_k, space.n, len(plan), space is not as_given, reference)


def jittered(space: Space, seed: int) -> Space:
    """Without the gaps between the values of discrete columns; the space itself if it has none."""
    metric = METRICS[space.metric.name]
    if not metric.of_amounts:
        return space
    is_amount = space.metric.is_numeric if metric.codes_categories else True
    features, discrete = space.features.copy(), np.flatnonzero(discrete_columns(space.features) & is_amount)
    features[:, discrete] = jitter_columns(features.take(discrete, axis=1), generator(seed))
    return Space(features, space.metric, weights=space.weights) if len(discrete) else space
