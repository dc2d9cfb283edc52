"""Which columns add up to a total that means something, as spend does and age does not."""

import re
from collections.abc import Mapping

import numpy as np

from clusterreport.values.names import words

_AMOUNT = re.compile(
    r"\b(amounts?|amt|mnt|spend|spends|spent|spending|sales|revenues?|turnover|profits?|income|costs?|charges"
    r"|monetary|ltv|clv|purchases|orders|transactions|visits|claims|donations|quantity|qty|units|volume)\b"
)
_NO_AMOUNT = re.compile(
    r"\b(age|years?|\w*days|date|since|recency|tenure|duration|time|rate|ratio|share|pct|percent\w*|avg|average"
    r"|mean|median|min|max|log|score|rating|index|rank|level|band|frequency|unit|price|capita"
    r"|per order|of lines)\b"
)
_TAKINGS = re.compile(
    r"\b(amounts?|amt|mnt|spend|spends|spent|spending|sales|revenues?|turnover|profits?|charges|monetary|ltv"
    r"|clv|donations)\b"
)
_PART = re.compile(
    r"(amount|spend|spending|sales|revenue)(?: spent)? (?:of|on|from) (?!.*\b(?:total|all|last)\b)"
)
_FEWEST_PARTS = 3
# Takings are spread about as widely as they are large, and run past what a score or a count of children does.
_LEAST_VARIATION, _LEAST_MEAN = 0.8, 20


def is_amount(name: str, known: np.ndarray, *, by_shape: bool) -> bool:
    """By its name or, if `by_shape`, by the long tail that takings have."""
    if not known.sum() > 0 or _NO_AMOUNT.search(words(name)):
        return False
    if known.min() < 0:  # refunds and losses
        return are_takings(name)
    mean = known.mean()
    has_tail = mean >= _LEAST_MEAN and known.std() >= _LEAST_VARIATION * mean
    return bool(_AMOUNT.search(words(name)) or (by_shape and has_tail))


def may_be_amount(name: str, *, by_shape: bool) -> bool:
    """Before any value is looked at."""
    return not _NO_AMOUNT.search(words(name)) and bool(by_shape or _AMOUNT.search(words(name)))


def are_takings(name: str) -> bool:
    """Whether an amount is money that its rows bring in, as spend is and visits or income are not."""
    return bool(_TAKINGS.search(words(name)))


def parts_of_takings(labels: Mapping[str, str]) -> dict[str, list[str]]:
    """Such as {"Total spend": the columns "Spend on wine", "Spend on fruit" and "Spend on meat"}.

    Nothing, if there are any other takings, which may be that total.
    """
    found = {name: _PART.match(words(label)) for name, label in labels.items() if are_takings(label)}
    kinds = {part and part[1] for part in found.values()}
    is_split = len(found) >= _FEWEST_PARTS and len(kinds) == 1 and None not in kinds
    return {f"Total {kinds.pop()}": list(found)} if is_split else {}


def are_years(values: np.ndarray) -> bool:
    """Whether all that are known could be years, which have neither ratios nor a thousands separator."""
    return not ((values < 1800) | (values > 2100)).any()
