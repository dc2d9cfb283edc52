"""Run the report's notebook, and gather what it leaves into the files of a bundle."""

import pickle
from pathlib import Path
from typing import TYPE_CHECKING, Any

import nbformat
from nbformat import NotebookNode

from clusterreport.assets import NOTEBOOKS
from clusterreport.bundle.config import fingerprint, place_in_bundle, portable, write_config
from clusterreport.bundle.manifest import (
    CONFIG,
    EARLIER,
    LABELS,
    MANIFEST,
    MODEL,
    NOTEBOOK,
    SCORES,
    TEMPLATE,
    Findings,
    Input,
    Manifest,
    write_record,
)
from clusterreport.cases.reading import read_cases
from clusterreport.catalog.lazy import resolve
from clusterreport.catalog.writers import NO_ENGINE, lacks_engine, writers_for
from clusterreport.files import hash_file, placed, size_of
from clusterreport.options import Options
from clusterreport.phrases import default_title
from clusterreport.preparation.dataset import check_columns
from clusterreport.progress import stage
from clusterreport.reading.metadata import attach_decisions
from clusterreport.reading.table import read_table
from clusterreport.runner.failure import RunFailed
from clusterreport.runner.hidden_cells import FINDINGS
from clusterreport.runner.kernel import Kernel
from clusterreport.runner.notebook import Execution, execute, make_portable, read_template
from clusterreport.user_labels.known import rows_checksum, stored_known
from clusterreport.writers.render import render

if TYPE_CHECKING:
    from clusterreport.analysis import Analysis

_OUTPUT_OPTIONS = {"out", "formats", "include_data", "notebook"}  # these do not concern the study
_QUICK_TO_READ, _WORTH_KEEPING = 2_000_000, 5_000_000  # bytes
_RECALL = """\
from clusterreport.runner.recall import Recall

_recall = Recall(data, options)
data = _recall.data"""
_LOCATE = """\
# Find the files named above, and check that they are the ones that this report was made from.
from clusterreport.bundle.inputs import locate

data, options = locate(data, options)"""


def assemble(
    source: Any,
    options: Options,
    inputs: dict[str, Path],
    kernel: Kernel,
    scratch: Path,
    reuse: "Analysis | bool",
) -> tuple[dict[str, Path], list[str]]:
    """The bundle's files by their path in it, and notes. `inputs` are the files to read, by role.

    `reuse` is the analysis to report on, or whether one that an earlier run has kept may serve.
    """
    template = read_template(inputs.get("notebook", NOTEBOOKS / NOTEBOOK))
    if "deck_template" in inputs:
        resolve("writers.deck.template:open_template")(inputs["deck_template"])
    # The kernel checks too, but answers later. A custom template may add the columns that options name.
    if options.notebook is None and "data" in inputs and size_of(inputs["data"]) < _QUICK_TO_READ:
        check_columns(inputs["data"], options)
    if options.include_data and "data" not in inputs:
        inputs = {"data": _as_file(source, options, scratch), **inputs}
        options = options.model_copy(update={"known_checksum": None})  # the saved copy has another
        reuse = False
    side_hashes = {role: hash_file(path) for role, path in inputs.items() if role != "data"}
    data_files = {role: path for role, path in inputs.items() if role != "notebook"}
    for writer in writers_for(options.formats, "notebook"):  # while the kernel still loads its libraries
        resolve(writer.function)

    execution = _run(template, source, options, data_files, kernel, scratch, reuse)
    findings = Findings.model_validate_json((scratch / FINDINGS).read_bytes())
    if "data" in inputs and findings.data.name != inputs["data"].name:  # a template that reads it itself
        findings.data = Input(name=inputs["data"].name, sha256=hash_file(inputs["data"]))

    stage("Writing the report")
    asked_for, options = options, _as_recorded(options, findings)
    _hide_paths(execution.notebook, options, data_files)
    title = options.title or default_title(findings.data.name, options.aim)
    _, notes = render(execution.notebook, title, options.formats, scratch / NOTEBOOK)
    notes = list(dict.fromkeys(notes + execution.warnings))
    if lacks_engine(options.formats):
        notes.append(NO_ENGINE)
    if options.deck_template and "pptx" not in options.formats:
        notes.append("No deck was made with the --deck-template. For one, add pptx to --formats.")
    write_config(options, scratch / CONFIG)
    reports = [writer.file for writer in writers_for(options.formats)]
    files = {name: scratch / name for name in (NOTEBOOK, *reports, SCORES, LABELS, MODEL, CONFIG)}
    if (scratch / EARLIER).is_file():
        files[EARLIER] = scratch / EARLIER
    side_files = {role: Input(name=inputs[role].name, sha256=sha256) for role, sha256 in side_hashes.items()}
    if options.notebook is not None:
        files[TEMPLATE] = scratch / TEMPLATE
        nbformat.write(template, files[TEMPLATE])
        side_files["notebook"] = Input(name=TEMPLATE, sha256=hash_file(files[TEMPLATE]))
        if warned := "".join(execution.stderr).strip():
            notes.append(f"The notebook warned: {warned}")
    included = data_files if options.include_data else {}
    for role, path in included.items():
        files |= placed(path, place_in_bundle(role, path.name))

    manifest = Manifest(
        **dict(findings),
        generator="clusterreport",
        side_files=side_files,
        fingerprint=fingerprint(asked_for, findings.data, side_hashes),
        files={name: hash_file(path) for name, path in files.items()},
    )
    for role, path in included.items():
        if hash_file(path) != manifest.inputs[role].sha256:
            raise RunFailed(f"'{path.name}' changed during the run. Run again.")
    write_record(scratch / MANIFEST, {"format": manifest.format, **manifest.model_dump()})
    return files | {MANIFEST: scratch / MANIFEST}, notes


