"""Folders of Parquet files as inputs, and what differs on Windows."""

import io
import shutil
import sys
import warnings
from pathlib import Path

import pandas as pd
import pytest

from clusterreport import InputError
from clusterreport.bundle.inputs import find_data
from clusterreport.bundle.manifest import read_manifest
from clusterreport.cli import run_command
from clusterreport.files import hash_file
from clusterreport.runner import kernel
from clusterreport.runner.batch_plan import make_plan

QUICK = ["--methods", "kmeans", "--k", "3", "--formats", "html"]


@pytest.fixture
def parts(folder, blobs):
    blobs()[["x", "y"]].assign(shop=list("abc") * 15).to_parquet("sales", partition_cols=["shop"])
    Path("sales", "_SUCCESS").touch()
    return Path("sales")


def test_a_folders_hash_follows_its_parts_alone(parts):
    before = hash_file(parts)
    (parts / "README.txt").write_text("Made in May")
    assert hash_file(Path(shutil.copytree(parts, "elsewhere"))) == before
    (parts / "shop=a").rename(parts / "shop=d")
    assert hash_file(parts) != before


@pytest.mark.slow
def test_a_folder_goes_through_a_batch_into_the_bundle_and_reproduces(cli, parts, write_template):
    words = ["batch", parts, "--include-data", "--notebook", write_template(Path("quick.ipynb")), *QUICK]
    assert cli(*words).status == 0
    bundle = Path("reports", "sales")
    recorded = read_manifest(bundle).data
    assert hash_file(bundle / "data" / "sales") == recorded.sha256 == hash_file(parts)
    assert "unchanged, skipped" in cli(*words).out
    shutil.rmtree(parts / "shop=a")
    with pytest.raises(InputError, match="hash differs"):
        find_data(bundle, recorded, parts)
    assert "Reproduced" in cli("reproduce", bundle).out


def test_a_pattern_that_the_shell_left_alone_is_expanded(folder):
    for name in ("b.csv", "a[1].csv", "notes.txt"):
        Path(name).touch()

    def sources(*given):
        return [job.source.name for job in make_plan([Path(each) for each in given], {}, {}).jobs]

    assert sources("*.csv", "b.csv") == ["a[1].csv", "b.csv", "data.csv"]
    assert sources("a[1].csv") == ["a[1].csv"]
    with pytest.raises(InputError, match=r"No file matches '\*.xlsx'"):
        sources("*.xlsx")


def test_redirected_scores_are_utf8_with_plain_line_ends(folder, blobs, monkeypatch):
    blobs()[["x", "y"]].assign(Łódź=[1, 2, 3] * 15).to_csv("data.csv", index=False)
    redirected = io.TextIOWrapper(io.BytesIO(), "cp1252", newline="\r\n")
    monkeypatch.setattr(sys, "stdout", redirected)
    assert run_command(["score", "data.csv", "--labels", "Łódź", "--csv"]) == 0
    written = redirected.buffer.getvalue()
    assert list(pd.read_csv(io.BytesIO(written)).candidate) == ["Łódź"] and b"\r" not in written


def test_a_kernel_on_tcp_gives_no_warning_as_its_last_words(monkeypatch):
    manager = kernel._Manager
    monkeypatch.setattr(
        kernel, "_Manager", lambda connection_file, **_: manager(connection_file=connection_file)
    )
    with kernel.Kernel() as running, warnings.catch_warnings(record=True, action="always") as caught:
        started = running.start()
        kernel.run_sync(started.client().wait_for_ready)()
        assert started.transport == "tcp" and running.last_words() == ""
        warnings.warn("Proactor event loop does not implement add_reader", RuntimeWarning, stacklevel=1)
    assert not [each for each in caught if "Proactor" in str(each.message)]
