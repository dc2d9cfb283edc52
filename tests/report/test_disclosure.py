"""Nothing in the report comes from fewer than five rows."""

import re

import nbformat
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import clusterreport as cr
from clusterreport import sections
from clusterreport.disclosure.control import DEFAULT
from clusterreport.options import Options
from clusterreport.predict.result import Prediction
from clusterreport.preparation.dataset import load
from clusterreport.profiling.axis_range import axis_range
from clusterreport.profiling.profiles import Profiles
from clusterreport.profiling.rules_of_thumb import find_rule
from clusterreport.profiling.traits import traits_of
from clusterreport.sections import prediction
from clusterreport.sections.workbook import the_sheets


def random_column(seed):
    """Unique values of six or more digits in three clusters of odd sizes, whose medians are rows' values."""
    rng = np.random.default_rng(seed)
    codes = np.repeat([0, 1, 2], 2 * rng.integers([2, 8, 8], [5, 60, 200]) + 1)
    values = (rng.lognormal(0, rng.uniform(0.1, 1), len(codes)) + rng.uniform(0, 3) * codes) * 1e6
    return (values.round() + 0.37) * 10.0 ** rng.integers(-8, 3), codes


@pytest.mark.parametrize("seed", range(25))
def test_no_quartile_threshold_or_end_is_a_rows_value(seed):
    values, codes = random_column(seed)
    profiles = Profiles(pd.DataFrame({"x": values}), codes, 3, {"x"})
    axis = axis_range(values, codes, DEFAULT)
    shown = [*profiles.numbers("x").quartiles.ravel(), axis.low, axis.high, axis.bend]
    for code in range(3):
        shown += [trait.others for trait in traits_of(profiles, code)]
        shown += [condition.value for condition in getattr(find_rule(profiles, code), "conditions", [])]
    assert not np.isclose(np.array(shown)[:, None], values, rtol=1e-9, atol=0).any()
    ordered = np.sort(values)
    farther = np.where(values > ordered[-5], 9 * values, np.where(values < ordered[4], values / 9, values))
    assert axis_range(farther, codes, DEFAULT).high == axis.high


@pytest.mark.parametrize("seed", range(25))
def test_a_rounded_median_stays_near_the_true_one(seed):
    values, codes = random_column(seed)
    for median in pd.Series(values).groupby(codes).median():
        fifth_nearest = np.sort(np.abs(values - median))[4]
        assert abs(DEFAULT.rounded(median, np.sort(values)) - median) <= 1.25 * fifth_nearest


def test_values_that_many_rows_share_stay_exact():
    ordered = np.repeat([17.0, 51381.0], 5)
    assert [DEFAULT.rounded(value, ordered) for value in (17, 25699, 51381)] == [17, 25699, 51381]


def test_a_whole_number_that_one_row_has_is_not_shown():
    assert DEFAULT.rounded(47, np.array([46, 46, 47, 48, 48.0])) in (46, 48)


@pytest.fixture(scope="module")
def planted(page_of):
    """Two rows form a cluster of their own, and hold a category and a class that no other row has."""
    rng, mine = np.random.default_rng(1), np.repeat([1, 2, 3], [41, 31, 2])
    frame = pd.DataFrame(
        {"pay": rng.integers(10**6, 2 * 10**6, 74) * mine, "debt": rng.integers(10**6, 10**7, 74)}
    )
    frame["job"] = ["cook", "clerk"] * 36 + ["astronaut"] * 2
    frame["kind"] = ["a"] * 38 + ["b"] * 34 + ["leprosy", "a"]
    return frame, page_of(frame.assign(mine=mine), labels="mine", truth="kind", methods=[])


def test_no_planted_value_is_in_the_page_or_the_notebook(planted):
    frame, page = planted
    notebook = re.sub(r"base64,[^\"]*", "", nbformat.writes(page.notebook))  # the page has the charts' text
    text = (str(page.main) + notebook).replace(",", "")
    secrets = ["astronaut", "leprosy", *map(str, frame.pay), *map(str, frame.debt)]
    assert [secret for secret in secrets if secret in text] == []


def test_a_tiny_cluster_is_not_described(planted):
    page = planted[1]
    assert page.table_after("Verdict")[3][1].strong.text == "Too few rows to describe"
    assert not any(row[3].get("style") for row in page.table_after("Typical values")[1:])
    counts = sections.the_agreement(page.study)["known_classes"].table
    assert counts.loc["1", ["a", "b"]].tolist() == ["≈39", "<5"]
    assert counts.loc["3"].isna().all()


