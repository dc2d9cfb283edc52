"""Profiles, weights, tests and names, against pandas and scipy; and the workbook and brief that show them."""

import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from pptx import Presentation
from pypdf import PdfReader
from scipy import stats
from scipy.spatial.distance import cdist

import clusterreport as cr
from clusterreport import sections
from clusterreport.catalog.methods import METHODS
from clusterreport.exhibits.table_layout import fit
from clusterreport.exhibits.tables import TableBlock
from clusterreport.profiling import significance, weighted
from clusterreport.profiling.profiles import Profiles
from clusterreport.profiling.rules_of_thumb import find_rule
from clusterreport.profiling.traits import naming_traits, siblings, traits_of
from clusterreport.sections.brief import the_brief
from clusterreport.sections.page_one.cluster_table import largest
from clusterreport.sections.page_one.outcomes import differences_remain
from clusterreport.sections.workbook import the_sheets
from clusterreport.selection.wording import rule_text
from clusterreport.values.amounts import is_amount
from clusterreport.writers.brief import write_brief
from clusterreport.writers.deck.slides import write_deck
from clusterreport.writers.xlsx import write_workbook

AGREEMENT = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"]
REGIONS = ["=1+1", "<r>x</r>", "http://example.org"]


def survey(n=420):
    rng = np.random.default_rng(0)
    group = np.arange(n) % 3
    rating = np.clip(rng.normal(1 + group, 1).round(), 0, 4).astype(int)
    return pd.DataFrame(
        {
            "x": rng.normal(10 * (group == 1)),
            "y": rng.normal(10 * (group == 2)),
            "z": rng.normal(10 * (group == 0)),
            "spend": rng.gamma(2, 50 * (1 + group)),
            "age": rng.integers(18, 70, n),
            "likes": np.where(rng.random(n) < 0.1, "Don't know", np.array(AGREEMENT)[rating]),
            "region": rng.choice(REGIONS, n),
            "churn": np.where(rng.random(n) < 0.1 + 0.25 * group, "yes", "no"),
            "w": rng.integers(1, 5, n),
        }
    )


@pytest.fixture(scope="module")
def study():
    options = {"use": "x,y,z", "row_weight": "w", "target": "churn", "aim": "segments"}
    return cr.analyze(survey(), methods="kmeans", k="3-4", **options)


@pytest.fixture(scope="module")
def frame(study):
    return survey().assign(cluster=study.chosen.labels)


@pytest.fixture(scope="module")
def files(study, tmp_path_factory):
    folder = tmp_path_factory.mktemp("deliverables")
    named = study.choose(names={1: "=SUM(A1)"}).view
    write_workbook(named, folder / "report.xlsx")
    write_brief(named, folder / "brief.pdf")
    return folder


def sheet(study, name):
    return the_sheets(study.view)[name].table.set_index("Measure", append=True).sort_index()


def by_cluster(frame, values):
    """Weighted means, and last that of all rows."""
    rows = frame.loc[values.index]
    return [
        *(np.average(values[g.index], weights=g.w) for _, g in rows.groupby("cluster")),
        np.average(values, weights=rows.w),
    ]


@pytest.mark.parametrize("seed", range(10))
def test_weighted_order_statistics_are_those_of_repeated_rows_in_any_unit(seed):
    rng = np.random.default_rng(seed)
    values, weights = rng.integers(0, 9, 12).astype(float), rng.integers(1, 4, 12)
    repeated, shares = np.repeat(values, weights), [0.25, 0.5, 0.75]
    expected = np.quantile(repeated, shares, method="averaged_inverted_cdf")
    assert weighted.quantiles(values, weights / 7, shares) == pytest.approx(expected)
    ranks = np.repeat(weighted.centred_ranks(values, weights), weights)
    assert ranks == pytest.approx(stats.rankdata(repeated) - (len(repeated) + 1) / 2)


def test_whole_weights_give_the_sizes_and_profiles_of_repeated_rows(frame):
    options = {"labels": "cluster", "methods": [], "use": "x,y,z"}
    repeated = frame.loc[frame.index.repeat(frame.w)].drop(columns="w").reset_index(drop=True)
    once, often = cr.analyze(frame, row_weight="w", **options), cr.analyze(repeated, **options)
    pd.testing.assert_series_equal(once.chosen.sizes, often.chosen.sizes)
    pd.testing.assert_frame_equal(once.chosen.profile(), often.chosen.profile())
    assert once.view.clusters.profiles.delta.to_numpy() == pytest.approx(
        often.view.clusters.profiles.delta.to_numpy()
    )


