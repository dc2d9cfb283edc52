"""The reasons for each basis of a choice, and the other readings."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_circles
from sklearn.mixture import GaussianMixture

import clusterreport as cr
from clusterreport import sections
from clusterreport.methods.mixture import FORMS
from clusterreport.profiling.overlap import composition
from clusterreport.sections.page_one.answer import headline
from clusterreport.sections.reasons.evidence import evidence_sentences


def said(exhibit):
    texts = [str(block.text) for block in exhibit.blocks if hasattr(block, "text")]
    return " ".join(texts).replace("\u00a0", " ")


def why(study):
    return said(sections.the_verdict(study)["reasons"])


@pytest.fixture(scope="module")
def table():
    """Two round groups 9 standard deviations apart, and a third far from both."""
    kind = np.repeat([0, 1, 2], [70, 50, 40])
    points = np.array([[0, 0], [0, 9], [40, 4]])[kind] + np.random.default_rng(0).normal(size=(160, 2))
    return pd.DataFrame(points, columns=["a", "b"])


@pytest.fixture(scope="module")
def study(table):
    return cr.analyze(table, methods="kmeans,ward,gmm", k="2-5", scale="none")


def test_the_reasons_are_the_evidence_and_need_no_calibration(study):
    text = why(study)
    assert float(re.search(r"closest two lie (\S+) standard", text)[1]) == pytest.approx(9, rel=0.15)
    assert re.search(r"kinds of method.* find nearly these clusters", text)
    assert "No clear split" in text
    assert "Likely close to the real groups" in sections.the_verdict(study)._repr_html_()
    assert "calibration" not in vars(study.evidence)


def test_a_merged_pair_is_reported_as_a_hidden_split():
    kind = np.repeat([0, 1, 2], 60)
    points = np.array([[0, 0], [0, 14], [40, 7]])[kind] + np.random.default_rng(0).normal(size=(180, 2))
    study = cr.analyze(points, labels={"mine": kind == 2}, scale="none")
    assert "has a clear split inside" in why(study)


def test_a_thinning_that_the_test_puts_down_to_chance_is_called_so(study):
    points = np.random.default_rng(3).normal(size=(60, 4))
    cut = cr.analyze(points, labels={"mine": cr.analyze(points, methods="kmeans", k=2).chosen.labels})
    assert re.search(
        r"thin out by at least \d+% between them, which chance alone", " ".join(evidence_sentences(cut.view))
    )
    assert "chance" not in why(study) and "real groups" not in why(study)


def test_rings_are_not_said_to_overlap():
    points, ring = make_circles((120, 80), noise=0.03, factor=0.3, random_state=0)
    text = why(cr.analyze(points, labels={"ring": ring}))
    assert "Next to no row has a near neighbour" in text and "standard deviations" not in text


def test_readings_say_how_they_nest(study):
    readings = sections.the_verdict(study)["readings"]
    told = {label.split(", ")[1][0]: reading for label, reading in readings.table["Reading"].items()}
    assert told.pop("3") == "Described in this report"
    assert told.pop("2") == "Coarser: merges clusters 1 and 2"
    assert told and all(reading.startswith("Finer: splits") for reading in told.values())
    for row, candidate in zip(readings.blocks[1].rows, study.view.shown, strict=True):
        assert sum(bar.colour == "transparent" for bar in row[2].stack) == candidate.k - 1
        assert sum(bar.share for bar in row[2].stack) == pytest.approx(1, abs=0.02)


def test_a_composition_counts_rows_and_follows_the_reference():
    shares = composition(np.array([0, 0, 0, 1, 1, 1]), np.array([1, 1, 2, 2, 2, -1]))
    np.testing.assert_allclose(5 * shares, [[2, 0], [1, 2]])


def test_bic_is_shown_from_one_cloud_on_with_the_form(study, table):
    by_bic = study.choose(aim="gaussian")
    exhibit = sections.how_many_clusters(by_bic)["scores"]
    shown = exhibit.table
    assert list(shown.index) == list("12345") and len(exhibit.figures) == 2
    one = min(GaussianMixture(covariance_type=form).fit(table).bic(table) for form in FORMS)
    assert shown.at["1", "BIC"] == pytest.approx(one, abs=0.5)
    assert shown["BIC"].idxmin() == "3" and "clouds, it is best described by 3 clusters" in headline(
        by_bic.view
    )
    assert f"{one - shown['BIC'].min():,.0f}" == f"{by_bic.scores['overall'].iloc[0]:,.0f}"
    assert shown.at["3", "Best form"].lower() in why(by_bic).lower()
    assert by_bic.plot.over_k("icl").axes


def test_one_cloud_is_said_to_fit_best():
    study = cr.analyze(np.random.default_rng(0).normal(size=(150, 2)), methods="gmm", k="2-3", aim="gaussian")
    assert "A single bell-shaped cloud fits it best" in headline(study.view)
    assert "above that of a single cloud" in why(study)


@pytest.mark.parametrize(
    ("aim", "label"),
    [("natural", "Ranking score"), ("gaussian", "Gain in BIC"), ("segments", "Overall score")],
)
def test_no_weights_are_claimed_where_none_decide(study, aim, label):
    chosen = study.choose(aim=aim)
    quality = sections.quality_profiles(chosen)
    leaderboard = quality["leaderboard"]
    assert leaderboard.table[label].iloc[0] == chosen.scores["overall"].iloc[0]
    assert "eight" not in said(leaderboard).lower() and not quality["weights"]
    assert not re.search(r"\bnan\b", chosen._repr_html_().partition("</style>")[2])


def test_the_view_and_its_columns_are_named(penguins_study):
    study = penguins_study
    name = next(name for name in study if study.pool.candidates[name].view.key == "components")
    assert "The clustering was found on principal components." in why(study.choose(name))
    assert study[name].title in why(study.choose(name))
    assert "components" in sections.data_and_method(study)["methods"].tables[1].index


def test_selected_columns_are_named():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(120, 8))).add_prefix("v")
    table[["v1", "v2"]] += 6 * np.eye(3)[np.arange(120) % 3, :2]
    study = cr.analyze(table, k="2-4")
    name = next(name for name in study if study.pool.candidates[name].view.key == "selected")
    assert "It uses only v1 and v2; the other 6 columns show no sign of groups." in why(study.choose(name))


def test_a_detached_group_is_explained_and_has_no_stability(monkeypatch):
    def misses_it(search, *_, **__):
        return [trial for trial in search.trials if trial.method.key == "ward" and trial.k == 4]

    monkeypatch.setattr("clusterreport.selection.fitting.shortlist", misses_it)
    points = np.random.default_rng(0).normal(size=(8000, 10))
    points[:60] += 3
    study = cr.analyze(points, sample=100)
    assert study.chosen.name == "detached-2" and study.chosen.title.endswith("(from one cluster)")
    assert "came from one cluster of all rows. Each small group" in study.methods_text
    assert "Not measured" in study._repr_html_() and "stands well apart" in why(study)
    methods = sections.data_and_method(study)["methods"].table
    assert "has no stability" in methods.loc["Detached groups"].item()
    assert sections.quality_profiles(study).blocks and sections.how_many_clusters(study).blocks
