"""Codes that stand for "no value", such as -999: those that the user declares, and those that are evident."""

from collections.abc import Iterator, Sequence
from itertools import filterfalse

import numpy as np
import pandas as pd

from clusterreport.columns.answer_scales import MOST_ANSWERS, WIDEST_RATING
from clusterreport.columns.facts import ColumnFacts
from clusterreport.columns.rating_batteries import zeros_off_the_scale
from clusterreport.decisions import Decision
from clusterreport.options import Options
from clusterreport.phrases import listing
from clusterreport.reading.table import Table
from clusterreport.values.answer_words import is_off_scale, number_and_words, strengths
from clusterreport.values.labeling import label_text
from clusterreport.values.names import by_column, fold, matching
from clusterreport.values.numbers import is_padded, parse_numbers
from clusterreport.values.variables import TEXT, as_numbers, as_text, is_number

_NINES = [10**digits - 1 for digits in range(2, 10)]
_PLAIN = {*_NINES, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99, 99999.9}  # a single one can be evident
_OTHERS = {nines - less for nines in _NINES for less in (1, 2, 3)} | {66, 77, 88, 666, 777, 888, 7777, 8888}
_CODES = {*_PLAIN, *_OTHERS, 7, 8, 9}
_CODES |= {-code for code in _CODES} | {-1, -2, -3, -4, -5, -6, -999.25, -32768}
_AS_SINGLE = {float(np.float32(code)): code for code in _CODES if code % 1}
_HEAP = 3  # rows
_FEWEST_OTHERS = 10
# How far a positive code lies from the other values, as a multiple of their range.
_FAR, _FAR_FROM_PRICES = 3, 30
_EDGE = 8  # the different values at one end that show how closely values follow each other there


class MissingCodes:
    """The codes of one table, gathered column by column."""

    def __init__(self, table: Table, options: Options) -> None:
        self._declared = declared_codes(options, table.frame.columns)
        self._declared |= {name: [] for name, about in table.declared.items() if about.origin}
        self._decimal = table.decimal
        self._unanswered = zeros_off_the_scale(table.frame)
        self._guessed: dict[str, list[str]] = {}
        self._ranges: dict[str, tuple[float, float]] = {}  # of the columns in which codes were sought
        self._emptied: set[str] = set()
        self._refusals: dict[str, list[str]] = {}

    def emptied(self, facts: ColumnFacts, *, guess: bool) -> pd.Series:
        """The column without its declared codes or, if it has none and `guess`, without the evident ones."""
        name = facts.name
        is_guessed = guess and name not in self._declared and facts.present > 0
        codes = self._declared.get(name, [])
        if is_guessed and facts.is_number:
            codes = evident_codes(facts.ordered) + (["0"] if name in self._unanswered else [])
        elif is_guessed:
            codes = _codes_among_words(facts)
        cells = without_codes(facts.cells, codes, None if facts.as_typed else self._decimal)
        if cells is not facts.cells:
            self._emptied.add(name)
        if is_guessed:
            self._guessed[name] = list(dict.fromkeys([*self._guessed.get(name, []), *codes]))
        if is_guessed and is_number(cells):
            values = as_numbers(cells)
            self._ranges[name] = np.nanmin(values), np.nanmax(values)
        return cells

    def without_refusals(self, facts: ColumnFacts, refusals: list[str]) -> pd.Series:
        """Amounts without these answers, if numbers are all that is left."""
        cells = without_codes(facts.cells, refusals, self._decimal)
        if not is_number(cells):
            return facts.cells
        self._refusals[facts.name] = refusals
        return cells

    def for_new_rows(self, columns: Sequence[str]) -> dict[str, list[str]]:
        """Each column's codes, with those of other columns that could not be values of it."""
        found = {code for name in columns for code in self._guessed.get(name, [])}
        codes = {name: self._guessed.get(name) or self._declared.get(name, []) for name in columns}
        for name in self._ranges.keys() & codes.keys():
            far = {code for code in found if _is_far_outside(float(code), *self._ranges[name])}
            codes[name] = sorted({*self._guessed[name], *far}, key=float)
        codes = {name: [*each, *self._refusals.get(name, [])] for name, each in codes.items()}
        return {name: each for name, each in codes.items() if each}

    def decisions(self, columns: Sequence[str]) -> Iterator[Decision]:
        """What was read as missing in these columns."""
        for name in columns:
            if name in self._refusals:
                yield refusals_in(name)
            if name in self._emptied and name in self._guessed:
                codes = f"{listing(self._guessed[name])}, a code for no answer"
                yield Decision("Read as missing", codes, "--missing", [name], "value")
            elif name in self._emptied:
                codes = listing(self._declared[name])
                yield Decision("Read as missing, as asked", codes, "--missing", [name])