def test_a_tiny_group_of_a_predictive_flow_shows_no_outcome_or_loss():
    groups = {
        "train_rows": [90, 1],
        "holdout_rows": [30, 1],
        "outcome": ["mean 2,000", "mean 51,381"],
        "own_model": [True, False],
        "loss": [1.5, 7.25],
        "global_loss": [2.5, 7.25],
    }
    result = Prediction(
        "y", metric="RMSE", flows=pd.DataFrame({"loss": [1.0]}), clusters=pd.DataFrame(groups)
    )
    shown = prediction._clusters(result, "y", DEFAULT)[-1].frame
    assert shown["y"].tolist() == ["mean 2,000", "Too few rows"]
    assert shown[["RMSE", "With one model"]].isna().sum(axis=1).tolist() == [0, 2]


def with_few(few):
    """Cluster 1 has `few` rows of a kind that is common in cluster 2."""
    kind = ["c"] * few + ["a"] * (25 - few) + ["b"] * 15 + ["c"] * 20 + ["b"] * 20
    return pd.DataFrame({"mine": np.repeat([1, 2], 40), "x": np.tile(np.arange(8.0), 10), "kind": kind})


@pytest.mark.parametrize("options", [{"truth": "kind", "use": "x"}, {"use": "x,kind"}])
def test_what_is_shown_is_the_same_whatever_a_withheld_count_is(options):
    def shown(few):
        study = cr.analyze(with_few(few), labels="mine", choose="mine", methods=[], **options)
        clusters, sheets = sections.the_clusters(study), the_sheets(study.view)
        exhibits = [sections.the_verdict(study)["clusters"], clusters["full_profile"], clusters["categories"]]
        tables = [sheets[name].tables for name in ("Profile", "Index", "Significance")]
        tables += [sections.the_agreement(study)["known_classes"].tables[:1]]
        return [each._repr_html_() for each in exhibits], [t.to_csv() for each in tables for t in each]

    assert shown(1) == shown(3) == shown(4)


@pytest.mark.parametrize("seed", range(10))
def test_a_tally_keeps_sizes_and_its_marks_are_true(seed):
    rng = np.random.default_rng(seed)
    rows = rng.choice([0, 0, 1, 2, 3, 4, 9, 30, 200], (6, 2 + seed % 4))
    weights = rows * rng.uniform(0.5, 2, rows.shape)
    found = DEFAULT.tally(rows, weights)
    kept = ~np.isnan(found.shares[:-1, 0])
    rows, weights, marks, shown = rows[kept], weights[kept], found.marks[:-1][kept], found.shown[:-1][kept]
    exact = weights / weights.sum(axis=1, keepdims=True)
    assert found.weights[:-1][kept].sum(axis=1) == pytest.approx(weights.sum(axis=1))
    assert np.abs(found.rows[:-1][kept] - rows).max() <= 3
    assert ((marks == "<") == ((rows > 0) & (rows < 5))).all()
    assert shown[marks == ""] == pytest.approx(exact[marks == ""])
    assert not (exact > shown)[marks == "<"].any() and not (exact < shown)[marks == ">"].any()


def test_six_rows_cannot_be_told_to_be_five_and_one():
    assert not DEFAULT.tally(np.array([[5, 1], [4, 2]])).rows.any()


def test_the_mean_of_all_rows_does_not_give_away_a_withheld_one():
    def means(bonus):
        frame = with_few(0).assign(spend=[bonus] + [0.0] * 39 + list(np.linspace(500, 900, 40)))
        study = cr.analyze(frame, labels="mine", choose="mine", methods=[], use="x")
        return [each.values.tolist() for each in study.view.clusters.breakdown.of("spend")]

    np.testing.assert_array_equal(means(137.0), means(412.0))


def test_a_rule_on_a_category_does_not_count_its_few_misses():
    frame = with_few(0).assign(kind=["b"] * 2 + ["a"] * 38 + ["b"] * 40)
    study = cr.analyze(frame, labels="mine", choose="mine", methods=[])
    assert sections.the_clusters(study)["rules"].table.loc["1", "Finds"] == ">87%"
    assert study.chosen.rules()["recall"].iloc[0] == 0.95


def awkward_table():
    """Two groups and two far rows, with rare categories, a rare class, missing values and a long tail."""
    rng, group = np.random.default_rng(0), np.repeat([0, 1, 2], [41, 31, 2])
    frame = pd.DataFrame({"pay": rng.normal(3000 + 2000 * group**3, 200), "spend": rng.lognormal(3, 1.5, 74)})
    frame["age"] = np.where(np.arange(74) % 20, rng.normal(30 + 20 * group, 3), np.nan)
    frame["town"] = ["Oban", "Wick", "Wick"] + ["Bath"] * 36 + ["York"] * 35
    frame["kind"] = ["cat"] * 38 + ["dog"] * 34 + ["newt"] * 2
    return frame, group


