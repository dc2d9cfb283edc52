"""The two kinds of target, each with its model and its loss."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

Predictor = Callable[[np.ndarray], np.ndarray]

_RIDGE_PENALTIES = np.logspace(-3, 5, 9)
_LOGISTIC_PENALTIES = (100.0, 10.0, 1.0, 0.1, 0.01)
_INNER_FOLDS = 3


class NumericTarget:
    """Ridge regression. Every model chooses its penalty by leave-one-out error on its own rows."""

    metric, model = "RMSE", "ridge regression"

    def tuned(self, points: np.ndarray, y: np.ndarray) -> "NumericTarget":
        return self

    def baseline(self, y: np.ndarray) -> Predictor:
        return lambda new: np.full(len(new), y.mean())

    def fit(self, points: np.ndarray, y: np.ndarray, prior: Predictor) -> Predictor:
        from sklearn.linear_model import RidgeCV

        return RidgeCV(_RIDGE_PENALTIES).fit(points, y).predict

    def losses(self, predicted: np.ndarray, y: np.ndarray) -> np.ndarray:
        return (predicted - y) ** 2

    def loss(self, mean_loss: np.ndarray) -> np.ndarray:
        return np.sqrt(mean_loss)

    def as_target(self, y: np.ndarray) -> pd.Series:
        return pd.Series(y)

    def describe(self, y: np.ndarray) -> str:
        return f"mean {y.mean():,.0f}" if abs(y.mean()) >= 1000 else f"mean {y.mean():.3g}"


@dataclass(frozen=True)
class CategoryTarget:
    """Logistic regression on codes into `names`. One further code stands for any class unseen in training."""

    names: list[str]
    penalty: float = 1.0
    metric, model = "log loss", "logistic regression"

    def tuned(self, points: np.ndarray, y: np.ndarray) -> "CategoryTarget":
        """With the penalty that suits the global model, so that the comparison is fair to that model."""
        fold = np.arange(len(y)) % _INNER_FOLDS
        best, lowest = self, np.inf
        for penalty in _LOGISTIC_PENALTIES:
            trial, total = CategoryTarget(self.names, penalty), 0.0
            for held in (fold == each for each in range(_INNER_FOLDS)):
                model = trial.fit(points[~held], y[~held], trial.baseline(y[~held]))
                total += trial.losses(model(points[held]), y[held]).sum()
            if total >= lowest:
                break
            best, lowest = trial, total
        return best

    def baseline(self, y: np.ndarray) -> Predictor:
        counts = np.bincount(y.astype(int), minlength=len(self.names) + 1) + 1 / (len(self.names) + 1)
        return lambda new: np.tile(counts / counts.sum(), (len(new), 1))

    def fit(self, points: np.ndarray, y: np.ndarray, prior: Predictor) -> Predictor:
        """`prior` counts as one more row, so a class that these rows lack is unlikely but not impossible."""
        from sklearn.linear_model import LogisticRegression

        seen = np.unique(y).astype(int)
        model = LogisticRegression(C=1 / self.penalty, tol=1e-3).fit(points, y) if len(seen) > 1 else None

        def probabilities(new: np.ndarray) -> np.ndarray:
            weights = prior(new)
            weights[:, seen] += len(y) * (model.predict_proba(new) if model else 1)
            return weights / (len(y) + 1)

        return probabilities

    def losses(self, predicted: np.ndarray, y: np.ndarray) -> np.ndarray:
        return -np.log(predicted[np.arange(len(y)), y.astype(int)])

    def loss(self, mean_loss: np.ndarray) -> np.ndarray:
        return mean_loss

    def as_target(self, y: np.ndarray) -> pd.Series:
        return pd.Series(y, dtype="category")

    def describe(self, y: np.ndarray) -> str:
        counts = np.bincount(y.astype(int))
        return f"{self.names[counts.argmax()]} ({counts.max() / len(y):.0%})"


TargetKind = NumericTarget | CategoryTarget
