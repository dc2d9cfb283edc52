"""Properties that every registered index must have."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

import clusterreport as cr
from clusterreport.catalog.indexes import INDEXES
from clusterreport.geometry import space

KEYS = [key for key, index in INDEXES.items() if index.needs != "method"]


@pytest.fixture(scope="module", params=["continuous", "rounded"])
def case(request):
    rng = np.random.default_rng(3)
    truth = rng.integers(3, size=140)
    X = rng.normal(size=(140, 3)) + 3 * np.eye(3)[truth]
    good = X.argmax(axis=1)
    labels = {
        "good": good,
        "random": rng.integers(5, size=140),
        "tiny": np.r_[3, 4, 4, good[3:]],
        "noisy": np.where(rng.uniform(size=140) < 0.1, -1, good),
    }
    X = X.round(1) if request.param == "rounded" else X  # ties
    labels = pd.DataFrame(labels)
    return X, labels, truth, cr.score(X, labels, truth)


def assert_same(actual, expected, keys=KEYS):
    pd.testing.assert_frame_equal(actual[keys], expected[keys], rtol=1e-7, atol=1e-8)


@pytest.mark.parametrize("key", KEYS)
def test_defined_in_range_and_prefers_the_good_clustering(case, key):
    values, index = case[3][key], INDEXES[key]
    assert values.between(*index.range).all()
    if index.aim not in ("Shape", "Practicality"):
        assert (values["good"] > values["random"]) == index.higher_is_better


@pytest.mark.parametrize("key", KEYS)
def test_alone_as_among_others(case, key):
    X, labels, truth, scores = case
    assert_same(cr.score(X, labels[["noisy"]], truth, indexes=[key]), scores.loc[["noisy"]], [key])


def test_renaming_labels(case):
    X, labels, truth, scores = case
    renamed = labels.map({-1: None, 0: "z", 1: "7", 2: "b", 3: "NA", 4: "a"}.get)
    assert_same(cr.score(X, renamed, 10 - truth), scores)


def test_row_order(case):
    X, labels, truth, scores = case
    order = np.random.default_rng(0).permutation(len(X))
    assert_same(cr.score(X[order], labels.iloc[order], truth[order]), scores)


def test_shift(case):
    X, labels, truth, scores = case
    assert_same(cr.score(X + [1000, -50, 3], labels, truth), scores)


@pytest.mark.parametrize("factor", [1e-9, 7e11])
def test_scale(case, factor):
    X, labels, truth, scores = case
    assert_same(cr.score(X * factor, labels, truth), scores, [k for k in KEYS if not INDEXES[k].has_units])


def test_precomputed_distances_agree_with_coordinates(case):
    X, labels, truth, scores = case
    assert_same(cr.score(squareform(pdist(X)), labels, truth, metric="precomputed"), scores)


def test_streamed_distances_agree_with_stored_ones(case, monkeypatch):
    X, labels, truth, scores = case
    manhattan = cr.score(X, labels, truth, metric="manhattan")
    monkeypatch.setattr(space, "STORED_ROWS", 0)
    monkeypatch.setattr(space, "_CHUNK_CELLS", 3000)
    assert_same(cr.score(X, labels, truth), scores)
    assert_same(cr.score(X, labels, truth, metric="manhattan"), manhattan)


@pytest.mark.parametrize("stored_rows", [0, 1000])
def test_matrix_products_agree_with_direct_differences(case, monkeypatch, stored_rows):
    X, labels, truth, scores = case
    monkeypatch.setattr(space, "STORED_ROWS", stored_rows)
    wide = X @ np.linalg.qr(np.random.default_rng(0).normal(size=(60, 3)))[0].T + 100
    # DBCV takes the number of columns as its exponent.
    assert_same(cr.score(wide, labels, truth), scores, [key for key in KEYS if key != "dbcv"])


def test_inputs_are_not_written_to(case):
    X, labels, truth, _ = case
    for given, metric in [
        (X, "euclidean"),
        (X, "gower"),
        (X, "cosine"),
        (squareform(pdist(X)), "precomputed"),
    ]:
        arrays = [given.copy(), labels["noisy"].to_numpy().copy(), truth.copy()]
        cr.score(*arrays, metric=metric)
        for after, before in zip(arrays, [given, labels["noisy"], truth], strict=True):
            np.testing.assert_array_equal(after, before)
