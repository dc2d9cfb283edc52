"""Grades and sentences as a reader expects them."""

import re


def grade(value: float, words: dict[float, str], otherwise: str) -> str:
    """The first word whose threshold the value reaches, as it is shown with two decimals."""
    return next((word for least, word in words.items() if round(value, 2) >= least), otherwise)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def starting(phrase: str) -> str:
    """With a capital, unless it starts with a code such as x1 or pH."""
    return capitalised(phrase) if re.match(r"(no|[^\W\d_A-Z]{3,})\b", phrase) else phrase


def in_lower_case(label: str) -> str:
    """Without the capitals of a heading. Those of "Sales in France", "Mg" and "GDP" stay."""
    words = re.findall(r"[^\W\d]{4,}", label.partition("(")[0])
    start = r"(?<![^ ])" if all(word[0].isupper() for word in words) else "^"
    pattern = start + r"[A-Z][a-z]{2,}\b"
    pattern += r"|^An?(?= [a-z]+ [a-z])"
    return re.sub(pattern, lambda found: found[0].lower(), label)


def sentence(text: str) -> str:
    return capitalised(text) + ("" if text.endswith((".", "?")) else ".")
