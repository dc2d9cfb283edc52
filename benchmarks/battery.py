"""How well the default recommendation recovers known groups, beside the usual ways of choosing.

python benchmarks/battery.py FOLDER          CSV files with a `label` column, in which 0 is noise
python benchmarks/battery.py --generated 5   five seeds of each kind in synthetic.py

Rows labelled noise are left out of the ARI; noise in a candidate joins the nearest cluster.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import synthetic
from sklearn.metrics import adjusted_rand_score

import clusterreport as cr
from clusterreport.geometry.space import Space
from clusterreport.indexes.clusterings import attach_noise


def measure(table):
    study = cr.analyze(table.drop(columns="label"))
    truth, space = table["label"].to_numpy()[study.data.rows], Space(study.pool.view.features)
    attached = {name: attach_noise(space, study.pool.candidates[name].codes) for name in study.scores.index}
    ari = pd.Series(
        {name: adjusted_rand_score(truth[truth > 0], codes[truth > 0]) for name, codes in attached.items()}
    )
    scores, verdict, choice = study.scores, study.verdict, study.choice

    def winner_on(scale):
        values = study.evidence.values(replace(choice.aim, scale=scale))
        return (values.loc[choice.eligible, choice.weights.index] @ choice.weights).idxmax()

    return {
        "structure": verdict.structure,
        "choice": verdict.recommended,
        "stability": scores["stability"].get(verdict.recommended, np.nan),
        "recommended": ari.get(verdict.recommended, 0),
        "best finalist": max(ari[verdict.finalists], default=0),
        "best candidate": ari.max(),
        "raw values": ari[winner_on("raw")],
        "same k": ari[winner_on("same_k")],
        "silhouette": ari[scores["silhouette"].idxmax()],
        "Calinski-Harabasz": ari[scores["calinski_harabasz"].idxmax()],
        "Davies-Bouldin": ari[scores["davies_bouldin"].idxmin()],
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("folder", nargs="?", type=Path)
    source.add_argument("--generated", type=int, metavar="SEEDS")
    parser.add_argument("--first-seed", type=int, default=100)
    arguments = parser.parse_args()
    if arguments.folder:
        tables = {path.stem: pd.read_csv(path) for path in sorted(arguments.folder.glob("*.csv"))}
    else:
        seeds = range(arguments.first_seed, arguments.first_seed + arguments.generated)
        tables = {
            f"{kind} {seed}": synthetic.grouped(kind, seed) for kind in synthetic.GROUPED for seed in seeds
        }
    results = pd.DataFrame([measure(table) for table in tables.values()], index=list(tables))
    print(results.round(2).to_string())
    print("\nMean ARI\n" + results.loc[:, "recommended":].agg(["mean", "sem"]).round(3).to_string())
