"""Tables like the data but without groups: the same values in each column, and the same correlations."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri, ndtri
from scipy.stats import rankdata

_MATCHING_ROUNDS = 4
_MATCHING_ROWS = 4000
_INNER = np.array([0.1, 0.6])  # quantiles of the rows' distances from the centre
_UNSQUEEZE = 3  # the inner normal scores understate how scales vary; fitted to tables with t tails


@dataclass
class Copula:
    """A Gaussian copula. Each column is a list of the data's own rows, from low to high, so a draw keeps the
    values, rounding and heaps, and any preparation column by column is the same for it as for the data."""

    orders: np.ndarray  # n x p: the data's rows, sorted by each column
    root: np.ndarray  # of the latent correlation matrix
    row_spread: float  # the standard deviation of the log of each row's own scale

    @classmethod
    def fit(cls, columns: np.ndarray, rng: np.random.Generator) -> "Copula":
        n, p = columns.shape
        orders = np.argsort(columns, axis=0, kind="stable")
        scores = ndtri((rankdata(columns, axis=0) - 0.5) / n)
        wanted = latent = _correlations(scores)
        # Ties weaken a correlation, so the latent one is raised until draws show the data's.
        repeats = -(-_MATCHING_ROWS // n)
        quantiles = np.repeat(np.sort(scores, axis=0), repeats, axis=0)
        noise = np.linalg.qr(rng.normal(size=(len(quantiles), p)))[0]
        for _ in range(_MATCHING_ROUNDS):
            drawn = np.take_along_axis(quantiles, _ranks(noise @ _root(latent)), axis=0)
            latent = np.clip(latent + wanted - _correlations(drawn), -1, 1)
        return cls(orders, _root(latent), _row_spread(columns, scores, wanted))

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        """For each cell of a new table, the row of the data that it takes its value from."""
        noise = rng.normal(size=self.orders.shape)
        noise *= np.exp(self.row_spread * rng.normal(size=(len(noise), 1)))
        if len(noise) > 2 * noise.shape[1]:  # the data's correlations already hold their sampling error
            noise = np.linalg.qr(noise - noise.mean(axis=0))[0]
        return np.take_along_axis(self.orders, _ranks(noise @ self.root), axis=0)


def _row_spread(columns: np.ndarray, scores: np.ndarray, correlations: np.ndarray) -> float:
    """With heavy tails, a row that is far out in one column tends to be so in all."""
    fine = np.array([len(np.unique(column)) > len(column) / 4 for column in columns.T])
    values, vectors = np.linalg.eigh(correlations[np.ix_(fine, fine)])
    if (used := values > 0.01).sum() < 2:
        return 0.0
    squares = ((scores[:, fine] @ vectors[:, used]) ** 2 / values[used]).sum(axis=1)
    # Only the inner rows are asked, because small groups would stretch the outer ones too.
    span = np.ptp(np.log(np.quantile(squares, _INNER) + 1e-3))
    expected = np.ptp(np.log(chdtri(used.sum(), 1 - _INNER)))
    excess = (span**2 - expected**2) / np.ptp(ndtri(_INNER)) ** 2
    return float(_UNSQUEEZE * np.sqrt(max(0, excess)) / 2)


def _correlations(columns: np.ndarray) -> np.ndarray:
    return np.atleast_2d(np.corrcoef(columns, rowvar=False))


def _root(correlations: np.ndarray) -> np.ndarray:
    values, vectors = np.linalg.eigh(correlations)
    return (vectors * np.sqrt(np.maximum(values, 0))).T


def _ranks(columns: np.ndarray) -> np.ndarray:
    ranks = np.empty(columns.shape, dtype=np.intp)
    np.put_along_axis(ranks, np.argsort(columns, axis=0), np.arange(len(columns))[:, None], axis=0)
    return ranks
