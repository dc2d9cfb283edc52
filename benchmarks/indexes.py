"""cr.score and calibration beside scikit-learn, genieclust and R's fpc.

python benchmarks/indexes.py [silhouette] [wide] [profile] [memory] [calibration]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import BisectingKMeans, KMeans, MiniBatchKMeans
from sklearn.metrics import silhouette_score
from sklearn.mixture import GaussianMixture
from synthetic import blobs
from timing import checked, compare, main, seconds, seconds_and_gigabytes

import clusterreport as cr
from clusterreport.geometry.space import Space
from clusterreport.options import Options
from clusterreport.selection.calibration import KEYS, calibrate

HERE = Path(__file__).parent
FPC_PROFILE = """
table <- read.csv(commandArgs(TRUE)[1]); d <- dist(table[, 1:10]); library(fpc)
time <- system.time(s <- lapply(table[, -(1:10)], function(labels) cqcluster.stats(d, labels + 1)))
cat(time[["elapsed"]] / length(s), sprintf("%.12f", sapply(s, function(x) c(x$sindex, 1 - x$widestgap))))
"""
FPC_CALIBRATION = """
x <- scale(read.csv(commandArgs(TRUE)[1])[, 1:2]); library(fpc)
time <- system.time(clusterbenchstats(x, G = 2:10, clustermethod = "kmeansCBI", distmethod = FALSE,
  clustermethodpars = list(list()), scaling = FALSE, nnruns = 5, kmruns = 5, fnruns = 5, avenruns = 5,
  multicore = TRUE, cores = 2, trace = FALSE))
cat(time[["elapsed"]])
"""


def clusterings(X):
    """Four methods at k = 2 to 10."""
    methods = KMeans, MiniBatchKMeans, BisectingKMeans, GaussianMixture
    return {
        f"{method.__name__}{k}": method(k, random_state=k).fit(X).predict(X)
        for method in methods
        for k in range(2, 11)
    }


def compare_silhouettes(work, X, labels, peers):
    ours, scores = seconds(lambda: cr.score(X, labels, indexes=["silhouette"]))
    for name, peer in peers.items():
        repeats = 3 if len(labels) == 1 else 1
        theirs, values = seconds(
            lambda peer=peer: [peer(X, each) for each in labels.values()], repeats, False
        )
        np.testing.assert_allclose(scores["silhouette"], values, atol=1e-7)
        compare(work, ours, name, theirs)


def silhouette():
    from genieclust.cluster_validity import silhouette_index

    X = blobs(20_000, 10, 6, seed=11, spread=1.5)
    labels, peers = clusterings(X), {"scikit-learn": silhouette_score, "genieclust": silhouette_index}
    compare_silhouettes("Silhouette, one clustering, 20,000 x 10", X, {"one": labels["KMeans6"]}, peers)
    compare_silhouettes("Silhouette, 36 clusterings of those rows", X, labels, peers)


def wide():
    X = blobs(5000, 500, 6, seed=12, spread=0.3)
    labels = {"one": KMeans(6, random_state=0).fit_predict(X)}
    compare_silhouettes(
        "Silhouette, one clustering, 5,000 x 500", X, labels, {"scikit-learn": silhouette_score}
    )


def profile():
    X = blobs(2000, 10, 6, seed=13, spread=1.5)
    labels = pd.DataFrame(clusterings(X))
    ours, scores = seconds(lambda: cr.score(X, labels, indexes=KEYS))
    few = labels.columns[::7]
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame(X).join(labels[few]).to_csv(path := Path(folder) / "table.csv", index=False)
        each, *values = map(float, checked("Rscript", "-e", FPC_PROFILE, path).split())
    np.testing.assert_allclose(
        scores.loc[few, ["separation", "widest_gap"]].to_numpy().ravel(), values, atol=1e-9
    )
    peer = f"fpc::cqcluster.stats ({len(few)} timed, scaled)"
    compare("All profile indexes, 36 clusterings of 2,000 x 10", ours, peer, each * labels.shape[1])


def memory():
    time, peak = seconds_and_gigabytes(sys.executable, __file__, "_large_profile")
    print(f"Exact profile, 100,000 x 10: {time:.1f} s, {peak:.2f} GB")


def large_profile():
    X = blobs(100_000, 10, 6, seed=14, spread=1.5)
    assert cr.score(X, KMeans(6, random_state=0).fit_predict(X), indexes=KEYS).notna().all(axis=None)


def calibration():
    path = HERE.parent / "examples" / "data" / "geyser.csv"
    X = pd.read_csv(path)[["waiting", "duration"]]
    X = ((X - X.mean()) / X.std()).to_numpy()
    ks = {str(k): k for k in range(2, 11)}

    def fit_and_calibrate():
        labels = {name: KMeans(k, random_state=0).fit_predict(X) for name, k in ks.items()}
        return calibrate(Space(X), labels, ks, ks, Options())

    ours, result = seconds(fit_and_calibrate, 5)
    assert result.draws == 4 * 5 * len(ks)
    theirs = float(checked("Rscript", "-e", FPC_CALIBRATION, path).split()[-1])
    compare(
        f"Calibration, {result.draws} random clusterings of geyser", ours, "fpc::clusterbenchstats", theirs
    )


if __name__ == "__main__":
    if sys.argv[1:] == ["_large_profile"]:
        large_profile()
    else:
        main({task.__name__: task for task in (silhouette, wide, profile, memory, calibration)})
