"""How far a small cluster lies from all other rows."""

from typing import NamedTuple

import numpy as np

from clusterreport.geometry.space import TIE, Space
from clusterreport.geometry.spanning import spanning_tree
from clusterreport.selection import policy
from clusterreport.values.labeling import NOISE

_STEP_ROWS = 200


class Isolation(NamedTuple):
    past_a_gap: bool  # that is wider than any step inside it, or it is an outlier group
    has_no_border: bool  # next to none of its rows has a near neighbour outside
    is_remote: bool  # so far off that even a few rows are no accident


class Isolations:
    """Measured once for each cluster, however many candidates have it."""

    def __init__(self, space: Space, outlier_groups: np.ndarray, neighbours: int):
        self.space, self.outlier_groups = space, outlier_groups
        self.reach = space.neighbours(neighbours)[1][:, -1] * (1 + TIE)
        # Equal rows have no gaps of their own, so the usual step to a row that differs stands in.
        some = space.between(np.arange(0, space.n, 1 + space.n // _STEP_ROWS))
        self.step, self.far = np.median(some.min(axis=1, where=some > 0, initial=np.inf)), some.mean() / 2
        self.known: dict[bytes, Isolation] = {}

    def of(self, is_member: np.ndarray) -> Isolation:
        if (key := is_member.tobytes()) not in self.known:
            self.known[key] = self._measure(is_member)
        return self.known[key]

    def _measure(self, is_member: np.ndarray) -> Isolation:
        members = np.flatnonzero(is_member)
        to_others = self.space.between(members).min(axis=1, where=~is_member, initial=np.inf)
        separation, gap = to_others.min(), max(spanning_tree(self.space, members).edges.max(), self.step)
        group = np.bincount(self.outlier_groups[members] + 1).argmax() - 1
        in_group = self.outlier_groups == group
        is_same = (is_member & in_group).sum() >= policy.SAME_GROUP * (is_member | in_group).sum()
        is_far = separation > max(policy.APART_BEYOND_CHANCE * gap, self.far)
        return Isolation(
            past_a_gap=separation > gap or (group != NOISE and is_same),
            has_no_border=(to_others <= self.reach[members]).mean() <= policy.MOST_BORDER_ROWS,
            is_remote=is_far and len(members) >= policy.FEWEST_ROWS_OF_A_GROUP,
        )
