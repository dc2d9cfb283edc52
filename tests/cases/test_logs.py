"""A log's features against a literal roll-up in pandas, and logs as people save them."""

import numpy as np
import pandas as pd
import pytest

import clusterreport as cr
from clusterreport.errors import InputError
from clusterreport.options import Options
from clusterreport.preparation.dataset import check_columns, load

KEY = "Customer ID"


def by_hand(log, end=None):
    end, rows = end or log.Date.max(), {}
    for customer, lines in log[log.Date <= end].groupby(KEY):
        bought, total = lines[lines.Quantity > 0], (lines.Quantity * lines.Price).sum()
        count = bought["Order ID"].nunique()
        rows[customer] = {
            "Days since last order": (end - bought.Date.max()).days if count else np.nan,
            "Days since first order": (end - bought.Date.min()).days if count else np.nan,
            "Orders": count,
            "Total amount": total,
            "Amount per order": total / count if count else np.nan,
            "Total Quantity": lines.Quantity.sum(),
            "Mean Price": lines.Price.mean(),
            "Channel": lines.Channel.iloc[0],
        } | {
            f"{each} (% of lines)": 100 * sum(bought.Category == each) / max(1, len(bought))
            for each in log.Category.unique()
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(KEY)


def assert_same(found, expected):
    pd.testing.assert_frame_equal(found, expected, check_like=True, check_dtype=False, check_index_type=False)


def test_features_are_those_of_a_literal_roll_up(orders, cases, said):
    assert (orders.Quantity < 0).any()
    assert_same(cases(orders), by_hand(orders))
    for part in (
        "4,000 lines",
        "200 values of 'Customer ID'",
        "'Order ID'",
        "'Quantity' × 'Price', less returns",
    ):
        assert part in said(orders)


def test_as_of_leaves_out_later_lines_and_those_who_have_no_others(orders, cases, said):
    end = pd.Timestamp("2024-03-31")
    found = cases(orders, as_of=end)
    assert len(found) < 200
    assert_same(found, by_hand(orders, end))
    assert f"{(orders.Date > end).sum():,} lines from after 2024-03-31" in said(orders, as_of="2024-03-31")


def test_the_order_of_lines_and_columns_changes_nothing(orders, cases):
    assert_same(cases(orders.sample(frac=1, random_state=0).iloc[:, ::-1]), cases(orders))


@pytest.mark.parametrize(
    "write",
    [
        *(
            lambda dates, form=form: dates.dt.strftime(form)
            for form in (
                "%d.%m.%Y",
                "%m/%d/%y",
                "%d-%m-%Y 14:05",
                "%b %d, %Y",
                "%d %B %Y",
                "%Y-%m-%dT23:30:00-05:00",
            )
        ),
        lambda dates: dates.dt.strftime("%Y%m%d").astype(int),
        lambda dates: (dates - pd.Timestamp("1899-12-30")).dt.days,
        lambda dates: (dates - pd.Timestamp("1970-01-01")).dt.days * 86_400,
        lambda dates: dates.dt.tz_localize("Asia/Tokyo"),
        lambda dates: dates.dt.date,
        lambda dates: dates.dt.strftime("%Y-%m-%d").where(
            dates.index % 2 == 0, dates.dt.strftime("%d/%m/%Y")
        ),
    ],
)
def test_dates_in_any_form(write, orders, cases):
    assert_same(cases(orders.assign(Date=write(orders.Date))), cases(orders))


def test_ambiguous_or_faulty_dates_stop_the_run(orders, cases, said):
    early = orders[orders.Date.dt.day <= 12]
    written = early.assign(Date=early.Date.dt.strftime("%d/%m/%Y"))
    with pytest.raises(InputError, match="give --dates day-first or --dates month-first"):
        cases(written)
    assert_same(cases(written, dates="day-first"), cases(early))
    written = orders.assign(Date=orders.Date.dt.strftime("%d/%m/%Y"))
    assert "read day first" in said(written)
    with pytest.raises(InputError, match="can only be day-first"):
        cases(written, dates="month-first")
    for cell, message in [("soon", "row 8 has 'soon'"), ("12/31/2024", "others the month")]:
        written.loc[7, "Date"] = cell
        with pytest.raises(InputError, match=message):
            cases(written)


def test_lines_without_an_entity_or_a_date_are_counted(orders, cases, said):
    log = orders.copy()
    log.loc[:29, KEY], log.loc[30:39, KEY] = None, "NULL"
    assert "40 lines without a 'Customer ID'" in said(log)
    assert_same(cases(log), by_hand(orders[40:]))
    log.loc[40:49, KEY] = "guest"
    assert "50 lines without" in said(log, missing={KEY: ["guest"]})
    log.loc[100:102, "Date"] = pd.NaT
    assert "3 lines without a time" in said(log)


def test_an_amount_comes_before_a_product_and_an_orders_total_counts_once(orders, cases):
    amounts = orders.Quantity * orders.Price * 0.9
    expected = amounts.groupby(orders[KEY]).sum().to_numpy()
    np.testing.assert_allclose(cases(orders.assign(Sales=amounts))["Total Sales"], expected)
    repeated = orders.assign(**{"Order total": amounts.groupby(orders["Order ID"]).transform("sum")})
    np.testing.assert_allclose(cases(repeated)["Order total"], expected)
    np.testing.assert_allclose(
        cases(orders.assign(Betrag=amounts), amount="Betrag")["Total Betrag"], expected
    )
    assert "Total amount" not in cases(orders, amount="none")
    assert "Total Price" not in cases(orders, ignore="Quantity")
    assert "Total Price" in cases(orders.drop(columns="Quantity"))


def test_codes_and_strays_are_dealt_with_before_adding(orders, cases):
    coded, gappy = orders.copy(), orders.copy()
    coded.loc[::50, "Price"], gappy.loc[::50, "Price"] = -999, np.nan
    assert_same(cases(coded), cases(gappy))
    worded = orders.assign(Price=orders.Price.astype("str").mask(gappy.Price.isna(), "ask"))
    with pytest.raises(InputError, match=r"'Price' holds numbers .* row 1 has 'ask'"):
        cases(worded)
    assert_same(cases(worded, numeric="Price"), cases(gappy))


def test_new_lines_are_read_with_the_options_for_the_lines(orders):
    log = orders.assign(Price=orders.Price.astype("str").mask(orders.index == 3, "TBC"))
    study = cr.analyze(log, numeric="Price", methods="kmeans", k=3, choose="kmeans-3")
    assert study.assign(log).cluster.tolist() == study.chosen.labels.tolist()


def test_a_log_of_members_dates_and_products(orders, cases):
    log = orders[[KEY, "Date", "Category"]].rename(columns={KEY: "Member_number"})
    found = cases(log.assign(Member_number=log.Member_number.str[1:].astype(int)))
    by_member = log.groupby("Member_number").Date
    np.testing.assert_array_equal(found["Active days"], by_member.nunique())
    np.testing.assert_allclose(found["Lines per active day"], by_member.size() / by_member.nunique())
    assert found.index[0] == 1000 and "Wine (% of lines)" in found


def test_blocks_count_once_however_many_categories_they_have(orders):
    rng = np.random.default_rng(0)
    log = orders.assign(Aisle=[f"aisle {n}" for n in rng.integers(20, size=len(orders))])
    log["Town"] = np.where(log[KEY].str[-1] < "5", "Bath", "York")
    weights = {each.name: each.weight for each in load(log, Options()).preparation.encoders}
    assert sum(weight for name, weight in weights.items() if "% of lines" in name) == pytest.approx(1)
    assert weights["aisle 3 (% of lines)"] == 1 / 40 and weights["Wine (% of lines)"] == 1 / 16
    assert weights["Total amount"] == weights["Channel"] + weights["Town"] == 1


def test_a_total_with_a_few_net_returns_still_gets_its_log_scale(orders):
    log = orders.assign(Quantity=orders.Quantity.mask(orders[KEY] == "C1003", -1))
    encoders = {each.name: each for each in load(log, Options()).preparation.encoders}
    assert encoders["Total amount"].is_logged


@pytest.mark.parametrize(
    "placeholder", ["1900-01-01", "1970-01-01", *["9999-12-31"] * (pd.__version__ >= "3")]
)
def test_a_placeholder_for_a_date_is_no_date(placeholder, orders, cases, said):
    written = orders.assign(Date=orders.Date.dt.strftime("%Y-%m-%d"))
    log, blank = written.copy(), written.copy()
    log.loc[5, "Date"], blank.loc[5, "Date"] = placeholder, None
    assert "1 line without a time" in said(log)
    pd.testing.assert_frame_equal(cases(log), cases(blank))


def test_a_lower_min_count_changes_no_mix(orders, cases):
    log = orders[orders[KEY] < "C1100"]
    log = log.assign(Category=log.Category.mask(log[KEY].isin(["C1000", "C1001", "C1002"]), "Rare"))
    pd.testing.assert_frame_equal(cases(log, min_count=1), cases(log))


def test_a_category_of_few_customers_is_never_named(orders, cases):
    log = orders.assign(Category=orders.Category.mask(orders[KEY].isin(["C1000", "C1001"]), "Secret"))
    assert not cases(log).filter(like="Secret").shape[1]
    assert not cases(orders, per="Category").filter(regex="C1").shape[1]


def test_options_may_name_columns_of_the_lines_or_of_the_cases(orders):
    options = Options.parse({"use": "Date,Orders,Category", "ignore": "Channel", "column_weights": "Date=2"})
    check_columns(orders, options)
    data = load(orders, options)
    weights = {each.name: each.weight for each in data.preparation.encoders}
    assert len(weights) == 11 and weights["Days since last order"] == 2
    assert "Total amount" in data.values and "Channel" not in data.values
    assert "Mean Price" not in load(orders, Options.parse({"ignore": "Price"})).values
    with pytest.raises(InputError, match="Orderz"):
        check_columns(orders, Options.parse({"use": "Orderz"}))


def test_own_aggregates(orders, cases):
    listed = {
        "Spend": "sum(Quantity * Price)",
        "N": "lines",
        "Kinds": "distinct(Category)",
        "Quiet": "recency",
    }
    listed |= {name: f"{name}(Price)" for name in ("mean", "median", "min", "max", "sd", "first", "last")}
    listed |= {"Visits": "orders", "Age": "tenure", "Buys": "mix(Category)"}
    found, lines, usual = cases(orders, aggregates=listed), orders.groupby(KEY), by_hand(orders)
    expected = lines.Price.agg(["mean", "median", "min", "max"]).assign(
        sd=lines.Price.std(), N=lines.size(), Kinds=lines.Category.nunique(), Spend=usual["Total amount"]
    )
    expected = expected.assign(Quiet=usual.iloc[:, 0], Age=usual.iloc[:, 1], Visits=usual.Orders)
    for end, first in (("first", True), ("last", False)):
        expected[end] = (
            orders.sort_values(["Date", "Price"], ascending=[first, False]).groupby(KEY).Price.first()
        )
    expected["Buys Wine (% of lines)"] = usual["Wine (% of lines)"]
    assert_same(found[expected.columns], expected)
    assert "Channel" in found and "Orders" not in found


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"aggregates": {"a": "total(Price)"}}, "aggregate 'total'"),
        ({"aggregates": {"a": "sum"}}, r"Write sum\(COLUMN\)"),
        ({"aggregates": {"a": "sum(Category)"}}, "cannot be added up"),
        ({"aggregates": {"a": "recency"}, "per": KEY, "time": "none"}, "needs times"),
        ({"per": "Customer"}, "Customer ID"),
        ({"id": "Client"}, "'Client'"),
        ({"per": KEY, "truth": "Category"}, "differs among the lines"),
        ({"per": KEY, "target": "Category"}, r"last\(Category\)"),
        ({"per": KEY, "time": "Category"}, "neither dates nor numbers"),
        ({"per": "none", "as_of": "2024-01-01"}, "has no use"),
        ({"per": KEY, "id": "Channel"}, "Leave out --id"),
        ({"per": KEY, "transpose": True}, "Leave out --per"),
        ({"as_of": "31.12.2024"}, "such as 2024-12-31"),
        ({"as_of": "2000-01-01"}, "No line is left"),
        ({"amount": "Category"}, "one column of numbers"),
    ],
)
def test_refusals(options, message, orders, cases):
    with pytest.raises(InputError, match=message):
        cases(orders, **options)


