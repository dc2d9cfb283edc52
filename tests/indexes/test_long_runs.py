"""Exact scores of many rows show their progress, and can be stopped."""

import io
import re
import signal
import sys
import threading
from itertools import groupby

import numpy as np
import pandas as pd
import pytest

import clusterreport as cr
from clusterreport import terminal
from clusterreport.cli import run_command
from clusterreport.geometry import kernels, metrics, spanning, sweep, threads
from clusterreport.geometry.space import Space
from clusterreport.indexes import score
from clusterreport.progress import metering


@pytest.fixture
def rows():
    return np.random.default_rng(0).normal(size=(1200, 3))


def test_shorter_calls_give_the_same_scores(rows, monkeypatch):
    labels = {"halves": rows[:, 0] > 0, "lone": np.arange(len(rows)) == 0}
    expected = cr.score(rows, labels)
    monkeypatch.setattr(spanning, "_VALUES_PER_CALL", 5000)
    monkeypatch.setattr(sweep, "_VALUES_PER_CALL", 1)
    pd.testing.assert_frame_equal(cr.score(rows, labels), expected, rtol=1e-12)


@pytest.mark.parametrize("name", ["euclidean", "manhattan", "cosine", "gower"])
def test_blocks_of_rows_give_the_same_dissimilarities(name, monkeypatch):
    points = np.random.default_rng(0).normal(size=(50, metrics.WIDE))
    metric = metrics.Metric(name, is_numeric=np.ones(metrics.WIDE, dtype=bool))
    expected = metric.between(points[:9], points)
    monkeypatch.setattr(metrics, "_ROWS_PER_BLOCK", 7)
    assert metric.between(points[:9], points) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("jobs", [1, 2])
def test_every_pass_counts_up_to_all_of_its_work(rows, jobs):
    lines = []
    with metering(lines.append, interval=0), threads.computing(jobs):
        cr.score(rows, np.where(rows[:, 1] > 1, -1, rows[:, 0] > 0), indexes="silhouette,dunn,dbcv")
    passes = {
        name: [int(line.rpartition(", ")[2][:-1]) for line in group]
        for name, group in groupby(lines, lambda line: line.rpartition(", ")[0])
    }
    assert len(passes) == 4 and "Scoring silhouette (1 of 3): summing distances" in passes
    for shares in passes.values():
        assert shares == sorted(shares) and shares[-1] == 100


def test_python_shows_progress_in_a_terminal_only_for_many_rows(rows, monkeypatch):
    screen = io.StringIO()
    screen.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(terminal, "_SECONDS_BETWEEN_UPDATES", 0)
    cr.score(rows, rows[:, 0] > 0, indexes="silhouette")
    assert screen.getvalue() == ""
    monkeypatch.setattr(score, "_ROWS_WITHOUT_PROGRESS", 1000)
    cr.score(rows, rows[:, 0] > 0, indexes="silhouette")
    assert re.search(r"Scoring silhouette.*100%", screen.getvalue())


def test_the_command_logs_progress_to_stderr(rows, tmp_path, monkeypatch, capsys):
    pd.DataFrame(rows, columns=list("abc")).assign(mine=rows[:, 0] > 0).to_csv(
        tmp_path / "t.csv", index=False
    )
    monkeypatch.setattr(terminal, "_SECONDS_BETWEEN_LINES", 0)
    assert run_command(["score", str(tmp_path / "t.csv"), "--labels", "mine", "--csv"]) == 0
    out, err = capsys.readouterr()
    assert "summing distances, 100%" in err and "%" not in out


@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_ends_each_tree_after_its_current_call(rows, jobs, monkeypatch):
    calls, all_busy = [], threading.Barrier(jobs)

    def interrupted(*arguments):
        calls.append(arguments)
        if all_busy.wait(60) == 0:
            signal.raise_signal(signal.SIGINT)
        assert threads._abandoned.get().wait(60)
        return 0.0

    monkeypatch.setattr(spanning, "_VALUES_PER_CALL", 1)
    monkeypatch.setattr(kernels, "span", interrupted)
    space, before = Space(rows), threading.active_count()
    with pytest.raises(KeyboardInterrupt), threads.computing(jobs):
        threads.thread_map(lambda part: spanning.spanning_tree(space, part), np.arange(1200).reshape(6, -1))
    assert len(calls) == jobs and threading.active_count() <= before


def test_threads_keep_the_order_and_raise_the_earliest_error():
    later_failed = threading.Event()

    def fail(item):
        if item == 0:
            assert later_failed.wait(60)
        later_failed.set()
        raise IndexError(item)

    with threads.computing(2):
        assert threads.thread_map(str, range(500)) == list(map(str, range(500)))
        with pytest.raises(IndexError, match="^0$"):
            threads.thread_map(fail, range(500))
