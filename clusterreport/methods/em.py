"""Expectation-maximisation for many mixtures at once.

A component's log density is linear in a few terms of each row, such as its values and their products. So one
matrix product makes the E step of all components, and another the M step.
"""

from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np

from clusterreport.geometry.sparse import Points
from clusterreport.values.labeling import NOISE

_SHORT_STEPS, _STEPS = 8, 30
_TOLERANCE, _TERMS = 3e-4, 40  # in the mean log-likelihood, for up to so many terms
_EMPTY = 1e-6


class Family(Protocol):
    terms: Points  # a row per term, the first all ones, and a column per row of the data

    def estimate(self, sums: np.ndarray, ks: np.ndarray) -> tuple[np.ndarray, tuple[np.ndarray, ...]]:
        """From each component's sums of the terms: their coefficients in its log density, and its parameters.

        The components are those of several mixtures, of `ks` each.
        """


@dataclass
class Run:
    """One mixture. `noise` is the log density of a further, uniform component."""

    memberships: np.ndarray  # components x rows; what is missing to 1 is noise
    start: str
    noise: float | None = None
    likelihood: float = -np.inf  # the mean log
    shares: np.ndarray = field(default_factory=lambda: np.empty(0))
    parameters: tuple[Any, ...] = ()
    converged: bool = False

    @classmethod
    def of(cls, labels: np.ndarray, start: str) -> "Run":
        return cls((labels == np.unique(labels)[:, None]).astype(float), start)

    @property
    def k(self) -> int:
        return len(self.memberships)

    @property
    def noise_level(self) -> float | None:
        """The log density of the noise component, with its share."""
        return None if self.noise is None else self.noise + float(np.log(max(1 - self.shares.sum(), _EMPTY)))

    @property
    def labels(self) -> np.ndarray:
        labels = self.memberships.argmax(axis=0)
        if self.noise is not None:
            labels[1 - self.memberships.sum(axis=0) > self.memberships.max(axis=0)] = NOISE
        return labels

    def again(self) -> "Run":
        """As a start for another family."""
        return replace(self, likelihood=-np.inf, converged=False)


def run_em(family: Family, runs: list[Run], weights: np.ndarray, *, short: bool = False) -> list[Run]:
    """Take the steps of each run, in place. A `short` takes just enough to compare starts."""
    n = len(weights)
    tolerance = _TOLERANCE * max(1, family.terms.shape[0] / _TERMS)
    for _ in range(_SHORT_STEPS if short else _STEPS):
        if not (active := [run for run in runs if not run.converged]):
            break
        ks = np.array([run.k for run in active])
        sums = (np.concatenate([run.memberships for run in active]) * weights) @ family.terms.T
        sums[:, 0] += _EMPTY
        coefficients, parameters = family.estimate(sums, ks)
        shares = sums[:, 0] / n
        coefficients[:, 0] += np.log(shares)
        logs = coefficients @ family.terms
        for run, end in zip(active, ks.cumsum().tolist(), strict=True):
            own = slice(end - run.k, end)
            run.shares, run.parameters = shares[own], tuple(each[own] for each in parameters)
            before = run.likelihood
            _expect(run, logs[own], weights)
            run.converged = abs(run.likelihood - before) < tolerance
    return runs


def _expect(run: Run, logs: np.ndarray, weights: np.ndarray) -> None:
    highest, noise = logs.max(axis=0), run.noise_level
    if noise is not None:
        highest = np.maximum(highest, noise)
    logs -= highest
    odds = np.exp(np.maximum(logs, -60, out=logs), out=logs)
    total = odds.sum(axis=0) if noise is None else odds.sum(axis=0) + np.exp(noise - highest)
    odds *= 1 / total
    run.memberships, run.likelihood = odds, float((np.log(total) + highest) @ weights) / len(weights)


def best_for_each_k(runs: list[Run]) -> list[Run]:
    """The best run for each number of components, fewest first."""
    best: dict[int, Run] = {}
    for run in sorted(runs, key=lambda run: -round(run.likelihood, 9)):
        best.setdefault(run.k, run)
    return [best[k] for k in sorted(best)]
