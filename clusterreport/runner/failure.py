"""Runs that fail for another reason than bad input."""

import errno
import tempfile
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from clusterreport.bundle.folder import free_name
from clusterreport.errors import InputError


class RunFailed(RuntimeError):
    """The message says what happened, and needs no traceback."""


class NotebookFailed(RunFailed):
    """Its arguments are the message and the text of the notebook as far as it ran."""

    def __str__(self) -> str:
        return self.args[0]  # Dask truncates the arguments of an exception with a long text


def explain(error: Exception) -> str:
    """The message of a failure that is foreseen, and else the traceback as well."""
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return "The disk is full. Free some space there or in the temporary folder, and run again."
    if isinstance(error, InputError | RunFailed | OSError):
        return str(error)
    return f"{type(error).__name__}: {error}\n{''.join(traceback.format_exception(error))}".rstrip()


@contextmanager
def keeping_failed_notebook(folder: Path) -> Iterator[None]:
    """Save a notebook that fails beside `folder`, not in it: it holds paths and is not for passing on."""
    try:
        yield
    except NotebookFailed as failure:
        message, text = failure.args
        folder = folder.resolve() if folder.name in ("", "..") else folder
        for home in (folder.parent, Path(tempfile.gettempdir())):
            path = free_name(home / f"{folder.name}.ipynb", "failed")
            if _saved(text, path):
                raise RunFailed(f"{message}\nThe notebook is kept at {path}") from None
        raise RunFailed(f"{message}\nThere was no room to keep the notebook.") from None


def _saved(text: str, path: Path) -> bool:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600, exist_ok=False)
    except OSError:
        return False
    try:
        path.write_text(text, encoding="utf-8")
    except OSError:
        path.unlink()
    return path.exists()
