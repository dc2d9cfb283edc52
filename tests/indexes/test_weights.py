"""A sample with extra rows of a rare group scores as the whole table does."""

import numpy as np
import pandas as pd
import pytest

import clusterreport as cr
from clusterreport.geometry.space import Space
from clusterreport.indexes.table import score_clusterings
from clusterreport.options import Options

SUMS = ["centroid_fit", "medoid_fit", "centroid_separation", "entropy", "coverage", "davies_bouldin"]
SHARES = ["nmi", "vi", "purity", "misclassification", "class_recall"]


@pytest.mark.parametrize("width", [3, 60])
def test_a_weight_counts_as_that_many_copies_of_the_row(width):
    rng = np.random.default_rng(width)
    points, counts = rng.normal(size=(80, width)), rng.integers(1, 6, 80)
    labels, classes = rng.integers(-1, 3, 80), rng.integers(4, size=80)
    weighted, copied = (
        score_clusterings(space, {"a": labels[rows]}, SUMS + SHARES, Options(), {"t": classes[rows]}).table
        for space, rows in [
            (Space(points, weights=counts), np.arange(80)),
            (Space(points.repeat(counts, axis=0)), np.arange(80).repeat(counts)),
        ]
    )
    pd.testing.assert_frame_equal(weighted, copied, rtol=1e-10)


def test_the_scores_of_a_study_are_those_of_all_rows_and_not_of_its_sample():
    rng = np.random.default_rng(3)
    points = rng.normal(size=(12_000, 4))
    points[:6000, 0] += 6
    points[:30, 1:] += 12
    study = cr.analyze(points, sample=500, scale="none", k=3, methods="ward")
    keys = ["silhouette", "gamma", "centroid_fit", "entropy", "davies_bouldin"]
    labels, sample = study.chosen.labels.to_numpy(), study.pool.sample
    assert sorted(study.chosen.sizes)[0] == 30 and (sample < 30).sum() == 15
    exact = cr.score(points, labels, indexes=keys).iloc[0]
    as_drawn = cr.score(points[sample], labels[sample], indexes=keys).iloc[0]
    errors = (study.scores.loc[study.chosen.name, keys] - exact).abs()
    assert errors.max() < 0.015
    assert (errors < (as_drawn - exact).abs() / 3)[["centroid_fit", "entropy"]].all()
