"""Numbers, lists and names as a reader expects them."""

import math
from collections.abc import Iterable

BLANK = "–"


def _typeset(text: str) -> str:
    """With a real minus sign, and none on a zero."""
    return text.replace("-", "−") if text.strip("-+0.") else text.lstrip("-+")


def number(value: float, digits: int = 3) -> str:
    """`digits` significant digits at least, and every digit before the point: 0.0312, 47.3, 5,050."""
    if math.isnan(value):
        return BLANK
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if value and not 1e-5 <= abs(value) < 1e15:
        return _typeset(f"{value:.{digits}g}")
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(value)))) if value else 0
    text = f"{value:,.{decimals}f}"
    return _typeset(text.rstrip("0").rstrip(".") if decimals else text)


def fixed(value: float, decimals: int = 2, sign: str = "") -> str:
    """For a column of scores, whose points should line up."""
    return _typeset(f"{value:{sign},.{decimals}f}") if abs(value) < 1e9 else number(value)


def percent(share: float) -> str:
    """Never 0% or 100% unless it is exactly so."""
    if math.isnan(share):
        return BLANK
    if 0 < share < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 - 1e-12 else f"{share:.0%}"


def listing(items: Iterable[str], most: int = 8, last: str = "and") -> str:
    """ "a, b and c", or "a, b and 5 more"."""
    listed = list(items)
    if len(listed) > most + 1:
        listed = [*listed[:most], f"{len(listed) - most:,} more"]
    return f"{', '.join(listed[:-1])} {last} {listed[-1]}" if len(listed) > 1 else "".join(listed)


def span(low: str, high: str) -> str:
    """A range of two numbers. A dash beside a minus sign would be misread."""
    return low if low == high else f"{low} to {high}" if low.startswith("−") else f"{low}–{high}"


def grade(value: float, words: dict[float, str], otherwise: str) -> str:
    """The first word whose threshold the value reaches, as it is shown with two decimals."""
    return next((word for least, word in words.items() if round(value, 2) >= least), otherwise)


def sentence(text: str) -> str:
    """For our own words only: a capital would change a column's name."""
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?")) else ".")
