import numpy as np
import pytest

from clusterreport.geometry.outlier_groups import find_outlier_groups


def found(points, seed=0):
    return [group.tolist() for group in find_outlier_groups((points - points.mean(0)) / points.std(0), seed)]


@pytest.mark.parametrize(
    ("n", "p", "size", "shift"), [(30_000, 10, 120, [3] * 10), (300_000, 8, 75, [10]), (2000, 20, 80, [10])]
)
def test_a_small_far_group_is_found_whole(n, p, size, shift):
    points = np.random.default_rng(0).normal(size=(n, p))
    points[:size, : len(shift)] += shift
    assert found(points) == [list(range(size))]


def test_small_groups_beside_large_ones_in_any_order_of_rows():
    rng = np.random.default_rng(0)
    labels = np.repeat(range(6), [15_000, 9000, 5500, 300, 120, 60])
    points = rng.normal(size=(len(labels), 6)) + 10 * np.eye(6)[labels]
    for order in (np.arange(len(labels)), rng.permutation(len(labels))):
        assert found(points[order]) == [np.flatnonzero(labels[order] == k).tolist() for k in (3, 4, 5)]


def with_rows(rng, rows):
    return np.r_[rng.normal(size=(5000, 3)), rows]


NOT_GROUPS = {
    "heavy tails": lambda rng: rng.standard_t(2, (5000, 3)),
    "skew": lambda rng: rng.lognormal(0, 1.5, (5000, 2)),
    "rare counts": lambda rng: rng.poisson(0.03, (5000, 4)),
    "rare indicator": lambda rng: np.c_[rng.normal(size=5000), rng.uniform(size=5000) < 0.02],
    "patterns of zeros": lambda rng: rng.normal(50, 5, (5000, 6)) * (rng.uniform(size=(5000, 6)) < 0.5),
    "outliers": lambda rng: with_rows(rng, rng.normal(scale=20, size=(60, 3))),
    "a code": lambda rng: with_rows(rng, np.c_[rng.normal(size=(60, 2)), np.full(60, 99)]),
    "copies": lambda rng: with_rows(rng, rng.normal(12, 1, (2, 3)).repeat(30, axis=0)),
    "near copies": lambda rng: with_rows(rng, rng.normal(12, 0.02, (15, 3))),
}


@pytest.mark.parametrize("kind", NOT_GROUPS)
def test_what_is_no_group(kind):
    assert [found(NOT_GROUPS[kind](np.random.default_rng(seed))) for seed in range(3)] == [[]] * 3


def test_missing_values_offsets_and_equal_rows():
    points = np.random.default_rng(0).normal(size=(1000, 3))
    points[:30] += 8
    points[500, 1] = np.nan
    assert [len(group) for group in find_outlier_groups(points + 1e9, 0)] == [30]
    assert np.isnan(points[500, 1])
    assert find_outlier_groups(np.ones((1000, 3)), 0) == []
