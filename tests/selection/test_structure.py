import re

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_circles

import clusterreport as cr
from clusterreport.methods.sampling import sampled
from clusterreport.options import Options
from clusterreport.preparation.dataset import load
from clusterreport.tendency.null_model import Copula
from clusterreport.tendency.structure import Structure, structure_of
from clusterreport.tendency.structure_input import assess_structure


def structure(table, seed=0, **options):
    asked = Options(**options)
    view, cases, _ = sampled(load(table, asked), asked)
    return assess_structure(view, cases, seed)


def level(table):
    return structure(table).level


def correlated(rng, n=300, p=4):
    return 0.75 * rng.normal(size=(n, 1)) + 0.65 * rng.normal(size=(n, p))


def twelfths(rng, chances):
    months = np.where(rng.uniform(size=len(chances)) < 0.8, 12, rng.integers(6, 12, len(chances)))
    return np.c_[rng.binomial(months, chances) / months, rng.normal(size=len(chances))]


def near_copies(rng, rows, times):
    return rows.repeat(times, axis=0) + rng.normal(scale=0.03, size=(len(rows) * times, rows.shape[1]))


def two_classes(rng, items, flipped=0.1):
    return (rng.uniform(size=(300, items)) < flipped) ^ (rng.uniform(size=(300, 1)) < 0.5)


STRUCTURELESS = {
    "uniform": lambda rng: rng.uniform(size=(300, 3)),
    "Gaussian": correlated,
    "log-normal": lambda rng: np.exp(correlated(rng)),
    "rounded": lambda rng: np.round(2 * correlated(rng)),
    "ratings": lambda rng: np.clip(np.round(3 + 1.3 * correlated(rng)), 1, 5),
    "zeros": lambda rng: rng.normal(50, 5, (300, 3)) * (rng.uniform(size=(300, 3)) < 0.6),
    "digit preference": lambda rng: np.where(
        rng.uniform(size=(600, 2)) < 0.5, *((x := rng.normal(50, 12, (600, 2))).round(-1), x.round())
    ),
    "categories": lambda rng: pd.DataFrame(
        {"x": rng.normal(size=300), "a": rng.choice(list("pq"), 300), "b": rng.choice(list("rst"), 300)}
    ),
    "wide": lambda rng: rng.normal(size=(60, 200)),
    "repeated rows": lambda rng: correlated(rng, 60, 3).round(2).repeat(10, axis=0),
    "a stacked table": lambda rng: np.tile((50 + 10 * correlated(rng, 200, 2)).round(), (8, 1)),
    "near-copies": lambda rng: near_copies(rng, correlated(rng, 80), 8),
    "twelfths": lambda rng: twelfths(rng, rng.beta(1, 4, 600)),
    "floors and ceilings": lambda rng: np.clip(correlated(rng), -0.6, 0.8),
    "coin flips": lambda rng: rng.integers(2, size=(300, 6)),
    "heavy tails": lambda rng: rng.normal(size=(300, 3)) / np.sqrt(rng.chisquare(3, (300, 1))),
    "outliers": lambda rng: np.r_[rng.normal(size=(300, 6)), rng.normal(scale=10, size=(4, 6))],
}


@pytest.mark.parametrize("kind", STRUCTURELESS)
def test_tables_without_groups(kind):
    levels = [level(STRUCTURELESS[kind](np.random.default_rng(seed))) for seed in range(4)]
    assert "clear" not in levels
    assert levels.count("none") >= 3


def test_geyser_and_rings_are_clear(geyser_csv):
    assert level(pd.read_csv(geyser_csv)[["waiting", "duration"]]) == "clear"
    assert level(make_circles(400, noise=0.05, factor=0.5, random_state=0)[0]) == "clear"


def test_groups_that_no_single_column_shows_are_clear():
    rng = np.random.default_rng(0)
    assert level(rng.normal(size=(300, 12)) + 1.6 * rng.integers(2, size=(300, 1))) == "clear"


