"""Tables of many categories take other ways through the methods and indexes, to the same results."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import adjusted_rand_score, calinski_harabasz_score, davies_bouldin_score

import clusterreport as cr
from clusterreport.assigning.short_form import forward_selection
from clusterreport.catalog.lazy import resolve
from clusterreport.catalog.methods import METHODS
from clusterreport.geometry import sparse
from clusterreport.geometry.components import singular_values
from clusterreport.geometry.space import Space
from clusterreport.geometry.steps import jitter, jitter_columns
from clusterreport.geometry.view import View
from clusterreport.methods.lloyd import Lloyd, run_by_products
from clusterreport.methods.views import task_on
from clusterreport.options import Options
from clusterreport.preparation.dataset import load

GROUPS = np.repeat([0, 1, 2], [160, 140, 100])


@pytest.fixture(scope="module")
def data():
    """Each group leans to its own third of the levels. There is also a number, and a yes or no."""
    rng = np.random.default_rng(0)
    own = 8 * GROUPS[:, None] + rng.integers(8, size=(400, 25))
    levels = np.where(rng.random(own.shape) < 0.8, own, rng.integers(24, size=own.shape))
    frame = pd.DataFrame(levels).map("level {}".format).add_prefix("c")
    frame = frame.assign(size=rng.normal(2 * GROUPS), member=np.where(GROUPS == 1, "yes", "no"))
    return load(frame, Options())


@pytest.fixture(scope="module")
def features(data):
    return View.as_asked(data).features


@pytest.mark.parametrize("method", ["kmeans", "bisecting", "pddp", "gmm", "tied", "latent", "ward"])
def test_methods_find_the_groups_as_they_do_on_dense_features(data, method, monkeypatch):
    def fit():
        task = task_on(View.as_asked(data), [3], 0)
        [found] = resolve(METHODS[method].function)(replace(task, method=method))
        return task.space, found

    space, found = fit()
    monkeypatch.setattr(sparse, "_FEWEST_COLUMNS", np.inf)
    dense_space, expected = fit()
    assert space.sparse is not None and dense_space.sparse is None
    slack = 0.1 if method == "bisecting" else 0.02  # which has other starts
    assert adjusted_rand_score(found.labels, GROUPS) > adjusted_rand_score(expected.labels, GROUPS) - slack
    assert found.details.get("bic", 0) == pytest.approx(expected.details.get("bic", 0), rel=1e-3)
    if not found.rule.needs_rows and method != "ward":
        assert (found.rule.assign(space.features) == found.labels).all()


def test_distances_axes_and_singular_values_are_those_of_the_dense_rows(features):
    space, centred = Space(features), features - features.mean(axis=0)
    _, spreads, axes = np.linalg.svd(centred, full_matrices=False)
    np.testing.assert_allclose(space.matrix, squareform(pdist(features)))
    assert space.squares == pytest.approx(np.square(centred).sum(axis=1))
    assert np.abs(space.components[:, :2]) == pytest.approx(np.abs(centred @ axes[:2].T), abs=0.01)
    assert singular_values(centred, space.sparse)[:300] == pytest.approx(spreads[:300])


@pytest.mark.parametrize("is_sparse", [True, False])
def test_centroid_indexes_of_very_wide_rows_are_those_of_scikit_learn(features, is_sparse):
    rows = features[::4] if is_sparse else np.random.default_rng(0).normal(size=(100, 1200))
    scores = cr.score(rows, labels={"mine": GROUPS[::4]}).loc["mine"]
    assert scores["calinski_harabasz"] == pytest.approx(calinski_harabasz_score(rows, GROUPS[::4]))
    assert scores["davies_bouldin"] == pytest.approx(davies_bouldin_score(rows, GROUPS[::4]))


def test_steps_by_products_are_those_of_the_kernel(features):
    weights, start = (
        np.random.default_rng(0).uniform(1, 2, 400),
        features[:60].reshape(4, 15, -1).mean(axis=1),
    )
    expected = Lloyd(features, weights).run(start)
    for points, shift in ((sparse.thinned(features), 0), (features + 1e6, 1e6)):
        centres, labels = run_by_products(points, weights, start + shift)
        assert (labels == expected.labels).all() and centres - shift == pytest.approx(
            expected.centres, abs=1e-6
        )


def test_the_short_form_is_the_same(data, features, monkeypatch):
    owners = pd.factorize(np.array(View.as_asked(data).preparation.feature_columns))[0]
    chosen = forward_selection(features, owners, GROUPS, 5)
    monkeypatch.setattr(sparse, "_FEWEST_COLUMNS", np.inf)
    assert chosen == forward_selection(features, owners, GROUPS, 5)


def test_columns_are_jittered_together_as_they_are_one_by_one():
    points = np.random.default_rng(0).integers([2, 5, 2, 1, 1], size=(30, 5)).astype(float)
    points[3, 2], points[7, 3] = np.nan, 4
    expected, rng = points.copy(), np.random.default_rng(1)
    for column in expected.T:
        column[column == column] = jitter(column[column == column], rng)
    np.testing.assert_array_equal(jitter_columns(points, np.random.default_rng(1)), expected)
