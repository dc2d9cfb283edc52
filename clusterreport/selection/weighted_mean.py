"""An aim's weighted mean, and how much its winner depends on the weights."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from clusterreport.catalog.aims import AIMS, QUESTIONS, Aim
from clusterreport.geometry.random import generator
from clusterreport.options import Options
from clusterreport.selection.policy import WEIGHT_FACTOR

_TRIALS = 1000


def aim_of(options: Options) -> Aim:
    """The named aim, unless the user has weights or answers; a weight overrides an answer."""
    weights = {
        key: answer / len(QUESTIONS[question].indexes)
        for question, answer in options.answers.items()
        for key in QUESTIONS[question].indexes
    } | options.weights
    weights = {key: weight for key, weight in weights.items() if weight > 0}
    return Aim("custom", "your own weights", weights, "all_k") if weights else AIMS[options.aim]


def usable_weights(aim: Aim, values: pd.DataFrame, eligible: list[str]) -> pd.Series:
    """Weights that sum to 1, without any index that is undefined for an eligible candidate."""
    weights = pd.Series(aim.weights, dtype=float)
    weights = weights[values.loc[eligible, weights.index].notna().all()]
    return weights / weights.sum()


@dataclass
class Sensitivity:
    wins: dict[
        str, float
    ]  # how often each candidate is first when all weights are perturbed, most often first
    # By index: the factors by which its weight alone can shrink and grow, and who wins past each.
    # 0 and infinity mean that the winner never changes.
    limits: pd.DataFrame


def sensitivity(values: pd.DataFrame, weights: pd.Series, seed: int) -> Sensitivity:
    """`values` holds the eligible candidates, the winner first."""
    parts = values[weights.index].to_numpy() * weights.to_numpy()
    factors = WEIGHT_FACTOR ** generator(seed).uniform(-1, 1, (len(weights), _TRIALS))
    wins = Counter(values.index[(parts @ factors).argmax(axis=0)])

    leads = parts[0] - parts
    with np.errstate(divide="ignore", invalid="ignore"):
        ties = 1 - leads.sum(axis=1, keepdims=True) / leads
    lows, highs = np.where(leads > 0, ties, 0).clip(min=0), np.where(leads < 0, ties, np.inf)
    names = values.index.to_numpy()
    limits = {
        "low": lows.max(axis=0),
        "below": np.where(lows.any(axis=0), names[lows.argmax(axis=0)], None),
        "high": highs.min(axis=0),
        "above": np.where(np.isfinite(highs).any(axis=0), names[highs.argmin(axis=0)], None),
    }
    shares = {name: count / _TRIALS for name, count in wins.most_common()}
    return Sensitivity(shares, pd.DataFrame(limits, weights.index))
