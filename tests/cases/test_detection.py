"""Which tables are rolled up unasked."""

import numpy as np
import pandas as pd
import pytest

from clusterreport.options import Options
from clusterreport.preparation.dataset import load

KEY = "Customer ID"


@pytest.mark.parametrize(
    ("change", "options"),
    [
        (lambda log: log, {"per": "none"}),
        (lambda log: log, {"id": "Order ID"}),
        (lambda log: log, {"ignore": KEY}),
        (lambda log: log, {"truth": "Category"}),
        (lambda log: log, {"target": "Category"}),
        (lambda log: log.drop(columns="Date"), {}),
        (lambda log: log[[KEY, "Date"]].assign(comment=[f"Late, {n} times" for n in log.index]), {}),
        (lambda log: log.drop_duplicates(KEY), {}),
        (lambda log: log.assign(Date=log.groupby(KEY).Date.transform("min")), {}),
        (lambda log: log.assign(Date=log.Price), {}),
        (lambda log: log.assign(**{KEY: log.Channel}), {}),
        (lambda log: log.rename(columns={KEY: "Store ID"}), {}),
        (lambda log: log.rename(columns={KEY: "household_id"}).assign(member_id=np.arange(len(log))), {}),
        (lambda log: log.assign(**{f"m{n}": np.sin(log.index * n) for n in range(1, 10)}), {}),
    ],
)
def test_other_tables_keep_their_rows(change, options, orders, read):
    table = change(orders)
    found = read(table, **options)
    assert found.roll_up is None and len(found.table.frame) == len(table)


def test_repeated_customers_point_to_per(orders, cases):
    undated = orders.drop(columns="Date")
    assert any(each.flag == "--per" and KEY in each.text for each in load(undated, Options()).changes)
    assert cases(undated, per=KEY).Orders.sum() == orders[orders.Quantity > 0]["Order ID"].nunique()


def test_id_may_name_the_entity(orders, cases):
    pd.testing.assert_frame_equal(cases(orders, id=KEY), cases(orders))


def test_a_long_table_needs_values_that_follow_on_and_little_else(visits, read):
    long, rng = visits(), np.random.default_rng(0)
    assert read(long).roll_up.is_curves
    for table in (
        long.assign(score=rng.permutation(long.score)),
        long.assign(room=rng.choice(["a", "b"], len(long))),
        long.assign(**{f"m{n}": long.score + rng.normal(size=len(long)) for n in range(3)}),
        long[long.week < 4],
        long[long.patient_id < 1010],
        pd.concat([long, long.assign(score=long.score + 1)]),
    ):
        assert read(table).roll_up is None
