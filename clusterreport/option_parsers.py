"""The value of an option, from a flag's text, from YAML or from Python."""

import math
import re
from collections.abc import Iterable, Mapping
from datetime import datetime
from numbers import Integral
from os import PathLike, fspath
from typing import Any

from clusterreport.catalog.limits import MAX_COLUMN_WEIGHT, MAX_K
from clusterreport.errors import InputError


def as_list(value: Any) -> Any:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return list(value) if isinstance(value, Iterable) else [] if value is None else [value]


def as_weights(value: Any) -> Any:
    if not isinstance(value, str):
        return value or {}
    pairs = [part.partition("=") for part in as_list(value)]
    return {name.strip(): weight if equals else 1 for name, equals, weight in pairs}


def _numbers_by_column(value: Any, flag: str, example: str) -> dict[str, float]:
    """A name may hold an equals sign, but only in a mapping a comma."""
    if isinstance(value, str):
        pairs = [part.rpartition("=")[::2] if "=" in part else (part, "") for part in as_list(value)]
    elif hasattr(value, "items"):
        pairs = list(value.items())
    else:
        pairs = [(name, "") for name in as_list(value)]
    numbers: dict[str, float] = {}
    for key, given in pairs:
        name = str(key).strip()
        if name in numbers:
            raise InputError(f"{flag} names '{name}' twice. Give it one number.")
        try:
            numbers[name] = float(given)
        except (TypeError, ValueError):
            raise InputError(f"{flag} has no number for '{name}'. Write {example}.") from None
    return numbers


def as_periods(value: Any) -> dict[str, float]:
    periods = _numbers_by_column(value, "--cyclic", "each column with its period, as hour=24,wind=360")
    for name, period in periods.items():
        if not 0 < period < math.inf:
            raise InputError(f"'{name}' cannot have the period {period:g}. Give --cyclic a number above 0.")
    return periods


def as_column_weights(value: Any) -> dict[str, float]:
    weights = _numbers_by_column(value, "--column-weights", "price=3,age=0.5")
    for name, weight in weights.items():
        if not 1 / MAX_COLUMN_WEIGHT <= weight <= MAX_COLUMN_WEIGHT:
            raise InputError(
                f"'{name}' cannot have the weight {weight:g}. Give one from {1 / MAX_COLUMN_WEIGHT:g} to "
                f"{MAX_COLUMN_WEIGHT}, or leave the column out of the clustering with --describe."
            )
    return weights


def as_codes(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(name): as_codes(as_list(codes)) for name, codes in value.items()}
    if value is None:
        return None
    codes = [str(code).strip() for code in as_list(value)]
    return [] if codes == ["[]"] else codes


def as_names_or_none(value: Any) -> Any:
    return [] if value == "[]" else value if value is None else as_list(value)


def as_orders(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(name): [str(each).strip() for each in as_list(order)] for name, order in value.items()}
    return as_list(value)


def _named_pairs(value: Any, refusal: str) -> list[tuple[str, str]]:
    """A name may hold commas: in text, a new pair starts only where an equals sign follows."""
    if isinstance(value, str):
        parts = re.split(r",(?=[^,=]*=)", value.strip(" ,")) if value.strip(" ,") else []
        pairs = [part.partition("=")[::2] for part in parts]
    elif hasattr(value, "items"):
        pairs = list(value.items())
    elif value:
        raise InputError(refusal)
    else:
        pairs = []
    return [
        (str(key).strip(), " ".join(str(name).split()) if isinstance(name, str | Integral) else "")
        for key, name in pairs
    ]


def as_column_labels(value: Any) -> dict[str, str]:
    example = '"q12=Easily distracted"'
    labels: dict[str, str] = {}
    for column, label in _named_pairs(
        value, f"--rename must say which column gets which label, as {example}."
    ):
        if not label:
            raise InputError(f"--rename has no label for '{column}'. Write pairs such as {example}.")
        if column in labels:
            raise InputError(f"--rename names '{column}' twice. Give it one label.")
        labels[column] = label
    return labels


def as_names(value: Any) -> dict[str, str]:
    names: dict[str, str] = {}
    refusal = "--names must say which cluster gets which name, as 1=Loyal,2=Lapsed."
    for cluster, name in _named_pairs(value, refusal):
        if not name:
            raise InputError(f"--names has no name for '{cluster}'. Write pairs such as 1=Loyal,2=Lapsed.")
        if cluster in names:
            raise InputError(f"--names names cluster {cluster} twice. Give it one name.")
        if name in names.values():
            raise InputError(f"--names gives the name '{name}' twice. Give each cluster its own.")
        if name == "-1":
            raise InputError(f"Cluster {cluster} cannot be called -1, which marks noise. Give another name.")
        names[cluster] = name
    return names


def as_ks(value: Any) -> list[int]:
    ks: set[int] = set()
    for part in value if isinstance(value, range) else as_list(value):
        bounds = [str(part)] if isinstance(part, Integral) else str(part).split("-")
        if len(bounds) > 2 or not all(bound.strip().isdecimal() for bound in bounds):
            raise InputError(f"--k cannot be '{part}'. Give a range such as 2-10 or a list such as 3,5.")
        low, high = int(bounds[0]), int(bounds[-1])
        if not 2 <= low <= high <= MAX_K:
            raise InputError(f"--k cannot be '{part}'. Give numbers from 2 to {MAX_K}, the smaller first.")
        ks.update(range(low, high + 1))
    if not ks:
        raise InputError("--k is empty. Give a range such as 2-10 or a list such as 3,5.")
    return sorted(ks)


def as_size(value: Any) -> str:
    text = str(value).replace(" ", "")
    is_share = re.fullmatch(r"\d*\.?\d+%", text) and 0 < float(text[:-1]) <= 50
    if not (is_share or re.fullmatch(r"[1-9]\d*", text)):
        raise InputError(
            f"--min-size cannot be '{value}'. "
            "Give a number of rows such as 30, or a share up to 50% such as 0.5%."
        )
    return text


def as_date(value: Any) -> str:
    try:
        return datetime.fromisoformat(str(value)).date().isoformat()
    except ValueError:
        raise InputError(f"--as-of cannot be '{value}'. Give a date such as 2024-12-31.") from None


def as_path_text(value: Any) -> Any:
    return fspath(value) if isinstance(value, PathLike) else value
