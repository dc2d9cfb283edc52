"""A candidate works in the view that it was fitted in, whatever the order of the sample."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

import clusterreport as cr

GROUP = np.repeat([0, 1], [50, 30])
TABLE = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 2)) + 12 * GROUP[:, None], columns=["a", "b"])


@pytest.mark.parametrize("size", [80, 40])
@pytest.mark.parametrize("metric", ["euclidean", "precomputed"])
def test_the_sample_may_be_in_any_order(size, metric):
    table = cdist(TABLE, TABLE) if metric == "precomputed" else TABLE
    for method in ["kmeans", "pam", "average", "gmm"]:
        study = cr.analyze(table, methods=method, k=2, metric=metric, sample=size)
        labels = study.labels[f"{method}-2"]
        assert adjusted_rand_score(GROUP, labels) == 1
        assert list(study.assign(table)["cluster"]) == list(labels)
