"""How clusterings of the same rows relate: matching colours, and the flow of rows as k grows."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from clusterreport.indexes.external import contingency

_NESTED = 0.95


def matching_codes(reference: np.ndarray, reference_k: int, codes: np.ndarray, k: int) -> np.ndarray:
    """For each of k clusters: the code of the reference cluster that it matches, or a new one."""
    overlap = contingency(codes, reference)
    matches = np.full(k, -1)
    for own, other in zip(*linear_sum_assignment(overlap, maximize=True), strict=True):
        if overlap[own, other]:
            matches[own] = other
    unmatched = matches < 0
    matches[unmatched] = reference_k + np.arange(unmatched.sum())
    return matches


def refinement(reference: np.ndarray, codes: np.ndarray, least: float = _NESTED) -> dict[int, list[int]]:
    """The parts of each reference cluster that `codes` divides; nothing if it crosses their borders.

    The parts must hold the `least` share of each reference cluster.
    """
    overlap = contingency(codes, reference)
    if not overlap.size:
        return {}
    homes = np.where(overlap.any(axis=1), overlap.argmax(axis=1), -1)
    parts = {home: np.flatnonzero(homes == home).tolist() for home in range(overlap.shape[1])}
    if any(overlap[own, home].sum() < least * overlap[:, home].sum() for home, own in parts.items()):
        return {}
    return {home: own for home, own in parts.items() if len(own) > 1}


def composition(reference: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Shares of the rows, by cluster and reference cluster. Clusters follow their rows' reference order."""
    overlap = contingency(codes, reference)
    overlap = overlap[overlap.any(axis=1)]
    places = overlap @ np.arange(overlap.shape[1]) / overlap.sum(axis=1)
    return overlap[np.lexsort([places, overlap.argmax(axis=1)])] / overlap.sum()


class Transition(NamedTuple):
    """Rows that go from one cluster to another at the next k, and share a reference cluster.

    Clusters are given by their place from the top.
    """

    source: int
    target: int
    reference: int
    rows: int


@dataclass(frozen=True)
class Lineage:
    """`sizes` has each level's clusters from the top; `flows` has one list per step between levels."""

    sizes: list[np.ndarray]
    flows: list[list[Transition]]


def splits(levels: list[np.ndarray], reference: np.ndarray) -> Lineage:
    """Each cluster is placed near the clusters that its rows come from, so that few flows cross."""
    clustered = np.all([level >= 0 for level in levels], axis=0)
    reference = reference[clustered]
    placed: list[np.ndarray] = []
    for level in levels:
        codes = np.unique(level[clustered], return_inverse=True)[1]
        origin = placed[-1] + reference / (100 * (reference.max() + 2)) if placed else reference
        order = np.argsort(np.bincount(codes, origin) / np.bincount(codes), kind="stable")
        placed.append(np.argsort(order)[codes])
    flows = []
    for before, after in pairwise(placed):
        paths, counts = np.unique(np.column_stack([before, after, reference]), axis=0, return_counts=True)
        flows.append([Transition(*flow) for flow in np.column_stack([paths, counts]).tolist()])
    return Lineage([np.bincount(codes) for codes in placed], flows)
