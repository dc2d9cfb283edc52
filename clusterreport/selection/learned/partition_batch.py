"""Many clusterings of the same rows, as the distinct clusters that they are made of."""

import numpy as np
from scipy import sparse

from clusterreport.geometry.cached import cached


class PartitionBatch:
    """`labels` has a row of codes 0, 1, ... for each clustering, without noise.

    A *piece* is a set of rows that is a cluster somewhere; it is measured once however often it recurs.
    A *slot* is one cluster of one clustering. The slots of a clustering are consecutive.
    """

    def __init__(self, labels: np.ndarray):
        self.labels, self.n = labels, labels.shape[1]
        self.ks = labels.max(axis=1).astype(int) + 1
        self.firsts = self.ks.cumsum() - self.ks
        self.owners = np.arange(len(labels)).repeat(self.ks)
        slots = np.concatenate(
            [codes == np.arange(k)[:, None] for codes, k in zip(labels, self.ks, strict=True)]
        )
        seen: dict[bytes, int] = {}
        self.of_slot = np.array(
            [seen.setdefault(bits.tobytes(), len(seen)) for bits in np.packbits(slots, axis=1)]
        )
        self.has_row = slots[np.unique(self.of_slot, return_index=True)[1]]
        self.members = self.has_row.astype(np.float32)
        self._exact_members = self.has_row.astype(float)
        self.sizes = self.has_row.sum(axis=1).astype(float)
        self.shares = self.sizes[self.of_slot] / self.n  # by slot
        self.overlaps = self.members @ self.members.T
        self.used_by = sparse.csr_array((np.ones(len(slots)), (self.owners, self.of_slot)))

    def each(self) -> list[slice]:
        """The slots of each clustering."""
        return [
            slice(first, first + k) for first, k in zip(self.firsts.tolist(), self.ks.tolist(), strict=True)
        ]

    def total(self, by_slot: np.ndarray) -> np.ndarray:
        return np.add.reduceat(by_slot, self.firsts)

    def least(self, by_slot: np.ndarray) -> np.ndarray:
        return np.minimum.reduceat(by_slot, self.firsts)

    def most(self, by_slot: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(by_slot, self.firsts)

    def mean(self, by_slot: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return self.total(by_slot * weights) / self.total(weights)

    def sums(self, by_row: np.ndarray) -> np.ndarray:
        """Each piece's sum of each column."""
        return self._exact_members @ by_row

    @cached
    def pair_counts(self) -> tuple[np.ndarray, np.ndarray]:
        """For each two clusterings, the ordered pairs of rows that both put together, and as chance would."""
        overlaps = self.overlaps.astype(float)
        together = self.used_by @ (self.used_by @ (overlaps * (overlaps - 1))).T
        return together, np.outer(together.diagonal(), together.diagonal()) / (self.n * (self.n - 1))

    def agreements(self) -> np.ndarray:
        """The adjusted Rand index of each two clusterings."""
        together, by_chance = self.pair_counts
        own = together.diagonal()
        return (together - by_chance) / np.maximum((own[:, None] + own) / 2 - by_chance, 1e-9)
