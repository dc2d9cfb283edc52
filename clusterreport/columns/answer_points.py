"""Cells as points on a scale that is known, among them answers that training did not show."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from clusterreport.columns.answer_scales import FEWEST_POINTS, Reading, answer_key
from clusterreport.columns.facts import ColumnFacts
from clusterreport.reading.metadata import Declared
from clusterreport.values.answer_words import is_off_scale, number_and_words, strengths
from clusterreport.values.labeling import Labeling, label_text
from clusterreport.values.variables import renamed


def _points_of(answers: Iterable[str], numbers: Mapping[str, float | None]) -> dict[str, float]:
    """The number for each of these answers that has one under a reading, or NaN if it is off the scale.

    An answer of the same scale that training did not show lies between its neighbours, or a step beyond.
    """
    known = {number_and_words(key)[1]: point for key, point in numbers.items() if point is not None}
    known.pop("", None)
    found: dict[str, float | None] = {}
    for answer in answers:
        key = answer_key(answer)
        number, words = number_and_words(key)
        if key in numbers:
            found[answer] = numbers[key]
        elif is_off_scale(words) or (words in known and (number is None or strengths([words]))):
            found[answer] = known.get(words)
        elif words and known and (meant := strengths([*known, words])):
            found[answer] = number if number is not None else _between(meant, known, meant[words])
    return {answer: np.nan if point is None else point for answer, point in found.items()}


def _between(meant: Mapping[str, float], known: Mapping[str, float], strength: float) -> float:
    places, points = zip(*sorted((meant[words], point) for words, point in known.items()), strict=True)
    step = 1 if points[-1] >= points[0] else -1
    if strength not in places and places[0] < strength < places[-1]:
        after = int(np.searchsorted(places, strength))
        return (points[after - 1] + points[after]) / 2
    return float(np.interp(strength, places, points, left=points[0] - step, right=points[-1] + step))


def as_points(column: pd.Series, numbers: Mapping[str, float | None]) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's number under a reading, and whether the reading has one for it."""
    codes, cells = pd.factorize(column)
    texts = [label_text(cell) for cell in cells]
    found = _points_of(texts, numbers)
    points = np.array([*(found.get(text, np.nan) for text in texts), np.nan])
    return points[codes], np.array([*(text in found for text in texts), False])[codes]


def lies_off(values: np.ndarray, numbers: Mapping[str, float | None]) -> np.ndarray:
    """Which values cannot be points of a scale that is given in words."""
    points = {point for point in numbers.values() if point is not None}
    if len(points) < FEWEST_POINTS:
        return np.zeros(len(values), dtype=bool)
    return (values < min(points) - 1) | (values > max(points) + 1)


def as_scaled(facts: ColumnFacts, reading: Reading) -> pd.Series:
    """The points of the column that the reading was made from. A bare number is its own point."""
    points, is_read = as_points(facts.cells, reading.numbers)
    codes, names = facts.categories.codes, facts.categories.names
    own = np.array([*(number_and_words(name)[0] for name in names), None], dtype=float)
    return pd.Series(np.where(is_read, points, own[codes]))


def off_scale_answers(facts: ColumnFacts, declared: Declared) -> Labeling:
    """Who gave which answer that is not on the scale."""
    texts = [declared.value_labels.get(cell, cell) for cell in facts.categories.names]
    return renamed(facts.categories, [t if is_off_scale(number_and_words(t)[1]) else "" for t in texts])
