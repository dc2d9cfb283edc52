"""A name may suggest a role, but only the values decide; where they allow two readings, the data stays."""

import re
from dataclasses import is_dataclass

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from sklearn.metrics import adjusted_rand_score

import clusterreport as cr
from clusterreport import sections
from clusterreport.decisions import flags
from clusterreport.options import Options
from clusterreport.preparation.dataset import build
from clusterreport.reading import durations, survey_tools
from clusterreport.reading.metadata import declare
from clusterreport.values import names

N = 200
AGREE = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
MEASUREMENTS = {
    "shares": lambda rng: rng.random(N),
    "scores": lambda rng: rng.normal(0, 1, N).round(2),
    "parcels": lambda rng: rng.gamma(9, 1.4 / 9, N).round(2),
    "prices": lambda rng: rng.lognormal(4, 1, N).round(2),
    "ratings": lambda rng: rng.integers(1, 6, N),
    "counts": lambda rng: rng.poisson(3, N),
    "marks": lambda rng: rng.binomial(20, 0.5, N),
    "ages": lambda rng: rng.integers(18, 80, N),
    "waits": lambda rng: rng.exponential(30, N).round(),
    "lines": lambda rng: rng.lognormal(7, 1, N).round(),
    "earnings": lambda rng: rng.normal(rng.choice([30_000, 39_000, 48_000], N), 1000).round(),
    "salaries": lambda rng: rng.normal(40_000, 3000, N).round(-2),
    "budgets": lambda rng: rng.normal(1.6e9, 1e8, N).round(),
}


def roles(data):
    return {column.name: column.role for column in data.columns}


def words_looked_for():
    """Every word in the patterns of the modules that look at names."""
    found = set()
    for module in (names, durations, survey_tools):
        for key, value in vars(module).items():
            value = vars(value) if is_dataclass(value) and not isinstance(value, type) else value
            each = value.values() if isinstance(value, dict) else [value]
            patterns = [getattr(one, "pattern", one) for one in each if not key.startswith("__")]
            text = " ".join(pattern for pattern in patterns if isinstance(pattern, str))
            found.update(re.findall("[a-z]+", re.sub(r"\\\w|\?", "", text.lower())))
    return sorted(found)


@pytest.mark.parametrize("kind", MEASUREMENTS)
def test_a_measurement_is_clustered_as_numbers_under_any_name(kind, rng, load, saved):
    words = words_looked_for()
    assert {"id", "code", "weight", "date", "label", "duration", "ipaddress", "region"} < set(words)
    built = ["_".join(rng.choice(words, rng.integers(1, 3))) + f"_{word}" for word in rng.choice(words, 100)]
    for some in np.array_split(rng.permutation(sorted({*words, *built})), 30):
        frame = pd.DataFrame({"first": rng.normal(size=N)} | {n: MEASUREMENTS[kind](rng) for n in some})
        # Classes 1 to 5 are the same values as a rating, so under these few whole names they are classes.
        classes = [name for name in some if "class" in names.suggests(name)]
        frame = frame.drop(columns=classes if kind in ("ratings", "counts") else [])
        data = load(saved(frame.to_csv(index=False)))
        assert roles(data) == dict.fromkeys(frame, "numeric")


