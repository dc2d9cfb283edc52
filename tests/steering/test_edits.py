"""merge and split on a study."""

import json
import pickle
import sqlite3
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import adjusted_rand_score, silhouette_score

import clusterreport as cr
from clusterreport import sections
from clusterreport.assigning.sql.select import to_sql
from clusterreport.catalog.dialects import DIALECTS
from clusterreport.errors import InputError
from clusterreport.methods.model import Model
from clusterreport.options import Options
from clusterreport.selection import evidence, fitting
from clusterreport.steering.replay import replay_merge


@pytest.fixture(scope="module")
def edited(four):
    return four.merge(2, 4).split(1)


def scattered(frame, n=300):
    """New rows all over the table's range, and so near every border."""
    numbers = frame.select_dtypes("number")
    rows = frame.sample(n, replace=True, random_state=0).reset_index(drop=True)
    draws = np.random.default_rng(0).uniform(numbers.min(), numbers.max(), (n, numbers.shape[1]))
    return rows.assign(**dict(zip(numbers, draws.T, strict=True)))


def test_a_merge_changes_only_those_clusters(four):
    before, mine = four.chosen.labels, four.merge(4, 2)
    assert mine.chosen.labels.tolist() == before.replace({4: 2}).tolist()
    assert four.chosen.k == 4 and "edited" not in four and "edited" in mine
    assert mine.verdict == four.verdict
    pd.testing.assert_frame_equal(mine.scores.loc[four.scores.index], four.scores, check_names=False)
    expected = silhouette_score(mine.data.encode(), mine.chosen.labels.to_numpy(int))
    assert mine.scores.at["edited", "silhouette"] == pytest.approx(expected)
    assert mine.edits["silhouette"].item() == pytest.approx(
        expected - four.scores.at["kmeans-4", "silhouette"]
    )


def test_a_split_finds_the_groups_inside(four, edited, nested):
    labels, inside = edited.chosen.labels, four.chosen.labels == 1
    assert adjusted_rand_score(nested()[1][inside], labels[inside]) == 1
    assert edited.chosen.sizes.to_dict() == {1: 70, 2: 150, 3: 80, 5: 60}  # 4 is not used again
    assert edited.view.featured.styles == (0, 1, 2, 4)
    assert edited.edits["groups"].iloc[-1] == "clear"


def test_a_split_is_the_analysis_of_that_cluster(penguins_study, penguins_csv):
    inside = (penguins_study.chosen.labels == 1).fillna(False).to_numpy()
    varying = pd.read_csv(penguins_csv)[inside][list(penguins_study.data.variables)]
    alone = cr.analyze(varying.loc[:, varying.nunique() > 1])
    mine = penguins_study.split(1)
    assert adjusted_rand_score(alone.chosen.labels, mine.chosen.labels[inside]) == 1
    assert mine.edits["groups"].item() == alone.verdict.structure


def test_a_split_without_groups_says_so(four, caplog):
    mine = four.split(2, k=3)
    assert mine.chosen.k == 6 and mine.edits["groups"].item() == "none"
    assert "Cluster 2 shows no groups in it" in caplog.text
    jaccard = mine.chosen.stability()["jaccard"]
    assert jaccard[[1, 3, 4]].min() > 0.99 and jaccard[[2, 5, 6]].mean() < 0.9


def test_a_merge_is_replayed_without_repairing_the_refit(four):
    parent, rows = four.view.unnamed, np.arange(360)
    lumps = replace(
        parent, refit=lambda rows, seed: np.where(parent.labels[rows] == 2, 0, parent.labels[rows])
    )
    replayed = replay_merge(lumps, [1, 3], rows, 0)
    assert adjusted_rand_score(replayed, np.array([0, 1, 0, 1])[parent.labels]) == 1
    assert (four.merge(2, 4).chosen.stability()["jaccard"] == 1).all()


def test_names_go_through_edits(four):
    named = four.choose(names={1: "Big", 2: "East, far", 3: "North"})
    mine = named.merge("East, far", 4).split("Big").choose(names={"Big 2": "Small"}).merge("Small", "North")
    assert list(mine.chosen.sizes.index) == ["Big 1", "East, far + 4", "North + Small"]
    assert mine.options.edit == [{"merge": ["2", "4"]}, {"split": "1"}, {"merge": ["5", "3"]}]
    assert mine.choose("edited", short_form=2).chosen.labels.equals(mine.chosen.labels)
    for other in (mine.choose("kmeans-4"), mine.choose(aim="compact")):
        assert not other.options.edit and not other.options.names