def test_means_shares_and_totals_match_pandas(study, frame):
    profile, answered = sheet(study, "Profile"), frame.likes[frame.likes != "Don't know"]
    totals = (frame.spend * frame.w).groupby(frame.cluster).sum()
    expected = {
        ("spend", "Mean"): by_cluster(frame, frame.spend),
        ("spend", "Share of the total"): [*totals / totals.sum(), 1],
        ("region", "=1+1"): by_cluster(frame, frame.region == "=1+1"),
        ("likes", "Top two: Agree or Strongly agree"): by_cluster(frame, answered.isin(AGREEMENT[3:])),
        ("likes", "Don't know (of all answers)"): by_cluster(frame, frame.likes == "Don't know"),
        ("likes", "Rows with a value"): [*answered.groupby(frame.cluster).size(), len(answered)],
    }
    for line, values in expected.items():
        assert profile.loc[line].tolist() == pytest.approx(values), line
    *means, overall = expected["spend", "Mean"]
    assert sheet(study, "Index").loc["spend", "Mean"].tolist() == pytest.approx(
        100 * np.array(means) / overall
    )
    assert ("age", "Share of the total") not in profile.index


def test_weighted_tests_match_scipy_on_the_effective_rows(study, frame):
    def summary(rows, values):
        n, mean = rows.w.sum() ** 2 / (rows.w**2).sum(), np.average(values, weights=rows.w)
        return mean, np.sqrt(np.average((values - mean) ** 2, weights=rows.w) * n / (n - 1)), n

    breakdown = study.view.clusters.breakdown
    for code in range(3):
        sides = [frame[(frame.cluster == code + 1) == side] for side in (True, False)]
        figures = [figure for side in sides for figure in summary(side, side.spend)]
        p = max(stats.ttest_ind_from_stats(*figures, equal_var=pooled).pvalue for pooled in (False, True))
        assert breakdown.find("spend", "mean").p[code] == pytest.approx(p, rel=1e-6, abs=0)
        counts = [
            [n * share, n * (1 - share)] for share, _, n in (summary(s, s.churn == "yes") for s in sides)
        ]
        pearson = stats.chi2_contingency(counts, correction=False)
        assert breakdown.find("churn", "share", "yes").p[code] == pytest.approx(
            pearson.pvalue, rel=1e-6, abs=0
        )


def test_a_small_cluster_is_seldom_marked_for_missing_a_long_tail():
    rng, codes = np.random.default_rng(0), (np.arange(400) < 20) * 1
    sums = [[np.bincount(codes, x**power) for power in (0, 0, 1, 2)] for x in rng.lognormal(size=(2000, 400))]
    assert np.mean([significance.of_means(*each)[1] < 0.005 for each in sums]) < 0.005


def test_a_mix_is_described_by_the_shares_that_were_clustered(frame):
    rows = frame[["spend", "age", "cluster"]]
    profile = sheet(cr.analyze(rows, labels="cluster", methods=[], rows="shares"), "Profile")
    expected = by_cluster(frame.assign(w=1), rows.spend / (rows.spend + rows.age))
    assert profile.loc["spend", "Mean share of the row’s own total"].tolist() == pytest.approx(expected)


def test_holm_matches_r():
    # p.adjust(c(0.01, 0.04, NA, 0.03, 0.005), "holm")
    found = significance.holm(np.array([0.01, 0.04, np.nan, 0.03, 0.005]))
    assert found == pytest.approx([0.03, 0.06, np.nan, 0.06, 0.02], nan_ok=True)


def test_only_real_differences_in_unclustered_columns_are_marked(study):
    tables = [b for b in sections.the_clusters(study)["full_profile"].blocks if isinstance(b, TableBlock)]
    marked = {row[0].value for table in tables for row in table.rows if any(cell.sign for cell in row)}
    assert marked == {"spend", "likes", "churn"}


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("AnnualSpend", [1, 2, 3], True),
        ("Frozen", [10, 30, 900], True),
        ("avg_spend", [10, 30, 900], False),
        ("profit", [-5, 30, 900], True),
        ("balance", [-5, 30, 900], False),
        ("height", [150, 170, 190], False),
    ],
)
def test_a_total_makes_sense_only_for_amounts(name, values, expected):
    assert is_amount(name, np.array(values), by_shape=True) == expected