def refusals_in(name: str) -> Decision:
    return Decision("Read as missing", "answers such as “Don't know”", "--categorical", [name], "value")


def declared_codes(options: Options, columns: Sequence[str]) -> dict[str, list[str]]:
    """The codes of each column that --missing covers. A column's own name outranks a glob."""
    if options.missing is None:
        return {}
    if isinstance(options.missing, list):
        return dict.fromkeys(columns, options.missing)
    return by_column(options.missing, columns)


def code_numbers(codes: Sequence[str]) -> list[float]:
    """The codes that are numbers, each also in single precision, which holds -999.9 only nearly."""
    numbers = pd.to_numeric(pd.Series(codes), errors="coerce").dropna().to_numpy(float)
    return sorted({*numbers.tolist(), *numbers.astype(np.float32).tolist()})


def without_codes(cells: pd.Series, codes: Sequence[str], decimal: str | None = None) -> pd.Series:
    """The column with these codes emptied. With `decimal`, text that is then all numbers becomes numbers."""
    if not codes:
        return cells
    numbers = code_numbers(codes)
    if is_number(cells):
        values = as_numbers(cells)
        is_code = np.isin(values, numbers)
        return pd.Series(np.where(is_code, np.nan, values), name=cells.name) if is_code.any() else cells
    text = pd.Series(as_text(cells), dtype=TEXT, name=cells.name)
    levels = pd.Series(text.dropna().unique())
    as_number = pd.to_numeric(levels.str.replace(",", "."), errors="coerce")
    found = levels[levels.map(fold).isin([fold(code) for code in codes]) | as_number.isin(numbers)]
    if found.empty:
        return cells
    text = text.mask(text.isin(found))
    if decimal is None or is_padded(rest := as_text(text)):
        return text
    parsed = parse_numbers(rest, decimal)
    return text if parsed.stray.any() else pd.Series(parsed.values, name=cells.name)


def evident_codes(ordered: np.ndarray) -> list[str]:
    """The usual codes that stand at an end of these sorted numbers, set apart from all the others."""
    found: list[float] = []
    for side in (-1, 1, -1):
        if len(ordered) and float(ordered[0 if side < 0 else -1]) in _CODES | _AS_SINGLE.keys():
            values, counts = np.unique(ordered.astype(float), return_counts=True)
            values = np.array([_AS_SINGLE.get(value, value) for value in values.tolist()])
            if count := _codes_at_end(values[::side], counts[::side]):
                found += values[::side][-count:].tolist()
                ordered = ordered[::side][: -counts[::side][-count:].sum()][::side]
    return [label_text(code) for code in sorted(found)]


def _codes_among_words(facts: ColumnFacts) -> list[str]:
    """A -99 among answers in words, and a 99 too if those are on a scale."""
    if facts.distinct > MOST_ANSWERS:
        return []
    parts = {answer: number_and_words(answer) for answer in facts.categories.names}
    bare = {answer: number for answer, (number, words) in parts.items() if number is not None and not words}
    codes = {answer: number for answer, number in bare.items() if number in _CODES and abs(number) >= 77}
    if any(abs(bare[answer]) > WIDEST_RATING for answer in bare.keys() - codes.keys()):
        return []
    said = [words for _, words in parts.values() if words]
    return [code for code in codes if codes[code] < 0 or strengths(filterfalse(is_off_scale, said))]


