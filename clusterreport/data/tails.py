"""Telling a long tail from a detached group and from a few wild values. Every input is sorted."""

import numpy as np

_FEWEST_ROWS = 20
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


def median(ordered: np.ndarray) -> float:
    return float(ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2


def _skew(values: np.ndarray) -> float:
    mean, sd = mean_and_sd(values)
    scores = (values - mean) / (sd or 1)
    return float((scores * scores * scores).sum()) / len(values)


def log_unit(ordered: np.ndarray) -> float | None:
    """The median nonzero value, if the column has a long continuous tail that log1p(x / it) should tame.

    A detached minority causes skew too, and a log would erase it. So the skew must remain without the
    top sixth of the values, and the tail must have no second peak.
    """
    if ordered[0] < 0 or count_distinct(ordered) <= 10 or _skew(ordered) <= 1:
        return None
    positive = ordered[ordered.searchsorted(0, side="right") :]
    if _skew(positive[: len(positive) * 5 // 6]) <= 0 or _has_detached_group(positive):
        return None
    return median(positive)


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


def ordinary_range(ordered: np.ndarray) -> tuple[int, int]:
    """The positions of the first and last values that are not wild.

    Wild values are too few to be a group, and lie over 3 standard deviations beyond all the others.
    """
    n = len(ordered)
    few = max(1, min(9, n // 200), n // 1000)
    core = ordered[few:-few]
    if n < _FEWEST_ROWS or core[0] == core[-1]:
        return 0, n - 1
    margin = 3 * mean_and_sd(core)[1]
    first, end = ordered.searchsorted(core[0] - margin), ordered.searchsorted(core[-1] + margin, "right")
    return int(first), int(end) - 1
