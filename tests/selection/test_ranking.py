from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import make_moons
from sklearn.metrics import adjusted_rand_score

import clusterreport as cr
from clusterreport.catalog.aims import AIMS
from clusterreport.selection.calibration import GENERATORS, random_clustering
from clusterreport.selection.weighted_mean import sensitivity
from clusterreport.selection.wording import notes


def cloud(n, seed=0):
    return np.random.default_rng(seed).normal(size=(n, 2))


def literal_random_clustering(d, seeds, generator):
    if generator == "centroids":
        return [min(range(len(seeds)), key=lambda c: d[row, seeds[c]]) for row in range(len(d))]
    link = {"nearest": np.min, "farthest": np.max, "average": np.mean}[generator]
    labels = np.full(len(d), -1)
    labels[seeds] = range(len(seeds))
    while (free := np.flatnonzero(labels < 0)).size:
        _, row, cluster = min((link(d[row, labels == c]), row, c) for row in free for c in range(len(seeds)))
        labels[row] = cluster
    return labels


@pytest.mark.parametrize("generator", GENERATORS)
@pytest.mark.parametrize("k", [2, 3, 7])
def test_random_clusterings_follow_their_definitions(generator, k):
    d = squareform(pdist(cloud(40, k)))
    seeds = np.random.default_rng(k).permutation(40)[:k]
    np.testing.assert_array_equal(
        random_clustering(d, seeds, generator), literal_random_clustering(d, seeds, generator)
    )


@pytest.fixture(scope="module")
def geyser(geyser_csv):
    return cr.analyze(geyser_csv, labels=list(pd.read_csv(geyser_csv).columns[2:]), aim="hennig2013")


def test_the_slides_ranking_of_geyser(geyser):
    assert (geyser.scores.index[0], geyser.scores.index[-1]) == ("pdf3", "single")
    assert geyser.scores.loc["pdf3", "overall"] == pytest.approx(0.624, abs=0.02)
    assert list(geyser.choice.faults) == ["single"]
    assert geyser.ranking.winners["balanced"] == "pdf3"


def test_calibration_keeps_order_and_gives_no_spread_a_zero(geyser):
    z = geyser.evidence.calibration.all_k
    assert z["separation"].corr(geyser.scores["separation"]) == pytest.approx(1)
    assert np.ptp(z["separation"]) > 10 * np.ptp(geyser.scores["separation"])
    assert (z["coverage"] == 0).all()
    assert (geyser.evidence.calibration.same_k["parsimony"] == 0).all()


def test_finalists_really_differ(penguins_study):
    labels = penguins_study.labels[penguins_study.verdict.finalists].dropna()
    assert 2 <= labels.shape[1] <= 4
    assert all(adjusted_rand_score(labels[a], labels[b]) < 0.8 for a, b in combinations(labels, 2))
    assert set(penguins_study.ranking.winners) == set(AIMS)


def test_aims_choose_differently():
    X, truth = make_moons(400, noise=0.05, random_state=0)
    study = cr.analyze(X, methods="kmeans,single", k="2-6")
    ari = {aim: adjusted_rand_score(truth, study.labels[name]) for aim, name in study.ranking.winners.items()}
    assert ari["balanced"] == ari["connected"] == ari["separated"] == 1
    assert ari["compact"] < 0.6


@pytest.mark.parametrize("values", [[1, 2, 3], ["a", "b"], ["a", "b", "c"]])
def test_the_gaps_of_an_unrelated_coarse_column_are_not_clusters(values):
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=400)
    table = pd.DataFrame(rng.normal(size=(400, 3)) + 5 * np.eye(3)[truth]).assign(
        extra=rng.choice(values, 400)
    )
    study = cr.analyze(table, methods="kmeans,ward,single")
    assert adjusted_rand_score(truth, study.labels[study.verdict.recommended]) > 0.95


def test_answers_become_weights_and_stability_is_then_measured_for_all():
    study = cr.analyze(
        cloud(80), methods="kmeans,ward", k="2-5", answers={"repeatable": 2, "no_gaps": 1}, weights="gap=3"
    )
    assert study.choice.aim.weights == {"stability": 2, "gap": 3, "widest_gap": 0.5}
    assert study.scores["stability"].between(0, 1).all()


