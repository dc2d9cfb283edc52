"""A candidate works in the view that it was fitted in, whatever the order of the sample."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

import clusterreport as cr
from clusterreport.data.dataset import load
from clusterreport.geometry.view import View
from clusterreport.methods import build
from clusterreport.options import Options

GROUP = np.repeat([0, 1], [50, 30])
TABLE = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 2)) + 12 * GROUP[:, None], columns=["a", "b"])


def test_another_view_of_some_columns():
    data, sample = load(TABLE, Options()), np.array([7, 2, 60])
    view = View("b", "b as given", data, data.prepare("none", ["b"]), sample)
    np.testing.assert_array_equal(view.space.features, TABLE[["b"]].iloc[sample])
    np.testing.assert_array_equal(view.features, TABLE[["b"]])


@pytest.mark.parametrize("size", [80, 40])
@pytest.mark.parametrize("metric", ["euclidean", "precomputed"])
def test_the_sample_may_be_in_any_order(size, metric, monkeypatch):
    monkeypatch.setattr(build, "draw_sample", lambda *_: np.random.default_rng(1).permutation(80)[:size])
    table = cdist(TABLE, TABLE) if metric == "precomputed" else TABLE
    for method in ["kmeans", "pam", "average", "gmm"]:
        study = cr.analyze(table, methods=method, k=2, metric=metric)
        labels = study.labels[f"{method}-2"]
        assert adjusted_rand_score(GROUP, labels) == 1
        assert list(study.assign(table)["cluster"]) == list(labels)
