"""Rules for edited clusters. Each asks the rule from before the edit first."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from clusterreport.geometry.space import Space
from clusterreport.methods.assignment_rules import Rule, TrainingRows
from clusterreport.values.labeling import NOISE, present_codes

_TINY = 1e-150


@dataclass(frozen=True, eq=False)
class Edited(Rule):
    """It is of the same nature as the `earlier` rule."""

    earlier: Rule

    def __post_init__(self) -> None:
        rules = [each for each in vars(self).values() if isinstance(each, Rule)]
        vars(self).update(
            needs_rows=any(each.needs_rows for each in rules),
            gives_odds=self.earlier.gives_odds,
            has_scores=self.earlier.has_scores,
            has_memberships=self.earlier.has_memberships and all(each.gives_odds for each in rules),
        )

    @property
    def original(self) -> Rule:
        """From before any edit."""
        return self.earlier.original if isinstance(self.earlier, Edited) else self.earlier

    def best(self, features: np.ndarray, scores: np.ndarray, fitted: TrainingRows | None) -> np.ndarray:
        return (self.assign(features, fitted)[:, None] == self.outcomes(fitted)).argmax(axis=1)


@dataclass(frozen=True, eq=False)
class Merged(Edited):
    kind = "merged"
    codes: np.ndarray  # the new code for each earlier one, and then that of noise
    earlier_labels: np.ndarray | None  # of the fitted rows, if the earlier rule needs them

    def _earlier_rows(self, fitted: Any) -> TrainingRows | None:
        return None if self.earlier_labels is None else fitted._replace(labels=self.earlier_labels)

    def _by_earlier_outcome(self, fitted: Any) -> np.ndarray:
        return self.codes[self.earlier.outcomes(self._earlier_rows(fitted))]

    def outcomes(self, fitted: TrainingRows | None = None) -> np.ndarray:
        return _noise_last(self._by_earlier_outcome(fitted))

    def _assign(self, features: np.ndarray, fitted: Any) -> np.ndarray:
        return self.codes[self.earlier.assign(features, self._earlier_rows(fitted))]

    def _scores(self, features: np.ndarray, fitted: Any) -> np.ndarray:
        return self._combined(np.max, self.earlier.scores(features, self._earlier_rows(fitted)), fitted)

    def chances(self, features: np.ndarray, fitted: TrainingRows | None = None) -> np.ndarray:
        return self._combined(np.sum, self.earlier.chances(features, self._earlier_rows(fitted)), fitted)

    def _combined(self, combine: Any, values: np.ndarray, fitted: Any) -> np.ndarray:
        codes = self._by_earlier_outcome(fitted)
        return np.column_stack([combine(values[:, codes == code], axis=1) for code in _noise_last(codes)])


@dataclass(frozen=True, eq=False)
class Subdivided(Edited):
    """The rule `among_parts` divides one `cluster` of the earlier `k`.

    Its first part keeps that code, and the others get k, k + 1 and so on.
    """

    kind = "subdivided"
    k: int
    cluster: int
    among_parts: Rule
    width: int | None  # how many of the features the earlier rule reads, if not all

    def codes_of_parts(self, parts: np.ndarray) -> np.ndarray:
        return np.where(parts == 0, self.cluster, self.k - 1 + parts)

    def _earlier_rows(self, fitted: Any) -> TrainingRows | None:
        if not self.earlier.needs_rows:
            return None
        space = fitted.space if self.width is None else Space(fitted.space.features[:, : self.width])
        return fitted._replace(
            space=space, labels=np.where(fitted.labels >= self.k, self.cluster, fitted.labels)
        )

    def _rows_of_parts(self, fitted: Any) -> TrainingRows | None:
        if not self.among_parts.needs_rows:
            return None
        later = np.where(fitted.labels >= self.k, fitted.labels - self.k + 1, NOISE)
        return fitted._replace(labels=np.where(fitted.labels == self.cluster, 0, later))

    def _codes(self, fitted: Any) -> tuple[np.ndarray, np.ndarray]:
        """The outcomes of the earlier rule, and those of the parts."""
        parts = self.among_parts.outcomes(self._rows_of_parts(fitted))
        return self.earlier.outcomes(self._earlier_rows(fitted)), self.codes_of_parts(parts)

    def outcomes(self, fitted: TrainingRows | None = None) -> np.ndarray:
        earlier, parts = self._codes(fitted)
        return _noise_last(np.append(earlier[earlier != self.cluster], parts))

    def _assign(self, features: np.ndarray, fitted: Any) -> np.ndarray:
        codes = self.earlier.assign(features[:, : self.width], self._earlier_rows(fitted))
        inside = codes == self.cluster
        codes[inside] = self.codes_of_parts(
            self.among_parts.assign(features[inside], self._rows_of_parts(fitted))
        )
        return codes

    def _scores(self, features: np.ndarray, fitted: Any) -> np.ndarray:
        """The likeliest part gets the cluster's score, and the others less, by their odds against it."""
        shares = self._shares(features, fitted)
        odds = np.maximum(shares / shares.max(axis=1, keepdims=True), _TINY)
        scores = self.earlier.scores(features[:, : self.width], self._earlier_rows(fitted))
        if self.gives_odds:
            return self._divided(scores, np.add, np.log(odds), fitted)
        return self._divided(scores, np.divide, np.sqrt(odds), fitted)

    def chances(self, features: np.ndarray, fitted: TrainingRows | None = None) -> np.ndarray:
        chances = self.earlier.chances(features[:, : self.width], self._earlier_rows(fitted))
        return self._divided(chances, np.multiply, self._shares(features, fitted), fitted)

    def _shares(self, features: np.ndarray, fitted: Any) -> np.ndarray:
        """Each row's probability of each part, if it is in the cluster."""
        rule, rows = self.among_parts, self._rows_of_parts(fitted)
        if rule.gives_odds:
            return rule.chances(features, rows)
        nearness = 1 / np.maximum(rule.scores(features, rows) ** 2, _TINY)
        return nearness / nearness.sum(axis=1, keepdims=True)

    def _divided(self, values: np.ndarray, combine: np.ufunc, by_part: np.ndarray, fitted: Any) -> np.ndarray:
        """The earlier rule's `values`, with a column for each part in place of the cluster's."""
        earlier, parts = self._codes(fitted)
        columns = dict(zip(earlier.tolist(), values.T, strict=True))
        columns.update(zip(parts.tolist(), combine(columns[self.cluster], by_part.T), strict=True))
        return np.column_stack([columns[code] for code in self.outcomes(fitted)])


def _noise_last(codes: np.ndarray) -> np.ndarray:
    return np.append(present_codes(codes), codes[codes == NOISE][:1])
