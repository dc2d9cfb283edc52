"""An edited study's bundle repeats it, and its edits never land on other clusters."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import clusterreport as cr
from clusterreport.bundle.config import override, read_config
from clusterreport.bundle.tables import read_csv
from clusterreport.runner.batch_plan import make_plan

CENTRES = {"a": (0, 0), "b": (0, 9), "c": (40, 0), "d": (0, 40), "e": (40, 40), "f": (-90, -90)}
DESERVED = {"a": "Home 1", "b": "Home 2", "c": "Joined", "d": "Alone", "e": "Joined"}


def quarter(seed, **sizes):
    groups = np.repeat(list(sizes), list(sizes.values()))
    noise = np.random.default_rng(seed).normal(size=(len(groups), 2))
    rows = pd.DataFrame(np.array([CENTRES[each] for each in groups]) + noise, columns=["x", "y"])
    return rows.round(3), [DESERVED.get(each) for each in groups]


FIRST = quarter(0, a=50, b=30, c=60, d=40, e=25)
RENUMBERED = quarter(1, a=15, b=25, c=30, d=70, e=50)


@pytest.fixture(scope="module")
def bundle(tmp_path_factory, write_template):
    folder = tmp_path_factory.mktemp("edited")
    FIRST[0].to_csv(folder / "q1.csv", index=False)
    study = cr.analyze(folder / "q1.csv", methods="kmeans", k=4).choose(names={1: "Home", 3: "Alone"})
    mine = study.merge(2, 4).split("Home").choose(names={2: "Joined"})
    return cr.report(mine, folder / "q1", notebook=write_template(folder / "t.ipynb"), formats=[])


def analyze(data, config, **flags):
    return cr.analyze(data, **override(read_config(config), flags))


def test_the_bundle_repeats_the_study_and_assigns_by_it(bundle, cli, folder):
    labels = read_csv(bundle / "labels.csv")
    assert list(labels["cluster"]) == FIRST[1] and list(labels)[-4:-2] == ["kmeans-4", "edited"]
    assert cli("reproduce", bundle, "--data", bundle.parent / "q1.csv").status == 0
    RENUMBERED[0].to_csv("new.csv", index=False)
    assert cli("assign", bundle, "new.csv", "--out", "placed.csv", "--no-drift-report").status == 0
    assert list(read_csv(Path("placed.csv"))["cluster"]) == RENUMBERED[1]


@pytest.mark.slow
def test_edits_and_names_follow_their_clusters_into_the_next_bundle(bundle, cli, folder):
    RENUMBERED[0].to_csv("q2.csv", index=False)
    done = cli("run", "q2.csv", "--config", bundle / "config.yaml", "--out", "q2")
    assert done.status == 0 and "The edits went with them" in done.err
    assert list(read_csv(Path("q2/labels.csv"))["cluster"]) == RENUMBERED[1]
    alone = analyze("q2.csv", Path(shutil.copy("q2/config.yaml", ".")))
    assert alone.options.edit == [{"merge": ["2", "4"]}, {"split": "3"}]
    assert list(alone.chosen.labels) == RENUMBERED[1]


def test_new_names_do_not_lift_the_guard(bundle):
    assert analyze(RENUMBERED[0], bundle / "config.yaml", names="").options.edit[1] == {"split": "3"}


@pytest.mark.parametrize(
    ("sizes", "message"),
    [
        ({"a": 50, "b": 30, "c": 60, "d": 40, "f": 25}, "No clusters here match those of merge=2,4"),
        ({"a": 80, "c": 60, "d": 40, "e": 25}, "Here split=1 would give other clusters"),
    ],
)
def test_an_edit_whose_clusters_are_gone_stops_the_run(bundle, sizes, message):
    with pytest.raises(cr.InputError, match=message):
        analyze(quarter(1, **sizes)[0], bundle / "config.yaml")


def test_a_config_away_from_its_bundle_is_refused_on_other_data(bundle, tmp_path):
    config = Path(shutil.copy(bundle / "config.yaml", tmp_path))
    with pytest.raises(cr.InputError, match="edits were given to the clusters of another run"):
        analyze(RENUMBERED[0], config)
    assert analyze(RENUMBERED[0], config, edit="", names="").chosen.name == "kmeans-4"
    assert analyze(RENUMBERED[0], config, edit="merge=1,2", names="").chosen.k == 3


def test_data_sets_cannot_share_edits_by_number(folder):
    for name in ("a.csv", "b.csv"):
        FIRST[0].to_csv(name, index=False)
    with pytest.raises(cr.InputError, match="cannot share edits by number"):
        make_plan([Path("a.csv"), Path("b.csv")], {}, {"edit": "merge=1,2", "out": "out"})
