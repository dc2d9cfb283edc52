"""Run a batch's jobs on Dask. Files go out and come back as bytes, so workers need no shared disk."""

import secrets
import warnings
from collections.abc import Generator, Mapping
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from clusterreport.bundle.config import place_in_bundle
from clusterreport.bundle.folder import check_bundle_target
from clusterreport.errors import InputError
from clusterreport.files import placed
from clusterreport.options import Options
from clusterreport.progress import stage
from clusterreport.runner.batch_plan import Job
from clusterreport.runner.failure import RunFailed, explain, keeping_failed_notebook
from clusterreport.runner.kernel import Kernel
from clusterreport.runner.local_workers import JobResult, attempt
from clusterreport.runner.report import Published, build, deliver, input_files

_CONNECT_SECONDS = 10


def run_on_dask(jobs: list[Job], address: str, cores: int) -> Generator[JobResult, None, None]:
    """Outcomes as they come. Each task uses `cores` cores; Dask runs it again if its worker dies."""
    with _connect(address) as client:
        from distributed import as_completed

        if not client.nthreads():
            stage(f"Waiting for a worker: start one with `dask worker {address}`")
            client.wait_for_workers(1)
        waiting = list(jobs)
        running: dict[Any, Job] = {}
        while waiting or running:
            # Enough to keep workers busy, without holding every file in the scheduler's memory.
            if waiting and len(running) <= 2 * sum(client.nthreads().values()):
                job = waiting.pop(0)
                try:
                    running[_submit(client, job, cores)] = job
                except (InputError, OSError) as error:
                    yield JobResult(job, None, explain(error))
            else:
                future = next(as_completed(running, loop=client.loop))
                job = running.pop(future)
                yield attempt(job, partial(_receive, job, future))


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask. Install it with: pip install distributed") from None
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answers at '{address}'. Give the address that `dask scheduler` prints."
        ) from None


def _submit(client: Any, job: Job, cores: int) -> Any:
    check_bundle_target(job.folder)
    inputs = input_files(job.source, job.options)
    places = {role: place_in_bundle(role, path.name) for role, path in inputs.items()}
    contents = {
        name: file.read_bytes()
        for role, path in inputs.items()
        for name, file in placed(path, places[role]).items()
    }
    options = job.options.model_copy(update={"jobs": cores, "out": None})
    # As a partial, so that Dask does not look for its own keys and tasks among the arguments.
    task = partial(_build_on_worker, places, contents, options)
    with warnings.catch_warnings():
        # Scattered data would be lost with its worker.
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(task, key=f"clusterreport-{secrets.token_hex(8)}")


def _build_on_worker(
    places: dict[str, str], contents: dict[str, bytes], options: Options
) -> tuple[dict[str, bytes], list[str]]:
    with TemporaryDirectory(prefix="clusterreport-") as scratch, Kernel(Path(scratch)) as kernel:
        _unpack(contents, Path(scratch, "inputs"))
        paths = {role: str(Path(scratch, "inputs", place)) for role, place in places.items()}
        source = Path(paths.pop("data"))
        files, notes = build(source, options.model_copy(update=paths), kernel, Path(scratch))
        return {name: path.read_bytes() for name, path in files.items()}, notes


def _receive(job: Job, future: Any) -> Published:
    from distributed import KilledWorker

    try:
        with keeping_failed_notebook(job.folder):
            contents, notes = future.result()
    except KilledWorker:
        raise RunFailed(
            "Every worker that tried it died. If memory ran out, try a smaller --sample."
        ) from None
    with TemporaryDirectory(prefix="clusterreport-") as scratch:
        files = _unpack(contents, Path(scratch))
        return deliver(files, notes, job.folder, input_files(job.source, job.options))


def _unpack(contents: Mapping[str, bytes], folder: Path) -> dict[str, Path]:
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return {name: folder / name for name in contents}
