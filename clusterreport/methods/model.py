"""One clustering as a rule for new rows, with the preparation that it was fitted after."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clusterreport.data.labeling import NOISE, label_text, label_values
from clusterreport.data.preparation import Preparation
from clusterreport.errors import InputError
from clusterreport.geometry.metrics import euclidean
from clusterreport.geometry.space import Space
from clusterreport.geometry.threads import chunks
from clusterreport.geometry.view import metric_of
from clusterreport.methods.pool import Candidate
from clusterreport.methods.rules import Fitted, Rule

# A row is far if it lies this many times farther out than all but a hundredth of the training rows.
_FAR_FROM_CENTRE = 1.5
_FAR_FROM_ROWS = 2.0
_USUAL_SHARE = 0.99


@dataclass(eq=False)
class Model:
    candidate: str
    cluster_names: tuple[str, ...]
    preparation: Preparation
    rule: Rule
    # A row is far beyond `reach` of every cluster's centre or, if the rule needs rows, of every such row.
    reach: np.ndarray
    centres: np.ndarray | None
    fitted_rows: np.ndarray | None  # positions in the training table
    self_agreement: float
    fitted: Fitted | None = None  # not stored

    @classmethod
    def of(cls, candidate: Candidate) -> "Model":
        view, space = candidate.view, candidate.view.space
        if candidate.rule.needs_rows:
            gaps = space.neighbours(1)[1][candidate.labels != NOISE, 0]
            step = space.matrix.min(where=space.matrix > 0, initial=np.inf)
            reach = np.array([_FAR_FROM_ROWS * max(np.quantile(gaps, _USUAL_SHARE), step)])
            centres, rows = None, view.data.rows[view.sample]
        else:
            codes, rows = candidate.codes, None
            extents = [_extent(view.features[codes == code]) for code in range(candidate.k)]
            centres, reach = map(np.array, zip(*extents, strict=True))
        return cls(
            candidate.name,
            candidate.cluster_names,
            view.preparation,
            candidate.rule,
            reach,
            centres,
            rows,
            candidate.self_agreement(),
            candidate.fitted,
        )

    @property
    def needs_training_rows(self) -> bool:
        return self.rule.needs_rows

    def assign(self, frame: pd.DataFrame, training: tuple[pd.DataFrame, Any] | None = None) -> pd.DataFrame:
        """`cluster` and `far` for each row; both are blank for a row with too few values.

        A stored model that `needs_training_rows` takes the training table and its clusters as `training`.
        """
        fitted = self._refind(*training) if training is not None and self.needs_training_rows else self.fitted
        features, usable = self.preparation.transform(frame)
        far = pd.array(np.full(len(frame), None), dtype="boolean")
        far[usable] = self._is_far(features, fitted)
        clusters = label_values(self.rule.assign(features, fitted), self.cluster_names, usable, len(frame))
        return pd.DataFrame({"cluster": clusters, "far": far}, index=frame.index)

    def _is_far(self, features: np.ndarray, fitted: Fitted | None) -> np.ndarray:
        if self.centres is None:
            assert fitted is not None
            return fitted.space.nearest(features, np.flatnonzero(fitted.labels != NOISE))[1] > self.reach[0]
        far = np.empty(len(features), dtype=bool)
        for part in chunks(len(features), 10_000):
            far[part] = (euclidean(self.centres, features[part]) > self.reach[:, None]).all(axis=0)
        return far

    def _refind(self, frame: pd.DataFrame, clusters: Any) -> Fitted:
        assert self.fitted_rows is not None
        if len(frame) != len(clusters) or len(frame) <= self.fitted_rows.max():
            raise InputError(
                "The training data and labels.csv do not match the model. Restore the originals."
            )
        features, _ = self.preparation.transform(frame.iloc[self.fitted_rows])
        code_of = {name: code for code, name in enumerate(self.cluster_names)}
        labels = pd.Series(clusters).iloc[self.fitted_rows]
        codes = np.array([code_of.get(label_text(label), NOISE) for label in labels])
        return Fitted(Space(features, metric_of(self.preparation), self.fitted_rows), codes)

    def to_dict(self) -> dict[str, Any]:
        arrays = {"reach": self.reach, "centres": self.centres, "fitted_rows": self.fitted_rows}
        return {
            "candidate": self.candidate,
            "cluster_names": list(self.cluster_names),
            "self_agreement": self.self_agreement,
            "preparation": self.preparation.to_dict(),
            "rule": self.rule.to_dict(),
        } | {name: None if array is None else array.tolist() for name, array in arrays.items()}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Model":
        centres, rows = (
            None if stored[name] is None else np.array(stored[name]) for name in ("centres", "fitted_rows")
        )
        return cls(
            stored["candidate"],
            tuple(stored["cluster_names"]),
            Preparation.from_dict(stored["preparation"]),
            Rule.from_dict(stored["rule"]),
            np.array(stored["reach"]),
            centres,
            rows,
            stored["self_agreement"],
        )


def _extent(points: np.ndarray) -> tuple[np.ndarray, float]:
    centre = points.mean(axis=0)
    return centre, _FAR_FROM_CENTRE * float(np.quantile(euclidean(points, centre[None]), _USUAL_SHARE))
