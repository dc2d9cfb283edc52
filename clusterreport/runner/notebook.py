"""Run a template through papermill, and make the result fit to pass on."""

import ast
import copy
import logging
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import nbformat
import papermill
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
from papermill.translators import PythonTranslator

from clusterreport.errors import InputError
from clusterreport.progress import stage
from clusterreport.runner.failure import NotebookFailed
from clusterreport.runner.hidden_cells import FINISHED, STAGE_MARK, WARNING_MARK
from clusterreport.runner.kernel import Kernel

_HIDDEN = "clusterreport-hidden"  # runs, but is not saved
_LOCATE = "clusterreport-locate"  # is saved, but runs only in Jupyter
_PARAMETERS = "injected-parameters"
_OUR_TAGS = {_HIDDEN, _LOCATE, _PARAMETERS, "papermill-error-cell-tag"}
_PLACEHOLDERS = {"data": '"data.csv"', "options": "{}"}
_KERNELSPEC = {"name": "python3", "display_name": "Python 3", "language": "python"}
_STAGE = re.compile(f"{STAGE_MARK}(.*?){STAGE_MARK}", re.DOTALL)
_OPENS_SECTION = re.compile(r"\w+ = sections\.")
_IOPUB_SECONDS = 600

# Failures are raised, with a better message than these libraries would log.
logging.getLogger("papermill").addHandler(logging.NullHandler())


def read_template(path: Path) -> NotebookNode:
    """A notebook without outputs, private metadata or the cells that an earlier run added."""
    try:
        notebook = nbformat.v4.upgrade(nbformat.read(path, as_version=4))
        notebook.cells = [cell for cell in notebook.cells if not _OUR_TAGS & _tags(cell)]
        for cell in notebook.cells:
            if cell.cell_type == "code":
                cell.update(outputs=[], execution_count=None)
                if "parameters" in _tags(cell):
                    cell.source = _with_placeholders(cell.source)
        _drop_metadata(notebook)
        nbformat.validate(notebook)
    except OSError as error:
        raise InputError(f"The notebook '{path}' cannot be read: {error.strerror}.") from None
    except (ValueError, AttributeError, TypeError, KeyError, nbformat.ValidationError):
        raise InputError(
            f"'{path}' is not a Jupyter notebook. Start from the one that `clusterreport template` writes."
        ) from None
    return notebook


def _with_placeholders(source: str) -> str:
    """Reset the parameters that a run overrides anyway, in which an author may have left a path."""
    edited = source
    with suppress(SyntaxError):  # a cell with magics
        for statement in ast.parse(source).body:
            match statement:
                case ast.Assign(targets=[ast.Name(id=name)]) if name in _PLACEHOLDERS:
                    written = str(ast.get_source_segment(source, statement))
                    edited = edited.replace(written, f"{name} = {_PLACEHOLDERS[name]}")
    return edited


@dataclass
class Execution:
    """One run of a template. It is the stream to which papermill copies the kernel's stderr."""

    notebook: NotebookNode
    stderr: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # the product's own

    def write(self, text: str) -> None:
        for name in _STAGE.findall(text):
            if name.startswith(WARNING_MARK):
                self.warnings.append(name.removeprefix(WARNING_MARK))
            else:
                stage(name)
        self.stderr.append(_STAGE.sub("", text))

    def flush(self) -> None:
        """Nothing is buffered."""

    def follow(self, notebook: NotebookNode) -> None:
        """Hold on to papermill's working copy, which it does not return after a failure."""
        self.notebook = notebook


