"""The PDF engine has no wheel for some platforms. There the HTML is written alone."""

from collections.abc import Collection
from importlib.util import find_spec

from clusterreport.errors import InputError

NO_ENGINE = (
    "The PDF needs the package plutoprint, which is not installed. To get a PDF, open the HTML report in a "
    "browser and print it, or run `pip install plutoprint` (on ARM Linux, Intel Macs and macOS before 15, "
    "that needs a C++ compiler)."
)
_PRINTED = ("pdf", "brief")
DELIVERABLES = {"xlsx": "report.xlsx", "brief": "brief.pdf"}  # the others are pages of the notebook


def file_name(format_: str) -> str:
    return DELIVERABLES.get(format_, f"report.{format_}")


def of_notebook(formats: Collection[str]) -> list[str]:
    """The formats of a batch's summary: its pages, and the HTML if none was asked for beside other files."""
    pages = [name for name in formats if name not in DELIVERABLES]
    return pages if writable(pages) or not formats else [*pages, "html"]


def writable(formats: Collection[str]) -> list[str]:
    """Those of the formats that can be written here."""
    return [name for name in formats if name not in _PRINTED or find_spec("plutoprint")]


def check_formats(formats: Collection[str]) -> None:
    """Refuse, before any work, a run that could write none of its reports."""
    if formats and not writable(formats):
        raise InputError(f"{NO_ENGINE} For the HTML report, give --formats html.")