def test_no_edit_repeats_a_search(four, monkeypatch):
    searched, scored = [], []
    search, score = fitting.search, evidence.score_clusterings
    four.scores, four.evidence.calibration  # noqa: B018
    monkeypatch.setattr(fitting, "search", lambda view, o: searched.append(view.space.n) or search(view, o))
    monkeypatch.setattr(
        evidence,
        "score_clusterings",
        lambda s, c, *a, **k: scored.append((s.n, len(c))) or score(s, c, *a, **k),
    )
    merged = four.merge(1, 2)
    assert len(merged.scores) and not searched
    mine = merged.split(3).choose(names={3: "Kept"}).merge(1, 4)
    assert len(mine.scores) and len(mine.chosen.stability()) and len(mine.edits) == 3
    assert four.split(3).chosen.k > 4
    assert searched == [80]
    assert {count for rows, count in scored if rows == 360} == {1}


def test_an_edited_study_pickles(edited):
    again = pickle.loads(pickle.dumps(edited))
    pd.testing.assert_frame_equal(again.merge(1, 3).chosen.stability(), edited.merge(1, 3).chosen.stability())


def check_rule(study, frame):
    """Of the largest cluster split, and the next two merged: only those change, for old rows and new."""
    first, second, third = study.chosen.sizes.index[:3]
    mine = study.merge(second, third).split(first, k=2)
    merged, parts = mine.edits["after"]
    old_names = {part: str(first) for part in parts} | {merged[0]: str(second)}

    def as_before(labels):
        return labels.astype("string").replace(old_names).fillna("").tolist()

    def merged_only(labels):
        return labels.astype("string").replace({str(third): str(second)}).fillna("").tolist()

    assert as_before(mine.chosen.labels) == merged_only(study.chosen.labels)
    new = frame if study.data.matrix is not None else scattered(frame)
    assigned = mine.assign(new)
    assert as_before(assigned["cluster"]) == merged_only(study.assign(new)["cluster"])
    assert assigned["confidence"].dropna().between(0, 1 + 1e-12).all()
    assert mine.assign(frame)["cluster"].tolist() == mine.chosen.labels.tolist()
    stored = Model.from_dict(json.loads(json.dumps(mine.model.to_dict())))
    if stored.needs_training_rows:
        stored = stored.restored(frame, mine.chosen.labels)
    pd.testing.assert_frame_equal(stored.assign(new), mine.model.assign(new))
    assert len(mine.chosen.stability()) == len(mine.ranking.clusters("edited")) == study.chosen.k
    return mine


@pytest.mark.parametrize("method", ["kmeans", "gmm", "average", "pam", "pddp", "single"])
def test_new_rows_go_to_the_other_clusters_as_before(method, nested):
    frame = nested()[0]
    mine = check_rule(cr.analyze(frame, methods=method, k=4), frame)
    if mine.model.needs_training_rows:
        return
    assert mine.chosen.portable is mine.model
    new, database = scattered(frame), sqlite3.connect(":memory:")
    new.to_sql("rows", database, index=False)
    found = pd.read_sql(to_sql(mine.model, DIALECTS["sqlite"], "rows"), database)
    database.close()
    assert found["cluster"].tolist() == mine.assign(new, portable=True)["cluster"].tolist()


def test_a_merged_mixture_adds_its_probabilities(nested):
    frame = nested()[0] + np.random.default_rng(0).normal(0, 6, (360, 3))
    study = cr.analyze(frame, methods="gmm", k=4)
    before, mine = study.chosen.memberships(), study.merge(2, 4)
    np.testing.assert_allclose(mine.chosen.memberships()[2], before[2] + before[4])
    np.testing.assert_allclose(mine.assign(frame)["p_2"], before[2] + before[4])
    np.testing.assert_allclose(mine.split(1, k=2).chosen.memberships()[[1, 5]].sum(axis=1), before[1])


@pytest.mark.parametrize("key", ["selected", "components"])
def test_a_clustering_of_another_view(key, nested):
    frame = nested()[0].join(pd.DataFrame(np.random.default_rng(1).normal(size=(360, 5))).add_prefix("x"))
    study = cr.analyze(frame, k=4)
    for name in (name for name in study if study.pool.candidates[name].view.key == key):
        mine = check_rule(study.choose(name), frame)
        assert len(mine.model.preparation.encoders) == 8 and mine.model.self_agreement > 0.95
        return
    pytest.fail("No candidate is in that view.")


