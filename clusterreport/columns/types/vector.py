"""Vectors that the user brings: a list of numbers in each cell, or numbered columns that hold embeddings."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from string import digits
from typing import Any, Self

import numpy as np
import pandas as pd

from clusterreport.columns.types.base import FitSettings
from clusterreport.columns.types.embedding import MOST_COMPONENTS, EmbeddingEncoder
from clusterreport.errors import InputError
from clusterreport.options import Options
from clusterreport.values.numbers import BLANKS
from clusterreport.values.variables import Variable, as_numbers, is_missing, is_number

_LIST = re.compile(r"\s*[\[({](.*)[\])}]\s*", re.DOTALL)
_ROWS_SCREENED = 200
_LENGTH_ERROR = 0.01  # that rounding can give a row of length 1
_MOST_SMOOTHNESS = 0.5  # the correlation of neighbouring columns, above which they are a curve


@dataclass
class VectorEncoder(EmbeddingEncoder):
    """A long vector is an embedding. A short one is a point, whose distances are kept as they are."""

    tag = "vector"

    width: int = 0
    parts: list[str] = field(default_factory=list)  # the columns, if each holds one of its numbers

    @classmethod
    def recognise(cls, frame: pd.DataFrame, options: Options) -> Iterator[tuple[Self, str]]:
        by_stem = defaultdict(list)
        for name, cells in frame.items():
            if cells.dtype.kind == "f" and name[-1:] in digits:
                by_stem[name.rstrip(digits)].append(name)
            elif cells.dtype.kind == "O" and (width := _width_of_lists(cells)):
                yield cls(name, width=width), f"{width:,} numbers in each cell"
        if options.scale != "auto" or options.metric != "euclidean" or options.rows != "levels":
            return
        for names in by_stem.values():
            if len(names) > MOST_COMPONENTS and _are_embeddings(frame[names]):
                encoder = cls(f"{names[0]} … {names[-1]}", width=len(names), parts=names)
                yield encoder, "Each row has length 1, as embeddings have"

    @property
    def is_embedding(self) -> bool:
        return self.width > MOST_COMPONENTS

    @property
    def columns(self) -> list[str]:
        return self.parts or [self.name]

    @property
    def reads_text(self) -> bool:
        return not self.parts

    def read(self, cells: Sequence[pd.Series]) -> np.ndarray:
        """A vector with a gap is missing."""
        vectors = self._from_parts(cells) if self.parts else self._from_lists(cells[0])
        vectors[~np.isfinite(vectors).all(axis=1)] = np.nan
        return vectors

    def _from_parts(self, cells: Sequence[pd.Series]) -> np.ndarray:
        for name, column in zip(self.parts, cells, strict=True):
            if not is_number(column) and column.notna().any():
                raise InputError(f"Column '{name}' must hold only numbers. Correct its other cells.")
        return np.column_stack([as_numbers(column) for column in cells])

    def _from_lists(self, cells: pd.Series) -> np.ndarray:
        vectors = np.full((len(cells), self.width), np.nan)
        for row, cell in enumerate(cells):
            numbers = _numbers(cell)
            if numbers is None or len(numbers) not in (0, self.width):
                raise InputError(
                    f"Column '{self.name}' must hold vectors of {self.width:,} numbers, but row {row + 1:,} "
                    f"has {'something else' if numbers is None else len(numbers)}. "
                    "Correct that cell or empty it."
                )
            vectors[row, : len(numbers)] = numbers
        return vectors

    def vectors(self, values: np.ndarray) -> np.ndarray:
        return values

    def fit(self, values: np.ndarray, settings: FitSettings) -> Self:
        if self.is_embedding:
            return super().fit(values, settings)
        points = values[~is_missing(values)]
        spread = np.linalg.norm(points - points.mean(axis=0), 2) / np.sqrt(len(points))
        is_scaled = spread > 0 and (settings.scale != "none" or settings.metric == "gower")
        copies = np.unique(points, axis=0, return_counts=True)[1]
        rests_on_few = settings.disclosure.is_few(len(points) - copies.max())
        return replace(
            self,
            components=self.width,
            centre=[float(f"{mean:.6g}") for mean in points.mean(axis=0)],
            factor=float(f"{1 / spread:.3g}") if is_scaled else 1.0,
            has_private_numbers=bool(rests_on_few),
        )

    @property
    def feature_names(self) -> list[str]:
        if self.is_embedding:
            return super().feature_names
        return [f"{self.name}[{place + 1}]" for place in range(self.width)]

    def encode(self, values: np.ndarray) -> np.ndarray:
        if self.is_embedding:
            return super().encode(values)
        return np.nan_to_num(values - self.centre) * self.factor

    def describe(self, settings: FitSettings, missing: int) -> str:
        if self.is_embedding:
            return f"One block, {super().describe(settings, missing)}"
        return "One block, on one scale" + ("; missing values lie at the centre" if missing else "")

    def plain_columns(self, values: Any) -> dict[str, Variable]:
        if self.is_embedding:
            return super().plain_columns(values)
        return dict(zip(self.feature_names, values.T, strict=True))


def _numbers(cell: Any) -> np.ndarray | None:
    """Empty for a blank, and None for anything but a list of numbers."""
    try:
        if isinstance(cell, np.ndarray | list | tuple):
            return np.array(cell, dtype=float).ravel()
        if pd.isna(cell) or str(cell).strip().lower() in {"", *BLANKS}:
            return np.empty(0)
        inside = _LIST.fullmatch(str(cell))
        parts = inside and re.sub("(?i)none|null", "nan", inside[1]).replace(",", " ").split()
        return None if parts is None else np.array(parts, dtype=float)
    except (TypeError, ValueError):
        return None


def _width_of_lists(cells: pd.Series) -> int:
    """0 unless the first cells are lists of one length. Lists of whole numbers may be choices or codes."""
    first = cells.dropna().iloc[:_ROWS_SCREENED]
    if first.empty or _numbers(first.iloc[0]) is None:
        return 0
    lists = [numbers for numbers in map(_numbers, first) if numbers is not None and len(numbers)]
    width = int(np.median([len(each) for each in lists])) if lists else 0
    alike = np.array([each for each in lists if len(each) == width])
    blanks = sum(numbers is not None for numbers in map(_numbers, first)) - len(lists)
    if width < 2 or len(alike) < 0.95 * (len(first) - blanks) or len(np.unique(alike, axis=0)) < 3:
        return 0
    return width if width > MOST_COMPONENTS or (alike % 1 > 0).any() else 0


def _are_embeddings(frame: pd.DataFrame) -> bool:
    rows = frame.head(_ROWS_SCREENED).to_numpy(float, na_value=np.nan)
    rows = rows[~np.isnan(rows).any(axis=1)]
    if len(rows) < 3 or not (np.abs(np.linalg.norm(rows, axis=1) - 1) <= _LENGTH_ERROR).all():
        return False
    centred = rows - rows.mean(axis=0)
    is_smooth = (centred[:, 1:] * centred[:, :-1]).sum() >= _MOST_SMOOTHNESS * np.square(centred).sum()
    return bool((rows < 0).any() and not is_smooth)
