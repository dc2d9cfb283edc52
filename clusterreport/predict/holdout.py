"""The chosen flow on the holdout rows, with the uncertainty that comes from their being few."""

from dataclasses import replace

import numpy as np
import pandas as pd

from clusterreport.geometry.random import generator
from clusterreport.predict.flows import GLOBAL, Flow, TestedRows, Training
from clusterreport.predict.outcomes import CategoryTarget
from clusterreport.predict.result import Estimate, Prediction
from clusterreport.predict.splits import totals_by_case

_RESAMPLES = 1000
_Z = 1.959964


def judge(
    prediction: Prediction,
    training: Training,
    chosen: Flow,
    rows: TestedRows,
    y: np.ndarray,
    cases: np.ndarray,
    seed: int,
) -> Prediction:
    """`prediction` with its holdout results. Intervals come from one paired bootstrap of the cases."""
    outcome = training.outcome
    predicted, clusters = training.predict(chosen, rows)
    rivals = predicted, training.predict(GLOBAL, rows)[0], training.baseline(rows.points)
    losses = np.array([outcome.losses(each, y) for each in rivals])
    rng = generator(seed)
    totals = np.array([totals_by_case(each, cases) for each in (*losses, np.ones(len(y)))])
    count = totals.shape[1]
    sums = np.array([totals[:, rng.integers(count, size=count)].sum(axis=1) for _ in range(_RESAMPLES)])
    draws = sums[:, :-1] / sums[:, -1:]
    own, overall, baseline = outcome.loss(np.array([losses.mean(axis=1), *draws])).T
    result = replace(
        prediction,
        holdout=_estimate(own),
        global_holdout=_estimate(overall),
        baseline_holdout=_estimate(baseline),
        difference=None if chosen == GLOBAL else _estimate(own - overall),
        clusters=_cluster_table(training, chosen, clusters, losses),
    )
    if isinstance(outcome, CategoryTarget):
        result.accuracy = wilson(float((predicted.argmax(axis=1) == y).mean()) * count, count)
    elif y.min() < y.max():
        result.r_squared = float(1 - losses[0].mean() / y.var())
    return result


def _estimate(observed_then_draws: np.ndarray) -> Estimate:
    observed, *draws = observed_then_draws.tolist()
    return Estimate(observed, *np.quantile(draws, [0.025, 0.975]).tolist())


def wilson(hits: float, n: int) -> Estimate:
    """A share with Wilson's interval, which keeps its width when every row is right."""
    centre = (hits + _Z**2 / 2) / (n + _Z**2)
    reach = _Z * (hits * (n - hits) / n + _Z**2 / 4) ** 0.5 / (n + _Z**2)
    return Estimate(hits / n, max(0.0, centre - reach), min(1.0, centre + reach))


def _cluster_table(
    training: Training, chosen: Flow, clusters: np.ndarray, losses: np.ndarray
) -> pd.DataFrame:
    fitted, outcome = training.flows[chosen], training.outcome
    sizes = np.bincount(fitted.labels + 1)[1:]  # noise uses the single model
    rows = {}
    for number, code in enumerate(np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)], 1):
        held = clusters == code
        own, overall = outcome.loss(losses[:2, held].mean(axis=1)) if held.any() else (np.nan, np.nan)
        rows[str(number)] = {
            "train_rows": sizes[code],
            "holdout_rows": held.sum(),
            "outcome": outcome.describe(training.y[fitted.labels == code]),
            "own_model": code in fitted.models,
            "loss": own,
            "global_loss": overall,
        }
    return pd.DataFrame.from_dict(rows, orient="index")