def test_a_few_dozen_amounts_are_no_ids(rng, load):
    frame = pd.DataFrame(rng.normal(40_000, 3000, (40, 40)).round()).add_prefix("lines ").add_suffix(" code")
    assert set(roles(load(frame)).values()) == {"numeric"}


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("customer_id", lambda rng: rng.permutation(N) + 500, "id"),
        ("customer_id", lambda rng: rng.choice(10**6, N, replace=False), "id"),
        ("customer_id", lambda rng: np.sort(rng.lognormal(12, 1, N).round()), "id"),
        ("firm_id", lambda rng: rng.permutation(np.arange(N) // 2 + 300), "ignored"),
        ("zip", lambda rng: rng.choice(rng.integers(10_000, 99_999, 15), N), "categorical"),
        ("site", lambda rng: np.arange(N) // 40 + 11, "categorical"),
        ("region", lambda rng: rng.integers(1, 8, N), "numeric"),
        ("Region", lambda rng: rng.integers(1, 4, N), "categorical"),
        ("class", lambda rng: rng.integers(1, 8, N), "truth"),
        ("response", lambda rng: rng.integers(0, 2, N), "truth"),
        ("rank", lambda rng: pd.Series(rng.integers(0, 900, N)).rank(method="min"), "ignored"),
        ("position", lambda rng: rng.integers(1, N, N), "numeric"),
        ("order date", lambda rng: rng.integers(44_000, 45_000, N), "ignored"),
        ("weight", lambda rng: (drawn := rng.gamma(9, size=N)) / drawn.mean(), "weight"),
    ],
)
def test_a_name_counts_where_the_values_agree(name, cells, role, rng, load):
    data = load(pd.DataFrame({"a": rng.normal(size=N), "b": rng.normal(size=N), name: cells(rng)}))
    assert roles(data)[name] == role
    assert any(name in each.columns and each.flag for each in data.changes) == (name != "position")


def test_groups_in_first_year_earnings_are_found(rng):
    groups = np.arange(N) % 3
    earnings = (30_000 + 9000 * groups + rng.normal(0, 900, N)).round()
    frame = pd.DataFrame({"first_year_earnings": earnings, "lines_of_code": rng.poisson(500 + 300 * groups)})
    assert adjusted_rand_score(groups, cr.analyze(frame, methods="kmeans", k=3).labels["kmeans-3"]) == 1


def battery(rng, low, high, groups=(-1, 1), items=10):
    leaning = rng.choice(groups, (400, 1)) * rng.choice([-1, 1], items)
    answers = np.rint(rng.normal((low + high) / 2 + leaning, 0.9)).clip(low, high)
    return pd.DataFrame(answers).add_prefix("q")


@pytest.mark.parametrize("top", [5, 7])
@pytest.mark.parametrize("how", ["broke off", "skipped"])
def test_a_zero_below_a_scale_is_no_answer(top, how, rng, load):
    frame = battery(rng, 1, top)
    frame.iloc[0] = top
    gaps = (rng.random((400, 1)) < 0.12) & (np.arange(10) > 5)
    gaps = rng.random(frame.shape) < 0.05 if how == "skipped" else gaps
    data = load(frame.mask(gaps, 0))
    np.testing.assert_array_equal(data.encode(), load(frame.mask(gaps)).encode())
    np.testing.assert_array_equal(data.preparation.transform(frame.mask(gaps, 0))[0], data.encode())
    assert load(frame.mask(gaps, 0), missing=[]).values.notna().all(axis=None)


def test_rows_that_broke_off_do_not_hide_groups(rng):
    frame = battery(rng, 1, 5, (-0.8, 0.8), items=15)
    frame.iloc[:, :8] = rng.integers(1, 6, (400, 8))
    frame.iloc[:80, 8:] = 0
    study = cr.analyze(frame, methods="kmeans", k=2)
    assert (study.verdict.structure, study.view.structure.rows) == ("clear", frame.iloc[:, 8].gt(0).sum())


@pytest.mark.parametrize("groups", [(0,), (-1, 1), (-2, 2), (-3, 0, 0, 1)])
def test_a_zero_on_a_scale_is_an_answer(groups, rng, load):
    counts = pd.DataFrame(rng.poisson(1.5, (400, 8)).clip(max=5))
    for frame in (battery(rng, 0, 5, groups), counts, pd.DataFrame(rng.integers(0, 6, (400, 20)))):
        assert load(frame).values.notna().all(axis=None)


@pytest.mark.parametrize(
    ("answers", "code"), [(AGREE, "-99"), (AGREE, "99"), (["Bus", "Car", "Train"], "-99"), (["Bus"], "-99")]
)
def test_a_code_among_words_is_no_answer(answers, code, rng, load):
    frame = pd.DataFrame({"a": rng.normal(size=N), "Bus": rng.choice([*answers, code], N)})
    data = load(frame)
    np.testing.assert_array_equal(data.encode(), load(frame.mask(frame == code)).encode())
    np.testing.assert_array_equal(data.preparation.transform(frame)[0], data.encode())


def test_a_99_among_names_is_a_name(rng, load):
    assert load(pd.DataFrame({"line": rng.choice(["A", "B", "99"], N)})).columns[0].missing == 0


@pytest.mark.parametrize(
    ("cells", "count"),
    [
        (["AA", "Aa", "aa"], 3),
        (["AA"] * 19 + ["Aa"], 2),
        (["AABB", "AaBb", "aabb", "Aabb"], 4),
        (["mW", "MW", "kW"], 3),
        (["C", "c", "G", "g"], 4),
        (["M", "m", "F", "f"], 2),
        (["Yes", "yes", "No", "NO"], 2),
        (["CA"] * 12 + ["ca"] + ["NY"] * 7, 2),
    ],
)
def test_letter_case_counts_where_it_has_meaning(cells, count, rng, load):
    frame = pd.DataFrame({"a": rng.normal(size=N), "kind": np.resize(cells, N)})
    data = load(frame)
    assert data.values["kind"].nunique() == count
    np.testing.assert_array_equal(data.preparation.transform(frame)[0], data.encode())


@pytest.mark.parametrize("level", ["nominal", "scale"])
def test_the_levels_that_spss_sets_unasked_say_nothing(level, rng, load, tmp_path):
    frame = pd.DataFrame(rng.integers(0, 11, (N, 2)), columns=["plain", "ends"], dtype=float)
    frame["brand"], frame["most"] = rng.integers(1, 5, N) * 1.0, rng.integers(1, 6, N) * 1.0
    brands = dict(enumerate(["Nike", "Puma", "Fila", "Asics"], 1))
    labels = {"ends": {0: "Cold", 10: "Hot"}, "brand": brands, "most": brands}
    path = tmp_path / "a.sav"
    pyreadstat.write_sav(
        frame, path, variable_value_labels=labels, variable_measure=dict.fromkeys(frame, level)
    )
    assert list(roles(load(path)).values()) == ["numeric", "ordinal", "categorical", "categorical"]


def test_page_one_tells_fifty_decisions_in_a_few_lines(rng):
    groups = np.arange(N) % 3
    frame = pd.DataFrame({"id": np.arange(N), "label": groups, "a": rng.normal(6 * groups)})
    for each in range(16):
        frame[f"empty measurement {each}"] = np.where(rng.random(N) < 0.8, np.nan, rng.normal(size=N))
        frame[f"rating number {each}"] = np.where(rng.random(N) < 0.2, 99, rng.integers(1, 6, N))
    study = cr.analyze(frame, methods="kmeans", k=3)
    assert len(study.data.changes) >= 50
    lines = sections.the_verdict(study)["cautions"].table
    text = lines.to_csv()
    assert len(lines) <= 6 and len(text) < 1500
    assert all(each.effect in text and flags([each]) in text for each in study.data.changes)
    in_full = sections.data_and_method(study)["choices"].table.to_csv()
    assert all(f"'{name}'" in in_full for each in study.data.changes for name in each.columns)


def test_the_weight_of_an_spss_file_needs_no_telling_name(rng, read):
    table = read(pd.DataFrame({"a": rng.normal(size=N), "gewicht": rng.gamma(2, size=N)}))
    declare(table.declared, "gewicht", is_weight=True)
    np.testing.assert_array_equal(build(table, Options()).weights, table.frame["gewicht"])
    assert build(table, Options(ignore="gewicht")).weights is None
