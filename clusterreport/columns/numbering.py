"""Whether numbers were given out as IDs or codes, and not measured. A column's name alone never says so."""

import numpy as np

from clusterreport.values.numbers import EXACT_INTEGERS

_FEWEST_VALUES = 8  # in which a pattern can show
_SHORTEST_RATING, _LONGEST_RATING = 5, 11  # points
_LONG = 1000
_FEWEST_TO_LOOK_EVEN = 100  # rows; among fewer, a bell can look flat
_BINS = 10
_UNEVEN = 27.9  # chi-squared on 9 degrees of freedom, at p = 0.001


def is_numbering(numbers: np.ndarray) -> bool:
    """`numbers` are in the order of the rows. Ratings, counts and amounts show none of these signs."""
    numbers = numbers[numbers == numbers]
    values, counts = np.unique(numbers, return_counts=True)
    if len(values) < 2 or values[0] < 0 or (values != np.rint(values)).any():
        return False
    if values[0] == 1 and values[-1] == len(values) < _SHORTEST_RATING:
        return True
    if is_in_order(numbers):
        return True
    if len(values) >= _FEWEST_VALUES and _recur_equally(values, counts):
        return True
    if len(values) <= _LONGEST_RATING:
        return False
    are_enough = len(numbers) >= _FEWEST_TO_LOOK_EVEN or values[0] >= EXACT_INTEGERS  # no amount is so long
    could_be_drawn = are_enough and (values[0] == 1 or values[-1] >= _LONG)
    return (could_be_drawn and is_evenly_spread(numbers)) or _recur_erratically(values, counts)


def is_in_order(numbers: np.ndarray) -> bool:
    """Whether they rise down the table, or else keep equal values together."""
    numbers = numbers[numbers == numbers]
    steps = np.diff(numbers)
    changes = steps[steps != 0]
    rises = len(changes) >= _FEWEST_VALUES and np.mean(changes > 0) >= 0.9
    changes_by_chance = np.count_nonzero(numbers != np.random.default_rng(0).permutation(numbers))
    return bool(rises or len(changes) + _FEWEST_VALUES < changes_by_chance / 2)


def is_evenly_spread(numbers: np.ndarray) -> bool:
    """Measurements thin out towards an end, or fall into groups."""
    numbers = numbers[numbers == numbers]
    shares = np.histogram(numbers, _BINS)[0] / len(numbers)
    # Rows that share an ID are not independent, and among many even a slight slope is significant.
    cases = min(len(numbers), 3 * len(np.unique(numbers)), 200)
    has_tails = np.ptp(numbers) > numbers.std() * (12**0.5 + 3 / cases**0.5)
    return bool(not has_tails and cases * _BINS * np.square(shares - 1 / _BINS).sum() < _UNEVEN)


def _recur_equally(values: np.ndarray, counts: np.ndarray) -> bool:
    """Each as often as the others. If that is once, they must lie so close that chance would give ties."""
    steps = np.diff(values)
    has_neighbours = np.count_nonzero(steps == steps.min()) >= 20
    return bool(counts.min() == counts.max() and (counts[0] > 1 or has_neighbours))


def _recur_erratically(values: np.ndarray, counts: np.ndarray) -> bool:
    """A measured value is about as common as the next possible one. A postcode is not."""
    if values[-1] >= 2**53:
        return False
    steps = np.diff(values).astype(np.int64)
    following = np.where(steps == np.gcd.reduce(steps), counts[1:], 0)
    own = counts[:-1]
    differ = np.maximum(own, following) >= 3 * np.minimum(own, following) + 3
    return bool(differ.mean() > 0.3)
