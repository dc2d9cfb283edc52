"""All candidate clusterings of one data set."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from clusterreport.data.dataset import Dataset
from clusterreport.data.labeling import NOISE
from clusterreport.geometry.cached import cached
from clusterreport.geometry.space import Space
from clusterreport.methods.fit import Fit, Task
from clusterreport.methods.rules import Fitted, NearestRow, Rule

Kind = Literal["fitted", "brought", "truth", "supervised"]
Fitter = Callable[[Task], list[Fit]]


@dataclass(eq=False)
class Candidate:
    name: str
    title: str
    method: str
    kind: Kind
    labels: np.ndarray  # codes of the sample's rows; -1 is noise
    cluster_names: tuple[str, ...]  # by code
    found_by: list[str]  # the names of all identical partitions, this one's first
    details: dict[str, Any] = field(default_factory=dict)
    rule: Rule = field(default_factory=NearestRow)
    all_labels: np.ndarray | None = None  # codes of all clustered rows, once they are known
    fitter: Fitter | None = None
    settings: dict[str, Any] = field(default_factory=dict)

    @property
    def k(self) -> int:
        return len(self.cluster_names)

    @property
    def competes(self) -> bool:
        """Known classes and tree rules are only scored."""
        return self.kind in ("fitted", "brought")


class CurvePoint(NamedTuple):
    """One fit of a method, and the candidate that stands for it after merging."""

    method: str
    k: int
    candidate: str
    details: dict[str, Any]


@dataclass(eq=False)
class Pool:
    data: Dataset
    sample: np.ndarray  # the positions in `data.rows` that quadratic methods and all indexes use
    space: Space  # of the sample
    ks: list[int]  # as tried: none exceeds the number of distinct rows
    candidates: dict[str, Candidate] = field(default_factory=dict)
    fits: list[CurvePoint] = field(default_factory=list)
    trees: dict[str, np.ndarray] = field(default_factory=dict)  # SciPy linkage matrices of the sample
    failures: dict[str, str] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)

    @property
    def is_sampled(self) -> bool:
        return len(self.sample) < len(self.data.rows)

    def codes(self, name: str) -> np.ndarray:
        """The codes of all clustered rows. Outside the sample they follow the rule, or the nearest row."""
        candidate = self.candidates[name]
        if candidate.all_labels is None:
            if not self.is_sampled:
                return candidate.labels
            if candidate.rule.kind in ("mixture", "medoids", "splits"):
                extended = self.apply_rule(name, self.data.features)
            else:
                extended = candidate.labels[self._nearest_sampled]
            extended[self.sample] = candidate.labels
            candidate.all_labels = extended
        return candidate.all_labels

    def apply_rule(self, name: str, features: np.ndarray) -> np.ndarray:
        candidate = self.candidates[name]
        return candidate.rule.assign(features, Fitted(self.space, candidate.labels))

    def self_agreement(self, name: str) -> float:
        """The share of the sample's clustered rows to which the rule for new rows gives their own cluster."""
        labels = self.candidates[name].labels
        return float((self.apply_rule(name, self.space.features) == labels)[labels != NOISE].mean())

    def sizes(self, name: str) -> np.ndarray:
        """Rows per cluster: exact where all rows are labelled already, else scaled up from the sample."""
        candidate = self.candidates[name]
        labels = candidate.labels if candidate.all_labels is None else candidate.all_labels
        return np.bincount(labels[labels != NOISE], minlength=candidate.k) * len(self.data.rows) / len(labels)

    @cached
    def _nearest_sampled(self) -> np.ndarray:
        return self.space.nearest(self.data.features)[0]
