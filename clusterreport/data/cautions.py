"""What a reader should know about the data before trusting clusters of it."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from clusterreport.data import tails
from clusterreport.data.encoders import NumberEncoder
from clusterreport.data.labeling import Labeling, label_text
from clusterreport.data.names import counted, listed
from clusterreport.data.preparation import Preparation
from clusterreport.data.table import Note
from clusterreport.data.variables import Variable

_MISSING_CODES = frozenset(
    [-1, -9, -88, -98, -99, -999, -9999, -99999, 98, 99, 998, 999, 9999, 99999, 999999]
)
_NEARLY_IDENTICAL = 0.98
_ROWS_COMPARED = 2000
_MOST_COLUMNS_COMPARED = 2000


def cautions(
    variables: Mapping[str, Variable], features: np.ndarray, preparation: Preparation
) -> Iterator[Note]:
    """Warnings about duplicates, near-identical columns, likely missing codes and wild values."""
    numbers = {name: values for name, values in variables.items() if not isinstance(values, Labeling)}
    yield from _duplicates(features)
    yield from _twins(features, preparation)
    codes = {name: code for name, values in numbers.items() if (code := _missing_code(values)) is not None}
    if codes:
        found = [f"{label_text(code)} in '{name}'" for name, code in list(codes.items())[:5]]
        more = f" and {counted(len(codes) - 5, 'more column')}" if len(codes) > 5 else ""
        yield Note(
            f"These may be codes for a missing value, but were used as numbers: {', '.join(found)}{more}. "
            "If they are, empty those cells or leave the column out.",
            "--ignore",
        )
    yield from _wild_values(numbers, preparation)


def _duplicates(features: np.ndarray) -> Iterator[Note]:
    hashes = np.zeros(len(features), dtype=np.uint64)
    weights = np.random.default_rng(0).integers(2**63, size=features.shape[1], dtype=np.uint64) * 2 + 1
    step = max(1, 2**18 // features.shape[1])
    for start in range(0, len(features), step):
        bits = features[start : start + step].view(np.uint64)
        hashes[start : start + step] = (bits ^ (bits >> 32)) @ weights
    repeats = len(hashes) - len(pd.unique(hashes))
    if repeats >= max(1, 0.01 * len(features)):
        yield Note(
            f"{repeats:,} of the {len(features):,} rows {'repeats' if repeats == 1 else 'repeat'} an earlier "
            "row in every column that is clustered. All were kept; remove any that were entered twice."
        )


def _twins(features: np.ndarray, preparation: Preparation) -> Iterator[Note]:
    if len(features) < 20:
        return
    rows = np.random.default_rng(0).choice(len(features), min(len(features), _ROWS_COMPARED), replace=False)
    sources = pd.Series(preparation.feature_columns)
    compared = np.flatnonzero(~sources.duplicated(keep=False))[:_MOST_COLUMNS_COMPARED]
    sample = np.nan_to_num(features[np.ix_(rows, compared)], nan=0.5)
    sample -= sample.mean(axis=0)
    sample /= np.abs(sample).max(axis=0) + np.finfo(float).tiny
    sample /= np.linalg.norm(sample, axis=0) + np.finfo(float).tiny
    pairs = np.argwhere(np.triu(np.abs(sample.T @ sample) >= _NEARLY_IDENTICAL, 1))
    if len(pairs):
        shown = "; ".join(listed(list(sources.iloc[compared[pair]])) for pair in pairs[:3])
        more = f"; and {counted(len(pairs) - 3, 'more pair')}" if len(pairs) > 3 else ""
        yield Note(
            f"Some columns are nearly identical (correlation of {_NEARLY_IDENTICAL} or more), so what they "
            f"measure counts more than once: {shown}{more}.",
            "--ignore",
        )


def _missing_code(values: np.ndarray) -> float | None:
    """A value such as -1 or 999 at one end of a column, set apart from the rest."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    for code in {low, high} & _MISSING_CODES:
        rest = values[(values != code) & ~np.isnan(values)]
        if len(rest) < 2 or rest.min() == rest.max():
            continue
        gap = min(abs(code - rest.min()), abs(code - rest.max()))
        only_negative = code < 0 <= rest.min() and rest.max() > 3
        if only_negative or gap > 3 * tails.mean_and_sd(rest)[1]:
            return float(code)
    return None


def _wild_values(numbers: Mapping[str, np.ndarray], preparation: Preparation) -> Iterator[Note]:
    if preparation.scale == "auto":
        encoders = [each for each in preparation.encoders if isinstance(each, NumberEncoder)]
        wild = {encoder.name: encoder.clipped for encoder in encoders if encoder.clipped}
        outcome = "For clustering, such values were pulled in to the nearest ordinary one."
    else:
        wild = {}
        for name, values in numbers.items():
            ordered = np.sort(values[~np.isnan(values)])
            first, last = tails.ordinary_range(ordered)
            if count := len(ordered) - (last - first + 1):
                wild[name] = count
        outcome = "Such values were used as they are, and can dominate a clustering."
    if wild:
        total = sum(wild.values())
        lie = "lies" if total == 1 else "lie"
        yield Note(
            f"{counted(total, 'value')} in {listed(list(wild))} {lie} far from all others. {outcome}",
            "--scale",
        )
