"""What texts and vectors share: many faint directions, of which the leading ones become one block."""

from abc import abstractmethod
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from clusterreport.catalog.metrics import METRICS
from clusterreport.columns.types.base import Encoder, FitSettings
from clusterreport.disclosure.control import Disclosure
from clusterreport.errors import InputError
from clusterreport.values.variables import Variable, is_missing, select

MOST_COMPONENTS = 32
_FEWEST_COMPONENTS, _ROWS_PER_COMPONENT = 8, 5
_MOST_ON_ONE_AXIS = 0.25  # of the variance; normalising would part a longer cloud into its two ends
_MOST_FITTED_ROWS = 10_000
_DRIFT_COMPONENTS = 5
_GOWER_RANGE = 2.0  # features of spread 1 at most then differ by about as much as columns scaled to 0 to 1
_ROWS_AT_ONCE = 10_000


@dataclass
class EmbeddingEncoder(Encoder):
    """Vectors get length 1, and are then reduced to their leading principal components.

    The first axis gets the spread of one standardised column, as in multiple factor analysis.
    """

    components: int = field(default=0, kw_only=True)
    centre: list[float] = field(default_factory=list, kw_only=True)
    axes: list[list[float]] = field(default_factory=list, kw_only=True)
    is_normalised: bool = field(default=False, kw_only=True)  # whether each row's components get length 1
    factor: float = field(default=1.0, kw_only=True)
    is_for_drift: bool = field(default=False, kw_only=True)

    @abstractmethod
    def vectors(self, values: Any) -> np.ndarray:
        """Of values that are not missing."""

    @property
    def is_embedding(self) -> bool:
        return True

    def fit(self, values: Any, settings: FitSettings) -> Self:
        least = settings.disclosure.fitting.min_count
        rows = self._fitted_rows(values, least)
        centre = rows.mean(axis=0).round(6)
        most = min(MOST_COMPONENTS, max(2, len(rows) // _ROWS_PER_COMPONENT))
        axes, scores = _principal_axes(rows - rows.mean(axis=0), most)
        shared = _shared_axes(scores, least)
        is_private = len(shared) < min(_FEWEST_COMPONENTS, len(axes))
        axes = (axes if is_private else axes[shared]).round(6)
        points = (rows - centre) @ axes.T
        variances = points.var(axis=0)
        is_normalised = bool(variances.max() <= _MOST_ON_ONE_AXIS * variances.sum())
        spread = (unit_length(points) if is_normalised else points).std(axis=0).max()
        factor = 1 / spread / (_GOWER_RANGE if METRICS[settings.metric].codes_categories else 1)
        return replace(
            self,
            components=len(axes),
            centre=centre.tolist(),
            axes=axes.tolist(),
            is_normalised=is_normalised,
            factor=round(float(factor), 3),
            has_private_numbers=is_private and not settings.disclosure.is_exact,
        )

    def _fitted_rows(self, values: Any, most_copies: int) -> np.ndarray:
        """In an order of their own, and so that no stock answer takes the axes for itself."""
        vectors = self.vectors(select(values, np.flatnonzero(~is_missing(values))))
        distinct, copies = np.unique(vectors, axis=0, return_counts=True)
        if len(distinct) < 3:
            raise InputError(
                f"Column '{self.name}' has fewer than 3 different {self.tag}s. Leave it out with --ignore."
            )
        step = 1 + len(distinct) // _MOST_FITTED_ROWS
        return unit_length(
            distinct[::step].repeat(copies[::step].clip(max=most_copies), axis=0).astype(float)
        )

    @property
    def feature_names(self) -> list[str]:
        return [f"{self.name}: component {number + 1}" for number in range(self.components)]

    @property
    def feature_variables(self) -> list[str]:
        """A component is no column that a reader could look at, so it goes unnamed."""
        return [""] * self.components if self.is_embedding else self.feature_names

    def encode(self, values: Any) -> np.ndarray:
        """A missing value lies at the centre."""
        is_given = ~is_missing(values)
        features, given = np.zeros((len(is_given), self.components)), np.flatnonzero(is_given)
        for start in range(0, len(given), _ROWS_AT_ONCE):
            rows = given[start : start + _ROWS_AT_ONCE]
            centred = unit_length(self.vectors(select(values, rows)).astype(float)) - self.centre
            # Unlike a matrix product, this sums in the same order however many rows there are.
            points = np.einsum("ij,kj->ik", centred, np.array(self.axes))
            features[rows] = self.factor * (unit_length(points) if self.is_normalised else points)
        return features

    def plain_columns(self, values: Variable) -> dict[str, Variable]:
        """A component tells a reader nothing, but it shows when new rows have moved."""
        if not self.is_for_drift:
            return {}
        leading = self.encode(values)[:, :_DRIFT_COMPONENTS]
        leading[is_missing(values)] = np.nan
        return dict(zip(self.feature_names, leading.T, strict=False))

    def describe(self, settings: FitSettings, missing: int) -> str:
        gaps = "; missing values lie at the centre" if missing else ""
        return f"reduced to {self.components} principal components{gaps}"

    def public(self) -> Self:
        return replace(self, centre=[], axes=[]) if self.has_private_numbers else self

    def for_drift(self, values: Any, disclosure: Disclosure) -> Self | None:
        return None if self.is_private else replace(self, is_for_drift=True)


def unit_length(rows: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return rows / np.where(lengths > 0, lengths, 1)


def _principal_axes(centred: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The axes as rows, and the scores on each with a sum of squares of 1."""
    from sklearn.utils.extmath import randomized_svd

    scores, spreads, axes = randomized_svd(centred, most, n_oversamples=most, n_iter=4, random_state=0)
    varies = spreads > 1e-6 * spreads[0]
    return axes[varies], scores[:, varies]


def _shared_axes(scores: np.ndarray, least: int) -> list[int]:
    """Those that leave no row a leverage above 1 / `least`. No direction among them is then a few rows'."""
    leverages, kept = np.zeros(len(scores)), []
    for axis, squares in enumerate(np.square(scores.T)):
        if (leverages + squares).max() <= 1 / least:
            leverages += squares
            kept.append(axis)
    return kept
