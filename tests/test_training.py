"""The script that trains the selector."""

import importlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from clusterreport.selection.learned.network import EMBEDDING_WEIGHTS, Network, trained_network


@pytest.fixture
def training(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1])
    importlib.import_module("training.train")
    return importlib.import_module("training")


def test_every_generator_is_seeded_and_labels_its_rows(training):
    for kind in [*training.examples.KINDS, training.examples.embeddings]:
        (table, labels), (again, _) = (kind(np.random.default_rng(3)) for _ in range(2))
        pd.testing.assert_frame_equal(table, again)
        assert len(table) == len(labels) and labels.max() >= 1


def test_a_network_learns_from_a_folder_and_has_the_inputs_of_the_shipped_one(
    training, tmp_path, monkeypatch
):
    label = np.repeat([1, 2, 3], 30)
    points = np.random.default_rng(0).normal(size=(90, 4)) + 4 * np.eye(4)[label]
    for name in ("own", "copy_own"):
        pd.DataFrame(points).assign(label=label).to_csv(tmp_path / f"{name}.csv", index=False)
    assert training.train.folds_of([tmp_path], 2) == [["copy_own", "own"], []]

    recipes = training.examples.variations(tmp_path / "own.csv", 2)
    examples = [training.examples.example(recipe, tmp_path) for recipe in recipes]
    monkeypatch.setattr(training.descent, "MEMBERS", 1)
    training.descent.fit(examples * 20).save(tmp_path / "network.json")
    network, whole = Network.load(tmp_path / "network.json"), examples[0]
    assert list(network.inputs) == list(trained_network().inputs)
    assert list(network.inputs) == list(trained_network(EMBEDDING_WEIGHTS).inputs)
    assert whole.aris[network.log_odds(whole.inputs).argmax()] >= whole.aris.max() - 0.05


def test_the_network_is_not_stale(training):
    changes = training.fingerprint.changes()
    assert not changes, "The methods or meta-features have changed: see Training in docs/natural.md."


def test_rounding_does_not_count_as_a_change(training, monkeypatch):
    tables = training.fingerprint.tables()
    for table, _ in tables.values():
        table[["x0", "x1"]] *= 1 + 1e-13 * np.random.default_rng(0).normal(size=(len(table), 2))
    monkeypatch.setattr(training.fingerprint, "tables", lambda: tables)
    assert training.fingerprint.changes() == []


def test_a_changed_method_or_meta_feature_is_noticed(training, monkeypatch):
    monkeypatch.setattr("clusterreport.methods.genie._MOST_GINI", 0.5)
    monkeypatch.setattr("clusterreport.selection.learned.border_features._WINDOW", 2)
    changes = " ".join(training.fingerprint.changes())
    assert "genie in prepared" in changes and "valley_least" in changes
    assert "kmeans in" not in changes
