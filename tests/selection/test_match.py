"""The stated match, and the script that calibrates it."""

import importlib
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

from clusterreport.selection.match import Match, confidence_of, match_model


@pytest.mark.parametrize("structure", ["clear", "weak", "none"])
def test_the_range_holds_its_mean_and_rises_with_the_score(structure):
    found = np.array([astuple(match_model().match(score, structure)) for score in np.linspace(-0.1, 1, 111)])
    assert (np.diff(found, axis=0) >= 0).all() and (np.diff(found, axis=1) >= 0).all()
    assert found.min() == 0 and found.max() <= 1 and (found[:, 0] < found[:, 2]).all()


def test_confidence_follows_from_the_mean():
    levels = [confidence_of(Match(0, mean, 1), "clear") for mean in (0.49, 0.5, 0.79, 0.8)]
    assert levels == ["low", "medium", "medium", "high"]
    assert confidence_of(Match(0, 0.9, 1), "weak") == "medium"
    assert confidence_of(match_model().match(1, "none"), "none") == confidence_of(None, "clear") == "low"


def test_the_script_recovers_a_known_law_and_its_ranges_hold_in_folds(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    training = importlib.import_module("training.match")
    rng = np.random.default_rng(0)
    scores = rng.uniform(0.3, 0.95, 2000)
    means = expit(-0.5 + 1.3 * logit(scores))
    real = rng.beta(6 * means, 6 * (1 - means))
    results = pd.DataFrame({"score": scores, "structure": "clear", "recommended": real})
    assert astuple(training.fit(results))[:3] == pytest.approx((-0.5, 1.3, 6), rel=0.1)
    figures = training.stated_against_real(training.in_folds(results))
    assert figures.at["all", "held"] == pytest.approx(0.8, abs=0.04)
    assert figures["stated"].tolist() == pytest.approx(figures["real"].tolist(), abs=0.02)
