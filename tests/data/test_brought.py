"""Labels from a second file, from SAS, and as vectors."""

import numpy as np
import pandas as pd
import pytest

from clusterreport import InputError
from clusterreport.user_labels.vectors import attach_vectors

GROUPS = np.repeat([0, 1], 30)


@pytest.fixture
def with_labels(saved, load):
    def join(frame, other, **options):
        return load(frame, labels_file=saved(other.to_csv(index=False), "labels.csv"), **options)

    return join


@pytest.fixture
def cases(blobs):
    return blobs.assign(id=[f"{i:03d}" for i in range(60)])


@pytest.mark.parametrize("key", ["id", "ID", "customer"])
def test_join_by_id_in_any_order_and_without_leading_zeros(key, cases, with_labels):
    labels = pd.DataFrame({key: range(60), "mine": GROUPS}).sample(frac=1, random_state=0)
    data = with_labels(cases, labels)
    assert list(data.user_labels) == ["mine"] and list(data.user_labels["mine"].codes) == list(GROUPS)


def test_row_numbers_put_a_sorted_labels_file_back_in_order(blobs, with_labels):
    labels = pd.DataFrame({"row": range(1, 61), "mine": GROUPS}).sample(frac=1, random_state=0)
    assert list(with_labels(blobs, labels).user_labels["mine"].codes) == list(GROUPS)


def test_rows_without_a_label_are_noise_and_counted(cases, with_labels):
    data = with_labels(cases, pd.DataFrame({"id": cases.id, "mine": GROUPS})[2:])
    assert list(data.user_labels["mine"].codes[:3]) == [-1, -1, 0] and data.user_labels["mine"].names == (
        "0",
        "1",
    )
    assert "no label for 2 rows" in data.decisions[0].text


def test_join_by_position_and_choice_of_columns(blobs, with_labels):
    labels = pd.DataFrame({"one": GROUPS, "two": GROUPS[::-1], "known": GROUPS})
    data = with_labels(blobs, labels, labels="two", truth="known")
    assert list(data.user_labels) == ["two"] and list(data.truths) == ["known"]
    assert list(data.user_labels["two"].codes) == list(GROUPS[::-1])


def test_a_named_column_comes_from_the_labels_file_though_the_data_has_one_too(blobs, with_labels):
    data = with_labels(blobs.assign(cluster=[1, 2] * 30), pd.DataFrame({"cluster": GROUPS}), labels="cluster")
    assert list(data.user_labels["cluster (labels file)"].codes) == list(GROUPS)


def test_sas_output_works_as_data_and_as_labels_file(blobs, load, with_labels):
    scored = blobs.assign(
        _CLUSTER_ID_=GROUPS + 1.0, _DISTANCE_=blobs.a.abs(), _STANDARDIZED_DISTANCE_=blobs.b
    )
    for data in (load(scored), with_labels(blobs, scored)):
        assert list(data.user_labels) == ["_CLUSTER_ID_"] and data.preparation.feature_names == ["a", "b"]


def test_joins_that_would_mislabel_rows_are_refused(blobs, cases, with_labels):
    labels = pd.DataFrame({"id": cases.id, "mine": GROUPS})
    for frame, other, message in [
        (blobs, labels[["mine"]][1:], "59 rows and the data 60"),
        (blobs, blobs.assign(mine=GROUPS)[::-1], "another order"),
        (cases, pd.concat([labels, labels[:1]]), "repeats the ID '000' in line 62"),
        (cases, labels.assign(id="x" + cases.id), "No value of 'id'"),
        (cases, labels.rename(columns={"id": "who"}).assign(who="x" + cases.id), "do not match"),
        (blobs, blobs, "looks like cluster labels"),
    ]:
        with pytest.raises(InputError, match=message):
            with_labels(frame, other)


def test_vectors_become_columns(blobs, load):
    given = {"labels": {"mine": GROUPS}, "truth": ["x", "y"] * 30, "target": blobs.b, "k": 3}
    source, options = attach_vectors(blobs, given)
    assert options == {"labels": ["mine"], "truth": ["truth"], "target": "b", "k": 3}
    assert load(source, **options).preparation.feature_names == ["a"] and list(blobs) == ["a", "b"]


def test_a_series_aligns_by_its_index(blobs):
    shuffled = blobs.sample(frac=1, random_state=0)
    source, _ = attach_vectors(blobs, {"labels": (shuffled.a > 4).rename("far")})
    assert list(source.far) == list(blobs.a > 4)


def test_names_pass_through_and_wrong_lengths_do_not(blobs):
    assert attach_vectors("file.csv", {"labels": ["a", "b"]}) == ("file.csv", {"labels": ["a", "b"]})
    with pytest.raises(InputError, match="each of the 60 rows"):
        attach_vectors(blobs, {"labels": GROUPS[1:]})


def test_a_real_id_joins_files_that_both_have_saved_row_numbers(cases, saved, load):
    labels = cases[["id"]].assign(mine=GROUPS).sample(frac=1, random_state=0, ignore_index=True)
    data = load(saved(cases.to_csv()), labels_file=saved(labels.to_csv(), "labels.csv"))
    assert list(data.user_labels["mine"].codes) == list(GROUPS)


@pytest.mark.parametrize("option", ["target", "row_weight", "describe"])
def test_another_role_for_a_column_of_the_labels_file_gets_a_message(option, blobs, with_labels):
    with pytest.raises(InputError, match="'spend' is in labels.csv.*Add that column to the data"):
        with_labels(blobs, pd.DataFrame({"mine": GROUPS, "spend": GROUPS + 1}), **{option: "spend"})
