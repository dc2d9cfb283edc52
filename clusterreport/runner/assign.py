"""Assign a file's rows, and write the drift report beside them: all files or none."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from clusterreport.assets import NOTEBOOKS
from clusterreport.assigning.record import Drift
from clusterreport.bundle.assign import Assigned, assign_file, check_outputs
from clusterreport.bundle.folder import staging_folder
from clusterreport.bundle.interrupts import uninterrupted
from clusterreport.bundle.tables import csv_file
from clusterreport.runner.failure import keeping_failed_notebook
from clusterreport.runner.kernel import Kernel


def report_path(out: Path, suffix: str = "html") -> Path:
    return out.with_name(f"{out.stem}.drift.{suffix}")


def assign_and_report(
    bundle: Path,
    new: Path,
    out: Path,
    *,
    data: str | None,
    portable: bool,
    with_report: bool,
    reading: Mapping[str, Any],
) -> Assigned:
    """Write `out` and, if wanted and the bundle has a summary, the drift report as HTML and as a notebook."""
    reports = [report_path(out, suffix) for suffix in ("html", "ipynb")] if with_report and out.name else []
    check_outputs(out, reports, bundle, [new, Path(data or new)])
    target = out.resolve()
    home = next(folder for folder in target.parents if folder.is_dir())
    with staging_folder(home) as staging:
        staged = {target: staging / "rows.csv"}
        with csv_file(staged[target]) as file:
            result = assign_file(bundle, new, file, data, portable, reading)
        if result.drift is not None and reports:
            with keeping_failed_notebook(out.with_name(f"{out.stem}.drift")):
                _render(result.drift, staging)
            staged |= {path: staging / f"drift{path.suffix}" for path in reports}
        with uninterrupted():
            target.parent.mkdir(parents=True, exist_ok=True)
            for path, file_made in staged.items():
                shutil.move(file_made, path)
    return result


def _render(drift: Drift, scratch: Path) -> None:
    with Kernel() as kernel:
        kernel.start("clusterreport.sections.drift")
        from clusterreport.runner.notebook import execute, make_portable, read_template
        from clusterreport.writers.render import render

        parameters = {"found": drift.model_dump(mode="json")}
        notebook = execute(read_template(NOTEBOOKS / "drift.ipynb"), parameters, kernel, scratch).notebook
    make_portable(notebook, parameters, "", {})
    render(notebook, f"Drift in {drift.source}", ["html"], scratch / "drift.ipynb")
