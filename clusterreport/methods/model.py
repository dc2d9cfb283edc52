"""One clustering as a rule for new rows, with the preparation that it was fitted after.

Nothing that comes from too few rows is stored. A model that needs such a value rebuilds it from the data.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from clusterreport.disclosure.control import Disclosure
from clusterreport.errors import InputError
from clusterreport.geometry.metrics import euclidean
from clusterreport.geometry.space import Space
from clusterreport.geometry.threads import chunks
from clusterreport.geometry.view import metric_of
from clusterreport.methods.assignment_rules import (
    Centroids,
    NearestRow,
    Rule,
    TrainingRows,
)
from clusterreport.methods.edited_rules import Edited
from clusterreport.methods.pool import Candidate
from clusterreport.preparation.preparation import Preparation
from clusterreport.values.labeling import NOISE, encode_classes, label_values, present_codes
from clusterreport.values.variables import Variable

# A row is far if it lies this many times farther out than all but a hundredth of the training rows.
_FAR_FROM_CENTRE = 1.5
_FAR_FROM_ROWS = 2.0
_USUAL_SHARE = 0.99
_PART_ROWS = 50_000
_ARRAYS = ("reach", "centres", "fitted_rows", "unclustered_rows", "expected")
_PLAIN = ("candidate", "self_agreement", "held_out_agreement", "has_private_centres", "noise_is_far")


@dataclass(eq=False)
class Model:
    candidate: str
    cluster_names: tuple[str, ...]
    preparation: Preparation
    rule: Rule
    self_agreement: float = 0.0
    # A row is far beyond `reach` of every cluster's centre or, if the rule needs rows, of every such row.
    reach: np.ndarray | None = None
    centres: np.ndarray | None = None
    fitted_rows: np.ndarray | None = None  # positions in the training table
    unclustered_rows: np.ndarray | None = None  # likewise; only where something is rebuilt
    # Where one cluster is tiny no centre is stored, as the others and the overall mean would give it away.
    has_private_centres: bool = False
    noise_is_far: bool = False  # whether a row is far too if its nearest fitted row is noise
    expected: np.ndarray | None = None  # the training rows that the rule calls noise, then each cluster's
    held_out_agreement: float | None = None  # of a stand-in, by cross-validation
    fitted: TrainingRows | None = None  # not stored

    @classmethod
    def of(cls, candidate: Candidate) -> "Model":
        view, data, rule, fitted = candidate.view, candidate.view.data, candidate.rule, candidate.fitted
        model = cls(candidate.name, candidate.cluster_names, view.preparation, rule, noise_is_far=True)
        sample, disclosure = view.sample, view.preparation.disclosure
        if not rule.needs_rows and rests_on_few_rows(candidate, disclosure):
            if isinstance(rule, Centroids):
                model.has_private_centres = True
            else:
                model.rule, sample = NearestRow(), _with_tiny_clusters(sample, candidate.codes, disclosure)
                space = Space(data.encode(view.preparation, sample), fitted.space.metric, sample)
                fitted = TrainingRows(space, candidate.codes[sample])
        if model.rule.needs_rows:
            model.reach = _reach_of_rows(fitted, disclosure)
            model.fitted_rows, model.fitted = data.rows[sample], fitted
        else:
            model = model.with_centres(view.features, candidate.codes)
        if model._rebuilds:
            model.unclustered_rows = np.setdiff1d(np.arange(data.n_rows), data.rows, assume_unique=True)
        return model.tried_on(candidate, model.rule.assign(view.space.features, fitted))

    def tried_on(self, candidate: Candidate, assigned: np.ndarray) -> "Model":
        """With what follows from the codes that its rule gives to the candidate's sample."""
        labels, slots = candidate.labels, candidate.k + 1
        given, own = (
            np.bincount(codes + 1, candidate.view.sampling_weights, slots) for codes in (assigned, labels)
        )
        expected = np.bincount(candidate.codes + 1, minlength=slots) + given - own
        if candidate.view.is_sampled and not (assigned == NOISE).any():
            expected[0] = 0
        agreement = float((assigned == labels)[labels != NOISE].mean())
        return replace(self, self_agreement=agreement, expected=np.maximum(expected, 0).round().astype(int))

    def with_centres(self, features: np.ndarray, codes: np.ndarray) -> "Model":
        """With the centre and reach of each cluster among these rows."""
        extents = [
            _extent(features[codes == code], self.preparation.disclosure) for code in present_codes(codes)
        ]
        centres, reach = map(np.array, zip(*extents, strict=True))
        rule = self.rule
        if self.has_private_centres and isinstance(rule, Centroids):
            rule = replace(rule, centres=centres)
        return replace(self, rule=rule, centres=centres, reach=reach)

    @property
    def _rebuilds(self) -> bool:
        return self.has_private_centres or self.preparation.is_private

    @property
    def needs_training_rows(self) -> bool:
        """Whether, once stored, it needs the training table in order to assign."""
        return self.rule.needs_rows or self._rebuilds

    def restored(self, training: pd.DataFrame, clusters: Any) -> "Model":
        """A stored model, made whole from the table that it was fitted on and that table's clusters."""
        n = len(training)
        if n != len(clusters) or self.fitted_rows is not None and n <= self.fitted_rows.max():
            raise InputError(
                "The training data and labels.csv do not match the model. Restore the originals."
            )
        codes = self.codes_of(clusters)
        rows = np.setdiff1d(np.arange(n), [] if self.unclustered_rows is None else self.unclustered_rows)
        preparation = self.preparation.restored(training, rows)
        model = replace(self, preparation=preparation)
        if self.has_private_centres:
            return model.with_centres(preparation.features(training.iloc[rows]), codes[rows])
        if self.fitted_rows is not None:
            features = preparation.features(training.iloc[self.fitted_rows])
            space = Space(features, metric_of(preparation), self.fitted_rows)
            model.fitted = TrainingRows(space, codes[self.fitted_rows])
        return model

    def codes_of(self, clusters: Any) -> np.ndarray:
        """The codes of clusters as users see them. A blank is noise."""
        labels = encode_classes(clusters)
        code_of = {name: code for code, name in enumerate(self.cluster_names)}
        return np.array([*(code_of.get(name, NOISE) for name in labels.names), NOISE])[labels.codes]

    def predict(self, variables: Mapping[str, Variable], n_rows: int) -> np.ndarray:
        """The codes of rows that the preparation has read."""
        return self.rule.assign(self.preparation.encode(variables, n_rows), self.fitted)

    def assign(self, frame: pd.DataFrame) -> pd.DataFrame:
        """`cluster`, `far`, `confidence`, `second` and any probabilities; blank with too few values.

        A stored model that `needs_training_rows` must be `restored` first.
        """
        features, usable = self.preparation.transform(frame)
        codes, seconds, confidence, chances = self._placed(features)
        if (as_they_are := self.preparation.keeping_wild()) is not self.preparation:
            features = as_they_are.transform(frame)[0]
        names, n = self.cluster_names, len(frame)
        far = pd.array(np.full(n, None), dtype="boolean")
        far[usable] = self._is_far(features)
        table = self._certainty(codes, seconds, confidence, usable, n)
        table.insert(0, "cluster", label_values(codes, names, usable, n))
        table.insert(1, "far", far)
        if self.rule.has_memberships:
            shares = {f"p_{name}": chances[:, code] for code, name in enumerate(names)}
            table = table.join(pd.DataFrame(shares, usable))
        return table.set_axis(frame.index)

    def certainty(self, features: np.ndarray, codes: np.ndarray, rows: np.ndarray, n: int) -> pd.DataFrame:
        """`confidence` and `second` of clustered rows with these codes, at `rows` of a table of `n`."""
        parts = [self._placed(features[part], codes[part])[1:3] for part in chunks(len(codes), _PART_ROWS)]
        seconds, confidence = map(np.concatenate, zip(*parts, strict=True))
        return self._certainty(codes, seconds, confidence, rows, n)

    def _certainty(
        self, codes: np.ndarray, seconds: np.ndarray, confidence: np.ndarray, rows: np.ndarray, n: int
    ) -> pd.DataFrame:
        has_second = seconds != codes
        second = label_values(seconds[has_second], self.cluster_names, rows[has_second], n)
        return pd.DataFrame({"confidence": pd.Series(confidence, rows).reindex(range(n)), "second": second})

    def _placed(self, features: np.ndarray, codes: np.ndarray | None = None) -> tuple[np.ndarray, ...]:
        """Each row's code, its best other one, the confidence and, if the rule gives odds, the probabilities.

        Rows that were clustered come with their `codes`. One that the rule never gives has no confidence.
        """
        rule, fitted, rows = self.rule, self.fitted, np.arange(len(features))
        if not len(rows):
            return rows, rows, np.empty(0), np.empty((0, len(self.cluster_names)))
        if fitted and codes is not None:
            fitted = fitted._replace(skips_own_row=True)
        if rule.has_scores:
            outcomes, scores = rule.outcomes(fitted), rule.scores(features, fitted)
            codes = outcomes[rule.best(features, scores, fitted)] if codes is None else codes
        else:  # the distances to the centres stand in
            assert self.centres is not None
            outcomes, scores = np.arange(len(self.centres)), Centroids(self.centres).scores(features)
            codes = rule.assign(features) if codes is None else codes
        chances = softmax(scores, axis=1) if rule.gives_odds else scores
        if rule.gives_odds and isinstance(rule, Edited):  # its scores pick the winner, but do not add up
            chances = rule.chances(features, fitted)
        is_own = codes[:, None] == outcomes
        own, others = chances[rows, is_own.argmax(axis=1)], np.where(is_own, -np.inf, scores)
        second = others.argmax(axis=1)
        confidence = own if rule.gives_odds else _nearer(-own, -others[rows, second])
        return codes, outcomes[second], np.where(is_own.any(axis=1), confidence, np.nan), chances

    def _is_far(self, features: np.ndarray) -> np.ndarray:
        assert self.reach is not None
        if self.centres is None:
            assert self.fitted is not None
            labels = self.fitted.labels
            rows = np.flatnonzero((labels != NOISE) | self.noise_is_far)
            nearest, gaps = self.fitted.space.nearest(features, rows)
            return (gaps > self.reach[0]) | (labels[rows[nearest]] == NOISE)
        far = np.empty(len(features), dtype=bool)
        for part in chunks(len(features), 10_000):
            far[part] = (euclidean(self.centres, features[part]) > self.reach[:, None]).all(axis=0)
        return far

    def is_unusual(self, frame: pd.DataFrame, codes: np.ndarray) -> np.ndarray:
        """Whether each row is farther from the centre of its cluster than 99% of the clustered rows were."""
        model, found = self, np.zeros(len(frame), dtype=bool)
        if self.centres is None and self.fitted is not None:
            model = self.with_centres(self.fitted.space.features, self.fitted.labels)
        if model.centres is None or model.reach is None or len(model.centres) < len(self.cluster_names):
            return found
        features, usable = self.preparation.transform(frame)
        own = codes[usable].clip(0)
        distances = np.linalg.norm(features - model.centres[own], axis=1)
        found[usable] = _FAR_FROM_CENTRE * distances > model.reach[own] * (1 + 1e-6) + 1e-9
        return found

    def to_dict(self) -> dict[str, Any]:
        arrays, rule = {name: getattr(self, name) for name in _ARRAYS}, self.rule.to_dict()
        if self.has_private_centres:
            arrays, rule = arrays | {"centres": None, "reach": None}, rule | {"centres": None}
        return {
            **{name: getattr(self, name) for name in _PLAIN},
            "cluster_names": list(self.cluster_names),
            "needs_data": self.needs_training_rows,
            "preparation": self.preparation.public().to_dict(),
            "rule": rule,
        } | {name: None if array is None else array.tolist() for name, array in arrays.items()}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Model":
        """Format 1 lacks some of the fields, which then keep their defaults."""
        arrays: dict[str, Any] = {
            name: np.array(stored[name]) for name in _ARRAYS if stored.get(name) is not None
        }
        return cls(
            cluster_names=tuple(stored["cluster_names"]),
            preparation=Preparation.from_dict(stored["preparation"]),
            rule=Rule.from_dict(stored["rule"]),
            **{name: stored[name] for name in _PLAIN if name in stored},
            **arrays,
        )


