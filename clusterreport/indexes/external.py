"""Agreement of one clustering with known classes. Logarithms are natural."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import gammaln

from clusterreport.errors import Undefined
from clusterreport.geometry.cached import cached

_MOST_CELLS = 50_000_000


@dataclass(eq=False)
class Comparison:
    """Two vectors of codes from 0. A negative code in either leaves the row out."""

    clusters: np.ndarray
    classes: np.ndarray
    weights: np.ndarray | None = None  # of the rows, with a mean of 1

    @cached
    def known(self) -> np.ndarray:
        return (self.clusters >= 0) & (self.classes >= 0)

    @cached
    def table(self) -> np.ndarray:
        """Counts as floats, which do not overflow; empty rows and columns are dropped."""
        table = contingency(self.clusters, self.classes, self.weights).astype(float)
        if np.count_nonzero(self.known) < 2:
            raise Undefined("fewer than two rows have a known class")
        return table[np.ix_(table.any(axis=1), table.any(axis=0))]

    @cached
    def pairs(self) -> tuple[float, float, float]:
        """Pairs of rows that share both, a cluster, and a class."""
        both, clusters, classes = self.table, self.table.sum(axis=1), self.table.sum(axis=0)
        return _pairs(both), _pairs(clusters), _pairs(classes)

    @cached
    def entropies(self) -> tuple[float, float, float]:
        """Joint, of the clusters, and of the classes."""
        return entropy(self.table), entropy(self.table.sum(axis=1)), entropy(self.table.sum(axis=0))


def contingency(a: np.ndarray, b: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Counts with a row per code of `a` and a column per code of `b`; negative codes are left out."""
    shape = int(a.max(initial=-1)) + 1, int(b.max(initial=-1)) + 1
    if shape[0] * shape[1] > _MOST_CELLS:
        raise Undefined(f"clusters times classes exceed {_MOST_CELLS:,}")
    known = (a >= 0) & (b >= 0)
    cells = a[known].astype(np.intp) * shape[1] + b[known]
    return np.bincount(cells, None if weights is None else weights[known], shape[0] * shape[1]).reshape(shape)


def adjusted_rand(a: np.ndarray, b: np.ndarray) -> float:
    """The adjusted Rand index of two vectors of codes."""
    return ari(Comparison(a, b))


def entropy(weights: np.ndarray) -> float:
    shares = weights[weights > 0] / weights.sum()
    return float(-(shares * np.log(shares)).sum())


def _pairs(counts: np.ndarray) -> float:
    return float((counts * np.maximum(counts - 1, 0)).sum() / 2)


def _share(part: float, whole: float, reason: str) -> float:
    if whole == 0:
        raise Undefined(reason)
    return part / whole


def ari(c: Comparison) -> float:
    """(Pairs that share both - chance) / (their maximum - chance); 1 for any identical partitions."""
    return float(ari_of_pairs(*c.pairs, _pairs(c.table.sum())))


def ari_of_pairs(both: Any, first: Any, second: Any, total: float) -> np.ndarray:
    """From numbers or arrays of the pairs that both partitions put together, that each does, and of all."""
    chance = first * second / (total or 1)
    room = (first + second) / 2 - chance
    return np.divide(both - chance, room, out=np.ones(np.shape(room)), where=first + second > 2 * both)


def mi(c: Comparison) -> float:
    """H(clusters) + H(classes) - H(both)."""
    joint, clusters, classes = c.entropies
    return clusters + classes - joint


def nmi(c: Comparison) -> float:
    """Mutual information / the arithmetic mean of the two entropies."""
    return _share(mi(c), sum(c.entropies[1:]) / 2, "there is one cluster and one class")


def ami(c: Comparison) -> float:
    """(MI - its expectation by chance) / (the mean of the two entropies - that expectation)."""
    if c.table.size == 1 or c.table.sum() == len(c.table) == c.table.shape[1]:
        raise Undefined("chance alone would match these labelings")
    chance = _chance_information(np.rint(c.table).astype(np.int64))
    return (mi(c) - chance) / (sum(c.entropies[1:]) / 2 - chance)


def _chance_information(table: np.ndarray) -> float:
    """The mean MI of tables with these margins, whose cells are hypergeometric (Vinh et al. 2010)."""
    n, total = table.sum(), 0.0
    log_factorial = gammaln(np.arange(n + 1) + 1)
    classes, class_repeats = np.unique(table.sum(axis=0), return_counts=True)
    for a, repeats in zip(*np.unique(table.sum(axis=1), return_counts=True), strict=True):
        # Every count of rows that a cluster of size `a` can share with a class of size `b`.
        least = np.maximum(1, a + classes - n)
        cases = np.minimum(a, classes) - least + 1
        firsts = np.cumsum(cases) - cases
        b, weights, offsets = np.repeat([classes, class_repeats, firsts - least], cases, axis=1)
        shared = np.arange(len(b)) - offsets
        margins = log_factorial[a] + log_factorial[n - a] + log_factorial[b] + log_factorial[n - b]
        cells = log_factorial[[shared, a - shared, b - shared, n - a - b + shared]].sum(axis=0)
        chances = np.exp(margins - log_factorial[n] - cells)
        total += repeats * (weights * chances * shared / n * np.log(n * shared / (a * b))).sum()
    return total


def vi(c: Comparison) -> float:
    """H(clusters given classes) + H(classes given clusters)."""
    joint, clusters, classes = c.entropies
    return 2 * joint - clusters - classes


def purity(c: Comparison) -> float:
    """The sum over clusters of the count of their most frequent class / n."""
    return c.table.max(axis=1).sum() / c.table.sum()


def misclassification(c: Comparison) -> float:
    """1 - (rows on the best one-to-one matching of clusters and classes) / n."""
    return 1 - c.table[linear_sum_assignment(c.table, maximize=True)].sum() / c.table.sum()


def pair_precision(c: Comparison) -> float:
    """Pairs that share a cluster and a class / pairs that share a cluster."""
    return _share(c.pairs[0], c.pairs[1], "no two rows share a cluster")


def pair_recall(c: Comparison) -> float:
    """Pairs that share a cluster and a class / pairs that share a class."""
    return _share(c.pairs[0], c.pairs[2], "no two rows share a class")


def pair_f1(c: Comparison) -> float:
    """2 x precision x recall / (precision + recall), over pairs."""
    return _share(2 * c.pairs[0], c.pairs[1] + c.pairs[2], "no two rows share a cluster or a class")


def class_scores(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Precision and recall of each class (column), when each cluster (row) takes its majority class."""
    majority = table == table.max(axis=1, keepdims=True)
    takes = majority / majority.sum(axis=1, keepdims=True)
    hits, taken, sizes = (takes * table).sum(axis=0), takes.T @ table.sum(axis=1), table.sum(axis=0)
    return hits / np.where(taken > 0, taken, 1), hits / np.where(sizes > 0, sizes, 1)


def class_precision(c: Comparison) -> float:
    """The mean over classes of the share of rows named after the class that belong to it."""
    return class_scores(c.table)[0].mean()


def class_recall(c: Comparison) -> float:
    """The mean over classes of the share of the class's rows that are named after it."""
    return class_scores(c.table)[1].mean()
