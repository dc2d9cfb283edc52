"""Delimited text that is read in parts gives the rows that it gives when read whole."""

import gzip

import numpy as np
import pandas as pd
import pytest

from clusterreport.errors import InputError
from clusterreport.options import Options
from clusterreport.reading.formats import fields, text
from clusterreport.reading.parts import read_in_parts
from clusterreport.reading.table import read_table

N = 900
_rng = np.random.default_rng(0)
ROWS = pd.DataFrame(
    {
        "name": [f"c{n}" for n in range(N)],
        "spend": np.sort(_rng.gamma(2, 50, N)).round(2),
        "visits": _rng.poisson(9, N),
    }
)
HEADER, *LINES = ROWS.to_csv(index=False).splitlines()


def statistic(name, how, rows=ROWS):
    return f"{name},{rows['spend'].agg(how):.2f},{rows['visits'].agg(how):.2f}"


def with_subtotals():
    blocks = (
        [*LINES[at : at + 300], statistic("Subtotal", "sum", ROWS[at : at + 300])] for at in (0, 300, 600)
    )
    return [HEADER, *(line for block in blocks for line in block), statistic("Grand total", "sum")]


STATISTICS = {"Mean": "mean", "Median": "median", "Min": "min", "Max": "max", "SD": "std", "Count": "count"}
# Each with the number of cases that it has.
FILES = {
    "plain": ([HEADER, *LINES], N),
    "title and footer": (["Sales 2024", "", HEADER, *LINES, "", "Source: our shop"], N),
    "units": ([HEADER, ",(EUR),(count)", *LINES], N),
    "no header": (LINES, N),
    "total": ([HEADER, *LINES, statistic("Total", "sum"), "", "Exported on Monday"], N),
    "total on top": ([HEADER, statistic("Total", "sum"), *LINES], N),
    "unnamed total": ([HEADER, *LINES, statistic("", "sum")], N),
    "unnamed mean": ([HEADER, *LINES, statistic("", "mean")], N),
    "statistics": ([HEADER, *LINES, *(statistic(*each) for each in STATISTICS.items())], N),
    "subtotals": (with_subtotals(), N),
    "a firm called Total": ([HEADER, *LINES[:400], "Total SA,9000,90", *LINES[400:], "Total,80,7"], N + 2),
    "joined files": ([HEADER, *LINES[:300], HEADER, *LINES[300:700], "", HEADER, *LINES[700:]], N),
    "empty rows": ([HEADER, *LINES[:500], ",,", *LINES[500:], *[""] * 9000], N + 1),
    "line breaks in cells": ([HEADER, *(f'"a\nb{line}'.replace(",", '",', 1) for line in LINES)], N),
    "late decimal comma": (
        ["name;spend;visits", *(f"c{n};{n % 70}{',5' * (n > 600)};3" for n in range(N))],
        N,
    ),
    "late thousands": ([HEADER, *LINES[:200], *(f'c{n},"1,{n}",3' for n in range(200, N))], N),
    "late accents": ([HEADER, *LINES, "Müller Bäckerei Größe,3.5,4", "Société Générale,2.5,4"], N + 2),
    "one column": (["spend", *(str(n % 7 or "") for n in range(2, 8 * N))], 8 * N - 2),
    "empty ends left out for long": ([HEADER, *LINES[:300], *["c,3.5"] * 1200, *LINES[300:]], N + 1200),
    "empty ends left out": ([HEADER, *LINES[:700], "c,3.5", *LINES[700:]], N + 1),
}


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(fields, "_PART", 3000)
    monkeypatch.setattr(text, "_BLOCK", 3000)


def assert_same(path, cases):
    whole, parts = read_table(path, Options(), is_new=True), list(read_in_parts(path, Options(), 0))
    assert len(parts) > 2 and len(whole.frame) == cases
    frame = pd.concat([part.frame for part in parts], ignore_index=True)
    pd.testing.assert_frame_equal(frame, whole.frame, check_dtype=False)
    assert np.array_equal(np.concatenate([part.lines for part in parts]), whole.lines)
    assert parts[-1].declared == whole.declared
    return frame


@pytest.mark.parametrize("kind", FILES)
def test_parts_are_the_whole(tmp_path, kind):
    lines, cases = FILES[kind]
    (path := tmp_path / "new.csv").write_text("\n".join([*lines, ""]), encoding="utf-8")
    assert_same(path, cases)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
def test_in_any_encoding_and_compressed(tmp_path, encoding):
    lines, cases = FILES["late accents"]
    (path := tmp_path / "new.csv.gz").write_bytes(gzip.compress("\r\n".join(lines).encode(encoding)))
    assert assert_same(path, cases)["name"].iloc[-1] == "Société Générale"


@pytest.mark.parametrize(
    "lines",
    [
        [HEADER, "c,3.5", *LINES, "c,3.5,"],
        [HEADER, "c,3.5,", *LINES, "c,3.5", *LINES[:9]],
        [HEADER, *LINES, "c,3,5,4", *LINES[:9]],
        [HEADER, *LINES, "c,3."],
    ],
)
def test_a_broken_line_is_refused_in_the_same_words(tmp_path, lines):
    (path := tmp_path / "new.csv").write_text("\n".join(lines))
    with pytest.raises(InputError) as whole:
        read_table(path, Options(), is_new=True)
    with pytest.raises(InputError) as in_parts:
        list(read_in_parts(path, Options(), 0))
    assert str(in_parts.value) == str(whole.value)
