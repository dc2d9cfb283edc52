"""Ranges, grades and sentences as a reader expects them."""

from clusterreport.exhibits.formats import Number
from clusterreport.exhibits.text import Text, join


def span(low: Number, high: Number) -> Text:
    """A range of two numbers. A dash beside a minus sign would be misread."""
    return low if str(low) == str(high) else join(low, " to " if low.value < 0 else "–", high)


def grade(value: float, words: dict[float, str], otherwise: str) -> str:
    """The first word whose threshold the value reaches, as it is shown with two decimals."""
    return next((word for least, word in words.items() if round(value, 2) >= least), otherwise)


def capitalised(text: str) -> str:
    """For our own words only: a capital would change a column's name."""
    return text[:1].upper() + text[1:]


def sentence(text: str) -> str:
    return capitalised(text) + ("" if text.endswith((".", "?")) else ".")
