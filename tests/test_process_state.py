"""Calls that overlap in threads leave the process as they found it."""

import logging
import os
import warnings
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import matplotlib
import numpy as np
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_info

import clusterreport as cr
from clusterreport.plotting.canvas import styled

POINTS = np.random.default_rng(0).normal(size=(18, 2))


def blas_threads():
    return {each["filepath"]: each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def state():
    settings = dict(dict.items(matplotlib.rcParams)), dict(os.environ), np.geterr()
    randomness = np.random.get_state()[1].tobytes()  # noqa: NPY002
    return threadpool_info(), list(warnings.filters), settings, randomness, logging.getLogger().level


def overlap(call):
    """The first call ends while the second is under way. Returns the state that the second then sees."""
    first_began, second_began, first_ended, seen = Event(), Event(), Event(), []

    def in_first():
        first_began.set()
        assert second_began.wait(60)

    def in_second():
        second_began.set()
        assert first_ended.wait(60)
        seen.append((set(blas_threads().values()), matplotlib.rcParams["font.size"]))

    with ThreadPoolExecutor(2) as threads:
        first = threads.submit(call, in_first)
        assert first_began.wait(60)
        second = threads.submit(call, in_second)
        first.result()
        first_ended.set()
        second.result()
    return seen[0]


def analyze(pause):
    class Pausing(KMeans):
        def fit_predict(self, X):
            pause()
            return super().fit_predict(X)

    cr.analyze(POINTS, methods=[Pausing(2)])


def test_overlapping_analyses_keep_one_blas_thread_until_the_last_ends():
    analyze(lambda: None)  # a library may add filters when it is imported
    before = state()
    assert overlap(analyze)[0] == {1}
    assert state() == before


def test_overlapping_figures_keep_the_style_until_the_last_ends():
    before = state()
    assert overlap(lambda pause: styled(pause)())[1] != matplotlib.rcParams["font.size"]
    assert state() == before
