"""From the network's odds to the agreement that each candidate can expect with the real groups."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from clusterreport.indexes.external import adjusted_rand
from clusterreport.methods.pool import Candidate, Pool
from clusterreport.selection.learned.candidate_set import CandidateSet, without_noise
from clusterreport.selection.learned.distinct_clusters import DistinctClusters
from clusterreport.selection.learned.network import Network
from clusterreport.values.labeling import NOISE

# The odds are sharpened, and more so for shapes in a plane, whose groups are what the eye sees.
_TEMPERATURE, _LOW_DIMENSIONAL_TEMPERATURE = 0.9, 0.35
# The network asks how clear a border is, at any scale. So the column weights come in as a prior.
_LIGHTNESS_COST = 30
_MOST_PARTITIONS = 60
_CLEAREST = 2
_NOISE_COST = 0.1  # of the score, for each row that is left out
_FAMILY_AGREES, _NEAR_COPY = 0.85, 0.95  # in ARI


@dataclass(frozen=True, eq=False)
class Posterior:
    """Partitions of the sample that may be the real groups, and how probable each is."""

    labels: np.ndarray
    probabilities: np.ndarray


@dataclass(frozen=True, eq=False)
class RatedPartitions:
    """All partitions of the sample that have any odds, and not only the likeliest. None has noise."""

    labels: np.ndarray
    log_odds: np.ndarray
    agreements: np.ndarray  # the ARI of each two

    @classmethod
    def of(cls, rated: CandidateSet, log_odds: np.ndarray) -> "RatedPartitions":
        kept = np.flatnonzero(np.isfinite(log_odds))
        return cls(rated.labels[kept], log_odds[kept], rated.agreements[np.ix_(kept, kept)])


def possible_log_odds(rated: CandidateSet, network: Network, competing: np.ndarray) -> np.ndarray:
    """For each clustering. Only plausible ones at the `competing` places get any odds."""
    is_possible = rated.is_plausible & np.isin(np.arange(len(rated.labels)), competing)
    return np.where(is_possible, network.log_odds(rated.inputs) - _LIGHTNESS_COST * rated.lightness, -np.inf)


def posterior_probabilities(rated: CandidateSet, log_odds: np.ndarray) -> np.ndarray:
    temperature = _LOW_DIMENSIONAL_TEMPERATURE if rated.is_low_dimensional else _TEMPERATURE
    odds = np.exp((log_odds - log_odds.max()) / temperature)
    odds[np.argsort(-odds, kind="stable")[_MOST_PARTITIONS:]] = 0
    return odds / odds.sum()


def discounted(expected: np.ndarray, noise: np.ndarray) -> np.ndarray:
    return expected * (1 - _NOISE_COST * noise)


@dataclass(frozen=True, eq=False)
class ExpectedARI:
    """Each table has a row for each candidate."""

    scores: pd.Series  # the expected ARI with the real groups
    agreements: pd.DataFrame  # with each partition of the posterior
    posterior: Posterior
    # For the reasons: the `families` that ran and those `agreeing`; how many standard deviations `apart` the
    # closest two clusters are and the `depth` of their valley; how far apart the clearest hidden split is.
    facts: pd.DataFrame

    @classmethod
    def of(cls, pool: Pool, candidate_set: CandidateSet, posterior: Posterior) -> "ExpectedARI":
        names, candidates = pd.Index(list(pool.candidates)), pool.candidates.values()
        labels = np.array([without_noise(each.view.space, each.labels) for each in candidates])
        batch = DistinctClusters(np.vstack([labels, posterior.labels]))
        agreements = batch.agreements[: len(names), len(names) :]
        noise = np.array([(each.labels == NOISE).mean() for each in candidates])
        scores = discounted(agreements @ posterior.probabilities, noise)
        places = [_place(candidate_set, codes) for codes in labels]
        facts = _facts(candidate_set).reindex(places).set_axis(names)
        return cls(pd.Series(scores, names), pd.DataFrame(agreements, names), posterior, facts)

    def with_candidate(self, candidate: Candidate) -> "ExpectedARI":
        """With a row for one that the search did not rate, and of which there are no facts."""
        labels, names = without_noise(candidate.view.space, candidate.labels), [candidate.name]
        agreements = np.array([[adjusted_rand(labels, each) for each in self.posterior.labels]])
        score = discounted(agreements @ self.posterior.probabilities, (candidate.labels == NOISE).mean())
        scores = pd.concat([self.scores, pd.Series(score, names)])
        all_agreements = pd.concat([self.agreements, pd.DataFrame(agreements, names)])
        return ExpectedARI(scores, all_agreements, self.posterior, self.facts.reindex(scores.index))

    def likeliest(self, count: int) -> list[np.ndarray]:
        """The labels of the most probable partitions."""
        return list(self.posterior.labels[np.argsort(-self.posterior.probabilities, kind="stable")[:count]])

    def gains(self, chosen: list[str]) -> pd.Series:
        """By how much each candidate would raise the agreement that the best of `chosen` can expect."""
        covered = self.agreements.loc[chosen].max()
        return (self.agreements - covered).clip(lower=0) @ self.posterior.probabilities

    @property
    def distinctness(self) -> pd.Series:
        """How much each is a level of its own: many families find it, and it hides no clearer border."""
        facts = self.facts
        clearness = (facts["apart"] / facts["hidden_apart"]).clip(upper=_CLEAREST)
        return ((facts["agreeing"] + 1) / (facts["families"] + 1) * clearness).fillna(1)


def _place(candidate_set: CandidateSet, codes: np.ndarray) -> int:
    """For a clustering that changed after it was rated, that of a near-copy; -1 if there is none."""
    if (is_same := (candidate_set.labels == codes).all(axis=1)).any():
        return int(is_same.argmax())
    places = np.flatnonzero(candidate_set.labels.max(axis=1) == codes.max())
    agreements = [adjusted_rand(codes, candidate_set.labels[place]) for place in places]
    return int(places[np.argmax(agreements)]) if max(agreements, default=0) >= _NEAR_COPY else -1


def _facts(candidate_set: CandidateSet) -> pd.DataFrame:
    features = candidate_set.meta_features
    return pd.DataFrame(
        {
            "families": (~np.isnan(candidate_set.closest)).sum(axis=1),
            "agreeing": (candidate_set.closest >= _FAMILY_AGREES).sum(axis=1),
            "apart": np.exp(features["apart_least"]),
            "depth": features["depth_least"],
            "hidden_apart": np.exp(features["apart_hidden_most"]),
        }
    )
