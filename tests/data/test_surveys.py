import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from clusterreport.errors import InputError
from clusterreport.preparation.preparation import Preparation


def roles(data):
    return {column.name: column.role for column in data.columns}


def stored(preparation):
    return Preparation.from_dict(json.loads(json.dumps(preparation.public().to_dict())))


@pytest.fixture
def ratings(rng):
    return pd.DataFrame(rng.integers(1, 6, (100, 6))).add_prefix("q")


@pytest.mark.parametrize("ticks", [("Bus", "Train"), ("x", "x"), (1, 1), (1, 2), ("By bus", "Rail")])
def test_a_label_or_a_blank_is_yes_or_no(load, saved, rng, ticks):
    ticked = rng.random((60, 2)) < 0.3
    frame = pd.DataFrame(np.where(ticked, np.array(ticks, dtype=object), None), columns=["Bus", "Train"])
    frame["x"], frame["wave"] = rng.normal(size=60), [None, *["Spring"] * 59]
    data = load(saved(frame.to_csv(index=False)))
    assert list(data.variables) == ["Bus", "Train", "x"]
    np.testing.assert_array_equal(data.encode()[:, :2], ticked)
    np.testing.assert_array_equal(stored(data.preparation).features(frame), data.encode())
    new = pd.DataFrame({"Bus": [np.nan, np.nan], "Train": [0, 1], "x": 0.0})
    assert data.preparation.features(new)[:, :2].tolist() == [[0, 0], [0, 1]]


def test_a_split_ballot_keeps_its_rows_and_questions(load, rng):
    frame = pd.DataFrame(rng.choice([1, 4, 5], (200, 20))).add_prefix("q")
    frame = frame.where(rng.random(frame.shape).argsort(axis=1) < 7)
    frame.iloc[0, :] = [3, *[np.nan] * 19]
    for options in ({}, {"numeric": "*"}):
        data = load(frame, **options)
        assert (len(data.variables), list(data.rows)) == (20, list(range(1, 200)))
        assert np.abs(data.encode()[frame[1:].isna()]).max() < 1e-9
        assert list(stored(data.preparation).transform(frame)[1]) == list(data.rows)


def test_a_few_forms_are_clustered_on_the_questions_that_all_have(load, rng):
    frame = pd.DataFrame(rng.integers(1, 6, (200, 12)), dtype=float).add_prefix("q")
    frame.iloc[:100, 4:8] = frame.iloc[100:, 8:] = np.nan
    assert list(load(frame).variables) == ["q0", "q1", "q2", "q3"]


@pytest.mark.parametrize(
    ("name", "mean", "is_weight"),
    [
        ("survey_weight", 900, True),
        ("PSPWGHT", 1, True),
        ("weight", 1.05, True),
        ("weight", 1.4, False),
        ("rim_weight", 9, False),
        ("wt_final", 1, True),
        ("weight", 70, False),
        ("sample weight", 12, False),
        ("shell weight", 1, False),
    ],
)
def test_an_evident_weight_is_never_clustered(load, rng, ratings, name, mean, is_weight):
    ratings[name] = rng.uniform(0.5, 1.5, 100) * mean
    data = load(ratings)
    assert roles(data)[name] == ("weight" if is_weight else "numeric")
    assert (name in data.values, data.weights is None) == (not is_weight, not is_weight)
    assert load(ratings, numeric=name).weights is None
    assert load(ratings, ignore=name).weights is None


def test_of_several_weights_none_is_clustered_or_guessed(load, rng, ratings):
    ratings[["dweight", "pspwght"]] = rng.uniform(0.5, 1.5, (100, 2))
    data = load(ratings)
    assert (len(data.variables), data.weights) == (6, None)
    assert any("No weights were used" in note.text for note in data.changes)
    data = load(ratings, row_weight="dweight")
    assert len(data.variables) == 6
    np.testing.assert_array_equal(data.weights, ratings["dweight"])


def test_whole_weights_scale_as_repeated_rows_do(load, rng, blobs):
    counts = rng.integers(0, 4, 60)
    data = load(blobs.assign(n=counts), row_weight="n", scale="standard")
    np.testing.assert_array_equal(data.rows, np.flatnonzero(counts))
    repeated, n = blobs.loc[blobs.index.repeat(counts)], len(data.rows)
    expected = (blobs - repeated.mean()) / (repeated.std(ddof=0) * np.sqrt(n / (n - 1)))
    np.testing.assert_allclose(data.encode(), expected[counts > 0])
    assert any("with a weight of 0" in note.text for note in data.changes)


