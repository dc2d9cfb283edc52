"""This version beside release 0.2.0, each from a normal `pip install` in an environment of its own.

python benchmarks/release.py OLD_PYTHON [TABLE ...] [--rows labels,million,assign,wide,categories,tables]

The row `tables` sums whole reports on the files that are named, or on --most of them, evenly spread.
--scale 0.1 shrinks the generated tables, for a trial. With 24 tables, all rows take about 10 minutes.
"""

import argparse
import contextlib
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from reports import PENGUINS, table
from timing import checked, compare, seconds, seconds_and_gigabytes

# Each prints its seconds.
LABELS = """
import sys, timeit, pandas as pd, clusterreport as cr
data = pd.read_parquet(sys.argv[1])
print(min(timeit.repeat(lambda: cr.analyze(data, methods="kmeans", k=4).chosen.labels, number=1, repeat=4)))
"""
STUDY = """
import sys, tempfile, timeit, clusterreport as cr
study = cr.analyze(sys.argv[1])
print(timeit.timeit(lambda: cr.report(study, tempfile.mkdtemp(dir=".")), number=1))
"""
ROWS_AT_ONCE = 500_000


def side_by_side(work, measure, given):
    """`measure` takes a version's Python."""
    compare(work, measure(sys.executable), "0.2.0", measure(given.old))


def script(code, path):
    return lambda python: float(checked(python, "-P", "-c", code, path))


def command(python, *words):
    return python, "-P", "-m", "clusterreport", *words


def report(python, path, *flags):
    """The seconds of a whole command, with HTML and PDF."""
    words = command(python, "run", path, *flags, "--out", tempfile.mkdtemp(dir="."))
    return seconds(lambda: checked(*words), 1, warm=False)[0]


def labels(given):
    table(3000, 10, 21).to_parquet("small.parquet")
    side_by_side("The labels of k-means at k = 4, 3,000 x 10", script(LABELS, "small.parquet"), given)


def million(given):
    table(n := round(1_000_000 * given.scale), 20, 22).to_parquet(path := "million.parquet")
    side_by_side(f"cr.report(study), {n:,} x 20", script(STUDY, path), given)
    side_by_side(f"A first report, {n:,} x 20", lambda python: report(python, path), given)
    side_by_side("The same with --names", lambda python: report(python, path, "--names", "1=Loyal"), given)


def assign(given):
    """Both versions get a bundle of 0.2.0, and an export with a title and a total."""
    n = round(10_000_000 * given.scale)
    rows = table(ROWS_AT_ONCE, 10, 23).round(3)
    rows["plan"] = np.where(rows["x0"] > 0, "Basic", "Plus, yearly")
    rows.insert(0, "customer_id", range(ROWS_AT_ONCE))
    rows[:5000].to_csv("training.csv", index=False)
    checked(*command(given.old, "run", "training.csv", "--methods", "kmeans", "--k", "6", "--out", "bundle"))
    n, totals = n - 5, 0  # 0.2.0 counts every line against its limit of 10,000,000
    with open("new.csv", "wb") as file:
        file.write(b"All customers\n\n")
        for start in range(0, n, ROWS_AT_ONCE):
            part = rows[: n - start].assign(customer_id=rows["customer_id"] + start)
            pyarrow.csv.write_csv(pa.table(part), file, pyarrow.csv.WriteOptions(include_header=not start))
            totals += part.filter(like="x").sum()
        file.write(f"Total,{','.join(map(str, totals))},\n".encode())
    (new, peak), (old, old_peak) = (
        seconds_and_gigabytes(*command(python, "assign", "bundle", "new.csv", "--out", out))
        for python, out in ((sys.executable, "ours.csv"), (given.old, "theirs.csv"))
    )
    ours, theirs = (
        pd.read_csv(out, usecols=["customer_id", "cluster"]) for out in ("ours.csv", "theirs.csv")
    )
    if len(ours) != n or not ours.equals(theirs):
        sys.exit("The versions assign differently.")
    compare(f"assign, a CSV of {n:,} x 12 ({peak:.2f} GB)", new, f"0.2.0 ({old_peak:.2f} GB)", old)


def wide(given):
    table(200, p := round(20_000 * given.scale), 24).round(4).to_csv("wide.csv", index=False)
    side_by_side(f"A report, 200 x {p:,}", lambda python: report(python, "wide.csv"), given)


def categories(given):
    levels = np.random.default_rng(25).integers(40, size=(5000, p := round(200 * given.scale)))
    pd.DataFrame(levels).map("level {}".format).add_prefix("c").to_csv("levels.csv", index=False)
    side_by_side(
        f"A report, 5,000 x {p} of 40 categories", lambda python: report(python, "levels.csv"), given
    )


def tables(given):
    """The two versions take turns, so that a busy minute costs both."""
    places = np.linspace(0, len(given.files) - 1, min(given.most, len(given.files))).round().astype(int)
    times = {
        path.name: {"ours": report(sys.executable, path), "0.2.0": report(given.old, path)}
        for path in (given.files[place] for place in places)
    }
    print((times := pd.DataFrame(times).T).round(1).to_string())
    compare(f"Reports on {len(times)} tables", times["ours"].sum(), "0.2.0", times["0.2.0"].sum())


def main():
    rows = {each.__name__: each for each in (labels, million, assign, wide, categories, tables)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("old", type=os.path.abspath)
    parser.add_argument("files", nargs="*", type=lambda name: Path(name).absolute(), default=[PENGUINS])
    parser.add_argument("--rows", type=lambda names: [rows[name] for name in names.split(",")])
    parser.add_argument("--most", type=int, default=24)
    parser.add_argument("--scale", type=float, default=1)
    given = parser.parse_args()
    if os.environ.get("PYTHONPATH"):
        sys.exit("Unset PYTHONPATH, with which both versions could be this one.")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["CLUSTERREPORT_CACHE"] = os.path.abspath("cache")
        for python in (sys.executable, given.old):  # which compiles the kernels
            report(python, PENGUINS)
        for row in given.rows or rows.values():
            row(given)


if __name__ == "__main__":
    main()
