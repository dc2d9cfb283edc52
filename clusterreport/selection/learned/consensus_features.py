"""Signs from the clusterings alone: their sizes, and how far other methods find the same."""

from typing import NamedTuple

import numpy as np

from clusterreport.catalog.methods import FAMILIES
from clusterreport.selection.learned.partition_batch import PartitionBatch

Signs = dict[str, np.ndarray]


class Witnesses(NamedTuple):
    """For each clustering, the families of methods that found it, and in which spaces."""

    families: np.ndarray
    spaces: dict[str, np.ndarray]

    @property
    def found(self) -> np.ndarray:
        return self.families.sum(axis=1) > 0


def size_signs(pieces: PartitionBatch) -> Signs:
    shares = pieces.shares
    entropy = -pieces.total(shares * np.log(shares))
    return {
        "clusters": np.log(pieces.ks),
        "two_clusters": (pieces.ks == 2).astype(float),
        "largest": pieces.most(shares),
        "smallest": np.log(pieces.least(shares)),
        "entropy": entropy,
        "evenness": entropy / np.log(np.maximum(pieces.ks, 2)),
    }


def by_family(agreements: np.ndarray, witnesses: Witnesses) -> np.ndarray:
    """Each family's closest agreement with each clustering; NaN for a family that found nothing."""
    absent = np.full(len(agreements), np.nan)
    return np.column_stack(
        [agreements[:, found].max(axis=1) if found.any() else absent for found in witnesses.families.T]
    )


def support_signs(pieces: PartitionBatch, agreements: np.ndarray, witnesses: Witnesses) -> Signs:
    closest = by_family(agreements, witnesses)
    closest = np.where(np.isnan(closest), np.nanmean(closest, axis=1, keepdims=True), closest)
    ranked = -np.sort(-closest, axis=1)
    votes = witnesses.families.sum(axis=1) / witnesses.families.sum()
    signs = {f"support_{family}": column for family, column in zip(FAMILIES, closest.T, strict=True)}
    for name, found in witnesses.spaces.items():
        signs[f"support_in_{name}"] = agreements[:, found if found.any() else witnesses.found].max(axis=1)
    return signs | {
        "support_second": ranked[:, 1],
        "support_five": ranked[:, :5].mean(axis=1),
        "support_all": ranked.mean(axis=1),
        "mean_agreement": agreements @ votes,
        "near_copies": np.maximum(agreements, 0) ** 8 @ votes,
        **_nesting(pieces, votes),
    }


def _nesting(pieces: PartitionBatch, votes: np.ndarray) -> Signs:
    """Whether finer witnesses keep its borders, and whether it keeps those of coarser ones."""
    together, by_chance = pieces.pair_counts
    own = together.diagonal()
    inside = (together - by_chance) / np.maximum(own - by_chance, 1e-9)  # the column's clusters in the row's
    finer = (own < 0.9 * own[:, None]) * votes
    coarser = (own > 1.1 * own[:, None]) * (own < 0.8 * pieces.n**2) * votes
    prior, usual = 0.01, 0.8  # for a clustering with next to none on that side
    return {
        name: ((others * nested).sum(axis=1) + prior * usual) / (others.sum(axis=1) + prior)
        for name, others, nested in [("kept_by_finer", finer, inside), ("keeps_coarser", coarser, inside.T)]
    }


def recurrence(pieces: PartitionBatch, witnesses: Witnesses) -> Signs:
    """By piece: its Jaccard overlap with the best match in other families."""
    sizes = pieces.sizes.astype(np.float32)
    jaccard = pieces.overlaps / (sizes[:, None] + sizes - pieces.overlaps)
    in_family = (pieces.used_by.T @ witnesses.families).T > 0
    ranked = -np.sort([-jaccard[found].max(axis=0) for found in in_family if found.any()], axis=0)
    others = ranked[1:] if len(ranked) > 1 else ranked
    return {"recurs": others.mean(axis=0), "recurs_in_three": others[:3].mean(axis=0)}
