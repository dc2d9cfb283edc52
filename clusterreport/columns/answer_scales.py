"""Ordered answers: the points of a column's scale, and the answers that are not on it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from clusterreport.columns.facts import ColumnFacts
from clusterreport.disclosure.control import Disclosure, rare_name
from clusterreport.errors import InputError
from clusterreport.phrases import listed
from clusterreport.reading.metadata import Declared
from clusterreport.values.answer_words import is_off_scale, number_and_words, strengths
from clusterreport.values.bands import are_evident_bands, band_of
from clusterreport.values.labeling import label_text
from clusterreport.values.numbers import like
from clusterreport.values.variables import level_counts, spelling

MOST_ANSWERS = 30
WIDEST_RATING = 10  # from 0 to 10
FEWEST_POINTS = 3
_ROWS_TO_SHOW_EVERY_POINT = 50


@dataclass(frozen=True)
class AnswerScale:
    """`levels` name the `points`, which rise. A point that has no words is named by its number."""

    levels: tuple[str, ...]
    points: tuple[float, ...]
    off: tuple[str, ...] = ()  # answers such as "Don't know"
    top: tuple[float, ...] = ()  # of a rating, its two most favourable points; empty for bands and grades


@dataclass(frozen=True)
class Reading:
    """How a column's answers become numbers."""

    numbers: dict[str, float | None]  # by `answer_key`; None is off the scale
    reason: str
    scale: AnswerScale
    is_private: bool  # whether it needs the name of a level that too few rows hold


def answer_key(answer: str) -> str:
    """The same for all spellings of an answer, and for 8 and 8.0."""
    number, words = number_and_words(answer)
    return spelling(answer) if words or number is None else label_text(number)


def find_scale(
    facts: ColumnFacts,
    declared: Declared,
    disclosure: Disclosure,
    order: Sequence[str] | None = None,
    neighbours: Callable[[], Iterable[Sequence[str]]] = list,
) -> Reading | None:
    """The column's scale, if it has one.

    `order` is not None if --ordinal names the column. `neighbours` gives the answers of every text column.
    """
    is_ordered = order is not None or declared.level == "ordinal"
    if facts.is_number and not (is_ordered or declared.value_labels):
        return None
    is_long = facts.distinct > MOST_ANSWERS + len(order or declared.order)
    is_named_text = order is not None and not facts.is_number
    if not facts.present or (is_long and not is_named_text):
        return None
    column = _Answers(facts, declared, disclosure)
    if order:
        return column.reading(column.in_order(order), "Ordered as in --ordinal", public=order)
    own = [] if declared.value_labels else [answer for answer in declared.order if not is_off_scale(answer)]
    is_worded = any(number_and_words(answer)[1] for answer in own)
    points = column.in_order(own) if is_worded else column.by_number(is_ordered)
    points = points or column.by_words(neighbours)
    are_bands = not points and column.are_bands
    if are_bands or (not points and order is not None):
        points = column.by_amount()
    if len(set(points.values())) < FEWEST_POINTS:
        return None
    if order is not None:
        return column.reading(points, "Named in --ordinal")
    if are_bands:
        return column.reading(points, "Bands of an amount")
    return column.reading(points, "The file marks it as ordered" if is_ordered else "Answers on a scale")


def find_refusals(facts: ColumnFacts, declared: Declared) -> list[str]:
    """The cells of a column of amounts that say "Don't know" or the like, in words or as a labelled code."""
    if facts.is_number:
        return [code for code, label in declared.value_labels.items() if is_off_scale(label)]
    return [
        cell
        for cell in facts.text.filter(like(facts.text, r"^\D+$")).unique().to_pylist()
        if is_off_scale(cell)
    ]


