"""The stored format 2 bundle, which every later version must open and assign with as it did."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import clusterreport as cr
from clusterreport.bundle.config import read_config
from clusterreport.bundle.manifest import hash_file, read_manifest

HERE = Path(__file__).parent


@pytest.fixture
def bundle(folder):
    return Path(shutil.copytree(HERE / "format2", folder / "bundle"))


def test_it_opens_whole_and_its_config_runs(bundle):
    manifest = read_manifest(bundle)
    assert (manifest.format, manifest.verdict.chosen) == (2, "spectral-3")
    assert {name: hash_file(bundle / name) for name in manifest.files} == manifest.files
    study = cr.analyze(bundle / "data" / "shoppers.csv", **read_config(bundle / "config.yaml"))
    assert list(study.chosen.sizes.index) == ["Casual", "Regular", "3"]


@pytest.mark.parametrize(("flags", "stored"), [((), "assigned"), (("--portable",), "portable")])
def test_it_assigns_as_it_did(bundle, cli, flags, stored):
    rows = bundle / "data" / "shoppers.csv"
    assert cli("assign", bundle, rows, "--out", "rows.csv", "--no-drift-report", *flags).status == 0
    expected = pd.read_csv(HERE / f"format2_{stored}.csv")
    pd.testing.assert_frame_equal(pd.read_csv("rows.csv")[expected.columns], expected, atol=1e-5)


def test_its_sql_gives_the_portable_clusters(bundle, cli):
    query = cli("export", bundle, "--sql", "--table", "shoppers").out
    with closing(sqlite3.connect(":memory:")) as database:
        pd.read_csv(bundle / "data" / "shoppers.csv").to_sql("shoppers", database, index=False)
        clusters = pd.read_sql(query, database)["cluster"]
    assert list(clusters) == list(pd.read_csv(HERE / "format2_portable.csv")["cluster"])
