import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import cophenet, fcluster, linkage
from scipy.spatial.distance import cdist, pdist
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris, make_circles
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.tree import DecisionTreeRegressor

import clusterreport as cr
from clusterreport.catalog.lazy import resolve
from clusterreport.catalog.methods import METHODS
from clusterreport.geometry.space import Space
from clusterreport.methods.assignment_rules import Rule, TrainingRows
from clusterreport.methods.diagnostics import cophenetic_correlation, gap_statistic, pseudo_t2
from clusterreport.methods.fit import Task

LINKAGES = ["ward", "average", "complete", "single", "centroid"]
IRIS = load_iris().data


def fit(method, X, ks, target=None):
    space = Space(np.reshape(X, (len(X), -1)))
    return resolve(METHODS[method].function)(Task(method, space, ks, 0, target))


def pool_of(X, method=None):
    """As much of a pool as the diagnostics read."""
    trees = {method: fit(method, X, [2])[0].details["tree"]} if method else {}
    return SimpleNamespace(space=Space(np.reshape(X, (len(X), -1))), seed=0, trees=trees)


def three_blobs(seed):
    truth = np.repeat([0, 1, 2], [60, 45, 30])
    return np.random.default_rng(seed).normal(size=(135, 2)) + np.array([[0, 0], [40, 0], [40, 16]])[
        truth
    ], truth


@pytest.mark.parametrize("method", [key for key in METHODS if METHODS[key].needs != "categories"])
def test_finds_clear_groups_and_its_stored_rule_places_new_rows(method):
    (X, truth), (new, _) = three_blobs(0), three_blobs(1)
    found = fit(method, X, [3], pd.Series(truth * 1.0))[-1]
    rule = Rule.from_dict(json.loads(json.dumps(found.rule.renumbered(np.arange(3)).to_dict())))
    assert adjusted_rand_score(truth, found.labels) == 1
    np.testing.assert_array_equal(rule.assign(new, TrainingRows(Space(X), found.labels)), found.labels)


@pytest.mark.parametrize("method", LINKAGES)
def test_linkages_match_scipy(method):
    X = np.random.default_rng(0).normal(size=(60, 3))
    tree = linkage(X, method)
    assert cophenetic_correlation(pool_of(X, method), method) == pytest.approx(cophenet(tree, pdist(X))[0])
    for k, found in zip([2, 5], fit(method, X, [2, 5]), strict=True):
        assert found.labels.max() + 1 == k
        if method != "centroid":
            assert adjusted_rand_score(fcluster(tree, k, "maxclust"), found.labels) == 1


def test_ties_and_inversions_still_give_k_clusters():
    assert [len(set(f.labels)) for f in fit("single", [0, 1, 2, 3], [2, 3])] == [2, 3]
    triangle = [[0, 0], [1, 0], [0.5, 0.87], [9, 9]]
    assert [len(set(f.labels)) for f in fit("centroid", triangle, [2, 3])] == [2, 3]


@pytest.mark.parametrize("method", LINKAGES)
def test_a_new_row_goes_to_the_nearest_cluster_by_the_linkage(method):
    X, new = np.random.default_rng(2).normal(size=(2, 40, 2))
    (found,) = fit(method, X, [4])

    def link(rows):
        to_mean = cdist(new, rows.mean(axis=0, keepdims=True))[:, 0]
        growth = [
            np.vstack([rows, row]).var(axis=0).sum() * (len(rows) + 1) - rows.var(axis=0).sum() * len(rows)
            for row in new
        ]
        d = cdist(new, rows)
        return dict(
            zip(LINKAGES, [growth, d.mean(axis=1), d.max(axis=1), d.min(axis=1), to_mean], strict=True)
        )[method]

    expected = np.argmin([link(X[found.labels == code]) for code in range(4)], axis=0)
    np.testing.assert_array_equal(found.rule.assign(new, TrainingRows(Space(X), found.labels)), expected)


def test_pseudo_t2_is_the_squared_t_statistic_of_the_merge():
    from scipy.stats import ttest_ind

    groups = [0, 1, 3], [10, 12, 13, 17]
    found = pseudo_t2(pool_of([*groups[0], *groups[1], 100, 101], "ward"), "ward", [2])
    assert found["pseudo_t2"][0] == pytest.approx(ttest_ind(*groups).statistic ** 2)


def test_kmeans_reaches_the_known_optimum_on_iris():
    (found,) = fit("kmeans", IRIS, [3])
    assert np.square(IRIS - found.rule.centres[found.labels]).sum() == pytest.approx(78.85144, abs=1e-4)


def test_pam_matches_r_on_geyser(geyser_csv):
    table = pd.read_csv(geyser_csv)
    X = table[["waiting", "duration"]]
    assert adjusted_rand_score(table["pam"], fit("pam", (X / X.std()).to_numpy(), [2])[0].labels) == 1


