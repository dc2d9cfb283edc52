import numpy as np
import pytest
from sklearn.metrics import calinski_harabasz_score, davies_bouldin_score

from clusterreport.geometry.components import leading_axes, singular_values
from clusterreport.geometry.space import Space
from clusterreport.indexes.classic import calinski_harabasz, davies_bouldin
from clusterreport.indexes.clusterings import Clusterings


def test_singular_values_of_a_large_table_leave_out_rounding():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(420, 30)) @ rng.normal(size=(30, 410))
    np.testing.assert_allclose(singular_values(points), np.linalg.svd(points, compute_uv=False)[:30])


def test_centroids_over_several_blocks_of_columns_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    points, labels = rng.normal(size=(600, 700)), rng.integers(2, size=600)
    batch = Clusterings(Space(points), labels[None])
    np.testing.assert_allclose(calinski_harabasz(batch).values, calinski_harabasz_score(points, labels))
    np.testing.assert_allclose(davies_bouldin(batch).values, davies_bouldin_score(points, labels))


@pytest.mark.parametrize("unit", [1, 1e100])
def test_leading_axes_of_a_large_table_are_those_of_the_exact_decomposition(unit):
    rng = np.random.default_rng(0)
    points = (rng.normal(size=(450, 5)) * [30, 20, 12, 8, 5]) @ rng.normal(size=(5, 500))
    assert leading_axes(unit * (points - points.mean(axis=0)), 40).shape == (500, 5)
    points += rng.normal(size=points.shape)
    centred = points - points.mean(axis=0)
    axes, exact = leading_axes(unit * centred, 40), np.linalg.svd(centred, full_matrices=False)[2]
    assert axes.T @ axes == pytest.approx(np.eye(40), abs=1e-12)
    assert np.abs(exact[:5] @ axes[:, :5]) == pytest.approx(np.eye(5), abs=1e-6)
