"""Whether the recommendation stays the same under other seeds, and so under other samples.

python -m benchmarks.seeds [FILE ...] [--tables 12] [--first 100] [--aim natural]

Without files it generates customer tables of 10,000 rows that have no groups.
"""

import argparse
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import clusterreport as cr

SEEDS = 3


def customers(seed, rows=10_000):
    """Skewed amounts and counts that follow up to three traits, and in some tables a few categories."""
    rng = np.random.default_rng([rows, seed])
    traits = rng.normal(size=(rows, rng.integers(1, 4)))

    def following():
        loadings, share = rng.normal(size=traits.shape[1]), rng.uniform(0, 0.7)
        common = traits @ loadings / np.linalg.norm(loadings)
        return np.sqrt(share) * common + np.sqrt(1 - share) * rng.normal(size=rows)

    table = {
        "age": (45 + 12 * following()).clip(18).round(),
        "visits": rng.poisson(np.exp(2 + following() / 2)),
    }
    for name in ["spend", "basket", "income", "balance", "tenure", "returns"][: rng.integers(2, 7)]:
        table[name] = np.exp(rng.uniform(3, 8) + rng.uniform(0.4, 1.2) * following()).round(2)
    for name in ["region", "channel", "plan"][: rng.integers(0, 4)]:
        levels = rng.integers(2, 6)
        table[name] = rng.choice(list("ABCDE"[:levels]), rows, p=rng.dirichlet(np.full(levels, 5)))
    return pd.DataFrame(table)


def measure(table, aim):
    studies = [cr.analyze(table, seed=seed, aim=aim) for seed in range(SEEDS)]
    labels = [study.chosen.labels.dropna().astype("str") for study in studies]
    return {
        "agreement": np.mean([adjusted_rand_score(*pair) for pair in combinations(labels, 2)]),
        "structure": " ".join(study.verdict.structure for study in studies),
        "recommended": " ".join(study.chosen.name for study in studies),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--tables", type=int, default=12)
    parser.add_argument("--first", type=int, default=100, help="The seed of the first generated table.")
    parser.add_argument("--aim", default="natural")
    arguments = parser.parse_args()
    seeds = range(arguments.first, arguments.first + arguments.tables)
    tables = {path.name: path for path in arguments.files} or {seed: customers(seed) for seed in seeds}
    results = pd.DataFrame({name: measure(table, arguments.aim) for name, table in tables.items()}).T
    agreements = results["agreement"].astype(float)
    print(results.assign(agreement=agreements.round(2)).to_string())
    print(f"\nMean {agreements.mean():.3f}, and {agreements.min():.3f} at worst")


if __name__ == "__main__":
    main()
