"""Every type of column in the catalog, and the manual's example of a new one, from a CSV file to assign."""

import html
import json
import re
import sqlite3
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from types import ModuleType

import numpy as np
import pandas as pd
import pytest

import clusterreport as cr
from clusterreport import sections
from clusterreport.assigning.sql.select import to_sql
from clusterreport.bundle.model_file import rules_as_stored
from clusterreport.catalog.column_types import COLUMN_TYPES, ColumnType
from clusterreport.catalog.dialects import DIALECTS
from clusterreport.methods.model import Model
from clusterreport.options import Options
from clusterreport.preparation.dataset import load
from clusterreport.preparation.preparation import Preparation
from clusterreport.reading.table import read_table

MANUAL = Path(__file__).parents[2] / "docs" / "architecture.md"
N = 120
GROUP = np.random.default_rng(1).integers(2, size=N)
BANDS = np.array(["1-2 years", "3-5 years", "6-9 years", "10-19 years", "20-29 years"])


def categories(rng):
    return np.array(["bus", "car", "foot", "tram"])[2 * GROUP + rng.integers(2, size=N)]


def choices(rng, group):
    options = ["Bus", "Train", "Tram", "Ferry"] if group else ["Car", "Taxi", "Bike", "Ferry"]
    return ";".join(rng.choice(options, rng.integers(1, 4), replace=False))


def sentence(rng, group):
    topic = ["parcel courier delivery late van", "refund invoice payment card bank"][group]
    fillers = "the my is was for and very also"
    return " ".join([*rng.choice(topic.split(), 4), *rng.choice(fillers.split(), 4)])


# For each type: columns that tell the groups apart, a cell that only one row has, and any options.
SAMPLES = {
    "numeric": lambda rng: ({"it": rng.normal(50 + 40 * GROUP, 3)}, 987654.321, {}),
    "ordinal": lambda rng: (
        {"it": BANDS[3 * GROUP + rng.integers(2, size=N)]},
        "98765-98766 years",
        {"ordinal": "it"},
    ),
    "categorical": lambda rng: ({"it": categories(rng)}, "Archbishop", {}),
    "dummies": lambda rng: (pd.get_dummies(categories(rng), "it", dtype=float), None, {}),
    "choices": lambda rng: ({"it": [choices(rng, group) for group in GROUP]}, "Zeppelin;Bus", {}),
    "cyclic": lambda rng: ({"it": rng.normal(12 * GROUP).round(2) % 24}, 6.54321, {"cyclic": "it=24"}),
    "place": lambda rng: (
        {"it_lat": rng.normal(40 * GROUP), "it_lon": rng.normal(180 - 60 * GROUP) % 360 - 180},
        76.54321,
        {},
    ),
    "curve": lambda rng: (
        {f"item_day{day}": rng.normal(50 + 9 * day * GROUP, 3) for day in range(6)},
        987654.321,
        {},
    ),
    "text": lambda rng: ({"it": [sentence(rng, g) for g in GROUP]}, "Archbishop", {"text": "it"}),
    "vector": lambda rng: (
        {"it": [str(row) for row in rng.normal(GROUP[:, None], size=(N, 40)).round(3).tolist()]},
        str([0.987654] * 20 + [-0.987654] * 20),
        {},
    ),
    "colour": lambda rng: (
        {"it": [f"#{20 + 200 * g + rng.integers(30):02x}{rng.integers(30):02x}80" for g in GROUP]},
        "#abcdef",
        {},
    ),
}


@pytest.fixture(params=[*COLUMN_TYPES, "colour"])
def tag(request, monkeypatch):
    if request.param == "colour":
        section = MANUAL.read_text("utf-8").partition("## Add a column type")[2]
        entry = eval(re.search(r"`(ColumnType\(.*?\))`", section)[1], {"ColumnType": ColumnType})
        module = ModuleType(f"clusterreport.{entry.encoder.partition(':')[0]}")
        monkeypatch.setitem(sys.modules, module.__name__, module)
        exec(re.search("```python\n(.*?)```", section, re.DOTALL)[1], vars(module))
        monkeypatch.setitem(COLUMN_TYPES, entry.key, entry)
    return request.param


@pytest.fixture
def sample(tag, tmp_path, text_model):
    """A file with a column of this type, with gaps and perhaps one rare cell, and the options to read it."""

    def save(*, has_rare_cell=False):
        rng = np.random.default_rng(0)
        columns, rare, options = SAMPLES[tag](rng)
        frame = pd.DataFrame(columns)
        frame.iloc[4:10] = np.nan
        if has_rare_cell and rare:
            frame.iloc[0] = rare
        frame = frame.assign(size=rng.normal(8 * GROUP), age=rng.normal(8 * GROUP))
        frame.to_csv(path := tmp_path / "rows.csv", index=False)
        return path, options | {"text_model": text_model}, rare

    return save


