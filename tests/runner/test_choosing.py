"""A chosen and named clustering, through the bundle and back."""

import shutil
from pathlib import Path

import nbformat
import pandas as pd
import pytest

import clusterreport as cr
from clusterreport.bundle.config import override, read_config
from clusterreport.bundle.manifest import read_manifest
from clusterreport.bundle.tables import read_csv
from clusterreport.options import Options
from clusterreport.runner.kernel import Kernel
from clusterreport.runner.notebook import execute

NAMES = {"1": '=SUM(A1), "big"', "2": "007", "3": "NA"}
TRIED = {"methods": "kmeans,average", "k": "2-4"}


@pytest.mark.slow
def test_a_study_gives_the_bundle_of_its_command_which_assigns_and_reproduces(
    cli, folder, write_template, contents, monkeypatch
):
    template = write_template(folder / "t.ipynb")
    study = cr.analyze("data.csv", **TRIED)
    mine = study.choose("average-4", names=NAMES)
    flags = ["--methods", "kmeans,average", "--k", "2-4", "--choose", "average-4", "--formats", "html"]
    names = ",".join(f"{number}={name}" for number, name in NAMES.items())
    assert cli("run", "data.csv", *flags, "--names", names, "--notebook", template).status == 0
    bundle = folder / "reports" / "data"

    verdict, labels = read_manifest(bundle).verdict, read_csv(bundle / "labels.csv")
    assert (verdict.recommended, verdict.chosen) == (study.chosen.name, mine.chosen.name)
    assert verdict.chosen != verdict.recommended
    assert list(labels["cluster"]) == list(labels[verdict.chosen].replace(NAMES)) == list(mine.chosen.labels)
    assert "'=SUM" in (bundle / "labels.csv").read_text()
    assert cli("assign", bundle, "data.csv", "--out", "rows.csv").status == 0
    assert list(read_csv(Path("rows.csv"))["cluster"]) == list(mine.assign("data.csv")["cluster"])
    assert set(read_csv(Path("rows.csv"))["cluster"]) == {*NAMES.values(), "4"}
    assert cli("reproduce", bundle).status == 0

    monkeypatch.chdir(bundle.parent)  # the study knows where its file is
    twin = cr.report(mine, out="twin", formats="html", notebook=template)
    for name in ("labels.csv", "scores.csv", "model.json", "config.yaml"):
        assert contents(twin)[name] == contents(bundle)[name]
    assert read_manifest(twin).fingerprint == read_manifest(bundle).fingerprint


def test_a_study_is_reported_on_the_frame_as_it_was(folder, blobs, write_template):
    frame = blobs()[["x", "y"]]
    study = cr.analyze(frame, **TRIED).choose(names={1: "A"})
    frame["segment"], frame.loc[0, "x"] = study.chosen.labels, 99.0
    bundle = cr.report(study, formats=[], notebook=write_template(folder / "t.ipynb"))
    assert list(read_csv(bundle / "labels.csv")["cluster"]) == list(study.chosen.labels)
    assert list(read_manifest(bundle).columns) == ["x", "y"]


def test_a_study_is_not_reported_on_other_data_or_with_other_options(folder, blobs):
    points = blobs()[["x", "y"]].to_numpy().copy()
    from_file, from_array = (
        cr.analyze("data.csv", methods="ward", k=3),
        cr.analyze(points, methods="ward", k=3),
    )
    with pytest.raises(cr.InputError, match=r"Pass it to study\.choose"):
        cr.report(from_file, aim="compact")
    blobs(1).to_csv("data.csv")
    points[0] = 99
    for study in (from_file, from_array):
        with pytest.raises(cr.InputError, match="has changed"):
            cr.report(study)
    assert not Path("reports").exists()


def test_names_in_a_config_are_text_and_go_with_their_candidate(tmp_path):
    (tmp_path / "c.yaml").write_text("choose: mine\nnames: {1: yes, 007: 1.50, no: 2020-01-01}")
    values = read_config(tmp_path / "c.yaml")
    assert Options.parse(values).names == {"1": "yes", "007": "1.50", "no": "2020-01-01"}
    assert "names" in override(values, {"choose": "mine"})
    assert "names" not in override(values, {"choose": "ward-3"})


def test_the_config_and_notebook_of_a_format_1_bundle_still_work(old_bundle, cli):
    old = Path(shutil.move(old_bundle, "old"))
    verdict = read_manifest(old).verdict
    assert verdict.chosen == verdict.recommended
    given = ["--config", old / "config.yaml", "--notebook", old / "report.ipynb", "--formats", "html"]
    assert cli("run", old / "data" / "shops.csv", *given, "--out", "new").status == 0
    assert read_csv(Path("new/labels.csv"))["cluster"].equals(read_csv(old / "labels.csv")["cluster"])


@pytest.mark.slow
def test_the_example_notebook_runs_and_reports_its_named_clustering(example_data, tmp_path):
    examples = Path(shutil.copytree(example_data.parent, tmp_path / "examples"))
    notebook = nbformat.read(examples / "explore.ipynb", as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    with Kernel(examples) as kernel:
        ran = execute(notebook, {}, kernel, tmp_path).notebook
    shown = [output.get("data", {}) for cell in ran.cells for output in cell.get("outputs", [])]
    assert not [data for data in shown if list(data) == ["text/plain"] and "Figure" in data["text/plain"]]
    assert sum("image/png" in data for data in shown) >= 4
    names = read_csv(examples / "reports" / "penguins" / "labels.csv")["cluster"]
    typical = pd.read_csv(examples / "data" / "penguins.csv").groupby(names).median(numeric_only=True)
    bills, flippers = typical["bill_length_mm"], typical["flipper_length_mm"]
    assert (bills.idxmin(), bills.idxmax(), flippers.idxmax()) == ("Short bill", "Long bill", "Long flippers")
