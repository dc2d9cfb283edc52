"""This version beside an earlier one, each from a normal `pip install` in an environment of its own.

python benchmarks/release.py OLD_PYTHON analyze FILE ...    cr.analyze, warm, without and with `scores`
python benchmarks/release.py OLD_PYTHON report FILE ...     whole commands, with HTML and PDF
python benchmarks/release.py OLD_PYTHON large               1,000,000 x 20, and many categories
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from reports import PENGUINS, table
from timing import checked, compare, seconds_and_gigabytes

ANALYZE = """
import sys, time, clusterreport as cr
cr.analyze(sys.argv[1]).scores
for path in sys.argv[2:]:
    start = time.perf_counter()
    study = cr.analyze(path)
    verdict = time.perf_counter() - start
    study.scores
    print(verdict, time.perf_counter() - start)
"""


def analyze(pythons, files, scratch):
    times = {
        version: np.loadtxt(checked(python, "-P", "-c", ANALYZE, PENGUINS, *files).splitlines(), ndmin=2)
        for version, python in pythons.items()
    }
    print(pd.DataFrame(np.hstack(list(times.values())), [file.stem for file in files]).round(2).to_string())
    for work, new, old in zip(
        ["cr.analyze", "With scores"], *(each.sum(axis=0) for each in times.values()), strict=True
    ):
        compare(work, new, "Before", old)


def run(python, path, scratch):
    return seconds_and_gigabytes(
        python, "-P", "-m", "clusterreport", "run", path, "--out", tempfile.mkdtemp(dir=scratch)
    )


def report(pythons, files, scratch):
    """The two versions take turns, so that a busy minute costs both."""
    times = pd.DataFrame(
        [
            {version: run(python, file, scratch)[0] for version, python in pythons.items()}
            for file in [PENGUINS, *files]
        ][1:],
        [file.stem for file in files],
    )
    print(times.round(1).to_string())
    compare("The whole report", times["new"].sum(), "Before", times["old"].sum())


def large(pythons, files, scratch):
    table(1_000_000, 20, 22).to_parquet(million := scratch / "million.parquet")
    (new, peak), (old, old_peak) = (run(python, million, scratch) for python in pythons.values())
    compare(f"1,000,000 x 20 ({peak:.2f} GB)", new, f"Before ({old_peak:.2f} GB)", old)
    table(3000, 60, 24).to_csv(numbers := scratch / "numbers.csv", index=False)
    levels = pd.DataFrame(np.random.default_rng(24).integers(40, size=(3000, 60)))
    levels.map("level {}".format).add_prefix("c").to_csv(
        categories := scratch / "categories.csv", index=False
    )
    turns = [[run(pythons["new"], path, scratch)[0] for path in (categories, numbers)] for _ in range(3)]
    ours, theirs = np.mean(turns, axis=0)
    compare("3,000 x 60 columns of 40 categories", ours, "3,000 x 60 numbers", theirs)


if __name__ == "__main__":
    old, task, *paths = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        benchmark = {each.__name__: each for each in (analyze, report, large)}[task]
        benchmark({"new": sys.executable, "old": old}, list(map(Path, paths)), Path(folder))
