"""Run a batch's jobs on local processes, each of which keeps its kernel and libraries loaded."""

import multiprocessing
import signal
from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from multiprocessing.connection import Connection, wait
from typing import Any

from clusterreport.bundle.interrupts import interruptible, uninterrupted
from clusterreport.bundle.manifest import Manifest
from clusterreport.runner.batch_plan import Job
from clusterreport.runner.failure import explain
from clusterreport.runner.kernel import Kernel
from clusterreport.runner.report import Published, publish


@dataclass(frozen=True)
class JobResult:
    job: Job
    manifest: Manifest | None
    error: str | None = None
    skipped: bool = False
    notes: list[str] = field(default_factory=list)


def attempt(job: Job, work: Callable[[], Published]) -> JobResult:
    """Whatever goes wrong with one data set must not stop the others."""
    try:
        published = work()
    except Exception as error:
        return JobResult(job, None, explain(error))
    return JobResult(job, published.manifest, notes=published.notes)


def run_locally(jobs: list[Job], cores: int) -> Generator[JobResult, None, None]:
    """Outcomes as they come. Closing the generator stops all workers."""
    context = multiprocessing.get_context("spawn")  # forking after OpenMP deadlocks
    slots = min(cores, len(jobs))
    waiting = list(jobs)
    busy: dict[Any, Job] = {}
    processes = []
    try:
        while waiting or busy:
            while waiting and len(busy) < slots:
                ours, theirs = context.Pipe()
                with uninterrupted(), theirs:
                    process = context.Process(target=_serve, args=(theirs, cores // slots))
                    process.start()
                    processes.append(process)
                busy[ours] = waiting.pop(0)
                ours.send(busy[ours])
            pipe: Any = wait(list(busy))[0]
            job = busy.pop(pipe)
            try:
                outcome = pipe.recv()
            except (EOFError, OSError):
                outcome = JobResult(
                    job, None, "Its worker process died. If memory ran out, try fewer --jobs."
                )
            else:
                with suppress(OSError):  # a worker that has just died is replaced above
                    if waiting:
                        pipe.send(waiting[0])
                        busy[pipe] = waiting.pop(0)
            if pipe not in busy:
                pipe.close()
            yield outcome
    finally:
        with uninterrupted():
            for process in processes:
                if waiting or busy:
                    process.terminate()
            for process in processes:
                process.join()


def _serve(pipe: Connection, cores: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its workers, once
    with suppress(EOFError, ConnectionError, KeyboardInterrupt), interruptible(), Kernel() as kernel:
        while True:
            job = pipe.recv()
            options = job.options.model_copy(update={"jobs": cores})
            pipe.send(attempt(job, partial(publish, job.source, options, kernel)))
