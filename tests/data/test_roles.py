"""Which role each column gets, and how options change it."""

import json

import numpy as np
import pandas as pd
import pytest

from clusterreport import InputError
from clusterreport.options import Options
from clusterreport.preparation.dataset import build, check_columns
from clusterreport.reading.table import read_new_rows

N = 60
UNIQUE = np.random.default_rng(1).permutation(9000)[:N] + 1000


def roles(data):
    return {column.name: column.role for column in data.columns}


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("same", 3, "ignored"),
        ("empty", np.nan, "ignored"),
        ("joined", ["04-09-2012", "8 March 2014", "2020-01-31 10:00"] * 20, "ignored"),
        ("order_date", [20240101, 20240215, 20240330] * 20, "ignored"),
        ("said", [f"remark {i}" for i in range(N)], "ignored"),
        ("gappy", [1.5, 2.5, np.nan, np.nan, 4.0, np.nan] * 10, "ignored"),
        ("rare", [0] * 58 + [1, 1], "ignored"),
        ("CustomerID", np.sort(UNIQUE), "id"),
        ("CustomerID", UNIQUE, "numeric"),  # too few rows to tell it from a measurement
        ("Sample Number", list(range(55)) + [1] * 5, "ignored"),
        ("n", range(101, 101 + N), "id"),
        ("price", UNIQUE, "numeric"),
        ("Invoice", UNIQUE, "numeric"),
        ("paid", UNIQUE, "numeric"),
        ("owner", [3, 8] * 30, "categorical"),
        ("rating", [1, 2, 3, 4, 5] * 12, "numeric"),
        ("Region", [1, 2, 3] * 20, "categorical"),
        ("store_id", [1, 2, 3] * 20, "categorical"),
        ("MPG_City", list(range(10, 30)) * 3, "numeric"),
        ("month", ["01", "02", "11"] * 20, "categorical"),
        ("children", ["0", "1", "2", "3+"] * 15, "categorical"),
        ("Species", ["x", "y", "z"] * 20, "truth"),
        ("label", list(range(20)) * 3, "truth"),
        ("y", [0, 1] * 30, "truth"),
        ("y", np.linspace(0, 1, N), "numeric"),
        ("y", list(range(20)) * 3, "numeric"),
        ("_DISTANCE_", np.linspace(0, 1, N), "numeric"),
        ("_CLUSTER_ID_", [1, 2, 3] * 20, "labels"),
    ],
)
def test_automatic_role(name, cells, role, blobs, load):
    column = load(blobs.assign(**{name: cells})).columns[-1]
    assert column.role == role and column.reason and column.treatment


def test_y_beside_x_is_a_coordinate(load):
    assert roles(load(pd.DataFrame({"x": [1, 2, 3, 4] * 6, "y": [1, 2, 3] * 8})))["y"] == "numeric"


def test_a_running_count_is_still_one_in_a_sample_of_the_rows(blobs, read, rng):
    table = read(blobs.assign(n=range(500, 560))).take(rng.permutation(N)[:40])
    assert roles(build(table, Options()))["n"] == "id"


def test_options_override_roles(blobs, load):
    frame = blobs.assign(Region=[1, 2, 3] * 20, label=[1, 2] * 30, q1=[1, 2, 3] * 20, q2=UNIQUE, key=UNIQUE)
    data = load(frame, numeric="region", categorical="label,q1", ignore="q2", id="key", target="b")
    assert list(roles(data).values()) == [
        "numeric",
        "target",
        "numeric",
        *["categorical"] * 2,
        "ignored",
        "id",
    ]
    assert list(data.values) == ["a", "b", "Region", "label", "q1"]
    assert data.target.equals(blobs.b)
    assert load(frame, use="a,q*").preparation.feature_names == ["a", "q1", "q2"]


def test_a_named_truth_comes_before_a_guessed_one_and_neither_is_a_feature(blobs, load):
    data = load(blobs.assign(label=[1, 2] * 30, kind=["x", "y", None] * 20), truth="kind")
    assert list(data.truths) == ["kind", "label"] and data.preparation.feature_names == ["a", "b"]
    assert list(data.truths["kind"].codes[:3]) == [0, 1, -1]
    assert "guess" in data.decisions[-1].text


