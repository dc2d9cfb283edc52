"""What reading finds must last through a study, its bundle and new rows."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import clusterreport as cr
from clusterreport.cli import run_command
from clusterreport.options import Options
from clusterreport.preparation.dataset import load

QUICK = {"methods": "kmeans", "k": 2}
GROUPS = np.repeat([0, 1], 20)


@pytest.fixture(scope="module")
def people():
    rng = np.random.default_rng(0)
    return pl.DataFrame(
        {
            "customer_id": [*map(int, rng.integers(10**17, 10**18, 39)), None],
            "weight": [f"{kg:.1f} kg" for kg in rng.normal(50 + 40 * GROUPS, 3)],
            "spend": [f"${sum:.2f}" for sum in rng.normal(100 + 200 * GROUPS, 9)],
        }
    )


@pytest.mark.parametrize("vector", [np.array, pl.Series, pa.array, lambda g: pl.DataFrame({"kind": g})])
def test_vectors_of_other_libraries(vector):
    X = pl.DataFrame({"a": GROUPS + np.linspace(0, 0.1, 40), "b": np.linspace(0, 0.1, 40) ** 2})
    assert cr.score(X, vector(GROUPS), vector(GROUPS), indexes="ari").ari.item() == 1
    assert cr.analyze(X, truth=vector(GROUPS), scale="none", **QUICK).scores.ari.max() == 1


def test_new_rows_must_keep_their_units(people):
    study = cr.analyze(people, truth=GROUPS, **QUICK)
    expected = list(study.labels.iloc[[0, 39], 0])
    for weight, spend in [(["50 kg", "90kg"], ["100 USD", "$300"]), ([50, 90], [100, 300])]:
        assert list(study.assign(pl.DataFrame({"weight": weight, "spend": spend})).cluster) == expected
    for weight, spend, message in [("100 lbs", "$5", "in lb .* on kg"), ("50 kg", "€5", r"in € .* on \$")]:
        new = pd.DataFrame({"Weight": [weight], "spend": [spend]})
        for assign in (study.assign, study.model.assign):
            with pytest.raises(cr.InputError, match=message):
                assign(new)


@pytest.mark.slow
def test_a_bundle_keeps_long_ids_and_units(people, tmp_path, capsys):
    bundle = cr.report(people, tmp_path / "bundle", include_data=True, formats=[], **QUICK)

    def assign(rows):
        rows.write_parquet(tmp_path / "new.parquet")
        return run_command(
            ["assign", str(bundle), str(tmp_path / "new.parquet"), "--out", str(tmp_path / "out.csv")]
        )

    assert assign(people) == 0
    for path in (bundle / "labels.csv", tmp_path / "out.csv"):
        assert pl.read_csv(path)["customer_id"].equals(people["customer_id"])
    assert assign(people.with_columns(pl.col("weight").str.replace("kg", "lb"))) == 2
    assert "is in lb in the new rows, but the clusters were built on kg" in capsys.readouterr().err


@pytest.mark.parametrize("method", ["dense", "min"])
@pytest.mark.parametrize(("name", "is_sorted"), [("Rk", True), ("n", True), ("World rank", False)])
def test_a_rank_with_ties_is_not_a_measurement(method, name, is_sorted):
    points = pd.Series(np.random.default_rng(0).integers(0, 150, 100) / 2)
    points = points.sort_values(ignore_index=True) if is_sorted else points
    frame = pd.DataFrame(
        {"points": points, "wins": np.resize([3, 9, 4, 7], 100), name: points.rank(method=method)}
    )
    assert load(frame, Options()).preparation.feature_names == ["points", "wins"]


def test_one_message_names_every_column_with_a_bad_cell():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 3)), columns=list("abc")).astype(str)
    frame.loc[3, "a"], frame.loc[7, "c"] = "<0.5", "see note"
    with pytest.raises(cr.InputError, match="'a'.*<0.5.*more in 'c'"):
        load(frame, Options())
