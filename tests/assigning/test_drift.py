"""New rows against the summary of the training rows."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import clusterreport as cr
from clusterreport.assigning.drift import DriftMonitor
from clusterreport.assigning.summary import Summary
from clusterreport.options import Options
from clusterreport.preparation.dataset import load


def shops(n, seed):
    """`left` and `right` look alike by themselves, and most `claims` are 0."""
    rng = np.random.default_rng(seed)
    side = rng.choice([-1, 1], n)
    return pd.DataFrame(
        {
            "weight": rng.normal(70 + 12 * side, 4).round(1),
            "left": rng.normal(2 * side),
            "right": rng.normal(-2 * side),
            "stars": rng.integers(1, 6, n) / 10,
            "claims": rng.lognormal(5, 1, n) * (rng.random(n) < 0.15),
            "town": rng.choice(["Bath", "York", "Hull"], n),
        }
    )


@pytest.fixture(scope="module")
def drift_of():
    study = cr.analyze(shops(1500, 0), methods="kmeans", k=2, sample=200, choose="kmeans-2")
    summary = Summary.from_dict(json.loads(json.dumps(study.analysis.summary.to_dict())))

    def compare(*parts):
        monitor = DriftMonitor(summary, study.model)
        for part in parts:
            monitor.add(part, study.model.assign(part))
        monitor.refuse_empty_columns()
        return monitor.drift()

    return compare


def test_false_alarms_are_rare_over_training_and_new_samples_alike():
    model = cr.analyze(shops(300, 0), methods="kmeans", k=2, choose="kmeans-2").model
    alarms = 0
    for seed in range(1, 41):
        training, new = shops(1500, -seed % 1000), shops(500, seed)
        expected = np.bincount(model.assign(training)["cluster"].to_numpy(int))
        monitor = DriftMonitor(Summary.of(load(training, Options()), 0), replace(model, expected=expected))
        monitor.add(new, model.assign(new))
        alarms += monitor.drift().has_moved
    assert alarms <= 4


def test_fresh_samples_are_quiet_in_any_size_and_precision(drift_of):
    assert not drift_of(shops(30_000, 0).astype({"stars": "float32", "weight": "float32"})).moved_columns
    assert not drift_of(shops(1, 1).assign(weight=np.nan)).has_moved


@pytest.mark.parametrize(
    ("change", "columns", "kind"),
    [
        (lambda rows: rows.assign(weight=rows.weight * 2.2), {"weight"}, "above"),
        (lambda rows: rows.assign(claims=rows.claims * 100), {"claims"}, "above"),
        (lambda rows: rows.assign(stars=rows.stars.mask(rows.index < 50)), {"stars"}, "missing"),
        (lambda rows: rows.assign(town=rows.town.mask(rows.index < 30, "Leeds")), {"town"}, "rare"),
        (lambda rows: rows.assign(town=rows.town.replace("Bath", " YORK")), {"town"}, "level"),
    ],
)
def test_the_column_that_moved_is_named(change, columns, kind, drift_of):
    drift = drift_of(change(shops(500, 1)))
    assert set(drift.moved_columns) == columns and drift.changes[0].kind == kind
    assert drift.changes[0].unseen == (["Leeds"] if kind == "rare" else [])


def test_a_swap_of_columns_that_look_alike_shows_in_their_partners(drift_of):
    drift = drift_of(shops(500, 1).rename(columns={"left": "right", "right": "left"}))
    assert {"left", "right"} <= set(drift.moved_columns) <= {"left", "right", "weight"}


def test_a_halved_segment_is_named_and_parts_add_up(drift_of):
    rows = shops(660, 1)
    rows = rows[(rows.weight > 70) | (rows.index % 2 == 0)]
    drift = drift_of(rows)
    assert [each.present[0].name for each in drift.moved_segments] == ["1", "2"]
    assert min(each.now for each in drift.clusters.sizes) == pytest.approx(1 / 3, abs=0.04)
    assert drift_of(rows[:7], rows[7:]) == drift


def test_a_wholly_empty_column_is_refused_but_not_one_empty_part(drift_of, study, customers):
    empty = shops(20, 1).assign(left=np.nan, town=None)
    with pytest.raises(cr.InputError, match="no value at all in 'left' and 'town'"):
        drift_of(empty)
    assert drift_of(empty, shops(20, 2)).assigned == 40
    with pytest.raises(cr.InputError, match="no value at all in 'member'"):
        study["kmeans-3"].assign(customers().assign(member=None))


def test_python_warns_of_drift(study, customers, caplog):
    rows = customers(seed=1)
    study["kmeans-3"].assign(rows.assign(region=rows["region"] + 10))
    assert "Drift found. Columns that moved: 'region'." in caplog.text


def test_small_categories_with_value_labels_are_known_again(tmp_path, caplog):
    import pyreadstat

    rows = shops(3000, 0).assign(town=np.resize([*range(10), *[10, 11] * 45], 3000).astype(float))
    labels = {"town": {code: f"town {code}" for code in range(12)}}
    pyreadstat.write_sav(rows, str(path := tmp_path / "rows.sav"), variable_value_labels=labels)
    study = cr.analyze(path, methods="kmeans", k=2, sample=100, categorical="town", choose="kmeans-2")
    assert study.assign(path)["cluster"].notna().all() and "Drift" not in caplog.text


def test_an_empty_column_is_refused_where_only_the_rows_total_needs_it():
    rows = pd.DataFrame(np.random.default_rng(0).gamma(5, size=(60, 3)), columns=list("abc"))
    study = cr.analyze(rows, methods="kmeans", k=2, rows="shares")
    preparation = study.model.preparation
    selected = replace(preparation, encoders=[each for each in preparation.encoders if each.name != "c"])
    monitor = DriftMonitor(study.analysis.summary, replace(study.model, preparation=selected))
    new = rows.assign(c=np.nan)
    monitor.add(new, study.model.assign(new))
    with pytest.raises(cr.InputError, match="no value at all in 'c'"):
        monitor.refuse_empty_columns()


def test_an_unreadable_column_hides_no_drift_in_others_that_the_rule_does_not_need():
    study = cr.analyze(shops(300, 0), methods="kmeans", k=2, choose="kmeans-2")
    preparation = study.model.preparation
    needed = replace(preparation, encoders=[each for each in preparation.encoders if each.name == "left"])
    monitor, new = (
        DriftMonitor(study.analysis.summary, replace(study.model, preparation=needed)),
        shops(300, 1),
    )
    monitor.add(new.assign(stars="many", town="Leeds"), study.model.assign(new))
    assert (monitor.drift().not_compared, monitor.drift().moved_columns) == (["stars"], ["town"])
