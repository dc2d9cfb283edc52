"""From a data set to its pool of candidates, its structure and the expected ARI."""

import numpy as np

from clusterreport.methods.build import build_pool, given_candidates
from clusterreport.methods.pool import Pool
from clusterreport.methods.sampling import sampled
from clusterreport.methods.search import Trial, search
from clusterreport.methods.slices import with_fixed_slices
from clusterreport.options import Options
from clusterreport.preparation.dataset import Dataset
from clusterreport.progress import stage
from clusterreport.selection import policy
from clusterreport.selection.learned.candidate_set import CandidateSet
from clusterreport.selection.learned.expected_ari import (
    ExpectedARI,
    Posterior,
    RatedPartitions,
    possible_log_odds,
    posterior_probabilities,
)
from clusterreport.selection.learned.network import EMBEDDING_WEIGHTS, Network, trained_network
from clusterreport.selection.learned.outlier_clusters import (
    group_codes,
    one_cluster,
    posterior_with_groups,
    trials_with_groups,
)
from clusterreport.selection.learned.shortlist import shortlist
from clusterreport.tendency.structure import Structure
from clusterreport.tendency.structure_input import assess_structure
from clusterreport.values.labeling import NOISE


def fit_candidates(
    data: Dataset, options: Options, network: Network
) -> tuple[Pool, Structure, ExpectedARI | None, RatedPartitions | None, np.ndarray]:
    """The fields of an `Evidence`."""
    view, cases, outlier_groups = sampled(data, options)
    given = given_candidates(view)
    found = search(view, options)
    stage("Testing for structure")
    structure = assess_structure(view, cases, options.seed)
    least = options.smallest_cluster(len(data.rows)) or 0
    large_enough = [rows for rows in outlier_groups if len(rows) >= least]
    groups = group_codes(view, [] if structure.level == "none" else large_enough)

    stage("Rating the candidates")
    user_labels = [candidate.labels for candidate in given.values() if candidate.competes]
    candidate_set = CandidateSet.of(found, user_labels)

    def pool_of(trials: list[Trial]) -> Pool:
        has_slices = structure.level == "none"
        return build_pool(found, with_fixed_slices(view, trials, found.ks) if has_slices else trials, given)

    if candidate_set is None:
        pool = pool_of([trial for trial in found.trials if trial.is_offered])
        return pool, structure, None, None, groups[view.sample]
    competes = [not trial.method.is_supervised for trial in found.trials] + [True] * len(user_labels)
    if view.is_mostly_embedding:
        network = trained_network(EMBEDDING_WEIGHTS)
    log_odds = possible_log_odds(candidate_set, network, candidate_set.places[competes])
    probabilities = posterior_probabilities(candidate_set, log_odds)
    posterior = Posterior(candidate_set.labels[probabilities > 0], probabilities[probabilities > 0])
    is_open = options.searches_all(bool(user_labels))
    trials = shortlist(found, candidate_set, probabilities, keep_all=not is_open)

    if 0 < (groups != NOISE).mean() <= policy.MOST_IN_OUTLIER_GROUPS:
        rest = cases[groups[cases] == NOISE]
        is_bulk = len(rest) >= policy.LARGEST_SHARE * len(cases)  # a remnant is too small for the test
        expected = (candidate_set.agreements @ probabilities)[candidate_set.places[: len(found.trials)]]
        ranked = [found.trials[i] for i in np.argsort(-expected.round(9), kind="stable") if competes[i]]
        if is_bulk and assess_structure(view, rest, options.seed).level == "none":
            ranked = [one_cluster(view)]
            posterior = Posterior(ranked[0].fit.labels[None], np.ones(1))
        posterior = posterior_with_groups(posterior, view, groups)
        if is_open:
            trials += trials_with_groups(view, ranked, groups, options.k)
    pool = pool_of(trials)
    expected_ari = ExpectedARI.of(pool, candidate_set, posterior)
    return pool, structure, expected_ari, RatedPartitions.of(candidate_set, log_odds), groups[view.sample]
