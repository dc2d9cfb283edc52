"""Whole flows (roles, preparation, clusters, one model per cluster) fitted on one set of rows."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from clusterreport.catalog.lazy import resolve
from clusterreport.catalog.methods import METHODS
from clusterreport.data.dataset import build
from clusterreport.data.table import Table
from clusterreport.errors import InputError, Undefined
from clusterreport.geometry.chance import generator
from clusterreport.geometry.space import Space
from clusterreport.geometry.view import View
from clusterreport.methods.fit import Fit, Task
from clusterreport.methods.rules import Centroids
from clusterreport.methods.starts import PLAIN
from clusterreport.options import Options
from clusterreport.predict.outcomes import Outcome, Predictor

FEWEST_ROWS_FOR_A_MODEL = 20
_MOST_COLUMNS_FOR_FULL_COVARIANCES = 10


class Flow(NamedTuple):
    method: str
    k: int

    @property
    def title(self) -> str:
        return (
            "One model for all rows" if self == GLOBAL else f"{METHODS[self.method].name}, {self.k} clusters"
        )


GLOBAL = Flow("global", 1)


@dataclass
class FittedFlow:
    clustering: Fit
    models: dict[int, Predictor]  # of the clusters that are large enough for their own


class Training:
    """Everything that is learnt from `table`, whose rows all have a target `y`."""

    def __init__(self, table: Table, y: np.ndarray, outcome: Outcome, options: Options) -> None:
        view = View.as_asked(build(table, options))
        self.preparation, self.features, self.y = view.preparation, view.features, y[view.data.rows]
        self._seed = options.seed
        # A penalty needs comparable columns, also where the clusters are sought in the original units.
        spread = self.features.std(axis=0)
        self._centre = self.features.mean(axis=0)
        self._spread = np.where(self.preparation.is_numeric & (spread > 0), spread, 1)
        self._points = self._standardised(self.features)
        self.outcome = outcome.tuned(self._points, self.y)
        self.baseline = outcome.baseline(self.y)
        self.global_model = self.outcome.fit(self._points, self.y, self.baseline)
        everyone = Fit(np.zeros(len(self.y), dtype=int), Centroids(self._centre[None]))
        self.flows = {GLOBAL: FittedFlow(everyone, {})}

    def _standardised(self, features: np.ndarray) -> np.ndarray:
        return (features - self._centre) / self._spread

    def add_flows(self, method: str, ks: list[int]) -> None:
        """Fit this method for each k that the rows allow."""
        distinct = len(np.unique(self._points @ generator(0).normal(size=len(self._centre))))
        ks = [k for k in ks if k <= distinct]
        if not ks:
            return
        is_narrow = len(self._centre) <= _MOST_COLUMNS_FOR_FULL_COVARIANCES
        settings = {"covariance": "full" if is_narrow else "diag", "start": PLAIN}
        task = Task(method, Space(self.features), ks, self._seed, self.outcome.as_target(self.y), settings)
        try:
            fits = resolve(METHODS[method].function)(task)
        except Undefined:
            return
        for k, fit in zip(ks, fits, strict=False):
            codes, sizes = np.unique(fit.labels, return_counts=True)
            if len(codes) == k:
                models = {
                    code: self._model(fit.labels == code) for code in codes[sizes >= FEWEST_ROWS_FOR_A_MODEL]
                }
                self.flows[Flow(method, k)] = FittedFlow(fit, models)

    def _model(self, rows: np.ndarray) -> Predictor:
        return self.outcome.fit(self._points[rows], self.y[rows], self.global_model)

    def transform(self, frame: pd.DataFrame, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The features and targets of those other rows that have enough values."""
        features, rows = self.preparation.transform(frame)
        if len(rows) < 2:
            raise InputError("Too few of the rows set aside for testing have values in half of the columns.")
        return features, y[rows]

    def predict(self, flow: Flow, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's prediction and cluster."""
        fitted, points = self.flows[flow], self._standardised(features)
        clusters = fitted.clustering.rule.assign(features)
        predicted = self.global_model(points)
        for code, model in fitted.models.items():
            if (rows := clusters == code).any():
                predicted[rows] = model(points[rows])
        return predicted, clusters
