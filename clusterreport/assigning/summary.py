"""What the clustered columns were like, in counts that new rows can be compared with."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from clusterreport.columns.types.base import Encoder
from clusterreport.disclosure.control import Disclosure, rows_with
from clusterreport.geometry.random import random_rows
from clusterreport.preparation.dataset import Dataset
from clusterreport.preparation.preparation import Preparation
from clusterreport.values.labeling import Labeling
from clusterreport.values.variables import Variable, codes_among, level_counts, select

MISSING = -1
_MOST_BINS = 10
_TAIL = 0.02
_HEAP = 0.2  # the share of one value from which the other values get bins of their own
_MOST_LEVELS = 100
_SINGLE_PRECISION = 2e-7  # a value that was saved in it stays in its bin
_PARTNERS = 2
_LEAST_CORRELATION = 0.2
_MOST_PARTNER_ROWS, _MOST_PARTNER_COLUMNS = 10_000, 500


@dataclass
class ColumnSummary:
    """Numbers fall into the bins between `edges`. Categories fall into `levels`, or into one further bin."""

    name: str
    edges: list[float] | None = None
    levels: list[str] | None = None
    counts: list[int] = field(default_factory=list)
    missing: int = 0
    thin: int = 0  # rows in categories that another sample could have made rare
    # By column: of some rows with both values, how many were on the same side of their `middle`s, and all.
    partners: dict[str, list[int]] = field(default_factory=dict)

    @classmethod
    def of(cls, name: str, values: Variable, disclosure: Disclosure) -> "ColumnSummary":
        if isinstance(values, Labeling):
            counts = level_counts(values)
            commonest = np.argsort(-counts, kind="stable")[:_MOST_LEVELS]
            common = commonest[disclosure.allows(counts[commonest])]
            least = 2 * (counts[common[-1]] if len(common) == _MOST_LEVELS else disclosure.min_count)
            levels, thin = [values.names[code] for code in common], int(counts[counts < least].sum())
            column = cls(name, levels=levels, thin=thin)
        else:
            column = cls(name, edges=_edges(np.sort(values[~np.isnan(values)]), disclosure))
        column.missing, *column.counts = column.tally(column.bins(values)).tolist()
        return column

    def bins(self, values: Variable) -> np.ndarray:
        """Each row's bin, or `MISSING`."""
        if isinstance(values, Labeling):
            return codes_among(self.levels or [], values).astype(np.int8)
        edges = np.array(self.edges)
        gap = np.diff(edges).min(initial=np.inf)
        slack = np.minimum(
            _SINGLE_PRECISION * np.maximum(np.abs(edges), gap if gap < np.inf else 0), gap / 100
        )
        bins = np.zeros(len(values), dtype=np.int8)
        for edge in edges + slack:
            bins += values > edge
        bins[np.isnan(values)] = MISSING
        return bins

    def tally(self, bins: np.ndarray) -> np.ndarray:
        """The missing values, and then the rows in each bin."""
        return np.bincount(bins + 1, minlength=len(self.edges or self.levels or []) + 2)

    def sides(self, bins: np.ndarray) -> np.ndarray:
        """-1 and 1 for the halves of the training rows' bins, and 0 for a missing value."""
        middle = np.abs(2 * np.cumsum(self.counts) - sum(self.counts)).argmin()
        return np.where(bins > middle, np.int8(1), np.int8(-1)) * (bins != MISSING)


@dataclass
class Summary:
    reader: Preparation  # says how cells are read
    columns: list[ColumnSummary]
    rows: int
    left_out: int  # further rows, which had too few values to be clustered
    outcomes: list[Encoder] = field(default_factory=list)  # they read the target and the truths

    @classmethod
    def of(cls, data: Dataset, seed: int) -> "Summary":
        reader = replace(data.preparation, region_distances=None, row_digests=[])
        disclosure, pattern = reader.disclosure, reader.pattern
        readers = {
            each.name: each.for_drift(data.variables[each.name], disclosure) for each in reader.encoders
        }
        if pattern and not all(map(readers.get, pattern.names)):  # each of its values needs all its columns
            readers, reader.pattern = readers | dict.fromkeys(pattern.names), None
        reader.encoders = [each for each in readers.values() if each]
        plain = reader.plain_columns(data.variables)
        columns = [ColumnSummary.of(name, values, disclosure) for name, values in plain.items()]
        rows = random_rows(len(data.rows), _MOST_PARTNER_ROWS, seed)
        sides = [column.sides(column.bins(select(plain[column.name], rows))) for column in columns]
        if len(columns) > 1:
            _find_partners(columns, np.array(sides))
        outcomes = [each.for_drift(values, disclosure) for each, values, _ in data.outcomes]
        left_out = data.n_rows - len(data.rows)
        return cls(reader.public(), columns, len(data.rows), left_out, [each for each in outcomes if each])

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {
            "reader": self.reader.to_dict(),
            "columns": [vars(each).copy() for each in self.columns],
            "outcomes": [each.to_dict() for each in self.outcomes],
        }

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Summary":
        columns = [ColumnSummary(**each) for each in stored["columns"]]
        outcomes = list(map(Encoder.from_dict, stored.get("outcomes", [])))
        return cls(
            Preparation.from_dict(stored["reader"]), columns, stored["rows"], stored["left_out"], outcomes
        )


def alike(sides: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The rows that are on the same side in two columns, and those that have both values."""
    product = sides * other
    return np.array([np.count_nonzero(product > 0), np.count_nonzero(product)])


def _edges(ordered: np.ndarray, disclosure: Disclosure) -> list[float]:
    """Quantiles, each of which stands for several rows."""
    if len(ordered) < _rows_per_bin(disclosure):
        return []
    edges = _quantiles(ordered, disclosure)
    heap = max(edges, key=lambda value: rows_with(ordered, value))
    if rows_with(ordered, heap) >= _HEAP * len(ordered):
        rest = ordered[ordered != heap]
        edges = [heap, *(_quantiles(rest, disclosure) if len(rest) >= 2 * _rows_per_bin(disclosure) else [])]
    return sorted(set(edges))


def _rows_per_bin(disclosure: Disclosure) -> int:
    return 2 * disclosure.fitting.min_count


def _quantiles(ordered: np.ndarray, disclosure: Disclosure) -> list[float]:
    bins = min(_MOST_BINS, max(2, len(ordered) // _rows_per_bin(disclosure)))
    tails = [_TAIL, 1 - _TAIL] if _TAIL * len(ordered) >= _rows_per_bin(disclosure) else []
    shares = [*np.arange(1, bins) / bins, *tails]
    return [disclosure.pooled_value(ordered, int(share * len(ordered))) for share in shares]


def _find_partners(columns: list[ColumnSummary], sides: np.ndarray) -> None:
    """Partners show a swap of two columns that look alike.

    They are found on half of the rows and counted on the others, since the best of many is partly luck.
    """
    found_on = sides[:, ::2] - sides[:, ::2].mean(axis=1, keepdims=True)
    found_on /= np.maximum(np.linalg.norm(found_on, axis=1, keepdims=True), 1e-9)
    strengths = np.abs(found_on @ found_on[:_MOST_PARTNER_COLUMNS].T).round(9)
    np.fill_diagonal(strengths, 0)
    for _ in range(_PARTNERS):
        for place, other in enumerate(strengths.argmax(axis=1).tolist()):
            if strengths[place, other] >= _LEAST_CORRELATION:
                counts = alike(sides[place, 1::2], sides[other, 1::2])
                columns[place].partners[columns[other].name] = counts.tolist()
            strengths[place, other] = 0
