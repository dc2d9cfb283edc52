"""The methods that are written here, against scikit-learn and literal versions."""

from itertools import combinations

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal, norm
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from clusterreport.geometry.space import Space
from clusterreport.geometry.spanning import spanning_tree
from clusterreport.methods import mixture
from clusterreport.methods.centroid import pam
from clusterreport.methods.communities import communities, shared_neighbours
from clusterreport.methods.fit import Task
from clusterreport.methods.genie import genie
from clusterreport.methods.hdbscan import excess_of_mass, hdbscan
from clusterreport.methods.latent import latent
from clusterreport.methods.lloyd import Lloyd


def blobs(seed, n=300, p=3, k=4, spread=1.5):
    return make_blobs(n, p, centers=k, cluster_std=spread, random_state=seed)


def task(X, ks, **more):
    return Task("", Space(X), ks, 0, **more)


@pytest.mark.parametrize("seed", range(5))
def test_lloyd_takes_the_steps_of_scikit_learn_with_weights(seed):
    X, weights = blobs(seed)[0], np.random.default_rng(seed).uniform(0.2, 3, 300)
    found = Lloyd(X, weights).run(X[:5])
    reference = KMeans(5, init=X[:5], n_init=1, tol=0).fit(X, sample_weight=weights)
    np.testing.assert_array_equal(found.labels, reference.labels_)
    np.testing.assert_allclose(found.centres, reference.cluster_centers_)
    assert found.error == pytest.approx(reference.inertia_ / weights.mean())


@pytest.mark.parametrize("seed", range(4))
def test_hdbscan_matches_scikit_learn_at_every_resolution(seed):
    X = blobs(seed, n=400, p=2, k=5, spread=0.9)[0]
    for found in hdbscan(task(X, [2])):
        share, neighbour = found.settings["resolution"]
        smallest = max(5, round(share * len(X)))
        reference = HDBSCAN(smallest, min(neighbour, smallest), copy=True).fit_predict(X)
        # Core distances make edges tie, and a row that ties between two clusters may go either way.
        assert found.labels.max() == reference.max()
        assert ((found.labels < 0) != (reference < 0)).mean() <= 0.01
        assert adjusted_rand_score(found.labels, reference) > 0.98


@pytest.mark.parametrize("seed", range(8))
def test_excess_of_mass_is_exactly_that_of_scikit_learn_where_no_edges_tie(seed):
    space = Space(blobs(seed, p=2, k=5, spread=0.9)[0])
    found = excess_of_mass(spanning_tree(space, np.arange(space.n)), 12)
    reference = HDBSCAN(12, 1, copy=True).fit_predict(space.features)
    np.testing.assert_array_equal(found < 0, reference < 0)
    assert adjusted_rand_score(found, reference) == 1


@pytest.mark.parametrize("seed", range(3))
def test_genie_matches_its_definition(seed):
    X = np.random.default_rng(seed).lognormal(size=(45, 2))
    tree = spanning_tree(Space(X), np.arange(45))
    edges = [(row, tree.parents[row]) for row in np.argsort(tree.edges)[1:]]
    labels = np.arange(45)
    while len(set(labels)) > 3:
        sizes = dict(zip(*np.unique(labels, return_counts=True), strict=True))
        gini = sum(abs(a - b) for a, b in combinations(sizes.values(), 2)) / ((len(sizes) - 1) * 45)
        crossing = [(labels[a], labels[b]) for a, b in edges if labels[a] != labels[b]]
        a, b = next(e for e in crossing if gini <= 0.3 or min(sizes.values()) in (sizes[e[0]], sizes[e[1]]))
        labels[labels == b] = a
    assert adjusted_rand_score(labels, genie(task(X, [3]))[0].labels) == 1


def test_no_move_of_a_row_raises_the_modularity_of_communities():
    X, truth = blobs(0, n=120, spread=1)
    graph, labels = shared_neighbours(Space(X)).toarray(), communities(task(X, [2]), 0.7)
    degrees = graph.sum(axis=1)
    surplus = graph - 0.7 * np.outer(degrees, degrees) / degrees.sum()
    np.fill_diagonal(surplus, 0)
    gains = surplus @ (labels[:, None] == np.unique(labels))
    assert (gains.max(axis=1) <= gains[np.arange(120), labels] + 1e-9).all()
    assert adjusted_rand_score(truth, labels) > 0.9


