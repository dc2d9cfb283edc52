"""Bands of an amount, in figures or words: "18-29", "Between 2 and 3 hours" or "More than a year"."""

import math
import re
from collections.abc import Iterable
from itertools import pairwise

_AMOUNT = re.compile(r"(?i)((?<![\w.])(?<!\d )(?<!\d\W )-)?(\d[\d,]*\.?\d*)\s?([km]\b)?")
_DAYS = {"minute": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7, "month": 365 / 12, "year": 365}
_COUNTS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_IN_WORDS = {word: str(count) for count, word in enumerate(_COUNTS)} | {"once": "1", "twice": "2"}
_WORD = re.compile(rf"\b({'|'.join(_IN_WORDS)})\b|(?:(?<=than )|(?<=under )|(?<=over ))an?\b")
_NOTHING = re.compile(r"none|never|no \w+|not at all")
_BELOW = re.compile(r"\b(under|below|less|fewer|younger|up to)\b|[<≤]")
_ABOVE = re.compile(r"\b(over|above|more|older|greater|longer|plus|at least|and up)\b|[>≥+]")
_RANGE = re.compile(r"\d\D*?([-–—]|\b(to|and)\b)\D*\d|^[(\[].*,.*[)\]]$")
_LARGEST_GAP = 0.1  # between two bands, as a share of the amount there, if it is over 1


def band_of(answer: str) -> tuple[float, float] | None:
    """Its ends, which are infinite if it is open, and equal for a single amount. Times are in days."""
    text = _WORD.sub(lambda found: _IN_WORDS.get(found[0], "1"), answer.lower().strip())
    if _NOTHING.fullmatch(text):
        return -math.inf, -math.inf
    if text[:1] in "([":  # an interval, as R and pandas write it
        text = text.replace(",", ", ")
    found = list(_AMOUNT.finditer(text))
    if not found:
        return None
    ends = [_amount(text, each, found[-1]) for each in found]
    if len(ends) > 1 and _RANGE.search(text):
        return ends[0], ends[1]
    if _BELOW.search(text):
        return -math.inf, ends[0]
    return ends[0], math.inf if _ABOVE.search(text) else ends[0]


def _amount(text: str, found: re.Match[str], last: re.Match[str]) -> float:
    """In "10-20k", the last number's power is also the first one's."""
    sign, digits, power = found.groups("")
    amount = float(sign + digits.replace(",", ""))
    if not power and amount < float(last[2].replace(",", "")):
        power = last[3] or ""
    amount *= {"": 1, "k": 1e3, "m": 1e6}[power]
    period = re.search("|".join(_DAYS), text[found.end(2) :])
    if not period:
        return amount
    is_rate = re.search(rf"\b(a|per|each|every) {period[0]}", text[found.end(2) :])  # 2 times a week
    return amount / _DAYS[period[0]] if is_rate else amount * _DAYS[period[0]]


def are_evident_bands(answers: Iterable[str]) -> bool:
    """Whether all are bands, at least two of them with a width, and each starts where another ends."""
    found = list(map(band_of, answers))
    bands = sorted(band for band in found if band and band[0] <= band[1])
    if len(set(bands)) < len(found) or sum(low < high for low, high in bands) < 2:
        return False
    gaps = [(end, start - end) for (_, end), (start, _) in pairwise(bands) if end > -math.inf]
    adjoining = sum(gap <= max(1, _LARGEST_GAP * abs(end)) or _is_next_unit(gap) for end, gap in gaps)
    return all(gap >= -1e-9 for _, gap in gaps) and 2 * adjoining > len(gaps)


def _is_next_unit(gap: float) -> bool:
    return any(math.isclose(gap, days) for days in _DAYS.values())
