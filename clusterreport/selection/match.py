"""How closely a clustering is likely to match real classes, and the confidence that follows from that."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
from scipy.special import betaincinv, expit, logit

from clusterreport.tendency.result import Level

Confidence = Literal["high", "medium", "low"]

NUMBERS = Path(__file__).with_suffix(".json")
_HIGH, _MEDIUM = 0.8, 0.5  # the mean match that each confidence promises
_QUANTILES = (0.1, 0.9)
_STEPS = 20  # a range is known to about 0.05
_SCORES = (0.02, 0.98)  # no real table has shown what lies beyond


@dataclass(frozen=True)
class Match:
    """The adjusted Rand index (ARI) with real classes to expect.

    Attributes
    ----------
    low, high : float
        The range that holds it 8 times in 10.
    mean : float
        Its average over tables like this one.
    """

    low: float
    mean: float
    high: float


@dataclass(frozen=True)
class MatchModel:
    """A beta distribution whose mean is logistic in the selector's score. `training/match.py` fits it."""

    intercept: float
    slope: float
    precision: float
    without_groups: float  # the highest mean where no groups were found, whatever the score

    def mean(self, score: float, structure: Level) -> float:
        mean = float(expit(self.intercept + self.slope * log_odds(score)))
        return min(mean, self.without_groups) if structure == "none" else mean

    def match(self, score: float, structure: Level) -> Match:
        mean = self.mean(score, structure)
        ends = betaincinv(mean * self.precision, (1 - mean) * self.precision, _QUANTILES)
        low, high = np.round(ends * _STEPS)
        # Near 0 or 1 the distribution is so skewed that its mean can lie beyond them.
        low, high = min(low, np.floor(mean * _STEPS)), max(high, np.ceil(mean * _STEPS))
        return Match(float(low / _STEPS), round(mean, 2), float(high / _STEPS))


def log_odds(scores: float | np.ndarray) -> np.ndarray:
    return logit(np.clip(scores, *_SCORES))


@cache
def match_model() -> MatchModel:
    return MatchModel(**json.loads(NUMBERS.read_bytes()))


def confidence_of(match: Match | None, structure: Level) -> Confidence:
    if match is None or match.mean < _MEDIUM:
        return "low"
    return "high" if match.mean >= _HIGH and structure == "clear" else "medium"
