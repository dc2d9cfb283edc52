"""From a data set to its pool of candidates, its structure and the natural score."""

from typing import NamedTuple

import numpy as np

from clusterreport.methods.build import build_pool, given_candidates
from clusterreport.methods.pool import Pool
from clusterreport.methods.sampling import sampled
from clusterreport.methods.search import search
from clusterreport.options import Options
from clusterreport.preparation.dataset import Dataset
from clusterreport.progress import stage
from clusterreport.selection import policy
from clusterreport.selection.learned.candidate_set import CandidateSet
from clusterreport.selection.learned.expected_ari import Beliefs, Likeness, believe
from clusterreport.selection.learned.network import Network, trained_network
from clusterreport.selection.learned.outlier_groups import carved_beliefs, carved_finds, group_codes
from clusterreport.selection.learned.shortlist import shortlist
from clusterreport.tendency.structure import Structure
from clusterreport.tendency.structure_input import assess_structure
from clusterreport.values.labeling import NOISE


class Gathered(NamedTuple):
    pool: Pool
    structure: Structure
    likeness: Likeness | None  # None for a table that is too small to rate
    detached: np.ndarray  # for each sampled row, its small detached group or -1


def gather(data: Dataset, options: Options, network: Network | None = None) -> Gathered:
    """A benchmark passes a `network` that has not seen this table."""
    view, cases, detached = sampled(data, options)
    given = given_candidates(view)
    found = search(view, options)
    stage("Testing for structure")
    structure = assess_structure(view, cases, options.seed)
    least = options.smallest_cluster(len(data.rows)) or 0
    groups = group_codes(
        view, [rows for rows in detached if structure.level != "none" and len(rows) >= least]
    )

    stage("Rating the candidates")
    brought = [candidate.labels for candidate in given.values() if candidate.competes]
    candidate_set = CandidateSet.of(found, brought)
    if candidate_set is None:
        pool = build_pool(found, [find for find in found.finds if find.is_offered], given)
        return Gathered(pool, structure, None, groups[view.sample])
    competes = [not find.method.is_supervised for find in found.finds] + [True] * len(brought)
    probabilities = believe(candidate_set, network or trained_network(), candidate_set.places[competes])
    beliefs = Beliefs(candidate_set.labels[probabilities > 0], probabilities[probabilities > 0])
    is_open = not (options.methods or options.estimators or brought)
    finds = shortlist(found, candidate_set, probabilities, keep_all=not is_open)

    if 0 < (groups != NOISE).mean() <= policy.MOST_CARVED:
        rest = cases[groups[cases] == NOISE]
        is_bulk = len(rest) >= policy.LARGEST_SHARE * len(cases)  # a remnant is too small for the test
        rest_is_one = is_bulk and assess_structure(view, rest, options.seed).level == "none"
        beliefs = carved_beliefs(beliefs, view, groups, rest_is_one=rest_is_one)
        if is_open:
            expected = (candidate_set.agreements @ probabilities)[candidate_set.places]
            ranked = [found.finds[i] for i in np.argsort(-expected.round(9), kind="stable") if competes[i]]
            finds += carved_finds(view, ranked, groups, options.k, rest_is_one=rest_is_one)
    pool = build_pool(found, finds, given)
    return Gathered(pool, structure, Likeness.of(pool, candidate_set, beliefs), groups[view.sample])
