"""How well the default recommendation recovers known groups, and whether it stays put.

python -m benchmarks.quality [FILE ...] [--record] [--networks FOLDER] [--seeds 3] [--peers] [--save FILE]

Without files it takes the tables of labelled_tables.csv, and fails if a recommendation is not the one in
recommendations.csv. --record writes that file anew.

A CSV file's column `label` holds the known groups, and 0 there is noise. Such rows are left out of the ARI;
noise in a clustering joins the nearest cluster. A file without that column counts only for --seeds.
--networks takes the folds that `python -m training.train --folds` wrote, so that each table is rated by a
network that has not seen it. --peers needs Rscript with mclust. --save writes the results for each table,
which training/match.py takes.
"""

import argparse
import hashlib
import json
import subprocess
import sys
import tempfile
from dataclasses import asdict
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score

from benchmarks.labelled_tables import from_file, listed
from clusterreport.catalog.aims import AIMS
from clusterreport.geometry.space import Space
from clusterreport.options import Options
from clusterreport.preparation.dataset import load
from clusterreport.selection.choice import choose
from clusterreport.selection.evidence import Evidence
from clusterreport.selection.learned.candidate_set import without_noise
from clusterreport.selection.learned.network import Network

MCLUST = """suppressMessages(library(mclust)); set.seed(0); x <- read.csv(commandArgs(TRUE)[1])
seconds <- system.time(fit <- Mclust(x, G = 2:9, verbose = FALSE))[["elapsed"]]
cat(seconds, fit$classification)"""
_MOST_COLUMNS_FOR_MCLUST, _COMPONENTS = 40, 20
RECORD = Path(__file__).with_name("recommendations.csv")


def mclust(points):
    """Its labels and seconds. A wide table goes in as principal components, or it would take hours."""
    if points.shape[1] > _MOST_COLUMNS_FOR_MCLUST:
        points = Space(points).components[:, :_COMPONENTS]
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        pd.DataFrame(points).to_csv(file.name, index=False)
        seconds, *labels = subprocess.check_output(["Rscript", "-e", MCLUST, file.name], text=True).split()
    return np.array(labels, dtype=int), float(seconds)


def peers(points, true_k, ari):
    """Each gets the columns as clusterreport prepared them."""
    fits = [KMeans(k, n_init=10, random_state=0).fit_predict(points) for k in range(2, 11)]
    by_bic, seconds = mclust(points)
    return {
        "mclust": ari(by_bic),
        "k-means, silhouette": ari(max(fits, key=lambda labels: silhouette_score(points, labels))),
        "k-means, true k": ari(KMeans(true_k, n_init=10, random_state=0).fit_predict(points)),
        "HDBSCAN": ari(HDBSCAN(max(5, len(points) // 50), copy=True).fit_predict(points)),
        "mclust seconds": seconds,
    }


def measure(labelled, network, seeds, with_peers):
    data, has_truth = load(labelled.table, Options()), labelled.classes is not None
    space = Space(data.encode())
    classes = pd.factorize(labelled.classes)[0][data.rows] if has_truth else None

    def ari(codes):
        return adjusted_rand_score(classes[classes >= 0], without_noise(space, codes)[classes >= 0])

    result, recommended = {}, []
    for seed in range(seeds):
        evidence = Evidence.fit(data, Options(seed=seed), network)
        choice, candidates = choose(evidence, AIMS["natural"]), evidence.pool.candidates
        best = choice.recommended
        recommended.append(
            without_noise(space, candidates[best].codes) if best else np.zeros(space.n, dtype=int)
        )
        if seed:
            continue
        result = {
            "tables": "in design" if labelled.in_design else "unseen",
            "structure": (evidence.structure_for(best) if best else evidence.structure).level,
            "choice": best,
            "confidence": evidence.confidence(best),
            "digest": hashlib.sha256(recommended[0].astype("<i2")).hexdigest()[:12],
        }
        result["score"] = evidence.expected_ari.scores.get(best) if evidence.expected_ari else np.nan
        result |= asdict(match) if (match := evidence.match(best)) else {}
        if has_truth:
            aris = pd.Series({name: ari(each.codes) for name, each in candidates.items()})
            result |= {
                "recommended": aris.get(best, 0),
                "best finalist": max(aris[choice.finalists], default=0),
                "best candidate": aris.max(),
            }
    if seeds > 1:
        result["between seeds"] = np.mean(
            [adjusted_rand_score(*pair) for pair in combinations(recommended, 2)]
        )
    return result | (peers(space.features, classes.max() + 1, ari) if with_peers and has_truth else {})


def stated_against_real(results):
    """For all tables and by confidence: the stated and the real match, and how often the range holds it."""
    results = results.dropna(subset=["mean", "recommended"])
    real = results["recommended"]
    figures = {
        "stated": results["mean"],
        "real": real,
        "error": (results["mean"] - real).abs(),
        "held": real.clip(lower=0).between(results["low"], results["high"]),
        "width": results["high"] - results["low"],
    }
    table = pd.DataFrame(figures)
    parts = {"all": table, **dict(list(table.groupby(results["confidence"])))}
    return pd.DataFrame({name: {"tables": len(part), **part.mean()} for name, part in parts.items()}).T


def unseen_by(folder):
    """For each table of the folds, the network that has not seen it."""
    networks = {}
    for path in sorted(folder.glob("unseen*.json")):
        network = Network.load(path.with_name(path.name.replace("unseen", "network")))
        networks |= dict.fromkeys(json.loads(path.read_text()), network)
    return networks


def compare_with_record(results, *, rewrite):
    now = results[["structure", "choice", "confidence", "digest", "recommended"]].round(3)
    if rewrite:
        now.to_csv(RECORD, index_label="table")
    recorded = pd.read_csv(RECORD, index_col="table", dtype={"digest": str}).reindex(now.index)
    changes = recorded.compare(now, result_names=("recorded", "now"))
    if len(changes):
        sys.exit(f"\nThese differ from {RECORD.name}:\n{changes.to_string()}")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--record", action="store_true")
    parser.add_argument("--networks", type=Path)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--peers", action="store_true")
    parser.add_argument("--save", type=Path)
    arguments = parser.parse_args()
    networks = unseen_by(arguments.networks) if arguments.networks else {}
    tables = map(from_file, arguments.files) if arguments.files else listed()
    rows = {
        each.name: measure(each, networks.get(each.name), arguments.seeds, arguments.peers) for each in tables
    }
    results = pd.DataFrame.from_dict(rows, orient="index")
    print(results.round(2).to_string(), end="\n\n")
    figures = results.select_dtypes("number").groupby(results["tables"])
    print(figures.agg(["mean", "sem"]).round(3).T.unstack().to_string(), end="\n\n")
    if "recommended" in results:
        print(results.groupby("tables").apply(stated_against_real).round(3).to_string())
    if arguments.save:
        results.to_csv(arguments.save, index_label="table")
    if not arguments.files:
        compare_with_record(results, rewrite=arguments.record)


if __name__ == "__main__":
    main()
