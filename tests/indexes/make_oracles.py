"""Write oracles.csv: index values from R's fpc and from scikit-learn. Needs Rscript with fpc.

The inputs go to oracle_inputs.csv, so that the tests need neither R nor a stable random generator.
"""

import io
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import metrics

HERE = Path(__file__).parent
LABELS = ["blobs", "random", "tiny_clusters"]
FPC = """
table <- read.csv(commandArgs(TRUE)[1])
rows <- list()
for (metric in c("euclidean", "manhattan")) for (name in commandArgs(TRUE)[-1]) {
  d <- dist(table[, c("x0", "x1", "x2")], method = metric)
  s <- fpc::cqcluster.stats(d, table[[name]], standardisation = "none")
  old <- fpc::cluster.stats(d, table[[name]], table$truth)
  values <- c(
    diameter = 1 - s$max.diameter / max(d), min_separation = s$min.separation / max(d),
    separation = s$sindex / max(d), widest_gap = 1 - s$widestgap / max(d),
    gap = 1 - mean(s$cwidegap) / max(d), gamma = max(0, old$pearsongamma), medoid_fit = 1 - s$pamc / max(d),
    silhouette = s$asw, dunn = s$dunn, entropy = old$entropy / log(s$cluster.number),
    ari = old$corrected.rand, vi = old$vi)
  rows[[length(rows) + 1]] <- data.frame(oracle = "fpc", metric, labels = name, key = names(values),
                                         value = sprintf("%.15g", values))
}
write.csv(do.call(rbind, rows), stdout(), row.names = FALSE)
"""


def inputs():
    rng = np.random.default_rng(1)
    truth = rng.integers(1, 4, 150)
    table = pd.DataFrame((rng.normal(size=(150, 3)) + 2.5 * np.eye(3)[truth - 1]).round(6)).add_prefix("x")
    blobs = table.to_numpy().argmax(axis=1) + 1
    return table.assign(
        truth=truth, blobs=blobs, random=rng.integers(1, 6, 150), tiny_clusters=np.r_[4, 5, 5, blobs[3:]]
    )


def scikit_learn(table):
    X = table[["x0", "x1", "x2"]]
    for name in LABELS:
        labels = table[name]
        for metric in ("euclidean", "manhattan", "cosine", "correlation"):
            yield metric, name, "silhouette", metrics.silhouette_score(X, labels, metric=metric)
        (_, false_pairs), (missed_pairs, true_pairs) = metrics.pair_confusion_matrix(table.truth, labels)
        majority = table.truth.groupby(labels).transform(lambda classes: classes.mode()[0])
        values = {
            "calinski_harabasz": metrics.calinski_harabasz_score(X, labels),
            "davies_bouldin": metrics.davies_bouldin_score(X, labels),
            "ari": metrics.adjusted_rand_score(table.truth, labels),
            "mi": metrics.mutual_info_score(table.truth, labels),
            "nmi": metrics.normalized_mutual_info_score(table.truth, labels),
            "ami": metrics.adjusted_mutual_info_score(table.truth, labels),
            "purity": metrics.accuracy_score(table.truth, majority),
            "pair_precision": true_pairs / (true_pairs + false_pairs),
            "pair_recall": true_pairs / (true_pairs + missed_pairs),
        }
        if name == "blobs":  # the others have tied majorities, which scikit-learn cannot share out
            values["class_precision"] = metrics.precision_score(table.truth, majority, average="macro")
            values["class_recall"] = metrics.recall_score(table.truth, majority, average="macro")
        yield from (("euclidean", name, key, value) for key, value in values.items())


if __name__ == "__main__":
    table = inputs()
    table.to_csv(HERE / "oracle_inputs.csv", index=False)
    printed = subprocess.check_output(["Rscript", "-e", FPC, HERE / "oracle_inputs.csv", *LABELS], text=True)
    python = pd.DataFrame(scikit_learn(table), columns=["metric", "labels", "key", "value"])
    oracles = pd.concat([pd.read_csv(io.StringIO(printed)), python.assign(oracle="scikit-learn")])
    oracles.to_csv(HERE / "oracles.csv", index=False)
