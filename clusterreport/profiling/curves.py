"""Each cluster's mean curve, and how far its rows lie from that."""

from typing import NamedTuple

import numpy as np

from clusterreport.profiling.profiles import Profiles


class MeanCurves(NamedTuple):
    """By cluster and point. NaN is withheld or unknown."""

    means: np.ndarray
    low: np.ndarray
    high: np.ndarray


def mean_curves(profiles: Profiles, values: np.ndarray) -> MeanCurves:
    """`values` has the profiled rows. The band is a standard deviation each way, and so no row's value."""
    values = values[profiles.rows]
    means, spreads = np.full((2, profiles.k, values.shape[1]), np.nan)
    for point, column in enumerate(values.T):
        for code, rows in enumerate(profiles.members(~np.isnan(column))):
            if not profiles.disclosure.allows(len(rows)):
                continue
            own, weights = column[rows], profiles.weights[rows]
            mean = np.average(own, weights=weights)
            means[code, point], mark = profiles.disclosure.mean(mean, np.sort(own))
            spreads[code, point] = 0 if mark else np.sqrt(np.average((own - mean) ** 2, weights=weights))
    floor = -np.inf if (values < 0).any() else 0
    return MeanCurves(means, np.maximum(means - spreads, floor), means + spreads)