def test_rare_columns_describe_and_count_under_other_metrics(blobs, load):
    frame = blobs.assign(rare=[0] * 58 + [1, 1])
    assert "rare" in load(frame).values and "rare" not in load(frame).preparation.feature_columns
    assert "rare" in load(frame, metric="manhattan").preparation.feature_columns


def test_spellings_of_one_category_merge_unless_it_is_named(blobs, load):
    frame = blobs.assign(sex=["male", "male", " MALE ", "Male.", "female", "female"] * 10)
    assert list(load(frame).values.sex.cat.categories) == ["female", "male"]
    assert len(load(frame, categorical="sex").values.sex.cat.categories) == 4


def test_none_is_a_category_and_na_can_be_a_country(blobs, load):
    values = load(blobs.assign(land=["NA", "DE", "FR"] * 20, pet=["None", "cat", "NA"] * 20)).values
    assert list(values.land.cat.categories) == ["DE", "FR", "NA"]
    assert list(values.pet.cat.categories) == ["None", "cat"]


def test_numeric_reads_other_cells_as_missing_in_new_rows_too(blobs, saved, load):
    doses = [*["1.5"] * 20, *["2,5"] * 10, "<0.5", *map(str, range(29))]
    path = saved(blobs.assign(dose=doses).to_csv(index=False, sep=";", decimal=","))
    data = load(path, numeric="dose")
    assert data.columns[-1].missing == 21 and "21 cells" in data.changes[0].text
    again = read_new_rows(path, Options(numeric="dose"), path.name).frame
    np.testing.assert_array_equal(data.preparation.transform(again)[0], data.encode())


def test_a_word_among_a_few_different_numbers_makes_categories(blobs, load):
    data = load(blobs.assign(cylinders=["rotary", "3", "5", *["4", "6", "8"] * 19]))
    assert roles(data)["cylinders"] == "categorical" and "'cylinders' (text and" in data.changes[0].text


@pytest.mark.parametrize("name", ["CustomerID", "shop"])
def test_a_real_id_is_preferred_to_saved_row_numbers(name, blobs, saved, load):
    blobs.insert(0, name, [f"S{number}" for number in range(60)])
    data = load(saved(blobs.to_csv()))
    assert data.ids.name == name and data.preparation.feature_names == ["a", "b"]


def test_a_stray_cell_is_refused_in_a_column_named_in_use_or_as_target(blobs, load):
    frame = blobs.assign(dose=["<0.5", *map(str, UNIQUE[1:])])
    for options in ({"use": "dose"}, {"target": "dose"}):
        with pytest.raises(InputError, match="row 1 has '<0.5'"):
            load(frame, **options)


def test_a_target_survives_an_ignored_glob(shop, saved, load):
    assert load(saved(shop.to_csv(index=False)), ignore="s*", target="share").target.equals(shop.share)


def test_ids_free_text_and_ignored_values_stay_out_of_what_is_shown_or_stored(blobs, load):
    secrets = [f"SECRET{i}" for i in range(N)]
    frame = blobs.assign(
        id=secrets, remark=secrets, hidden=["SECRET", "x"] * 30, why=["ok", "late"] * 18 + secrets[:24]
    )
    data = load(frame, ignore="hidden")
    shown = [
        data.values.drop(columns="why").to_csv(),
        data.columns,
        data.decisions,
        data.preparation.feature_names,
    ]
    assert "SECRET" not in repr(shown) + json.dumps(data.preparation.to_dict())
    assert list(data.ids) == secrets


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"truth": "spent"}, "Did you mean 'spend'"),
        ({"ignore": "z*"}, "no column 'z\\*'"),
        ({"truth": "town", "labels": "town"}, "both --truth and --labels"),
        ({"numeric": "visits", "categorical": "visits"}, "both --numeric and --categorical"),
        ({"target": "s*"}, "one column"),
        ({"labels_file": "nowhere.csv"}, "not there"),
    ],
)
def test_mistaken_options_are_refused_before_any_work(options, message, shop, saved):
    with pytest.raises(InputError, match=message):
        check_columns(saved(shop.to_csv(index=False)), Options.parse(options))


def test_an_empty_column_is_set_aside_under_a_metric_of_sets(load, rng):
    items = pd.DataFrame(rng.integers(2, size=(N, 3)), columns=list("abc")).assign(d=np.nan)
    assert load(items, metric="jaccard").columns[-1].reason == "Empty"
