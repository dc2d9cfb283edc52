"""A report on a log, beside a pandas roll-up and a report on that: python benchmarks/logs.py [LINES].

The log is simulated, with 20 lines for each customer. With --save FILE it is only written, as CSV.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from timing import seconds_and_gigabytes

CATEGORIES = ["Bakery", "Coffee", "Dairy", "Fruit", "Household", "Kitchenware", "Snacks", "Wine"]
PRICES = np.array([3, 9, 2.5, 4, 6, 25, 2, 14])
# Regulars, big spenders, newcomers and lapsed customers.
SHARES = [0.35, 0.15, 0.25, 0.25]
ACTIVITY, UNITS = np.array([4, 3, 1, 1]), np.array([0.7, 4, 0.7, 0.7])
FIRST_DAY, LAST_DAY = np.array([0, 0, 610, 0]), np.array([730, 730, 730, 250])
TASTES = np.array([[5, 2, 5, 5, 2, 0.2, 2, 1], [1, 3, 1, 1, 1, 4, 1, 6], [2, 2, 2, 2, 2, 1, 2, 2], [2] * 8])
BY_HAND = """
import pandas as pd
log = pd.read_parquet("log.parquet")
log["Amount"] = log["Quantity"] * log["Price"]
end = log["Date"].max()
cases = log.groupby("Customer ID").agg(
    last=("Date", "max"), first=("Date", "min"), orders=("Order ID", "nunique"), total=("Amount", "sum"),
    units=("Quantity", "sum"), price=("Price", "mean"), channel=("Channel", "last"),
)
cases = cases.assign(last=(end - cases["last"]).dt.days, first=(end - cases["first"]).dt.days)
cases["usual"] = cases["total"] / cases["orders"]
mix = log.groupby(["Customer ID", "Category"]).size().unstack(fill_value=0)
cases.join(100 * mix.div(mix.sum(axis=1), axis=0)).to_parquet("cases.parquet")
"""


def simulated_log(n_lines, seed=0):
    rng = np.random.default_rng(seed)
    n_customers, n_orders = n_lines // 20, n_lines // 3
    kinds = rng.choice(4, n_customers, p=SHARES)
    rates = ACTIVITY[kinds] * rng.lognormal(0, 0.25, n_customers)
    buyers = np.append(
        np.arange(n_customers), rng.choice(n_customers, n_orders - n_customers, p=rates / rates.sum())
    )
    days = rng.integers(FIRST_DAY[kinds[buyers]], LAST_DAY[kinds[buyers]])
    buyers, days = buyers[days.argsort(kind="stable")], np.sort(days)
    is_return = rng.random(n_orders) < 0.02
    orders = np.sort(np.append(np.arange(n_orders), rng.integers(n_orders, size=n_lines - n_orders)))
    kind, categories = kinds[buyers[orders]], np.empty(n_lines, dtype=int)
    for number, taste in enumerate(TASTES):
        categories[kind == number] = rng.choice(len(taste), np.sum(kind == number), p=taste / taste.sum())
    return pd.DataFrame(
        {
            "Order ID": coded("O", 100_000 + orders),
            "Date": pd.Timestamp("2023-01-01") + pd.to_timedelta(days[orders], "D"),
            "Customer ID": coded("C", 1000 + buyers[orders]),
            "Channel": pd.array(["App", "Shop", "Web"], "str")[
                rng.integers(3, size=n_customers)[buyers[orders]]
            ],
            "Category": pd.array(CATEGORIES, "str")[categories],
            "Quantity": np.where(is_return[orders], -1, 1 + rng.poisson(UNITS[kind])),
            "Price": (PRICES[categories] * rng.lognormal(0, 0.3, n_lines)).round(2),
        }
    )


def coded(prefix, numbers):
    return pd.array(pc.binary_join_element_wise(prefix, pa.array(numbers).cast(pa.string()), ""), "str")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lines", type=int, nargs="?", default=10_000_000)
    parser.add_argument("--save", type=Path)
    given = parser.parse_args()
    if given.save:
        simulated_log(given.lines).to_csv(given.save, index=False)
        return
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        simulated_log(given.lines).to_parquet("log.parquet")
        simulated_log(3000).to_parquet("small.parquet")
        measured("Warming up", "-m", "clusterreport", "run", "small.parquet")
        ours = measured(f"Report on {given.lines:,} lines", "-m", "clusterreport", "run", "log.parquet")
        theirs = measured("Roll-up in pandas", "-c", BY_HAND)
        theirs += measured("Report on its result", "-m", "clusterreport", "run", "cases.parquet")
        print("Ratio: {:.2f} by the clock, {:.2f} in CPU time".format(*ours / theirs))


def measured(work, *words):
    before = os.times()
    seconds, gigabytes = seconds_and_gigabytes(sys.executable, *words)
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    print(f"{work}: {seconds:.1f} s, {cpu:.1f} s of CPU, {gigabytes:.2f} GB", flush=True)
    return np.array([seconds, cpu])


if __name__ == "__main__":
    main()
