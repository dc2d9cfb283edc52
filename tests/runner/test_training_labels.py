"""Rows that were clustered keep their labels in `assign`, and a rule that is approximate says so."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import clusterreport as cr
from clusterreport.bundle.tables import read_csv

ROWS = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 4)).round(3), columns=list("abcd"))
WARD = {"methods": "ward", "k": 4, "choose": "ward-4"}


@pytest.mark.parametrize(
    "options",
    [
        WARD,
        WARD | {"sample": 100, "rows": "centred", "names": "1=First"},
        {"methods": "average", "k": 4, "choose": "average-4"},
        {"labels": {"mine": np.arange(200) % 4 - 1}, "noise_label": "-1", "choose": "mine", "sample": 100},
    ],
)
def test_in_python_whatever_their_order_and_company(options):
    chosen = cr.analyze(ROWS, **options).chosen
    some = ROWS.sample(150, random_state=0)
    assigned = chosen.assign(pd.concat([some, (some * 1.01).set_axis(some.index + 200)]))
    assert assigned["cluster"][:150].equals(chosen.labels[some.index])
    moved = some.index[chosen.model.assign(some)["cluster"] != chosen.labels[some.index]]
    sure = chosen.confidence().loc[moved]
    pd.testing.assert_frame_equal(assigned.loc[moved, ["confidence", "second"]], sure)
    assert not (assigned["cluster"] == assigned["second"]).any()
    assert list(assigned["cluster"][150:]) == list(chosen.model.assign(some * 1.01)["cluster"])


@pytest.fixture
def ward(folder, write_template):
    ROWS.to_csv("rows.csv", index=False)
    return cr.report("rows.csv", "ward", formats=[], notebook=write_template(Path("t.ipynb")), **WARD)


def test_a_bundle_keeps_them_with_the_data_and_says_how_good_its_rule_is_without(ward, cli):
    labels, command = read_csv(ward / "labels.csv")["cluster"], ["--out", "a.csv", "--no-drift-report"]
    done = cli("assign", ward, "rows.csv", *command)
    assert read_csv(Path("a.csv"))["cluster"].equals(labels) and "No drift" in done.out

    Path("rows.csv").rename("renamed.csv")
    done = cli("assign", ward, "renamed.csv", *command)
    agreement = (read_csv(Path("a.csv"))["cluster"] == labels).mean()
    said = f"approximate: it agrees with the clustering on {agreement:.1%}"
    assert agreement < 0.95 and said in done.err and "--data FILE" in done.err
    assert said in cli("assign", ward, "renamed.csv", "--portable", *command).err
    assert said in cli("export", ward, "--sql").err


def test_assigned_files_come_from_a_folder_with_the_usual_access(old_bundle, cli, monkeypatch):
    """On Windows, a file keeps the access rights of the folder that it was made in."""
    modes, move = [], shutil.move
    monkeypatch.setattr(
        shutil, "move", lambda a, b: (modes.append(Path(a).parent.stat().st_mode), move(a, b))
    )
    assert cli("assign", old_bundle, old_bundle / "data" / "shops.csv", "--out", "a.csv").status == 0
    Path("usual").mkdir()
    assert modes == [Path("usual").stat().st_mode]
