"""How often the structure test calls generated tables clear, weak or without structure.

python benchmarks/structure.py [--seeds 100] [--first-seed 0]
"""

import argparse

import numpy as np
import pandas as pd
import synthetic

from clusterreport.data.dataset import load
from clusterreport.geometry.threads import reproducible_threads
from clusterreport.options import Options
from clusterreport.ranking.structure import structure_of


def apart_in_one_column(seed):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(round(200 * 10 ** rng.uniform()), 5))
    points[:, 0] += rng.uniform(5, 8) * (rng.uniform(size=len(points)) < rng.uniform(0.25, 0.5))
    return points


def level(table):
    data = load(table, Options())
    return structure_of(data.features, data.preparation.is_numeric, data.feature_columns, 0).level


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    with reproducible_threads(None):
        levels = {
            kind: [level(synthetic.structureless(kind, s)) for s in seeds] for kind in synthetic.STRUCTURELESS
        }
        levels["groups: apart in one of five columns"] = [level(apart_in_one_column(s)) for s in seeds]
        for kind in synthetic.GROUPED:
            levels[f"groups: {kind}"] = [
                level(synthetic.grouped(kind, s).drop(columns="label")) for s in seeds
            ]
    table = pd.DataFrame(levels)
    print(pd.DataFrame({name: (table == name).mean() for name in ("clear", "weak", "none")}).to_string())
