"""The default aim, on tables that are generated here and played no part in training."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_circles
from sklearn.metrics import adjusted_rand_score

import clusterreport as cr
from clusterreport.selection.learned.distinct_clusters import DistinctClusters
from clusterreport.selection.learned.network import trained_network


def clouds(sizes, p, distance, seed=0):
    rng = np.random.default_rng(seed)
    truth = np.repeat(np.arange(len(sizes)), sizes)
    centres = np.linalg.qr(rng.normal(size=(p, p)))[0][: len(sizes)] * distance / np.sqrt(2)
    return centres[truth] + rng.normal(size=(len(truth), p)), truth


def match(study, truth):
    return adjusted_rand_score(truth, study.chosen.labels.astype(int))


def test_agreements_of_many_clusterings_match_scikit_learn():
    rng = np.random.default_rng(0)
    labels = np.array([pd.factorize(rng.integers(k, size=50))[0] for k in (2, 2, 3, 7)])
    labels = np.vstack([labels, np.minimum(labels[3], 4)])
    expected = [[adjusted_rand_score(a, b) for b in labels] for a in labels]
    np.testing.assert_allclose(DistinctClusters(labels).agreements, expected, atol=1e-12)


def test_network_is_plain_finite_numbers():
    network = trained_network()
    assert network.hidden.shape == (len(network.inputs), len(network.outputs))
    assert all(np.isfinite(part).all() for part in (network.hidden, network.direct, 1 / network.spreads))


def test_penguins_show_their_three_species(penguins_study):
    assert penguins_study.chosen.sizes.size == 3
    assert penguins_study.scores.at[penguins_study.verdict.recommended, "ari"] > 0.9


def test_clear_groups_have_high_confidence_and_finalists_that_differ():
    X, truth = clouds([120, 80, 60, 40], 6, 8)
    study = cr.analyze(X)
    assert (match(study, truth), study.verdict.confidence) == (1, "high")
    labels = [study[name].labels for name in study.verdict.finalists]
    assert len(labels) == 4
    assert max(adjusted_rand_score(labels[0], other) for other in labels[1:]) < 0.9


def test_without_groups_the_slices_are_compact_stable_and_of_low_confidence():
    study = cr.analyze(np.random.default_rng(0).uniform(size=(400, 2)))
    assert (study.verdict.structure, study.verdict.confidence, study.choice.basis) == (
        "none",
        "low",
        "slices",
    )
    assert study.scores.at[study.verdict.recommended, "stability"] >= 0.75


def test_without_groups_the_slices_are_the_same_under_any_seed_and_sample():
    table = np.exp(np.random.default_rng(0).normal(size=(3200, 4)))
    runs = [(0, 200), (1, 200), (2, 300)]
    first, *others = (cr.analyze(table, seed=seed, sample=sample) for seed, sample in runs)
    assert first.choice.basis == "slices"
    for other in others:
        assert adjusted_rand_score(first.chosen.labels, other.chosen.labels) == 1
    assert (first.assign(table)["cluster"] == first.chosen.labels).all()


@pytest.mark.parametrize("seed", range(3))
def test_order_of_rows_and_columns_changes_nothing(seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(clouds([70, 50, 40], 4, 2.5, seed)[0].round(seed)).add_prefix("x")
    table["kind"] = rng.choice(list("abc"), len(table))
    first, second = cr.analyze(table), cr.analyze(table.iloc[rng.permutation(160), ::-1])
    assert first.verdict == second.verdict
    pd.testing.assert_frame_equal(first.scores, second.scores)
    pd.testing.assert_frame_equal(first.labels, second.labels.sort_index(), check_index_type=False)


def test_order_changes_nothing_in_a_sample_of_an_array_either():
    X, rows = clouds([300, 200], 3, 2.5)[0], np.random.default_rng(0).permutation(500)
    first, second = cr.analyze(X, sample=150), cr.analyze(X[rows, ::-1], sample=150)
    assert first.verdict == second.verdict
    np.testing.assert_array_equal(first.chosen.labels[rows], second.chosen.labels)


def test_long_groups_side_by_side():
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=450)
    X = np.c_[rng.normal(scale=10, size=450), rng.normal(scale=0.25, size=450) + 2 * truth] @ [
        [1, 1],
        [-1, 1],
    ]
    assert match(cr.analyze(X), truth) > 0.98


def test_rings():
    X, truth = make_circles(400, noise=0.04, factor=0.4, random_state=1)
    assert match(cr.analyze(X), truth) == 1


def test_groups_in_two_of_thirty_columns_are_found_and_assigned_by_those():
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=400)
    table = pd.DataFrame(rng.normal(size=(400, 30))).add_prefix("v")
    table[["v1", "v2"]] += np.array([[0, 0], [6, 0], [3, 5]])[truth]
    study = cr.analyze(table)
    assert match(study, truth) > 0.95
    assert {each.name for each in study.model.preparation.encoders} == {"v1", "v2"}
    assert (study.assign(table)["cluster"] == study.chosen.labels).mean() > 0.98


@pytest.fixture(scope="module")
def topics():
    """Twenty-four topics in four families."""
    rng = np.random.default_rng(0)
    topic = rng.integers(24, size=700)
    centres = 1.2 * rng.normal(size=(4, 64))[np.arange(24) % 4] + rng.normal(size=(24, 64))
    return centres[topic] + rng.normal(size=(700, 64)), topic


def test_k_extends_itself_and_the_families_are_a_coarser_reading(topics):
    X, topic = topics
    study = cr.analyze(X)
    assert match(study, topic) > 0.95
    assert max(adjusted_rand_score(topic % 4, study[name].labels) for name in study.verdict.finalists) == 1


def test_k_given_outright_is_kept_to(topics):
    study = cr.analyze(topics[0], k="2-10")
    assert max(len(study[name].sizes) for name in study.verdict.finalists) <= 10


def test_a_rare_group_beside_one_cloud_is_recommended():
    X = np.random.default_rng(0).normal(size=(30_000, 10))
    X[:120] += 3
    assert cr.analyze(X, sample=500).chosen.sizes.tolist() == pytest.approx([29_880, 120], abs=1)


def test_rare_groups_beside_large_ones_are_recommended_down_to_min_size():
    sizes = [15_000, 9_000, 5_500, 300, 120, 60]
    X = clouds(sizes, 8, 14)[0]
    assert cr.analyze(X, sample=500).chosen.sizes.tolist() == sizes
    assert cr.analyze(X, sample=500, min_size="0.5%").chosen.sizes.min() >= 150


@pytest.mark.parametrize("size", ["0", "-3", "2.5", "70%", "few"])
def test_a_bad_min_size_is_refused(size):
    with pytest.raises(cr.InputError, match="--min-size cannot be"):
        cr.analyze(np.eye(5), min_size=size)


def test_every_candidate_in_every_view_assigns_new_rows(penguins_study, penguins_csv):
    study, table = penguins_study, pd.read_csv(penguins_csv)
    fitted = [c for c in study.pool.candidates.values() if c.kind == "fitted"]
    assert len({candidate.view.key for candidate in fitted}) >= 3
    for candidate in {(c.view.key, c.method): c for c in fitted}.values():
        clustering = study[candidate.name]
        agrees = clustering.assign(table)["cluster"] == clustering.labels
        assert agrees[clustering.labels > 0].mean() >= clustering.model.self_agreement - 0.02


def test_a_score_does_not_depend_on_which_methods_were_asked_for():
    X = clouds([80, 60, 40], 4, 4)[0]
    scores = [cr.analyze(X, **options).choice.overall["kmeans-3"] for options in ({}, {"methods": "kmeans"})]
    assert scores[0] == pytest.approx(scores[1], abs=0.02)


def test_gaussian_aim_follows_the_bic_and_its_curve_starts_at_one_cluster():
    study = cr.analyze(clouds([100, 100, 100], 3, 5)[0] * [1, 5, 1], aim="gaussian")
    curve, mixture = study.view.over_k["bic"]["gmm"], study.pool.mixtures[study.verdict.recommended]
    assert curve.index[0] == 1
    assert (curve.idxmin(), curve.min()) == (3, mixture["bic"])
    assert study.choice.overall.iloc[0] == pytest.approx(curve[1] - curve[3])


def test_an_unrelated_category_does_not_decide_the_gaussian_aim():
    points, truth = clouds([100, 100, 100], 3, 7)
    table = pd.DataFrame(points).assign(shop=np.random.default_rng(1).choice(list("abcd"), 300))
    assert match(cr.analyze(table, aim="gaussian"), truth) > 0.9
    assert cr.analyze(table, aim="gaussian", describe="shop", methods="gmm").choice.basis == "bic"


def test_segments_are_three_to_eight_stable_ones_that_do_not_restate_a_column():
    rng = np.random.default_rng(0)
    table = (
        pd.DataFrame(clouds([300, 200], 5, 5)[0]).add_prefix("x").assign(region=rng.choice(list("nes"), 500))
    )
    study = cr.analyze(table, aim="segments")
    sizes = study.chosen.sizes
    assert 3 <= len(sizes) <= 8 and sizes.min() >= 25
    assert adjusted_rand_score(table["region"], study.chosen.labels) < 0.8
