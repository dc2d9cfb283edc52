"""Text cells in SQL. A database cannot fold text as Python does, so the likely spellings are listed."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import TypeVar
from unicodedata import normalize

from sqlglot import exp

from clusterreport.sql.terms import Name, Term, among, call, replaced, term

Meaning = TypeVar("Meaning")

_SPACES = "\t\n\r\u00a0"
_HALVINGS = 3  # of a run of spaces, so up to 8 become one
_TRUTHS = {0.0: "false", 1.0: "true"}


def key_of(text: Term) -> exp.Expr:
    """In lower case, and with single spaces."""
    swaps: list[Term] = [*(exp.Chr(expressions=[term(ord(space))]) for space in _SPACES), *["  "] * _HALVINGS]
    for old in swaps:
        text = replaced(text, old, " ")
    return call(exp.Lower, call(exp.Trim, text))


def keys_of(text: str) -> set[str]:
    """What `key_of` gives, in databases that know the case of all letters and in those that know A to Z."""
    text = re.sub(f"[ {_SPACES}]+", " ", text).strip(" ")
    by_letter = "".join(letter.lower()[0] for letter in text)
    return {text.lower(), by_letter, text.encode().lower().decode()}


def spellings_of(text: str) -> set[str]:
    """The text in other letter cases and Unicode forms, with and without a full stop, and as a number."""
    found = {text, text.lower(), text.upper(), text.title(), text.capitalize(), text.casefold()}
    found |= {normalize(form, each) for each in found for form in ("NFC", "NFD")}
    with suppress(ValueError):
        number = float({"true": 1, "false": 0}.get(text.lower(), text))
        if math.isfinite(number):
            written = {repr(number), *(format(number, style) for style in (".0f", "02.0f", ".1f", ".2f"))}
            return {text, _TRUTHS.get(number, text), *(each for each in written if float(each) == number)}
    return found | {each.removesuffix(".") if each.endswith(".") else f"{each}." for each in found}


def with_keys(texts: Iterable[str]) -> list[str]:
    """These texts and their keys. No database can hold a null character."""
    return sorted({each for text in texts if "\0" not in text for each in (text, *keys_of(text))})


def branches(text: Name, key: Name, meanings: Mapping[str, Meaning]) -> list[tuple[Term, Meaning]]:
    """A test for each meaning. `meanings` has keys too; text is compared only where its key would mislead."""
    by_text, by_key = defaultdict(list), defaultdict(list)
    for spelling, meaning in meanings.items():
        if spelling in keys_of(spelling):
            by_key[meaning].append(spelling)
        if any(meanings.get(each, meaning) != meaning for each in keys_of(spelling)):
            by_text[meaning].append(spelling)
    groups = (text, by_text), (key, by_key)
    return [(among(name, listed), meaning) for name, group in groups for meaning, listed in group.items()]
