"""What the report, the brief and the workbook say of an edited clustering."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex

from clusterreport import sections
from clusterreport.exhibits.section import Exhibit
from clusterreport.plotting.palette import colour, glyph
from clusterreport.sections.brief import the_brief
from clusterreport.sections.workbook import the_sheets

RETIRED = 1  # the style of the cluster that is merged away


@pytest.fixture(scope="module")
def plain(page_of):
    groups = np.repeat(range(4), [70, 60, 50, 40])
    points = 12 * np.eye(4)[groups] + np.random.default_rng(0).normal(size=(len(groups), 4))
    return page_of(pd.DataFrame(points).add_prefix("x").assign(kind=np.array(list("abcd"))[groups]), use="x*")


@pytest.fixture(scope="module")
def page(plain):
    return type(plain)(plain.study.merge(1, 2).split(3, k=2).choose(names={4: "<b>$4$"}))


def test_page_one_parts_the_analyst_from_the_data(page):
    scores = page.study.scores["silhouette"]
    before, after = scores[page.study.verdict.recommended], scores["edited"]
    for text in (
        "the analyst merged clusters 1 and 2, then split cluster 3 into 2.",
        "The starting point is the recommendation.",
        "The former cluster 3 (now in clusters 3 and 5) shows no groups in it",
        f"own cluster goes from {before:.2f} to {after:.2f}",
        f"Repeats on fewer rows match at {page.study.scores.at['edited', 'stability']:.2f}",
    ):
        assert text in page.first_page
    for text in ("kinds of method", "also found by", "standard deviations apart"):
        assert text not in page.reasons
    assert "The edits start from k-means" in page.reasons


def test_page_one_says_where_renamed_clusters_went(plain):
    named = type(plain)(plain.study.merge(1, 2).choose(names={1: "Both"}))
    assert "merged clusters 1 and 2 (now in cluster “Both”)." in named.first_page


def test_the_changes_lead_from_the_start_to_the_result(page, plain):
    table = sections.the_steering(page.study)["edit_quality"].table.drop(columns="k").astype(float)
    np.testing.assert_allclose(table.iloc[:-1].sum(), table.iloc[-1])
    separation = page.study.scores["separation"]
    expected = [separation[plain.study.chosen.name], separation["edited"]]
    assert table["Separation"].iloc[[0, -1]].tolist() == expected
    assert the_sheets(page.study.view)["Edits"].table.index[1] == "1. Merged clusters 1 and 2"
    assert not sections.the_steering(plain.study).blocks and not the_sheets(plain.study.view)["Edits"]


def test_the_tree_names_both_ends(page):
    texts = {text.get_text() for text in sections.the_steering(page.study)["edits"].figure.axes[0].texts}
    assert {"1 (70)", "2 (60)", "1 (130)", "4 (40)"} <= texts
    assert "<b>$4$ (40)" in page.only("the_steering").words


def test_no_cluster_takes_over_a_retired_colour_or_marker(page):
    html = page.only("the_verdict", "the_clusters", "the_pictures", "the_agreement").html
    html += sections.how_many_clusters(page.study)["splits"]._repr_html_()
    html += Exhibit([each.blocks for each in the_brief(page.study.view)])._repr_html_()
    assert colour(RETIRED) not in html and glyph(RETIRED) not in html
    assert all(colour(style) in html for style in (0, 2, 3, 4))
    keys = page.study.plot.dendrogram().legends[0].legend_handles
    assert [to_hex(key.get_color()) for key in keys] == list(map(colour, (0, 2, 3, 4)))


def test_the_brief_says_which_clusters_the_analyst_formed(page):
    html = "".join(each._repr_html_() for each in the_brief(page.study.view))
    assert "The analyst formed cluster 1 by merging others." in html
    assert "clusters 3 and 5 by splitting a larger one that had no clear groups in it." in html
    assert "The analyst then made 2 edits." in html


@pytest.mark.parametrize(
    "options", [{"aim": "segments"}, {"aim": "gaussian", "methods": "gmm"}, {"labels": "kind"}]
)
@pytest.mark.slow
def test_the_whole_report_under_other_choices(page_of, blobs, options):
    plain = page_of(blobs(k=4, rows=80).assign(kind=list("abcd") * 20), **options)
    page = type(plain)(plain.study.merge(*plain.study.chosen.sizes.index[:2]))
    assert "What each edit cost or gained" in page.words and " nan " not in page.words
