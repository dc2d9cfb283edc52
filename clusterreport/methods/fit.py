"""What every method is given, and what it returns."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from threading import RLock
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from clusterreport.geometry.space import Space
from clusterreport.methods.assignment_rules import NearestRow, Rule

Result = TypeVar("Result")


@dataclass(frozen=True)
class Task:
    """Cluster `space` into each number of clusters in `ks`, which rise."""

    method: str
    space: Space
    ks: list[int]
    seed: int
    target: pd.Series | None = None
    # In a refit, the settings of the original fit: they are kept, and diagnostics are skipped.
    refit_settings: dict[str, Any] | None = None
    weights: np.ndarray | None = None  # of the rows
    categories: tuple[np.ndarray, ...] = ()  # the positions of each categorical column's indicators
    factors: np.ndarray | None = None  # by which unequal column weights have stretched the coordinates
    open_ended: bool = False  # whether a method may try other numbers of clusters too
    shared: dict[Hashable, Any] = field(default_factory=dict)  # by all tasks on this space

    def once(self, compute: Callable[..., Result], *arguments: Hashable) -> Result:
        """`compute(task, *arguments)`, for the first method that needs it and for all later ones."""
        return self._kept((compute, arguments), lambda: compute(self, *arguments))

    def once_for_ks(self, compute: Callable[["Task"], Result]) -> Result:
        """The same, for a result that depends on the numbers of clusters or on a refit's start."""
        return self._kept((compute, tuple(self.ks), self.open_ended, self.refit_start), lambda: compute(self))

    def _kept(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        with self.shared.setdefault((RLock, key), RLock()):
            if key not in self.shared:
                self.shared[key] = compute()
        return self.shared[key]

    def to_try(self, setting: str, usual: Iterable[Any]) -> list[Any]:
        """The `usual` values of a setting or, in a refit, only that of the original fit."""
        return list(usual) if self.refit_settings is None else [self.refit_settings[setting]]

    @property
    def is_refit(self) -> bool:
        return self.refit_settings is not None

    @property
    def refit_start(self) -> str:
        return (self.refit_settings or {}).get("start", "")

    @property
    def variance_floors(self) -> np.ndarray:
        """The least variance of a Gaussian in each feature.

        Below d^2 / 2 pi, where d is the distance between two categories, a Gaussian would give one category a
        probability of over 1. A cluster for each category would then be likelier than any real groups.
        """
        floors, widths = self.space.steps.floors.copy(), self.space.steps.widths
        for features in self.categories:
            squared_distance = widths[features] ** 2 * min(2, len(features))  # two indicators differ, or one
            floors[features] = np.maximum(floors[features], squared_distance / (2 * np.pi))
        return floors

    @property
    def row_weights(self) -> np.ndarray:
        """With a mean of 1."""
        return np.ones(self.space.n) if self.weights is None else self.weights / self.weights.mean()


@dataclass
class Fit:
    """`labels` are codes from 0, with -1 for noise; `rule` gives the same codes to new rows."""

    labels: np.ndarray
    rule: Rule = field(default_factory=NearestRow)
    details: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)  # what the method chose
