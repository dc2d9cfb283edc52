"""Each clustered row's confidence and second cluster."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs
from sklearn.metrics import roc_auc_score

import clusterreport as cr

POINTS, GROUPS = make_blobs(300, centers=[[0, 0], [4, 0], [2, 3.5]], random_state=0)
ROWS = pd.DataFrame(POINTS, columns=["x", "y"], index=np.arange(300) * 2)
SWAPPED = np.where(np.arange(300) % 20 == 0, (GROUPS + 1) % 3, GROUPS)
METHODS = ["kmeans", "gmm", "bisecting", "pam", "complete", "spectral"]


@pytest.fixture(scope="module")
def study():
    return cr.analyze(ROWS, methods=METHODS, k=3, labels={"mine": SWAPPED}, scale="none", jobs=1)


def is_misplaced(labels):
    return pd.Series(GROUPS, labels.index).groupby(labels).transform(lambda g: g != g.mode()[0]).astype(bool)


@pytest.mark.parametrize("name", [*(f"{method}-3" for method in METHODS), "mine", "known", "edited"])
def test_low_confidence_marks_the_misplaced_rows(study, name):
    steered = {
        "known": lambda: study.choose(known=pd.Series(GROUPS, ROWS.index)[:24].astype(str)),
        "edited": lambda: study.choose("spectral-3").merge(1, 2).split(1, k=2),
    }
    clustering = steered[name]().chosen if name in steered else study[name]
    sure = clustering.confidence()
    assert sure.index.equals(ROWS.index) and sure["confidence"].between(0, 1).all()
    assert (sure["second"] != clustering.labels).all()
    assert roc_auc_score(is_misplaced(clustering.labels), -sure["confidence"]) > 0.8


def test_a_row_is_not_its_own_nearest_row(study):
    distances = cdist(POINTS, POINTS) + np.diag(np.full(300, np.inf))
    nearest = np.column_stack([distances[:, code == SWAPPED].min(axis=1) for code in range(3)])
    is_own = SWAPPED[:, None] == np.arange(3)
    a, others = nearest[is_own], np.where(is_own, np.inf, nearest)
    sure = study["mine"].confidence()
    np.testing.assert_allclose(sure["confidence"], others.min(axis=1) ** 2 / (a**2 + others.min(axis=1) ** 2))
    assert sure["second"].tolist() == others.argmin(axis=1).tolist()


@pytest.mark.parametrize("name", ["kmeans-3", "gmm-3", "bisecting-3", "complete-3"])
def test_it_is_what_assign_gives_the_same_rows(study, name):
    pd.testing.assert_frame_equal(
        study[name].confidence(), study[name].assign(ROWS)[["confidence", "second"]]
    )


def test_noise_and_empty_rows_have_none_and_a_lone_row_is_sure():
    rows, labels = ROWS[:60].copy(), np.r_[0, -1, 7, GROUPS[3:60]]
    rows.iloc[0] = np.nan
    sure = cr.analyze(rows, labels={"mine": labels}, choose="mine").chosen.confidence()
    assert sure["confidence"].isna().tolist() == [True, True] + [False] * 58
    assert sure["second"].isna().tolist() == [True] + [False] * 59
    assert sure["confidence"].iloc[2] == 1
