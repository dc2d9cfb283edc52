"""Text and progress in the terminal. Results go to stdout, and everything else to stderr."""

import logging
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from io import TextIOWrapper
from typing import TextIO

from clusterreport.progress import LOGGER, metering

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# Input is still checked in these stages. A log omits them, so that a refusal is its only line.
_CHECKING = ("Starting", "Reading the data", "Preparing the columns")
_SECONDS_BETWEEN_UPDATES = 0.2
_SECONDS_BETWEEN_LINES = 10


def printable(text: str) -> str:
    """Spell out control characters, with which a column's name could steer the terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def show(text: str = "") -> None:
    _write(text, sys.stdout)


def tell(text: str) -> None:
    _write(text, sys.stderr)


def use_utf8_stdout() -> None:
    """For text that a program will read. On Windows, redirected text would be in a local code page."""
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")


@contextmanager
def progress() -> Iterator[None]:
    """Show each stage beside a spinner, or on a line of its own when stderr is not a terminal."""
    with ExitStack() as stack:
        handler = _StageHandler(_spinner(stack) if sys.stderr.isatty() else _log)
        LOGGER.addHandler(handler)
        stack.callback(LOGGER.removeHandler, handler)
        stack.callback(LOGGER.setLevel, LOGGER.level)
        LOGGER.setLevel(logging.INFO)
        yield


@contextmanager
def percentages() -> Iterator[None]:
    """Show how far each long pass is: beside a spinner, or now and then on a line of its own."""
    with ExitStack() as stack:
        if sys.stderr.isatty():
            stack.enter_context(metering(_spinner(stack), _SECONDS_BETWEEN_UPDATES))
        else:
            stack.enter_context(metering(tell, _SECONDS_BETWEEN_LINES))
        yield


class _StageHandler(logging.Handler):
    def __init__(self, display: Callable[[str], None]) -> None:
        super().__init__()
        self._display = display

    def emit(self, record: logging.LogRecord) -> None:
        self._display(record.getMessage())


def _log(stage: str) -> None:
    if stage not in _CHECKING:
        tell(stage)


def _spinner(stack: ExitStack) -> Callable[[str], None]:
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    console = Console(stderr=True, emoji=False, highlight=False)
    display = stack.enter_context(
        Progress(*columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty())
    )
    task = display.add_task("", total=None)
    return lambda text: display.update(task, description=printable(text), refresh=True)


def _write(text: str, stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"
    print(printable(text).encode(encoding, "backslashreplace").decode(encoding), file=stream)
