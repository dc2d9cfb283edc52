import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from sklearn.manifold import TSNE, _t_sne, trustworthiness
from sklearn.neighbors import kneighbors_graph

from clusterreport.disclosure.control import EXACT
from clusterreport.geometry.space import Space
from clusterreport.geometry.threads import computing
from clusterreport.profiling.dendrogram import truncated_tree
from clusterreport.profiling.overlap import matching_codes, refinement, splits
from clusterreport.profiling.tsne import affinities, gradient, tsne


@pytest.fixture(scope="module")
def blobs():
    codes = np.repeat([0, 1, 2], 50)
    return np.random.default_rng(0).normal(size=(150, 4)) + 9 * np.eye(4)[codes], codes


def test_tsne_keeps_neighbours_and_is_the_same_for_any_jobs(blobs):
    maps = []
    for jobs in (1, 3):
        with computing(jobs):
            maps.append(tsne(Space(blobs[0]), blobs[0], seed=0).points)
    assert np.array_equal(*maps)
    assert trustworthiness(blobs[0], maps[0]) > 0.95


@pytest.mark.parametrize("unit", [1, 1e-30, 1e30])
def test_tsne_has_the_affinities_and_gradient_of_scikit_learn(blobs, unit):
    rows = blobs[0]
    squares = kneighbors_graph(rows, 90, mode="distance").power(2)
    expected = _t_sne._joint_probabilities_nn(squares, 30, verbose=0).toarray()
    joint = affinities(Space(rows * unit), 30)
    assert joint == pytest.approx(expected, rel=1e-3, abs=1e-9)

    points = np.random.default_rng(1).normal(scale=5, size=(len(rows), 2))
    for exaggeration in (1, 12):
        slope = _t_sne._kl_divergence(points.ravel(), exaggeration * squareform(expected), 1, len(rows), 2)[1]
        assert gradient(points.T.copy(), joint, exaggeration).T.ravel() == pytest.approx(slope, abs=1e-6)


def test_tsne_ends_about_as_low_as_scikit_learn(blobs):
    rows = blobs[0]
    joint = squareform(affinities(Space(rows), 30)).astype(float)
    ours, theirs = (
        _t_sne._kl_divergence(points.ravel().astype(float), joint, 1, len(rows), 2)[0]
        for points in (tsne(Space(rows), rows, seed=0).points, TSNE(random_state=0).fit_transform(rows))
    )
    assert ours < 1.1 * theirs


@pytest.mark.parametrize("points", [np.arange(10.0)[:, None], np.repeat([[0.0, 1], [5, 5]], 5, axis=0)])
def test_tsne_of_ten_rows_clamps_the_perplexity(points):
    result = tsne(Space(points), points, seed=0)
    assert result.perplexity == 3
    assert np.isfinite(result.points).all()


def test_a_truncated_tree_has_the_leaves_and_heights_of_scipy(blobs):
    linkage = hierarchy.linkage(blobs[0], "ward")
    expected = hierarchy.dendrogram(linkage, 12, "lastp", no_plot=True)
    top = truncated_tree(linkage, blobs[1], 12, EXACT)
    assert top.sizes == [int(text[1:-1]) if text[0] == "(" else 1 for text in expected["ivl"]]
    assert sorted({branch.high for branch in top.branches}) == sorted(link[1] for link in expected["dcoord"])
    assert {branch.cluster for branch in top.branches if branch.low == 0} == {0, 1, 2}
    assert len(set(hierarchy.fcluster(linkage, top.cut, "distance"))) == 3


def test_a_deep_tree_of_identical_rows_needs_no_recursion():
    linkage = hierarchy.linkage(np.zeros((1500, 1)), "single")
    top = truncated_tree(linkage, np.arange(1500) % 4, 30, EXACT)
    assert sum(top.sizes) == 1500 and top.cut is None


def test_styles_follow_overlap_and_never_repeat():
    reference, codes = np.array([0, 0, 0, 0, 1, 1, 1]), np.array([1, 1, 1, 2, 0, 0, -1])
    assert matching_codes(reference, 2, codes, 3).tolist() == [1, 0, 2]


def test_flows_account_for_every_row():
    rng = np.random.default_rng(0)
    levels = [rng.integers(k, size=200) for k in (2, 3, 5)]
    result = splits(levels, levels[1])
    for step, flows in enumerate(result.flows):
        rows = [flow.rows for flow in flows]
        assert np.bincount([flow.source for flow in flows], rows).tolist() == result.sizes[step].tolist()
        assert np.bincount([flow.target for flow in flows], rows).tolist() == result.sizes[step + 1].tolist()
    assert sorted(result.sizes[2]) == sorted(np.bincount(levels[2]))


def test_a_refinement_keeps_the_borders():
    coarse = np.repeat([0, 1], 20)
    assert refinement(coarse, np.repeat([1, 2, 0], [10, 10, 20])) == {0: [1, 2]}
    assert refinement(coarse, np.repeat([0, 1, 2], [14, 13, 13])) == {}
    lopsided = np.repeat([0, 1], [190, 10])
    assert refinement(lopsided, np.repeat([0, 1, 2], [100, 94, 6])) == {}
