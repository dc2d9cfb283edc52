"""Exported SQL, on real databases, against the portable rule in Python."""

import sqlite3
from contextlib import closing
from itertools import count

import duckdb
import numpy as np
import pandas as pd
import pytest
import sqlglot

import clusterreport as cr
from clusterreport.assigning.sql.select import to_sql
from clusterreport.catalog.dialects import DIALECTS
from clusterreport.columns.types.numeric import NumberEncoder
from clusterreport.methods.assignment_rules import Centroids, Mixture
from clusterreport.methods.model import Model
from clusterreport.options import Options
from clusterreport.preparation.preparation import Preparation
from clusterreport.reading.table import read_table
from clusterreport.runner.assemble import _as_file

TABLE = 'my "rows" ${x}'
TYPES = {"f": "DOUBLE PRECISION", "i": "INTEGER", "b": "BOOLEAN"}


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def literal(cell):
    if pd.isna(cell):
        return "NULL"
    if isinstance(cell, str):
        return "'" + cell.replace("'", "''") + "'"
    return f"{cell:.17e}" if isinstance(cell, float) else str(cell)


def in_spark(spark, path, model, frame):
    frame.to_parquet(path)
    spark.conf.set("spark.sql.variable.substitute", "false")  # only while the view gets its name
    spark.read.parquet(str(path)).createOrReplaceTempView(f"`{TABLE}`")
    spark.conf.unset("spark.sql.variable.substitute")
    result = spark.sql(to_sql(model, DIALECTS["spark"], TABLE))
    assert result.columns == [*frame, "cluster"]
    return [row[-1] for row in result.collect()]


SPARK = [pytest.param(f"spark-ansi-{mode}", marks=pytest.mark.spark) for mode in ("true", "false")]


@pytest.fixture(params=["sqlite", "duckdb", "postgres", *SPARK])
def in_database(request, tmp_path):
    """The clusters that the SQL of a model gives to a frame's rows."""
    dialect = request.param
    if dialect.startswith("spark"):
        spark, paths = request.getfixturevalue("spark"), (tmp_path / f"{n}.parquet" for n in count())
        spark.conf.set("spark.sql.ansi.enabled", dialect.rpartition("-")[2])
        return lambda model, frame: in_spark(spark, next(paths), model, frame)
    if dialect == "postgres":
        connection = request.getfixturevalue("postgres")
    else:
        connection = (sqlite3 if dialect == "sqlite" else duckdb).connect(":memory:")
        request.addfinalizer(connection.close)

    def run(model, frame):
        frame = frame.assign(place=range(len(frame)))
        columns = ", ".join(f"{quoted(name)} {TYPES.get(frame[name].dtype.kind, 'TEXT')}" for name in frame)
        rows = ", ".join(f"({', '.join(map(literal, row))})" for row in frame.astype(object).to_numpy())
        with closing(connection.cursor()) as cursor:
            cursor.execute(f"DROP TABLE IF EXISTS {quoted(TABLE)}")
            cursor.execute(f"CREATE TABLE {quoted(TABLE)} ({columns})")
            cursor.execute(f"INSERT INTO {quoted(TABLE)} VALUES {rows}")
            cursor.execute(to_sql(model, DIALECTS[dialect], TABLE))
            assert [column[0] for column in cursor.description] == [*frame, "cluster"]
            return [row[-1] for row in sorted(cursor.fetchall(), key=lambda row: row[-2])]

    return run


def assert_same(in_database, clustering, frame):
    expected = clustering.assign(frame, portable=True)["cluster"]
    assert expected.nunique() > 1
    found = in_database(clustering.portable, frame)
    assert found == [None if label is pd.NA else label for label in expected.tolist()], clustering.name


@pytest.fixture(scope="module")
def awkward(customers):
    frame = customers(200, seed=1)
    spend, age, visits, town = frame.columns[:4]
    frame.loc[10:59, town] = np.resize(["unseen", " o'hare ", "ÜNYE", "N/A", "", "O'Hare.", "two  lines"], 50)
    frame.loc[60:69, spend] = np.resize([-50, 0, 1e12, -999, 1e305], 10)
    frame.loc[70:79, age] = np.resize([-400, 1e6], 10)
    frame.loc[80:89, "region"] = 77
    frame = frame.astype({"region": float, visits: "Int64"})
    frame.loc[90:99, [spend, age, town]] = None
    frame.loc[95:99, "region"] = None
    return frame


def test_every_kind_of_rule_and_view(study, customers, awkward, in_database):
    kinds = {}
    for name in study:
        candidate = study.pool.candidates[name]
        kinds[candidate.rule.kind, np.ndim(getattr(candidate.rule, "roots", 0))] = name
        kinds[candidate.view.key] = name
    clusterings = [study[name] for name in sorted(set(kinds.values()))]
    clusterings.append(cr.analyze(customers(), methods="latent", k=3, missing=-999)["latent-3"])
    rules = {each.portable.rule.kind for each in clusterings}
    assert rules == {"centroids", "splits", "mixture", "classes", "landmarks"}
    for clustering in clusterings:
        assert_same(in_database, clustering, awkward)
    assert study.assign(awkward)["cluster"].isna().any()