@pytest.mark.parametrize(
    "options",
    [{"sample": 120}, {"row_weight": "w"}, {"metric": "gower", "methods": "pam"}, {"methods": "hdbscan"}],
    ids=["sampled", "weights", "gower", "noise"],
)
def test_any_table(options, nested):
    frame, rng = nested()[0], np.random.default_rng(2)
    if "row_weight" in options:
        frame["w"] = rng.integers(1, 4, len(frame))
    if options.get("methods") == "hdbscan":
        frame = pd.concat([frame, scattered(frame, 40)], ignore_index=True)
    study = cr.analyze(frame, **{"methods": "kmeans", "k": 4} | options)
    assert (study.chosen.labels == -1).any() == (options.get("methods") == "hdbscan")
    check_rule(study, frame)


@pytest.mark.parametrize("method", ["kmeans", "pam"])
def test_a_part_that_the_sample_lacks(method, nested):
    frame, groups = nested(sizes=(340, 60, 100, 80, 50))
    study = cr.analyze(frame, methods=method, k=4, sample=100)
    sampled = study.pool.sample[groups[study.pool.sample] == 1]
    study.data.variables["c"][sampled] -= 9  # into group 0, so that only unsampled rows are left in 1
    if method == "pam":
        with pytest.raises(InputError, match="a part would have no row among the 100"):
            study.split(1, k=2)
        return
    mine = study.split(1, k=2)
    assert mine.chosen.sizes[5] == 60 - len(sampled) and np.isnan(mine.chosen.stability().at[5, "jaccard"])
    assert mine.assign(frame[groups == 1].drop(sampled))["cluster"].eq(5).all()
    assert all(
        getattr(sections, name)(mine).blocks for name in ("the_verdict", "the_steering", "the_pictures")
    )


def test_a_matrix(nested):
    matrix = pd.DataFrame(squareform(pdist(nested()[0]))).add_prefix("row")
    mine = check_rule(cr.analyze(matrix, metric="precomputed", methods="average", k=4), matrix)
    assert mine.edits["groups"].iloc[-1] == "clear" and mine.chosen.stability()["jaccard"].min() > 0.95


def test_the_users_own_labels(nested):
    frame, groups = nested()
    frame["segment"] = np.array(["A", "A", "B", "C", "D"])[groups]
    mine = check_rule(cr.analyze(frame, labels="segment"), frame)
    assert list(mine.chosen.sizes.index) == ["A 1", "B + C", "D", "A 2"]
    assert mine.chosen.stability()["jaccard"].isna().all()


def test_a_tiny_cluster_is_refused_a_split_and_leaves_no_centre_in_a_merge(nested):
    study = cr.analyze(nested(sizes=(70, 60, 100, 80, 2))[0], methods="ward", k=5, choose="ward-5")
    with pytest.raises(InputError, match="Cluster '5' cannot be split: it has only 2 rows"):
        study.split(5)
    assert study.merge(2, 5).model.to_dict()["rule"] == {"kind": "nearest_row"}


def test_equal_rows_cannot_be_split():
    frame = pd.DataFrame(np.repeat([[0.0, 0], [5, 1], [9, 7]], 30, axis=0))
    frame.iloc[30:] += np.random.default_rng(0).normal(0, 0.3, (60, 2))
    study = cr.analyze(frame, methods="kmeans", k=3)
    with pytest.raises(InputError, match="its rows are all equal"):
        study.split(study.chosen.labels[0])


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda s: s.merge(2, 9), "no cluster '9' to edit. At this point there are '1', '2', '3' and '4'"),
        (lambda s: s.merge(2, 4).split(4), "no cluster '4'"),
        (lambda s: s.merge(2, -1), "Noise is no cluster"),
        (lambda s: s.merge(2), "two or more different"),
        (lambda s: s.choose(names={2: "B"}).merge(2, "B"), "two or more different"),
        (lambda s: s.merge([1, 2, 3, 4]), "would leave a single cluster"),
        (lambda s: s.split(1, k=1), "cannot be split into '1' parts"),
        (lambda s: s.split(4, k=11), "only 50 rows, and 55 are needed"),
    ],
)
def test_a_bad_edit_gets_one_message(four, edit, message):
    with pytest.raises(InputError, match=message):
        edit(four)


@pytest.mark.parametrize(
    "given",
    ["merge=2,4,split=1,k=3", ["merge = 2, 4", "split=1, k=3"], [{"merge": [2, 4]}, {"split": 1, "k": "3"}]],
)
def test_ways_to_write_edits(given):
    assert Options.parse({"edit": given}).edit == [{"merge": ["2", "4"]}, {"split": "1", "k": 3}]


@pytest.mark.parametrize("given", ["join=2,4", "2,4", "split=", "merge=2,4,k=3", [{"k": 2}], 7])
def test_a_misspelt_edit(given):
    with pytest.raises(InputError, match="--edit merge=2,4"):
        Options.parse({"edit": given})
