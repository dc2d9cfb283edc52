"""Whole flows (roles, preparation, clusters, one model per cluster) fitted on one set of rows."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from clusterreport.catalog.lazy import resolve
from clusterreport.catalog.methods import METHODS
from clusterreport.errors import InputError, Undefined
from clusterreport.geometry.random import generator
from clusterreport.geometry.space import Space
from clusterreport.geometry.view import View
from clusterreport.methods.assignment_rules import Centroids, TrainingRows
from clusterreport.methods.fit import Fit, Task
from clusterreport.methods.model import Model
from clusterreport.methods.pool import Candidate
from clusterreport.methods.starts import PLAIN
from clusterreport.methods.views import other_views, task_on
from clusterreport.options import Options
from clusterreport.predict.outcomes import Predictor, TargetKind
from clusterreport.preparation.dataset import build
from clusterreport.reading.table import Table
from clusterreport.values.labeling import NOISE
from clusterreport.values.variables import Variable

FEWEST_ROWS_FOR_A_MODEL = 20
_MOST_COLUMNS_FOR_FULL_COVARIANCES = 10


class Flow(NamedTuple):
    method: str
    k: int
    like: str = ""  # the title of the study's chosen clustering, if this flow refits that

    @property
    def title(self) -> str:
        if self.like:
            return f"{self.like}, as in this report"
        return (
            "One model for all rows" if self == GLOBAL else f"{METHODS[self.method].name}, {self.k} clusters"
        )

    @classmethod
    def of(cls, candidate: Candidate) -> "Flow":
        return cls(candidate.method, candidate.k, candidate.title)


GLOBAL = Flow("global", 1)


class FittedFlow(NamedTuple):
    clustering: Model
    labels: np.ndarray  # of the training rows
    models: dict[int, Predictor]  # of the clusters that are large enough for their own


class TestedRows(NamedTuple):
    """Rows as the preparation read them, and as the predictors take them."""

    variables: dict[str, Variable]
    points: np.ndarray


class Training:
    """Everything that is learnt from `table`, whose rows all have a target `y`."""

    def __init__(self, table: Table, y: np.ndarray, outcome: TargetKind, options: Options) -> None:
        view = View.as_asked(build(table, options, is_part=True))
        self.preparation, self.y = view.preparation, y[view.data.rows]
        self._view, self._seed = view, options.seed
        # A penalty needs comparable columns, also where the clusters are sought in the original units.
        spread = view.features.std(axis=0)
        factors = self.preparation.by_feature(self.preparation.factor_of)
        self._centre = view.features.mean(axis=0)
        self._spread = np.where(self.preparation.is_numeric & (spread > 0), spread, factors)
        self._points = self._standardised(view.features)
        self.outcome = outcome.tuned(self._points, self.y)
        self.baseline = outcome.baseline(self.y)
        self.global_model = self.outcome.fit(self._points, self.y, self.baseline)
        everyone = Fit(np.zeros(len(self.y), dtype=int), Centroids(self._centre[None]))
        self.flows = {GLOBAL: FittedFlow(Model("", (), self.preparation, everyone.rule), everyone.labels, {})}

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
        space = Space(self._view.features)
        task = Task(method, space, ks, self._seed, self.outcome.as_target(self.y), settings)
        try:
            fits = resolve(METHODS[method].function)(task)
        except Undefined:
            return
        for k, fit in zip(ks, fits, strict=False):
            if len(np.unique(fit.labels)) == k:
                self._add(Flow(method, k), fit, self._view)

    def add_like(self, candidate: Candidate) -> None:
        """Refit a candidate's method with its k and settings, in a view of its kind made from these rows."""
        assert candidate.fitter is not None
        task = task_on(self._view, [min(candidate.k, len(self.y))], self._seed)
        if candidate.view.key != self._view.key:
            others = other_views(task)
            fallback = others.get("selected", task)  # which the other views are made from
            task = next((each for each in others.values() if each.view.key == candidate.view.key), fallback)
        try:
            fits = candidate.fitter(replace(task, method=candidate.method, refit_settings=candidate.settings))
        except Undefined:
            return
        if fits and (fits[0].labels != NOISE).any():
            self._add(Flow.of(candidate), fits[0], task.view)

    def _add(self, flow: Flow, fit: Fit, view: View) -> None:
        clustering = Model("", (), view.preparation, fit.rule, fitted=TrainingRows(view.space, fit.labels))
        codes, sizes = np.unique(fit.labels[fit.labels != NOISE], return_counts=True)
        models = {code: self._model(fit.labels == code) for code in codes[sizes >= FEWEST_ROWS_FOR_A_MODEL]}
        self.flows[flow] = FittedFlow(clustering, fit.labels, models)

    def _model(self, rows: np.ndarray) -> Predictor:
        return self.outcome.fit(self._points[rows], self.y[rows], self.global_model)

    def read(self, frame: pd.DataFrame) -> tuple[TestedRows, np.ndarray]:
        """Those other rows that have enough values, and their positions."""
        variables, rows = self.preparation.usable(self.preparation.read(frame))
        if len(rows) < 2:
            raise InputError("Too few of the rows set aside for testing have values in half of the columns.")
        return TestedRows(variables, self._standardised(self.preparation.encode(variables, len(rows)))), rows

    def predict(self, flow: Flow, tested: TestedRows) -> tuple[np.ndarray, np.ndarray]:
        """Each row's prediction and cluster."""
        fitted, points = self.flows[flow], tested.points
        clusters = fitted.clustering.predict(tested.variables, len(points))
        predicted = self.global_model(points)
        for code, model in fitted.models.items():
            if (rows := clusters == code).any():
                predicted[rows] = model(points[rows])
        return predicted, clusters
