"""Has a share or a mean changed between two waves by more than chance?"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from clusterreport.profiling import significance
from clusterreport.waves.summary import Means

_SMALL_CLUSTER = 0.1
_NORMAL_KURTOSIS = 3
_ROUNDING = 1e-12


class Share(NamedTuple):
    rows: float
    total: float

    @property
    def value(self) -> float:
        return self.rows / self.total if self.total else 0.0


def cohens_h(a: float, b: float) -> float:
    """0.1 is from 50% to 55%, or from 5% to 7.4%."""
    return 2 * abs(math.asin(min(a, 1) ** 0.5) - math.asin(min(b, 1) ** 0.5))


def of_shares(a: Share, b: Share, design_effect: float = 1.0) -> float:
    """The two-sided p-value of the likelihood-ratio test of equal shares, corrected for continuity."""
    total, rows = a.total + b.total, a.rows + b.rows
    expected = [size * part / max(total, 1) for size in (a.total, b.total) for part in (rows, total - rows)]
    excess = math.copysign(max(0, abs(a.rows - expected[0]) - 0.5), a.rows - expected[0])
    observed = [each + sign * excess for each, sign in zip(expected, (1, -1, -1, 1), strict=True)]
    half_statistic = sum(
        o * math.log(o / e) for o, e in zip(observed, expected, strict=True) if min(o, e) > 0
    )
    return math.erfc(max(0, half_statistic / design_effect) ** 0.5)


def of_sizes(then: np.ndarray, now: np.ndarray, shared: np.ndarray) -> np.ndarray:
    """The p-value of each group's change in share, corrected for the number of groups.

    `then` and `now` are `Sizes.sums`, and `shared` counts the cases of both waves by their two groups.
    """
    p = np.array([_of_size(then, now, shared, group) for group in range(then.shape[1])])
    is_used = then[0] + now[0] > 0
    if is_used.sum() <= 2:  # two groups are one comparison
        return p
    # A change shows less readily in a small group, so that gets more of the risk.
    needs = np.maximum(then[1] / then[1].sum(), _SMALL_CLUSTER) ** -2
    return np.minimum(1, p * needs[is_used].sum() / needs)


def _of_size(then: np.ndarray, now: np.ndarray, shared: np.ndarray, group: int) -> float:
    """With Rao and Scott's design effect: weights raise the variance, and cases in both waves lower it."""
    if not (then[1].sum() and now[1].sum()):
        return 1.0
    shares = [
        Share(rows.sum() * weights[group] / weights.sum(), rows.sum()) for rows, weights, _ in (then, now)
    ]
    pooled = sum(share.rows for share in shares) / sum(share.total for share in shares)
    offsets = (np.arange(then.shape[1]) == group) - pooled
    plain = variance = 0.0
    influences = []
    for (rows, weights, squares), share in zip((then, now), shares, strict=True):
        plain += weights @ offsets**2 / weights.sum() / share.total
        variance += squares @ offsets**2 / weights.sum() ** 2
        # A bundle has no row's own weight, so each counts with its group's mean, which errs toward chance.
        influences.append(offsets * weights / rows.clip(1) / weights.sum())
    variance -= 2 * influences[0] @ shared @ influences[1]
    return of_shares(shares[0], shares[1], variance / plain) if variance > 1e-12 * plain else 1.0


@np.errstate(divide="ignore", invalid="ignore")
def of_means(then: Means, now: Means, places: tuple[list[int], list[int]]) -> np.ndarray:
    """Uncorrected p-values for the lines at these `places` of the two, as if they had no case in common.

    Whatever disclosure control may have added to a difference is taken off first.
    """
    sides = [[array[own] for array in means.arrays] for means, own in zip((then, now), places, strict=True)]
    rows, values, spreads, errors = np.array(sides).swapaxes(0, 1)
    gap, errors = values[1] - values[0], errors + _ROUNDING * np.abs(values)
    taken_off = np.sign(gap) * np.minimum(1, np.abs(gap) / errors.sum(axis=0)) * errors
    values = values + np.nan_to_num(taken_off) * np.array([1, -1])[:, None, None]
    if then.levels:
        return significance.of_shares(rows, rows, rows * values)[0]
    values = np.where(np.abs(gap) > errors.sum(axis=0), values - values[0], 0)
    return significance.of_means(rows, rows, rows * values, rows * (values**2 + spreads**2))[0]


@np.errstate(divide="ignore", invalid="ignore")
def of_wider_spread(then: Means, line: int, values: np.ndarray) -> float:
    """The one-sided p-value of the log ratio of the variances, allowing for the tails of these values."""
    rows, _, spread, _ = (array[line, 0] for array in then.arrays)
    known = values[~np.isnan(values)]
    squares = (known - known.mean()) ** 2
    kurtosis = max(_NORMAL_KURTOSIS, np.mean(squares**2) / squares.mean() ** 2)
    error = np.sqrt((kurtosis - 1) * (1 / rows + 1 / len(known)))
    return float(ndtr(-np.log(squares.mean() / spread**2) / error))
