"""One method at one k gives one candidate. That it is the choice is then known before anything is rated."""

import numpy as np

from clusterreport.geometry.threads import computing
from clusterreport.methods.build import build_pool
from clusterreport.methods.pool import Candidate
from clusterreport.methods.sampling import sampled
from clusterreport.methods.search import search
from clusterreport.options import Options
from clusterreport.preparation.dataset import Dataset
from clusterreport.selection.eligibility import eligibility
from clusterreport.values.labeling import NOISE


def takes_the_recommendation(options: Options) -> bool:
    """Whether nothing is asked of a study that could steer, name or refuse its choice."""
    steering = options.choose, options.edit, options.names, options.like, options.weights, options.answers
    return not any((*steering, options.known, options.known_file, options.known_rows))


def sole_candidate(data: Dataset, options: Options) -> Candidate | None:
    """None if there are rivals, or if its eligibility is in doubt."""
    is_one_fit = len(options.methods) == len(options.named_methods) == len(options.k or []) == 1
    has_rivals = options.estimators or options.target or data.user_labels
    if not is_one_fit or has_rivals or not takes_the_recommendation(options):
        return None
    with computing(options.jobs):
        view, _, outlier_groups = sampled(data, options)
        if outlier_groups:  # whether they count depends on the test for structure
            return None
        found = search(view, options, with_ensemble=False)
        if len(found.trials) != 1:
            return None
        pool = build_pool(found, found.trials, {})
        faults = eligibility(pool, np.full(view.space.n, NOISE), options).faults
    return None if faults else next(iter(pool.candidates.values()))