def test_an_index_undefined_for_one_candidate_counts_for_none():
    X = cloud(60)
    study = cr.analyze(X, labels={"mine": X[:, 0] > 0}, methods="kmeans", k=3, weights="stability=1,gamma=1")
    assert dict(study.choice.weights) == {"gamma": 1}
    assert any("Stability is undefined" in note for note in notes(study.evidence, study.choice))
    with pytest.raises(cr.InputError, match="weight"):
        cr.analyze(X, labels={"mine": X[:, 0] > 0}, weights="stability=1")


def test_stability_tells_groups_from_slices():
    groups = cr.analyze(np.r_[cloud(60), cloud(60, 1) + 9], methods="ward", k=2).ranking.stability["ward-2"]
    slices = cr.analyze(cloud(120), methods="ward", k=2).ranking.stability["ward-2"]
    assert (groups.ari, *groups.jaccard) == (1, 1, 1)
    assert slices.ari < 0.7
    assert slices.jaccard.max() < 0.9


def test_a_finalist_that_dissolves_when_refitted_is_passed_over():
    study = cr.analyze(
        cloud(150) * [1.5, 1], methods="kmeans,complete", k="2-4", scale="none", aim="balanced"
    )
    dissolved = [name for name, fault in study.choice.faults.items() if fault.kind == "unstable"]
    assert dissolved
    assert (study.scores.loc[dissolved, "stability"] < 0.5).all()
    assert not set(dissolved) & set(study.verdict.finalists)


def test_only_a_number_of_clusters_that_was_asked_for_is_recommended():
    study = cr.analyze(np.r_[cloud(60), cloud(60, 1) + 9], k=4)
    assert 2 in set(study.scores["k"])
    assert set(study.scores.loc[study.verdict.finalists, "k"]) == {4}


def test_an_outlier_against_the_rest_is_never_recommended():
    study = cr.analyze(np.r_[cloud(200), [[30, 30]]], methods="single", k=2, scale="standard")
    assert study.verdict.recommended is None
    assert study.verdict.finalists == []
    assert "99%" in study.choice.faults["single-2"].reason
    with pytest.raises(cr.InputError, match="No clustering was recommended"):
        study.assign(cloud(2))


@pytest.mark.parametrize(("rows", "allowed"), [(12, True), (4, False)])
def test_a_small_distinct_group_is_allowed_or_pointed_out(rows, allowed):
    study = cr.analyze(np.r_[cloud(700), cloud(rows) / 3 + 12], methods="single", k=2, scale="standard")
    assert ("single-2" in study.verdict.finalists) == allowed
    assert any("(4 rows)" in note for note in notes(study.evidence, study.choice)) != allowed


@pytest.mark.parametrize(
    ("columns", "share", "distance"), [(2, 0.02, 10), (5, 0.05, 8), (10, 0.08, 7), (3, 0.15, 6)]
)
def test_a_detached_minority_is_recommended(columns, share, distance):
    minority = np.arange(600) < 600 * share
    X = (
        np.random.default_rng(0).normal(size=(600, columns))
        + 4
        + minority[:, None] * distance / np.sqrt(columns)
    )
    study = cr.analyze(X, methods="kmeans,ward,average")
    assert adjusted_rand_score(minority, study.labels[study.verdict.recommended]) > 0.95


@pytest.mark.parametrize("seed", range(3))
def test_the_winner_changes_exactly_at_the_weight_limits(seed):
    values = pd.DataFrame(
        np.random.default_rng(seed).normal(size=(12, 4)), list("abcdefghijkl"), list("wxyz")
    )
    weights = pd.Series([0.4, 0.3, 0.2, 0.1], values.columns)
    values = values.loc[(values @ weights).sort_values(ascending=False).index]
    result = sensitivity(values, weights, 0)

    def winner(key, factor):
        return (values @ weights.mask(weights.index == key, weights * factor)).idxmax()

    assert sum(result.wins.values()) == pytest.approx(1)
    for key, limit in result.limits.iterrows():
        assert winner(key, limit.low * 1.001) == winner(key, min(limit.high, 1e6) * 0.999) == values.index[0]
        assert limit.low == 0 or winner(key, limit.low * 0.999) == limit.below
        assert limit.high == np.inf or winner(key, limit.high * 1.001) == limit.above
