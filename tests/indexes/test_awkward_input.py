import numpy as np
import pandas as pd
import pytest

import clusterreport as cr

PAIRS = [0, 0, 1, 1]


@pytest.mark.parametrize("columns", [1, 64])
@pytest.mark.parametrize(("factor", "shift"), [(1, 0), (1, 1.7e12), (1e-9, 0)])
def test_silhouette_far_from_the_origin_or_tiny(factor, shift, columns):
    X = np.repeat(np.array([[0.0], [1], [10], [11]]) * factor + shift, columns, axis=1)
    assert cr.score(X, PAIRS)["silhouette"].item() == pytest.approx(0.899749, abs=1e-6)


def test_infinite_values_are_infinite():
    assert cr.score([-1, 1, -2, 2], PAIRS)["davies_bouldin"].item() == np.inf
    assert cr.score([0, 0, 5, 5], PAIRS)["calinski_harabasz"].item() == np.inf
    assert cr.score([0.1] * 3 + [0.7] * 7, [0] * 3 + [1] * 7)["calinski_harabasz"].item() == np.inf


def test_pair_counts_do_not_overflow():
    halves = np.arange(200_000, dtype=np.int32) % 2
    scores = cr.score(halves, {"same": halves, "crossed": np.sort(halves)}, halves, indexes="ari,pair_f1")
    np.testing.assert_allclose(scores, [[1, 1], [0, 0.5]], atol=1e-4)


@pytest.mark.parametrize(
    ("X", "labels", "undefined", "reason", "defined"),
    [
        (np.arange(9), [0] * 9, "silhouette", "only one cluster", "within_distance"),
        (np.arange(9), np.arange(9), "silhouette", "of its own", "separation"),
        (np.full((9, 2), 0.1), np.arange(9) % 2, "silhouette", "all rows are equal", "entropy"),
        (np.arange(9), [0] * 8 + [1], "dbcv", "fewer than two", "silhouette"),
        (np.arange(9), [-1] * 9, "coverage", "every row is noise", None),
        (np.eye(5, 20), [0, 0, 0, 1, 1], "gamma", "dissimilarities are equal", "normality"),
        ([0, 1], [0, 1], "evenness", "no cluster has 3 rows", "gap"),
    ],
)
def test_undefined_values_have_a_reason(X, labels, undefined, reason, defined):
    scores = cr.score(X, labels, truth=labels)
    reasons = scores.attrs["undefined"]["labels"]
    assert reason in reasons[undefined]
    assert set(reasons) == set(scores.columns[scores.isna().iloc[0]])
    assert defined is None or np.isfinite(scores[defined].item())


def test_what_counts_as_noise():
    X = np.arange(6)
    labels = {
        "signs": [-1, -1, -1, 1, 1, 1],
        "minus one": [-1, 0, 0, 1, 1, 1],
        "blanks": ["a", " ", None, "b", np.nan, "b"],
        "floats": [-1.0, 1.0, 1.0, 2.0, 2.0, np.nan],
    }
    assert list(cr.score(X, labels)["coverage"] * 6) == pytest.approx([6, 5, 3, 4])
    assert cr.score(X, [0, 1, 1, 2, 2, 2], noise_label=0)["coverage"].item() == pytest.approx(5 / 6)


def test_clusterings_may_have_any_names():
    scores = cr.score([0, 1, 5, 6], {("kmeans", 2): PAIRS, ("ward", 2): PAIRS})
    assert list(scores.index) == [("kmeans", 2), ("ward", 2)]


def test_scores_can_be_saved_with_their_reasons(tmp_path):
    cr.score([0, 1, 5, 6], PAIRS).to_parquet(tmp_path / "scores.parquet")
    assert "stability" in pd.read_parquet(tmp_path / "scores.parquet").attrs["undefined"]["labels"]


def test_several_truths():
    scores = cr.score([0, 1, 5, 6], PAIRS, pd.DataFrame({"a": PAIRS, "b": [0, 1, 0, 1]}), indexes=["ari"])
    assert scores.iloc[0].to_dict() == pytest.approx({"ari": 1, "ari:b": -0.5})


SQUARE = np.abs(np.subtract.outer(np.arange(4.0), np.arange(4.0)))


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        (SQUARE, {}, "metric='precomputed'"),
        (SQUARE + np.eye(4, k=1), {"metric": "precomputed"}, "symmetric"),
        (-SQUARE, {"metric": "precomputed"}, "negative"),
        ([0, 1, np.nan, 3], {}, "Row 3"),
        (list("abcd"), {}, "gower"),
        ([0, 1, 2], {}, "3 rows but 'labels' has 4"),
        (range(4), {"indexes": ["silhuette"]}, "Did you mean 'silhouette'"),
        (range(4), {"indexes": ["ari"]}, "truth="),
        (range(4), {"metric": "manhatan"}, "Did you mean 'manhattan'"),
        (range(4), {"metric": "jaccard"}, "0/1"),
        (range(4), {"metric": "cosine"}, "only zeros"),
        (range(4), {"noise": "atach"}, "Did you mean 'attach'"),
        (range(4), {"truth": PAIRS, "graph": np.eye(4, k=1)}, "symmetric"),
        ("data.csv", {}, "cr.analyze"),
    ],
)
def test_bad_input_gets_a_message(X, options, message):
    with pytest.raises(cr.InputError, match=message):
        cr.score(X, PAIRS, **options)
