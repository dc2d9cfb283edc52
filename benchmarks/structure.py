"""How often the structure test calls generated tables clear, weak or without structure.

python benchmarks/structure.py [--seeds 100] [--first-seed 100]

Tables with groups get a whole study, for a fifth of the seeds. Those without get the test alone, which is
quicker and the harder case, since finalists can only lower a verdict from clear to weak.
"""

import argparse

import numpy as np
import pandas as pd
import synthetic

import clusterreport as cr
from clusterreport.data.dataset import load
from clusterreport.geometry.threads import reproducible_threads
from clusterreport.options import Options
from clusterreport.ranking.structure import structure_of


def apart_in_one_column(seed):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(round(200 * 10 ** rng.uniform()), 5))
    points[:, 0] += rng.uniform(5, 8) * (rng.uniform(size=len(points)) < rng.uniform(0.25, 0.5))
    return points


def test_alone(table):
    data = load(table, Options())
    return structure_of(data.features, data.preparation.is_numeric, data.feature_columns, 0).level


def show(kind, levels):
    shares = pd.Series(levels).value_counts(normalize=True).reindex(["clear", "weak", "none"], fill_value=0)
    print(f"| {kind} | " + " | ".join(f"{share:.0%}" for share in shares) + " |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=100)
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    print("| Table | Clear | Weak | None |")
    with reproducible_threads(None):
        for kind in synthetic.STRUCTURELESS:
            show(kind, [test_alone(synthetic.structureless(kind, seed)) for seed in seeds])
    show(
        "apart in one of five columns",
        [cr.analyze(apart_in_one_column(s)).verdict.structure for s in seeds[::5]],
    )
    for kind in ("rings", "touching"):
        show(
            kind,
            [cr.analyze(synthetic.grouped(kind, s), truth="label").verdict.structure for s in seeds[::5]],
        )
