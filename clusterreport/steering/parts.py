"""Search inside one cluster, as in a table of its own."""

from dataclasses import dataclass

import numpy as np

from clusterreport.catalog.aims import Aim
from clusterreport.errors import InputError
from clusterreport.geometry.view import View
from clusterreport.methods.assignment_rules import NearestRow
from clusterreport.methods.pool import Candidate
from clusterreport.options import Options
from clusterreport.phrases import counted
from clusterreport.preparation.subset import subset
from clusterreport.progress import stage
from clusterreport.selection.choice import choose
from clusterreport.selection.evidence import Evidence
from clusterreport.tendency.structure import Structure
from clusterreport.values.labeling import NOISE

_ROWS_PER_PART = 5


@dataclass(frozen=True, eq=False)
class Parts:
    candidate: Candidate  # of the cluster's rows alone
    codes: np.ndarray  # its codes, with any noise in the nearest part
    structure: Structure  # whether those rows have groups


def find_parts(whole: Evidence, rows: np.ndarray, cluster: str, k: int | None, aim: Aim) -> Parts:
    """What the search recommends for these positions in `data.rows`. Messages call them `cluster`."""
    least, into = _ROWS_PER_PART * (k or 2), f" into {k} parts" if k else ""
    refusal = f"Cluster '{cluster}' cannot be split{into}"
    remedy = "Give a smaller k, or merge it with another." if k and k > 2 else "Keep it, or merge it."
    if len(rows) < least:
        raise InputError(
            f"{refusal}: it has only {counted(len(rows), 'row')}, and {least} are needed. {remedy}"
        )
    stage(f"Searching inside cluster {cluster}")
    options = _options(whole, k)
    data = subset(whole.pool.data, rows, options)
    features = View.as_asked(data).features
    if np.array_equal(features, np.broadcast_to(features[0], features.shape), equal_nan=True):
        raise InputError(f"{refusal}: its rows are all equal in the clustered columns. Keep it, or merge it.")
    evidence = Evidence.fit(data, options)
    choice, candidates = choose(evidence, aim), evidence.pool.candidates
    fitting = [name for name in choice.overall.index if k in (None, candidates[name].k)]
    if not fitting:
        raise InputError(f"{refusal}: no method found so many in it. Give another k, or none.")
    if fault := choice.faults.get(fitting[0]):
        raise InputError(f"{refusal}: even in the best division of it, {fault.reason}. Try another k.")
    best = candidates[fitting[0]]
    return Parts(best, _without_noise(best), evidence.structure)


def _options(whole: Evidence, k: int | None) -> Options:
    """The study's, but with every method: one that suits the whole table may find nothing in a cluster."""
    options = whole.options
    least = options.smallest_cluster(len(whole.pool.data.rows))
    changes = {
        "k": [k] if k else None,
        "methods": [],
        "estimators": [],
        "min_size": str(least) if least else None,
    }
    return options.model_copy(update=changes)


def _without_noise(candidate: Candidate) -> np.ndarray:
    codes = candidate.codes.copy()
    is_noise = codes == NOISE
    codes[is_noise] = NearestRow().assign(candidate.view.features[is_noise], candidate.fitted)
    return codes