def test_the_floor_counts_real_rows_however_much_they_weigh(frame):
    rows = frame.assign(cluster=frame.cluster.mask(frame.index < 3, 4), w=frame.w.mask(frame.index < 3, 500))
    rows["region"] = np.where(
        (rows.cluster == 1) | rows.index.isin(rows.index[rows.cluster == 2][:2]), "a", "b"
    )
    rows.loc[rows.index[rows.cluster == 3][0], "spend"] = 7e8
    rows["age"] = rows.age.where((rows.cluster != 1) | rows.index.isin(rows.index[rows.cluster == 1][:2]), 40)
    study = cr.analyze(rows, labels="cluster", choose="cluster", methods=[], use="x,y,z", row_weight="w")
    profile, shown = sheet(study, "Profile"), rows[3:]
    assert profile["Cluster 4"].drop("Size").isna().all()
    assert profile.loc[("x", "Mean"), "All rows"] == pytest.approx(np.average(shown.x, weights=shown.w))
    assert profile.loc[("age", "Mean"), "Cluster 1"] == "≈40"
    assert profile.loc["region", "Cluster 2"][["a", "b"]].tolist() == ["<4%", ">96%"]
    assert profile.loc[("spend", "Mean")].isna().tolist() == [False, False, True, True, True]


def test_page_one_has_the_rate_and_lift_and_says_that_segments_differ(study, frame):
    text = BeautifulSoup(sections.the_verdict(study)._repr_html_(), "html.parser").get_text()
    *rates, overall = by_cluster(frame, frame.churn == "yes")
    for rate in rates:
        assert re.search(rf"{rate:.0%}[↑↓]?{rate / overall:.1f}×", text)
    assert "The segments do differ" in differences_remain(study.view)


def test_a_name_says_what_parts_a_cluster_from_its_sibling():
    rng, codes = np.random.default_rng(0), np.repeat(range(3), [60, 60, 240])
    frame = pd.DataFrame(rng.normal(8 * (codes < 2), size=(5, 360)).T).add_prefix("v")
    frame["kids"] = rng.normal(np.array([2, -2, 0])[codes])
    profiles = Profiles(frame, codes, 3, set(frame))
    traits = [[t for t in traits_of(profiles, code) if t.column != "kids"] for code in range(3)]
    plain, names = naming_traits(traits, [None] * 3), naming_traits(traits, siblings(profiles))
    assert [(name[-1].column, name[-1].kind, name[-1].than) for name in names[:2]] == [
        ("kids", "high", 1),
        ("kids", "low", 0),
    ]
    assert names[2] == plain[2]


def test_solutions_stand_side_by_side_under_the_names_that_choose_them(study):
    exhibit = sections.the_clusters(study)["solutions"]
    names = re.findall(r"--choose ([\w-]+)", exhibit._repr_html_())
    assert [study[name].k for name in names] == [3, 4]
    for name, table in zip(names, exhibit.tables, strict=True):
        assert table["Size"].tolist() == pytest.approx((study[name].sizes / study[name].sizes.sum()).tolist())
    assert not sections.the_clusters(study.choose(aim="natural"))["solutions"]


@pytest.mark.parametrize("name", ["{}", "Big savers {}", "Unapproachables{}"])
def test_profiles_of_eight_segments_fit_the_width_of_a_page(frame, name):
    rows = frame.assign(cluster=[name.format(row % 8) for row in frame.index], spend=frame.spend * 1e4)
    rows = rows.rename(columns={"spend": "total_spend_in_the_last_twelve_months"})
    section = sections.the_clusters(cr.analyze(rows, labels="cluster", methods=[], use="x,y,z"))
    blocks = section["typical_values"].blocks + section["full_profile"].blocks
    assert [len(fit(block)) for block in blocks if isinstance(block, TableBlock)] == [1, 1, 1]