def own_encoder(preparation):
    return next(each for each in preparation.encoders if each.name.startswith("it"))


def analyze(path, **options):
    return cr.analyze(path, methods="kmeans", k=2, choose="kmeans-2", **options)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "gower", "hamming"])
def test_it_is_recognised_and_new_rows_get_the_features_of_training_rows(tag, sample, metric):
    path, options, _ = sample()
    data = load(path, Options.parse(options | {"metric": metric}))
    assert own_encoder(data.preparation).tag == tag
    stored = Preparation.from_dict(json.loads(json.dumps(data.preparation.to_dict(), allow_nan=False)))
    assert stored == data.preparation
    frame = read_table(path, Options()).frame.iloc[data.rows]
    np.testing.assert_array_equal(stored.features(frame), data.encode())
    for row in (0, 4):  # alone, and one of them blank
        np.testing.assert_array_equal(stored.features(frame.iloc[[row]]), data.encode()[[row]])


def test_it_is_described_in_every_section(tag, sample):
    path, options, _ = sample()
    study = analyze(path, **options)
    encoder = own_encoder(study.data.preparation)
    pages = [getattr(sections, name)(study) for name in set(sections.__all__) - {"stylesheet"}]
    shown = html.unescape("".join(page._repr_mimebundle_()[0].get("text/html", "") for page in pages))
    assert encoder.describe(study.data.preparation.settings, 6) in shown
    assert COLUMN_TYPES[encoder.role].name in shown
    assert encoder.is_embedding or any(column.startswith("it") for column in study.chosen.profile())
    assert study.data.clustered == set(study.data.values)


@pytest.mark.parametrize("metric", ["euclidean", "gower"])
def test_no_rare_cell_is_stored_and_yet_the_stored_model_assigns_alike(sample, metric):
    path, options, rare = sample(has_rare_cell=True)
    study = analyze(path, metric=metric, **options)
    text = json.dumps(rules_as_stored(study.view))
    assert rare is None or str(rare).lower()[:6] not in text.lower()
    model, frame = Model.from_dict(json.loads(text)), read_table(path, study.options).frame
    model = model.restored(frame, study.chosen.labels) if model.needs_training_rows else model
    pd.testing.assert_frame_equal(model.assign(frame), study.model.assign(frame))
    assert model.assign(frame)["cluster"].tolist() == study.chosen.labels.tolist()


def test_its_drift_is_found(sample, caplog):
    path, options, _ = sample()
    study, frame = analyze(path, **options), pd.read_csv(path)
    study.assign(frame)
    assert "Drift" not in caplog.text
    own = own_encoder(study.data.preparation).columns
    study.assign(frame.assign(**{name: frame[name][1] for name in own}))
    assert re.search("Columns that moved: .*'it", caplog.text)


def test_a_predictive_flow_takes_it(sample):
    path, options, _ = sample()
    prediction = analyze(path, target="age", ignore="size", **options).prediction
    assert prediction.r_squared > 0.5


def test_its_weight_multiplies_its_block_in_python_and_in_sql(tag, sample):
    path, options, _ = sample()
    model, frame = analyze(path, **options).chosen.portable, pd.read_csv(path)
    frame[["size", "age"]] = np.random.default_rng(0).uniform(0, 8, (N, 2))
    plain, before = model.preparation.features(frame), model.assign(frame)["cluster"]
    own = own_encoder(model.preparation)
    encoders = [replace(each, weight=1 / 9 if each is own else 1.0) for each in model.preparation.encoders]
    model = Model.from_dict(
        replace(model, preparation=replace(model.preparation, encoders=encoders)).to_dict()
    )
    factors = np.where(np.char.startswith(model.preparation.feature_columns, "it"), 1 / 3, 1)
    np.testing.assert_allclose(model.preparation.features(frame), plain * factors)
    expected = model.assign(frame)["cluster"]
    assert not expected.equals(before)
    assert own.has_sql == (tag not in ("colour", "text", "vector"))
    if not own.has_sql:
        with pytest.raises(cr.InputError, match=f"SQL cannot read the {tag} column 'it'"):
            to_sql(model, DIALECTS["sqlite"], "t")
        return
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("t", database, index=False)
        found = pd.read_sql(to_sql(model, DIALECTS["sqlite"], "t"), database)["cluster"]
    assert found.fillna(0).tolist() == expected.fillna(0).tolist()
