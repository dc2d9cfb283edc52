import json

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import DBSCAN, Birch
from sklearn.metrics import adjusted_rand_score

import clusterreport as cr
from clusterreport.catalog.indexes import INDEXES
from clusterreport.catalog.methods import METHODS
from clusterreport.methods import centroid
from clusterreport.methods.estimator_specs import from_spec, to_spec
from clusterreport.methods.model import Model

QUICK = {"methods": "kmeans,average", "k": "2-4"}


def blobs(sizes=(50, 40, 30), seed=0):
    truth = np.repeat(range(len(sizes)), sizes)
    points = np.random.default_rng(seed).normal(size=(len(truth), 3)) + 9 * np.eye(3)[truth]
    return pd.DataFrame(points, columns=list("abc")), truth


def test_penguins(penguins_study):
    study = penguins_study
    assert study.verdict.structure == "clear"
    assert study.verdict.recommended == study.verdict.finalists[0] == study.scores.index[0]
    assert list(study.scores.columns) == ["method", "k", *INDEXES, "overall"]
    assert list(study.labels.columns) == list(study.scores.index)
    assert len(study.labels) == 344
    assert study.labels.isna().any(axis=1).sum() == 2
    missing = study.scores.isna().stack()
    assert set(missing[missing].index) == set(study.undefined)
    sizes = study.labels[study.verdict.recommended].value_counts().sort_index()
    assert list(sizes.index) == list(range(1, len(sizes) + 1))
    assert sizes.is_monotonic_decreasing


def test_scores_are_those_of_score_on_the_prepared_features(penguins_study):
    study, keys = penguins_study, ["silhouette", "density", "dbcv", "normality"]
    labels = study.labels[study.verdict.finalists].dropna()
    expected = cr.score(study.pool.view.features, labels, indexes=keys)
    np.testing.assert_allclose(study.scores.loc[labels.columns, keys], expected)


@pytest.mark.slow
def test_results_do_not_depend_on_the_number_of_jobs():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(1100, 3)))
    one, three = (cr.analyze(table, k="2-3", methods="kmeans,pam,gmm,spectral", jobs=jobs) for jobs in (1, 3))
    pd.testing.assert_frame_equal(one.scores, three.scores, check_exact=True)
    pd.testing.assert_frame_equal(one.labels, three.labels)


def test_identical_partitions_are_merged_and_credited():
    study = cr.analyze(blobs()[0], methods="kmeans,ward,pam", k=3)
    assert list(study.scores.index) == ["kmeans-3"]
    assert study.pool.candidates["kmeans-3"].found_by == ["kmeans-3", "pam-3", "ward-3"]
    assert study.labels_of("ward-3").equals(study.labels["kmeans-3"])


def test_the_truth_is_scored_but_changes_no_ranking():
    table, truth = blobs()
    plain, told = cr.analyze(table, **QUICK), cr.analyze(table.assign(kind=truth), truth="kind", **QUICK)
    assert told.scores.loc["kind", "ari"] == 1
    assert told.verdict == plain.verdict
    pd.testing.assert_series_equal(told.scores["overall"].drop("kind"), plain.scores["overall"])


def test_tree_clusters_are_never_recommended():
    table, truth = blobs()
    study = cr.analyze(table.assign(price=truth + table["a"] / 99), target="price", **QUICK)
    trees = set(study.scores.index[study.scores["method"] == "tree"])
    assert len(trees) == 3
    assert not trees & set(study.verdict.finalists)


def test_own_labels_keep_their_names_and_noise():
    table, truth = blobs()
    mine = np.array(["x", "y", "z"], dtype=object)[truth]
    mine[:3] = None
    study = cr.analyze(table, labels={"mine": mine})
    assert list(study.scores.index) == ["mine"]
    assert list(study.labels["mine"][[0, 3, 119]]) == ["-1", "x", "z"]
    assert list(study.assign(table.iloc[[0, 119]])["cluster"]) == ["-1", "z"]
    assert list(study.assign(table.iloc[[0, 119]] + 0.01)["cluster"]) == ["x", "z"]


def test_new_rows_are_read_as_the_studys_file_was(tmp_path):
    table = blobs()[0] + 20
    table.to_csv(tmp_path / "rows.csv", sep=";", decimal=",", float_format="%.3f", index=False)
    study = cr.analyze(tmp_path / "rows.csv", decimal=",", **QUICK)
    assert list(study.assign(tmp_path / "rows.csv")["cluster"]) == list(
        study.labels[study.verdict.recommended]
    )


