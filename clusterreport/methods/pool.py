"""All candidate clusterings of one data set."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from clusterreport.catalog.methods import method_name
from clusterreport.geometry.cached import cached
from clusterreport.geometry.space import Space
from clusterreport.geometry.view import View
from clusterreport.methods.assignment_rules import NearestRow, Rule, TrainingRows
from clusterreport.methods.fit import Fit, Task
from clusterreport.preparation.dataset import Dataset

Kind = Literal["fitted", "user", "truth", "supervised", "derived"]
Fitter = Callable[[Task], list[Fit]]
# From positions in the sample, and a seed, to the clusters that the same recipe finds in those rows alone.
Refit = Callable[[np.ndarray, int], np.ndarray]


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
    # Of a derived candidate, which the analyst made after the search:
    refit: Refit | None = None  # in place of a fitter; it must pickle
    parent: "Candidate | None" = None  # the one that was edited
    own_styles: tuple[int, ...] | None = None

    @property
    def k(self) -> int:
        return len(self.cluster_names)

    @property
    def styles(self) -> tuple[int, ...]:
        """By code: each cluster's place among the colours and markers."""
        return self.own_styles or tuple(range(self.k))

    def style(self, code: int) -> int:
        """Noise keeps its -1."""
        return code if code < 0 else self.styles[code]

    @property
    def source(self) -> str:
        """The method, the column of the user's labels, or what it was derived from."""
        if self.kind == "derived":
            return self.title.rpartition(", ")[0]
        return self.name if self.kind in ("user", "truth") else method_name(self.method)

    @property
    def original(self) -> "Candidate":
        """Before any edit."""
        return self if self.parent is None else self.parent.original

    @property
    def can_refit(self) -> bool:
        return self.fitter is not None or self.refit is not None

    @property
    def competes(self) -> bool:
        """Known classes, tree rules and derived candidates are only scored."""
        return self.kind in ("fitted", "user")

    @cached
    def codes(self) -> np.ndarray:
        """Of all clustered rows, in the table's order."""
        if self.all_labels is not None:
            return self.all_labels
        return codes_of_all_rows(self.view, self.labels, self.rule)

    @property
    def estimated_sizes(self) -> np.ndarray:
        """Rows per cluster, by weight: exact if it came with all rows' codes, else from the sample."""
        return self.sizes(weighted=True)

    def sizes(self, *, weighted: bool) -> np.ndarray:
        labels, on_all_rows = (self.labels, False) if self.all_labels is None else (self.all_labels, True)
        return estimated_sizes(self.view, labels, self.k, on_all_rows=on_all_rows, weighted=weighted)

    @property
    def fitted(self) -> TrainingRows:
        return TrainingRows(self.view.space, self.labels)


def estimated_sizes(
    view: View, labels: np.ndarray, k: int, *, on_all_rows: bool, weighted: bool = True
) -> np.ndarray:
    """From the codes of all rows or of the sample. Weights are scaled to add up to the number of rows."""
    counts = np.ones(len(labels)) if on_all_rows or view.sampling_weights is None else view.sampling_weights
    if weighted and (weights := view.data.weights) is not None:
        by_weight = counts * (weights if on_all_rows else weights[view.sample])
        counts = by_weight * (counts.sum() / by_weight.sum())
    return np.bincount(labels + 1, counts, k + 1)[1:]


def codes_of_all_rows(view: View, labels: np.ndarray, rule: Rule) -> np.ndarray:
    """In the table's order. Unsampled rows follow a rule that suits the sample, or the nearest row."""
    fitted = TrainingRows(view.space, labels)
    if not view.is_sampled:
        codes = np.empty_like(labels)
    elif rule.extends_sample or (not rule.needs_rows and (rule.assign(view.space.features) == labels).all()):
        codes = rule.assign(view.features, fitted).astype(labels.dtype)
    else:
        codes = labels[view.nearest_sampled]
    codes[view.sample] = labels
    return codes


class CurvePoint(NamedTuple):
    """One fit of a method, and the candidate that stands for it after merging."""

    method: str
    k: int
    candidate: str
    details: dict[str, Any]
    is_prepared: bool  # whether it was fitted in the view that judges


@dataclass(eq=False)
class Pool:
    view: View  # the one that judges all candidates, wherever they were fitted
    ks: list[int]  # that every method tried: none exceeds the number of distinct rows
    seed: int
    candidates: dict[str, Candidate] = field(default_factory=dict)
    fits: list[CurvePoint] = field(default_factory=list)
    trees: dict[str, np.ndarray] = field(default_factory=dict)  # SciPy linkage matrices of the sample
    failures: dict[str, str] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    named: set[str] = field(default_factory=set)  # the methods and estimators that the user asked for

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

    @property
    def mixtures(self) -> dict[str, dict[str, Any]]:
        """For each candidate that a mixture with a BIC found, that fit's details."""
        return {fit.candidate: fit.details for fit in self.fits if "bic" in fit.details}