def test_pdfcluster_matches_r_on_geyser(geyser_csv):
    table = pd.read_csv(geyser_csv)
    (found,) = fit("pdfcluster", table[["waiting", "duration"]].to_numpy(), [2])
    assert found.details == {"bandwidth": pytest.approx(0.290034, abs=1e-6), "core_sizes": [97, 60, 83]}
    np.testing.assert_array_equal(found.labels + 1, table["pdf3"])


def test_pddp_splits_at_the_mean_along_the_first_principal_direction():
    centred = IRIS - IRIS.mean(axis=0)
    side = centred @ np.linalg.svd(centred)[2][0] > 0
    two, three = fit("pddp", IRIS, [2, 3])
    assert adjusted_rand_score(side, two.labels) == 1
    scatters = [IRIS[two.labels == code].var(axis=0).sum() * (two.labels == code).sum() for code in (0, 1)]
    assert set(two.labels[three.labels == 2]) == {np.argmax(scatters)}


def test_bisecting_starts_with_two_means():
    assert (
        adjusted_rand_score(
            KMeans(2, n_init=10, random_state=0).fit_predict(IRIS), fit("bisecting", IRIS, [2])[0].labels
        )
        == 1
    )


def test_mixture_chooses_its_form_by_bic_and_keeps_memberships():
    rng = np.random.default_rng(0)
    X = (
        np.r_[
            rng.normal(size=(150, 2)) @ [[2, 1], [0, 0.3]],
            rng.normal(size=(150, 2)) @ [[1, -1], [0, 0.3]] + 4,
        ]
        + 50
    )
    (found,) = fit("gmm", X, [2])
    reference = GaussianMixture(2, random_state=0).fit(X)
    assert found.settings["covariance"] == "full"
    assert found.details["bic"] == pytest.approx(reference.bic(X), abs=0.5)
    np.testing.assert_allclose(
        found.details["memberships"].max(axis=1), reference.predict_proba(X).max(axis=1), atol=0.05
    )


def test_mixture_finds_long_clusters_side_by_side():
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=400)
    X = np.c_[rng.normal(scale=10, size=400), rng.normal(scale=0.2, size=400) + 2 * truth] @ [[1, 1], [-1, 1]]
    assert adjusted_rand_score(truth, fit("gmm", X, [2])[0].labels) > 0.95


@pytest.mark.parametrize("method", ["spectral", "hdbscan", "single"])
def test_rings(method):
    X, truth = make_circles(500, noise=0.04, factor=0.4, random_state=0)
    assert adjusted_rand_score(truth, fit(method, X, [2])[-1].labels) > 0.98


def test_tree_rules_are_the_leaves_of_scikit_learn_trees():
    X, target = IRIS[:, :3], pd.Series(IRIS[:, 3])
    for k, found in zip([2, 3, 5], fit("tree", X, [2, 3, 5], target), strict=True):
        leaves = (
            DecisionTreeRegressor(max_leaf_nodes=k, min_samples_leaf=4, random_state=0)
            .fit(X, target)
            .apply(X)
        )
        assert adjusted_rand_score(leaves, found.labels) == 1


def test_gap_statistic_peaks_at_the_true_k_and_is_flat_without_groups():
    ks = [2, 3, 4, 5]
    assert ks[gap_statistic(pool_of(three_blobs(0)[0]), "kmeans", ks)["gap_statistic"].argmax()] == 3
    uniform = pool_of(np.random.default_rng(0).uniform(size=(200, 1)))
    assert np.abs(gap_statistic(uniform, "kmeans", ks)["gap_statistic"]).max() < 0.25


@pytest.mark.parametrize("seed", range(2))
def test_a_mixture_of_the_penguins_finds_species_and_not_islands(penguins_csv, seed):
    study = cr.analyze(penguins_csv, methods="gmm", k=3, seed=seed)
    assert study.scores.at["gmm-3", "ari"] > 0.95


@pytest.mark.parametrize("levels", [2, 3, 4])
def test_no_mixture_gives_a_cluster_to_each_level_of_an_unrelated_category(levels):
    rng = np.random.default_rng(levels)
    truth = rng.integers(levels, size=300)
    table = pd.DataFrame(rng.normal(size=(300, 4)) + 4 * np.eye(4)[truth]).add_prefix("x")
    table["shop"] = rng.choice(list("abcd")[:levels], 300)
    study = cr.analyze(table, methods="gmm,tied,shrunken,noisy", k=levels)
    for method in ("gmm", "tied", "shrunken", "noisy"):
        assert adjusted_rand_score(truth, study[f"{method}-{levels}"].labels) > 0.9
