"""assign and export on the command line, with only a bundle."""

import json
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
from bs4 import BeautifulSoup

import clusterreport as cr
from clusterreport.bundle.tables import read_csv

QUIET = ("--out", "rows.csv", "--no-drift-report")


@pytest.fixture(scope="module")
def bundle(tmp_path_factory, blobs, write_template):
    """Of a rule that needs the original rows, which are gone."""
    home = tmp_path_factory.mktemp("home")
    blobs()[["customer_id", "x", "y"]].rename(columns={"y": "<y>"}).to_csv(home / "shops.csv", index=False)
    options = {"methods": "average", "k": 3, "choose": "average-3", "names": "1=<b>", "formats": []}
    made = cr.report(home / "shops.csv", home / "out", notebook=write_template(home / "t.ipynb"), **options)
    (home / "shops.csv").unlink()
    return made


@pytest.fixture
def new(folder, blobs):
    rows = blobs(1)[["customer_id", "x", "y"]].rename(columns={"y": "<y>"})
    rows.to_csv("new.csv", index=False)
    return rows


def test_without_the_data_the_portable_rule_is_used_and_sql_agrees(bundle, new, cli):
    result = cli("assign", bundle, "new.csv", *QUIET)
    assert "original data was not found" in result.err and "100.0% of held-out rows" in result.err
    assert "No drift found" in result.out and not Path("rows.drift.html").exists()
    assigned = read_csv(Path("rows.csv"))
    assert assigned["cluster"].equals(read_csv(bundle / "labels.csv")["cluster"])
    assert "not found" not in cli("assign", bundle, "new.csv", "--portable", *QUIET).err
    assert read_csv(Path("rows.csv")).equals(assigned)
    assert "hash differs" in cli("assign", bundle, "new.csv", "--data", "new.csv", *QUIET).err
    with closing(sqlite3.connect(":memory:")) as connection:
        new.to_sql("shops", connection, index=False)
        assert pd.read_sql(cli("export", bundle, "--sql").out, connection)["cluster"].equals(
            assigned["cluster"]
        )
    assert "postgres" in cli("export", bundle, "--sql", "--dialect", "postgress").err


def test_the_drift_report_names_the_column_and_shows_who_moved(bundle, new, cli):
    new.assign(**{"<y>": new["<y>"] + 30})[5:].to_csv("new.csv", index=False)
    result = cli("assign", bundle, "new.csv", "--out", "deep/rows.csv")
    assert result.status == 0 and "Columns that moved: '<y>'." in result.out
    assert {path.name for path in Path("deep").iterdir()} == {
        "rows.csv",
        "rows.drift.html",
        "rows.drift.ipynb",
    }
    page = BeautifulSoup(Path("deep/rows.drift.html").read_text("utf-8"), "html.parser")
    assert "1 column moved: <y>." in page.get_text() and "40 cases are in both waves" in page.get_text()
    labels = read_csv(bundle / "labels.csv")["cluster"]
    then, now = labels[5:], read_csv(Path("deep/rows.csv"))["cluster"]
    header, *rows = ([c.get_text().strip() for c in row(["th", "td"])] for row in page("table")[-2]("tr")[1:])
    shown = {
        (row[0].split()[-1], name.split()[-1]): count
        for row in rows
        for name, count in zip(header[1:], row[1:], strict=True)
    }
    moves = Counter(zip(then, now, strict=True)) + Counter((each, "Left") for each in labels[:5])
    assert {pair: int(count) for pair, count in shown.items() if count not in ("0", "–")} == moves


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr("clusterreport.assigning.pipeline._MOST_ROWS_PER_PART", 10)


@pytest.mark.parametrize("ids", ["column", "none", "index"])
def test_parts_give_what_the_whole_gives(ids, bundle, new, cli, request):
    new = new if ids == "column" else new.drop(columns="customer_id")
    new = new.set_axis(pd.RangeIndex(100, 145, name="customer_id")) if ids == "index" else new
    new.to_csv("new.csv", index=ids == "index")
    new.to_parquet("new.parquet")
    whole = cli("assign", bundle, "new.csv", *QUIET).out, Path("rows.csv").read_text()
    request.getfixturevalue("small_parts")
    for name in ("new.csv", "new.parquet"):
        assert (cli("assign", bundle, name, *QUIET).out, Path("rows.csv").read_text()) == whole


def test_a_late_failure_or_an_empty_column_changes_no_file(bundle, new, cli, folder, contents, small_parts):
    new.assign(x=[*new["x"][:-1].astype(str), "lots"]).to_parquet("late.parquet")
    new.assign(x=None).to_csv("empty.csv", index=False)
    Path("rows.csv").write_text("earlier")
    before = contents(folder)
    late, empty = (cli("assign", bundle, name, "--out", "rows.csv") for name in ("late.parquet", "empty.csv"))
    assert (late.status, empty.status) == (2, 2) and contents(folder) == before
    assert "After the first 40 rows" in late.err and "no value at all in 'x'" in empty.err


def test_format_1_does_what_it_can_and_says_what_it_cannot(old_bundle, cli):
    data, labels = old_bundle / "data" / "shops.csv", read_csv(old_bundle / "labels.csv")["cluster"]
    result = cli("assign", old_bundle, data, "--portable", "--out", "rows.csv")
    assert "Drift was not checked" in result.err and read_csv(Path("rows.csv"))["cluster"].equals(labels)
    with closing(sqlite3.connect(":memory:")) as connection:
        pd.read_csv(data).to_sql("shops", connection)
        found = pd.read_sql(cli("export", old_bundle, "--sql").out, connection)["cluster"]
    assert found.astype(str).equals(labels)

    model = json.loads((old_bundle / "model.json").read_text()) | {"rule": {"kind": "nearest_row"}}
    (old_bundle / "model.json").write_text(json.dumps(model))
    assert "has no portable stand-in" in cli("export", old_bundle, "--sql").err
    shutil.rmtree(data.parent)
    assert "(format 1) was made by clusterreport 0.1.0" in cli("reproduce", old_bundle).err


def test_a_format_1_bundle_refuses_an_empty_column_too(old_bundle, cli):
    rows = pd.read_csv(old_bundle / "data" / "shops.csv")
    column = rows.select_dtypes("float").columns[0]
    rows.assign(**{column: None}).to_csv("new.csv", index=False)
    done = cli("assign", old_bundle, "new.csv", "--out", "a.csv")
    assert done.status == 2 and f"no value at all in '{column}'" in done.err and not Path("a.csv").exists()


def test_a_bundle_that_left_out_a_last_row_called_total_still_assigns(bundle, new, cli, monkeypatch):
    Path("old.csv").write_text(new.to_csv(index=False) + "Total,1,1\n")
    monkeypatch.setattr("clusterreport.bundle.usable_rule.find_data", lambda *_: Path("old.csv"))
    assert "not found" not in cli("assign", bundle, "new.csv", *QUIET).err
    assert read_csv(Path("rows.csv"))["cluster"].equals(read_csv(bundle / "labels.csv")["cluster"])
