"""Spread independent tasks over cores, with results that do not depend on how many there are."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from threading import Event
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from clusterreport.progress import advance

Item = TypeVar("Item")
Result = TypeVar("Result")

_jobs: ContextVar[int | None] = ContextVar("jobs", default=None)
_libraries: ContextVar[ThreadpoolController | None] = ContextVar("libraries", default=None)
_abandoned: ContextVar[Event | None] = ContextVar("abandoned", default=None)
_SECONDS_PER_WAIT = 0.1  # on Windows, Ctrl-C cannot break into a wait


def available_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return _jobs.get() or cores


@contextmanager
def reproducible_threads(jobs: int | None) -> Iterator[None]:
    """Use `jobs` threads of our own and one in each library, whose sums depend on their thread count."""
    import sklearn  # noqa: F401  # only libraries that are loaded can be limited

    libraries = _libraries.get() or ThreadpoolController()
    jobs_token, libraries_token = _jobs.set(jobs or _jobs.get()), _libraries.set(libraries)
    try:
        with libraries.limit(limits=1):
            yield
    finally:
        _jobs.reset(jobs_token)
        _libraries.reset(libraries_token)


@contextmanager
def computing(jobs: int | None) -> Iterator[None]:
    """The setting of all of a study's work, whenever it is done."""
    from sklearn.exceptions import ConvergenceWarning

    with reproducible_threads(jobs), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # a poor fit shows in its scores
        yield


def thread_map(task: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`task` of each item, in order. Maps inside a task run serially.

    After Ctrl-C or an error no further task starts, and running ones end at their next `checkpoint`.
    """
    items = list(items)
    jobs = min(available_jobs(), len(items))
    if jobs <= 1:
        return [task(item) for item in items]
    context, abandoned = copy_context(), Event()
    context.run(_jobs.set, 1)
    context.run(_abandoned.set, abandoned)
    pool = ThreadPoolExecutor(jobs, initializer=_start_worker, initargs=(_libraries.get(),))
    try:
        futures = [pool.submit(context.copy().run, task, item) for item in items]
        return [_result(future) for future in futures]
    finally:
        abandoned.set()
        pool.shutdown(cancel_futures=True)


def checkpoint(done: int = 0) -> None:
    """A long task calls this several times a second, with the work that it did since the last call."""
    if (abandoned := _abandoned.get()) and abandoned.is_set():
        raise KeyboardInterrupt  # which no task takes for a failure of its own
    advance(done)


def _result(future: Future[Result]) -> Result:
    while not future.done():
        wait([future], _SECONDS_PER_WAIT)
    return future.result()


def _start_worker(libraries: ThreadpoolController | None) -> None:
    if libraries is not None:
        libraries.select(user_api="openmp").limit(limits=1)  # OpenMP keeps its limit per thread


def chunks(count: int, size: int) -> list[slice]:
    """Slices of at most `size` that cover `count` items."""
    size = max(1, size)
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
