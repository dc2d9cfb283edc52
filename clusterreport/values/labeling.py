"""Labels as users give them, turned into codes."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clusterreport.errors import InputError

NOISE = -1


@dataclass(frozen=True)
class Labeling:
    """`codes` index into `names`. -1 is noise in a clustering, and a missing class in a truth."""

    codes: np.ndarray
    names: tuple[str, ...]

    def take(self, rows: np.ndarray) -> "Labeling":
        return Labeling(self.codes[rows], self.names)


def present_codes(codes: np.ndarray) -> np.ndarray:
    """The codes that occur, in order and without noise."""
    return np.flatnonzero(np.bincount(codes[codes != NOISE]))


def label_text(value: Any) -> str:
    """A label as the user would write it: 2, not 2.0."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value).strip()


def encode_classes(values: Any) -> Labeling:
    """Known classes, in their natural order. Only a blank is missing."""
    if not isinstance(values, pd.Series | pd.Categorical | np.ndarray):
        values = np.array(values, dtype=object)
    if values.ndim != 1:
        raise InputError(
            f"Labels must be one value per row, not of shape {values.shape}. Pass several as a dict."
        )
    codes, uniques = pd.factorize(values)
    texts = [label_text(value) for value in uniques]
    return _recode(codes, texts, sorted(set(texts) - {""}, key=_natural_order))


def encode_clusters(values: Any, noise_label: str | None = None) -> Labeling:
    """The user's labels. Noise is a blank, `noise_label`, and -1 unless the labels are just -1 and 1."""
    classes = encode_classes(values)
    noise = set() if set(classes.names) == {"-1", "1"} else {"-1"}
    if noise_label is not None:
        noise.add(label_text(noise_label))
    return _recode(classes.codes, list(classes.names), [name for name in classes.names if name not in noise])


def _recode(codes: np.ndarray, texts: list[str], names: list[str]) -> Labeling:
    position = {name: code for code, name in enumerate(names)}
    lookup = np.array([position.get(text, NOISE) for text in texts] + [NOISE], dtype=np.int32)
    return Labeling(lookup[codes], tuple(names))


def _natural_order(text: str) -> tuple[int, int, str]:
    return (0, int(text), text) if text.removeprefix("-").isdecimal() else (1, 0, text)


def label_values(codes: np.ndarray, names: tuple[str, ...], rows: np.ndarray, n_rows: int) -> Any:
    """A column for users, with the labels of `codes` at `rows`: -1 for noise, blank for any other row.

    It holds integers if every name is one. Where a cluster is itself called -1, noise is blank too.
    """
    labels = [*names, None if str(NOISE) in names else str(NOISE), None]
    positions = np.full(n_rows, len(names) + 1)
    positions[rows] = np.where(codes == NOISE, len(names), codes)
    if all(re.fullmatch("0|-?[1-9][0-9]{0,17}", name) for name in names):
        return pd.array([label and int(label) for label in labels], dtype="Int64").take(positions)
    return pd.array(labels, dtype="string").take(positions)
