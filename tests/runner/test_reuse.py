"""A report from a study, or from the analysis that an earlier run has kept, is the one from the data."""

import logging
import os
import pickle
from pathlib import Path

import numpy as np
import pytest

import clusterreport as cr
from clusterreport.analysis import Analysis
from clusterreport.runner.recall import Recall

QUICK = {"methods": ["kmeans"], "k": [3, 4], "jobs": 1}


@pytest.fixture
def cache(folder, monkeypatch):
    monkeypatch.setenv("CLUSTERREPORT_CACHE", str(folder / "cache"))
    return folder / "cache" / "analyses"


@pytest.fixture
def kept(cache):
    study = cr.analyze("data.csv", **QUICK)
    Recall("data.csv", QUICK).keep(study.analysis)
    return study


def is_recalled(**changes):
    return isinstance(Recall("data.csv", QUICK | changes).data, Analysis)


def test_only_what_follows_the_analysis_may_change(kept):
    assert is_recalled(names="1=A", edit=["merge=1,2"], title="Mine", aim="compact")
    for change in [{"seed": 1}, {"k": [3]}, {"min_count": 1}, {"rename": {"x": "X"}}, {"like": "old"}]:
        assert not is_recalled(**change)
    Path("data.csv").write_text(Path("data.csv").read_text() + "1,2\n")
    assert not is_recalled()


def test_a_changed_side_file_or_library_is_analysed_again(cache, monkeypatch):
    Path("mine.csv").write_text("mine\n" + "a\nb\nc\n" * 15)
    options = QUICK | {"labels_file": "mine.csv"}
    Recall("data.csv", options).keep(cr.analyze("data.csv", **options).analysis)
    assert is_recalled(labels_file="mine.csv")
    with monkeypatch.context() as patch:
        patch.setattr("clusterreport.runner.recall.versions", dict)
        assert not is_recalled(labels_file="mine.csv")
    Path("mine.csv").write_text("mine\n" + "a\nb\nb\n" * 15)
    assert not is_recalled(labels_file="mine.csv")


def test_no_value_can_be_read_from_the_cache_and_a_damaged_entry_is_passed_over(kept, cache):
    [file] = cache.iterdir()
    value = np.float64(kept.pool.space.features[0, 0]).tobytes()
    assert value in pickle.dumps(kept.analysis) and value not in file.read_bytes()
    for content in (file.read_bytes()[:-1], b""):
        file.write_bytes(content)
        assert not is_recalled()


@pytest.mark.skipif(not hasattr(os, "getuid"), reason="Windows has no such modes")
def test_a_folder_that_others_can_write_is_not_read(kept, cache):
    cache.chmod(0o777)
    assert not is_recalled()


def test_only_the_last_few_are_kept(kept, cache):
    for seed in range(1, 5):
        Recall("data.csv", QUICK | {"seed": seed}).keep(kept.analysis)
    assert len(list(cache.iterdir())) == 3


@pytest.mark.slow
def test_a_rerun_and_a_study_search_nothing_and_give_the_same_bundle(cache, monkeypatch, caplog, cli):
    monkeypatch.setattr("clusterreport.runner.assemble._WORTH_KEEPING", 0)
    caplog.set_level(logging.INFO, "clusterreport")
    options = QUICK | {"formats": "html", "jobs": 2}

    def made(data, **options):
        caplog.clear()
        bundle = cr.report(data, "out", **options)
        files = {
            name: (bundle / name).read_text("utf-8") for name in ("report.html", "labels.csv", "model.json")
        }
        return "Fitting k-means" in caplog.text, files

    assert made("data.csv", **options)[0]
    searched, rerun = made("data.csv", **options, edit="merge=2,3", names="1=A")
    assert not searched
    study = cr.analyze("data.csv", **QUICK).merge(2, 3).choose(names="1=A")
    assert made(study, formats="html") == (False, rerun)
    caplog.clear()
    assert cli("reproduce", "out").status == 0 and "Fitting k-means" in caplog.text
