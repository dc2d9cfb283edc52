"""Batteries of ratings from 1 to 5 or 7, in which a 0 stands for no answer."""

import numpy as np
import pandas as pd

from clusterreport.values.variables import as_numbers, is_number

_FEWEST_ITEMS = 4
_MOST_ITEMS = 300
_MOST_ZEROS = 0.25
_ROWS_COMPARED = 5000


def zeros_off_the_scale(frame: pd.DataFrame) -> set[str]:
    """The columns in which 0 is no rating."""
    sample = frame[:: 1 + len(frame) // _ROWS_COMPARED]
    numbers = {name: as_numbers(cells) for name, cells in sample.items() if is_number(cells)}
    highest = {name: np.fmax.reduce(values) for name, values in numbers.items()}
    found: set[str] = set()
    for top in (5, 7):
        points = [*range(top + 1), -1]
        names = [name for name in numbers if highest[name] == top]
        items = [name for name in names if np.isin(np.nan_to_num(numbers[name], nan=-1), points).all()]
        # Where other columns go a step higher, these are counts that happen to stop here.
        is_limit = len(items) > 2 * sum(value == top + 1 for value in highest.values())
        if is_limit and _FEWEST_ITEMS <= len(items) <= _MOST_ITEMS:
            answers = np.column_stack([numbers[name] for name in items])
            found.update(items if _zeros_are_gaps(answers) else [])
    return found


def _zeros_are_gaps(answers: np.ndarray) -> bool:
    """A real 0 is given by low scorers, and its count continues the shape of the others."""
    zeros, ones, twos = (np.count_nonzero(answers == point, axis=0) for point in range(3))
    if np.count_nonzero(zeros) < _FEWEST_ITEMS or zeros.sum() > _MOST_ZEROS * answers.size:
        return False
    dips_at_one = np.minimum(zeros, twos) > ones + np.sqrt(ones)
    is_heap_apart = dips_at_one[zeros > 0].mean() >= 0.5
    lowness, error = _lowness_of_zeros(answers)
    if is_heap_apart:
        return lowness < 0.5 + 2 * error
    return lowness < min(0.5, 1 - 4 * error)


def _lowness_of_zeros(answers: np.ndarray) -> tuple[float, float]:
    """By their other answers, 0 if rows with a 0 are average and 1 if like low scorers; and its error."""
    rated = pd.DataFrame(np.where(answers > 0, answers, np.nan))
    correlations = np.nan_to_num(rated.corr(min_periods=20).to_numpy()) * (1 - np.eye(answers.shape[1]))
    correlations[np.abs(correlations) < max(0.2, 4 / np.sqrt(len(answers)))] = 0
    scores = ((rated - rated.mean()) / rated.std()).fillna(0).to_numpy()
    weights = (answers > 0) @ np.abs(correlations)
    is_known = weights > 0
    expected = scores @ correlations / np.where(is_known, weights, 1)
    is_zero, is_low = is_known & (answers == 0), is_known & np.isin(answers, (1, 2))
    if min(is_zero.sum(), is_low.sum()) < 10 or (low := expected[is_low].mean()) >= 0:
        return 0.0, np.inf
    return expected[is_zero].mean() / low, expected[is_zero].std() / -low / np.sqrt(is_zero.any(axis=1).sum())