class _Answers:
    """A column's different cells, and those that its file has labels for."""

    def __init__(self, facts: ColumnFacts, declared: Declared, disclosure: Disclosure) -> None:
        self._facts, self._declared, self._disclosure = facts, declared, disclosure
        categories, labels = facts.categories, declared.value_labels
        self._rows = dict(zip(categories.names, level_counts(categories).tolist(), strict=True))
        self._texts = {cell: labels.get(cell, cell) for cell in [*self._rows, *labels]}
        self._words = {cell: number_and_words(text)[1] for cell, text in self._texts.items()}
        self._on = [
            cell for cell in self._texts if not is_off_scale(self._words[cell]) and self._counts(cell)
        ]

    def _counts(self, cell: str) -> bool:
        """A labelled code that no row has may be a missing code."""
        if cell in self._rows or not self._facts.is_number:
            return True
        if (code := number_and_words(cell)[0]) is None:
            return False
        is_missing = any(low <= code <= high for low, high in self._declared.missing_codes)
        is_near = self._facts.ordered[0] - 1 <= code <= self._facts.ordered[-1] + 1
        return not is_missing and (is_near or bool(strengths([self._words[cell]])))

    def in_order(self, order: Sequence[str]) -> dict[str, float]:
        places = {answer_key(answer): float(place) for place, answer in enumerate(order, 1)}
        cells = {answer_key(text): cell for cell, text in self._texts.items()}
        cells |= {answer_key(cell): cell for cell in self._texts}
        points = {cells.get(answer_key(answer), answer): places[answer_key(answer)] for answer in order}
        if others := [self._texts[cell] for cell in self._on if cell in self._rows and cell not in points]:
            raise InputError(
                f"The order that --ordinal gives for '{self._facts.name}' lacks {listed(others)}. "
                "Add each in its place, or name it in --missing."
            )
        return points

    def by_number(self, is_ordered: bool) -> dict[str, float]:
        """Where the answers have codes, or numbers in their text, and these are more than names."""
        found = {cell: number_and_words(cell)[0] for cell in self._on}
        points = {cell: number for cell, number in found.items() if number is not None}
        words = {cell: self._words[cell] for cell in self._on if self._words[cell]}
        meant = strengths(words.values())
        bare = [number for cell, number in points.items() if cell not in words]
        if len(points) < len(found):
            has_worded_ends = meant and len(bare) == len(points) > 1
            return _with_worded_ends(bare, meant) | points if has_worded_ends else {}
        if not points:
            return {}
        low, high = min(points.values()), max(points.values())
        is_short = high - low <= WIDEST_RATING and all(number.is_integer() for number in points.values())
        if meant and len(meant) > 1:
            steps = np.diff([points[cell] for cell in sorted(words, key=lambda cell: meant[words[cell]])])
            is_steady = (steps > 0).all() or (steps < 0).all()
            has_gaps = not bare and self._declared.value_labels and len(set(steps)) > 1
            return points if is_steady and not has_gaps and (is_short or not bare) else {}
        if is_ordered:  # numbers in other text may be amounts, as in "18 to 29"
            is_numbered = len(points) == len(set(points.values())) == high - low + 1
            return points if is_numbered or bare or self._declared.value_labels else {}
        only_ends_are_worded = all(points[cell] in (low, high, (low + high) / 2) for cell in words)
        has_refusals = len(self._on) < len(self._texts)
        is_rating = (meant or len(words) > 1) if words else has_refusals
        return points if is_short and bare and only_ends_are_worded and is_rating else {}

    def by_words(self, neighbours: Callable[[], Iterable[Sequence[str]]]) -> dict[str, float]:
        said = self._words if self._declared.value_labels else self._texts
        meant = strengths(said[cell] for cell in self._on)
        if len(set(meant.values())) < 2:
            return {}
        if not self._declared.value_labels:
            meant = _completed(meant, neighbours(), self._facts.present)
        ranks = {strength: float(rank) for rank, strength in enumerate(sorted(set(meant.values())), 1)}
        cells = {cell: said[cell] for cell in self._on} if self._declared.value_labels else {}
        return {cell: ranks[meant[cells.get(cell, cell)]] for cell in cells or meant}

    @property
    def are_bands(self) -> bool:
        return are_evident_bands(self._texts[cell] for cell in self._on)

    def by_amount(self) -> dict[str, float]:
        """Bands such as "Under 18", "18-29" and "30+"."""
        starts = {cell: band_of(self._texts[cell]) or () for cell in self._on}
        if len(starts) < FEWEST_POINTS:
            return {}
        if () in starts.values() or len(set(starts.values())) < len(starts) or len(starts) > MOST_ANSWERS:
            name = self._facts.name
            raise InputError(
                f"--ordinal names '{name}', but the order of its answers is not evident. Give it in a "
                f"config, lowest first, as ordinal: {{{name}: [first, second, third]}}."
            )
        return {cell: float(rank) for rank, cell in enumerate(sorted(starts, key=starts.__getitem__), 1)}

    def reading(self, points: dict[str, float], reason: str, public: Sequence[str] = ()) -> Reading:
        """A level's own name is hidden if too few rows hold it, unless the options give it."""
        texts = {cell: self._texts.get(cell, cell) for cell in sorted(points, key=points.__getitem__)}
        words = {cell: number_and_words(text)[1] for cell, text in texts.items()}
        rare = [
            cell
            for cell in texts
            if self._disclosure.is_few(self._rows.get(cell, 0))
            and words[cell]
            and not strengths([words[cell]])
            and answer_key(texts[cell]) not in map(answer_key, public)
        ]
        names = texts | {cell: rare_name(number) for number, cell in enumerate(rare, 1)}
        levels = {points[cell]: name for cell, name in reversed(names.items())}
        off = [cell for cell in self._texts if cell not in points and cell not in self._on]
        numbers: dict[str, float | None] = {}
        for cell in [*texts, *off]:
            label = self._texts.get(cell, cell)
            if cell not in rare and number_and_words(label)[1] and (cell in points or is_off_scale(label)):
                numbers[answer_key(label)] = points.get(cell)
            if cell not in points or answer_key(cell) != label_text(points[cell]):
                numbers[answer_key(cell)] = points.get(cell)
        scale = AnswerScale(
            tuple(levels[point] for point in sorted(levels)),
            tuple(sorted(levels)),
            tuple(self._texts[cell] for cell in off if cell in self._rows),
            self._top({points[cell]: words[cell] for cell in texts}),
        )
        return Reading(numbers, reason, scale, bool(rare) and not self._facts.is_number)

    def _top(self, words: dict[float, str]) -> tuple[float, ...]:
        """`words` are by point, which rise."""
        points, said = list(words), [text for text in words.values() if text]
        meant = strengths(said)
        is_rating = meant or len(said) < len(points)
        if not is_rating or not FEWEST_POINTS < len(points) <= WIDEST_RATING + 1:
            return ()
        is_reversed = bool(meant) and meant[said[0]] > meant[said[-1]]
        top = points[:2] if is_reversed else points[-2:]
        return tuple(point for point in top if meant.get(words[point], 1) > 0)


