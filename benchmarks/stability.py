"""Whether the stated stability is what whole analyses of other rows give.

python -m benchmarks.stability FILE ... [--reruns 10] [--aim natural]

Each rerun analyses 80% of a table's rows from the start, and is compared with the recommendation on those
rows. "Method alone" is the stability that the same clustering would have if an analyst had chosen it.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import clusterreport as cr
from benchmarks.labelled_tables import from_file
from clusterreport.sections.wording.cluster_names import stability_grade


def measure(table, reruns, aim):
    table = pd.read_csv(table, sep=None, engine="python") if isinstance(table, Path) else table
    study = cr.analyze(table, aim=aim)
    labels, agreements = study.chosen.labels.dropna().astype("str"), []
    for draw in range(reruns):
        again = cr.analyze(table.sample(frac=0.8, random_state=draw), aim=aim).chosen.labels.dropna()
        rows = again.index.intersection(labels.index)
        agreements.append(adjusted_rand_score(labels[rows], again[rows].astype("str")))
    stated, alone = study.view.stability, study.ranking.stability.get(study.chosen.name)
    return {
        "stated": stated.ari if stated else np.nan,
        "method alone": alone.ari if alone else np.nan,
        "reruns": np.mean(agreements),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--reruns", type=int, default=10)
    parser.add_argument("--aim", default="natural")
    arguments = parser.parse_args()
    tables = map(from_file, arguments.files)
    rows = {each.name: measure(each.table, arguments.reruns, arguments.aim) for each in tables}
    results = pd.DataFrame.from_dict(rows, orient="index")
    print(results.round(2).to_string(), end="\n\n")
    for column in ("stated", "method alone"):
        errors = results[column] - results["reruns"]
        overstated = (results[column].map(stability_grade) == "High") & (results["reruns"] < 0.6)
        print(
            f"{column}: off by {errors.abs().mean():.3f} on average and {errors.abs().max():.2f} at most, "
            f"with a bias of {errors.mean():+.3f}; High for {overstated.sum()} whose reruns are under 0.6"
        )


if __name__ == "__main__":
    main()
