"""What the hidden first and last cells do in the kernel."""

import logging
import pickle
import sys
from pathlib import Path
from typing import Any

from clusterreport.catalog.lazy import resolve
from clusterreport.catalog.writers import writers_for
from clusterreport.errors import InputError
from clusterreport.progress import LOGGER, stage

STAGE_MARK = "\x1e"
WARNING_MARK = "!"
FINDINGS = "findings.json"
FINISHED = "finished"


class _StageRelay(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        mark = WARNING_MARK if record.levelno >= logging.WARNING else ""
        text = mark + record.getMessage()
        print(f"{STAGE_MARK}{text}{STAGE_MARK}", end="", file=sys.stderr)  # the kernel soon flushes it


def relay_stages() -> None:
    """Send stages and warnings through stderr, from which the parent picks them."""
    LOGGER.handlers = [_StageRelay()]
    LOGGER.setLevel(logging.INFO)
    LOGGER.propagate = False


def receive(path: str) -> Any:
    """A DataFrame, array or analysis that the parent process left in its private temporary folder."""
    with open(path, "rb") as file:
        return pickle.load(file)


def save_study(study: Any, folder: str, formats: list[str]) -> None:
    # The parent process imports this module for its names, and needs none of these.
    from clusterreport.bundle.results import findings, write_results
    from clusterreport.sections.page_one.answer import headline
    from clusterreport.study import Study

    if not isinstance(study, Study):
        raise InputError("The notebook leaves no `study`. Keep the line: study = cr.analyze(data, **options)")
    stage("Saving the results")
    write_results(study.view, Path(folder))
    for writer in writers_for(formats, "study"):
        stage(f"Writing {writer.file}")
        for warning in resolve(writer.function)(study.view, Path(folder, writer.file)):
            LOGGER.warning("%s", warning)
    found = findings(study.view, headline(study.view))
    Path(folder, FINDINGS).write_text(found.model_dump_json(), encoding="utf-8")


def finish(folder: str) -> None:
    """Mark the notebook as complete, which its cells cannot show after sys.exit(0) or a dead kernel."""
    Path(folder, FINISHED).touch()