@pytest.mark.parametrize(("cell", "fault"), [(-1, "negative"), (None, "missing"), ("heavy", "not a number")])
@pytest.mark.parametrize("options", [{}, {"row_weight": "survey_weight"}])
def test_a_bad_weight_gets_one_message(load, saved, ratings, cell, fault, options):
    ratings["survey_weight"] = [1.5, 0.5, cell, *[1.0] * 97]
    with pytest.raises(InputError, match=rf"'survey_weight' is {fault} in 1 row \(first in line 4\)"):
        load(saved(ratings.to_csv(index=False)), **options)


def test_ordinary_columns_that_use_leaves_out_describe(load, rng, ratings):
    frame = ratings.assign(
        customer_id=rng.permutation(100),
        age=rng.integers(18, 80, 100),
        town=["Tiny"] + ["North", "South", "East"] * 33,
        mood=rng.choice(["Poor", "Fair", "Good"], 100),
        comment=[f"remark {n}" for n in range(100)],
        phone=rng.integers(10**9, 10**10, 100),
        joined=pd.date_range("2020-01-01", periods=100),
        secret=rng.normal(size=100),
    )
    data = load(frame, use="q*", ignore="secret")
    assert list(data.values) == [*ratings, "age", "town", "mood"]
    assert (list(data.variables), list(data.scales)) == (list(ratings), ["mood"])
    assert list(load(frame, use="q*", describe="age").values) == [*ratings, "age"]
    assert list(load(frame, use="q*", describe="[]").values) == list(ratings)
    data = load(frame, describe="q*,age,comment")
    assert {roles(data)[name] for name in [*ratings, "age"]} == {"describe"}
    assert "comment" not in data.values
    with pytest.raises(InputError, match="both --use and --describe"):
        load(frame, use="age", describe="age")


@pytest.mark.parametrize("metric", ["euclidean", "gower"])
def test_shares_are_of_each_rows_total(load, read, rng, metric):
    frame = pd.DataFrame(rng.gamma(2, size=(50, 4)), columns=list("abcd"))
    frame.iloc[0] = 0
    shares = frame.div(frame.sum(axis=1), axis=0)[1:]
    data = load(frame, rows="shares", metric=metric)
    np.testing.assert_allclose(data.encode(), load(shares, metric=metric).encode(), atol=1e-9)
    pd.testing.assert_frame_equal(data.values, frame[1:].reset_index(drop=True))
    restored = stored(data.preparation).restored(read(frame).frame, data.rows)
    np.testing.assert_allclose(restored.transform(frame * 7)[0], data.encode(), atol=1e-9)
    some = replace(data.preparation, encoders=data.preparation.encoders[1:3])
    np.testing.assert_array_equal(some.transform(frame)[0], data.encode()[:, 1:3])
    with pytest.raises(InputError, match="negative in 'a'"):
        load(frame.assign(a=frame["a"] - 1), rows="shares")


def test_ratings_are_centred_on_each_rows_own_mean(load, rng, ratings):
    ratings = ratings.mask(rng.random(ratings.shape) < 0.05)
    frame = ratings.assign(age=rng.integers(18, 80, 100))
    data = load(frame, rows="centred")
    expected = ratings.sub(ratings.mean(axis=1), axis=0).assign(age=frame["age"])
    np.testing.assert_allclose(pd.DataFrame(data.variables), expected, atol=1e-12)
    np.testing.assert_array_equal(stored(data.preparation).features(frame), data.encode())


def test_answers_are_not_taken_for_a_header(read, saved):
    rows = ["7,Bus,Train,Bike", "8,,Train,", "id,Bus,Train,Bike", "9,Bus,,Bike", "5,Bus,Train,Bike"]
    assert list(read(saved("\n".join(["id,Bus,Train,Bike", *rows]))).frame["id"]) == [7, 8, 9, 5]
    rows = ["Strongly agree,Don't know,7 - Excellent", *["2,3,4", "3,4,2", "4,2,3"] * 5]
    frame = read(saved("\n".join(["a,b,c", *rows]))).frame
    assert (list(frame), len(frame)) == (["a", "b", "c"], 16)


def test_equal_patterns_are_not_copied_rows(load, rng):
    assert load(pd.DataFrame(rng.integers(1, 6, (200, 4))), rows="centred").entities is None
