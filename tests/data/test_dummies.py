"""One variable in many columns of 0 and 1 is clustered as the category that they encode."""

import sqlite3

import numpy as np
import pandas as pd
import pytest

import clusterreport as cr
from clusterreport.assigning.sql.select import to_sql
from clusterreport.catalog.dialects import DIALECTS

N = 200


@pytest.fixture
def plans(rng):
    plan, zone = rng.choice(list("abcd"), N), rng.choice(["North East", "South", "West"], N)
    return pd.DataFrame(
        {"months": rng.normal(20, 3, N), "sales": rng.normal(9, 2, N), "plan": plan, "zone": zone}
    )


@pytest.mark.parametrize("dtype", [bool, int, float])
@pytest.mark.parametrize("metric", ["euclidean", "gower"])
def test_dummies_give_the_features_of_their_category(dtype, metric, plans, load, saved):
    data = load(saved(pd.get_dummies(plans, dtype=dtype).to_csv(index=False)), metric=metric)
    assert list(data.variables) == list(plans) == list(data.values)
    np.testing.assert_allclose(data.encode(), load(plans, metric=metric).encode())
    assert {column.role for column in data.columns[2:]} == {"categorical"}


def test_the_first_may_be_dropped_and_names_need_no_prefix(plans, load):
    expected = load(plans).encode()
    for options in ({"drop_first": True}, {"prefix": "", "prefix_sep": ""}):
        np.testing.assert_allclose(load(pd.get_dummies(plans, **options)).encode(), expected)


def test_other_yes_or_no_columns_stay_apart(plans, rng, load):
    items = pd.DataFrame(rng.random((N, 12)) < np.linspace(0.06, 0.5, 12)).add_prefix("q1_")
    assert list(load(items).variables) == list(items)
    offers = pd.get_dummies(plans["plan"]).iloc[:, :2].set_axis(["offer1", "offer2"], axis="columns")
    assert list(load(offers).variables) == list(offers)
    assert "plan_a" in load(pd.get_dummies(plans), categorical="plan_*").variables


def test_dummies_without_groups_are_no_groups(plans):
    assert cr.analyze(pd.get_dummies(plans), methods="kmeans", k=4).verdict.structure == "none"


def test_new_rows_and_sql_read_the_dummies(plans):
    frame = pd.get_dummies(plans, dtype=float)
    study = cr.analyze(frame, methods="kmeans", k=4)
    new = frame.copy()
    new.loc[:9, "plan_a"], new.loc[10:19, "plan_b"], new.loc[20:29, "plan_c"] = 1, np.nan, 0
    clusters = study["kmeans-4"].assign(new)["cluster"]
    assert list(clusters[30:]) == list(study.labels["kmeans-4"][30:])
    with sqlite3.connect(":memory:") as database:
        new.to_sql("data", database, index=False)
        found = pd.read_sql(to_sql(study["kmeans-4"].portable, DIALECTS["sqlite"], "data"), database)
    assert list(found["cluster"]) == list(clusters)
    with pytest.raises(cr.InputError, match="'plan_d' must hold 0 or 1, but new row 1 has '2"):
        study["kmeans-4"].assign(new.assign(plan_d=2))
