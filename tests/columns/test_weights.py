"""A column's weight acts in every metric, view, method and stored rule."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import sqrtm
from scipy.spatial.distance import pdist
from sklearn.metrics import adjusted_rand_score

import clusterreport as cr
from clusterreport.catalog.metrics import METRICS
from clusterreport.geometry.view import View
from clusterreport.methods.views import other_views, task_on
from clusterreport.options import Options
from clusterreport.preparation.dataset import load


def weights_of(frame, weights, **options):
    data = load(frame, Options.parse({"column_weights": weights, **options}))
    return {each.name: each.weight for each in data.preparation.encoders}


def crossed(seed, n=240):
    """The columns a0 to a2 show three groups, and b0 to b2 two others that cut across them."""
    rng = np.random.default_rng(seed)
    groups = {"a": rng.integers(3, size=n), "b": rng.integers(2, size=n)}
    values = np.hstack([5 * np.eye(3)[groups["a"]], 4 * np.outer(groups["b"], [1, -1, 1])])
    return pd.DataFrame(
        values + rng.normal(size=(n, 6)), columns=["a0", "a1", "a2", "b0", "b1", "b2"]
    ), groups


@pytest.mark.parametrize("metric", [key for key, each in METRICS.items() if not each.is_given])
def test_a_weight_counts_like_copies_of_the_column(metric):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(2, size=(40, 5)), columns=list("abcde"))
    if not METRICS[metric].of_sets:
        frame = frame.assign(a=rng.integers(9, size=40), b=rng.choice(["x", "y", "z"], 40))
        frame = frame.mask(np.eye(40, 5) > 0)

    def distances(frame, **options):
        data = load(frame, Options(metric=metric.replace("geco", "jaccard"), use=list(frame), **options))
        places = np.array(["abcde".index(name[0]) for name in data.preparation.feature_columns])
        regions = np.abs(places - places[:, None]) ** 4.0 if metric == "geco" else None
        preparation = replace(data.preparation, metric=metric, region_distances=regions)
        return View("prepared", "", data, preparation, np.arange(40)).space.matrix

    copies = frame.assign(a2=frame.a, a3=frame.a, b2=frame.b)
    np.testing.assert_allclose(distances(frame, column_weights="a=3,b=2"), distances(copies), atol=1e-9)


@pytest.mark.parametrize(("unit", "rescaled"), [(1, "unscaled"), (1000, "ranged")])
def test_no_view_undoes_a_weight(unit, rescaled):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(300, 6)), columns=list("abcdef"))
    frame[list("abcd")] += np.outer(np.arange(300) % 2, [8, 8, 4, 3])

    def views(**weights):
        data = load(frame.assign(a=frame.a * unit), Options(column_weights=weights))
        tasks = other_views(task_on(View.as_asked(data), [2], 0))
        return {task.view.key: task.view for task in tasks.values()}

    def squared_step(view, column):
        """How far a row moves when this column changes."""
        rows = pd.concat([frame.assign(a=frame.a * unit).median().to_frame().T] * 2, ignore_index=True)
        rows.loc[1, column] += 0.1 * (unit if column == "a" else 1)
        return np.square(np.diff(view.preparation.features(rows), axis=0)).sum()

    plain, heavy = views(), views(b=9)
    assert set(plain) == set(heavy) == {"selected", "components", rescaled}
    for key in ("selected", rescaled):
        before, after = (squared_step(v[key], "b") / squared_step(v[key], "a") for v in (plain, heavy))
        assert after / before == pytest.approx(9, rel=0.25)  # the factors of ranges are rounded
    axes, columns = plain["components"].preparation.projection, plain["selected"].preparation.feature_columns
    sphered_columns = plain["selected"].features @ sqrtm(axes @ axes.T)
    expected = pdist(sphered_columns * np.where(np.equal(columns, "b"), 3, 1))
    np.testing.assert_allclose(pdist(heavy["components"].features), expected, rtol=1e-6)
    assert "e" not in plain["selected"].preparation.feature_columns
    assert "e" in views(e=1.1)["selected"].preparation.feature_columns


@pytest.mark.parametrize(
    ("weights", "meant", "options"),
    [
        ("a*=3", "a", {}),
        ("b*=3", "b", {}),
        ("a*=0.33", "b", {}),
        ("a*=3", "a", {"metric": "gower"}),
        ("b*=3", "b", {"metric": "manhattan"}),
        ("a*=3", "a", {"aim": "compact", "k": "2-3"}),
        ("a*=3", "a", {"methods": "gmm", "k": 3}),
        ("b*=3", "b", {"methods": "tied", "k": 2}),
    ],
)
def test_the_weighted_one_of_two_crossed_groupings_is_recommended(weights, meant, options):
    frame, groups = crossed(101)
    study = cr.analyze(frame, column_weights=weights, **options)
    assert adjusted_rand_score(groups[meant], study.chosen.labels) > 0.95


def test_a_mixture_follows_the_weights_where_the_lighter_grouping_is_likelier():
    rng = np.random.default_rng(0)
    a, b = rng.integers(2, size=(2, 300))
    frame = pd.DataFrame(np.c_[5 * a, 5 * a, 12 * b, 12 * b] + rng.normal(size=(300, 4))).add_prefix("x")
    for weights, meant in [({}, b), ({"x0": 3, "x1": 3}, a)]:
        labels = cr.analyze(frame, methods="gmm", k=2, column_weights=weights).chosen.labels
        assert adjusted_rand_score(meant, labels) > 0.95


def test_equal_weights_change_no_cluster():
    frame, groups = crossed(102)
    plain, doubled = (cr.analyze(frame, column_weights=each).chosen.labels for each in ({}, {"*": 2}))
    assert adjusted_rand_score(plain, doubled) == 1
    assert adjusted_rand_score(plain, 2 * groups["a"] + groups["b"]) > 0.95


def test_page_one_and_the_predictive_flow_have_the_weights():
    frame, groups = crossed(103, 400)
    frame["y"] = frame.b0 * (groups["a"] - 1)
    study = cr.analyze(frame, column_weights="a*=3", target="y", methods="kmeans", k=3)
    assert "Weighted by the analyst" in study.data.changes[-1].text
    assert sorted(
        study.prediction.clusters["train_rows"] / study.prediction.clusters["train_rows"].sum()
    ) == (pytest.approx(sorted(np.bincount(groups["a"]) / 400), abs=0.04))
    assert study.prediction.r_squared > 0.9


def test_an_own_name_outranks_a_glob_and_a_glob_skips_what_is_not_clustered():
    frame = crossed(0, 40)[0].assign(a_note="same")
    found = weights_of(frame, {"A0": "0.5", "a*": 2})
    assert found == {"a0": 0.5, "a1": 2, "a2": 2, "b0": 1, "b1": 1, "b2": 1}


@pytest.mark.parametrize(
    ("weights", "options", "message"),
    [
        ("a0=0", {}, "'a0' cannot have the weight 0.*--describe"),
        ("a0=-2", {}, "'a0' cannot have the weight -2"),
        ("a0=nan", {}, "cannot have the weight nan"),
        ("a0", {}, "no number for 'a0'"),
        (["a0"], {}, "no number for 'a0'"),
        ("a0=2,a0=3", {}, "names 'a0' twice"),
        ("price=2", {}, "column.*'price'"),
        ("a0=2", {"describe": "a0"}, "'a0' has a weight, but is not clustered"),
        ("b*=2", {"use": "a*"}, "'b0' has a weight, but is not clustered"),
        ("a0=2", {"metric": "precomputed"}, "no columns to weight"),
    ],
)
def test_a_weight_that_cannot_count_is_refused(weights, options, message):
    with pytest.raises(cr.InputError, match=message):
        weights_of(crossed(0, 40)[0], weights, **options)