def _with_worded_ends(bare: list[float], meant: dict[str, float]) -> dict[str, float]:
    """The points of the words in "Poor", 2, 3, 4, "Excellent", and of one in the middle."""
    low, high = min(bare) - 1, max(bare) + 1
    ordered = sorted(meant, key=meant.__getitem__)
    if len(ordered) == 1:
        places = [low if meant[ordered[0]] < 0 else high]
    else:
        places = [low, high] if len(ordered) == 2 else [low, (low + high) / 2, high]
    return dict(zip(ordered, places, strict=False))


def _completed(meant: dict[str, float], columns: Iterable[Sequence[str]], rows: int) -> dict[str, float]:
    """With the answers that no row gave here, but that other columns on the same scale show.

    A point between two others is not added if several full columns lack it: theirs is a shorter scale.
    """
    own, found = set(meant.values()), []
    for answers in columns:
        if both := strengths([*meant, *answers]):
            found.append({answer: both[answer] for answer in answers})
    is_shared = sum(set(each.values()) == own for each in found) > 1 and rows >= _ROWS_TO_SHOW_EVERY_POINT
    complete = dict(meant)
    for each in sorted(found, key=lambda each: (len(each), sorted(each))):
        known, theirs = set(complete.values()), set(each.values())
        fills_gaps = any(min(known) < strength < max(known) for strength in theirs - known)
        if theirs > known and not (is_shared and fills_gaps):
            complete |= {answer: strength for answer, strength in each.items() if strength not in known}
    return complete
