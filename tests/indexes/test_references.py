"""Values from the papers, from R's fpc and from scikit-learn."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.datasets import load_iris

import clusterreport as cr
from clusterreport.catalog.aims import AIMS
from clusterreport.geometry.given import space_as_given

HERE = Path(__file__).parent
EXPECTED = pd.read_csv(HERE / "expected.csv", index_col=["data", "labels"])

SLIDES = pd.DataFrame(
    {
        "within_distance": [0.783, 0.797, 0.792, 0.794, 0.666, 0.779, 0.875],
        "separation": [0.127, 0.045, 0.127, 0.096, 0.175, 0.103, 0.065],
        "gap": [0.888, 0.891, 0.891, 0.891, 0.929, 0.891, 0.906],
        "evenness": [0.541, 0.567, 0.554, 0.564, 0.573, 0.545, 0.554],
        "gamma": [0.679, 0.708, 0.709, 0.711, 0.064, 0.664, 0.767],
        "normality": [0.880, 0.838, 0.854, 0.841, 0.786, 0.882, 0.856],
        "entropy": [0.923, 0.974, 0.941, 0.952, 0.023, 0.913, 0.999],
    },
    index=["mclust", "pam", "spectral", "average", "single", "complete", "pdf3"],
)
SLIDES_MEANS = {"pdf3": 0.624, "spectral": 0.622, "average": 0.622, "mclust": 0.619, "kmeans": 0.618}
SLIDES_MEANS |= {"complete": 0.610, "pam": 0.601, "single": 0.460}


@pytest.fixture(scope="module")
def geyser_scores(geyser_csv):
    table = pd.read_csv(geyser_csv)
    X = table[["waiting", "duration"]]
    return cr.score((X - X.mean()) / X.std(), table.drop(columns=list(X)))


def test_geyser_matches_literal_implementations(geyser_scores):
    expected = EXPECTED.loc["geyser"]
    np.testing.assert_allclose(
        geyser_scores.loc[expected.index, expected.columns], expected, atol=1e-8, rtol=0
    )


def test_geyser_table_of_the_slides(geyser_scores):
    differs = (geyser_scores.loc[SLIDES.index, SLIDES.columns] - SLIDES).abs().stack() > 0.003
    assert set(differs[differs].index) == {("pdf3", "separation"), ("single", "entropy")}
    assert geyser_scores.loc["pdf3", "separation"] == pytest.approx(0.076, abs=5e-4)
    assert geyser_scores.loc["single", "entropy"] == pytest.approx(0.032, abs=5e-4)
    assert (geyser_scores["density"].idxmin(), geyser_scores["density"].idxmax()) == ("pam", "single")


def test_weighted_means_of_the_slides(geyser_scores):
    weights = pd.Series(AIMS["hennig2013"].weights)
    means = geyser_scores[weights.index] @ weights / weights.sum()
    assert (means.idxmax(), means.idxmin()) == ("pdf3", "single")
    assert (means - pd.Series(SLIDES_MEANS)).abs().max() < 0.021


def test_crabs(example_data):
    crabs = pd.read_csv(example_data / "crabs.csv")
    scores = cr.score(crabs.iloc[:, :5], crabs["group"]).loc["group"]
    np.testing.assert_allclose(scores[EXPECTED.columns], EXPECTED.loc["crabs", "group"], atol=1e-8, rtol=0)
    assert list(scores[["within_distance", "gamma", "density"]]) == pytest.approx(
        [0.761, 0.060, 0.184], abs=5e-4
    )


@pytest.mark.parametrize(
    ("source", "rows"), list(pd.read_csv(HERE / "oracles.csv").groupby(["oracle", "metric"]))
)
def test_committed_oracles(source, rows):
    table = pd.read_csv(HERE / "oracle_inputs.csv")
    scores = cr.score(table.iloc[:, :3], table.iloc[:, 4:], table["truth"], metric=source[1])
    for row in rows.itertuples():
        assert scores.loc[row.labels, row.key] == pytest.approx(row.value, abs=1e-9), (row.labels, row.key)


def test_ccc_and_calinski_harabasz_on_iris():
    X = load_iris().data
    scores = cr.score(X, {k: fcluster(linkage(X, "ward"), k, "maxclust") for k in range(2, 6)})
    assert list(scores["ccc"]) == pytest.approx([3.833, 4.329, 3.987, 5.817], abs=5e-4)
    assert list(scores["calinski_harabasz"]) == pytest.approx([502.82, 558.06, 515.08, 488.48], abs=5e-3)


PATH = np.eye(10, k=1) + np.eye(10, k=-1)


@pytest.mark.parametrize(
    ("graph", "other", "expected"),
    [
        (PATH, "1111222222", [0.520538, 0.487938, 0.415888]),
        (PATH, "2111122222", [0.520538, 0.236506, 0.329584]),
        (PATH, "1121122222", [0.520538, 0.318257, 0.381909]),
        (np.ones((10, 10)), "1121122222", [0.520538, 0.520538, 0.520538]),
    ],
)
def test_graph_sensitive_indexes(graph, other, expected):
    scores = cr.score(np.arange(10), list("1111122222"), list(other), indexes="vi,rwi,vin", graph=graph)
    assert list(scores.iloc[0]) == pytest.approx(expected, abs=1e-6)


def test_rwi_is_zero_when_labels_are_constant_on_components():
    X = np.arange(60) + 1000 * np.repeat([0, 1, 2], 20)
    scores = cr.score(X, np.repeat([0, 0, 1], 20), np.repeat([0, 1, 1], 20)).iloc[0]
    assert scores["rwi"] == pytest.approx(0, abs=1e-12)
    assert scores["vi"] > 0.9


@pytest.mark.parametrize(
    ("metric", "expected"),
    [("geco", [0.6730967, 0.5012860, 0.4740226]), ("kulczynski", [0.8148148, 0.6296296, 0.4814815])],
)
def test_snail_dissimilarities(example_data, metric, expected):
    snails, islands = (
        pd.read_csv(example_data / name, index_col=0)
        for name in ("snails.csv", "snails_island_distances.csv")
    )
    assert list(space_as_given(snails, metric, islands).matrix[0, 1:4]) == pytest.approx(expected, abs=1e-7)
