"""Peak memory and CPU time of `assign` on Parquet: python benchmarks/assigning.py [ROWS].

The file has an ID and 20 measured columns. The bundle is made from its first 5,000 rows, and assigns with the
stand-in for a spectral clustering. Memory is that of the command and its kernel together.
"""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.parquet as pq

import clusterreport as cr

ROWS_PER_GROUP = 1_000_000


def rows_from(start: int, n: int) -> pd.DataFrame:
    rng, centres = np.random.default_rng([1, start]), np.random.default_rng(0).normal(0, 2, (5, 20))
    frame = pd.DataFrame(centres[rng.integers(5, size=n)] + rng.normal(size=(n, 20))).add_prefix("x")
    return frame.assign(customer_id=start + np.arange(n))


def main(rows: int = 10_000_000) -> None:
    with TemporaryDirectory() as name:
        new, out, training = Path(name, "new.parquet"), Path(name, "out.csv"), rows_from(0, 5000)
        options = {"methods": "spectral", "k": 5, "choose": "spectral-5", "sample": 1000, "formats": []}
        bundle = cr.report(training, Path(name, "bundle"), **options)
        with pq.ParquetWriter(new, pa.Schema.from_pandas(training, False), use_dictionary=False) as writer:
            for start in range(0, rows, ROWS_PER_GROUP):
                writer.write_table(pa.table(rows_from(start, min(ROWS_PER_GROUP, rows - start))))
        before, peak = os.times(), 0
        words = "assign", bundle, new, "--out", out, "--portable"
        process = psutil.Popen([sys.executable, "-m", "clusterreport", *words])
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children()]))
            time.sleep(0.05)
        seconds = sum(os.times()[2:4]) - sum(before[2:4])
        print(f"{rows:,} rows: {peak / 1e6:.0f} MB, {seconds:.0f} s of CPU, exit status {process.returncode}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
