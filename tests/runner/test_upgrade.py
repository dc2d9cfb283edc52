"""What a model.json of format 2 can hold, beyond what the stored bundle does."""

import numpy as np
import pandas as pd

from clusterreport.bundle.upgrade import upgrade_model
from clusterreport.preparation.preparation import Preparation

NUMBER = {"fill": None, "centre": 0.0, "spread": 1.0, "log_unit": None, "wild": [], "clipped": 0, "unit": ""}
NUMBER |= {
    "is_private": False,
    "weight": 1.0,
    "fills_with_mean": False,
    "answers": {},
    "has_rare_answers": False,
}


def upgraded(encoders, **fields):
    stored = {"preparation": {"metric": "euclidean", "scale": "auto", "encoders": encoders} | fields}
    upgrade_model(stored)
    return Preparation.from_dict(stored["preparation"])


def test_a_views_factor_and_the_codes_and_answers_of_a_pattern_are_kept():
    columns = [NUMBER | {"name": "a"}, NUMBER | {"name": "b", "answers": {"low": 1.0, "high": 3.0}}]
    preparation = upgraded(
        [NUMBER | {"name": "a", "fill": 0.0, "weight": 4.0}],
        pattern={"kind": "shares", "columns": columns},
        missing_codes={"b": ["9"]},
    )
    new = pd.DataFrame({"a": [1, 1, 1], "b": ["low", "high", "9"]})
    assert preparation.features(new)[:, 0].tolist() == [2, 1, 4]
    assert preparation.encoders[0].weight == 1


def test_what_was_withheld_is_restored_from_the_data():
    town = {
        "name": "town",
        "levels": ["Bath", "(rare 1)"],
        "shares": [0.9, 0.1],
        "metric": "gower",
        "rare": [1],
    }
    preparation = upgraded([NUMBER | {"name": "a", "is_private": True}, town], metric="gower")
    training = pd.DataFrame({"a": np.arange(10.0), "town": ["Bath"] * 9 + ["York"]})
    assert preparation.is_private
    features = preparation.restored(training, np.arange(10)).features(training)
    np.testing.assert_allclose(features, np.c_[np.arange(10) / 9, np.arange(10) == 9])
