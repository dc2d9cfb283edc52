"""Whatever stops a run, the old bundle stays whole and no process is left."""

import errno
import os
import signal
from pathlib import Path

import nbformat
import psutil
import pytest

from clusterreport.bundle.manifest import hash_file, read_manifest

HANG = """
import os, pathlib, subprocess, sys, time
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"])
pathlib.Path("pids.new").write_text(f"{os.getpid()} {child.pid}")
os.rename("pids.new", "pids")
time.sleep(300)
"""


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("import sys; sys.exit(0)", "exited before its last cell"),
        ("import os; os.kill(os.getpid(), 9)", "kernel died"),
    ],
)
def test_a_failed_notebook_is_kept_where_the_message_says(
    cli, old_bundle, write_template, contents, code, expected
):
    before, children = contents(old_bundle), set(psutil.Process().children())
    template = write_template(Path("t.ipynb"), "print('so far')", code, analyze=False)
    result = cli("run", "data.csv", "--notebook", template)
    assert result.status == 1
    assert expected in result.err and "Traceback" not in result.err
    kept = nbformat.read(result.err.rpartition("kept at ")[2].strip(), as_version=4)
    *_, earlier, last = (cell for cell in kept.cells if cell.cell_type == "code")
    assert (earlier.outputs[0].text, last.source) == ("so far\n", code)
    assert contents(old_bundle) == before
    assert set(psutil.Process().children()) <= children


def test_a_kernel_that_cannot_start_says_why(cli, folder, monkeypatch):
    Path("broken/ipykernel").mkdir(parents=True)
    Path("broken/ipykernel/__init__.py").write_text("raise ImportError('a broken install')")
    monkeypatch.setenv("PYTHONPATH", str(folder / "broken"))
    result = cli("run", "data.csv")
    assert result.status == 1
    assert "kernel died. ImportError: a broken install" in result.err


def test_a_full_disk_is_one_message(cli, old_bundle, write_template, contents, monkeypatch):
    def no_space(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = contents("reports")
    monkeypatch.setattr(os, "fsync", no_space)
    result = cli("run", "data.csv", "--methods", "ward", "--notebook", write_template(Path("t.ipynb")))
    assert result.status == 1
    assert result.err.splitlines()[-1].startswith("Error: The disk is full.")
    assert contents("reports") == before


def test_bad_input_found_in_the_kernel_is_one_message(cli, old_bundle, contents):
    Path("data.csv").write_text("x,y\n1,2\n")
    before = contents("reports")
    result = cli("run", "data.csv")
    assert result.status == 2
    assert result.err.startswith("Error: data.csv has only 1 row")
    assert contents("reports") == before


def test_a_template_must_leave_a_study(cli, folder, write_template):
    result = cli("run", "data.csv", "--notebook", write_template(Path("t.ipynb"), analyze=False))
    assert result.status == 2
    assert "study = cr.analyze(data, **options)" in result.err


@pytest.mark.parametrize(
    ("command", "number"), [("run", signal.SIGINT), ("run", signal.SIGTERM), ("batch", signal.SIGTERM)]
)
@pytest.mark.slow
def test_a_signal_leaves_nothing_behind(
    launch, old_bundle, write_template, contents, wait_for, is_gone, temp, command, number
):
    before = contents("reports")
    process = launch(command, "data.csv", "--notebook", write_template(Path("t.ipynb"), HANG, analyze=False))
    wait_for(Path("pids").exists)
    descendants = [child.pid for child in process.children(recursive=True)]
    assert set(map(int, Path("pids").read_text().split())) <= set(descendants)
    process.send_signal(number)
    _, err = process.communicate(timeout=120)
    assert (process.returncode, err.splitlines()[-1]) == (1, "Interrupted.")
    assert wait_for(lambda: all(map(is_gone, descendants)))
    assert contents("reports") == before
    assert list(temp.iterdir()) == []


@pytest.mark.slow
def test_runs_at_once_all_succeed_even_into_the_same_folder(launch, folder, write_template):
    quick = ["--notebook", write_template(Path("t.ipynb")), "--methods=ward", "--k=3", "--formats=html"]
    processes = [launch("run", "data.csv", *quick, "--seed", seed) for seed in range(4)]
    errors = [process.communicate()[1] for process in processes]
    assert [process.returncode for process in processes] == [0] * 4, errors
    (bundle,) = Path("reports").iterdir()
    files = {path.name: hash_file(path) for path in bundle.iterdir() if path.name != "manifest.json"}
    assert files == read_manifest(bundle).files


def test_a_missing_part_of_the_report_is_named_in_the_terminal(folder, cli, write_template, monkeypatch):
    monkeypatch.delenv("CLUSTERREPORT_STRICT")
    part = "from clusterreport.exhibits.guard import guarded\nguarded('the map')(lambda: 1 / 0)()"
    template = write_template(folder / "mine.ipynb", part)
    done = cli("run", "data.csv", "--methods", "ward", "--k", 3, "--notebook", template, "--formats", "html")
    assert done.status == 0
    assert "The report lacks the map" in done.out + done.err