def test_the_workbook_has_unrounded_numbers_and_text_that_stays_text(files, frame):
    book = openpyxl.load_workbook(files / "report.xlsx")
    assert {"Sizes", "Profile", "Rules", "Solutions", "Candidates", "Columns"} < set(book.sheetnames)
    cells = [cell for page in book for row in page.iter_rows() for cell in row if cell.value is not None]
    assert all(page.freeze_panes.endswith("2") for page in book)
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)
    assert {*REGIONS, "=SUM(A1)"} < {cell.value for cell in cells}
    assert all(cell.number_format != "General" for cell in cells if cell.data_type == "n")
    shares = pd.read_excel(files / "report.xlsx", "Sizes", engine="openpyxl")["Share"]
    assert shares.tolist() == pytest.approx(
        (frame.groupby("cluster").w.sum() / frame.w.sum()).tolist(), rel=1e-12
    )
    assert "%" in book["Sizes"]["D2"].number_format


def test_the_brief_has_a_page_for_each_segment_and_one_note_on_method(files):
    pages = [page.extract_text() for page in PdfReader(files / "brief.pdf").pages]
    assert [page.partition("\n")[0] for page in pages[1:]] == ["=SUM(A1)", "Segment 2", "Segment 3"]
    body, note = " ".join(pages).split("Method:")
    jargon = ["--", "cluster", "silhouette", "Jaccard", "ARI", *(method.name for method in METHODS.values())]
    assert [word for word in jargon if word in body] == [] and "k-means" in note


def odd_tables(frame):
    points = frame[["x", "y", "z"]][:60]
    return {
        "ten rows": (frame[:10].drop(columns="cluster"), {"methods": "kmeans", "k": 2}),
        "matrix": (cdist(points, points), {"metric": "precomputed", "methods": "average", "k": 3}),
        "noise": (frame.assign(cluster=frame.cluster.mask(frame.index < 9, -1)), {"labels": "cluster"}),
        "many": (frame.assign(cluster=frame.index % 30), {"labels": "cluster", "choose": "cluster"}),
        "none eligible": (frame.assign(cluster=(frame.index < 2) * 1), {"labels": "cluster"}),
        "gaps": (frame.assign(age=frame.age.where(frame.cluster == 1)), {"labels": "cluster", "use": "x,y"}),
    }


@pytest.mark.parametrize("case", ["ten rows", "matrix", "noise", "many", "none eligible", "gaps"])
def test_odd_input_gives_a_brief_a_deck_and_a_workbook_with_no_stray_value(frame, case, tmp_path):
    table, options = odd_tables(frame)[case]
    study = cr.analyze(table, **{"methods": [], "aim": "segments"} | options)
    write_workbook(study.view, tmp_path / "report.xlsx")
    assert pd.read_excel(tmp_path / "report.xlsx", engine="openpyxl")["Rows"].sum() == len(table)
    html = "".join(page._repr_html_() for page in the_brief(study.view))
    write_deck(study.view, tmp_path / "deck.pptx")
    slides = " ".join(
        " ".join(each.element.xpath(".//a:t/text()")) for each in Presentation(tmp_path / "deck.pptx").slides
    )
    for text in (html, slides):
        assert "Segments in" in text and not re.search(r"\b(nan|None|inf)\b", text)


def test_the_stated_limits_of_segments_are_those_in_force(study):
    text = rule_text(study.evidence, study.choice)  # its k is given
    assert "must also hold 5% of the rows each, and not just" in text and "3 to 8" not in text


def test_a_cluster_of_light_rows_has_its_rule():
    codes = np.repeat([0, 1], [200, 20])
    values = pd.DataFrame({"x": np.random.default_rng(0).normal(20 * codes)})
    rule = find_rule(Profiles(values, codes, 2, {"x"}, np.where(codes, 0.1, 1)), 1)
    assert (rule.recall, rule.precision) == pytest.approx((1, 1))


def test_the_largest_clusters_are_so_by_weight():
    group = np.repeat([0, 1], [60, 20])
    rows = pd.DataFrame({"x": np.random.default_rng(0).normal(20 * group), "w": 1 + 9 * group})
    study = cr.analyze(rows, methods="kmeans", k=2, row_weight="w")
    assert study.chosen.sizes.iloc[largest(study.view, 1)].tolist() == [200]
