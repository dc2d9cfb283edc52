"""The stand-in, short forms and soft assignment."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.datasets import make_circles, make_moons

import clusterreport as cr
from clusterreport import sections
from clusterreport.assigning import stand_in
from clusterreport.assigning.short_form import forward_selection
from clusterreport.methods.model import Model


def with_own_labels(points, labels, **options):
    study = cr.analyze(points, labels={"mine": labels}, **options)
    return study.choose("mine")


def rings_and_a_rare_group(seed):
    points, labels = make_circles(600, noise=0.04, factor=0.5, random_state=seed)
    rare = np.random.default_rng(seed).normal([1.4, 0], 0.03, (10, 2))
    return np.vstack([points, rare]), np.r_[labels, [2] * 10] + 1


def test_a_stored_stand_in_follows_rings_and_a_rare_group():
    chosen = with_own_labels(*rings_and_a_rare_group(0)).chosen
    stored = json.loads(json.dumps(chosen.portable.to_dict()))
    assert chosen.model.needs_training_rows and not stored["needs_data"] and stored["fitted_rows"] is None
    points, labels = rings_and_a_rare_group(1)
    assigned = Model.from_dict(stored).assign(pd.DataFrame([*points, [9, 9]], columns=["x1", "x2"]))
    assert list(assigned["cluster"][:-1]) == list(labels)
    assert assigned["far"].iloc[-1] and assigned["far"].mean() < 0.02
    assert chosen.portable.held_out_agreement > 0.99


def test_agreement_is_measured_on_rows_that_took_no_part():
    rng = np.random.default_rng(0)
    chosen = with_own_labels(rng.normal(size=(100, 200)), rng.integers(2, size=100)).chosen
    assert chosen.portable.self_agreement > 0.85
    assert max(chosen.portable.held_out_agreement, *(each.agreement for each in chosen.short_forms)) < 0.68


@pytest.mark.parametrize("seed", range(5))
def test_every_landmark_stands_for_five_rows_of_one_cluster(seed):
    rng = np.random.default_rng(seed)
    sizes = np.array([5, 9, 14, 300])
    classes = rng.permutation(np.repeat(range(4), sizes))
    cells = stand_in._cells(rng.standard_cauchy((len(classes), 3)).round(seed), classes, sizes, 5)
    assert np.bincount(cells).min() >= 5
    assert pd.Series(classes).groupby(cells).nunique().max() == 1


def test_a_tiny_cluster_has_no_part_in_a_stand_in():
    points, labels = make_moons(200, noise=0.05, random_state=0)
    chosen = with_own_labels(np.vstack([points, [[500, 500]]]), np.r_[labels, 2], scale="none").chosen
    rule = chosen.portable.rule
    assert list(rule.codes) == [0, 1] and np.abs(rule.centre).max() < 1
    assert np.abs(rule.centre - points.mean(axis=0)).max() > 1e-4  # or the overall mean would give it away
    assert chosen.assign(np.array([[500, 500.0]]), portable=True)["far"].all()


@pytest.mark.parametrize("k", [1, 2, 3])
def test_the_weights_minimise_the_penalised_loss(k):
    rng = np.random.default_rng(0)
    points, penalties = rng.normal(size=(300, 4)), np.array([0.5, 2, 20, 50])
    classes = (points[:, :k] + rng.normal(size=(300, k))).argmax(axis=1)
    weights, terms = stand_in._logistic(points, classes, penalties), np.c_[np.ones(300), points]
    errors = softmax(terms @ weights, axis=1) - np.eye(k)[classes]
    np.testing.assert_allclose(terms.T @ errors + np.r_[0, penalties][:, None] * weights, 0, atol=1)


def test_each_next_column_adds_something_new():
    rng = np.random.default_rng(0)
    a, b, noise = rng.normal(size=(3, 500))
    codes = (a > 0) + 2 * (np.abs(b) > 0.7)
    features = np.c_[noise, a, a + 0.05 * noise[::-1], b]
    assert set(forward_selection(features, np.arange(4), codes, 2)) in ({1, 3}, {2, 3})


def test_a_short_form_needs_only_its_columns_and_the_report_gives_its_figure(study, customers):
    short = study.choose("kmeans-3", short_form=2)
    form = next(each for each in short.chosen.short_forms if len(each.columns) == 2)
    new = customers(400, seed=2)
    assigned = short.assign(new[form.columns], portable=True)["cluster"]
    assert (assigned == short.assign(new)["cluster"]).mean() == pytest.approx(form.agreement, abs=0.06)
    shown = sections.data_and_method(short)["new_rows"].table
    assert shown.loc["2", "Agreement"] == form.agreement == short.chosen.portable.held_out_agreement
    ample = short.choose(short_form=6).chosen
    assert ample.portable is ample.model


def test_a_matrix_has_no_portable_rule():
    points = np.random.default_rng(0).normal(size=(30, 2))
    study = cr.analyze(cdist(points, points), metric="precomputed", methods="pam", k=2).choose("pam-2")
    with pytest.raises(cr.InputError, match="no columns for a portable rule or for SQL"):
        study.assign(cdist(points, points), portable=True)
    with pytest.raises(cr.InputError, match="--short-form"):
        study.choose(short_form=2)


def test_confidence_and_second_follow_the_distances_to_centroids(study, customers):
    kmeans, new = study["kmeans-3"], customers(50, seed=3)
    squares = cdist(kmeans.model.preparation.features(new), kmeans.model.rule.centres, "sqeuclidean")
    assigned, (nearest, second, _) = kmeans.assign(new), np.sort(squares).T
    assert list(assigned) == ["cluster", "far", "confidence", "second"]
    np.testing.assert_array_equal(assigned[["cluster", "second"]], squares.argsort()[:, :2] + 1)
    np.testing.assert_allclose(assigned["confidence"], second / (nearest + second))


def test_a_mixture_gives_its_probabilities(study, customers):
    name = next(name for name in study if study.pool.candidates[name].method == "gmm")
    mixture = study.choose(name, names={1: "Loyal"}).chosen
    assigned = mixture.assign(customers())
    chances = assigned[["p_Loyal", "p_2", "p_3"]]
    np.testing.assert_allclose(chances, mixture.memberships())
    np.testing.assert_allclose(assigned["confidence"], chances.max(axis=1))


def test_a_row_that_was_noise_is_noise_again_or_far():
    rng = np.random.default_rng(0)
    points = np.vstack([rng.normal(0, 1, (150, 2)), rng.normal(9, 1, (150, 2)), rng.uniform(-6, 15, (60, 2))])
    gaps = cdist(points, [[0, 0], [9, 9]])
    labels = np.where(gaps.min(axis=1) < 3, gaps.argmin(axis=1) + 1, -1)
    chosen = with_own_labels(points, labels).chosen
    assert list(chosen.assign(points)["far"]) == list(labels == -1)
    portable = chosen.assign(points, portable=True)
    assert ((portable["cluster"] == -1) | portable["far"])[labels == -1].mean() > 0.9
    as_in_format_1 = replace(chosen.model, noise_is_far=False)
    assert not as_in_format_1.assign(pd.DataFrame(points, columns=["x1", "x2"]))["far"][labels == -1].all()