@pytest.mark.parametrize(
    ("target", "change"),
    [
        ("Sales", lambda log: log.assign(Sales=log.Sales[::-1].to_numpy())),
        ("Total Sales", lambda log: log.assign(Sales=log.Sales[::-1].to_numpy())),
        ("Quantity", lambda log: log.assign(Quantity=log.Quantity[::-1].to_numpy())),
    ],
)
def test_no_feature_depends_on_the_outcome(target, change, orders):
    log = orders if target == "Quantity" else orders.assign(Sales=orders.Quantity * orders.Price)
    one, other = (load(each, Options(target=target)) for each in (log, change(log)))
    np.testing.assert_array_equal(one.encode(), other.encode())
    assert not one.target.equals(other.target) and "Total amount" not in one.values
    np.testing.assert_allclose(one.target, log.groupby(KEY)[target.removeprefix("Total ")].sum())


@pytest.mark.parametrize("seed", range(2))
def test_one_time_buyers_among_a_continuum_make_no_clear_groups(seed):
    rng = np.random.default_rng(seed)
    buyers = np.repeat(np.arange(600), rng.poisson(rng.gamma(1.5, 2, 600)))
    n = len(buyers)
    log = pd.DataFrame({KEY: buyers, "Date": pd.to_datetime(rng.integers(730, size=n), unit="D")})
    log = log.assign(Amount=rng.lognormal(3, 0.8, n), Kind=rng.choice(["tea", "jam", "ham"], n))
    structure = cr.analyze(log, methods="kmeans", k=2).evidence.structure
    assert structure.level != "clear" and "3 or more orders" in structure.reason