@pytest.mark.parametrize("form", mixture.FORMS)
def test_bic_matches_scikit_learn_in_each_form(form):
    X = blobs(1, k=3)[0] * [1, 3, 0.5] + 100
    (found,) = mixture.gmm(task(X, [3], refit_settings={"covariance": form, "start": "kmeans"}))
    reference = GaussianMixture(3, covariance_type=form, n_init=3, random_state=0).fit(X)
    assert found.details["bic"] == pytest.approx(reference.bic(X), abs=1)
    np.testing.assert_allclose(found.rule.chances(X), found.details["memberships"], atol=1e-8)


def test_one_cloud_has_the_bic_of_one_gaussian_even_beyond_the_axes_of_the_mixture():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 35)) @ rng.normal(size=(35, 35)) + rng.normal(size=(400, 35))
    (found,) = mixture.gmm(task(X, [2]))
    likelihood = multivariate_normal(X.mean(axis=0), np.cov(X.T, bias=True)).logpdf(X).sum()
    expected = np.log(400) * (35 + 35 * 36 / 2) - 2 * likelihood
    assert found.details["one_cloud"]["bic"] == pytest.approx(expected, abs=1)
    assert found.details["bic"] > expected


def test_shrunken_mixture_works_with_more_columns_than_rows():
    X, truth = blobs(0, n=90, p=400, k=3, spread=8)
    found = mixture.shrunken(task(X, [3]))[0]
    assert adjusted_rand_score(truth, found.labels) == 1
    np.testing.assert_array_equal(found.rule.assign(X), found.labels)


def test_noise_component_takes_scattered_rows_and_its_rule_does_too():
    X = np.r_[blobs(2, p=2, k=3, spread=0.4)[0], np.random.default_rng(0).uniform(-25, 25, (40, 2))]
    (found,) = mixture.noisy(task(X, [3]))
    assert (found.labels[300:] < 0).mean() > 0.9 > 0.02 > (found.labels[:300] < 0).mean()
    np.testing.assert_array_equal(found.rule.assign(X), found.labels)


def test_latent_classes_are_a_fixed_point_of_the_literal_em_step():
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=500)
    items = rng.uniform(size=(500, 5)) < np.where(truth, 0.8, 0.25)[:, None]
    colour, size = (truth + (rng.uniform(size=500) < 0.4)) % 3, rng.normal(size=500) + truth
    X = np.column_stack([size, items, np.eye(3)[colour] / np.sqrt(2)])
    (found,) = latent(task(X, [2], categories=(*np.arange(1, 6)[:, None], np.arange(6, 9))))
    logs = []
    for weights in found.details["memberships"].T:
        mean = np.average(size, weights=weights)
        log = np.log(weights.mean()) + norm(
            mean, np.average((size - mean) ** 2, weights=weights) ** 0.5
        ).logpdf(size)
        for codes in [*items.T.astype(int), colour]:
            log += np.log((np.bincount(codes, weights) + np.bincount(codes) / 250) / (weights.sum() + 2))[
                codes
            ]
        logs.append(log)
    np.testing.assert_allclose(
        np.exp(logs - logsumexp(logs, axis=0)).T, found.details["memberships"], atol=0.03
    )
    np.testing.assert_allclose(found.rule.chances(X), found.details["memberships"], atol=1e-8)
    assert adjusted_rand_score(truth, found.labels) > 0.7


def test_pam_on_many_rows_comes_within_a_hundredth_of_the_full_search():
    import kmedoids

    space = Space(blobs(0, n=1500, spread=3)[0])
    (found,) = pam(Task("pam", space, [4], 0))
    loss = space.matrix[found.rule.rows].min(axis=0).sum()
    assert loss < 1.01 * kmedoids.fasterpam(space.matrix, 4, random_state=0, n_cpu=1).loss
