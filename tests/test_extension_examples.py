"""The manual's new index and method, added to a copy of the package as the manual says."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
ANALYSIS = """
import numpy as np, clusterreport as cr

points = np.random.default_rng(0).normal(size=(90, 2)) + np.repeat([0, 12], [60, 30])[:, None]
study = cr.analyze(points, methods="birch", k="2-3", weights="balance=1,separation=3")
assert study.verdict.recommended == "birch-2"
assert study.scores.at["birch-2", "balance"] == 0.5 and study.scores.at["birch-2", "stability"] == 1
assert study.choice.weights["balance"] == 0.25
assert (study.assign(points)["cluster"] == study.chosen.labels).all()
assert cr.score(points, study.chosen.labels)["balance"].item() == 0.5
"""


@pytest.mark.slow
def test_the_new_index_and_method_work_in_an_analysis(tmp_path):
    package = shutil.copytree(ROOT / "clusterreport", tmp_path / "clusterreport")
    manual = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    sections = re.findall(r"^## Add (?:an index|a method)\n(.*?)^(?=## )", manual, re.DOTALL | re.MULTILINE)
    for section in sections:
        (module, code), (catalog, entry) = re.findall(r"```\w+\n# (\S+\.py).*?\n(.*?)```", section, re.DOTALL)
        (package / module).write_text(code, "utf-8")
        text = (package / catalog).read_text("utf-8")
        (package / catalog).write_text(text.replace("_ALL = (\n", f"_ALL = (\n{entry}"), "utf-8")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    subprocess.run([sys.executable, "-c", ANALYSIS], cwd=tmp_path, env=environment, check=True)
