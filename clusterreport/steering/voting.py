"""The search's partitions pass the groups of a few known rows on to all rows of the sample."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import gammaln, softmax

from clusterreport.geometry.cached import cached
from clusterreport.methods.gaussians import Tied
from clusterreport.selection.evidence import Evidence
from clusterreport.selection.learned.candidate_set import without_noise
from clusterreport.selection.learned.distinct_clusters import DistinctClusters
from clusterreport.selection.learned.expected_ari import RatedPartitions
from clusterreport.values.labeling import NOISE

_MOST_VOTERS = 200
_PRIOR_WEIGHT, _LIKELIHOOD_WEIGHT = 0.5, 0.8  # the powers of the selector's odds and of the likelihood
_CONCENTRATION = 0.7  # of the Dirichlet prior on a cluster's mix of groups
_LEAST_REACH = 0.4  # a cluster to which less of the weight brings a name is a group of its own
_FEWEST_UNNAMED_ROWS = 5
_COMPONENTS, _ROWS_PER_COMPONENT = 30, 5
_ROUNDS = 10
_SHRINKAGE, _LEAST_SPREAD = 0.01, 1e-4  # shares of the variance within the groups, and of all
_FLOOR = 0.03  # added to the vote and to the discriminant, so that neither has a veto
_SURE, _MISFIT_COST = 0.9, 10  # a discriminant that fails on the sure rows, as on rings, loses its say
_FEW, _GAIN_PER_ROW = 20, 0.2  # the more rows are known, the more each counts beside a voted one
_TINY = 1e-9


class Known(NamedTuple):
    """Known rows as positions in the sample, with their groups' codes, which are below `k`."""

    places: np.ndarray
    codes: np.ndarray
    k: int

    def take(self, kept: np.ndarray) -> "Known":
        return Known(self.places[kept], self.codes[kept], self.k)


@dataclass(frozen=True, eq=False)
class Vote:
    weights: np.ndarray  # of the partitions
    shares: np.ndarray  # by row: of each named group, and then of each unnamed one, the largest first
    discriminant: np.ndarray  # by group: the constant and the slopes of its log odds on the points

    @property
    def codes(self) -> np.ndarray:
        return self.shares.argmax(axis=1)


