"""Nothing in the report comes from fewer than five rows."""

import re

import nbformat
import numpy as np
import pandas as pd
import pytest

from clusterreport import sections
from clusterreport.explain.discretion import discreet
from clusterreport.explain.histograms import histogram
from clusterreport.explain.profiles import Profiles
from clusterreport.explain.rules import find_rule
from clusterreport.explain.scales import scale_of
from clusterreport.explain.traits import traits_of
from clusterreport.predict.result import Prediction
from clusterreport.sections import prediction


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
    shown = [*profiles.numbers("x").quartiles.ravel(), *histogram(values, codes, 3).edges[[0, -1]]]
    for code in range(3):
        shown += [trait.others for trait in traits_of(profiles, code)]
        shown += [condition.value for condition in getattr(find_rule(profiles, code), "conditions", [])]
    assert not np.isclose(np.array(shown)[:, None], values, rtol=1e-9, atol=0).any()
    scale = scale_of(values, codes)
    assert min((values <= scale.low).sum(), (values >= scale.high).sum()) >= 5


@pytest.mark.parametrize("seed", range(25))
def test_a_rounded_median_stays_near_the_true_one(seed):
    values, codes = random_column(seed)
    for median in pd.Series(values).groupby(codes).median():
        fifth_nearest = np.sort(np.abs(values - median))[4]
        assert abs(discreet(median, np.sort(values)) - median) <= 1.25 * fifth_nearest


def test_values_that_many_rows_share_stay_exact():
    ordered = np.repeat([17.0, 51381.0], 5)
    assert [discreet(value, ordered) for value in (17, 25699, 51381)] == [17, 25699, 51381]


def test_a_whole_number_that_one_row_has_is_not_shown():
    assert discreet(47, np.array([46, 46, 47, 48, 48.0])) in (46, 48)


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
    assert counts.loc["1", ["a", "b"]].tolist() == [38, "<5"]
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
    shown = prediction._clusters(result)[-1].frame
    assert shown["y"].tolist() == ["mean 2,000", "Too few rows"]
    assert shown[["RMSE", "With one model"]].isna().sum(axis=1).tolist() == [0, 2]
