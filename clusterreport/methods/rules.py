"""Rules that put a new row into a cluster. Each is plain data, so it can be stored as JSON."""

from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from clusterreport.data.labeling import NOISE
from clusterreport.geometry.metrics import euclidean
from clusterreport.geometry.space import Space
from clusterreport.geometry.threads import chunks, thread_map

_CHUNK_CELLS = 200_000


class Fitted(NamedTuple):
    """The rows that a clustering was fitted on, with their codes."""

    space: Space
    labels: np.ndarray


@dataclass(frozen=True, eq=False)
class Rule:
    kind: ClassVar[str]
    needs_rows: ClassVar[bool] = False
    extends_sample: ClassVar[bool] = False  # whether it, and not the nearest row, places unsampled rows

    def assign(self, features: np.ndarray, fitted: Fitted | None = None) -> np.ndarray:
        """The code of each row's cluster. `fitted` must be given if `needs_rows`."""
        width = max(features.shape[1], fitted.space.n if fitted and self.needs_rows else 0)
        parts = chunks(len(features), max(256, _CHUNK_CELLS // width))
        return np.concatenate(
            [np.empty(0, int), *thread_map(lambda part: self._assign(features[part], fitted), parts)]
        )

    def renumbered(self, order: np.ndarray) -> "Rule":
        """The rule once the clusters `order` are called 0, 1, ... One that reads `fitted` needs no change."""
        return self

    def _assign(self, features: np.ndarray, fitted: Any) -> np.ndarray:
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.kind} | {
            f.name: np.asarray(getattr(self, f.name)).tolist() for f in fields(self)
        }

    @staticmethod
    def from_dict(stored: dict[str, Any]) -> "Rule":
        rule = {rule.kind: rule for rule in Rule.__subclasses__()}[stored["kind"]]
        values = (stored[field.name] for field in fields(rule) if field.name in stored)
        return rule(*(np.array(value) if isinstance(value, list) else value for value in values))


@dataclass(frozen=True, eq=False)
class Centroids(Rule):
    """The smallest distance to a centre, times that centre's factor."""

    kind = "centroids"
    centres: np.ndarray
    factors: np.ndarray | float = 1.0

    def renumbered(self, order: np.ndarray) -> Rule:
        return Centroids(self.centres[order], np.broadcast_to(self.factors, len(self.centres))[order])

    def _assign(self, features: np.ndarray, fitted: None) -> np.ndarray:
        return (euclidean(self.centres, features).T * self.factors).argmin(axis=1)


@dataclass(frozen=True, eq=False)
class Splits(Rule):
    """All rows start in leaf 0. Split j moves those of leaf `parents[j]` past its plane to leaf j + 1."""

    kind = "splits"
    extends_sample = True
    parents: np.ndarray
    normals: np.ndarray
    offsets: np.ndarray
    codes: np.ndarray | None = None  # of the leaves, if not their numbers

    def renumbered(self, order: np.ndarray) -> Rule:
        return Splits(self.parents, self.normals, self.offsets, np.argsort(order))

    def _assign(self, features: np.ndarray, fitted: None) -> np.ndarray:
        labels = np.zeros(len(features), dtype=int)
        for split, beyond in enumerate(self.normals @ features.T > self.offsets[:, None]):
            labels[beyond & (labels == self.parents[split])] = split + 1
        return labels if self.codes is None else self.codes[labels]

    def first(self, count: int) -> "Splits":
        return Splits(self.parents[:count], self.normals[:count], self.offsets[:count])


@dataclass(frozen=True, eq=False)
class Mixture(Rule):
    """The most probable Gaussian. `roots` are Cholesky factors of the precisions, or their diagonals.

    With `axes`, the Gaussians lie on those. A row is noise if no component's log density reaches `noise`.
    """

    kind = "mixture"
    extends_sample = True
    weights: np.ndarray
    means: np.ndarray
    roots: np.ndarray
    axes: np.ndarray | None = None
    noise: float | None = None

    def renumbered(self, order: np.ndarray) -> Rule:
        return replace(self, weights=self.weights[order], means=self.means[order], roots=self.roots[order])

    def _log_densities(self, features: np.ndarray) -> np.ndarray:
        """A column for each component, times its weight, and a last one for any noise."""
        points = features if self.axes is None else features @ self.axes
        logs = np.full((len(points), len(self.weights) + (self.noise is not None)), self.noise or 0.0)
        for j, (weight, mean, root) in enumerate(zip(self.weights, self.means, self.roots, strict=True)):
            white = (points - mean) @ root if root.ndim == 2 else (points - mean) * root
            volume = np.log((np.diag(root) if root.ndim == 2 else root) / np.sqrt(2 * np.pi)).sum()
            logs[:, j] = np.log(weight) + volume - np.einsum("ij,ij->i", white, white) / 2
        return logs

    def memberships(self, features: np.ndarray) -> np.ndarray:
        """Each row's probability of each component. What is missing to 1 is that of noise."""
        return _probabilities(self._log_densities(features))[:, : len(self.weights)]

    def _assign(self, features: np.ndarray, fitted: None) -> np.ndarray:
        codes = self._log_densities(features).argmax(axis=1)
        return np.where(codes < len(self.weights), codes, NOISE)


@dataclass(frozen=True, eq=False)
class Classes(Rule):
    """The most probable latent class. Its log odds are linear in the centred features and their squares."""

    kind = "classes"
    extends_sample = True
    centre: np.ndarray
    constants: np.ndarray
    slopes: np.ndarray
    curvatures: np.ndarray

    def renumbered(self, order: np.ndarray) -> Rule:
        return Classes(self.centre, self.constants[order], self.slopes[order], self.curvatures[order])

    def memberships(self, features: np.ndarray) -> np.ndarray:
        """Each row's probability of each class."""
        centred = features - self.centre
        return _probabilities(self.constants + centred @ self.slopes.T + centred**2 @ self.curvatures.T)

    def _assign(self, features: np.ndarray, fitted: None) -> np.ndarray:
        return self.memberships(features).argmax(axis=1)


def _probabilities(logs: np.ndarray) -> np.ndarray:
    odds = np.exp(logs - logs.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Medoids(Rule):
    """The nearest medoid. Medoids are rows of the data, so only their positions are kept."""

    kind = "medoids"
    extends_sample = True
    needs_rows = True
    rows: np.ndarray

    def _assign(self, features: np.ndarray, fitted: Fitted) -> np.ndarray:
        return fitted.labels[self.rows[fitted.space.to(features, self.rows).argmin(axis=1)]]


@dataclass(frozen=True, eq=False)
class Linkage(Rule):
    """The cluster with the smallest mean ("average") or largest ("complete") dissimilarity."""

    kind = "linkage"
    needs_rows = True
    linkage: str

    def _assign(self, features: np.ndarray, fitted: Fitted) -> np.ndarray:
        order = np.argsort(fitted.labels, kind="stable")
        codes, starts, sizes = np.unique(fitted.labels[order], return_index=True, return_counts=True)
        distances = fitted.space.to(features, order)
        if self.linkage == "average":
            return codes[(np.add.reduceat(distances, starts, axis=1) / sizes).argmin(axis=1)]
        return codes[np.maximum.reduceat(distances, starts, axis=1).argmin(axis=1)]


@dataclass(frozen=True, eq=False)
class NearestRow(Rule):
    """The cluster of the nearest row that is not noise."""

    kind = "nearest_row"
    needs_rows = True

    def _assign(self, features: np.ndarray, fitted: Fitted) -> np.ndarray:
        clustered = np.flatnonzero(fitted.labels != NOISE)
        return fitted.labels[clustered[fitted.space.nearest(features, clustered)[0]]]
