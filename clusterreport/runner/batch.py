"""Many data sets: a bundle for each, and a summary across them."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from clusterreport.assets import NOTEBOOKS
from clusterreport.bundle.config import fingerprint, side_files
from clusterreport.bundle.folder import check_writable, install
from clusterreport.bundle.manifest import (
    BATCH,
    NOTEBOOK,
    Batch,
    BatchEntry,
    Input,
    Manifest,
    read_batch,
    read_manifest,
    write_record,
)
from clusterreport.catalog.writers import WRITERS, writers_for
from clusterreport.errors import InputError
from clusterreport.files import hash_file, size_of
from clusterreport.geometry.threads import available_jobs
from clusterreport.phrases import counted
from clusterreport.progress import stage
from clusterreport.runner.batch_plan import SUMMARY_FILES, Job, Plan
from clusterreport.runner.dask_workers import run_on_dask
from clusterreport.runner.failure import keeping_failed_notebook
from clusterreport.runner.kernel import Kernel
from clusterreport.runner.local_workers import JobResult, run_locally
from clusterreport.runner.notebook import execute, make_portable, read_template
from clusterreport.runner.report import input_files
from clusterreport.writers.render import render


def run_batch(
    plan: Plan, scheduler: str | None, announce: Callable[[JobResult], None]
) -> tuple[list[JobResult], list[str]]:
    """The outcomes in the plan's order, and notes on the summary. `announce` gets each as it comes."""
    _check_folder(plan.folder)
    outcomes: dict[Path, JobResult] = {}

    def record(outcome: JobResult) -> None:
        outcomes[outcome.job.folder] = outcome
        announce(outcome)
        stage(f"{len(outcomes)} of {len(plan.jobs)} data sets done")

    stage("Starting")
    for job in plan.jobs:
        if manifest := _finished(job):
            record(JobResult(job, manifest, skipped=True))
    # The largest go first, so that no core waits long for the last one.
    jobs = [job for job in plan.jobs if job.folder not in outcomes]
    jobs.sort(key=lambda job: size_of(job.source), reverse=True)
    if scheduler is None or not jobs:
        running = run_locally(jobs, plan.options.jobs or available_jobs())
    else:
        running = run_on_dask(jobs, scheduler, plan.options.jobs or 1)
    with Kernel() as kernel, closing(running):
        kernel.start("clusterreport.sections.summary")
        for outcome in running:
            record(outcome)
        ordered = [outcomes[job.folder] for job in plan.jobs]
        return ordered, _write_summary(plan, ordered, kernel)


def _check_folder(folder: Path) -> None:
    check_writable(folder)
    if taken := [name for name in SUMMARY_FILES if (folder / name).exists()]:
        try:
            read_batch(folder)
        except InputError:
            raise InputError(
                f"'{folder / taken[0]}' is not from a batch and is left as it is. "
                "Choose another folder with --out."
            ) from None


def _finished(job: Job) -> Manifest | None:
    """The manifest of the job's bundle, if that is complete and a new run would only repeat it."""
    try:
        manifest = read_manifest(job.folder)
        hashes = {role: hash_file(path) for role, path in input_files(job.source, job.options).items()}
    except (InputError, OSError):
        return None
    data = Input(name=job.source.name, sha256=hashes.pop("data"))
    reports = [writer.file for writer in writers_for(job.options.formats)]  # a PDF engine may be new
    is_whole = all((job.folder / name).is_file() for name in [*manifest.files, *reports])
    return manifest if is_whole and manifest.fingerprint == fingerprint(job.options, data, hashes) else None


def _write_summary(plan: Plan, outcomes: list[JobResult], kernel: Kernel) -> list[str]:
    stage("Writing the summary")
    title = plan.options.title or f"Clusters in {counted(len(outcomes), 'data set')}"
    batch = Batch(generator="clusterreport", title=title, datasets=list(map(_entry, outcomes)), files={})
    with TemporaryDirectory(prefix="clusterreport-") as name, keeping_failed_notebook(plan.folder / "index"):
        scratch = Path(name)
        write_record(scratch / BATCH, batch.model_dump())
        template = read_template(NOTEBOOKS / "summary.ipynb")
        notebook = execute(template, {"folder": name}, kernel, scratch).notebook
        make_portable(notebook, {"folder": "."}, "", {})
        pages, notes = render(notebook, title, plan.summary_formats, scratch / "index.ipynb")
        files = {path.name: path for path in pages}
        batch.files = {name: hash_file(path) for name, path in files.items()}
        write_record(scratch / BATCH, batch.model_dump())
        return notes + install(files | {BATCH: scratch / BATCH}, plan.folder, record=BATCH)


def _entry(outcome: JobResult) -> BatchEntry:
    job, manifest = outcome.job, outcome.manifest
    entry = BatchEntry(folder=job.folder.name, file=job.source.name, findings=manifest)
    if manifest is not None:
        entry.report = next((w.file for w in WRITERS.values() if w.file in manifest.files), NOTEBOOK)
    else:
        # The summary is passed on, so its message keeps no path and no traceback.
        entry.error = str(outcome.error).partition("\n")[0]
        like = [Path(job.options.like)] if job.options.like else []
        for path in (job.source, job.folder, *like, *side_files(job.options).values()):
            entry.error = entry.error.replace(str(path.absolute()), path.name).replace(str(path), path.name)
    return entry
