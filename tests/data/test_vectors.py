"""Vectors that are matched by their index, and labels that are memberships."""

import numpy as np
import pandas as pd
import pytest

import clusterreport as cr
from clusterreport.options import Options
from clusterreport.reading.table import read_table
from clusterreport.user_labels.vectors import attach_vectors

GROUPS = np.repeat([0, 1], 30)
NAMES = [f"n{number}" for number in range(60)]


def shuffled(frame):
    return frame.sample(frac=1, random_state=0)


@pytest.mark.parametrize(
    "pair",
    [
        lambda X, y: (X.sort_values("a", ascending=False), y),
        lambda X, y: (X, shuffled(y)),
        lambda X, y: (shuffled(X)[:40], y),
        lambda X, y: (X.sample(50, replace=True, random_state=0), y),
        lambda X, y: (shuffled(X), y.to_frame("kind")),
        lambda X, y: (shuffled(X), {"kind": y}),
        lambda X, y: (shuffled(X.set_axis(NAMES)), y.set_axis(NAMES)),
        lambda X, y: (shuffled(X.set_axis([NAMES, NAMES])), y.set_axis([NAMES, NAMES])),
        lambda X, y: (X.set_axis(NAMES), y),
        lambda X, y: (X[::2], y[::2].reset_index(drop=True)),
        lambda X, y: (X[::2].reset_index(drop=True), y[::2]),
        lambda X, y: (X.set_axis([*range(30)] * 2), y),
        lambda X, y: (shuffled(X).to_numpy(), shuffled(y)),
        lambda X, y: (shuffled(X), shuffled(y).to_numpy()),
    ],
)
def test_each_row_gets_its_own_class(pair, blobs):
    X, y = pair(blobs, pd.Series(GROUPS))
    found = (np.asarray(X)[:, 0] > 4).astype(int)
    assert cr.score(X, found, truth=y, indexes="ari")["ari"].item() == 1
    assert cr.score(X, y, truth=found, indexes="ari")["ari"].item() == 1
    source, options = attach_vectors(X, {"truth": y})
    assert list(source[options["truth"][0]]) == list(found)


def test_a_vector_that_is_indexed_by_the_id_column(blobs):
    for index in (pd.Index(NAMES), pd.Index(range(100, 160), name="id")):
        source, _ = attach_vectors(blobs.assign(id=index), {"truth": shuffled(pd.Series(GROUPS, index))})
        assert list(source.truth) == list(GROUPS)


def test_a_sorted_table_is_studied_with_its_own_classes(blobs):
    study = cr.analyze(
        blobs.sort_values("a", ascending=False)[5:], truth=pd.Series(GROUPS), methods="ward", k=2
    )
    assert study.scores.at["ward-2", "ari"] == 1


@pytest.mark.parametrize(
    "pair",
    [
        lambda X, y: (X[:40], y[20:].set_axis(shuffled(y[20:]).index)),
        lambda X, y: (X[10:50], y[20:]),
        lambda X, y: (shuffled(X[20:]), y[20:].reset_index(drop=True)),
        lambda X, y: (X.set_axis(NAMES), y.set_axis([name.upper() for name in NAMES])),
    ],
)
def test_indexes_that_disagree_are_refused(pair, blobs):
    X, y = pair(blobs, pd.Series(GROUPS))
    for call in (lambda: cr.score(X, y), lambda: cr.analyze(X, truth=y)):
        with pytest.raises(cr.InputError, match="does not match.*to_numpy"):
            call()


def test_a_shuffled_vector_is_refused_for_a_file(blobs, saved):
    with pytest.raises(cr.InputError, match="sort_index"):
        cr.analyze(saved(blobs.to_csv(index=False)), truth=shuffled(pd.Series(GROUPS)))


@pytest.fixture
def soft(rng):
    return pd.DataFrame(rng.dirichlet([1, 1, 1], 60), columns=["z1", "z2", "z3"])


@pytest.mark.parametrize(
    ("change", "name"),
    [
        (lambda z: z.round(4), "z"),
        (lambda z: (100 * z).round(1), "z"),
        (lambda z: z.iloc[:, ::-1], "z"),
        (lambda z: z.eq(z.max(axis=1), axis=0).astype(int), "z"),
        (lambda z: z.set_axis(["high", "low", "mid"], axis=1), "memberships"),
    ],
)
def test_memberships_are_one_clustering(change, name, soft, blobs, load, saved):
    columns = change(soft)
    beside = load(blobs.join(columns).assign(hard=GROUPS), labels=[*columns, "hard"])
    apart = load(blobs, labels_file=saved(columns.to_csv(index=False)))
    assert list(beside.user_labels) == ["hard", name] and list(apart.user_labels) == [name]
    for data in (beside, apart):
        assert list(data.user_labels[name].codes) == list(soft.to_numpy().argmax(axis=1))
        assert data.user_labels[name].names == tuple(sorted(columns)) and data.preparation.feature_names == [
            "a",
            "b",
        ]


def test_two_soft_clusterings_and_an_array_of_memberships(soft, blobs):
    both = soft.assign(w1=soft.z1, w2=1 - soft.z1)
    expected = cr.score(
        blobs, {"z": soft.to_numpy().argmax(axis=1), "w": soft.z1 > 0.5}, indexes="silhouette"
    )
    pd.testing.assert_frame_equal(cr.score(blobs, both, indexes="silhouette"), expected)
    assert cr.score(blobs, soft.to_numpy(), indexes="silhouette").iat[0, 0] == pytest.approx(
        expected.iat[0, 0]
    )


def test_some_of_the_memberships_are_refused(soft, blobs, load):
    with pytest.raises(cr.InputError, match="'z1' and 'z2'.*every cluster"):
        load(blobs.join(soft), labels="z1,z2", ignore="z3")


def test_a_measured_truth_describes_and_is_not_compared_as_classes(blobs, rng, load):
    data = load(blobs.assign(income=rng.integers(9000, 90_000, 60), kind=range(60)), truth="income,kind")
    assert list(data.truths) == ["kind"] and data.values.income.dtype == float


def test_a_file_with_vectors_keeps_the_notes_on_its_reading(blobs, saved):
    path = saved("A title\n\n" + blobs.to_csv(index=False), "titled.csv")
    alone, with_vector = (cr.analyze(path, methods="ward", k=2, **more) for more in ({}, {"truth": GROUPS}))
    on_reading = read_table(path, Options()).decisions
    assert on_reading and with_vector.data.decisions[: len(on_reading)] == on_reading
    assert with_vector.data.changes == alone.data.changes
