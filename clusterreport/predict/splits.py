"""Dividing rows so that those of one case, such as a patient who was measured often, stay together."""

import numpy as np
import pandas as pd

from clusterreport.geometry.random import generator
from clusterreport.preparation.dataset import Dataset

FOLDS = 5
HOLDOUT_SHARE = 0.25


def cases_of(data: Dataset) -> np.ndarray:
    """A code from 0 for each row of the table, shared by the rows of one entity."""
    codes = np.arange(data.n_rows)
    if data.entities is not None:
        codes[data.rows] = data.n_rows + data.entities
    return pd.factorize(codes)[0]


def split(cases: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Training and holdout rows, each in random order. No measurement has a say."""
    count = cases.max() + 1
    places = np.argsort(generator(seed).permutation(count))[cases]
    order = generator(seed).permutation(len(cases))
    is_held = places[order] < round(HOLDOUT_SHARE * count)
    return order[~is_held], order[is_held]


def folds_of(cases: np.ndarray) -> np.ndarray:
    return pd.factorize(cases)[0] % FOLDS


def totals_by_case(values: np.ndarray, cases: np.ndarray) -> np.ndarray:
    return np.bincount(pd.factorize(cases)[0], values)


def standard_error(values: np.ndarray, cases: np.ndarray) -> float:
    """Of their mean, where only different cases are independent."""
    totals = totals_by_case(values - values.mean(), cases)
    return float(totals.std(ddof=1) * np.sqrt(len(totals)) / len(values))