def _is_far_outside(value: float, low: float, high: float) -> bool:
    return abs(value) > 9 and (value < 0 <= low or max(low - value, value - high) > _FAR * (high - low))


def _codes_at_end(values: np.ndarray, counts: np.ndarray) -> int:
    """How many of the last values are codes. The values are all different, and sorted either way."""
    while len(values) > 3 and values[0] in _CODES and values[0] * values[-1] < 0 and abs(values[0]) >= 77:
        values, counts = values[1:], counts[1:]  # a code at the other end is no part of the range
    run = 0
    while run < len(values) - 2 and values[-1 - run] in _CODES:
        run += 1
    apart = (n for n in range(run, 0, -1) if _is_apart(values[-n:], counts[-n:], values[:-n], counts[:-n]))
    return next(apart, 0)


def _is_apart(codes: np.ndarray, counts: np.ndarray, rest: np.ndarray, rest_counts: np.ndarray) -> bool:
    """Whether `codes` cannot be values like the `rest`. Both run from the other end towards this one."""
    rows, others = counts.sum(), rest_counts.sum()
    gap, extent = abs(codes[0] - rest[-1]), abs(rest[-1] - rest[0])
    is_heap = counts[0] >= _HEAP or rows >= _HEAP * len(codes)
    is_scale = rest[0] in (0, 1) and (np.diff(rest) == 1).all()
    if others < _FEWEST_OTHERS:
        return abs(codes[0]) in _PLAIN and gap > _FEWEST_OTHERS * extent
    if codes.max() < 0 <= rest.min():
        continues_below_zero = codes[0] > -7 and rest[-1] == 0
        if continues_below_zero or np.isin(rest, -codes).all():  # or a scale such as -2, -1, 1, 2
            return False
        edge = rest[-_EDGE:]
        steps = gap / np.median(np.abs(np.diff(edge)))
        return codes[0] <= -77 or (steps >= 2 and is_heap) or (steps >= 10 and gap > 2 * np.ptp(edge))
    if abs(codes[0]) < 10:
        is_closed_question = is_scale and (rest[0] == 1 or rest[-1] == 1) and rest_counts[-1] >= _HEAP
        return bool(is_closed_question and codes[-1] >= 9 and gap >= 2 and _HEAP <= rows <= others / 9)
    if abs(codes[0]) not in _PLAIN and not is_heap and len(codes) == 1:
        return False
    is_price_list = _end_in_nines(rest) >= 0.5 or (len(rest) <= _EDGE and not is_scale)
    if is_price_list:
        return bool(gap > _FAR_FROM_PRICES * extent)
    is_whole = (rest == np.rint(rest)).all()
    return bool(gap > _FAR * extent or (gap > extent and is_heap and is_whole))


def _end_in_nines(values: np.ndarray) -> float:
    cents = np.rint(np.abs(values) * 100)
    return float(((cents % 1000 == 900) | (cents % 100 == 99)).mean())


def known_numbers(cells: pd.Series, options: Options) -> np.ndarray:
    """For a first look at a numeric column: its values, with NaN for the codes that it will lose."""
    values, name = as_numbers(cells), str(cells.name)
    if isinstance(options.missing, dict):
        own = {key: codes for key, codes in options.missing.items() if matching([key], [name], strict=False)}
        declared = by_column(own, [name]).get(name)
    else:
        declared = options.missing
    codes = evident_codes(np.sort(values[~np.isnan(values)])) if declared is None else declared
    return as_numbers(without_codes(pd.Series(values), codes)) if codes else values
