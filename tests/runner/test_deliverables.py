"""The workbook, the brief and the deck, through the commands."""

import sys
from pathlib import Path

import pytest
from pptx import Presentation

from clusterreport.bundle.manifest import read_batch, read_manifest
from clusterreport.catalog.lazy import resolve
from clusterreport.catalog.writers import WRITERS
from clusterreport.option_help import describe


def test_a_batch_writes_both_and_an_html_summary_that_leads_to_the_brief(cli, folder, write_template):
    flags = ["--methods", "kmeans", "--k", "3", "--notebook", write_template(Path("t.ipynb"))]
    result = cli("batch", "data.csv", *flags, "--formats", "xlsx,brief")
    assert result.status == 0, result.err
    files = read_manifest(Path("reports/data")).files
    assert {"report.xlsx", "brief.pdf"} < set(files) and "report.html" not in files
    batch = read_batch("reports")
    assert (set(batch.files), batch.datasets[0].report) == ({"index.html", "index.ipynb"}, "brief.pdf")


def test_without_the_engine_the_brief_is_left_out_with_a_note(cli, folder, write_template, monkeypatch):
    monkeypatch.setitem(sys.modules, "plutoprint", None)
    assert cli("run", "data.csv", "--formats", "brief").status == 2
    flags = ["--methods", "kmeans", "--k", "3", "--notebook", write_template(Path("t.ipynb"))]
    result = cli("run", "data.csv", *flags, "--formats", "xlsx,brief")
    assert result.status == 0 and result.err.count("pip install plutoprint") == 1
    assert "report.xlsx" in result.out and "brief.pdf" not in result.out
    assert "brief.pdf" not in read_manifest(Path("reports/data")).files


@pytest.mark.slow
def test_a_deck_takes_its_template_and_the_bundle_is_reproduced_without_it(cli, folder, write_template):
    flags = ["--methods", "kmeans", "--k", "3", "--notebook", write_template(Path("t.ipynb"))]
    flags += ["--formats", "pptx", "--deck-template", "firm.pptx"]
    Path("firm.pptx").write_text("no deck")
    result = cli("run", "data.csv", *flags)
    assert result.status == 2 and "'firm.pptx' cannot be the --deck-template" in result.err
    assert not Path("reports").exists()
    (theme := Presentation()).save("firm.pptx")
    assert cli("run", "data.csv", *flags).status == 0
    assert Presentation("reports/data/deck.pptx").slide_width == theme.slide_width
    assert "firm.pptx" not in Path("reports/data/report.ipynb").read_text()
    assert str(folder) not in Path("reports/data/config.yaml").read_text()
    Path("firm.pptx").unlink()
    assert cli("reproduce", "reports/data").status == 0


def test_every_listed_writer_exists_and_is_in_the_help_and_the_manual():
    manual = (Path(__file__).parents[2] / "docs" / "handoff.md").read_text(encoding="utf-8")
    for writer in WRITERS.values():
        assert callable(resolve(writer.function))
        assert writer.purpose in describe("formats") and f"| `{writer.file}` |" in manual
