"""One real bundle, made with the built-in template from a file full of things that must not leak."""

import getpass
import hashlib
import io
import json
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from base64 import b64decode
from dataclasses import asdict
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pandas as pd
import pytest
from pypdf import PdfReader

import clusterreport as cr
from clusterreport.bundle.config import read_config
from clusterreport.bundle.inputs import locate
from clusterreport.bundle.tables import read_csv
from clusterreport.catalog.indexes import INDEXES
from clusterreport.options import Options

OPTIONS = {"k": "2-4", "methods": "kmeans,ward", "ignore": "secret", "title": 'Q3 {x} "<b>" $5'}


@pytest.fixture(scope="module")
def run(tmp_path_factory, blobs):
    root = tmp_path_factory.mktemp("FOLDERMARK {a}")
    inputs = root / "FOLDERMARK-inputs"
    inputs.mkdir()
    table = blobs()
    table.to_csv(inputs / "shops.csv", index=False)
    table[["customer_id"]].assign(mine=[0, 1, 2] * 15).to_csv(inputs / "labels.csv", index=False)
    (root / "random.py").write_text("raise SystemExit('the working folder shadows a library')")
    flags = [word for name, value in OPTIONS.items() for word in (f"--{name}", value)]
    words = ["run", inputs / "shops.csv", "--labels-file", inputs / "labels.csv", "--jobs", "2", *flags]
    done = subprocess.run(
        [sys.executable, "-P", "-m", "clusterreport", *words], cwd=root, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return SimpleNamespace(
        root=root, inputs=inputs, bundle=root / "reports" / "shops", done=done, table=table
    )


def test_the_terminal_names_stages_then_the_verdict_and_the_path(run):
    manifest = json.loads((run.bundle / "manifest.json").read_text())
    assert "Fitting k-means" in run.done.stderr.splitlines()
    assert run.done.stdout.startswith(manifest["headline"])
    assert str(Path("reports/shops/report.html")) in run.done.stdout


def test_the_files_are_those_of_format_2(run, contents):
    files = contents(run.bundle)
    manifest = json.loads(files.pop("manifest.json"))
    reports = {"report.html", "report.pdf", "report.ipynb"}
    assert files.keys() == reports | {"scores.csv", "labels.csv", "model.json", "config.yaml"}
    assert manifest["files"] == {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    assert manifest["format"] == 3
    assert manifest["data"]["sha256"] == hashlib.sha256((run.inputs / "shops.csv").read_bytes()).hexdigest()
    assert manifest["versions"]["pandas"] == pd.__version__
    assert list(manifest["columns"].values()) == ["id", "numeric", "numeric", "ignored", "ignored", "labels"]
    nbformat.validate(nbformat.reads(files["report.ipynb"].decode(), as_version=4))


def test_results_are_those_of_analyze_with_other_jobs(run, assert_same_scores):
    study = cr.analyze(run.inputs / "shops.csv", labels_file=run.inputs / "labels.csv", jobs=1, **OPTIONS)
    assert_same_scores(run.bundle, study)
    assert {key for key, index in INDEXES.items() if index.family != "external"} < set(study.scores)

    labels = read_csv(run.bundle / "labels.csv")
    assert list(labels) == ["customer_id", "cluster", *study.verdict.finalists, "confidence", "second"]
    sure = study.chosen.confidence()
    assert labels["confidence"].astype(float).tolist() == pytest.approx(sure["confidence"].tolist(), abs=6e-4)
    assert labels["second"].tolist() == sure["second"].astype(str).tolist()
    assert labels["customer_id"].tolist() == run.table["customer_id"].tolist()
    assert labels["cluster"].tolist() == study.labels[study.verdict.recommended].astype(str).tolist()
    recorded = json.loads((run.bundle / "manifest.json").read_text())["verdict"]
    assert recorded == asdict(study.verdict) | {"chosen": study.chosen.name}


def test_nothing_private_is_in_any_file(run, contents):
    paths = [sys.prefix, str(Path(cr.__file__).parent), f"{Path.home()}/", f"{tempfile.gettempdir()}/"]
    for name, content in contents(run.bundle).items():
        text = content.decode(errors="replace")
        if name.endswith(".pdf"):
            pdf = PdfReader(io.BytesIO(content))
            text = str(pdf.metadata) + "".join(page.extract_text() for page in pdf.pages)
        text = re.sub(r"svg\+xml;base64,([\w+/=]+)", lambda match: b64decode(match[1]).decode(), text)
        text = re.sub(r"base64,[\w+/=]+", "", text)
        markers = ["FOLDERMARK", "TEXTMARK", "HIDDENMARK", *["IDMARK"] * (name != "labels.csv")]
        assert [found for found in (*markers, *paths) if found in text] == [], name
        assert not any(str(x) in text and str(y) in text for x, y in run.table[["x", "y"]].to_numpy()), name
    # A user or host may be called like a word of the report, so only what is recorded is searched for them.
    notebook = nbformat.read(run.bundle / "report.ipynb", as_version=4)
    recorded = json.dumps([notebook.metadata, *(cell.metadata for cell in notebook.cells)])
    recorded += (run.bundle / "manifest.json").read_text() + (run.bundle / "config.yaml").read_text()
    assert not set(re.findall(r'"([^"]*)"|(?<=: )\S+', recorded)) & {getpass.getuser(), socket.gethostname()}


def test_the_config_is_complete_and_does_not_take_the_bundles_labels_for_the_users(run, monkeypatch):
    monkeypatch.chdir(run.inputs)
    values = read_config(run.bundle / "config.yaml")
    assert values.keys() == Options.model_fields.keys()
    assert Options.parse(values) == Options.parse(OPTIONS | {"labels_file": "labels.csv"})


def test_the_notebook_finds_its_inputs_by_hash_from_the_bundles_folder(run, monkeypatch):
    monkeypatch.chdir(run.bundle)
    data, options = locate("shops.csv", {"labels_file": "labels.csv", "k": [2]})
    assert Path(data).samefile(run.inputs / "shops.csv")
    assert Path(options["labels_file"]).samefile(run.inputs / "labels.csv")
    assert locate("other.csv", {}) == ("other.csv", {})


def test_reproduce_agrees_and_changes_nothing(run, cli, contents, monkeypatch):
    monkeypatch.chdir(run.inputs.parent)
    before = contents(run.root)
    result = cli("reproduce", run.bundle, "--jobs", "1")
    assert (result.status, result.out) == (0, "Reproduced: the verdict, labels and scores agree.\n")
    assert contents(run.root) == before


def test_reproduce_needs_the_very_same_data(run, cli, folder):
    shutil.copy(run.inputs / "labels.csv", folder)
    absent, changed = cli("reproduce", run.bundle), cli("reproduce", run.bundle, "--data", "data.csv")
    assert (absent.status, changed.status) == (2, 2)
    assert "'shops.csv' is neither" in absent.err and "--data" in absent.err
    assert "hash differs" in changed.err


def test_assign_needs_no_data_for_centroids_and_copes_with_other_columns(run, cli, folder):
    new = run.table.iloc[[0, 20, 40, 1]][["y", "customer_id", "x"]].assign(extra=1)
    new.iloc[-1, 0] = 500
    new.to_csv("new.csv", index=False)
    assert cli("assign", run.bundle, "new.csv", "--out", "out/rows.csv").status == 0
    assigned, labels = read_csv(Path("out/rows.csv")), read_csv(run.bundle / "labels.csv")
    assert list(assigned) == ["customer_id", "cluster", "far", "confidence", "second"]
    assert assigned["customer_id"].tolist() == new["customer_id"].tolist()
    assert assigned["cluster"][:3].tolist() == labels["cluster"][[0, 20, 40]].tolist()
    assert assigned["far"].tolist() == ["False", "False", "False", "True"]


def test_assign_never_overwrites_an_input(run, cli, folder):
    Path("link.csv").symlink_to("data.csv")
    for out in ("data.csv", "link.csv", run.bundle / "labels.csv", run.inputs / "shops.csv"):
        before = Path(out).read_bytes()
        assert cli("assign", run.bundle, "data.csv", "--out", out).status == 2
        assert Path(out).read_bytes() == before
