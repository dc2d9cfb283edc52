"""Choices, directions, places and curves, from a file to the bundle and back."""

import json
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from clusterreport.bundle.tables import read_csv


@pytest.mark.slow
def test_they_reach_every_output_and_are_assigned_and_reproduced(typed_rows, cli, folder):
    frame = typed_rows().assign(month=[12, 6, 1, 7] * 30)
    frame.to_csv("typed.csv", index=False)
    flags = "--cyclic month=12 --methods pam --k 2 --formats html,xlsx,brief --out typed"
    assert cli("run", "typed.csv", *flags.split()).status == 0
    bundle = Path("typed")
    roles = json.loads((bundle / "manifest.json").read_text("utf-8"))["columns"]
    expected = {"travel": "choices", "wind_dir": "cyclic", "month": "cyclic", "lat": "place", "lon": "place"}
    assert roles == dict.fromkeys(frame, "numeric") | expected
    page = (bundle / "report.html").read_text("utf-8")
    for text in ("Read as a multiple choice", "Map: lat and lon", "Mean curves", "travel: Tram, or train"):
        assert text in page
    sheets = pd.read_excel(next(bundle.glob("*.xlsx")), sheet_name=None, header=None).values()
    cells = {cell for sheet in sheets for cell in sheet.to_numpy().ravel()}
    assert {"Circular mean", "travel: Bus", "use trend"} <= cells and (bundle / "brief.pdf").exists()

    labels = read_csv(bundle / "labels.csv")["cluster"]
    assert adjusted_rand_score(frame.index % 2, labels) == 1
    typed_rows(seed=1).assign(month=frame["month"]).to_csv("new.csv", index=False)
    assert cli("assign", bundle, "new.csv", "--out", "placed.csv", "--no-drift-report").status == 0
    assert read_csv(Path("placed.csv"))["cluster"].tolist() == labels.tolist()
    assert cli("reproduce", bundle, "--data", "typed.csv").status == 0