@pytest.mark.parametrize("metric", ["euclidean", "gower"])
def test_column_weights(metric, customers, awkward, in_database):
    weights = {"member": 4, "sp*": 0.3, "region": 2}
    study = cr.analyze(customers(), methods="pam", k=3, missing=-999, metric=metric, column_weights=weights)
    assert study.assign(customers())["cluster"].tolist() == study.chosen.labels.tolist()
    assert_same(in_database, study.chosen, awkward)


def test_a_short_form_with_names_needs_only_its_columns(study, awkward, in_database):
    short = study.choose("kmeans-3", names={1: "it's", 2: "\\${x}"}, short_form=2).chosen
    assert_same(in_database, short, awkward[[each.name for each in short.portable.preparation.encoders]])


def survey(seed):
    rng = np.random.default_rng(seed)
    words = np.array(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree", "Don't know"])
    group = rng.integers(2, size=150)
    points = np.clip(rng.normal(1 + 2 * (group[:, None] == [0, 1, 0, 1]), 1).round(), 0, 4).astype(int)
    frame = pd.DataFrame(words[np.where(rng.random(points.shape) < 0.06, 5, points)]).add_prefix("q")
    amounts = {
        name: rng.poisson(2 + 6 * (group == side)) for name, side in (("tea", 0), ("jam", 1), ("oil", 1))
    }
    return frame.assign(Bus=pd.Series("Bus", frame.index).mask(rng.random(150) < 0.5), **amounts)


@pytest.fixture(
    scope="module",
    params=[{}, {"rows": "shares"}, {"rows": "centred"}, {"metric": "gower"}, {"metric": "cosine"}],
    ids=str,
)
def surveyed(request):
    return cr.analyze(survey(0), methods="kmeans", k=4, **request.param).choose("kmeans-4").chosen


def test_answers_ticks_patterns_and_other_metrics(surveyed, in_database):
    new = survey(1)
    new.loc[:29, "q0"] = new["q0"].str.upper() + "."
    new.loc[30:39, "q1"] = np.resize(["4", "n/a", None], 10)
    new.loc[40:69, "Bus"] = np.resize(["no", "x", "0", " "], 30)
    new.loc[70:74, ["tea", "jam", "oil"]] = 0
    assert_same(in_database, surveyed, new)


def plain_model(centres):
    encoders = [NumberEncoder(f"x{place}", 0.0, spread=3.0) for place in range(centres.shape[1])]
    names = tuple(str(code + 1) for code in range(len(centres)))
    preparation, reach = Preparation("euclidean", "none", encoders), np.ones(len(centres))
    return Model("plain", names, preparation, Centroids(centres), 1.0, reach, centres)


@pytest.mark.parametrize(("k", "columns"), [(2, 1010), (140, 3)])
@pytest.mark.slow
def test_many_columns_many_clusters_whole_numbers_and_ties(k, columns, in_database):
    rng = np.random.default_rng(0)
    model = plain_model(rng.integers(-3, 4, (k, columns)) / 3)
    frame = pd.DataFrame(rng.integers(-3, 4, (4 + 600 // columns, columns))).add_prefix("x")
    squares = ((frame.to_numpy()[:, None] - (model.centres * 3).round()) ** 2).sum(axis=2)
    assert (
        in_database(model, frame)
        == model.assign(frame)["cluster"].tolist()
        == list(squares.argmin(axis=1) + 1)
    )


def test_a_projection_and_a_mixture_on_axes_with_noise(in_database):
    rng = np.random.default_rng(0)
    model = plain_model(rng.normal(size=(3, 4)))
    model.preparation.projection = rng.normal(size=(4, 4))
    roots = np.triu(rng.uniform(0.5, 2, (3, 2, 2)))
    model.rule = Mixture(
        np.array([0.5, 0.3, 0.2]), rng.normal(size=(3, 2)), roots, rng.normal(size=(4, 2)), -6.0
    )
    frame = pd.DataFrame(rng.normal(size=(200, 4))).add_prefix("x")
    found = in_database(model, frame)
    assert found == model.assign(frame)["cluster"].tolist() and set(found) == {-1, 1, 2, 3}


def test_numbers_stored_as_text(in_database):
    frame = pd.DataFrame({"x0": ["9", "", "NA", "-9.5", None], "x1": [0, 9, -9, 0, 9]})
    assert in_database(plain_model(np.array([[3.0, 3], [-3, -3]])), frame) == [1, 1, 2, 2, 1]


@pytest.mark.parametrize("in_database", ["sqlite", *SPARK], indirect=True)
def test_text_that_the_database_lets_pass_for_a_number_gets_no_cluster(in_database):
    frame = pd.DataFrame({"x0": ["9", "$9", "$-5", "9d", "1,5", "-1e1"]})
    assert in_database(plain_model(np.array([[3.0], [0]])), frame) == [1, None, None, None, None, 2]


@pytest.mark.parametrize("dialect", ["bigquery", "snowflake"])
def test_other_dialects_parse_with_names_and_categories_intact(dialect, study, customers):
    frame = customers()
    for name in ("kmeans-3", "spectral-3"):
        [select] = sqlglot.parse(to_sql(study[name].portable, DIALECTS[dialect], "shop.rows"), dialect)
        assert {each.name for each in select.find_all(sqlglot.exp.Column) if each.table} == set(frame)
        assert {"o'hare", 'a"b\\'} < {each.name for each in select.find_all(sqlglot.exp.Literal)}


@pytest.mark.slow
def test_what_a_database_cannot_hold_is_refused():
    model = plain_model(np.eye(2))
    model.preparation.encoders[1].name = "X0"
    assert "X0" in to_sql(model, DIALECTS["postgres"], "t", ["Cluster"]).partition('"cluster_"')[0]
    with pytest.raises(cr.InputError, match="ignores letter case"):
        to_sql(model, DIALECTS["duckdb"], "t")
    with pytest.raises(cr.InputError, match="--short-form"):
        to_sql(plain_model(np.eye(2, 1700)), DIALECTS["postgres"], "t")
    with pytest.raises(cr.InputError, match="BigQuery allows 1,024,000.*--short-form"):
        to_sql(plain_model(np.random.default_rng(0).normal(size=(40, 768))), DIALECTS["bigquery"], "t")
    with pytest.raises(cr.InputError, match="--table"):
        to_sql(model, DIALECTS["postgres"], "a..b")


def test_labelled_codes_ticks_and_amounts_match_as_a_database_holds_them(in_database, tmp_path):
    import pyreadstat

    rows = pd.DataFrame(
        {
            "job": np.resize([1.0, 2.0, 3.0], 120),
            "term": np.resize(["36 months", "36 months", "60 months", "60 months"], 120),
            "bus": np.resize([1.0, np.nan, np.nan, 1.0, np.nan], 120),
        }
    )
    labels = {"job": {1: "cook", 2: "clerk", 3: "nurse"}, "bus": {1: "Selected"}}
    pyreadstat.write_sav(rows, str(path := tmp_path / "rows.sav"), variable_value_labels=labels)
    study = cr.analyze(path, methods="kmeans", k=12, choose="kmeans-12")
    assert in_database(study.chosen.portable, rows.fillna(0.0)) == study.chosen.labels.tolist()


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_columns_are_named_as_in_the_training_table(suffix, in_database, tmp_path):
    names = ["age ", "age", "Q1.  How old?", " two\nlines", "no\u00a0break\t"]
    group = np.arange(60)[:, None] % 2
    rows = pd.DataFrame(np.random.default_rng(0).normal(group * [9, -9, 5, 5, 5]), columns=names)
    save = {".csv": rows.to_csv, ".xlsx": rows.to_excel, ".parquet": rows.to_parquet}[suffix]
    save(path := tmp_path / f"rows{suffix}", index=False)
    chosen = cr.analyze(path, methods="kmeans", k=2, choose="kmeans-2").chosen
    stored = Model.from_dict(chosen.portable.to_dict())
    assert in_database(stored, rows) == chosen.labels.tolist()


def test_the_saved_copy_of_a_frame_keeps_its_names_and_units(tmp_path):
    copy = read_table(_as_file(pd.DataFrame({"fee ": ["$1", "$2", "$4"]}), Options(), tmp_path), Options())
    assert (copy.headers, copy.about("fee").unit) == ({"fee": "fee "}, "$")


@pytest.mark.parametrize("reach", [6, 60])
def test_choices_directions_places_and_curves(typed_rows, in_database, reach):
    study, frame = cr.analyze(typed_rows(reach=reach)), typed_rows(seed=1, reach=reach)
    assert [each.encoder.tag for each in study.data.typed] == ["choices", "cyclic", "place", "curve"]
    rng = np.random.default_rng(0)
    frame = frame.apply(lambda cells: rng.permutation(cells.mask(rng.random(len(cells)) < 0.15)))
    frame.loc[:5, "travel"] = ["['BUS', 'Car']", "[]", "n/a", "tram,or train", "Boat", "['Bus' 'Car']"]
    by_view = {study.pool.candidates[name].view.key: name for name in study if study[name].k > 1}
    for key in ("prepared", "shape"):
        assert_same(in_database, study[by_view[key]], frame)