def _nearer(own: np.ndarray, other: np.ndarray) -> np.ndarray:
    """From the distances to two clusters: 1 at the first, and a half on their border."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        return np.nan_to_num(1 / (1 + (own / other) ** 2), nan=0.5)


def rests_on_few_rows(candidate: Candidate, disclosure: Disclosure) -> bool:
    """Whether a cluster, or the noise, is tiny. A tree's cuts always lie between two rows."""
    fitted_on = candidate.labels if candidate.all_labels is None else candidate.all_labels
    sizes = np.bincount(fitted_on + 1)
    return candidate.kind == "supervised" or bool(disclosure.is_few(sizes).any())


def _with_tiny_clusters(sample: np.ndarray, codes: np.ndarray, disclosure: Disclosure) -> np.ndarray:
    """The sample, and the rows of clusters that it could have missed."""
    tiny = np.flatnonzero(disclosure.is_few(np.bincount(codes + 1)[codes + 1]))
    return np.append(sample, np.setdiff1d(tiny, sample))


def _usual(distances: np.ndarray, disclosure: Disclosure) -> float:
    return disclosure.fitting.pooled_value(np.sort(distances), round(_USUAL_SHARE * (len(distances) - 1)))


def _reach_of_rows(fitted: TrainingRows, disclosure: Disclosure) -> np.ndarray:
    space = fitted.space
    gaps = space.neighbours(1)[1][fitted.labels != NOISE, 0]
    step = space.matrix.min(where=space.matrix > 0, initial=np.inf)  # where rows repeat, most gaps are 0
    reach = _FAR_FROM_ROWS * max(_usual(gaps, disclosure), step)
    return np.array([float(f"{reach:.2g}")])  # too coarse to be any two rows' distance


def _extent(points: np.ndarray, disclosure: Disclosure) -> tuple[np.ndarray, float]:
    centre = points.mean(axis=0)
    return centre, _FAR_FROM_CENTRE * _usual(euclidean(points, centre[None])[:, 0], disclosure)
