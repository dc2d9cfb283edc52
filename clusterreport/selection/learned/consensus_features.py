"""Meta-features from the clusterings alone: their sizes, and how far other methods find the same."""

from typing import NamedTuple

import numpy as np

from clusterreport.catalog.methods import FAMILIES
from clusterreport.selection.learned.distinct_clusters import DistinctClusters

MetaFeatures = dict[str, np.ndarray]


class ReferenceEnsemble(NamedTuple):
    """For each clustering, the families of methods that found it, and in which spaces."""

    families: np.ndarray
    spaces: dict[str, np.ndarray]

    @property
    def found(self) -> np.ndarray:
        return self.families.sum(axis=1) > 0


def size_features(batch: DistinctClusters) -> MetaFeatures:
    shares = batch.shares
    entropy = -batch.over_clusters(np.add, shares * np.log(shares))
    return {
        "clusters": np.log(batch.k),
        "two_clusters": (batch.k == 2).astype(float),
        "largest": batch.over_clusters(np.maximum, shares),
        "smallest": np.log(batch.over_clusters(np.minimum, shares)),
        "entropy": entropy,
        "evenness": entropy / np.log(np.maximum(batch.k, 2)),
    }


def by_family(agreements: np.ndarray, ensemble: ReferenceEnsemble) -> np.ndarray:
    """Each family's closest agreement with each clustering; NaN for a family that found nothing."""
    absent = np.full(len(agreements), np.nan)
    return np.column_stack(
        [agreements[:, found].max(axis=1) if found.any() else absent for found in ensemble.families.T]
    )


def support_features(batch: DistinctClusters, ensemble: ReferenceEnsemble) -> MetaFeatures:
    agreements = batch.agreements
    closest = by_family(agreements, ensemble)
    closest = np.where(np.isnan(closest), np.nanmean(closest, axis=1, keepdims=True), closest)
    ranked = -np.sort(-closest, axis=1)
    votes = ensemble.families.sum(axis=1) / ensemble.families.sum()
    features = {f"support_{family}": column for family, column in zip(FAMILIES, closest.T, strict=True)}
    for name, found in ensemble.spaces.items():
        features[f"support_in_{name}"] = agreements[:, found if found.any() else ensemble.found].max(axis=1)
    return features | {
        "support_second": ranked[:, 1],
        "support_five": ranked[:, :5].mean(axis=1),
        "support_all": ranked.mean(axis=1),
        "mean_agreement": agreements @ votes,
        "near_copies": np.maximum(agreements, 0) ** 8 @ votes,
        **_nesting(batch, votes),
    }


def _nesting(batch: DistinctClusters, votes: np.ndarray) -> MetaFeatures:
    """Whether finer reference fits keep its borders, and whether it keeps those of coarser ones."""
    together, own = batch.together, batch.together.diagonal()
    by_chance = np.outer(own, own) / (batch.n * (batch.n - 1))
    inside = (together - by_chance) / np.maximum(own - by_chance, 1e-9)  # the column's clusters in the row's
    finer = (own < 0.9 * own[:, None]) * votes
    coarser = (own > 1.1 * own[:, None]) * (own < 0.8 * batch.n**2) * votes
    prior, usual = 0.01, 0.8  # for a clustering with next to none on that side
    return {
        name: ((others * nested).sum(axis=1) + prior * usual) / (others.sum(axis=1) + prior)
        for name, others, nested in [("kept_by_finer", finer, inside), ("keeps_coarser", coarser, inside.T)]
    }


def recurrence(batch: DistinctClusters, ensemble: ReferenceEnsemble) -> MetaFeatures:
    """By distinct cluster: its Jaccard overlap with the best match in other families."""
    sizes = batch.distinct_sizes.astype(np.float32)
    jaccard = batch.overlaps / (sizes[:, None] + sizes - batch.overlaps)
    in_family = (batch.used_by.T @ ensemble.families).T > 0
    ranked = -np.sort([-jaccard[found].max(axis=0) for found in in_family if found.any()], axis=0)
    others = ranked[1:] if len(ranked) > 1 else ranked
    return {"mean_jaccard": others.mean(axis=0), "top3_jaccard": others[:3].mean(axis=0)}