def test_latent_classes_in_categories_are_found():
    rng = np.random.default_rng(0)
    answers = rng.integers(3, size=(3, 12))[rng.integers(3, size=400)]
    answers = np.where(rng.uniform(size=answers.shape) < 0.15, rng.integers(3, size=answers.shape), answers)
    assert level(pd.DataFrame(np.array(list("xyz"))[answers])) == "clear"


@pytest.mark.parametrize("seed", range(2))
def test_groups_apart_in_one_of_five_columns(seed):
    X = np.random.default_rng(seed).normal(size=(300, 5))
    X[:150, 2] += 6
    study = cr.analyze(X, methods="kmeans,gmm", k="2-4")
    assert study.verdict.structure == "clear"
    assert any("The column x3 has two" in test.finding for test in structure(X).tests)
    assert pd.crosstab(np.arange(300) < 150, study.labels[study.verdict.recommended]).max(axis=1).min() > 145


def test_null_draws_keep_each_columns_values_and_the_correlations():
    rng = np.random.default_rng(0)
    table = np.c_[correlated(rng, 1000, 3).round(), rng.exponential(size=1000)]
    table[:, 1] = table[:, 1] > 0
    draw = np.take_along_axis(table, Copula.fit(table, rng).draw(rng), axis=0)
    np.testing.assert_array_equal(np.sort(draw, axis=0), np.sort(table, axis=0))
    np.testing.assert_allclose(np.corrcoef(draw.T), np.corrcoef(table.T), atol=0.05)
    assert (draw != table).mean() > 0.5


