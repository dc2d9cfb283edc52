"""Telling a long tail from a detached group and from a few wild values. Every input is sorted."""

import numpy as np

_FEWEST_ROWS = 20
_SMALLEST_GROUP = 10
_GROUP_SHARES = np.geomspace(0.01, 0.4, 17)
_VALLEYS = np.array([[0.45], [0.55], [0.65]])  # shares of the way from the bulk to the group


def count_distinct(ordered: np.ndarray) -> int:
    return int(np.count_nonzero(ordered[1:] != ordered[:-1])) + (len(ordered) > 0)


def mean_and_sd(values: np.ndarray) -> tuple[float, float]:
    """With divisor n - 1, and safe from overflow and underflow in the squares."""
    mean = float(values.sum()) / len(values)
    deviations = values - mean
    if not (reach := float(np.abs(deviations).max())):
        return mean, 0.0
    deviations /= reach
    return mean, reach * float(np.square(deviations).sum() / max(1, len(values) - 1)) ** 0.5


def weighted_mean_and_sd(values: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """As `mean_and_sd` where the weights are equal, whatever their sum."""
    shares = weights / weights.sum()
    mean = float((shares * values).sum())
    deviations = values - mean
    reach = float(np.abs(deviations).max()) or 1.0
    variance = float((shares * np.square(deviations / reach)).sum()) * len(values) / max(1, len(values) - 1)
    return mean, reach * variance**0.5


def median(ordered: np.ndarray) -> float:
    return float(ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2


def _skew(values: np.ndarray) -> float:
    mean, sd = mean_and_sd(values)
    scores = (values - mean) / (sd or 1)
    return float((scores * scores * scores).sum()) / len(values)


def has_long_tail(ordered: np.ndarray) -> bool:
    """Whether the column has a long continuous tail that a log should tame.

    A detached minority causes skew too, and a log would erase it. So the skew must remain without the
    top sixth of the values, and the tail must have no second peak.
    """
    if ordered[0] < 0 or count_distinct(ordered) <= 10 or _skew(ordered) <= 1:
        return False
    positive = positive_part(ordered)
    return _skew(positive[: len(positive) * 5 // 6]) > 0 and not _has_detached_group(positive)


def positive_part(ordered: np.ndarray) -> np.ndarray:
    return ordered[ordered.searchsorted(0, side="right") :]


def _has_detached_group(ordered: np.ndarray) -> bool:
    """Whether, for some share of top rows, far more rows lie around their middle than on the way there."""
    n = len(ordered)
    peaks = ordered[(n * (1 - _GROUP_SHARES / 2)).astype(int)]
    bases = ordered[(n * (1 - _GROUP_SHARES) / 2).astype(int)]
    spans = peaks - bases
    reach = spans / 6
    step = np.diff(np.unique(ordered)).min()

    def rows_near(centres: np.ndarray) -> np.ndarray:
        return ordered.searchsorted(centres + reach, "right") - ordered.searchsorted(centres - reach)

    peak, valley = rows_near(peaks), rows_near(bases + _VALLEYS * spans)
    beyond_chance = peak - valley >= 2.2 * np.sqrt(peak + valley)
    beyond_rounding = 2 * reach >= step
    return bool((beyond_chance & beyond_rounding & (peak >= 2 * valley) & (peak >= 0.008 * n)).any())


def fences(ordered: np.ndarray) -> tuple[float, float]:
    """The bounds beyond which a value is wild.

    Wild values are few, lie over 3 standard deviations beyond all the others, and do not form a group.
    """
    n = len(ordered)
    few = max(1, min(_SMALLEST_GROUP - 1, n // 200), n // 1000)
    core = ordered[few:-few]
    if n < _FEWEST_ROWS or core[0] == core[-1]:
        return -np.inf, np.inf
    margin = 3 * mean_and_sd(core)[1]
    return -_fence(-ordered[:few][::-1], -core[0], margin), _fence(ordered[-few:], core[-1], margin)


def _fence(outermost: np.ndarray, edge: float, margin: float) -> float:
    """The upper fence. It lies beyond any bunch of values that has an empty stretch before it."""
    fence = edge + margin
    if len(outermost) < _SMALLEST_GROUP or outermost[-1] <= fence:
        return float(fence)
    values = np.append(edge, outermost)
    spans = values[_SMALLEST_GROUP:] - values[1 : len(values) - _SMALLEST_GROUP + 1]
    for first in np.flatnonzero(np.diff(values)[: len(spans)] > spans / 2):
        bunch = values[first + 1 :]
        lower, upper = np.quantile(bunch, [0.25, 0.75])
        if bunch[0] - values[first] > (upper - lower) / 2 and lower - edge > 2 * (upper - lower):
            fence = max(fence, upper + max(margin, 3 * (upper - lower)))
    return float(fence)
