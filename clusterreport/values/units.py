"""Units and currencies: one spelling for each, and the same one in training and new rows."""

import numpy as np

from clusterreport.errors import InputError

DAYS, MINUTES = "days", "min"
CURRENCY_SYMBOLS = ("$", "€", "£", "¥", "₹")  # these stand before the figure
SYMBOLS = (*CURRENCY_SYMBOLS, "%")

_SPELLINGS = {
    "$": ["USD", "US$"],
    "€": ["EUR"],
    "£": ["GBP"],
    "¥": ["JPY", "￥", "円"],
    "₹": ["INR", "Rs", "Rs."],
    "Kč": ["CZK"],
    "zł": ["PLN"],
    "kr": ["kr."],
    "kg": ["Kg", "KG", "kgs"],
    "lb": ["lbs", "Lb", "Lbs", "LB", "LBS"],
    "ml": ["mL"],
    "l": ["L"],
    "s": ["sec", "secs", "second", "seconds"],
    MINUTES: ["mins", "minute", "minutes"],
    "h": ["hr", "hrs", "hour", "hours"],
    DAYS: ["day", "Day", "Days"],
    "weeks": ["week"],
    "months": ["month"],
    "years": ["year", "yr", "yrs"],
    "miles": ["mile", "mi"],
}
_USUAL = {other: usual for usual, others in _SPELLINGS.items() for other in others}
_MEASURES = ("mm", "cm", "m", "km", "mg", "g", "kg", "lb", "ml", "ms", "kW", "kWh", "kcal", "mph", "°C", "°F")
_IN_NAMES = {"usd": "$", "eur": "€", "gbp": "£", "pct": "%", "percent": "%", "kwh": "kWh", "sec": "s"}
_IN_NAMES |= {"secs": "s", "mins": MINUTES, "hrs": "h", "yrs": "years"}


def usual_spelling(unit: str) -> str:
    return _USUAL.get(unit, unit)


def unit_named(word: str, *, in_brackets: bool = False) -> str:
    """The unit that the end of a column's name stands for, if any. Without brackets, "sick days" has none."""
    unit = _IN_NAMES.get(word.lower()) or usual_spelling(word)
    is_plain = unit in (*SYMBOLS, *_MEASURES) or word.lower() in _IN_NAMES
    return unit if is_plain or (in_brackets and unit in _SPELLINGS) else ""


def written_with(number: str, unit: str) -> list[str]:
    """The usual ways to write this number with a unit or currency."""
    spellings = [unit, *_SPELLINGS.get(unit, [])]
    return [text for each in spellings for text in (f"{number} {each}", number + each, each + number)]


def in_trained_unit(column: str, values: np.ndarray, given: str, trained: str, typical: float) -> np.ndarray:
    """New rows' numbers, or a refusal. Bare numbers, on either side, are taken to be in the other's unit.

    `typical` is the size of a training value, or 0 if that is not known.
    """
    if {given, trained} == {"%", ""} and (sizes := np.abs(values[np.isfinite(values) & (values != 0)])).size:
        size = float(np.median(sizes))
        if given and _are_fractions(typical, size, len(sizes)):
            return values / 100
        if trained and _are_fractions(size, typical, len(sizes)):
            return (values * 100).round(12)
    if {given, trained} == {DAYS, MINUTES}:
        return values * 1440 if given == DAYS else values / 1440
    if trained and given and trained != given:
        raise InputError(
            f"Column '{column}' is in {given} in the new rows, but the clusters were built on {trained}. "
            f"Convert it to {trained}."
        )
    if not trained and given in ("K", "M", "B", "m"):
        raise InputError(
            f"Column '{column}' ends in {given} in the new rows, which could be a unit or a multiple, and "
            "had no unit in training. Write it as plain numbers."
        )
    return values


def _are_fractions(bare: float, percent: float, n_rows: int) -> bool:
    """Whether 0.45 stands for 45%, by the sizes on both sides. A few rows may be far from typical."""
    if n_rows >= 10:
        return 0 < 10 * bare < percent
    return 0 < bare * (3 if bare <= 1 else 50) < percent
