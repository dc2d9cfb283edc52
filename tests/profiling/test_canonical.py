import numpy as np
import pytest
from sklearn.datasets import load_iris

from clusterreport.profiling.canonical import canonical_analysis, leading_directions, unit_columns


def loadings(features, scores):
    return unit_columns(features).T @ unit_columns(scores)


@pytest.fixture(scope="module")
def iris():
    return load_iris(return_X_y=True)


def test_iris_matches_proc_candisc(iris):
    X, species = iris
    result = canonical_analysis(X, species)
    eigenvalues = result.correlations**2 / (1 - result.correlations**2)
    assert eigenvalues == pytest.approx([32.191929, 0.285391], abs=1e-6)
    assert result.correlations == pytest.approx([0.984821, 0.471197], abs=1e-6)
    assert result.wilks_lambda == pytest.approx(0.02343863, abs=1e-8)
    means = [result.scores[species == code, 0].mean() for code in range(3)]
    assert means == pytest.approx([-7.6076, 1.8250, 5.7826], abs=1e-4)


def test_loadings_are_correlations_with_the_axes(iris):
    X, species = iris
    scores = canonical_analysis(X, species).scores
    assert loadings(X, scores) == pytest.approx(np.corrcoef(X, scores, rowvar=False)[:4, 4:])


def test_units_offsets_and_redundant_columns_change_nothing(iris):
    X, species = iris
    awkward = np.column_stack([X * [1e-9, 1, 1e6, 1] + 1e3 * np.array([0, 1, 0, 1]), X[:, 0], np.ones(150)])
    expected = canonical_analysis(X, species).scores
    assert canonical_analysis(awkward, species).scores == pytest.approx(expected, abs=1e-6)


def test_a_binary_column_that_separates_perfectly_leads():
    codes = np.repeat([0, 1], 40)
    X = np.column_stack([np.random.default_rng(0).normal(size=(80, 3)), codes])
    result = canonical_analysis(X, codes)
    assert np.isfinite(result.scores).all()
    assert abs(loadings(X, result.scores)[3, 0]) == pytest.approx(1)


def test_two_clusters_get_the_leading_direction_of_the_rest_as_second_axis():
    codes = np.repeat([0, 1], 200)
    X = np.random.default_rng(1).normal(size=(400, 3)) * [1, 1, 5] + np.outer(codes, [8, 0, 0])
    result = canonical_analysis(X, codes)
    assert len(result.correlations) == 1
    assert np.abs(loadings(X, result.scores)).argmax(axis=0).tolist() == [0, 2]
    assert np.corrcoef(result.scores.T)[0, 1] == pytest.approx(0, abs=1e-9)


def test_noise_rows_are_placed_but_do_not_shape_the_axes(iris):
    X, species = iris
    result = canonical_analysis(np.vstack([X, [[50, -9, 3, 70]]]), np.append(species, -1))
    assert result.scores[:150] == pytest.approx(canonical_analysis(X, species).scores)


def test_wide_noise_does_not_look_separated():
    rng = np.random.default_rng(2)
    X, codes = rng.normal(size=(60, 500)), rng.integers(2, size=60)
    assert canonical_analysis(leading_directions(X), codes).correlations[0] < 0.7
