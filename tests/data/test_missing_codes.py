"""Codes such as -999: evident ones, declared ones, and real values that only look like them."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import clusterreport as cr
from clusterreport.bundle.config import read_yaml, write_config
from clusterreport.bundle.upgrade import upgrade_model
from clusterreport.cli.parser import parse
from clusterreport.options import Options
from clusterreport.phrases import listing
from clusterreport.preparation.preparation import Preparation

N = 300
COLUMNS = {
    "ratings": lambda rng: rng.integers(1, 6, N),
    "ages": lambda rng: rng.integers(18, 81, N),
    "incomes": lambda rng: rng.lognormal(10.5, 0.5, N).round(),
    "scores": lambda rng: rng.normal(0, 1, N).round(2),
    "percents": lambda rng: rng.integers(40, 99, N),
    "counts": lambda rng: rng.poisson(3, N),
    "degrees": lambda rng: rng.integers(0, 30, N),
    "prices": lambda rng: rng.choice([49, 99, 149, 199, 299, 399], N),
    "plans": lambda rng: rng.choice([9.99, 29.99], N),
    "fees": lambda rng: rng.choice([0, 10, 25], N),
    "policies": lambda rng: rng.integers(0, 8, N),
    "no middle": lambda rng: rng.choice([1, 2], N),
    "singles": lambda rng: rng.normal(20, 3, N).astype(np.float32),
}


def planted(kind, codes, rows, rng):
    values = COLUMNS[kind](rng)
    values = values if values.dtype.kind == "f" else values.astype(float)
    values[: rows * len(codes)] = codes * rows
    return pd.DataFrame({"v": values, "other": rng.normal(size=N)})


@pytest.mark.parametrize(
    ("kind", "codes", "rows"),
    [
        ("ratings", [99], 15),
        ("ratings", [99], 1),
        ("ratings", [9], 15),
        ("ratings", [8, 9], 10),
        ("ratings", [-1], 10),
        ("ratings", [-9, -8, -7], 5),
        ("ratings", [77, 88, 99], 4),
        ("no middle", [9], 15),
        ("ages", [999], 1),
        ("ages", [-1], 1),
        ("ages", [-99, 998, 999], 6),
        ("incomes", [-999], 1),
        ("incomes", [-1], 20),
        ("incomes", [9999999], 20),
        ("scores", [-999, 999], 10),
        ("scores", [-99.9], 2),
        ("singles", [-999.9], 5),
    ],
)
def test_an_evident_code_gives_what_an_empty_cell_gives(kind, codes, rows, rng, load):
    frame = planted(kind, codes, rows, rng)
    data = load(frame)
    emptied = frame.assign(v=frame.v.mask(frame.index < rows * len(codes)))
    np.testing.assert_array_equal(data.encode(), load(emptied).encode())
    assert f"'v' ({listing(map(str, codes))}," in data.changes[-1].text


@pytest.mark.parametrize(
    ("kind", "codes", "rows"),
    [
        ("percents", [99], 1),
        ("percents", [99], 60),
        ("percents", [97, 98, 99], 30),
        ("degrees", [-1], 10),
        ("degrees", [-2, -1], 3),
        ("scores", [-1], 30),
        ("counts", [9], 5),
        ("prices", [999], 30),
        ("no middle", [-2, -1], 60),
        ("ratings", [7], 15),
        ("ages", [99], 25),
        ("plans", [99.99], 100),
        ("plans", [99], 20),
        ("fees", [99], 40),
        ("fees", [199, 999], 40),
        ("policies", [9], 4),
        ("policies", [-6, -2], 20),
    ],
)
def test_a_value_among_its_neighbours_is_no_code(kind, codes, rows, rng, load):
    assert load(planted(kind, codes, rows, rng)).columns[0].missing == 0


def test_random_whole_numbers_seldom_seem_to_hold_a_code(rng, load):
    draws = [
        lambda n, s: rng.poisson(s, n),
        lambda n, s: rng.exponential(s, n),
        lambda n, s: rng.normal(s, 9, n),
    ]
    for n in (30, 300):
        frame = pd.DataFrame({f"v{i}": draws[i % 3](n, rng.uniform(1, 90)).round() for i in range(300)})
        assert sum(column.missing > 0 for column in load(frame).columns) <= 2


def test_groups_are_found_through_codes_and_new_rows_lose_them_too(rng):
    groups = np.repeat([0, 1, 2], 100)
    frame = pd.DataFrame(rng.normal(size=(N, 4)) + 30 + 8 * groups[:, None], columns=list("abcd"))
    frame.loc[::20, "a"] = -999
    study = cr.analyze(frame, methods="kmeans", k=3)
    assert adjusted_rand_score(groups, study.labels["kmeans-3"]) == 1
    stored = Preparation.from_dict(json.loads(json.dumps(study.data.preparation.to_dict())))
    new = frame[1:3].assign(a=["-999", "31.5"], b=[30, -999.0])
    expected = stored.transform(new.assign(a=[None, 31.5], b=[30, None]))[0]
    np.testing.assert_array_equal(stored.transform(new)[0], expected)


@pytest.mark.parametrize(
    ("missing", "counts"),
    [
        (None, [0, 10, 10, 0]),
        ([], [0, 0, 0, 0]),
        ("[]", [0, 0, 0, 0]),
        ("99", [0, 10, 0, 0]),
        ([-999, 99, "Refused"], [0, 10, 10, 100]),
        ({"V": []}, [0, 0, 10, 0]),
        ({"w": [], "*": [99, -999]}, [0, 10, 0, 0]),
        ({"pet": "refused"}, [0, 10, 10, 100]),
    ],
)
def test_declared_codes_replace_the_guess_and_spare_the_id(missing, counts, rng, load, tmp_path):
    frame = pd.DataFrame({"id": range(N), "v": planted("ratings", [99], 10, rng).v})
    frame = frame.assign(w=planted("ages", [-999], 10, rng).v, pet=["cat", "dog", "REFUSED"] * 100)
    assert [column.missing for column in load(frame, missing=missing).columns] == counts
    options = Options.parse({"missing": missing})
    write_config(options, tmp_path / "config.yaml")
    assert Options.parse(read_yaml(tmp_path / "config.yaml")).missing == options.missing


def test_a_declared_word_among_numbers(blobs, load):
    frame = blobs.assign(dose=["refused", "Refused", *map(str, range(100, 680, 10))])
    data = load(frame, missing="refused")
    assert (data.columns[-1].role, data.columns[-1].missing) == ("numeric", 2)
    assert any("'dose' (refused)" in each.text for each in data.decisions)
    np.testing.assert_array_equal(data.preparation.transform(frame)[0], data.encode())


def test_the_flag_repeats_and_a_misspelt_column_is_refused(blobs, load):
    given = parse(["run", "x.csv", "--missing=-999,99", "--missing", "-1"])["missing"]
    assert Options.parse({"missing": given}).missing == ["-999", "99", "-1"]
    with pytest.raises(cr.InputError, match="no column 'c'"):
        load(blobs, missing={"c": [9]})


def test_a_target_loses_its_codes(rng):
    frame = planted("ages", [-999], 30, rng).assign(more=rng.normal(size=N))
    prediction = cr.analyze(frame, target="v", methods="kmeans", k=2).prediction
    assert prediction.n_train + prediction.n_holdout == N - 30


def test_a_preparation_of_format_1_guesses_no_code_and_keeps_its_wild_range():
    encoder = {"name": "v", "fill": 3.0, "centre": 0.0, "spread": 1.0, "log_unit": None, "clipped": 1}
    stored = {"metric": "euclidean", "scale": "auto", "region_distances": None, "row_digests": []}
    stored["encoders"] = [encoder | {"wild": [[5.0, 99.0]]}]
    upgrade_model({"preparation": stored})
    preparation = Preparation.from_dict(stored)
    new = pd.DataFrame({"v": [-999, 4, 50, 99, 120, None]})
    assert preparation.keeping_wild().features(new)[:, 0].tolist() == [-999, 4, 5, 5, 26, 3]
