"""Dissimilarity matrices."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

from clusterreport import InputError


@pytest.fixture
def matrix(rng):
    names = [f"SECRET{i}" for i in range(12)]
    return pd.DataFrame(squareform(pdist(rng.normal(size=(12, 3)))), names, names)


SAVED_AS = {
    "named": lambda m: m.to_csv(),
    "header only": lambda m: m.to_csv(index=False),
    "bare": lambda m: m.to_csv(index=False, header=False),
    "numbered": lambda m: pd.DataFrame(m.to_numpy()).to_csv(),
    "numbered header": lambda m: pd.DataFrame(m.to_numpy()).to_csv(index=False),
    "columns in another order": lambda m: m.iloc[:, ::-1].to_csv(),
    "lower triangle": lambda m: m.where(np.tri(12, dtype=bool)).to_csv(),
    "upper triangle": lambda m: m.where(np.tri(12, dtype=bool).T).to_csv(),
    "bare lower triangle": lambda m: "".join(
        ",".join(map(str, m.iloc[i, : i + 1])) + "\n" for i in range(12)
    ),
}


@pytest.mark.parametrize("how", SAVED_AS)
def test_matrix_files(how, matrix, saved, load):
    np.testing.assert_allclose(load(saved(SAVED_AS[how](matrix)), metric="precomputed").encode(), matrix)


@pytest.mark.parametrize("how", ["named", "header only", "bare", "numbered", "lower triangle"])
def test_a_matrix_is_never_taken_for_coordinates(how, matrix, saved, load):
    with pytest.raises(InputError, match="--metric precomputed"):
        load(saved(SAVED_AS[how](matrix)))


def test_use_says_that_it_is_measurements(matrix, load):
    assert len(load(matrix, use="*").preparation.feature_names) == 12


@pytest.mark.parametrize(
    ("cells", "value", "message"),
    [
        (([1], [2]), 9, "symmetric, but row 2, column 3"),
        (([1, 2], [2, 1]), -1, "negative"),
        (([1, 2], [2, 1]), np.nan, "finite"),
        (([1, 2], [2, 1]), np.inf, "finite"),
        (([4], [4]), 1, "diagonal"),
    ],
)
def test_faulty_matrices(cells, value, message, matrix, load):
    faulty = matrix.to_numpy(copy=True)
    faulty[cells] = value
    with pytest.raises(InputError, match=message):
        load(faulty, metric="precomputed")


def test_measurements_are_not_a_matrix(blobs, load):
    with pytest.raises(InputError, match="must be square"):
        load(blobs, metric="precomputed")


def test_labels_can_stand_beside_it_and_its_names_are_ids(matrix, load):
    data = load(matrix.assign(mine=[1, 2] * 6), metric="precomputed", labels="mine")
    assert list(data.user_labels) == ["mine"] and list(data.ids) == list(matrix.index)
    assert "SECRET" not in repr(data.columns) + json.dumps(data.preparation.to_dict())


def test_new_rows_align_by_name_or_else_by_position(matrix, load):
    preparation = load(matrix, metric="precomputed").preparation
    for new in (matrix.iloc[:2, ::-1], pd.DataFrame(matrix.to_numpy()[:2])):
        np.testing.assert_allclose(preparation.transform(new)[0], matrix[:2])
    with pytest.raises(InputError, match="all 12 training rows"):
        preparation.transform(matrix.iloc[:2, 1:])


def test_region_distances_follow_the_columns(example_data, load):
    path = example_data / "snails_island_distances.csv"
    snails = pd.read_csv(example_data / "snails.csv", index_col=0).iloc[:, ::-2]
    data = load(snails, metric="geco", region_distances=path)
    expected = pd.read_csv(path, index_col=0).loc[snails.columns, snails.columns]
    np.testing.assert_array_equal(data.preparation.region_distances, expected)
    np.testing.assert_array_equal(data.encode(), snails)
