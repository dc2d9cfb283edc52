"""The predictive flow."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.datasets import make_circles
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import clusterreport as cr
from clusterreport.geometry.threads import computing
from clusterreport.options import Options
from clusterreport.predict import compare, predict
from clusterreport.predict.flows import Flow, Training
from clusterreport.predict.holdout import wilson
from clusterreport.predict.outcomes import NumericTarget
from clusterreport.predict.splits import cases_of, folds_of, split, standard_error
from clusterreport.preparation.dataset import build
from clusterreport.reading.table import read_table

N = 240
TRAIN, HOLDOUT = split(np.arange(N), seed=0)


def run(frame, **options):
    parsed = Options.parse({"target": "outcome", "k": "2-3"} | options)
    with computing(parsed.jobs or 1):
        return predict(read_table(frame, parsed), parsed)


@pytest.fixture(scope="module")
def opposed():
    """Two groups in which the outcome rises and falls with the same column."""
    rng = np.random.default_rng(0)
    side = rng.choice([-1, 1], N)
    frame = pd.DataFrame(rng.normal(size=(N, 3)) + side[:, None] * [6, 6, 0], columns=["a", "b", "c"])
    return frame.assign(outcome=3 * side * frame.c + rng.normal(0, 0.5, N))


@pytest.fixture(scope="module")
def linear(opposed):
    return opposed.assign(outcome=opposed.c * 2 + np.random.default_rng(1).normal(size=N))


def test_clusters_are_chosen_where_they_help(opposed):
    result = run(opposed)
    assert result.uses_clusters and result.metric == "RMSE" and result.chosen == result.flows.index[0]
    assert result.holdout.low < 0.5 < result.holdout.high < result.global_holdout.low
    assert result.difference.value == pytest.approx(result.holdout.value - result.global_holdout.value)
    assert result.difference.high < 0 and result.r_squared > 0.9
    assert set(result.flows.method) == {"global", "kmeans", "gmm", "tree"}
    assert list(result.clusters[["train_rows", "holdout_rows"]].sum()) == [180, 60]


def test_the_global_model_is_kept_where_they_do_not_and_matches_scikit_learn(linear):
    result = run(linear)
    assert not result.uses_clusters and result.difference is None
    points, y = linear[["a", "b", "c"]].to_numpy(), linear.outcome.to_numpy()

    def squared_errors(train, test):
        model = make_pipeline(StandardScaler(), RidgeCV(np.logspace(-3, 5, 9))).fit(points[train], y[train])
        return (model.predict(points[test]) - y[test]) ** 2

    assert result.holdout.value == pytest.approx(squared_errors(TRAIN, HOLDOUT).mean() ** 0.5)
    folds = [squared_errors(np.delete(TRAIN, np.s_[fold::5]), TRAIN[fold::5]) for fold in range(5)]
    assert result.flows.loss[result.chosen] == pytest.approx(np.concatenate(folds).mean() ** 0.5)


def test_classes_with_a_gap_and_one_unseen_in_training(opposed):
    classes = np.where(opposed.outcome > 0, "up", "down").astype(object)
    classes[HOLDOUT[0]], classes[TRAIN[0]] = "sideways", None
    result = run(opposed.assign(outcome=classes))
    assert result.metric == "log loss" and result.uses_clusters and result.n_train == 179
    assert result.holdout.value < result.baseline_holdout.value < np.inf
    assert 0.8 < result.accuracy.value < 1 and "no target: 1 row" in result.notes[0]


@pytest.mark.parametrize("as_classes", [False, True])
def test_holdout_rows_change_nothing_that_is_fitted(as_classes, opposed, monkeypatch):
    rng = np.random.default_rng(2)
    frame = opposed.assign(kind=rng.choice(["x", "y", "z"], N), rare=0.0)
    frame["outcome"] = (frame.outcome > 0) * 1.0 if as_classes else frame.outcome
    spoilt = frame.copy()  # enough to change roles, scales, levels and the kind of target, if it were seen
    spoilt.loc[HOLDOUT, ["a", "c", "rare", "outcome"]] = rng.lognormal(3, 2, (len(HOLDOUT), 4))
    spoilt.loc[HOLDOUT, ["b", "kind"]] = np.nan, "new"
    trainings = []

    def recorded(*arguments):
        trainings.append(Training(*arguments))
        return trainings[-1]

    def fitted(training):
        flows = [
            (each.clustering.rule.to_dict(), training.predict(flow, training.read(frame)[0]))
            for flow, each in training.flows.items()
        ]
        return pickle.dumps((training.preparation.to_dict(), flows))

    monkeypatch.setattr(compare, "Training", recorded)
    first, second = run(frame), run(spoilt)
    assert len(trainings) == 12
    assert list(map(fitted, trainings[:6])) == list(map(fitted, trainings[6:]))
    assert first.flows.equals(second.flows) and first.chosen == second.chosen
    assert first.holdout != second.holdout


def test_ids_truths_and_own_labels_are_no_predictors(linear, tmp_path):
    frame = linear.sort_values("outcome", ignore_index=True)
    hint = (frame.outcome > 0) * 1
    hint.rename("mine").to_csv(tmp_path / "labels.csv", index=False)
    leaky = run(frame.assign(n=range(N), known=hint), truth="known", labels_file=tmp_path / "labels.csv")
    pd.testing.assert_frame_equal(leaky.flows, run(frame).flows)


def test_tiny_clusters_use_the_global_model(opposed, monkeypatch):
    monkeypatch.setattr("clusterreport.predict.flows.FEWEST_ROWS_FOR_A_MODEL", N)
    assert run(opposed).flows.loss.nunique() == 1


def test_large_tables_are_sampled_and_jobs_change_nothing(opposed, monkeypatch):
    monkeypatch.setattr(compare, "MOST_TRAINING_ROWS", 100)
    one, two = run(opposed, jobs=1), run(opposed, jobs=2)
    assert one.n_train == 100 and "sample" in one.notes[0]
    assert one.flows.equals(two.flows) and one.holdout == two.holdout


def test_reasons_for_not_predicting(opposed):
    assert "about 40" in run(opposed[:20]).reason
    assert "same value" in run(opposed.assign(outcome=1)).reason
    assert "classes" in run(opposed.assign(outcome=[f"c{i}" for i in range(N)])).reason
    assert "matrix" in run(opposed, metric="precomputed").reason


@pytest.mark.parametrize("hits", [0, 17, 40])
def test_wilson_interval_matches_scipy(hits):
    assert wilson(hits, 40)[1:] == pytest.approx(binomtest(hits, 40).proportion_ci(method="wilson"), abs=1e-6)


def test_the_rows_of_one_case_stay_together(linear):
    options = Options.parse({"target": "outcome", "k": 2})
    once, table = read_table(linear[:80], options), read_table(pd.concat([linear[:80]] * 3), options)
    data = build(table, options)
    cases = cases_of(data)
    train, holdout = split(cases, seed=0)
    assert len(holdout) == 60 and not set(cases[train]) & set(cases[holdout])
    assert (pd.Series(folds_of(cases[train])).groupby(cases[train]).nunique() == 1).all()
    values = linear.outcome[:80]
    assert standard_error(np.tile(values, 3), cases) == pytest.approx(values.sem())
    single, repeated = (
        each.global_holdout for each in (predict(once, options), predict(table, options, data=data))
    )
    assert repeated.high - repeated.low == pytest.approx(single.high - single.low, rel=0.15)


def test_a_weight_is_no_predictor(linear):
    weights = np.exp(linear.outcome / 3)
    weighted = run(linear.assign(weight=weights / weights.mean()))
    assert weighted.flows.equals(run(linear).flows) and "survey weight" in " ".join(weighted.notes)


def test_the_chosen_method_is_refitted_in_the_folds_and_wins_on_rings():
    points, ring = make_circles(400, noise=0.03, factor=0.4, random_state=0)
    frame = pd.DataFrame(points, columns=["a", "b"]).assign(ring=ring)
    frame["outcome"] = (2 * ring - 1) * frame.a + np.random.default_rng(0).normal(0, 0.05, 400)
    study = cr.analyze(frame, target="outcome", labels="ring", methods="kmeans", k=2, choose="ring")
    assert "has no method to refit" in " ".join(study.prediction.notes)
    study = cr.analyze(frame, target="outcome", ignore="ring", methods="single", k=2, choose="single-2")
    result = study.prediction
    assert result.chosen == "Single linkage, 2 clusters, as in this report" and result.holdout.value < 0.07
    assert list(result.clusters[["train_rows", "holdout_rows"]].sum()) == [300, 100]


def test_any_kind_of_candidate_can_be_refitted_in_its_own_view(opposed):
    frame = opposed.assign(d=np.random.default_rng(0).normal(size=N), kind=np.resize(["x", "y", "z"], N))
    study = cr.analyze(frame, target="outcome", k=2)
    fitted = [each for each in study.pool.candidates.values() if each.kind == "fitted" and each.fitter]
    training = Training(
        read_table(frame[:180], study.options), frame.outcome.to_numpy(), NumericTarget(), study.options
    )
    for candidate in fitted:
        training.add_like(candidate)
    features, _ = training.read(frame[180:])
    views = {repr(flow.clustering.preparation) for flow in training.flows.values()}
    assert len(views) == len({each.view.key for each in fitted} | {"prepared"})
    for candidate in fitted:
        predicted, clusters = training.predict(Flow.of(candidate), features)
        assert np.isfinite(predicted).all() and len(clusters) == 60
