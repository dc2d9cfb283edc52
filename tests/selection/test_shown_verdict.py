"""The verdict speaks of the clusters that are shown: their borders, continua, and remainders."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from sklearn.datasets import make_circles, make_moons

import clusterreport as cr
from clusterreport import sections
from clusterreport.bundle.results import write_results
from clusterreport.profiling.trends import trends_along
from clusterreport.sections.page_one.answer import headline
from clusterreport.sections.wording.cluster_names import short_name
from clusterreport.sections.wording.structure import cluster_stability, hidden_split, reason
from clusterreport.tendency.borders import _held_out_discriminant
from clusterreport.tendency.continuum import even_curve

QUICK = {"methods": "kmeans", "k": "2-4"}
KIND = np.repeat([0, 1, 2], 70)


@pytest.fixture(scope="module")
def blobs():
    return np.array([[0, 0], [0, 9], [30, 4]])[KIND] + np.random.default_rng(0).normal(size=(210, 2))


@pytest.fixture(scope="module")
def study(blobs):
    return cr.analyze(blobs, scale="none", **QUICK)


def test_a_gap_in_one_column_makes_no_cut_through_the_others_clear():
    rng = np.random.default_rng(0)
    ratings = np.clip(np.round(3 + rng.normal(size=(400, 1)) + 0.7 * rng.normal(size=(400, 8))), 1, 5)
    age = rng.choice([22, 40], 400) + rng.normal(scale=2, size=400)
    table = pd.DataFrame(ratings).add_prefix("q").assign(age=age.round())
    study = cr.analyze(table, labels={"by_age": age > 31, "by_rating": ratings.sum(axis=1) > 24})
    assert study.choose("by_age").verdict.structure == "clear"
    cut = study.choose("by_rating")
    assert cut.verdict.structure == "weak"
    assert headline(cut.view).startswith("The data has groups, but these clusters shade into each other.")
    assert "age has two separate peaks" in reason(cut.view)


def test_the_verdict_follows_choices_edits_and_aims(study):
    assert (study.chosen.k, study.verdict.structure) == (3, "clear")
    assert study.choose("kmeans-2").verdict.structure == "clear"
    assert study.choose("kmeans-4").verdict.structure == "weak"
    assert study.evidence.confidence("kmeans-4") != "high"
    split = study.choose(names={1: "Loyal"}).split("Loyal", k=2)
    assert split.verdict.structure == "weak"
    assert reason(split.view).endswith("the border between clusters “Loyal 1” and “Loyal 2”.")
    assert split.merge("Loyal 1", "Loyal 2").verdict.structure == "clear"


def test_segments_that_slice_a_group_are_not_clear(blobs):
    assert cr.analyze(blobs[KIND < 2], aim="segments", methods="kmeans").verdict.structure == "weak"


def test_rings_are_groups_and_their_halves_are_not():
    points, ring = make_circles(500, noise=0.04, factor=0.5, random_state=0)
    halves = np.where(ring == 1, 2, points[:, 0] > 0)
    study = cr.analyze(points, labels={"rings": ring, "halves": halves})
    assert study.continuum is None
    assert [study.choose(name).verdict.structure for name in ("rings", "halves")] == ["clear", "weak"]
    assert hidden_split(study.choose("rings").view).startswith("No clear split")


def test_the_discriminant_is_that_of_the_other_rows():
    rng = np.random.default_rng(0)
    points, is_second = rng.normal(size=(30, 3)), np.arange(30) < 12
    design, target = np.c_[np.ones(30), points], is_second - is_second.mean()
    fits = [np.linalg.lstsq(np.delete(design, i, 0), np.delete(target, i), rcond=None)[0] for i in range(30)]
    np.testing.assert_allclose(_held_out_discriminant(points, is_second), (design * fits).sum(axis=1))


def test_a_hidden_split_names_its_cluster(study):
    labels = study.chosen.labels
    merged = study.merge(int(labels[0]), int(labels[70]))
    merged = merged.choose(names={int(merged.chosen.labels[0]): "Both"})
    assert hidden_split(merged.view).startswith("Cluster “Both” has a clear split inside")
    assert hidden_split(study.view).startswith("No clear split")


def trajectory(seed, n=500):
    """Twenty genes, each of which peaks at its own time."""
    rng = np.random.default_rng(seed)
    time = rng.uniform(size=n)
    levels = np.exp(-(((time[:, None] - np.linspace(0, 1, 20)) / 0.15) ** 2))
    genes = [f"gene_{letter}" for letter in "abcdefghijklmnopqrst"]
    return pd.DataFrame(levels + rng.normal(scale=0.08, size=levels.shape), columns=genes), time


@pytest.mark.parametrize(("seed", "options"), [(0, {}), (1, {"sample": 200}), (2, {"metric": "manhattan"})])
def test_a_trajectory_is_a_continuum_with_positions(seed, options):
    table, time = trajectory(seed)
    table.index += 100
    table.iloc[3] = np.nan
    study = pickle.loads(pickle.dumps(cr.analyze(table, **QUICK, **options)))
    assert study.verdict.structure == "none"
    assert headline(study.view).startswith("The data is a continuum")
    positions = study.continuum["position"]
    assert list(study.continuum) == ["position"] and positions.index.equals(table.index)
    assert (positions.min(), positions.max(), positions.isna().sum()) == (0, 1, 1)
    assert abs(spearmanr(positions, time, nan_policy="omit")[0]) > 0.99


def test_a_fork_gives_each_row_a_branch():
    rng = np.random.default_rng(0)
    arm, out = rng.integers(3, size=600), rng.uniform(size=600)
    places = out * np.exp(2j * np.pi * arm / 3)
    study = cr.analyze(np.c_[places.real, places.imag] + rng.normal(scale=0.03, size=(600, 2)), **QUICK)
    assert "a path that branches" in reason(study.view)
    shared = pd.crosstab(arm, study.continuum["branch"].to_numpy())
    assert shared.shape == (3, 3) and shared.max(axis=1).sum() > 570


def on_an_arc(rng, angles, noise=0.04):
    return np.c_[np.cos(angles), np.sin(angles)] + rng.normal(scale=noise, size=(len(angles), 2))


NO_CONTINUA = {
    "cloud": lambda rng: rng.normal(size=(500, 3)),
    "sheet": lambda rng: rng.uniform(size=(500, 2)),
    "straight line": lambda rng: rng.uniform(size=(500, 1)) + rng.normal(scale=0.01, size=(500, 3)),
    "moons": lambda _: make_moons(500, noise=0.05, random_state=0)[0],
    "close rings": lambda _: make_circles(600, noise=0.06, factor=0.6, random_state=0)[0],
    "touching groups on an arc": lambda rng: on_an_arc(rng, 0.4 * rng.integers(8, size=500), 0.09),
    "an arc with a gap": lambda rng: on_an_arc(rng, rng.uniform(0, 2, 500) + 2.4 * (np.arange(500) % 2)),
    "two arcs side by side": lambda rng: np.c_[
        on_an_arc(rng, rng.uniform(0, 4, 500)).repeat(8, axis=1) + rng.normal(scale=0.05, size=(500, 16)),
        0.1 * (np.arange(500) % 2) + rng.normal(scale=0.01, size=500),
    ],
    "few values": lambda rng: rng.integers(2, size=(200, 2)).astype(float),
}


@pytest.mark.parametrize("kind", NO_CONTINUA)
def test_what_is_no_continuum(kind):
    assert even_curve(NO_CONTINUA[kind](np.random.default_rng(0)), 0) is None


def test_a_small_group_beside_a_curve_is_still_found():
    rng = np.random.default_rng(0)
    points = np.r_[on_an_arc(rng, rng.uniform(0, 4, 800)), rng.normal(4, 0.04, (12, 2))]
    assert cr.analyze(points, **QUICK).evidence.structure.level == "clear"


@pytest.mark.parametrize("min_count", [5, 20])
def test_the_trends_are_the_means_of_enough_rows(min_count):
    table, _ = trajectory(0)
    study = cr.analyze(table, min_count=min_count, **QUICK)
    trends = trends_along(study.view.structure.continuum, study.view.clusters, 9)
    ordered = table.iloc[np.argsort(study.continuum["position"].to_numpy())][trends.columns].to_numpy()
    stretches = np.array_split(ordered, len(trends.positions))
    assert min(map(len, stretches)) >= 3 * min_count
    is_shown = ~np.isnan(trends.curves.means)
    assert is_shown.mean() > 0.95
    means = np.array([each.mean(axis=0) for each in stretches])
    np.testing.assert_allclose(trends.curves.means[is_shown], means[is_shown])


def test_a_continuum_in_the_report_and_the_bundle(tmp_path):
    study = cr.analyze(trajectory(0)[0], **QUICK)
    assert len(sections.the_clusters(study)["continuum"].figures) == 9
    write_results(study.view, tmp_path)
    labels = pd.read_csv(tmp_path / "labels.csv")
    assert list(labels)[-3:] == ["position", "confidence", "second"]
    np.testing.assert_allclose(labels["position"], study.continuum["position"].round(2))


@pytest.mark.parametrize("kind", ["background", "mixture", "ring", "tail"])
def test_remainders(blobs, kind):
    rng = np.random.default_rng(0)
    turns = np.exp(2j * np.pi * rng.uniform(size=80))
    others = {
        "background": rng.uniform([-15, -20], [40, 30], (80, 2)),
        "mixture": blobs[rng.permutation(210)[:80]] + rng.normal(scale=0.5, size=(80, 2)),
        "ring": [10, 4] + 35 * np.c_[turns.real, turns.imag] + rng.normal(size=(80, 2)),
        "tail": 40 + rng.exponential(30, (80, 2)),
    }
    study = cr.analyze(np.r_[blobs, others[kind]], labels={"mine": np.r_[KIND, [3] * 80] + 1}, scale="none")
    is_remainder = kind in ("background", "mixture")
    assert study.chosen.stability()["remainder"].tolist() == [False, False, False, is_remainder]
    assert short_name(study.view, 3).startswith("A remainder") == is_remainder
    assert cluster_stability(study.view, 3, 0.95) == ("Remainder" if is_remainder else "High")


def test_a_few_rows_in_long_parallel_groups_are_no_hairpin_curve():
    rng = np.random.default_rng(324)
    columns, groups = rng.integers(2, 6), rng.integers(2, 4)
    points = rng.normal(size=(50, columns))
    points[:, 1] = rng.uniform(-1, 1, 50) * rng.uniform(20, 50)
    points[:, 0] += rng.uniform(8, 30) * rng.integers(groups, size=50)
    study = cr.analyze(points, methods="single", k="2-3", scale="standard")
    assert study.continuum is None and study.verdict.structure != "none"