@pytest.mark.parametrize("metric", ["euclidean", "gower"])
def test_a_lower_min_count_changes_no_clustering(metric):
    options = {"methods": "kmeans,average", "k": "2-3", "truth": "kind", "metric": metric}
    exact, usual = (cr.analyze(awkward_table()[0], min_count=count, **options) for count in (1, 5))
    np.testing.assert_array_equal(exact.pool.space.features, usual.pool.space.features)
    pd.testing.assert_frame_equal(exact.scores, usual.scores)
    assert exact.verdict == usual.verdict
    assert not exact["kmeans-3"].model.needs_training_rows or metric == "gower"


def test_with_a_min_count_of_one_nothing_is_blurred(page_of):
    frame, group = awkward_table()
    page = page_of(
        frame.assign(mine=group), labels="mine", choose="mine", truth="kind", methods=[], min_count=1
    )
    sheets = the_sheets(page.study.view).values()
    text = page.words + " ".join(BeautifulSoup(each._repr_html_(), "html.parser").text for each in sheets)
    assert not re.findall(
        r"≈|[<>](?!1%)\d|\(other\)|\(rare|[Ww]ithheld|blur|Too few rows|rounded so|rounded medians", text
    )
    typical = sections.the_clusters(page.study)["typical_values"].table
    assert typical.loc["pay"].iloc[:3].tolist() == pytest.approx(frame.pay.groupby(group).median().tolist())
    counts = sections.the_agreement(page.study)["known_classes"].table.iloc[:3].fillna(0)
    assert counts.to_numpy().tolist() == pd.crosstab(group, frame.kind).to_numpy().tolist()


def test_a_higher_min_count_withholds_more(page_of):
    frame = with_few(7)
    page = page_of(frame, labels="mine", choose="mine", truth="kind", methods=[], min_count=10)
    assert sections.the_agreement(page.study)["known_classes"].table.loc["1", "c"] == "<10"
    assert "any count of fewer than 10 rows" in page.only("the_agreement").words
    study = cr.analyze(
        np.repeat([[0.0, 1], [9, 7]], [40, 8], axis=0) + np.arange(48)[:, None] / 99,
        k=2,
        methods="kmeans",
        min_count=10,
    )
    assert study["kmeans-2"].model.to_dict()["centres"] is None


def test_the_analysts_own_tables_are_exact():
    frame, group = awkward_table()
    study = cr.analyze(frame.assign(mine=group), labels="mine", choose="mine", truth="kind", methods=[])
    profile, rules = study.chosen.profile(), study.chosen.rules()
    assert profile["pay"].tolist() == pytest.approx(frame.pay.groupby(group).median().tolist())
    assert profile["town = Oban"].tolist() == pytest.approx([1 / 41, 0, 0])
    assert rules.iloc[2, 1:].tolist() == [1, 1] and study.chosen.sizes.tolist() == [41, 31, 2]
    assert study.data.values.town.tolist() == frame.town.tolist()
    assert "newt" in study.data.truths["kind"].names


def test_page_one_of_the_penguins_says_nothing_of_blurring(penguins_page):
    assert not re.findall("blur|rounded|withheld", penguins_page.first_page)


def test_page_one_explains_a_blur_that_matters(page_of):
    page = page_of(
        with_few(0).assign(kind=["b"] * 2 + ["a"] * 38 + ["b"] * 40), labels="mine", choose="mine", methods=[]
    )
    assert ">87%" in page.first_page and "blur a figure" in page.first_page


@pytest.mark.parametrize(("min_count", "last"), [(1, "60+ years"), (5, "(rare 1)")])
def test_the_name_of_a_rare_answer_follows_min_count(min_count, last):
    bands = ["Under 18"] * 20 + ["18-29 years"] * 20 + ["30-59 years"] * 18 + ["60+ years"] * 2
    frame = pd.DataFrame({"band": bands, "x": np.arange(60.0) % 7})
    data = load(frame, Options.parse({"ordinal": "band", "min_count": min_count}))
    assert data.scales["band"].levels[-1] == last


@pytest.mark.parametrize(("rows", "min_count"), [(10, 5), (12, 1), (40, 15), (40, 1000)])
def test_every_section_is_written_whatever_the_min_count(page_of, blobs, rows, min_count):
    frame = blobs(rows).round().assign(kind=np.resize(["a", "b"], rows))
    page = page_of(frame, min_count=min_count, k=3, choose="kmeans-3")
    assert "Silhouette plot" in page.words and not re.search(r"\bnan\b|Missing here", page.words)


def test_a_stored_fill_value_rests_on_as_many_rows_as_a_higher_min_count():
    values = np.arange(41.0) ** 1.3
    data = load(pd.DataFrame({"x": values}), Options.parse({"min_count": 11}))
    assert data.preparation.public().encoders[0].fill == pytest.approx(values[10:21].mean())
