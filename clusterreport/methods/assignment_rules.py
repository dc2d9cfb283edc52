"""Rules that put a new row into a cluster. Each is plain data, so it can be stored as JSON."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np
from scipy.special import softmax

from clusterreport.geometry.metrics import euclidean
from clusterreport.geometry.space import Space
from clusterreport.geometry.sparse import Points
from clusterreport.geometry.threads import chunks, thread_map
from clusterreport.values.labeling import NOISE, present_codes

_CHUNK_CELLS = 200_000
# Scores that differ by less than this share count as tied, so that a database, whose sums round in another
# way, finds the same cluster.
TIE = 1e-12
_SAME_ROW = 1e-9  # of the dissimilarity to the farthest cluster
_KINDS: dict[str, type["Rule"]] = {}


class TrainingRows(NamedTuple):
    """The rows that a clustering was fitted on, with their codes."""

    space: Space
    labels: np.ndarray
    skips_own_row: bool = False  # whether a row that is one of these is scored by the others


@dataclass(frozen=True, eq=False)
class Rule:
    kind: ClassVar[str]
    needs_rows: ClassVar[bool] = False
    extends_sample: ClassVar[bool] = False  # whether it, and not the nearest row, places unsampled rows
    gives_odds: ClassVar[bool] = False  # whether its scores are log odds, and not minus distances
    has_scores: ClassVar[bool] = True
    has_memberships: ClassVar[bool] = False  # whether its `chances` are a fitted model's probabilities

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            _KINDS[cls.kind] = cls

    def assign(self, features: np.ndarray, fitted: TrainingRows | None = None) -> np.ndarray:
        """The code of each row's cluster. `fitted` must be given if `needs_rows`."""
        return self._in_parts(self._assign, features, fitted) if len(features) else np.empty(0, int)

    def scores(self, features: np.ndarray, fitted: TrainingRows | None = None) -> np.ndarray:
        """How well each row suits each of the `outcomes`. The highest wins."""
        return self._in_parts(self._scores, features, fitted)

    def chances(self, features: np.ndarray, fitted: TrainingRows | None = None) -> np.ndarray:
        """Each row's probability of each of the `outcomes`, if the rule `gives_odds`."""
        return softmax(self.scores(features, fitted), axis=1)

    def outcomes(self, fitted: TrainingRows | None = None) -> np.ndarray:
        """The code that each column of `scores` stands for."""
        assert fitted is not None
        return present_codes(fitted.labels)

    def _in_parts(self, compute: Callable, features: np.ndarray, fitted: TrainingRows | None) -> np.ndarray:
        width = max(features.shape[1], fitted.space.n if fitted and self.needs_rows else 0)
        parts = chunks(len(features), max(256, _CHUNK_CELLS // width))
        return np.concatenate(thread_map(lambda part: compute(features[part], fitted), parts))

    def renumbered(self, order: np.ndarray) -> "Rule":
        """The rule once the clusters `order` are called 0, 1, ... One that reads `fitted` needs no change."""
        return self

    def _scores(self, features: np.ndarray, fitted: Any) -> np.ndarray:
        raise NotImplementedError

    def _assign(self, features: np.ndarray, fitted: Any) -> np.ndarray:
        return self.outcomes(fitted)[self.winners(self._scores(features, fitted))]

    def winners(self, scores: np.ndarray) -> np.ndarray:
        """Each row's column of `scores`: the first of those that tie."""
        if self.needs_rows:
            return scores.argmax(axis=1)
        best = scores.max(axis=1, keepdims=True)
        return (scores >= best - TIE * np.abs(best)).argmax(axis=1)

    def best(self, features: np.ndarray, scores: np.ndarray, fitted: TrainingRows | None) -> np.ndarray:
        """Each row's column of its `scores`, as `assign` decides."""
        return self.winners(scores)

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.kind} | {each.name: _stored(getattr(self, each.name)) for each in fields(self)}

    @staticmethod
    def from_dict(stored: dict[str, Any]) -> "Rule":
        rule = _KINDS[stored["kind"]]
        return rule(*(_loaded(stored[field.name]) for field in fields(rule) if field.name in stored))


def _stored(value: Any) -> Any:
    return value.to_dict() if isinstance(value, Rule) else np.asarray(value).tolist()


def _loaded(value: Any) -> Any:
    if isinstance(value, dict):
        return Rule.from_dict(value)
    return np.array(value) if isinstance(value, list) else value


@dataclass(frozen=True, eq=False)
class Centroids(Rule):
    """The smallest distance to a centre, times that centre's factor."""

    kind = "centroids"
    centres: np.ndarray
    factors: np.ndarray | float = 1.0

    def renumbered(self, order: np.ndarray) -> Rule:
        return Centroids(self.centres[order], np.broadcast_to(self.factors, len(self.centres))[order])

    def outcomes(self, fitted: TrainingRows | None = None) -> np.ndarray:
        return np.arange(len(self.centres))

    def _scores(self, features: np.ndarray, fitted: None) -> np.ndarray:
        return euclidean(self.centres, features).T * -self.factors


@dataclass(frozen=True, eq=False)
class Splits(Rule):
    """All rows start in leaf 0. Split j moves those of leaf `parents[j]` past its plane to leaf j + 1."""

    kind = "splits"
    has_scores = False
    extends_sample = True
    parents: np.ndarray
    normals: np.ndarray
    offsets: np.ndarray
    codes: np.ndarray | None = None  # of the leaves, if not their numbers

    def renumbered(self, order: np.ndarray) -> Rule:
        recode = np.argsort(order)
        return replace(self, codes=recode if self.codes is None else recode[self.codes])

    def _assign(self, features: np.ndarray, fitted: None) -> np.ndarray:
        return self.leaves(features)

    def leaves(self, features: Points) -> np.ndarray:
        labels = np.zeros(features.shape[0], dtype=int)
        rounding = TIE * np.abs(self.normals) @ abs(features.T)
        for split, beyond in enumerate(self.normals @ features.T > self.offsets[:, None] + rounding):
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
    has_memberships = True
    extends_sample = True
    gives_odds = True
    weights: np.ndarray
    means: np.ndarray
    roots: np.ndarray
    axes: np.ndarray | None = None
    noise: float | None = None

    def renumbered(self, order: np.ndarray) -> Rule:
        return replace(self, weights=self.weights[order], means=self.means[order], roots=self.roots[order])

    def outcomes(self, fitted: TrainingRows | None = None) -> np.ndarray:
        codes = np.arange(len(self.weights))
        return codes if self.noise is None else np.append(codes, NOISE)

    @property
    def peaks(self) -> np.ndarray:
        """The log of each component's weight times its density at its mean."""
        diagonals = self.roots if self.roots.ndim == 2 else np.diagonal(self.roots, axis1=1, axis2=2)
        return np.log(self.weights) + np.log(diagonals / np.sqrt(2 * np.pi)).sum(axis=1)

    def _scores(self, features: np.ndarray, fitted: None) -> np.ndarray:
        points = features if self.axes is None else features @ self.axes
        logs = np.full((len(points), len(self.weights) + (self.noise is not None)), self.noise or 0.0)
        for j, (peak, mean, root) in enumerate(zip(self.peaks, self.means, self.roots, strict=True)):
            white = (points - mean) @ root if root.ndim == 2 else (points - mean) * root
            logs[:, j] = peak - np.einsum("ij,ij->i", white, white) / 2
        return logs


@dataclass(frozen=True, eq=False)
class Classes(Rule):
    """The most probable latent class. Its log odds are linear in the centred features and their squares."""

    kind = "classes"
    has_memberships = True
    extends_sample = True
    gives_odds = True
    centre: np.ndarray
    constants: np.ndarray
    slopes: np.ndarray
    curvatures: np.ndarray

    def renumbered(self, order: np.ndarray) -> Rule:
        return Classes(self.centre, self.constants[order], self.slopes[order], self.curvatures[order])

    def outcomes(self, fitted: TrainingRows | None = None) -> np.ndarray:
        return np.arange(len(self.constants))

    def _scores(self, features: np.ndarray, fitted: None) -> np.ndarray:
        centred = features - self.centre
        return self.constants + centred @ self.slopes.T + centred**2 @ self.curvatures.T


@dataclass(frozen=True, eq=False)
class Landmarks(Rule):
    """A stand-in for any other rule. Its log odds are linear in a row's place and its nearness to landmarks.

    The place is `(features - centre) @ axes`, or times `axes` if that is one number.
    """

    kind = "landmarks"
    gives_odds = True
    centre: np.ndarray
    axes: np.ndarray | float
    landmarks: np.ndarray
    sharpness: np.ndarray  # of each landmark: 1 / its squared radius
    weights: np.ndarray  # a row for each of the `terms`, and a column for each of the `codes`
    codes: np.ndarray

    def outcomes(self, fitted: TrainingRows | None = None) -> np.ndarray:
        return self.codes

    def terms(self, features: np.ndarray) -> np.ndarray:
        """1, the place, and each landmark's nearness, which needs no function that a database may lack."""
        places = np.dot(features - self.centre, self.axes)
        nearness = 1 / (1 + euclidean(self.landmarks, places).T ** 2 * self.sharpness) ** 2
        return np.column_stack([np.ones(len(places)), places, nearness])

    def _scores(self, features: np.ndarray, fitted: None) -> np.ndarray:
        return self.terms(features) @ self.weights


@dataclass(frozen=True, eq=False)
class Medoids(Rule):
    """The nearest medoid. Medoids are rows of the data, so only their positions are kept."""

    kind = "medoids"
    extends_sample = True
    needs_rows = True
    rows: np.ndarray

    def outcomes(self, fitted: TrainingRows | None = None) -> np.ndarray:
        assert fitted is not None
        return fitted.labels[self.rows]

    def _scores(self, features: np.ndarray, fitted: TrainingRows) -> np.ndarray:
        return -fitted.space.to(features, self.rows)


@dataclass(frozen=True, eq=False)
class Linkage(Rule):
    """The cluster with the smallest mean ("average") or largest ("complete") dissimilarity."""

    kind = "linkage"
    needs_rows = True
    linkage: str

    def _scores(self, features: np.ndarray, fitted: TrainingRows) -> np.ndarray:
        if self.linkage == "average":
            sizes = np.bincount(fitted.labels + 1)[self.outcomes(fitted) + 1]
            return -_over_clusters(np.add, features, fitted) / sizes
        return -_over_clusters(np.maximum, features, fitted)


@dataclass(frozen=True, eq=False)
class NearestRow(Rule):
    """The cluster of the nearest row that is not noise."""

    kind = "nearest_row"
    needs_rows = True

    def _assign(self, features: np.ndarray, fitted: TrainingRows) -> np.ndarray:
        clustered = np.flatnonzero(fitted.labels != NOISE)
        return fitted.labels[clustered[fitted.space.nearest(features, clustered)[0]]]

    def _scores(self, features: np.ndarray, fitted: TrainingRows) -> np.ndarray:
        nearest = _over_clusters(np.minimum, features, fitted)
        if fitted.skips_own_row and (is_own := nearest.min(axis=1) <= _SAME_ROW * nearest.max(axis=1)).any():
            own = nearest[is_own].argmin(axis=1)
            is_fellow = fitted.labels == self.outcomes(fitted)[own, None]
            distances = np.where(is_fellow, fitted.space.to(features[is_own]), np.inf)
            nearest[is_own, own] = np.nan_to_num(np.partition(distances, 1)[:, 1], posinf=0)
        return -nearest

    def best(self, features: np.ndarray, scores: np.ndarray, fitted: TrainingRows | None) -> np.ndarray:
        """The earliest of the nearest rows settles a tie."""
        best = self.winners(scores)
        tied = (scores == scores.max(axis=1, keepdims=True)).sum(axis=1) > 1
        best[tied] = self.outcomes(fitted).searchsorted(self.assign(features[tied], fitted))
        return best


def _over_clusters(combine: np.ufunc, features: np.ndarray, fitted: TrainingRows) -> np.ndarray:
    """Each row's dissimilarities to the fitted rows, combined by cluster."""
    order = np.argsort(fitted.labels, kind="stable")[np.count_nonzero(fitted.labels == NOISE) :]
    starts = np.unique(fitted.labels[order], return_index=True)[1]
    return combine.reduceat(fitted.space.to(features, order), starts, axis=1)
