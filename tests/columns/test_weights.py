"""A column's weight acts in every metric and every view."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from clusterreport.catalog.metrics import METRICS
from clusterreport.geometry.view import View
from clusterreport.methods.views import other_views, task_on
from clusterreport.options import Options
from clusterreport.preparation.dataset import load


def weighted(data, **weights):
    encoders = [replace(each, weight=weights.get(each.name, 1.0)) for each in data.preparation.encoders]
    return replace(data, preparation=replace(data.preparation, encoders=encoders))


@pytest.mark.parametrize("metric", [key for key, each in METRICS.items() if not each.is_given])
def test_a_weight_counts_like_copies_of_the_column(metric):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(2, size=(40, 5)), columns=list("abcde"))
    if not METRICS[metric].of_sets:
        frame = frame.assign(a=rng.integers(9, size=40), b=rng.choice(["x", "y", "z"], 40)).mask(
            np.eye(40, 5) > 0
        )
    data = load(frame, Options(metric="jaccard" if metric == "geco" else metric, use=list(frame)))
    regions = np.abs(np.arange(5) - np.arange(5)[:, None]) ** 4.0 if metric == "geco" else None
    data = replace(data, preparation=replace(data.preparation, metric=metric, region_distances=regions))
    view = View("prepared", "", data, data.preparation, np.arange(40))
    is_heavy = np.isin(data.preparation.feature_columns, ["a", "b"])
    copies = np.repeat(np.arange(len(is_heavy)), np.where(is_heavy, 4, 1))
    features = view.features[:, copies]
    if metric == "correlation":  # its centring tells a factor from copies
        expected = 1 - np.corrcoef(view.features * np.where(is_heavy, 4, 1))
    else:
        of_copies = replace(view.space.metric, is_numeric=data.preparation.is_numeric[copies])
        of_copies = replace(
            of_copies, region_distances=None if regions is None else regions[copies][:, copies]
        )
        expected = of_copies.between(features, features)
    weight = 2.0 if metric in ("euclidean", "cosine") else 4.0  # these add squares
    heavy = weighted(data, a=weight, b=weight)
    found = View("prepared", "", heavy, heavy.preparation, np.arange(40)).space.matrix
    np.testing.assert_allclose(found, expected, atol=1e-9)


@pytest.mark.parametrize(("unit", "rescaled"), [(1, "unscaled"), (1000, "ranged")])
def test_no_view_undoes_a_weight(unit, rescaled):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(300, 6)), columns=list("abcdef"))
    frame[list("abcd")] += np.outer(np.arange(300) % 2, [8, 8, 4, 3])
    data = load(frame.assign(a=frame.a * unit), Options())

    def views(data):
        return {
            task.view.key: task.view for task in other_views(task_on(View.as_asked(data), [2], 0)).values()
        }

    plain, heavy = views(data), views(weighted(data, b=3.0))
    assert (set(plain), set(heavy)) == ({"selected", "components", rescaled}, {"selected", rescaled})
    factors = np.where(np.equal(heavy[rescaled].preparation.feature_columns, "b"), 3, 1)
    spreads = pd.Series(
        heavy[rescaled].features.std(axis=0) / factors, heavy[rescaled].preparation.feature_columns
    )
    before = pd.Series(plain[rescaled].features.std(axis=0), plain[rescaled].preparation.feature_columns)
    assert spreads["b"] / spreads["a"] == pytest.approx(before["b"] / before["a"], rel=0.11)
    assert "e" not in plain["selected"].preparation.feature_columns
    assert "e" in views(weighted(data, e=1.1))["selected"].preparation.feature_columns
