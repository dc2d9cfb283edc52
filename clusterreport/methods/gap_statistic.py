"""The gap statistic (Tibshirani, Walther and Hastie 2001), for choosing k in k-means."""

import numpy as np

from clusterreport.geometry.chance import generator, random_rows
from clusterreport.geometry.components import principal_components
from clusterreport.geometry.metrics import euclidean
from clusterreport.methods.centroid import kmeans_centres
from clusterreport.methods.fit import Fit

ROWS = 500
_REFERENCES = 10
_STARTS = 2


def add_gap_statistic(fits: list[Fit], points: np.ndarray, ks: list[int], seed: int) -> None:
    for fit, gap, error in zip(fits, *gap_statistic(points, ks, seed), strict=True):
        fit.details |= {"gap_statistic": gap, "gap_error": error}


def gap_statistic(points: np.ndarray, ks: list[int], seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Gap(k) and its standard error, against uniform draws from the box of the principal axes."""
    sample = points[random_rows(len(points), ROWS, seed)]
    rotated, spreads = principal_components(sample)
    boxes = generator(seed).uniform(
        rotated.min(axis=0), rotated.max(axis=0), size=(_REFERENCES, *rotated.shape)
    )
    errors = np.array([[_squared_error(rows, k, seed) for k in ks] for rows in (rotated, *boxes)])
    exact = errors[0] <= 1e-20 * spreads[0] ** 2
    observed, expected = np.log(np.where(exact, np.nan, errors[0])), np.log(errors[1:])
    return expected.mean(axis=0) - observed, expected.std(axis=0) * np.sqrt(1 + 1 / _REFERENCES)


def _squared_error(points: np.ndarray, k: int, seed: int) -> float:
    return float(np.square(euclidean(kmeans_centres(points, k, seed, _STARTS), points).min(axis=0)).sum())
