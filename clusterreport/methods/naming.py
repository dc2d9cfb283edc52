"""Candidates and their clusters, under the names that users know them by."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from clusterreport.catalog.methods import METHODS
from clusterreport.errors import InputError, unknown_name
from clusterreport.methods.pool import Candidate, Pool
from clusterreport.phrases import listed
from clusterreport.values.labeling import label_values

_MOST_FITS_LISTED = 12


def find_candidate(pool: Pool, name: str) -> Candidate:
    """By its own name, or by that of a fit which found the same partition."""
    name = str(name)
    by_name = {other: each for each in pool.candidates.values() for other in each.found_by} | pool.candidates
    if name in by_name:
        return by_name[name]
    parts = re.fullmatch(r"(.+)-(\d+)", name)
    if parts is None or parts[1] not in METHODS:
        raise unknown_name("candidate", name, by_name)
    method, k = parts.groups()
    if method in pool.failures:
        raise InputError(
            f"There is no candidate '{name}', because that method gave no result: {pool.failures[method]}. "
            "Choose one of another method."
        )
    own = [known for known in by_name if known.startswith(f"{method}-")]
    if not own:
        raise InputError(f"There is no candidate '{name}': {method} was not tried. Add it to --methods.")
    more = " and more" if len(own) > _MOST_FITS_LISTED else ""
    remedy = "" if int(k) in pool.ks else f", or add {k} to --k"
    raise InputError(
        f"There is no candidate '{name}'. Choose from {', '.join(own[:_MOST_FITS_LISTED])}{more}{remedy}."
    )


def with_names(pool: Pool, candidate: Candidate, names: Mapping[str, str]) -> Pool:
    """A pool in which these clusters of one candidate have new names. Codes stay as they are."""
    if not names:
        return pool
    for cluster in names:
        if cluster not in candidate.cluster_names:
            raise InputError(
                f"{candidate.name} has no cluster '{cluster}' to name. In --names, use its own: "
                f"{listed(list(candidate.cluster_names))}."
            )
    bearers: dict[str, str] = {}
    for cluster in candidate.cluster_names:
        name = names.get(cluster, cluster)
        if name in bearers:
            raise InputError(
                f"Clusters {bearers[name]} and {cluster} would both be called '{name}'. "
                "Give each its own name in --names."
            )
        bearers[name] = cluster
    named = replace(candidate, cluster_names=tuple(bearers))
    return replace(pool, candidates=pool.candidates | {candidate.name: named})


def as_labels(candidate: Candidate, codes: np.ndarray) -> pd.Index:
    """Codes as users see them in `labels`."""
    values = label_values(codes, candidate.cluster_names, np.arange(len(codes)), len(codes))
    return pd.Index(values, name="cluster")


def cluster_index(candidate: Candidate) -> pd.Index:
    """For a table with a row per cluster, in the order of their codes."""
    return as_labels(candidate, np.arange(candidate.k))
