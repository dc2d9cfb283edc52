"""Surveys and customer tables, from the export to the clusters and on to new rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import clusterreport as cr
from clusterreport.catalog.lazy import resolve
from clusterreport.catalog.methods import METHODS
from clusterreport.geometry.view import View
from clusterreport.methods.views import task_on
from clusterreport.options import Options
from clusterreport.preparation.dataset import load
from clusterreport.profiling.levels import rows_to_try

AGREE = np.array(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"], dtype=object)
GROUPS = np.repeat([0, 1], 60)
QUICK = {"methods": "kmeans", "k": 2}


def ratings(columns, centres=(1, 3)):
    noisy = np.random.default_rng(0).normal(np.array(centres)[GROUPS, None], 0.6, (len(GROUPS), columns))
    return noisy.round().clip(0, 4).astype(int)


def qualtrics():
    own = ["StartDate", "IPAddress", "Duration (in seconds)", "ResponseId", "LocationLatitude"]
    rows = [[*own, "Q1", "Q2", "Q3"], [*own, "Is it cheap?", "Is it fast?", "Is it safe?"]]
    rows.append([f'{{"ImportId":"{name}"}}' for name in rows[0]])
    for n, answers in enumerate(AGREE[ratings(3)]):
        rows.append(
            ["2024-03-01 10:00:00", f"192.0.2.{n}", 60 + 900 * (n % 2), f"R_{n}", n % 2 * 30, *answers]
        )
    return pd.DataFrame(rows[1:], columns=rows[0])


def tick_boxes():
    names = np.array(["Bus", "Train", "Bike", "Car", "Taxi", "Van"], dtype=object)
    is_slip = np.random.default_rng(0).random((len(GROUPS), 6)) < 0.05
    return pd.DataFrame(
        np.where((GROUPS[:, None] == np.arange(6) // 3) != is_slip, names, None), columns=names
    )


def survey_monkey():
    boxes = tick_boxes()
    rows = [["", *boxes], *([900 + n, *row] for n, row in enumerate(boxes.to_numpy()))]
    return pd.DataFrame(rows, columns=["Respondent ID", "Which do you use?", *[""] * 5])


def weighted():
    frame = pd.DataFrame(AGREE[ratings(3)]).add_prefix("q")
    return frame.assign(survey_weight=np.tile([0.4, 1.6], 60))


def split_ballot():
    is_asked = np.random.default_rng(1).random((len(GROUPS), 16)).argsort(axis=1) < 7
    return pd.DataFrame(np.where(is_asked, AGREE[ratings(16)], None)).add_prefix("q")


@pytest.mark.parametrize("export", [qualtrics, tick_boxes, survey_monkey, weighted, split_ballot])
def test_an_export_gives_its_groups_and_assigns_its_own_rows(export, tmp_path):
    export().to_csv(path := tmp_path / "survey.csv", index=False)
    study = cr.analyze(path, **QUICK)
    assert adjusted_rand_score(GROUPS, study.chosen.labels) > 0.9
    assert list(study.assign(path).cluster) == list(study.chosen.labels)


def test_weights_count_in_k_means_its_numbering_and_the_limit_on_size():
    x = np.r_[np.linspace(0, 1, 70), np.linspace(1.5, 3, 30)]
    weights = np.r_[np.full(70, 0.2), np.linspace(1, 9, 30)]
    options = {"row_weight": "w", "scale": "none", **QUICK}
    study = cr.analyze(pd.DataFrame({"x": x, "w": weights}), **options)
    labels, start = study["kmeans-2"].labels, study.pool.candidates["kmeans-2"].rule.centres
    settled = KMeans(2, init=start, n_init=1).fit(x[:, None], sample_weight=weights)
    np.testing.assert_allclose(settled.cluster_centers_, start)
    totals = pd.Series(weights).groupby(labels).sum()
    assert totals.is_monotonic_decreasing
    np.testing.assert_allclose(study.pool.candidates["kmeans-2"].estimated_sizes, 100 * totals / totals.sum())
    light = pd.DataFrame({"x": x + 50 * (x > 1), "w": np.where(x > 1, 0.1, 1)})
    assert cr.analyze(light, min_size="20%", **options).verdict.recommended is None


@pytest.mark.parametrize("key", [key for key, method in METHODS.items() if method.takes_weights])
def test_methods_that_declare_weights_follow_them(key):
    rng = np.random.default_rng(0)
    side, height = rng.integers(0, 2, (2, 240))
    frame = pd.DataFrame(rng.normal(0, 0.3, (240, 2)), columns=["x", "y"])
    # The heavy rows differ in y, and all the others in x.
    is_heavy = np.arange(240) < 60
    frame["x"] += np.where(is_heavy, 0, 8 * side - 4)
    frame["y"] += np.where(is_heavy, 6 * height - 3, 0)
    frame["kind"] = np.where(np.where(is_heavy, height, side), "a", "b")
    frame["w"] = np.where(is_heavy, 1000, 1)
    view = View.as_asked(load(frame, Options.parse({"row_weight": "w", "scale": "none"})))
    task = replace(task_on(view, [2], 0), method=key)
    fit, plain = (
        resolve(METHODS[key].function)(each)[0] for each in (task, replace(task, weights=None, shared={}))
    )
    assert adjusted_rand_score(height[is_heavy], fit.labels[is_heavy]) > 0.9
    assert repr(fit.rule) != repr(plain.rule)


def test_clusters_by_size_point_to_shares_which_give_the_mixes():
    rng = np.random.default_rng(0)
    mixes = np.array([[4, 3, 2, 1, 1], [1, 1, 2, 3, 4]])[GROUPS] * rng.lognormal(0, 0.1, (120, 5))
    spend = pd.DataFrame(mixes * rng.lognormal(3, 1.5, (120, 1))).add_prefix("P")
    plain, shares = cr.analyze(spend, **QUICK), cr.analyze(spend, rows="shares", k=2)
    assert rows_to_try(plain.pool, plain.pool.candidates["kmeans-2"]) == "shares"
    assert rows_to_try(shares.pool, shares.view.featured) is None
    assert adjusted_rand_score(GROUPS, shares.chosen.labels) == 1
    for view in {candidate.view for candidate in shares.pool.candidates.values()}:
        np.testing.assert_allclose(view.preparation.features(spend * 3), view.features, atol=1e-8)


@pytest.mark.parametrize(("others", "expected"), [((1, 3), "centred"), ((3, 1), None)])
def test_ratings_that_differ_only_in_level_point_to_centring(others, expected):
    pool = cr.analyze(np.c_[ratings(3), ratings(3, others)[:, ::-1]], **QUICK).pool
    assert rows_to_try(pool, pool.candidates["kmeans-2"]) == expected


def test_clusters_do_not_follow_the_forms_of_a_split_ballot():
    forms, blocks = np.arange(len(GROUPS))[:, None] % 3, np.arange(12) // 4
    study = cr.analyze(pd.DataFrame(ratings(12)).where(blocks != forms), methods="kmeans", k="2,6")
    assert study.choice.faults["kmeans-6"].kind == "forms"
    assert adjusted_rand_score(GROUPS, study.chosen.labels) == 1
    apart = load(pd.DataFrame(ratings(12)).where(blocks == forms), Options.parse({}))
    assert any("share no question" in note.text for note in apart.changes)
