"""Values of a column, made coarse enough to tell nothing about any one row."""

import math
from collections.abc import Iterator
from itertools import count, islice

import numpy as np

from clusterreport.disclosure.floor import FEWEST_ROWS, rows_with

_STEPS_TRIED = 4


def reach(value: float, ordered: np.ndarray) -> float:
    """How far from `value` one must go to meet enough of a column's sorted values."""
    place = ordered.searchsorted(value)
    distances = np.sort(np.abs(ordered[max(0, place - FEWEST_ROWS) : place + FEWEST_ROWS] - value))
    return float(distances[:FEWEST_ROWS][-1])


def discreet(value: float, ordered: np.ndarray) -> float:
    """A quantile or threshold, rounded to a step within which enough of the column's sorted values lie.

    It stays as it is if enough rows share it, or share the values on both sides of it.
    """
    if not math.isfinite(value):
        return value
    above = min(int(ordered.searchsorted(value)), len(ordered) - 1)
    below = max(int(ordered.searchsorted(value, "right")) - 1, 0)
    if not (reach(ordered[above], ordered) or reach(ordered[below], ordered)):
        return float(value)
    steps = islice(_round_steps(reach(value, ordered)), _STEPS_TRIED)
    options = [float(f"{round(value / step) * step:.15g}") for step in steps]
    is_one_rows = rows_with(ordered, value) == 1
    # A value that several steps leave as it is cannot be told from a rounded one.
    return next((option for option in options if not (is_one_rows and option == value)), options[0])


def _round_steps(least: float) -> Iterator[float]:
    """1, 2 and 5 times the powers of ten, from `least` up."""
    steps = (lead * 10.0**power for power in count(math.floor(math.log10(least))) for lead in (1, 2, 5))
    return (step for step in steps if step >= least * (1 - 1e-9))


def inner_range(ordered: np.ndarray, low: float, high: float) -> tuple[float, float]:
    """The range narrowed, if need be, so that enough rows lie at or beyond each end."""
    return max(low, ordered[:FEWEST_ROWS][-1]), min(high, ordered[-FEWEST_ROWS:][0])
