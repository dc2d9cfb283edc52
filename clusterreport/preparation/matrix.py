"""Tables that are dissimilarity matrices."""

import hashlib
from collections.abc import Sequence

import numpy as np
import pandas as pd

from clusterreport.errors import InputError
from clusterreport.values.names import fold
from clusterreport.values.variables import is_number

_TOLERANCE = 1e-6  # of the largest entry: what single precision or rounding on export leaves
_BLOCK = 512


def digests(names: Sequence[str]) -> list[str]:
    """Stand-ins for the names of a matrix's columns, which are IDs and must not be stored."""
    return [hashlib.sha256(fold(name).encode()).hexdigest()[:12] for name in names]


def looks_like_matrix(frame: pd.DataFrame) -> bool:
    """Whether the numbers, apart from a first column of names, would pass as dissimilarities."""
    if not 3 <= len(frame) <= frame.shape[1]:
        return False
    numbers = frame.select_dtypes("number")
    if numbers.shape[1] - len(frame) not in (0, 1):
        return False
    try:
        return bool(dissimilarities(numbers.iloc[:, -len(frame) :]).any())
    except InputError:
        return False


def dissimilarities(frame: pd.DataFrame) -> np.ndarray:
    """A checked, exactly symmetric copy. One triangle is enough."""
    for name, column in frame.items():
        if not is_number(column) and column.notna().any():
            raise InputError(
                f"Column '{name}' of the dissimilarity matrix holds text. Correct it, or give it a role with "
                "--id, --labels, --truth or --ignore."
            )
    n = len(frame)
    if frame.shape[1] != n:
        raise InputError(
            f"A dissimilarity matrix must be square, but this has {n:,} rows and {frame.shape[1]:,} columns. "
            "Name other columns with --id or --ignore; for measurements, drop --metric precomputed."
        )
    matrix = np.empty((n, n))
    for place, (_, column) in enumerate(frame.items()):
        matrix[place] = column.to_numpy(dtype=np.float64, na_value=np.nan)
    np.fill_diagonal(matrix, np.where(np.isnan(matrix.diagonal()), 0, matrix.diagonal()))
    slack = _TOLERANCE * np.nanmax(matrix)
    for start in range(0, n, _BLOCK):
        block = slice(start, start + _BLOCK)
        here, mirrored = matrix[:, block].T, matrix[block]
        low, high = np.fmin(here, mirrored), np.fmax(here, mirrored)
        _refuse(~np.isfinite(high), here, start, "needs a finite value for every pair", "Fill it in.")
        _refuse(here < -slack, here, start, "cannot be negative", "Convert similarities first, as 1 - s.")
        _refuse(high - low > slack, here, start, "must be symmetric", "Average it with its transpose first.")
        on_diagonal = np.eye(len(here), n, start, dtype=bool) & (high > slack)
        _refuse(
            on_diagonal, here, start, "has zeros on its diagonal", "Convert similarities first, as 1 - s."
        )
        matrix[block] = np.maximum((low + high) / 2, 0)
        matrix[:, block] = matrix[block].T
    np.fill_diagonal(matrix, 0)
    return matrix


def _refuse(faults: np.ndarray, block: np.ndarray, start: int, rule: str, remedy: str) -> None:
    if faults.any():
        row, column = np.unravel_index(faults.argmax(), faults.shape)
        value = "empty" if np.isnan(block[row, column]) else f"{block[row, column]:g}"
        raise InputError(
            f"A dissimilarity matrix {rule}, but row {start + row + 1:,}, column {column + 1:,} breaks this: "
            f"it is {value}. {remedy}"
        )


def distances_to_training_rows(frame: pd.DataFrame, training: list[str]) -> np.ndarray:
    """New rows' dissimilarities in the training rows' order: by name where names agree, else by position."""
    by_digest = dict(zip(digests(frame.columns), frame.columns, strict=True))
    if by_digest.keys() >= set(training) and len(set(training)) == len(training):
        frame = frame[[by_digest[digest] for digest in training]]
    numbers = frame.select_dtypes("number").to_numpy(dtype=np.float64, na_value=np.nan)
    if numbers.shape[1] != len(training) or not (np.isfinite(numbers) & (numbers >= 0)).all():
        raise InputError(
            f"Each new row needs its dissimilarity to all {len(training):,} training rows: a column each, "
            "named or ordered as in the matrix, with no empty or negative value."
        )
    return np.array(numbers, order="C")