def test_repeated_rows_get_the_verdict_of_the_distinct_rows():
    rng = np.random.default_rng(0)
    for shift, expected in [(0, "none"), (6, "clear")]:
        rows = rng.normal(size=(150, 3)) + shift * rng.integers(2, size=(150, 1))
        found = structure(rows.repeat(rng.integers(1, 30, 150), axis=0))
        assert (found.level, found.rows) == (expected, 150)
    assert "only 12 cases" in structure(rows[:12].repeat(20, axis=0)).reason


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_a_named_entity_counts_once(metric):
    rng = np.random.default_rng(0)
    panel = pd.DataFrame(near_copies(rng, correlated(rng, 30), 20)).add_prefix("v")
    found = structure(panel.assign(patient_id=np.arange(600) // 20 + 100), metric=metric)
    assert (found.level, found.rows) == ("none", 30)


def test_near_copies_hide_no_groups_and_large_clumps_are_left_open():
    rng = np.random.default_rng(0)
    found = structure(near_copies(rng, rng.normal(size=(120, 3)) + 6 * rng.integers(2, size=(120, 1)), 6))
    assert found.level == "clear"
    assert "near-copies" in found.reason
    found = structure(near_copies(rng, rng.normal(size=(40, 5)), 18))
    assert found.level == "weak"
    assert "either small groups or repeated cases" in found.reason
    assert level(near_copies(rng, rng.normal(size=(12, 5)), 25)) == "clear"


def test_a_gap_wider_than_the_steps_is_clear():
    rng = np.random.default_rng(0)
    assert level(twelfths(rng, rng.choice([0.15, 0.85], 600))) == "clear"


@pytest.mark.parametrize(("items", "flipped"), [(6, 0.1), (12, 0.2), (20, 0.0)])
def test_two_classes_on_yes_no_items_are_clear(items, flipped):
    found = structure(two_classes(np.random.default_rng(0), items, flipped))
    assert (found.level, found.rows) == ("clear", 300)


def test_items_that_go_together_may_be_classes_or_a_continuum():
    found = structure(correlated(np.random.default_rng(0), 400, 12) > 0)
    assert found.level == "weak"
    assert "either in classes or along a continuum" in found.reason


def test_no_small_groups_stand_apart_among_coin_flips():
    study = cr.analyze(np.random.default_rng(0).integers(2, size=(500, 6)), methods="single", k="8-10")
    assert study.evidence.eligibility.small_groups == []


def test_a_small_group_is_seen_in_all_rows():
    points = np.random.default_rng(0).normal(size=(200_000, 5))
    points[:50, 1] += 10
    found = structure_of(points, np.ones(5, dtype=bool), list("abcde"), 0)
    assert found.level == "clear"
    assert found.reason == "A group of 50 rows lies far from all the others in the column b."


def test_a_few_rows_apart_from_a_heap_of_zeros():
    rng = np.random.default_rng(0)
    table = np.c_[rng.normal(size=(400, 2)), np.zeros((400, 2))]
    table[:16, 2:] = np.c_[rng.normal(9000, 300, 16), rng.integers(7, 10, 16)]
    assert level(table) == "clear"
    assert level(table[:, :3]) == "weak"


def test_long_parallel_groups_are_clear():
    rng = np.random.default_rng(0)
    bands = rng.normal(size=(450, 4)) * [10, 0.25, 3, 1] + [0, 2, 0, 0] * rng.integers(3, size=(450, 1))
    assert level(bands @ np.linalg.qr(rng.normal(size=(4, 4)))[0]) == "clear"


def test_independent_categories_with_many_levels_are_no_groups():
    codes = np.random.default_rng(0).integers(30, size=(300, 40))
    assert level(pd.DataFrame(np.char.add("c", codes.astype(str)))) == "none"


def test_two_groups_in_a_wide_table():
    rng = np.random.default_rng(0)
    assert level(rng.normal(size=(80, 300)) + 0.7 * rng.integers(2, size=(80, 1))) == "clear"


@pytest.mark.parametrize("shape", [(20, 1), (40, 3), (300, 2), (25, 90)])
@pytest.mark.parametrize("is_numeric", [True, False])
def test_any_subset_of_rows_gets_a_verdict(shape, is_numeric):
    one_odd_row = np.r_[np.ones((1, shape[1])), np.zeros((shape[0] - 1, shape[1]))]
    for table in (np.zeros(shape), one_odd_row, np.where(one_odd_row, 1.0, np.nan)):
        names = [f"x{j}" for j in range(shape[1])]
        assert structure_of(table, np.full(shape[1], is_numeric), names, 0).level == "none"


def test_fifteen_groups_of_forty_rows_are_not_taken_for_repeated_cases():
    rng = np.random.default_rng(0)
    turns = np.exp(2j * np.pi * np.arange(7) / 7)
    centres = np.r_[0, 6 * turns, 18 * turns].repeat(40)
    assert level(np.c_[centres.real, centres.imag] + rng.normal(size=(600, 2))) == "clear"


@pytest.mark.parametrize(
    ("groups", "size", "expected"),
    [(100, 25, "clear"), (200, 25, "clear"), (1000, 25, "clear"), (200, 200, "clear"), (2000, 8, "none")],
)
def test_the_size_of_many_groups_counts_in_the_table_and_not_in_the_sample(groups, size, expected):
    rng = np.random.default_rng(0)
    points = rng.normal(scale=10, size=(groups, 6)).repeat(size, axis=0) + rng.normal(size=(groups * size, 6))
    found = structure_of(points, np.ones(6, dtype=bool), None, 0)
    assert found.level == expected
    if expected != "none":
        assert int(re.search(r"\d[\d,]*", found.reason)[0].replace(",", "")) == pytest.approx(groups, rel=0.1)


@pytest.mark.parametrize(("second", "level"), [("none", "none"), ("weak", "weak"), ("clear", "weak")])
def test_a_weak_sign_in_a_large_table_must_show_in_other_rows_too(monkeypatch, second, level):
    samples = []

    def on_sample(features, sample, *_):
        samples.append(set(sample[:, 0]))
        return Structure("weak" if len(samples) == 1 else second, "", [], 0, 0)

    monkeypatch.setattr("clusterreport.tendency.structure._on_sample", on_sample)
    assert structure_of(np.arange(5000.0)[:, None], np.array([True]), None, 0).level == level
    assert [len(each) for each in samples] == [3000, 2000] and samples[0].isdisjoint(samples[1])
