"""Scaling, tails, categories, missing values, warnings and new rows."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import fcluster, ward
from scipy.spatial.distance import pdist
from scipy.stats import zscore
from sklearn.metrics import adjusted_rand_score

from clusterreport import InputError
from clusterreport.preparation.preparation import Preparation


def wards_agreement(features, truth):
    return adjusted_rand_score(truth, fcluster(ward(features), len(set(truth)), "maxclust"))


@pytest.mark.parametrize(("shift", "factor"), [(0, 1), (1e9, 1), (0, 1e-200), (0, 1e200)])
def test_z_scores_use_n_minus_one_at_any_magnitude(shift, factor, blobs, load):
    np.testing.assert_allclose(load(blobs * factor + shift).encode(), zscore(blobs, ddof=1), atol=1e-6)


def test_scale_none_is_as_given(blobs, load):
    frame = blobs.assign(two=[0, 10] * 30)
    np.testing.assert_array_equal(load(frame, scale="none").encode(), frame)


def test_a_long_tail_gets_a_log_that_does_not_depend_on_units(rng, load):
    spend = rng.lognormal(size=400) * (rng.random(400) < 0.8)
    expected = zscore(np.log1p(spend / np.median(spend[spend > 0])), ddof=1)
    np.testing.assert_allclose(load(spend).encode()[:, 0], expected, atol=0.01)
    np.testing.assert_allclose(load(spend * 1000).encode(), load(spend).encode())


@pytest.mark.parametrize("options", [{"scale": "standard"}, {"metric": "cosine"}])
def test_plain_z_scores_on_request_and_with_other_metrics(options, rng, load):
    frame = pd.DataFrame({"spend": rng.lognormal(0, 2, 200), "mine": [1, 2] * 100})
    np.testing.assert_allclose(load(frame, **options).encode()[:, 0], zscore(frame.spend, ddof=1))


def test_bringing_labels_leaves_the_preparation_alone(rng, load):
    frame = pd.DataFrame({"spend": rng.lognormal(0, 2, 200), "mine": [1, 2] * 100})
    assert load(frame, labels="mine").preparation == load(frame[["spend"]]).preparation


@pytest.mark.parametrize("share", [0.02, 0.05, 0.15])
@pytest.mark.parametrize("distance", [6, 8, 10])
def test_a_detached_minority_is_neither_logged_nor_clipped_at_any_offset(share, distance, rng, load):
    for n in (200, 1000, 5000):
        values = rng.normal(size=(n, 5)) + distance * (np.arange(n) < share * n)[:, None]
        values += np.array([0, 1, 5, 100, -50]) - values.min(axis=0)
        np.testing.assert_allclose(load(values).encode(), zscore(values, ddof=1), atol=1e-9)


def test_a_wild_value_is_pulled_in_but_its_row_can_be_found_far(rng, load):
    frame = pd.DataFrame({"age": np.append(rng.normal(40, 5, 300), 640)})
    data = load(frame)
    assert data.encode()[-1, 0] == pytest.approx(data.encode()[:-1].max())
    assert data.values.age.iloc[-1] == 640
    assert data.preparation.keeping_wild().transform(frame)[0][-1, 0] > 100
    assert "'age' (1 value)" in data.changes[0].text


@pytest.mark.parametrize(("n", "size"), [(30_000, 12), (30_000, 25), (200_000, 50)])
@pytest.mark.parametrize("side", [1, -1])
def test_a_bunch_of_far_values_is_a_group_and_a_value_beyond_it_is_wild(n, size, side, rng, load):
    values = rng.normal(size=n) + 12 * (np.arange(n) < size)
    values[-1] = 500
    data = load(side * values)
    assert data.preparation.encoders[0].clipped == 1
    assert (side * data.encode()[:size, 0]).min() > 7


def test_scattered_far_values_are_wild_however_many(rng, load):
    values = rng.normal(size=30_000)
    values[:25] = np.geomspace(10, 1e6, 25)
    assert load(values).encode().max() < 6


def test_penguins_species_show_in_the_default_space(penguins_csv, load):
    data = load(penguins_csv)
    assert wards_agreement(data.encode(), data.truths["species"].codes) > 0.95


@pytest.mark.parametrize(("metric", "name"), [("euclidean", "euclidean"), ("manhattan", "cityblock")])
def test_different_categories_lie_one_apart(metric, name, load):
    for levels in ("ab", "abc"):
        features = load(pd.DataFrame({"kind": list(levels) * 4}), metric=metric).encode()
        np.testing.assert_allclose(pdist(features[: len(levels)], name), 1)


def test_rare_levels_are_pooled_with_unseen_ones(load):
    data = load(pd.DataFrame({"kind": ["a"] * 60 + ["b"] * 38 + ["c", "d"]}))
    assert data.preparation.feature_names == ["kind = a", "kind = b", "kind = (other)"]
    np.testing.assert_array_equal(
        data.preparation.transform(pd.DataFrame({"kind": ["z"]}))[0], data.encode()[-1:]
    )


def test_missing_values_get_medians_and_shares_and_thin_rows_are_left_out(load):
    frame = pd.DataFrame(
        {
            "a": [10, 20, 70, np.nan, np.nan, 30],
            "b": [1.5, 2, 3, 4, np.inf, 5],
            "kind": ["x", None, "y", "x", "x", "x"],
        }
    )
    data = load(frame, scale="none")
    assert list(data.rows) == [0, 1, 2, 3, 5] and data.n_rows == 6
    assert (data.encode()[3, 0], data.encode()[1, 2]) == (25, 0.25)
    assert [column.missing for column in data.columns] == [2, 1, 1]
    assert ["infinite" in data.changes[0].text, "1 row" in data.changes[1].text] == [True, True]


def test_gower_scales_by_range_and_keeps_gaps(load):
    frame = pd.DataFrame(
        {
            "whole": [10, 30, 50, 20],
            "low": [-2, -1, 0, None],
            "same": 7,
            "kind": pd.array(list("abac"), "string"),
        }
    )
    data = load(frame, metric="gower")
    np.testing.assert_array_equal(data.encode(), [[0, 0, 0], [0.5, 0.5, 1], [1, 1, 0], [0.25, np.nan, 2]])
    assert list(data.preparation.is_numeric) == [True, True, False]


def test_set_metrics_take_zeros_and_ones_as_they_are(load):
    frame = pd.DataFrame({"all": 1, "none": 0, "one": [1] + [0] * 29, "said": ["yes", "no"] * 15})
    expected = frame.assign(said=[1, 0] * 15)
    np.testing.assert_array_equal(load(frame, metric="jaccard").encode(), expected)
    with pytest.raises(InputError, match="needs columns of 0 and 1"):
        load(frame.assign(count=[0, 1, 2] * 10), metric="jaccard")


def test_warnings_about_duplicates_and_near_identical_columns(blobs, load):
    assert load(blobs.assign(b=blobs.b.to_numpy()[::-1] % 1)).changes == []
    near = blobs.assign(again=blobs.a + np.random.default_rng(1).normal(0, 0.3, 60))
    duplicates, twins = load(pd.concat([near, near[:3]])).changes
    assert "3 of the 63 rows" in duplicates.text and "'again' (like 'a')" in twins.text


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "gower", "hamming"])
def test_a_stored_preparation_repeats_the_training_features(metric, shop, load):
    data = load(shop, metric=metric)
    stored = Preparation.from_dict(json.loads(json.dumps(data.preparation.to_dict(), allow_nan=False)))
    disguised = shop.iloc[:, ::-1].assign(extra="x", town=shop.town.str.upper()).rename(columns=str.title)
    features, rows = stored.transform(disguised)
    np.testing.assert_array_equal(features, data.encode())
    np.testing.assert_array_equal(rows, data.rows)


def test_a_single_new_row_is_read_by_the_training_types(blobs, load, read, saved):
    frame = blobs.assign(month=["01", "02", "x"] * 20, land=["NA", "DE"] * 30, member=[True, False] * 30)
    data = load(frame)
    row = read(saved("a,b,month,land,member\nn/a,007,1,NA,TRUE\n")).frame
    features, _ = data.preparation.transform(row)
    expected = (np.array([data.preparation.encoders[0].fill, 7]) - blobs.mean()) / blobs.std()
    np.testing.assert_allclose(features[0], [*expected, *data.encode()[0, 2:]])


def test_unusable_new_rows(shop, load):
    preparation = load(shop).preparation
    assert list(preparation.transform(shop[:2].assign(town=None, spend=None, visits=[5, None]))[1]) == [0]
    with pytest.raises(InputError, match="lack 'spend'"):
        preparation.transform(shop.drop(columns="spend"))
    with pytest.raises(InputError, match="new row 2 has 'lots'"):
        preparation.transform(shop[:2].assign(spend=["5", "lots"]))


def test_an_array_of_new_rows_is_taken_in_the_order_of_the_clustered_columns(blobs, load, read):
    data = load(blobs)
    np.testing.assert_array_equal(data.preparation.transform(read(blobs.to_numpy()).frame)[0], data.encode())
    with pytest.raises(InputError, match="lack 'a' and 'b'"):
        data.preparation.transform(read(np.ones((2, 3))).frame)


def test_a_fixed_order_and_a_projection_are_stored_and_keep_the_order_of_arrays(rng, load, read):
    frame = pd.DataFrame(rng.normal([5, 1, 3], size=(40, 3)), columns=list("abc"))
    ordered, backward = (load(each).preparation.in_fixed_order() for each in (frame, frame.iloc[:, ::-1]))
    np.testing.assert_array_equal(ordered.features(frame), backward.features(frame))
    ordered.projection = axes = rng.normal(size=(3, 2))
    stored = Preparation.from_dict(json.loads(json.dumps(ordered.to_dict())))
    np.testing.assert_allclose(stored.features(read(frame.to_numpy()).frame), backward.features(frame) @ axes)