def execute(
    template: NotebookNode,
    parameters: dict[str, Any],
    kernel: Kernel,
    scratch: Path,
    *,
    first: str = "",
    last: str = "",
    is_report: bool = False,
) -> Execution:
    """Run `template` with parameters of JSON types. The code `first` follows them, and `last` ends it.

    The report's own template changes no result after the analysis, so `last` need not wait for its sections.
    """
    notebook = copy.deepcopy(template)
    tagged = [position for position, cell in enumerate(notebook.cells) if "parameters" in _tags(cell)]
    start = tagged[0] + 1 if tagged else 0
    helpers = "import clusterreport.runner.hidden_cells as _inside"
    opening = _cell(f"{helpers}\n_inside.relay_stages()\n{first}", _HIDDEN)
    notebook.cells[start:start] = [_cell("", _PARAMETERS), opening]
    if is_report:
        _share_sections(notebook, scratch, meanwhile=last)
        last = "_sections.close()"
    notebook.cells.append(_cell(f"{helpers}\n{last}\n_inside.finish({str(scratch)!r})", _HIDDEN))
    execution = Execution(notebook)
    try:
        papermill.execute_notebook(
            notebook,
            None,
            parameters,
            km=kernel.start(),
            progress_bar=False,
            request_save_on_cell_execute=False,
            autosave_cell_every=0,
            record_timing=False,
            iopub_timeout=_IOPUB_SECONDS,
            stderr_file=execution,
            on_notebook_start=execution.follow,
        )
    except papermill.PapermillExecutionError as error:
        if error.ename == InputError.__name__:
            raise InputError(error.evalue) from None
        raise _failed(f"The notebook stopped with {error.ename}: {error.evalue}", execution) from None
    except RuntimeError:
        cause = kernel.last_words() or "If it ran out of memory, try a smaller --sample."
        raise _failed(f"The notebook's kernel died. {cause}", execution) from None
    if not (scratch / FINISHED).exists():
        raise _failed("The notebook exited before its last cell.", execution)
    kernel.forget()
    return execution


def _share_sections(notebook: NotebookNode, scratch: Path, meanwhile: str) -> None:
    """Fork once page one has begun, and the scores are known, since all sections need both."""
    starts = [place for place, cell in enumerate(notebook.cells) if _OPENS_SECTION.match(cell.source)]
    sections = [
        [cell.source.strip() for cell in notebook.cells[start:end] if cell.cell_type == "code"]
        for start, end in pairwise([*starts[1:], len(notebook.cells)])
    ]
    code = (
        "from clusterreport.runner.parallel_sections import ParallelSections\n"
        "study.scores\n"
        f"_sections = ParallelSections({sections!r}, {str(scratch)!r}, options.get('jobs'))\n{meanwhile}"
    )
    notebook.cells.insert(starts[0] + 1, _cell(code, _HIDDEN))


def make_portable(notebook: NotebookNode, parameters: dict, locate: str, names: Mapping[str, str]) -> None:
    """Remove what tells of this machine. The code `locate` follows `parameters`; `names` replace paths."""
    cells = []
    for cell in notebook.cells:
        if _PARAMETERS in _tags(cell):
            cell.source = PythonTranslator.codify(parameters).rstrip()
            cells += [cell, _cell(locate, _LOCATE)] if locate else [cell]
        elif _HIDDEN not in _tags(cell):
            cells.append(cell)
    notebook.cells = cells
    _drop_metadata(notebook)
    for number, cell in enumerate((cell for cell in cells if cell.cell_type == "code"), start=1):
        cell.execution_count = number
        # Warnings and tracebacks name the files that they come from.
        cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
        for output in cell.outputs:
            if output.output_type == "error":
                output.traceback = []
            elif output.output_type == "execute_result":
                output.execution_count = number
            _replace_text(output, names)


def _replace_text(node: dict, names: Mapping[str, str]) -> None:
    for key, value in node.items():
        if isinstance(value, dict):
            _replace_text(value, names)
        elif isinstance(value, str):
            for path, name in names.items():
                node[key] = node[key].replace(path, name)


def _drop_metadata(notebook: NotebookNode) -> None:
    notebook.metadata = {"kernelspec": _KERNELSPEC, "language_info": {"name": "python"}}
    for cell in notebook.cells:
        cell.metadata = {key: value for key in ("tags", "format") if (value := cell.metadata.get(key))}


def _failed(message: str, execution: Execution) -> NotebookFailed:
    notebook = execution.notebook
    # Without the hidden cells it can run again in Jupyter; one that failed stays for its traceback.
    notebook.cells = [cell for cell in notebook.cells if _HIDDEN not in _tags(cell) or _has_error(cell)]
    for output in (output for cell in notebook.cells for output in cell.get("outputs", [])):
        if output.output_type == "stream":
            output.text = _STAGE.sub("\\1\n", output.text)
    return NotebookFailed(message, nbformat.writes(notebook))


def _has_error(cell: NotebookNode) -> bool:
    return any(output.output_type == "error" for output in cell.outputs)


def _cell(source: str, tag: str) -> NotebookNode:
    return new_code_cell(source, metadata={"tags": [tag]})


def _tags(cell: NotebookNode) -> set[str]:
    return set(cell.metadata.get("tags", []))
