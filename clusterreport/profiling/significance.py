"""Does a cluster differ from the other rows by more than chance? Each side counts as its effective rows."""

import numpy as np
from scipy.special import ndtr
from scipy.stats import ttest_ind_from_stats

ALPHA = 0.05
# Below these, the approximations give too many findings.
_FEWEST_FOR_A_MEAN, _FEWEST_EXPECTED = 10, 5


def _sides(sums: np.ndarray) -> np.ndarray:
    """Sums by cluster, and beside them the sums over the other clusters."""
    return np.array([sums, sums.sum(axis=0) - sums])


@np.errstate(divide="ignore", invalid="ignore")
def of_means(weight: np.ndarray, squared: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Two-sided p-values, from each cluster's sums of w, w², w·x and w·x².

    Each is the larger of Welch's and Student's. Welch's alone errs where a small cluster happens to miss a
    long tail, and Student's alone where the variances differ.
    """
    weight = _sides(weight)
    rows, means = weight**2 / _sides(squared), _sides(first) / weight
    sds = np.sqrt(np.maximum(_sides(second) / weight - means**2, 0) * rows / (rows - 1))
    own, others = zip(means, sds, rows, strict=True)
    p = np.maximum(*(ttest_ind_from_stats(*own, *others, equal_var=each).pvalue for each in (False, True)))
    return np.where(rows.min(axis=0) >= _FEWEST_FOR_A_MEAN, p, np.nan)


@np.errstate(divide="ignore", invalid="ignore")
def of_shares(weight: np.ndarray, squared: np.ndarray, hits: np.ndarray) -> np.ndarray:
    """The pooled z-test's two-sided p-values, from each cluster's sums of w, of w², and of its hits' w."""
    weight = _sides(weight)
    rows, shares = weight**2 / _sides(squared), _sides(hits) / weight
    pooled = (rows * shares).sum(axis=0) / rows.sum(axis=0)
    z = np.abs(shares[0] - shares[1]) / np.sqrt(pooled * (1 - pooled) * (1 / rows).sum(axis=0))
    expected = rows.min(axis=0) * np.minimum(pooled, 1 - pooled)
    return np.where(expected >= _FEWEST_EXPECTED, 2 * ndtr(-z), np.nan)


def holm(p: np.ndarray) -> np.ndarray:
    """Corrected for the number of tests, so that ALPHA bounds the chance of any false finding."""
    tested = np.flatnonzero(~np.isnan(p.ravel()))
    order = tested[np.argsort(p.ravel()[tested], kind="stable")]
    corrected = np.full(p.size, np.nan)
    corrected[order] = np.maximum.accumulate(p.ravel()[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1).reshape(p.shape)
