"""Bundles from Python, with custom templates and included data, after they have been passed on."""

import asyncio
import json
import shutil
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader
from sklearn.cluster import OPTICS, KMeans

import clusterreport as cr
from clusterreport.bundle.compare import result_differences, version_differences
from clusterreport.bundle.manifest import hash_file, read_manifest
from clusterreport.bundle.tables import read_csv
from clusterreport.runner.kernel import Kernel
from clusterreport.runner.notebook import execute, read_template

OWN_CELLS = (
    "import warnings\nwarnings.warn('mind this')\nprint(data)",
    "import pandas as pd\npd.DataFrame({'My column': ['My cell']})",
    "import matplotlib.pyplot as plt\nplt.plot([1, 2]);",
)


@pytest.fixture(scope="module")
def moved(tmp_path_factory, example_data, write_template):
    """A bundle with all kinds of side file, whose originals are gone."""
    home = tmp_path_factory.mktemp("FOLDERMARK")
    snails = pd.read_csv(example_data / "snails.csv")[:30]
    snails.to_csv(home / "snails.csv", index=False)
    pd.DataFrame({"mine": [1, 2] * 15}).to_csv(home / "labels.csv", index=False)
    bundle = cr.report(
        home / "snails.csv",
        out=home / "bundle",
        metric="geco",
        region_distances=shutil.copy(example_data / "snails_island_distances.csv", home),
        labels_file=home / "labels.csv",
        methods="average",
        k=[2, 3],
        include_data=True,
        notebook=write_template(home / "mine.ipynb", *OWN_CELLS),
    )
    assert bundle == home / "bundle"
    elsewhere = Path(shutil.move(bundle, tmp_path_factory.mktemp("elsewhere")))
    shutil.rmtree(home)
    return elsewhere


def test_own_tables_and_figures_appear_and_paths_do_not(moved, contents):
    html, pdf = (moved / "report.html").read_text(), PdfReader(moved / "report.pdf")
    assert "My cell" in html and "data:image/png" in html
    assert "My cell" in pdf.pages[0].extract_text()
    assert sum(len(page.images) for page in pdf.pages) == 1
    assert not [name for name, content in contents(moved).items() if b"FOLDERMARK" in content]


def test_a_bundles_notebook_serves_as_a_template(moved):
    again, template = (read_template(moved / name) for name in ("report.ipynb", "template.ipynb"))
    assert again == template


def test_a_moved_bundle_reproduces_and_says_first_that_it_runs_its_code(moved, cli, folder):
    result = cli("reproduce", moved)
    assert result.status == 0
    assert result.err.splitlines()[0].endswith("template.ipynb will now run.")


def test_its_notebook_runs_again_in_its_folder_and_overwrites_nothing(moved, contents, tmp_path):
    before = contents(moved)
    notebook = nbformat.read(moved / "report.ipynb", as_version=4)
    for cell in notebook.cells:
        cell.metadata.tags = []  # so that each cell runs as it was saved
    notebook.cells.append(nbformat.v4.new_code_cell("print(study.verdict.finalists)"))
    with Kernel(moved) as kernel:
        again = execute(notebook, {}, kernel, tmp_path).notebook
    assert again.cells[-2].outputs[0].text == f"{read_manifest(moved).verdict.finalists}\n"
    assert contents(moved) == before


def test_reproduce_lists_differences_and_fails(moved, cli, folder):
    bundle = Path(shutil.copytree(moved, "bundle"))
    labels = pd.read_csv(bundle / "labels.csv")
    labels.loc[4, "cluster"] = 9
    labels.to_csv(bundle / "labels.csv", index=False)
    result = cli("reproduce", bundle)
    assert result.status == 1
    assert "labels.csv: 'cluster' differs in 1 of 30 rows, first in row 5." in result.out


