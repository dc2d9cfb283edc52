"""The methods paragraph is enough to refit from, and cites only what it lists."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.cluster import HDBSCAN, Birch
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import scale

import clusterreport as cr
from clusterreport import sections
from clusterreport.catalog.indexes import INDEXES
from clusterreport.catalog.methods import METHODS
from clusterreport.catalog.references import REFERENCES
from clusterreport.methods import centroid, communities, divisive, em, genie, mixture, pdfcluster, spectral
from clusterreport.methods.build import build_pool
from clusterreport.methods.search import search
from clusterreport.sections.method.recipes import RECIPES, recipe
from clusterreport.selection.learned.outlier_clusters import trials_with_groups

POINTS, GROUPS = make_blobs(150, centers=[[0, 0], [7, 0], [3, 7]], random_state=0)
ROWS = pd.DataFrame(POINTS, columns=["x", "y"])


@pytest.fixture(scope="module")
def study():
    return cr.analyze(ROWS, k="2-4", seed=7, jobs=1)


def test_it_gives_the_preparation_the_fit_the_choice_and_the_version(study):
    text = study.choose("ward-2").methods_text
    for part in [f"clusterreport {cr.__version__} (seed 7)", "x and y (standardised", "trained model"]:
        assert part in text
    assert f"in place of the program’s recommendation, {study.verdict.recommended}." in text
    shown = sections.data_and_method(study)["paragraph"]._repr_html_()
    assert all(line in shown.replace("&amp;", "&") for line in study.methods_text.split("\n")[3:])


def test_every_candidate_has_its_settings_and_a_reference_for_each_citation(study):
    assert RECIPES.keys() == METHODS.keys()
    for each in study.pool.candidates.values():
        assert "None" not in recipe(each, study.pool.view) and "{" not in recipe(each, study.pool.view)
    for template in RECIPES.values():
        cited = re.findall(r"\((?:after |as surveyed by )?([^()]+ \d{4})\)", template)
        assert cited and set(cited) <= REFERENCES.keys()
    paragraph, _, _, *listed = study.methods_text.split("\n")
    assert len(listed) == len(set(re.findall(r"\([^()]+ \d{4}\)", paragraph)))


def test_the_numbers_in_the_recipes_are_those_of_the_methods():
    assert (centroid._STARTS, centroid.FEW_CLUSTERS, centroid._ROWS_FOR_SWAPS) == (10, 10, 1000)
    assert (mixture._SHARED_AXES, mixture._FREE_AXES, mixture._ROWS_PER_AXIS) == (30, 15, 5)
    assert (em._STEPS, em._TOLERANCE, genie._MOST_GINI, communities._NEIGHBOURS) == (30, 3e-4, 0.3, 15)
    assert (spectral._NEIGHBOURS, spectral._STARTS, divisive._BISECTING_STARTS) == (10, 3, 3)
    assert (pdfcluster._SHRINKAGE, pdfcluster._STAGES, divisive._SMALLEST_LEAF) == (0.75, 5, 0.03)


@pytest.mark.parametrize("method", ["hdbscan", "tied"])
def test_scikit_learn_refits_it_from_the_text(method):
    points = make_blobs(200, centers=[[0, 0], [4.5, 0], [2, 5]], random_state=1)[0]
    found = cr.analyze(points, methods=method, k=3, choose=f"{method}-3", jobs=1)
    text = found.methods_text
    if method == "hdbscan":
        model = HDBSCAN(copy=True, **{name: int(n) for name, n in re.findall(r"(min_\w+) = (\d+)", text)})
    else:
        k = int(re.search(r"mixture of (\d) Gaussians with one shared covariance", text)[1])
        model = GaussianMixture(k, covariance_type="tied", random_state=0)
    assert adjusted_rand_score(model.fit_predict(scale(points)), found.chosen.labels) > 0.95


def test_it_tells_of_steering_own_labels_and_estimators(study):
    steered = (
        study.choose(known=pd.Series(GROUPS[:12]).map("abc".__getitem__)).merge("a", "b").split("c", k=2)
    )
    for part in ["We put 12 rows into 3 groups", "merged clusters a and b", "split cluster c", "that we set"]:
        assert part in steered.methods_text
    assert "were our own, given as mine" in cr.analyze(ROWS, labels={"mine": GROUPS}).methods_text
    assert "threshold=0.4" in cr.analyze(ROWS, methods=[Birch(threshold=0.4)], k=3).methods_text


def test_slices_say_that_they_do_not_follow_the_seed():
    cloud = np.random.default_rng(0).normal(size=(100, 2))
    assert "did not follow the seed" in cr.analyze(cloud, methods="kmeans", seed=3, jobs=1).methods_text


def test_a_detached_candidate_names_its_fit(study):
    view, groups = study.pool.view, np.where(np.arange(150) < 10, 0, -1)
    found = search(view, study.options)
    ward = [trial for trial in found.trials if trial.method.key == "ward" and trial.k == 3]
    (detached,) = build_pool(found, trials_with_groups(view, ward, groups, None), {}).candidates.values()
    assert detached.title == "Detached groups, 4 clusters (from Ward with 3)"
    assert recipe(detached, view).startswith("Ward’s agglomerative clustering (Ward 1963), cut at k = 3")


def test_the_two_papers_are_credited_only_for_what_they_say():
    sources = {key: each.source for key, each in (INDEXES | METHODS).items()}
    assert {key for key, source in sources.items() if source == "Hennig (2013)"} == {"separation", "density"}
    assert all(source.startswith("Surveyed by") for source in sources.values() if "Abbey" in source)
    for key in ["diameter", "medoid_fit", "widest_gap", "coverage", "parsimony", "pair_f1", "gmm", "noisy"]:
        assert not re.search("Hennig|Abbey", sources[key])


def test_the_citation_file_has_this_version():
    citation = yaml.safe_load((Path(__file__).parents[2] / "CITATION.cff").read_text("utf-8"))
    assert citation["version"] == cr.__version__
