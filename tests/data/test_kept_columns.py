"""Columns that are mostly one value, mostly missing, or another column over again."""

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans

N = 400
FEW = np.arange(N) < 16


@pytest.fixture
def noise(rng):
    return pd.DataFrame(rng.normal(size=(N, 2)), columns=["a", "b"])


@pytest.mark.parametrize(("usual", "far"), [(0, 9000), (0, -9000), (10_000, 1000)])
def test_a_column_of_one_value_is_kept_for_the_group_in_its_other_rows(usual, far, noise, rng, load):
    data = load(noise.assign(claims=np.where(FEW, rng.normal(far, 400, N), usual)))
    assert data.preparation.feature_names == ["a", "b", "claims"] and data.changes == []
    assert np.abs(data.encode()[FEW, 2] - data.encode()[-1, 2]).min() > 4


def test_the_rare_group_is_found(noise, rng, load):
    frame = noise.assign(claims=FEW * rng.normal(9000, 400, N), count=FEW * rng.integers(8, 12, N))
    labels = KMeans(2, n_init=10, random_state=0).fit_predict(load(frame).encode())
    assert sorted(np.bincount(labels)) == [16, 384]


def test_rare_flags_count_if_the_same_rows_have_them(noise, load):
    data = load(noise.assign(late=FEW, fined=np.where(FEW, "yes", "no"), moved=FEW[::-1]))
    assert set(data.preparation.feature_columns) == {"a", "b", "late", "fined"}
    assert "'moved' (at least 95% one value)" in data.changes[0].text


def test_a_gappy_column_is_kept_if_it_falls_into_groups_and_named_either_way(noise, rng, load):
    gaps = np.where(rng.random(N) < 0.5, np.nan, 0)
    split = rng.normal(size=N) + 8 * (np.arange(N) % 2)
    data = load(
        noise.assign(split=split + gaps, even=rng.random(N) + gaps, tail=rng.lognormal(size=N) + gaps)
    )
    assert data.preparation.feature_names == ["a", "b", "split"]
    assert {each.columns[0]: each.effect for each in data.changes} == {
        "split": "Many gaps were filled in",
        "even": "Left out",
        "tail": "Left out",
    }


def test_a_measurement_in_two_units_counts_once(noise, load):
    frame = noise.assign(celsius=(20 + 6 * noise.pop("a")).round(2))
    frame = frame.assign(fahrenheit=(frame.celsius * 1.8 + 32).round(1))
    data = load(frame)
    assert data.preparation.feature_names == ["b", "celsius"] and "fahrenheit" in data.values
    assert "'fahrenheit' (the same as 'celsius'" in data.changes[0].text
    for options in ({"numeric": "fahrenheit"}, {"scale": "standard"}):
        assert "fahrenheit" in load(frame, **options).preparation.feature_names


def test_columns_that_agree_only_through_groups_or_hold_thin_stripes_both_count(noise, rng, load):
    assert len(load(noise + 200 * (np.arange(N) % 2)[:, None]).preparation.feature_names) == 2
    assert len(load(noise.assign(b=noise.a + 0.02 * (np.arange(N) % 2))).preparation.feature_names) == 2


def test_one_message_lists_every_column_with_stray_cells(noise, load):
    frame = noise.round(3).astype(str)
    frame.loc[3, "a"], frame.loc[8, "b"] = "oops", "<0.5"
    with pytest.raises(ValueError, match="row 4 has 'oops'.*with more in 'b'"):
        load(frame)


def test_in_a_sparse_table_the_rare_columns_are_the_data(load, rng):
    counts = pd.DataFrame(rng.poisson(0.03, (400, 40)) * rng.integers(1, 3, (400, 40))).add_prefix("word")
    counts["word0"], counts["common"] = counts["word0"].clip(upper=1), rng.integers(0, 2, 400)
    counts.loc[0, "word1"] = 30
    data = load(counts)
    assert {column.role for column in data.columns} == {"numeric"}
    assert np.allclose(data.encode(), (counts - counts.mean()) / counts.std())
    assert not any("Left out" in note.text for note in data.changes)
    assert len(load(counts.iloc[:, -20:]).variables) < 5


def test_a_gappy_column_is_clustered_if_no_other_is_left(noise, load):
    data = load(noise.assign(a=noise.a.where(np.arange(N) % 2 == 0), b=1))
    assert list(data.variables) == ["a"] and len(data.rows) == N / 2
