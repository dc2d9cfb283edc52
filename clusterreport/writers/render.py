"""Write an executed notebook as a notebook, HTML and PDF."""

import threading
from collections.abc import Collection
from importlib import import_module
from pathlib import Path

import nbformat

from clusterreport.writers.html import Page, to_page
from clusterreport.writers.pdf_engine import DELIVERABLES, NO_ENGINE, writable

_ONE_AT_A_TIME = threading.Lock()  # Dask runs tasks in threads, and the PDF engine shares its font cache


def prepare(formats: Collection[str]) -> None:
    """Load the PDF engine, if it will be needed. The time for that is while the kernel starts."""
    if "pdf" in writable(formats):
        with _ONE_AT_A_TIME:
            import_module("clusterreport.writers.pdf")


def render(
    notebook: nbformat.NotebookNode, title: str, formats: Collection[str], stem: Path
) -> tuple[dict[str, Path], list[str]]:
    """Write `stem` with each suffix. Returns the files by name, and warnings."""
    pages = [name for name in writable(formats) if name not in DELIVERABLES]
    paths = {suffix: stem.with_suffix(f".{suffix}") for suffix in ("ipynb", *pages)}
    nbformat.write(notebook, paths["ipynb"])
    warnings = [NO_ENGINE] if writable(formats) != list(formats) else []
    with _ONE_AT_A_TIME:
        page = to_page(notebook, title) if pages else Page("")
        if "html" in paths:
            paths["html"].write_text(page.html, encoding="utf-8")
        if "pdf" in paths:
            from clusterreport.writers.pdf import to_pdf

            warnings = to_pdf(page, paths["pdf"])
    return {path.name: path for path in paths.values()}, warnings
