"""The rows of a data set on which pairwise work is done."""

import numpy as np

from clusterreport.geometry.random import generator, random_rows
from clusterreport.geometry.threads import chunks
from clusterreport.preparation.dataset import Dataset

DEFAULT_SAMPLE = 3000
_ROWS_OF_A_RARE_GROUP = 15
_ODD = np.uint32(2654435761)


def content_order(features: np.ndarray, *, is_matrix: bool = False) -> np.ndarray:
    """The rows in an order that looks random, but follows from their values alone.

    Work that takes its rows in this order gives the same result however the table is sorted.
    """
    slant, keys = generator(0).uniform(1, 2, features.shape[1]), np.empty(len(features))
    for part in chunks(len(features), 1 + 200_000 // features.shape[1]):
        # A matrix's columns are sorted with its rows.
        block = np.sort(features[part], axis=1) if is_matrix else np.nan_to_num(features[part], nan=-np.pi)
        keys[part] = (block * slant).sum(axis=1)
    # A bundle stores this order, which must not tell a row's rank. Single precision ignores rounding errors.
    with np.errstate(over="ignore"):
        hashes = keys.astype(np.float32).view(np.uint32) * _ODD
    return np.lexsort((keys, (hashes ^ hashes >> 15) * _ODD))[generator(0).permutation(len(keys))]


def draw_sample(data: Dataset, size: int, seed: int, order: np.ndarray | slice = slice(None)) -> np.ndarray:
    """A seeded sample that has every cluster of the user's labels, as places in this `order` of the rows."""
    return random_rows(len(data.rows), size, seed, [each.codes[order] for each in data.user_labels.values()])


def with_rare_groups(
    order: np.ndarray, places: np.ndarray, groups: list[np.ndarray]
) -> tuple[np.ndarray, ...]:
    """The rows at these `places` in the `order`, with enough of each group, and their sampling weights."""
    drawn, strata = np.zeros(len(order), dtype=bool), np.zeros(len(order), dtype=np.int16)
    drawn[places] = True
    for code, group in enumerate(groups, 1):
        strata[group] = code
    strata = strata[order]
    for code in range(1, len(groups) + 1):
        members = np.flatnonzero(strata == code)
        lacking = max(0, _ROWS_OF_A_RARE_GROUP - drawn[members].sum())
        drawn[members[~drawn[members]][:lacking]] = True
    sampled = strata[drawn]
    return order[drawn], np.bincount(strata)[sampled] / np.bincount(sampled)[sampled]
