"""What the predictive flow found."""

from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd


class Estimate(NamedTuple):
    """A value with its 95% interval."""

    value: float
    low: float
    high: float


@dataclass
class Prediction:
    """If `reason` is set, nothing could be predicted and it says why. Lower losses are better."""

    target: str
    reason: str | None = None
    metric: str = ""  # "RMSE" or "log loss"
    model: str = ""
    n_train: int = 0
    n_holdout: int = 0
    folds: int = 0
    # By title, lowest cross-validated loss first: method, k, loss, se.
    flows: pd.DataFrame = field(default_factory=pd.DataFrame)
    chosen: str = ""
    uses_clusters: bool = False
    holdout: Estimate | None = None
    global_holdout: Estimate | None = None
    baseline_holdout: Estimate | None = None  # with no predictors
    difference: Estimate | None = None  # the chosen flow minus the global model, on the same rows
    accuracy: Estimate | None = None
    r_squared: float | None = None
    # The chosen flow's, largest first: train_rows, holdout_rows, outcome, own_model, loss, global_loss.
    clusters: pd.DataFrame = field(default_factory=pd.DataFrame)
    notes: list[str] = field(default_factory=list)