@dataclass(frozen=True, eq=False)
class Voters:
    partitions: RatedPartitions
    points: np.ndarray  # the rows' leading principal components
    row_weights: np.ndarray  # with a mean of 1
    ks: list[int] | None  # the numbers of clusters that were asked for
    least_share: float  # of the rows, in a group that nobody named

    @classmethod
    def of(cls, evidence: Evidence) -> "Voters":
        pool, options, groups = evidence.pool, evidence.options, evidence.outlier_groups
        space, data = pool.space, pool.data
        partitions = evidence.partitions or _equally_likely(evidence)
        if (groups != NOISE).any():
            beyond = partitions.labels.max(axis=1, keepdims=True) + 1 + groups
            partitions = replace(partitions, labels=np.where(groups == NOISE, partitions.labels, beyond))
        points = space.components[:, : min(_COMPONENTS, max(2, space.n // _ROWS_PER_COMPONENT))]
        weights = space.weights if data.weights is None else space.weights * data.weights[pool.sample]
        least = (options.smallest_cluster(len(data.rows)) or 0) / len(data.rows)
        return cls(partitions, points, weights / weights.mean(), options.k, least)

    def resampled(self, rows: np.ndarray, drawn: np.ndarray) -> "Voters":
        """Only the `drawn` partitions, and only these rows."""
        whole, weights = self.partitions, self.row_weights[rows]
        labels, agreements = whole.labels[np.ix_(drawn, rows)], whole.agreements[np.ix_(drawn, drawn)]
        partitions = RatedPartitions(labels, whole.log_odds[drawn], agreements)
        return Voters(partitions, self.points[rows], weights / weights.mean(), self.ks, self.least_share)

    @cached
    def _sizes(self) -> np.ndarray:
        """Each partition's number of clusters."""
        return self.partitions.labels.max(axis=1).astype(int) + 1

    @cached
    def _firsts(self) -> np.ndarray:
        """The place of each partition's first cluster among those of all."""
        return self._sizes.cumsum() - self._sizes

    @cached
    def _members(self) -> sparse.csr_array:
        """A row for each cluster of each partition, and a column for each row of the sample."""
        clusters = (self.partitions.labels + self._firsts[:, None]).T.ravel()
        starts = np.arange(0, len(clusters) + 1, len(self._sizes))
        return sparse.csc_array((np.ones(len(clusters), np.float32), clusters, starts)).tocsr()

    def together(self, weights: np.ndarray, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """For each of `rows` and each of `others`, the weight of the partitions that join the two."""
        by_cluster = weights.repeat(self._sizes).astype(np.float32)
        members = self._members[by_cluster > 0]
        weighted = members[:, rows].toarray().T * by_cluster[by_cluster > 0]
        return weighted @ members[:, others].toarray()

    def vote(self, known: Known) -> Vote:
        counts = self._counts(known)
        log_likelihoods = np.add.reduceat(_log_likelihoods(counts, known), self._firsts)
        weights = leading(_PRIOR_WEIGHT * self.partitions.log_odds + _LIKELIHOOD_WEIGHT * log_likelihoods)
        by_cluster, totals = weights.repeat(self._sizes), counts.sum(axis=1)
        voting = np.flatnonzero(by_cluster * totals)
        votes = self._members[voting].T @ (counts[voting] * (by_cluster[voting] / totals[voting])[:, None])
        silence = np.maximum(1 - votes.sum(axis=1), 0)
        unnamed = self._unnamed(weights, silence, known)
        while True:
            shares, discriminant = self._refined(np.hstack([votes, unnamed.T * silence[:, None]]), known)
            won = shares.argmax(axis=1) == known.k + np.arange(len(unnamed))[:, None]
            is_whole = 2 * (won & unnamed).sum(axis=1) > unnamed.sum(axis=1)
            holds = is_whole & self._is_large_enough(won)
            if holds.all():
                order = known.k + np.argsort(-(won @ self.row_weights), kind="stable")
                order = np.append(np.arange(known.k), order)
                return Vote(weights, shares[:, order], discriminant[order])
            unnamed = unnamed[holds]

    def _counts(self, known: Known) -> np.ndarray:
        """The known rows of each group in each cluster."""
        clusters = self.partitions.labels[:, known.places] + self._firsts[:, None]
        cells = (clusters * known.k + known.codes).ravel()
        return np.bincount(cells, minlength=self._sizes.sum() * known.k).reshape(-1, known.k)

    def _unnamed(self, weights: np.ndarray, silence: np.ndarray, known: Known) -> np.ndarray:
        """The members of each cluster of the consensus partition that few votes reach, the largest first."""
        expected = (self.partitions.agreements @ weights).round(9)
        if (is_as_asked := np.isin(self._sizes, self.ks or [])).any():
            expected[~is_as_asked] = -np.inf
        labels = self.partitions.labels[expected.argmax()]
        members = labels == np.setdiff1d(labels, labels[known.places])[:, None]
        is_unreached = members @ (1 - silence) < _LEAST_REACH * members.sum(axis=1)
        members = members[is_unreached & self._is_large_enough(members)]
        room = None if self.ks is None else max(0, self.ks[-1] - known.k)
        return members[np.argsort(-(members @ self.row_weights), kind="stable")[:room]]

    def _is_large_enough(self, members: np.ndarray) -> np.ndarray:
        share = members @ self.row_weights / len(self.points)
        return (members.sum(axis=1) >= _FEWEST_UNNAMED_ROWS) & (share >= self.least_share)

    def _refined(self, votes: np.ndarray, known: Known) -> tuple[np.ndarray, np.ndarray]:
        """Fit a linear discriminant to the shares and multiply it into the votes, again and again."""
        n, k = votes.shape
        trust = np.minimum(1, 2 * votes.sum(axis=1)) * self.row_weights  # less where few votes reach
        given = np.zeros((n, k))
        np.add.at(given, (known.places, known.codes), 1 + _GAIN_PER_ROW * max(0, len(known.codes) - _FEW))
        is_possible = given.any(axis=0) | (np.arange(k) >= known.k)
        shares = votes = _normalised(votes + _TINY * is_possible)
        sure, winners = votes.max(axis=1) > _SURE, votes.argmax(axis=1)
        family = Tied(self.points, np.zeros(0), trust + given.sum(axis=1))
        for _ in range(_ROUNDS):
            discriminant = _discriminant(family, shares * trust[:, None] + given)
            chances = softmax(discriminant @ family.terms, axis=0).T
            misfit = np.count_nonzero(sure & (chances.argmax(axis=1) != winners)) / max(1, sure.sum())
            shares = _normalised((votes + _FLOOR) * (chances + _FLOOR + _MISFIT_COST * misfit) * is_possible)
        return shares, discriminant


def leading(log_weights: np.ndarray) -> np.ndarray:
    """Weights that add up to 1, and are 0 for all but the heaviest partitions."""
    kept = np.argsort(-log_weights, kind="stable")[:_MOST_VOTERS]
    weights = np.zeros(len(log_weights))
    weights[kept] = softmax(log_weights[kept])
    return weights


def _discriminant(family: Tied, memberships: np.ndarray) -> np.ndarray:
    """Each group's coefficients, with the covariance shrunk. `memberships` add up to the family's weights."""
    sums = memberships.T @ family.terms.T
    sums[:, 0] += _TINY
    total = np.trace(family.squares)
    within = max(0, total - (np.square(sums[:, 1:]) / sums[:, :1]).sum() / family.n)
    family.floor = _SHRINKAGE * (within + _LEAST_SPREAD * total) / family.p * np.eye(family.p)
    mean_weight = memberships.sum() / family.n  # which the family takes for 1
    coefficients = family.estimate(sums, np.array([len(sums)]))[0] * mean_weight
    coefficients[:, 0] += np.log(sums[:, 0]) / 2  # flattened, lest a large group swallow a small one
    return coefficients


def _log_likelihoods(counts: np.ndarray, known: Known) -> np.ndarray:
    """Of each cluster's known rows, if it draws their groups from a mix of its own."""
    prior = _CONCENTRATION * _normalised(np.bincount(known.codes, minlength=known.k) + 1)
    found = np.zeros(len(counts))
    has_any = counts.any(axis=1)
    counts = counts[has_any]
    by_group = (gammaln(counts + prior) - gammaln(prior)).sum(axis=1)
    found[has_any] = by_group + gammaln(_CONCENTRATION) - gammaln(counts.sum(axis=1) + _CONCENTRATION)
    return found


def _normalised(values: np.ndarray) -> np.ndarray:
    return values / values.sum(axis=-1, keepdims=True)


def _equally_likely(evidence: Evidence) -> RatedPartitions:
    """The candidates of a table that is too small to rate."""
    candidates = [each for each in evidence.pool.candidates.values() if each.kind != "truth"]
    labels = np.array([without_noise(each.view.space, each.labels) for each in candidates])
    return RatedPartitions(labels, np.zeros(len(labels)), DistinctClusters(labels).agreements)
