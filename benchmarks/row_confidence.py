"""How well a low `confidence` marks the misplaced rows, on generated groups that overlap."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist
from sklearn.metrics import roc_auc_score

import clusterreport as cr
from clusterreport.catalog.methods import METHODS
from clusterreport.methods.assignment_rules import NearestRow

SHAPES = [(500, 2, 3), (500, 5, 4), (600, 12, 5), (500, 30, 3), (4000, 6, 4), (500, 3, 4)]  # n, p and k
NEAREST_CENTRES = 3.4  # standard deviations apart


def measured(seed: int, n: int, p: int, k: int) -> list[tuple[str, float, float]]:
    rng = np.random.default_rng(seed)
    groups, centres = rng.integers(k, size=n), rng.normal(size=(k, p))
    centres *= NEAREST_CENTRES / pdist(centres).min()
    rows = centres[groups] + rng.normal(size=(n, p)) * rng.uniform(0.8, 1.2, k)[groups, None]
    swapped = np.where(rng.uniform(size=n) < 0.05, (groups + 1) % k, groups)
    methods = [key for key in METHODS if key not in ("tree", "latent")]
    study = cr.analyze(rows, k=k, methods=methods, labels={"mine": swapped}, sample=800)
    steered = [
        study.choose(known=pd.Series(groups[:30]).astype(str)),
        study.choose(f"kmeans-{k}").merge(1, 2).split(1, k=2),
    ]
    fitted = [study[f"{key}-{k}"] for key in methods if f"{key}-{k}" in study]
    found = []
    for clustering in [study["mine"], *fitted, *(each.chosen for each in steered)]:
        table = clustering.confidence().assign(cluster=clustering.labels, group=groups)
        table = table[table["cluster"].astype(str) != "-1"]
        usual = table.groupby("cluster")["group"].agg(lambda own: own.mode()[0])
        is_misplaced = table["cluster"].map(usual) != table["group"]
        if 3 <= is_misplaced.sum() < len(table) / 4:
            kind = "nearest row" if isinstance(clustering.model.rule, NearestRow) else "other rules"
            is_second = (table["second"].map(usual) == table["group"])[is_misplaced].mean()
            area = roc_auc_score(is_misplaced, -table["confidence"])
            found.append(("own labels" if clustering.name == "mine" else kind, area, is_second))
    return found


if __name__ == "__main__":
    results = [each for seed, shape in enumerate(SHAPES, 100) for each in measured(seed, *shape)]
    table = pd.DataFrame(results, columns=["kind", "auc", "second"])
    print(table.groupby("kind").agg(["count", "mean", "min"]).round(2))
