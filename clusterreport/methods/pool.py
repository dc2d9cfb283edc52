"""All candidate clusterings of one data set."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from clusterreport.data.dataset import Dataset
from clusterreport.data.labeling import NOISE
from clusterreport.geometry.cached import cached
from clusterreport.geometry.space import Space
from clusterreport.geometry.view import View
from clusterreport.methods.fit import Fit, Task
from clusterreport.methods.rules import Fitted, NearestRow, Rule

Kind = Literal["fitted", "brought", "truth", "supervised"]
Fitter = Callable[[Task], list[Fit]]


@dataclass(frozen=True, eq=False)
class Candidate:
    name: str
    title: str
    method: str
    kind: Kind
    view: View  # in which it was fitted, and in which its rule works
    labels: np.ndarray  # codes of the sample's rows, in the sample's order; -1 is noise
    cluster_names: tuple[str, ...]  # by code
    found_by: list[str]  # the names of all identical partitions, this one's first
    details: dict[str, Any] = field(default_factory=dict)
    rule: Rule = field(default_factory=NearestRow)
    all_labels: np.ndarray | None = None  # codes of all clustered rows, if it came with them
    fitter: Fitter | None = None
    settings: dict[str, Any] = field(default_factory=dict)

    @property
    def k(self) -> int:
        return len(self.cluster_names)

    @property
    def competes(self) -> bool:
        """Known classes and tree rules are only scored."""
        return self.kind in ("fitted", "brought")

    @cached
    def codes(self) -> np.ndarray:
        """Of all clustered rows, in the table's order. Unsampled ones follow the rule, or the nearest row."""
        if self.all_labels is not None:
            return self.all_labels
        view = self.view
        if not view.is_sampled:
            codes = np.empty_like(self.labels)
        elif self.rule.extends_sample:
            codes = self.apply_rule(view.features).astype(self.labels.dtype)
        else:
            codes = self.labels[view.nearest_sampled]
        codes[view.sample] = self.labels
        return codes

    @property
    def estimated_sizes(self) -> np.ndarray:
        """Rows per cluster: exact if it came with all rows' codes, else scaled up from the sample."""
        labels = self.labels if self.all_labels is None else self.all_labels
        return np.bincount(labels[labels != NOISE], minlength=self.k) * len(self.view.data.rows) / len(labels)

    @property
    def fitted(self) -> Fitted:
        return Fitted(self.view.space, self.labels)

    def apply_rule(self, features: np.ndarray) -> np.ndarray:
        """The codes of rows that are prepared as in its view."""
        return self.rule.assign(features, self.fitted)

    def self_agreement(self) -> float:
        """The share of the sample's clustered rows to which the rule for new rows gives their own cluster."""
        return float((self.apply_rule(self.view.space.features) == self.labels)[self.labels != NOISE].mean())


class CurvePoint(NamedTuple):
    """One fit of a method, and the candidate that stands for it after merging."""

    method: str
    k: int
    candidate: str
    details: dict[str, Any]


@dataclass(eq=False)
class Pool:
    view: View  # the one that judges all candidates, wherever they were fitted
    ks: list[int]  # as tried: none exceeds the number of distinct rows
    candidates: dict[str, Candidate] = field(default_factory=dict)
    fits: list[CurvePoint] = field(default_factory=list)
    trees: dict[str, np.ndarray] = field(default_factory=dict)  # SciPy linkage matrices of the sample
    failures: dict[str, str] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)

    @property
    def data(self) -> Dataset:
        return self.view.data

    @property
    def sample(self) -> np.ndarray:
        """The positions in `data.rows` that quadratic methods and all indexes use, in any order."""
        return self.view.sample

    @property
    def space(self) -> Space:
        return self.view.space

    @property
    def is_sampled(self) -> bool:
        return self.view.is_sampled
