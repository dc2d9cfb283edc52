"""Spread independent tasks over cores, with results that do not depend on how many there are."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

_jobs: ContextVar[int | None] = ContextVar("jobs", default=None)
_libraries: ContextVar[ThreadpoolController | None] = ContextVar("libraries", default=None)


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
    """`task` of each item, in order. Maps inside a task run serially."""
    items = list(items)
    jobs = min(available_jobs(), len(items))
    if jobs <= 1:
        return [task(item) for item in items]
    with ThreadPoolExecutor(jobs, initializer=_start_worker, initargs=(_libraries.get(),)) as pool:
        return list(pool.map(task, items))


def _start_worker(libraries: ThreadpoolController | None) -> None:
    _jobs.set(1)
    _libraries.set(libraries)
    if libraries is not None:
        libraries.select(user_api="openmp").limit(limits=1)  # OpenMP keeps its limit per thread


def chunks(count: int, size: int) -> list[slice]:
    """Slices of at most `size` that cover `count` items."""
    size = max(1, size)
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
