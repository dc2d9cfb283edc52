"""The formats that a report can be written in. `--formats` and the files of a bundle follow from these."""

from collections.abc import Collection
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Literal

from clusterreport.errors import InputError

NO_ENGINE = (
    "The PDF needs the package plutoprint, which is not installed. To get a PDF, open the HTML report in a "
    "browser and print it, or run `pip install plutoprint` (on ARM Linux, Intel Macs and macOS before 15, "
    "that needs a C++ compiler)."
)


@dataclass(frozen=True)
class Writer:
    """`function` takes its source and a path, and returns any warnings.

    The source is the executed notebook as a `Page`, or a `StudyView` in the notebook's kernel.
    """

    key: str
    purpose: str
    file: str
    source: Literal["notebook", "study"]
    function: str
    needs_pdf_engine: bool = False


# A batch's summary links to the first of these that a bundle has.
_ALL = (
    Writer("html", "the report", "report.html", "notebook", "writers.html:write_html"),
    Writer("pdf", "the same for print", "report.pdf", "notebook", "writers.pdf:write_pdf", True),
    Writer("brief", "a short PDF for clients", "brief.pdf", "study", "writers.brief:write_brief", True),
    Writer("pptx", "a deck of slides", "deck.pptx", "study", "writers.deck.slides:write_deck"),
    Writer("xlsx", "a workbook", "report.xlsx", "study", "writers.xlsx:write_workbook"),
)
WRITERS = {writer.key: writer for writer in _ALL}


def writers_for(formats: Collection[str], source: str | None = None) -> list[Writer]:
    """Those that can run here and, if a source is named, write from it."""
    wanted = [WRITERS[key] for key in formats if source in (None, WRITERS[key].source)]
    return [writer for writer in wanted if not writer.needs_pdf_engine or find_spec("plutoprint")]


def lacks_engine(formats: Collection[str]) -> bool:
    return len(writers_for(formats)) < len(formats)


def check_formats(formats: Collection[str]) -> None:
    """Refuse, before any work, a run that could write none of its reports."""
    if formats and not writers_for(formats):
        raise InputError(f"{NO_ENGINE} For the HTML report, give --formats html.")
