"""A few known rows steer the clustering."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import dirichlet_multinomial, multinomial
from sklearn.datasets import make_moons
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import adjusted_rand_score

import clusterreport as cr
from clusterreport import sections
from clusterreport.errors import InputError
from clusterreport.selection import fitting
from clusterreport.selection.learned.expected_ari import RatedPartitions
from clusterreport.steering import voting

NAMES = np.array(["Ash", "Birch", "Cedar", "Elm"])


def groves(n=240, seed=0):
    groups = np.arange(n) % 4
    centres = np.array([[0, 0, 0], [12, 0, 0], [24, 0, 12], [0, 12, 12]])
    points = centres[groups] + np.random.default_rng(seed).normal(size=(n, 3))
    table = pd.DataFrame(points.round(3), index=1000 + 7 * np.arange(n), columns=["a", "b", "c"])
    return table, pd.Series(NAMES[groups], table.index)


@pytest.fixture(scope="module")
def study():
    table = groves()[0]
    return cr.analyze(table.assign(tree_id=[f"T{label}" for label in table.index]))


@pytest.fixture(scope="module")
def truth():
    return groves()[1]


def text_of(section):
    return section._repr_html_()


def test_asked_rows_cover_the_groups_and_name_the_clusters(study, truth, monkeypatch):
    monkeypatch.setattr(fitting, "search", None)  # any search would now fail
    rows = study.to_label(8)
    pd.testing.assert_frame_equal(rows, study.cases.loc[rows.index])
    assert list(rows) == ["tree_id", "a", "b", "c"] and len(rows) == 8
    mine = study.choose(known=truth[rows.index])
    assert mine.chosen.labels.tolist() == truth.tolist()
    assert mine.scores.at["known", "stability"] > 0.9
    assert (pickle.loads(pickle.dumps(mine)).chosen.labels == truth).all()
    assert study.known is None and study.chosen.name != "known"


def test_a_group_that_nobody_named_appears_whole(study, truth):
    mine = study.choose(known=truth[truth != "Elm"][:9])
    assert mine.chosen.labels.tolist() == truth.replace("Elm", "Unnamed 1").tolist()
    assert "1 group that nobody named" in text_of(sections.the_verdict(mine))
    assert "Elm" in set(truth[mine.to_label(1).index])


def test_groups_with_one_name_are_one_cluster_though_another_lies_between(study, truth):
    joined = truth.replace("Cedar", "Ash")
    assert (study.choose(known=joined[:12]).chosen.labels == joined).all()


def test_a_wrong_label_is_kept_and_pointed_out_but_spreads_to_no_other_row(study, truth):
    answers = truth[:20].copy()
    answers.iloc[0] = "Elm"
    mine = study.choose(known=answers)
    assert (mine.chosen.labels != truth).tolist() == [True] + [False] * 239
    assert mine.known.query("contradicted")[["group", "predicted"]].to_dict("index") == {
        1000: {"group": "Elm", "predicted": "Ash"}
    }
    page = text_of(sections.the_steering(mine))
    assert "Labels to check" in page and "T1000" not in page and "is 95%" in page
    assert "T1000" in text_of(sections.the_steering(mine._with(show_ids=True)))
    assert mine.assign(groves()[0])["cluster"].tolist() == mine.chosen.labels.tolist()


def test_leave_one_out_is_what_choosing_without_each_row_gives(penguins_study):
    answers = penguins_study.cases["island"].astype("str").iloc[::30].rename(None)
    checks = penguins_study.choose(known=answers).known
    literal = [penguins_study.choose(known=answers.drop(row)).chosen.labels[row] for row in answers.index]
    assert checks["predicted"].fillna("Unnamed").tolist() == [name.split()[0] for name in literal]
    assert not checks["right"].all()


def test_asking_again_gives_new_rows_and_answers_add_up(study, truth):
    first = truth[study.to_label(4).index]
    mine = study.choose(known=first, names={"Ash": "Rowan"})
    second = truth[mine.to_label(6).index].replace("Ash", "Rowan")
    both = mine.choose(known=second)
    assert len(both.known) == 10
    assert (both.chosen.labels == truth.replace("Ash", "Rowan")).all()
    assert both.choose(known={}).chosen.name == study.chosen.name
    assert both.choose("ward-3").known is None
    assert both.choose(aim="compact").chosen.labels.equals(both.chosen.labels)
    assert both.merge("Birch", "Elm").chosen.k == 3


@pytest.mark.parametrize(
    "form",
    [
        lambda answers: answers.to_dict(),
        lambda answers: answers.to_frame("known").assign(other=1),
        lambda answers: answers.rename(index="T{}".format),
        lambda answers: answers.reindex(groves()[0].index).to_numpy(),
        lambda answers: answers.mask(np.arange(12) >= 8, answers.str.lower() + " ").astype("category"),
    ],
)
def test_answers_come_in_any_form_and_spelling(study, truth, form):
    assert (study.choose(known=form(truth[:12])).chosen.labels == truth).all()


@pytest.mark.parametrize(
    ("known", "message"),
    [
        ({1000: "Ash", 1007: "ash"}, "the one group 'Ash'"),
        ({1000: "A", 1007: "a", 1014: "A."}, "the one group 'A'"),
        ({1000: None, 1007: " "}, "No row has a group"),
        ({1000: "Ash", 5: "Elm"}, "index lacks '5'"),
        ({"T1000": "Ash", "T5": "Elm"}, "no tree_id 'T5'"),
        (pd.Series(["Ash", "Elm"], [1000, 1000]), "two different groups"),
        (["Ash", "Elm"], "each of the 240 rows"),
        ({1000: "Ash", 1007: -1}, "marks noise"),
        ("a", "was clustered"),
        ("nothing", "no column 'nothing'"),
    ],
)
def test_bad_answers_get_one_message(study, known, message):
    with pytest.raises(InputError, match=message):
        study.choose(known=known)


def test_bad_requests_get_one_message(study, truth):
    with pytest.raises(InputError, match="1 to 500"):
        study.to_label(0)
    with pytest.raises(InputError, match="--known or --choose"):
        study.choose("ward-3", known=truth[:8])


def test_the_known_column_is_no_feature_even_in_prediction():
    table, truth = groves(120)
    table = table.assign(grove=truth.mask(np.arange(120) >= 100), height=(truth == "Ash") + table["a"])
    mine = cr.analyze(table, known="grove", target="height", k="2-4")
    assert {column.name: column.role for column in mine.data.columns}["grove"] == "known"
    assert (mine.chosen.labels == truth).all() and len(mine.known) == 100
    without = cr.analyze(table.drop(columns="grove"), target="height", k="2-4").choose(known=truth[:100])
    assert repr(mine.prediction) == repr(without.prediction)
    assert "grove" in mine.choose(known={}).options.ignore


@pytest.mark.parametrize("part", [slice(None), slice(12)])
def test_a_column_that_is_passed_as_a_series_is_no_feature(part):
    table, truth = groves(80)
    table["grove"] = truth
    mine = cr.analyze(table, known=table["grove"][part], methods="kmeans")
    assert list(mine.data.variables) == ["a", "b", "c"] and (mine.chosen.labels == truth).all()


def test_known_rows_outside_the_sample_count():
    table, truth = groves(1200)
    study = cr.analyze(table, sample=150)
    outside = truth.drop(truth.index[study.pool.sample])
    answers = pd.concat([outside.groupby(outside).head(3), pd.Series({outside.index[-1]: "Fir"})])
    mine = study.choose(known=answers)
    assert (mine.chosen.labels[answers.index] == answers).all()
    assert (mine.chosen.labels == truth).mean() > 0.99
    assert mine.chosen.stability()["rows"].sum() == 1200 and mine.scores.at["known", "k"] == 5
    assert "Fir" in text_of(sections.the_verdict(mine)) + text_of(sections.the_clusters(mine))


def test_the_cases_of_a_log_are_known_by_their_key():
    table, truth = groves(60)
    lines = table.loc[table.index.repeat(3)].rename_axis("tree").reset_index()
    lines["grove"] = lines["tree"].map(truth[:8]).mask(np.arange(180) % 3 > 0)
    lines[["a", "b", "c"]] += np.random.default_rng(0).normal(size=(180, 3)) / 10
    by_column = cr.analyze(lines, per="tree", known="grove")
    by_series = cr.analyze(lines.drop(columns="grove"), per="tree", known=truth[:8].rename_axis("tree"))
    assert by_column.chosen.labels.tolist() == by_series.chosen.labels.tolist() == truth.tolist()
    assert by_series.to_label(3).index.isin(truth.index[8:]).all()


def test_curved_groups_are_not_cut_by_a_line():
    points, moon = make_moons(300, noise=0.06, random_state=0)
    study = cr.analyze(points)
    rows = study.to_label(10).index
    mine = study.choose(known=pd.Series(moon[rows], rows))
    assert mine.chosen.labels.tolist() == moon.tolist() and mine.model.rule.kind == "nearest_row"


@pytest.mark.parametrize("case", ["matrix", "manhattan", "weights", "tiny", "methods"])
def test_other_kinds_of_analysis(case):
    table, truth = groves(16 if case == "tiny" else 80)
    data, options = {
        "matrix": (pd.DataFrame(cdist(table, table), table.index), {"metric": "precomputed"}),
        "manhattan": (table, {"metric": "manhattan"}),
        "weights": (table.assign(w=np.linspace(0, 3, len(table))), {"row_weight": "w"}),
        "tiny": (table, {}),
        "methods": (table, {"methods": "single", "k": 2}),
    }[case]
    study = cr.analyze(data, **options)
    mine = study.choose(known=truth[:8])
    assert (mine.chosen.labels == truth).dropna().all()
    assert len(mine.to_label(500)) == len(study.cases.index.difference(truth.index[:8]))
    assert "leave-one-out" in text_of(sections.the_steering(mine))


@pytest.mark.parametrize(("options", "k"), [({"k": 3}, 3), ({"min_size": "30%"}, 2), ({}, 4)])
def test_unnamed_groups_keep_to_k_and_min_size(options, k):
    table, truth = groves(80)
    assert cr.analyze(table, known=truth[truth < "C"][:8], **options).chosen.k == k


def test_the_order_of_the_rows_changes_nothing(study, truth):
    shuffled = cr.analyze(groves()[0].sample(frac=1, random_state=0))
    assert set(shuffled.to_label(9).index) == set(study.to_label(9).index)


def test_labels_without_groups_in_the_data_are_not_called_stable():
    rng = np.random.default_rng(0)
    mine = cr.analyze(rng.normal(size=(200, 6)), known=pd.Series(rng.choice(list("abc"), 20)))
    assert mine.scores.at["known", "stability"] < 0.6 and mine.known["right"].mean() < 0.6


def test_the_likelihood_is_that_of_a_dirichlet_multinomial():
    known = voting.Known(np.arange(6), np.array([0, 0, 0, 1, 1, 2]), 3)
    counts = np.array([[3, 1, 0], [0, 1, 1]])
    prior, totals = 0.7 * np.array([4, 3, 2]) / 9, counts.sum(axis=1)
    orders = multinomial.logpmf(counts, totals, [1 / 3] * 3) + totals * np.log(3)
    expected = dirichlet_multinomial.logpmf(counts, prior, totals) - orders
    assert voting._log_likelihoods(counts, known) == pytest.approx(expected)


def test_the_discriminant_is_that_of_scikit_learn(monkeypatch):
    monkeypatch.setattr(voting, "_FLOOR", 0)
    monkeypatch.setattr(voting, "_SHRINKAGE", 0)
    table, truth = groves()
    points, codes = (table - table.mean()).to_numpy(), pd.factorize(truth)[0]
    partitions = RatedPartitions(codes[None], np.zeros(1), np.ones((1, 1)))
    vote = voting.Voters(partitions, points, np.ones(240), None, 0).vote(
        voting.Known(np.arange(4), codes[:4], 4)
    )
    slopes = LinearDiscriminantAnalysis(solver="lsqr").fit(points, codes).coef_
    assert vote.discriminant[:, 1:] == pytest.approx(slopes, rel=0.03, abs=0.1)
    assert adjusted_rand_score(vote.codes, codes) == 1
