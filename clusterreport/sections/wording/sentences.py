"""Grades and sentences as a reader expects them."""


def grade(value: float, words: dict[float, str], otherwise: str) -> str:
    """The first word whose threshold the value reaches, as it is shown with two decimals."""
    return next((word for least, word in words.items() if round(value, 2) >= least), otherwise)


def capitalised(text: str) -> str:
    """For our own words only: a capital would change a column's name."""
    return text[:1].upper() + text[1:]


def sentence(text: str) -> str:
    return capitalised(text) + ("" if text.endswith((".", "?")) else ".")
