"""How much each row belongs to each cluster."""

import numpy as np

from clusterreport.methods.pool import Candidate, Pool


def memberships(pool: Pool, candidate: Candidate) -> np.ndarray:
    """For all clustered rows, by code: probabilities where a fit gives them, and else 1 or 0."""
    view = candidate.view
    # The rule of known rows only comes near to their clusters.
    if candidate.rule.has_memberships and candidate.original.kind != "derived":
        # What is missing to 1 is the probability of noise.
        return candidate.rule.chances(view.features, candidate.fitted)[:, : candidate.k]
    indicators = (candidate.codes[:, None] == np.arange(candidate.k)).astype(float)
    soft = [
        fit.details for fit in pool.fits if fit.candidate == candidate.name and "memberships" in fit.details
    ]
    follows_nearest = candidate.all_labels is None and not candidate.rule.extends_sample
    if not soft or (view.is_sampled and not follows_nearest):
        return indicators
    # A mixture that found the same partition may number its clusters otherwise.
    rows, probabilities = np.sort(view.sample), soft[0]["memberships"]
    probabilities = probabilities[:, (indicators[rows].T @ probabilities).argmax(axis=1)]
    if not view.is_sampled:
        return probabilities
    stand_ins = view.sample[view.nearest_sampled]
    stand_ins[rows] = rows
    return probabilities[np.searchsorted(rows, stand_ins)]
