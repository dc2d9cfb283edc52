"""The stored format 3 bundle, of a log with column types and edits, which later versions must open."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import clusterreport as cr
from clusterreport.bundle.config import read_config
from clusterreport.bundle.manifest import hash_file, read_manifest
from clusterreport.bundle.tables import read_csv

HERE = Path(__file__).parent


@pytest.fixture
def bundle(folder):
    return Path(shutil.copytree(HERE / "format3", folder / "bundle"))


def test_it_opens_whole_and_its_config_runs(bundle):
    manifest = read_manifest(bundle)
    assert (manifest.format, manifest.verdict.chosen) == (3, "edited")
    assert {name: hash_file(bundle / name) for name in manifest.files} == manifest.files
    study = cr.analyze(bundle / "data" / "orders.csv", **read_config(bundle / "config.yaml"))
    assert list(study.chosen.labels) == list(read_csv(bundle / "labels.csv")["cluster"])


def test_it_assigns_a_new_log_as_it_did(bundle, cli):
    shutil.rmtree(bundle / "data")
    assert cli("assign", bundle, HERE / "format3_new.csv", "--out", "cases.csv").status == 0
    expected = pd.read_csv(HERE / "format3_assigned.csv")
    pd.testing.assert_frame_equal(pd.read_csv("cases.csv")[expected.columns], expected, atol=1e-5)


def test_a_later_wave_follows_it(bundle):
    study = cr.analyze(HERE / "format3_new.csv", like=bundle, methods="kmeans", k="2-4")
    early = read_csv(bundle / "labels.csv").set_index("Customer ID")["cluster"] == "Early"
    assert (study.chosen.labels[early.reindex(study.chosen.labels.index)] == "Early").sum() == 20
