import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import nbformat
import numpy as np
import pandas as pd
import psutil
import pytest

from clusterreport.cli import run_command

ANALYZE = "import clusterreport as cr\nstudy = cr.analyze(data, **options)"


@pytest.fixture(scope="session")
def blobs():
    """Three distinct groups of 15 rows, with an ID, remarks and a column to ignore."""

    def make(seed=0):
        rng = np.random.default_rng(seed)
        points = np.repeat([[0, 0], [10, 0], [0, 10]], 15, axis=0) + rng.normal(size=(45, 2))
        return pd.DataFrame(
            {
                "customer_id": [f"=IDMARK{n:03}" for n in range(45)],
                "x": points[:, 0].round(6),
                "y": points[:, 1].round(6),
                "remarks": [f"TEXTMARK call back about order {n * 37}" for n in range(45)],
                "secret": np.repeat(["HIDDENMARK-a", "HIDDENMARK-b", "HIDDENMARK-c"], 15),
            }
        )

    return make


@pytest.fixture(scope="session")
def write_template():
    """A template of the given code cells, which is much quicker than the whole report."""

    def write(path, *cells, analyze=True):
        parameters = nbformat.v4.new_code_cell(
            f"data = {str(path)!r}\noptions = {{}}", metadata={"tags": ["parameters"]}
        )
        code = [nbformat.v4.new_code_cell(source) for source in [*[ANALYZE] * analyze, *cells]]
        nbformat.write(nbformat.v4.new_notebook(cells=[parameters, *code]), path)
        return path

    return write


@pytest.fixture
def folder(tmp_path, monkeypatch, blobs):
    """The working folder, which holds data.csv."""
    monkeypatch.chdir(tmp_path)
    blobs()[["x", "y"]].to_csv("data.csv", index=False)
    return tmp_path


@pytest.fixture
def temp(monkeypatch):
    """The temporary folder of the processes that a test starts, with a path short enough for sockets."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        monkeypatch.setenv("TMPDIR", name)
        yield Path(name)


@pytest.fixture
def cli(capsys):
    """Run a command in this process."""

    def run(*words):
        status = run_command([str(word) for word in words])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture
def launch():
    """Start `python -m MODULE ...` as a process of its own, which ends with the test."""
    started = []

    def start(*words, module="clusterreport", **settings):
        settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | settings
        started.append(psutil.Popen([sys.executable, "-m", module, *map(str, words)], **settings))
        return started[-1]

    yield start
    for process in started:
        if process.poll() is None:
            process.kill()
        process.communicate()


@pytest.fixture(scope="session")
def wait_for():
    def wait(condition):
        deadline = time.monotonic() + 120
        while not (result := condition()):
            assert time.monotonic() < deadline, "gave up waiting"
            time.sleep(0.02)
        return result

    return wait


@pytest.fixture(scope="session")
def is_gone():
    def check(pid):
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return check


@pytest.fixture(scope="session")
def contents():
    """Every file under a folder, by its relative path."""
    return lambda root: {
        path.relative_to(root).as_posix(): path.read_bytes()
        for path in Path(root).rglob("*")
        if path.is_file()
    }


@pytest.fixture(scope="session")
def assert_same_scores():
    """To the last bit: both sides are compared as the text that stands for each float."""

    def check(bundle, study):
        assert (bundle / "scores.csv").read_text() == study.scores.to_csv(index_label="candidate")

    return check


@pytest.fixture
def old_bundle(folder):
    """A copy of the stored format 1 bundle at reports/data, where a run on data.csv would write."""
    return Path(shutil.copytree(Path(__file__).parent / "format1", folder / "reports" / "data"))
