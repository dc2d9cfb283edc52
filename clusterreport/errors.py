"""The two ways in which work stops without a fault in the program."""

import os
from collections.abc import Iterable
from difflib import get_close_matches

_MOST_CHOICES_LISTED = 15


class InputError(ValueError):
    """Bad data or options. The message names the cause and the remedy."""


class Undefined(Exception):
    """An index or a method has no value on this data. The message is the reason."""


def is_fatal(error: Exception) -> bool:
    """Whether a failure in one method or one part of the report stops the whole run. In tests, any does."""
    return isinstance(error, InputError) or bool(os.environ.get("CLUSTERREPORT_STRICT"))


def unknown_name(kind: str, name: str, choices: Iterable[str]) -> InputError:
    """The error for a misspelt name, which offers the nearest one."""
    known = {choice.casefold(): choice for choice in choices}
    if nearest := get_close_matches(name.casefold(), known, n=1):
        return InputError(f"There is no {kind} '{name}'. Did you mean '{known[nearest[0]]}'?")
    listed = ", ".join(list(known.values())[:_MOST_CHOICES_LISTED])
    more = len(known) - _MOST_CHOICES_LISTED
    return InputError(
        f"There is no {kind} '{name}'. Choose from: {listed}{f' and {more:,} more' if more > 0 else ''}."
    )
