"""The fast paths against slow, literal versions of the definitions."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import silhouette_samples

import clusterreport as cr
from clusterreport.geometry.given import space_as_given
from clusterreport.geometry.mds import classical_mds
from clusterreport.geometry.space import Space
from clusterreport.indexes import details
from clusterreport.indexes.clusterings import Clusterings


def random_case(seed):
    rng = np.random.default_rng(seed)
    n, p, k = rng.integers(40, 90), rng.integers(1, 7), rng.integers(2, 5)
    labels = rng.permutation(np.arange(n) % k)
    X = rng.normal(size=(n, p)) + rng.normal(scale=2.5, size=(k, p))[labels]
    return X, labels, squareform(pdist(X))


def literal_dbcv(d, labels, p):
    inner, cores, sparseness = {}, np.zeros(len(d)), {}
    for cluster in set(labels) - {-1}:
        rows = np.flatnonzero(labels == cluster)
        for i in rows:
            cores[i] = np.mean([(1 / d[i, j]) ** p for j in rows if j != i]) ** (-1 / p)
        own = d[np.ix_(rows, rows)]
        tree = minimum_spanning_tree(
            np.maximum(own, np.maximum.outer(cores[rows], cores[rows])) + 1e-10 * own
        )
        tree = (tree + tree.T).toarray()
        is_inner = (tree > 0).sum(axis=1) > 1
        inner[cluster], sparseness[cluster] = (
            rows[is_inner],
            tree[np.ix_(is_inner, is_inner)].max() or tree.max(),
        )
    total = 0
    for cluster, rows in inner.items():
        others = [j for other in inner if other != cluster for j in inner[other]]
        apart = min(max(d[i, j], cores[i], cores[j]) for i in rows for j in others)
        total += np.mean(labels == cluster) * (apart - sparseness[cluster]) / max(apart, sparseness[cluster])
    return total


@pytest.mark.parametrize("seed", range(8))
def test_dbcv_with_unattached_noise(seed):
    X, labels, d = random_case(seed)
    labels[:4] = -1
    for noise in ("attach", "drop"):
        score = cr.score(X, labels, indexes=["dbcv"], noise=noise).iloc[0, 0]
        assert score == pytest.approx(literal_dbcv(d, labels, X.shape[1]), abs=1e-8)


@pytest.mark.parametrize("seed", range(6))
def test_subjective_constants_are_options(seed):
    X, labels, d = random_case(seed)
    standardiser = ["mean", "median"][seed % 2]
    scores = cr.score(X, labels, border_share=0.3, shape_neighbour=3, standardiser=standardiser).iloc[0]
    unit = getattr(np, standardiser)(pdist(X))
    kept, variations, misfits = [], [], []
    for cluster in set(labels):
        own = labels == cluster
        to_other = d[own][:, ~own].min(axis=1)
        kept += list(to_other[to_other <= np.quantile(to_other, 0.3)])
        third = np.sort(d[own][:, own], axis=1)[:, 3]
        variations.append(own.mean() * third.std(ddof=1) / third.mean())
        volumes = third ** X.shape[1]
        misfits.append(
            own.mean() * stats.kstest(volumes, stats.gamma(3, scale=volumes.mean() / 3).cdf).statistic
        )
    assert scores["separation"] == pytest.approx(min(1, np.mean(kept) / unit))
    assert scores["evenness"] == pytest.approx(1 - sum(variations) / 2)
    assert scores["uniformity"] == pytest.approx(1 - sum(misfits))


@pytest.mark.parametrize("seed", range(4))
def test_noise_is_attached_or_dropped(seed):
    X, labels, d = random_case(seed)
    truth, noisy = labels.copy(), np.r_[[-1] * 6, labels[6:]]
    attached = np.r_[labels[6:][d[:6, 6:].argmin(axis=1)], labels[6:]]
    keys = ["silhouette", "separation", "gap", "entropy", "ari"]
    scores, dropped = cr.score(X, noisy, truth), cr.score(X, noisy, truth, noise="drop")
    pd.testing.assert_frame_equal(scores[keys], cr.score(X, attached, truth, indexes=keys))
    pd.testing.assert_frame_equal(dropped[keys], cr.score(X[6:], labels[6:], truth[6:], indexes=keys))
    assert scores["coverage"].item() == dropped["coverage"].item() == pytest.approx(1 - 6 / len(X))


@pytest.mark.parametrize("seed", range(4))
def test_misclassification_and_pair_f1(seed):
    rng = np.random.default_rng(seed)
    labels, truth = rng.integers(4, size=(2, 40))
    scores = cr.score(np.arange(40), labels, truth).iloc[0]
    best = max(np.mean(np.array(names)[labels] == truth) for names in permutations(range(4)))
    assert scores["misclassification"] == pytest.approx(1 - best)
    assert scores["pair_f1"] == pytest.approx(stats.hmean(scores[["pair_precision", "pair_recall"]]))


def test_rows_without_a_truth_are_left_out():
    X, labels, _ = random_case(0)
    truth = np.where(np.arange(len(X)) < 10, np.nan, np.roll(labels, 1))
    keys = ["ari", "nmi", "ami", "purity"]
    expected = cr.score(X[10:], labels[10:], truth[10:], indexes=keys)
    pd.testing.assert_frame_equal(cr.score(X, labels, truth)[keys], expected)


def test_values_by_row_and_by_cluster():
    X, labels, d = random_case(1)
    batch = Clusterings(Space(X), np.array([labels[::-1], labels]))
    rows, clusters = details.by_row(batch, 1), details.by_cluster(batch, 1)
    np.testing.assert_allclose(rows["silhouette"], silhouette_samples(X, labels), atol=1e-7)
    assert list(rows["border"]) == [
        (labels[np.argsort(row)[1:5]] != labels[i]).any() for i, row in enumerate(d)
    ]
    gaps = [minimum_spanning_tree(d[labels == c][:, labels == c]).max() for c in clusters.index]
    np.testing.assert_allclose(clusters["gap"], gaps)


@pytest.mark.parametrize("metric", ["manhattan", "cosine", "correlation", "jaccard", "hamming"])
def test_dissimilarities_match_scipy(metric):
    X = np.random.default_rng(0).normal(size=(30, 6))
    X = X > 0.8 if metric in ("jaccard", "hamming") else X
    expected = squareform(pdist(X, metric.replace("manhattan", "cityblock")))
    np.testing.assert_allclose(space_as_given(X, metric).matrix, expected, atol=1e-12)


def test_gower_on_awkward_columns():
    table = pd.DataFrame(
        {
            "integers": [1, 3, 5],
            "negative": [-2, -1, 0],
            "constant": [7, 7, 7],
            "text": pd.array(["a", "b", "a"], dtype="string"),
            "holes": [0.0, np.nan, 4.0],
        }
    )
    assert list(squareform(space_as_given(table, "gower").matrix)) == pytest.approx([2 / 4, 3 / 5, 2 / 4])


@pytest.mark.parametrize(("n", "p"), [(50, 4), (600, 4), (600, 20)])
def test_mds_recovers_euclidean_distances(n, p):
    distances = pdist(np.random.default_rng(0).normal(size=(n, p)))
    coordinates = classical_mds(squareform(distances))
    assert coordinates.shape == (n, p)
    np.testing.assert_allclose(pdist(coordinates), distances, rtol=1e-8)


def test_shapes_are_judged_without_one_hot_and_constant_columns():
    X, labels, _ = random_case(2)
    padded = np.c_[X, np.eye(2)[labels % 2], np.full(len(X), 0.1)]
    keys = ["normality", "uniformity"]
    pd.testing.assert_frame_equal(cr.score(padded, labels, indexes=keys), cr.score(X, labels, indexes=keys))
