"""Spread independent tasks over cores, with results that do not depend on how many there are."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar, copy_context
from functools import cache
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from clusterreport.geometry.process_state import SharedSetting, quiet_libraries
from clusterreport.progress import advance

Item = TypeVar("Item")
Result = TypeVar("Result")

_jobs: ContextVar[int | None] = ContextVar("jobs", default=None)
_abandoned: ContextVar[Event | None] = ContextVar("abandoned", default=None)
_SECONDS_PER_WAIT = 0.1  # on Windows, Ctrl-C cannot break into a wait


def available_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return _jobs.get() or cores


@cache
def _libraries() -> ThreadpoolController:
    # Only libraries that are loaded can be limited. scikit-learn brings OpenMP, and SciPy's own BLAS.
    import sklearn  # noqa: F401

    return ThreadpoolController()


@SharedSetting
@contextmanager
def _process_wide_limits() -> Iterator[None]:
    """Set from a thread of their own, since only the thread that set a limit can be sure to undo it."""
    with ThreadPoolExecutor(1) as owner:
        limits = owner.submit(_libraries().limit, limits=1).result()
        try:
            yield
        finally:
            owner.submit(limits.restore_original_limits).result()


@contextmanager
def computing(jobs: int | None) -> Iterator[None]:
    """Use `jobs` threads of our own and one in each library, whose sums depend on their thread count."""
    token = _jobs.set(jobs or _jobs.get())
    try:
        # Some libraries have one limit for the process, and others one for each thread.
        with quiet_libraries, _process_wide_limits, _libraries().limit(limits=1):
            yield
    finally:
        _jobs.reset(token)


def thread_map(task: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`task` of each item, in order. Maps inside a task run serially.

    After an error no further task starts, and the earliest item's error is raised.
    """
    items = list(items)
    jobs = min(available_jobs(), len(items))
    if jobs <= 1:
        return [task(item) for item in items]
    waiting = deque(enumerate(items))
    results: dict[int, Result] = {}
    errors: dict[int, BaseException] = {}

    def work() -> None:
        with suppress(IndexError):  # none is waiting
            while not errors:
                position, item = waiting.popleft()
                try:
                    _stop_if_abandoned()
                    results[position] = task(item)
                except BaseException as error:
                    errors[position] = error

    _in_threads(work, jobs)
    if errors:
        raise errors[min(errors)]
    return [results[position] for position in range(len(items))]


def in_parallel(first: Callable[[], Item], second: Callable[[], Result]) -> tuple[Item, Result]:
    """The results of two different tasks, from a thread each."""
    tasks: list[Callable[[], Any]] = [first, second]
    one, other = thread_map(lambda task: task(), tasks)
    return one, other


def _in_threads(work: Callable[[], None], count: int) -> None:
    """Run `work` in each of `count` threads. After Ctrl-C, each ends at its next `checkpoint`.

    Ctrl-C can leave a lock of `ThreadPoolExecutor` held, and its workers then never end.
    """
    abandoned = Event()
    ended: SimpleQueue[None] = SimpleQueue()

    def run() -> None:
        try:
            _jobs.set(1)
            _abandoned.set(abandoned)
            with computing(1) if _process_wide_limits.users else nullcontext():
                work()
        finally:
            ended.put(None)

    workers = [Thread(target=copy_context().run, args=(run,)) for _ in range(count)]
    try:
        for worker in workers:
            worker.start()
        while count:
            with suppress(Empty):
                ended.get(timeout=_SECONDS_PER_WAIT)
                count -= 1
    finally:
        abandoned.set()
        for worker in filter(Thread.is_alive, workers):
            worker.join()


def checkpoint(done: int) -> None:
    """A long task calls this several times a second, with the work that it did since the last call."""
    _stop_if_abandoned()
    advance(done)


def _stop_if_abandoned() -> None:
    if (abandoned := _abandoned.get()) and abandoned.is_set():
        raise KeyboardInterrupt  # which no task takes for a failure of its own


def chunks(count: int, size: int) -> list[slice]:
    """Slices of at most `size` that cover `count` items."""
    size = max(1, size)
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
