"""Whether --aim segments parts customers by their value, and not only by what they buy.

python -m benchmarks.segments [--tables 12] [--first 100]

Each generated table has three or four clear kinds of product mix, and a spend that has nothing to do with
them. The figures are for the segment with the highest mean spend.
"""

import argparse

import numpy as np
import pandas as pd

import clusterreport as cr


def shoppers(seed, rows=800):
    rng = np.random.default_rng([rows, seed])
    kinds, products = rng.integers(3, 5), rng.integers(4, 8)
    tastes = 1 + rng.uniform(8, 20) * np.eye(kinds, products)
    mixes = [rng.dirichlet(2 * tastes[kind]) for kind in rng.integers(kinds, size=rows)]
    table = pd.DataFrame(mixes).add_prefix("share of product ")
    size = rng.normal(size=rows)
    table["spend"] = np.exp(6 + size).round(2)
    if rng.uniform() < 0.5:
        table["orders"] = 1 + rng.poisson(np.exp(1.5 + 0.6 * size))
    return table


def richest(study, spend):
    """Its share of the rows, and of the spend."""
    totals = spend.groupby(study.chosen.labels, observed=True).agg(["mean", "size", "sum"])
    top = totals.loc[totals["mean"].idxmax()]
    return top["size"] / len(spend), top["sum"] / spend.sum()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tables", type=int, default=12)
    parser.add_argument("--first", type=int, default=100, help="The seed of the first table.")
    arguments = parser.parse_args()
    results = {}
    for seed in range(arguments.first, arguments.first + arguments.tables):
        table = shoppers(seed)
        study = cr.analyze(table, aim="segments")
        results[seed] = (study.chosen.name, *richest(study, table["spend"]), study.view.stability.ari)
    found = pd.DataFrame.from_dict(results, "index", columns=["recommended", "rows", "spend", "stability"])
    found["lift"] = found["spend"] / found["rows"]
    print(found.round(2).to_string())
    print(f"\nThe lift is at least 1.5 in {(found['lift'] >= 1.5).sum()} of {len(found)}")


if __name__ == "__main__":
    main()
