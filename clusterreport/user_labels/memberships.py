"""The user's labels that are soft: a column for each cluster, with each row's share in it."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from clusterreport.errors import InputError
from clusterreport.phrases import listed

_MOST_FRACTIONAL_LABELS = 10  # such as 1.1, 1.2 and 2.1


def soft_clusterings(vectors: Mapping[Any, Any]) -> dict[str, list[Any]]:
    """The sets of these vectors that add up to 1 or 100 in every row, each under a name for the set."""
    shares = {name: values for name, vector in vectors.items() if (values := _shares(vector)) is not None}
    by_stem: dict[str, list[Any]] = {}
    for name in shares:
        by_stem.setdefault(_stem(name), []).append(name)
    sets = [names for names in by_stem.values() if _add_up([shares[name] for name in names])]
    rest = [name for name in shares if not any(name in names for names in sets)]
    fractional = [name for name in rest if (shares[name] % 1 > 0).any()]
    sets += [names for names in (rest, fractional) if _add_up([shares[name] for name in names])][:1]
    found: dict[str, list[Any]] = {}
    for names in sets:
        stems = set(map(_stem, names))
        title = stems.pop() if len(stems) == 1 and "" not in stems else "memberships"
        while title in found or title in vectors:
            title += " (soft)"
        found[title] = names
    return found


def hardened(vectors: Mapping[Any, Any]) -> dict[Any, Any]:
    """With each soft clustering as one vector, which names the column of each row's largest share."""
    result = dict(vectors)
    for title, names in soft_clusterings(vectors).items():
        names = sorted(names, key=str)  # so that a tie does not depend on their order
        shares = np.column_stack([_numbers(result.pop(name)) for name in names])
        is_known = np.nansum(shares, axis=1) > 0
        codes = np.where(is_known, np.nan_to_num(shares).argmax(axis=1), -1)
        result[title] = pd.Categorical.from_codes(codes, [str(name) for name in names])
    if fractional := [str(name) for name, vector in result.items() if _is_measured(vector)]:
        raise InputError(
            f"Labels cannot be measurements, but there are many different fractions in {listed(fractional)}. "
            "For memberships, give the column of every cluster, so that they add up to 1 in each row."
        )
    return result


def _stem(name: Any) -> str:
    """What z1 and z2, or p_low and p_high, have in common."""
    return re.sub(r"[\W_]*\d+\W*$|[\W_]+[^\W_]+$", "", str(name))


def _numbers(vector: Any) -> np.ndarray:
    return pd.Series(vector).to_numpy(np.float64, na_value=np.nan)


def _kind(vector: Any) -> str:
    return pd.Series(vector).dtype.kind if np.ndim(vector) == 1 else "O"


def _shares(vector: Any) -> np.ndarray | None:
    if _kind(vector) not in "iuf":
        return None
    values = _numbers(vector)
    return None if ((values < 0) | (values > 100)).any() else values


def _add_up(columns: list[np.ndarray]) -> bool:
    if len(columns) < 2:
        return False
    totals = sum(map(np.nan_to_num, columns), np.zeros(len(columns[0])))
    totals = totals[~np.isnan(columns).all(axis=0)]
    # Two columns of 0 and 1 may be one clustering under swapped names.
    may_be_swapped = len(columns) == 2 and all(np.isin(each, (0, 1)).all() for each in columns)
    if may_be_swapped or not len(totals):
        return False
    slack = 0.01 + 0.005 * min(len(columns), 10)  # shares are saved rounded
    return any((np.abs(totals / whole - 1) <= slack).all() for whole in (1, 100))


def _is_measured(vector: Any) -> bool:
    if _kind(vector) != "f":
        return False
    values = _numbers(vector)
    fractions = values[np.isfinite(values) & (values != np.rint(values))]
    return len(pd.unique(fractions)) > _MOST_FRACTIONAL_LABELS


def as_columns(given: Any) -> Any:
    """An array of memberships, such as that of predict_proba, as a frame. Anything else stays as it is."""
    if isinstance(given, np.ndarray) and given.ndim == 2 and given.dtype.kind == "f":
        frame = pd.DataFrame(given, columns=[f"p{number + 1}" for number in range(given.shape[1])])
        if _add_up(list(given.T)):
            return frame
    return given
