"""New rows as a wave of their own, in the clusters that the rule gives them. They may come in parts."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from clusterreport.assigning.summary import Summary
from clusterreport.errors import InputError
from clusterreport.methods.model import Model
from clusterreport.values.labeling import Labeling
from clusterreport.values.names import find
from clusterreport.values.variables import Variable, codes_among, select
from clusterreport.waves.comparison import (
    NO_MEANS,
    NOISE_LABEL,
    ONE_SIDED_WEIGHTS,
    Comparison,
    Grouped,
    compare,
)
from clusterreport.waves.lineage import Family
from clusterreport.waves.summary import Label, Means, Sizes, Wave, clustered_columns

_RISK_OF_SIZES = 0.04  # the chance of a false alarm, from all clusters together
_LEAST_AGREEMENT = 0.95  # of a rule with the clustering, for their profiles to be alike
_MOST_ROWS, _MOST_CELLS = 50_000, 4_000_000  # of the random sample that gives the means
_SAME_RULE = (
    "Every row is placed by the earlier rule. To find new, split or merged clusters, run with --like."
)


class NewWave:
    """`wave` is the stored one. Without it, only the rule's own sizes are compared."""

    def __init__(self, summary: Summary, model: Model, wave: Wave | None) -> None:
        self._summary, self._model, self._k = summary, model, len(model.cluster_names)
        self._wave = _by_rule(model, wave)
        self._agreement = model.held_out_agreement or model.self_agreement
        self._columns = list(self._wave.means or []) if self._agreement >= _LEAST_AGREEMENT else []
        self._is_weighted = self._wave.weight_column is not None
        self._sums = np.zeros((3, self._k + 1))
        # The rows with the lowest random keys: each one's key, code, weight and values.
        self._sample, self._random = np.empty((0, 3 + len(self._columns))), np.random.default_rng(0)

    def add(self, frame: pd.DataFrame, assigned: pd.DataFrame, variables: Mapping[str, Variable]) -> None:
        """`variables` are those of the clustered columns that the summary's reader found."""
        rows = np.flatnonzero(assigned["far"].notna())
        codes, weights = self._model.codes_of(assigned["cluster"])[rows], self._weights(frame, rows)
        self._sums += Sizes.of(codes, self._k, weights).sums
        if not self._columns:
            return
        reader = self._summary.reader
        reader = replace(reader, encoders=[each for each in reader.encoders if each.name in variables])
        found = self._outcomes(frame) | clustered_columns(reader, variables)
        keys, most = self._random.random(len(rows)), min(_MOST_ROWS, _MOST_CELLS // len(self._columns))
        kept = np.flatnonzero(keys < (self._sample[-1, 0] if len(self._sample) == most else 1))
        cells = [_as_numbers(each, found.get(each.column), rows[kept]) for each in self._columns]
        both = np.vstack([self._sample, np.column_stack([keys[kept], codes[kept], weights[kept], *cells])])
        self._sample = both[np.argsort(both[:, 0])[:most]]

    def _weights(self, frame: pd.DataFrame, rows: np.ndarray) -> np.ndarray:
        name = find(self._wave.weight_column or "", frame.columns) if self._is_weighted else None
        if name is not None:
            weights = pd.to_numeric(frame[name], errors="coerce").to_numpy(float, na_value=np.nan)[rows]
            if (np.isfinite(weights) & (weights >= 0)).all():
                return weights
        self._is_weighted = False
        return np.ones(len(rows))

    def _outcomes(self, frame: pd.DataFrame) -> dict[str, Variable]:
        found: dict[str, Variable] = {}
        for encoder in self._summary.outcomes:
            with suppress(InputError):  # it is absent or unreadable
                found |= replace(self._summary.reader, encoders=[encoder], pattern=None).read(frame)
        return found

    def comparison(self, moves: np.ndarray | None = None) -> Comparison:
        """`moves` are from `count_moves`."""
        wave, sizes, notes = self._wave, Sizes.from_sums(self._sums), [_SAME_RULE]
        if wave.weight_column and not self._is_weighted:
            wave, sizes = wave.unweighted, sizes.unweighted
            notes.append(ONE_SIDED_WEIGHTS)
        elif wave.means is None:
            notes.append(NO_MEANS)
        elif wave.means and not self._columns:
            notes.append("The rule is too far from the clustering for profiles and outcomes to be compared.")
        disclosure, (_, codes, weights, *columns) = self._summary.reader.disclosure, self._sample.T
        means = (
            each.among(_as_variable(each, cells), codes.astype(int), self._k, weights, disclosure)
            for each, cells in zip(self._columns, columns, strict=True)
        )
        now = Grouped(sizes, [each for each in means if each], moves)
        families = [Family([code], [code], "same") for code in range(self._k)]
        found = compare(wave, wave.clusters, now, families, disclosure, risk=_RISK_OF_SIZES)
        for size in found.sizes:
            is_within_error = abs((size.now or 0) - (size.then or 0)) <= 1 - self._agreement
            if size.finding == "slight" and is_within_error:
                size.finding, size.p = "chance", None
            if size.finding == "moved" and not size.now and size.earlier != [NOISE_LABEL]:
                size.fate, size.present = "gone", []
        return found.model_copy(update={"notes": notes})


def _by_rule(model: Model, wave: Wave | None) -> Wave:
    """With the sizes that the rule gives to the training rows."""
    assert model.expected is not None
    rows = np.roll(model.expected, -1).astype(float)
    if wave is None:
        labels = [Label(name=name, number=name, style=code) for code, name in enumerate(model.cluster_names)]
        return Wave.of(None, labels, Sizes.from_sums(np.array([rows] * 3)))
    own = wave.sizes.sums
    each_row = np.where(own[0] > 0, own / own[0].clip(1), 1)
    return wave.model_copy(update={"sizes": Sizes.from_sums(rows * each_row)})


def _as_numbers(column: Means, values: Variable | None, rows: np.ndarray) -> np.ndarray:
    """Categories become their places among the column's levels."""
    if values is None or isinstance(values, Labeling) != (column.levels is not None):
        return np.full(len(rows), np.nan)
    values = select(values, rows)
    return codes_among(column.levels or [], values) if isinstance(values, Labeling) else values


def _as_variable(column: Means, cells: np.ndarray) -> Variable:
    if column.levels is None:
        return cells
    return Labeling(np.nan_to_num(cells, nan=-1).astype(int), (*column.levels, ""))
