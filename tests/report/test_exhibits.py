"""Typed content, and the notebook that shows it."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from nbformat.v4 import new_notebook

from clusterreport import sections
from clusterreport.errors import InputError
from clusterreport.exhibits.blocks import Heading, paragraph
from clusterreport.exhibits.formats import Format, as_count, as_share
from clusterreport.exhibits.section import Section
from clusterreport.exhibits.table_layout import fit
from clusterreport.exhibits.tables import Cell, table
from clusterreport.exhibits.text import strong
from clusterreport.writers.html import to_page


@pytest.fixture(scope="module")
def small_page(page_of, blobs):
    return page_of(blobs(rows=60), k="2-3")


def test_a_table_keeps_unrounded_values_and_their_formats():
    shown = table(["Name", "Share", "Rows"], [[strong("=a"), Cell(as_share(1 / 3), "note"), as_count(1200)]])
    expected = pd.DataFrame({"Share": [1 / 3], "Rows": [1200]}, pd.Index(["=a"], name="Name"))
    pd.testing.assert_frame_equal(shown.frame, expected)
    assert [cell.format for cell in shown.rows[0][1:]] == [Format("percent"), Format("fixed", 0)]


def test_a_table_longer_than_a_page_is_set_in_parts_that_keep_its_groups():
    rows = [[Cell(f"q{row // 3}", emphasis="ditto" if row % 3 else ""), as_count(row)] for row in range(99)]
    parts = fit(whole := table(["Question", "Rows"], rows))
    assert [len(part.rows) for part in parts] == [33, 33, 33]
    assert [row for part in parts for row in part.rows] == whole.rows
    assert [len(part.rows) for part in fit(table(["Question", "Rows"], rows[:45]))] == [21, 24]


def test_the_reports_tables_hold_the_studys_own_numbers(small_page):
    study = small_page.study
    scores = sections.the_appendix(study)["all_scores"].table
    assert scores["Overall"].to_dict() == study.scores["overall"].to_dict()
    typical = sections.the_clusters(study)["typical_values"].table
    assert all(np.issubdtype(dtype, np.number) for dtype in typical.dtypes)


@pytest.mark.slow
def test_the_notebook_shows_what_the_released_template_shows(small_page, cell_of):
    whole = [getattr(sections, name)(small_page.study) for name in sections.__all__ if name != "stylesheet"]
    released = new_notebook(cells=[cell_of(section) for section in whole])
    lines = to_page(released, "A report").html.split()
    assert sorted(lines) == sorted(small_page.html.split())  # the notebook has the reasons further down


def test_a_restyled_figure_is_shown_as_changed(small_page, cell_of):
    pictures = sections.the_pictures(small_page.study)
    pictures["silhouettes"].figure.axes[0].set_ylabel("My own label")
    assert "My own label" in to_page(new_notebook(cells=[cell_of(pictures["silhouettes"])]), "").html


def test_an_exhibit_is_made_once_and_only_when_asked_for():
    made = []
    section = Section(Heading("Mine"), a=lambda _: made.append("a") or paragraph("A"), b=made.append)
    assert section.opening and section["a"] is section["a"]
    assert made == ["a"]
    assert not Section(Heading("Empty"), a=lambda _: None).opening


def test_a_wrong_name_or_a_missing_figure_gets_a_message(small_page):
    pictures = sections.the_pictures(small_page.study)
    with pytest.raises(InputError, match="silhouettes"):
        pictures["silhouette"]
    with pytest.raises(InputError, match="no figure"):
        _ = sections.the_verdict(small_page.study)["answer"].figure


def test_a_figure_that_cannot_be_drawn_leaves_a_notice(small_page, monkeypatch):
    monkeypatch.delenv("CLUSTERREPORT_STRICT")
    plot = sections.the_pictures(small_page.study)["silhouettes"]
    plot.figure.text(0, 0, r"$\private$", parse_math=True)
    html = plot._repr_html_()
    assert "Missing here: a figure" in html and "private" not in html


def test_laying_out_a_page_loads_no_plotting_library():
    script = "import sys, clusterreport.writers.html; print({'matplotlib', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
