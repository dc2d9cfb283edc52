"""Curves of uneven length: whole ones that are stretched, and ones with gaps that are filled in."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from clusterreport.disclosure.control import Disclosure

_FEWEST_KNOWN, _LEAST_KNOWN = 3, 0.1  # the points, and their share, from which a row's others are estimated
_LEAST_SHORT = 0.2  # of the rows, that must end early for stretching to be considered
_ROWS_MATCHED, _FEWEST_LONGER = 150, 10
_LONGER, _BETTER_MATCH = 1.2, 0.95
_MOST_COMPONENTS, _ROUNDS = 6, 15
_LEAST_NOISE = 0.01
_ROWS_AT_ONCE = 2000


def _lengths(values: np.ndarray) -> np.ndarray:
    """Up to each row's last value."""
    return (~np.isnan(values) * np.arange(1, values.shape[1] + 1)).max(axis=1)


def differ_in_length(values: np.ndarray) -> bool:
    """Whether rows that end early are whole curves, and not the beginnings that dropouts leave.

    Each is matched with the longer rows in both ways, and the way with the closer matches wins.
    """
    lengths = _lengths(values)
    if np.mean((lengths > 0) & (lengths < values.shape[1])) < _LEAST_SHORT:
        return False
    rows = np.flatnonzero(lengths >= _FEWEST_KNOWN)
    rows = rows[:: 1 + len(rows) // _ROWS_MATCHED]
    errors = []
    for row in rows:
        own, longer = values[row, : lengths[row]], rows[lengths[rows] > _LONGER * lengths[row]]
        if len(longer) >= _FEWEST_LONGER:
            places = np.rint(np.linspace(0, lengths[longer] - 1, len(own), axis=1)).astype(int)
            ways = values[longer[:, None], places], values[longer, : len(own)]
            errors.append([pd.DataFrame(np.square(each - own)).mean(axis=1).min() for each in ways])
    as_wholes, as_beginnings = np.nansum(np.sqrt(np.reshape(errors, (-1, 2))), axis=0)
    return bool(as_wholes < _BETTER_MATCH * as_beginnings)


def stretched(values: np.ndarray) -> np.ndarray:
    """Each row spread over all the columns, by straight lines between its values."""
    lengths = _lengths(values)[:, None]
    places = np.arange(values.shape[1]) * np.maximum(lengths - 1, 0) / (values.shape[1] - 1)
    before = np.take_along_axis(values, np.floor(places).astype(int), axis=1)
    after = np.take_along_axis(values, np.ceil(places).astype(int), axis=1)
    return np.where(lengths > 1, before + (places % 1) * (after - before), np.nan)


@dataclass
class GapFiller:
    """Probabilistic principal components (Tipping and Bishop 1999): a gap gets its mean, given the row."""

    means: list[float]
    spreads: list[float]
    loadings: list[list[float]]  # by point
    noise: float

    @classmethod
    def fit(cls, values: np.ndarray, disclosure: Disclosure) -> "GapFiller":
        """The few most extreme values of each point are pulled in first, so that none is stored."""
        from sklearn.utils.extmath import randomized_svd

        columns = [np.sort(column[~np.isnan(column)]) for column in values.T]
        ends = [(each[: disclosure.min_count][-1], each[-disclosure.min_count :][0]) for each in columns]
        values = np.clip(values, *np.sort(ends, axis=1).T)
        values = values[_are_fillable(values)]
        means, spreads = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
        spreads[spreads == 0] = 1
        scores = (values - means) / spreads
        width = max(1, min(_MOST_COMPONENTS, values.shape[1] // 2, len(values) // (2 * disclosure.min_count)))
        filled = np.nan_to_num(scores)
        for _ in range(_ROUNDS):
            axes, lengths, _ = randomized_svd(filled.T / np.sqrt(len(filled)), width, random_state=0)
            unexplained = np.square(filled).mean(axis=0).sum() - lengths @ lengths
            noise = max(_LEAST_NOISE, unexplained / (len(means) - width) / np.mean(~np.isnan(scores)))
            loadings = axes * np.sqrt(np.maximum(lengths**2 - noise, 0))
            filled = _expected(scores, loadings, noise)
        return cls(means.tolist(), spreads.tolist(), loadings.round(6).tolist(), float(noise))

    def filled(self, values: np.ndarray) -> np.ndarray:
        """A row with too few values keeps its gaps."""
        values, rows = values.copy(), np.flatnonzero(np.isnan(values).any(axis=1) & _are_fillable(values))
        for part in np.split(rows, range(_ROWS_AT_ONCE, len(rows), _ROWS_AT_ONCE)):
            scores = (values[part] - self.means) / self.spreads
            scores = _expected(scores, np.array(self.loadings), self.noise)
            values[part] = np.where(np.isnan(values[part]), scores * self.spreads + self.means, values[part])
        return values


def _are_fillable(values: np.ndarray) -> np.ndarray:
    return (~np.isnan(values)).sum(axis=1) >= max(_FEWEST_KNOWN, _LEAST_KNOWN * values.shape[1])


def _expected(scores: np.ndarray, loadings: np.ndarray, noise: float) -> np.ndarray:
    is_known = ~np.isnan(scores)
    seen = loadings.T * is_known[:, None]
    precisions = seen @ loadings + noise * np.eye(loadings.shape[1])
    components = np.linalg.solve(precisions, seen @ np.nan_to_num(scores)[:, :, None])
    return np.where(is_known, scores, (loadings @ components)[:, :, 0])
