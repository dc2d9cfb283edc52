"""A real scheduler and two workers, all on loopback."""

import json
import subprocess
from pathlib import Path

import pandas as pd
import psutil
import pytest

import clusterreport as cr
from clusterreport.bundle.manifest import read_manifest

# The first kernel to get here names itself and waits, so that its worker is killed in the middle of a task.
STALL_ONCE = """
import os, time
assert not data.endswith("bad.csv"), print("." * 20_000)
try:
    os.symlink(str(os.getpid()), {marker!r})
    time.sleep(300)
except FileExistsError:
    print(data)
"""
ANALYZE = "import clusterreport as cr; study = cr.analyze(data, **options)"
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.mark.slow
def test_a_batch_survives_a_killed_worker(
    temp, launch, folder, blobs, write_template, wait_for, is_gone, assert_same_scores
):
    launch(
        "scheduler", *LOOPBACK, "--port", "0", "--scheduler-file", "scheduler.json", module="dask", **QUIET
    )
    record = Path("scheduler.json")
    wait_for(lambda: record.exists() and record.read_text().endswith("}"))
    address = json.loads(record.read_text())["address"]
    workers = {}
    for name in ("first", "second"):
        Path(name).mkdir()  # from here the data's relative paths lead nowhere
        worker = launch(
            "worker", address, *LOOPBACK, "--nthreads", 1, "--no-nanny", module="dask", cwd=name, **QUIET
        )
        workers[worker.pid] = worker

    for seed, name in enumerate(["a", "b", "bad"]):
        blobs(seed)[["x", "y"]].to_csv(f"{name}.csv", index=False)
    pd.DataFrame({"mine": [1, 2, 3] * 15}).to_csv("mine.csv", index=False)
    marker = folder / "stalled"
    template = write_template(Path("t.ipynb"), STALL_ONCE.format(marker=str(marker)), ANALYZE, analyze=False)
    options = {"methods": "kmeans,ward", "k": "2-3", "labels_file": "mine.csv"}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    batch = launch(
        "batch",
        "a.csv",
        "b.csv",
        "bad.csv",
        "absent.csv",
        "--scheduler",
        address,
        "--notebook",
        template,
        *flags,
    )

    wait_for(lambda: marker.is_symlink() or batch.poll() is not None)
    assert marker.is_symlink(), batch.communicate()
    kernel = int(marker.readlink().name)
    workers[psutil.Process(kernel).ppid()].kill()
    out, err = batch.communicate(timeout=240)

    assert (batch.returncode, "2 of 4 data sets have a report." in out) == (1, True), err
    assert "bad.csv failed: The notebook stopped with AssertionError" in err
    assert "." * 20_000 in Path("reports/bad.failed.ipynb").read_text()
    assert wait_for(lambda: is_gone(kernel))
    for name in "ab":
        bundle, local = Path("reports", name), cr.analyze(f"{name}.csv", **options)
        assert_same_scores(bundle, local)
        labels = pd.read_csv(bundle / "labels.csv")["cluster"]
        assert labels.tolist() == local.labels[local.verdict.recommended].tolist()
        assert read_manifest(bundle).data.name == f"{name}.csv"
        assert "/inputs/" not in (bundle / "report.ipynb").read_text()