def test_scores_models_verdicts_and_versions_are_compared(moved, tmp_path):
    other = Path(shutil.copytree(moved, tmp_path / "other"))
    scores = pd.read_csv(other / "scores.csv")
    scores["gamma"] *= 1 + 1e-12
    scores.to_csv(other / "scores.csv", index=False)
    assert result_differences(moved, other) == version_differences(moved, other) == []

    scores.loc[0, "silhouette"] += 1e-4
    scores[:-1].to_csv(other / "scores.csv", index=False)
    (other / "model.json").write_text("null")
    manifest = json.loads((other / "manifest.json").read_text())
    manifest["versions"]["numpy"], manifest["verdict"]["recommended"] = "0.1", "other"
    (other / "manifest.json").write_text(json.dumps(manifest))
    starts = [
        "Verdict: recommended",
        "scores.csv: candidates that are gone",
        "scores.csv: silhouette",
        "model.json",
    ]
    assert all(map(str.startswith, found := result_differences(moved, other), starts)) and len(found) == 4
    assert version_differences(moved, other) == [f"Version: numpy was {np.__version__}, now 0.1."]


def test_a_rule_that_needs_rows_takes_them_from_the_bundle_unless_labels_were_edited(moved, cli, folder):
    bundle = Path(shutil.copytree(moved, "bundle"))
    assert cli("assign", bundle, bundle / "data" / "snails.csv", "--out", "rows.csv").status == 0
    labels = read_csv(bundle / "labels.csv")
    assert json.loads((bundle / "model.json").read_text())["self_agreement"] < 1
    assert read_csv(Path("rows.csv"))["cluster"].equals(labels["cluster"])

    labels.sort_values("cluster").to_csv(bundle / "labels.csv", index=False)
    assert "was edited" in cli("assign", bundle, bundle / "data" / "snails.csv", "--out", "rows.csv").err


async def inside_an_event_loop(function, *args, **keywords):
    """As in Jupyter."""
    return function(*args, **keywords)


@pytest.mark.slow
def test_a_dataframe_leaves_only_its_hash_and_an_estimator_its_spec(cli, folder, blobs, write_template):
    frame = blobs()[["x", "y"]]
    template = write_template(folder / "t.ipynb")
    options = {"methods": [KMeans(3), OPTICS()], "formats": "html", "notebook": template}
    bundle = asyncio.run(inside_an_event_loop(cr.report, frame, **options))
    assert bundle == Path("reports/data")
    assert read_manifest(bundle).data.name is None
    assert "name: KMeans" in (bundle / "config.yaml").read_text()
    saved = {}
    exec(nbformat.read(bundle / "report.ipynb", as_version=4).cells[1].source, saved)
    assert (saved["data"], saved["options"]["estimators"][1]["params"]["max_eps"]) == (None, np.inf)
    assert not (bundle / "report.pdf").exists() and not (bundle / "data").exists()

    frame.to_parquet("same.parquet")
    frame[::-1].to_parquet("other.parquet")
    assert cli("reproduce", bundle).status == cli("reproduce", bundle, "--data", "other.parquet").status == 2
    assert cli("reproduce", bundle, "--data", "same.parquet").status == 0


def test_an_included_array_with_label_vectors_becomes_a_file(folder, blobs, write_template):
    points, groups = blobs()[["x", "y"]].to_numpy(), np.repeat(["=a", "b", "c"], 15)
    template = write_template(folder / "t.ipynb")
    bundle = cr.report(points, labels={"mine": groups}, include_data=True, formats=[], notebook=template)
    assert read_csv(bundle / "labels.csv")["cluster"].tolist() == groups.tolist()
    assert read_manifest(bundle).data.sha256 == hash_file(bundle / "data" / "data.parquet")
    assert np.array_equal(pd.read_parquet(bundle / "data" / "data.parquet").iloc[:, :2], points)


def test_the_stored_format_1_bundle_opens_whole_and_assigns(old_bundle, cli):
    manifest = read_manifest(old_bundle)
    assert {name: hash_file(old_bundle / name) for name in manifest.files} == manifest.files
    assert result_differences(old_bundle, old_bundle) == []
    assert read_csv(old_bundle / "scores.csv")["candidate"][0] == manifest.verdict.recommended
    assert cli("assign", old_bundle, old_bundle / "data" / "shops.csv", "--out", "rows.csv").status == 0
    assigned, labels = read_csv(Path("rows.csv")), read_csv(old_bundle / "labels.csv")
    assert assigned.iloc[:, :2].equals(labels.iloc[:, :2])
