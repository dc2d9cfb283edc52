"""Whole commands beside the notebooks that people write today. Run it from a normal `pip install`.

python benchmarks/reports.py [penguins] [first_run] [medium] [start] [batch] [million] [growth]
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import silhouette_score
from synthetic import blobs
from timing import checked, compare, main, run, seconds, seconds_and_gigabytes

import clusterreport as cr

PENGUINS = Path(__file__).resolve().parents[1] / "examples" / "data" / "penguins.csv"
IMPORTS = "import pandas as pd, seaborn as sns, sklearn"
USUAL_NOTEBOOK = """
import matplotlib.pyplot as plt
from sklearn import cluster, manifold, metrics, mixture, preprocessing

X = preprocessing.scale(pd.read_csv("table.csv"))
fits = {}
for k in range(2, 11):
    fits["k-means", k] = cluster.KMeans(k, random_state=0).fit_predict(X)
    fits["Ward", k] = cluster.AgglomerativeClustering(k).fit_predict(X)
    fits["mixture", k] = mixture.GaussianMixture(k, random_state=0).fit_predict(X)
scores = pd.DataFrame(
    {key: [metrics.silhouette_score(X, y), metrics.calinski_harabasz_score(X, y)] for key, y in fits.items()}
).T
plt.scatter(*manifold.TSNE(random_state=0).fit_transform(X).T, c=fits[scores[0].idxmax()])
scores
"""


def table(n, p, seed):
    return pd.DataFrame(blobs(n, p, 6, seed, spread=1.5)).add_prefix("x")


def report(path, *flags):
    return lambda: checked("clusterreport", "run", path, "--out", "bundle", *flags)


def notebook(*cells):
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(c) for c in cells]), "in.ipynb")

    def execute():
        checked("papermill", "in.ipynb", "out.ipynb", "--kernel", "python3", "--language", "python")
        checked("jupyter-nbconvert", "--to", "html", "out.ipynb")

    return execute


def penguins():
    ours, theirs = seconds(report(PENGUINS))[0], seconds(notebook(IMPORTS))[0]
    compare("Default penguins report", ours, "A notebook that only imports", theirs)
    print(f"Its HTML: {os.path.getsize('bundle/report.html') / 1e6:.2f} MB")


def first_run():
    """With empty caches for compiled kernels and for fonts."""
    os.environ.update(NUMBA_CACHE_DIR=os.path.abspath("numba"), MPLCONFIGDIR=os.path.abspath("matplotlib"))
    first = seconds(report(PENGUINS), 1, warm=False)[0]
    compare("The first run", first, "A warm run", seconds(report(PENGUINS), warm=False)[0])


def medium():
    table(20_000, 10, 21).to_csv("table.csv", index=False)
    ours, theirs = seconds(report("table.csv"), 1)[0], seconds(notebook(IMPORTS, USUAL_NOTEBOOK), 1, False)[0]
    compare("Default report, 20,000 x 10", ours, "The usual scikit-learn notebook", theirs)


def start():
    theirs = seconds(lambda: checked(sys.executable, "-c", "import pandas"), 10)[0]
    for work, words in [("--help", ["--help"]), ("A misspelt option", ["run", PENGUINS, "--metods", "ward"])]:
        compare(
            work, seconds(lambda words=words: run("clusterreport", *words), 10)[0], "import pandas", theirs
        )


def batch():
    paths = [f"small{seed}.csv" for seed in range(20)]
    for seed, path in enumerate(paths):
        table(300, 5, seed).to_csv(path, index=False)
    report(paths[0])()
    ours = seconds(lambda: checked("clusterreport", "batch", *paths, "--out", "many"), 1, False)[0]
    theirs = seconds(lambda: [report(path)() for path in paths], 1, False)[0]
    compare("Batch of 20 small files", ours, "20 single runs", theirs)


def million():
    command = Path(sys.executable).with_name("clusterreport"), "run", "large.parquet", "--out", "bundle"
    report(PENGUINS)()
    times = {}
    for n in (100_000, 1_000_000):
        table(n, 20, 22).to_parquet("large.parquet")
        times[n], peak = seconds_and_gigabytes(*command)
        print(f"Default report, {n:,} x 20: {times[n]:.1f} s, {peak:.2f} GB", flush=True)
    work, X = "Default report, 1,000,000 x 20", table(100_000, 20, 22)
    compare(work, times[1_000_000], "The same on 100,000 x 20", times[100_000])
    theirs = seconds(lambda: silhouette_score(X, X["x0"] > 0), 1, False)[0]
    compare(work, times[1_000_000], "scikit-learn's silhouette of 100,000 x 20", theirs)


def growth():
    """Each interface at a usual size and at ten times it."""
    times = {}
    for n in (2000, 20_000):
        rows = table(n, 10, 23)
        rows.to_csv("rows.csv", index=False)
        rows.assign(mine=np.digitize(rows["x0"], [-1, 1])).to_csv("labelled.csv", index=False)
        rows.assign(kind=np.where(rows["x0"] > 0, "a", "b")).to_csv("mixed.csv", index=False)
        pd.DataFrame(squareform(pdist(rows[: n // 4]))).add_prefix("row").to_parquet("matrix.parquet")
        tasks = {
            "clusterreport score": lambda: checked(
                "clusterreport", "score", "labelled.csv", "--labels", "mine"
            ),
            "cr.analyze": lambda: cr.analyze("rows.csv"),
            "run, Gower": report("mixed.csv", "--metric", "gower"),
            "run, precomputed (a quarter of the rows)": report("matrix.parquet", "--metric", "precomputed"),
            "run": report("rows.csv"),
            "assign": lambda: checked("clusterreport", "assign", "bundle", "rows.csv", "--out", "new.csv"),
            "reproduce": lambda: checked("clusterreport", "reproduce", "bundle"),
        }
        times[f"{n:,} x 10"] = {
            name: seconds(task, 1, warm=name == "cr.analyze")[0] for name, task in tasks.items()
        }
    print(pd.DataFrame(times).round(1).to_string())


if __name__ == "__main__":
    os.chdir(scratch := tempfile.mkdtemp())
    try:
        main({task.__name__: task for task in (penguins, first_run, medium, start, batch, million, growth)})
    finally:
        shutil.rmtree(scratch)
