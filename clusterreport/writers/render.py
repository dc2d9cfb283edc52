"""Write an executed notebook as it is, and in the formats that are made from it."""

import threading
from collections.abc import Collection
from pathlib import Path

import nbformat

from clusterreport.catalog.lazy import resolve
from clusterreport.catalog.writers import writers_for
from clusterreport.writers.html import to_page

_ONE_AT_A_TIME = threading.Lock()  # Dask runs tasks in threads, and the PDF engine shares its font cache


def render(
    notebook: nbformat.NotebookNode, title: str, formats: Collection[str], path: Path
) -> tuple[list[Path], list[str]]:
    """Write `path`, and the same name with each format's suffix. Returns the files, and warnings."""
    nbformat.write(notebook, path)
    files, warnings = [path], []
    with _ONE_AT_A_TIME:
        page = to_page(notebook, title)
        for writer in writers_for(formats, "notebook"):
            files.append(path.with_suffix(Path(writer.file).suffix))
            warnings += resolve(writer.function)(page, files[-1])
    return files, warnings