def _as_recorded(options: Options, findings: Findings) -> Options:
    """With the edits and names under the numbers that their clusters have in this run."""
    names = {number: name for number, name in findings.names.items() if name in options.names.values()}
    edits = [record.edit for record in findings.edits][: len(options.edit)]
    known = rows_checksum(options, findings.data.sha256, findings.rows) if options.known_rows else None
    checksums = {"clusters_checksum": findings.clusters_checksum, "known_checksum": known}
    return options.model_copy(update={"edit": edits, "names": names, **checksums})


def _run(
    template: NotebookNode,
    source: Any,
    options: Options,
    files: dict[str, Path],
    kernel: Kernel,
    scratch: Path,
    reuse: "Analysis | bool",
) -> Execution:
    is_report = options.notebook is None  # another template may do anything with `data`
    has_analysis, first = is_report and not isinstance(reuse, bool), ""
    last = f"_inside.save_study(globals().get('study'), {str(scratch)!r}, {options.formats!r})"
    if has_analysis or "data" not in files:
        with (scratch / "source.pickle").open("wb") as handover:
            pickle.dump(reuse if has_analysis else source, handover, protocol=5)
        first = f"data = _inside.receive({handover.name!r})"
    elif is_report and reuse and size_of(files["data"]) >= _WORTH_KEEPING:
        first, last = _RECALL, f"{last}\n_recall.keep(study.analysis)"
    paths = files | ({"like": _followed(options)} if options.like else {})
    parameters = _parameters(options, {role: str(path) for role, path in paths.items()})
    return execute(template, parameters, kernel, scratch, first=first, last=last, is_report=is_report)


def _followed(options: Options) -> Path:
    """A command that replaces the bundle which it follows compares with the same wave if it is run again."""
    like = Path(str(options.like)).expanduser().absolute()
    is_replaced = options.out is not None and Path(options.out).expanduser().resolve() == like.resolve()
    return like / EARLIER if is_replaced and (like / EARLIER).is_file() else like


def _hide_paths(notebook: NotebookNode, options: Options, files: dict[str, Path]) -> None:
    parameters = _parameters(portable(options), {role: path.name for role, path in files.items()})
    parameters["options"].pop("deck_template", None)  # the notebook alone writes no deck
    make_portable(notebook, parameters, _LOCATE, {str(path): path.name for path in files.values()})


def _parameters(options: Options, files: dict[str, str]) -> dict[str, Any]:
    values = options.model_dump(exclude_defaults=True, exclude=_OUTPUT_OPTIONS) | files
    if not (options.names or options.edit):
        values.pop("clusters_checksum", None)
    return {"data": values.pop("data", None), "options": values}


def _as_file(source: Any, options: Options, scratch: Path) -> Path:
    """The report on an included DataFrame is made from its saved copy, so that the copy reproduces it."""
    table = read_table(source, options)
    frame = table.frame
    if options.known_checksum:  # refuse those of another table
        stored_known(options, table.sha256, len(read_cases(source, options).table.frame))
    attach_decisions(frame, table.decisions)
    mixed = [name for name in frame if frame[name].dtype == object]
    path = scratch / "data.parquet"
    frame.astype(dict.fromkeys(mixed, "string")).rename(columns=table.headers).to_parquet(path)
    return path
