"""Input past a limit is refused before memory is taken."""

import gzip
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

from clusterreport import InputError
from clusterreport.catalog.limits import MAX_COLUMNS, MAX_MATRIX_ROWS, MAX_ROWS

UNDER_A_CAP = """
import resource, sys
import psutil, pyarrow.parquet, python_calamine, scipy.io.arff
from clusterreport import InputError
from clusterreport.preparation.dataset import load
from clusterreport.options import Options

cap = psutil.Process().memory_info().data + 200 * 2**20
resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
for path in sys.argv[1:]:
    try:
        load(path, Options(metric="precomputed" if "matrix" in path else "euclidean"))
    except InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's cap on a process's data")
def test_files_past_each_limit_are_refused_under_a_memory_cap(saved, tmp_path):
    def repeated(name, line, thousands):
        return saved(gzip.compress(line * 1000) * thousands, name)

    book = openpyxl.Workbook()
    book.active["A1"] = book.active["ZZ1000000"] = 1
    book.save(tmp_path / "cells.xlsx")
    pa.parquet.write_table(pa.table({"a": pa.nulls(MAX_ROWS + 1, pa.int8())}), tmp_path / "rows.parquet")
    files = {
        repeated("rows.csv.gz", b"1,2\n", 11_000): "10,000,000 rows",
        repeated("cells.csv.gz", b"1," * 999 + b"1\n", 260): "250,000,000 cells",
        saved((b"1," * MAX_COLUMNS + b"1\n") * 3, "columns.csv"): "20,000 columns",
        repeated("matrix.csv.gz", b"1,2\n", 21): "20,000 rows and columns",
        repeated("rows.jsonl.gz", b'{"a":1}\n', 11_000): "10,000,000 rows",
        saved(gzip.compress(b"@relation r\n@data\n" + b"1\n" * 11_000_000, 1), "arff.gz"): "10,000,000 rows",
        tmp_path / "cells.xlsx": "250,000,000 cells",
        tmp_path / "rows.parquet": "10,000,000 rows",
    }
    run = subprocess.run([sys.executable, "-c", UNDER_A_CAP, *files], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    for message, limit in zip(run.stdout.splitlines(), files.values(), strict=True):
        assert limit in message


@pytest.mark.parametrize(
    ("shape", "metric"),
    [
        ((MAX_ROWS + 1, 2), "euclidean"),
        ((5, MAX_COLUMNS + 1), "euclidean"),
        ((MAX_ROWS, MAX_COLUMNS), "euclidean"),
        ((MAX_MATRIX_ROWS + 1,) * 2, "precomputed"),
    ],
)
def test_arrays_past_a_limit_are_refused_without_a_copy(shape, metric, read):
    with pytest.raises(InputError, match="limit"):
        read(np.broadcast_to(0.0, shape), metric=metric)


def test_the_limit_on_text_counts_what_is_unpacked(saved, read, monkeypatch):
    monkeypatch.setattr("clusterreport.reading.formats.text.MAX_TEXT_BYTES", 1000)
    with pytest.raises(InputError, match="GB of text"):
        read(saved(gzip.compress(b"1,2\n" * 300)))
    pd.DataFrame({"a": [1] * 600}).to_csv(path := saved("", "a.zip"), index=False)
    with pytest.raises(InputError, match="GB of text"):
        read(path)