def test_any_scikit_learn_clusterer_can_be_a_candidate():
    table, truth = blobs()
    birch = Birch(n_clusters=3)
    study = cr.analyze(table, methods=[birch, DBSCAN(0.35), "kmeans"], k=2)
    assert set(study.scores["method"]) == {"Birch", "DBSCAN", "kmeans"}
    assert adjusted_rand_score(truth, study.labels["Birch-3"]) == 1
    assert not hasattr(birch, "labels_")
    assert from_spec(json.loads(json.dumps(to_spec(birch)))).get_params() == birch.get_params()
    with pytest.raises(cr.InputError, match="no scikit-learn clusterer"):
        from_spec({"name": "os.system"})


def test_one_failing_method_does_not_stop_the_others(monkeypatch):
    monkeypatch.delenv("CLUSTERREPORT_STRICT")
    monkeypatch.setattr(centroid, "pam", lambda task: 1 / 0)
    study = cr.analyze(blobs()[0], methods="pam,ward", k=3)
    assert study.pool.failures == {"pam": "ZeroDivisionError: division by zero"}
    assert study.verdict.recommended == "ward-3"


@pytest.mark.parametrize(
    "table",
    [
        np.repeat([[0.0, 1], [1, 5], [7, 2]], 8, axis=0),
        np.random.default_rng(0).normal(size=(5, 20)),
        np.random.default_rng(0).normal(size=(3, 2)),
        np.random.default_rng(0).normal(size=(30, 1)),
        np.random.default_rng(0).integers(2, size=(60, 4)),
    ],
)
def test_k_is_capped_for_tiny_and_repetitive_tables(table):
    study = cr.analyze(table, k="4-6")
    assert study.scores["k"].max() <= len(np.unique(table, axis=0))
    assert list(study.scores["k"]) == list(study.labels.mask(study.labels == -1).nunique())


def test_a_precomputed_matrix_gives_the_result_of_its_coordinates():
    table, _ = blobs()
    direct = cr.analyze(table, scale="none", k="2-4")
    matrix = cr.analyze(squareform(pdist(table)), metric="precomputed", k="2-4")
    assert matrix.pool.space.uses_mds
    assert matrix.verdict.recommended == direct.verdict.recommended == "kmeans-3"
    keys = ["silhouette", "centroid_fit", "normality"]
    np.testing.assert_allclose(
        *(study.scores.loc["kmeans-3", keys].astype(float) for study in (direct, matrix))
    )


@pytest.mark.parametrize("metric", ["manhattan", "cosine", "correlation", "gower"])
def test_other_metrics_run_every_method_and_assign(metric):
    table, truth = blobs()
    study = cr.analyze(table, metric=metric, k="2-4")
    assert adjusted_rand_score(truth, study.labels[study.verdict.recommended]) > 0.95
    assert adjusted_rand_score(truth, study.assign(blobs(seed=1)[0])["cluster"]) > 0.95


def test_a_large_table_keeps_a_small_cluster_and_labels_every_row():
    table, truth = blobs((12_000, 7600, 400))
    study = cr.analyze(table, sample=600, k="2-4")
    assert 600 <= len(study.pool.sample) < 650  # a rare group is topped up
    assert study.labels.notna().all(axis=None)
    assert adjusted_rand_score(truth, study.labels[study.verdict.recommended]) > 0.999


@pytest.mark.parametrize("method", [key for key in METHODS if key != "tree"])
def test_a_stored_model_assigns_as_the_study_does_and_flags_far_rows(method):
    table, truth = blobs((200, 150, 100))
    new = pd.concat([blobs(seed=1)[0], pd.DataFrame({"a": [90, None], "b": [-70, None], "c": [0, 1]})])
    if METHODS[method].needs == "categories":
        table, new = (rows.assign(d=rows.a.gt(4).map({True: "x", False: "y"})) for rows in (table, new))
        new.iloc[121, -1] = None
    study = cr.analyze(table, methods=[method], k=3, sample=150)
    assigned = study.assign(new[new.columns[::-1]])
    model = Model.from_dict(json.loads(json.dumps(study.model.to_dict())))
    if model.needs_training_rows:
        model = model.restored(table, study.labels[study.verdict.recommended])
    stored = model.assign(new)
    pd.testing.assert_frame_equal(stored.set_axis(assigned.index), assigned)
    if method != "pddp":  # its split at the mean runs through a group
        assert list(assigned["cluster"].iloc[:120]) == list(blobs()[1] + 1)
    assert assigned["far"].iloc[:120].mean() < 0.05
    assert assigned["far"].iloc[120]
    assert assigned.iloc[121].isna().all()
