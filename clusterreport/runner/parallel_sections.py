"""Make the report's last sections in a fork of the kernel, while the kernel makes the first.

Drawing holds the interpreter's lock, so a thread would not help. Each section is made by whichever process
claims it first. If the fork fails at one, warns or hangs, the kernel runs those cells after all.
"""

import ast
import io
import json
import multiprocessing
import signal
import sys
import time
import warnings
from contextlib import redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell

from clusterreport.geometry.threads import available_jobs
from clusterreport.runner.hidden_cells import STAGE_MARK, WARNING_MARK

_MOST_SECONDS = 600


@dataclass
class _Output:
    bundle: list[dict]

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict, ...]:
        return tuple(self.bundle)


class ParallelSections:
    """`sections` holds the code of each section's cells. No cell may rely on another section's."""

    def __init__(self, sections: list[list[str]], folder: str, jobs: int | None) -> None:
        self._sections, self._folder, self._shell = sections, Path(folder), InteractiveShell.instance()
        self._unclaimed = {cells[0]: number for number, cells in enumerate(sections)}
        self.outputs: dict[str, _Output] = {}
        self._fork, self._start = None, time.monotonic()
        # Elsewhere a fork is unsafe or missing, and a new process would first have to load the libraries.
        if sys.platform == "linux" and (jobs or available_jobs()) > 1:
            # A fork can hang on a lock that another thread held, as Python warns. That is allowed for below.
            with suppress(OSError), warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                fork = multiprocessing.get_context("fork").Process(target=self._make_from_the_end)
                fork.start()
                self._fork = fork
        self._shell.input_transformers_cleanup.append(self._code_to_run)

    def close(self) -> None:
        self._shell.input_transformers_cleanup.remove(self._code_to_run)
        self._end_fork(0)

    def _end_fork(self, patience: float) -> None:
        if self._fork:
            self._fork.join(patience)
            self._fork.kill()
            self._fork.join()

    def _code_to_run(self, lines: list[str]) -> list[str]:
        """IPython asks this about each cell."""
        code = "".join(lines).strip()
        number = self._unclaimed.pop(code, None)
        if self._fork and number is not None and not self._claim(number):
            # It has at most one section left. Should it hang, the wait no more than doubles the time so far.
            self._end_fork(time.monotonic() - self._start)
            with suppress(OSError, ValueError):
                made = json.loads(self._file(number).read_bytes())
                self.outputs = dict(zip(self._sections[number], map(_Output, made), strict=True))
        return [f"_sections.outputs[{code!r}]\n"] if code in self.outputs else lines

    def _make_from_the_end(self) -> None:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(_MOST_SECONDS)  # in case its kernel is killed while it hangs
        said = io.StringIO()
        with redirect_stdout(said), redirect_stderr(said), suppress(Exception):
            for number, cells in reversed(list(enumerate(self._sections))):
                if not self._claim(number):
                    return
                made = list(map(self._output_of, cells))
                if STAGE_MARK + WARNING_MARK in said.getvalue():
                    return
                self._file(number).write_text(json.dumps(made), encoding="utf-8")

    def _output_of(self, code: str) -> tuple[dict, dict]:
        *statements, last = map(ast.unparse, ast.parse(code).body)
        exec("\n".join(statements), self._shell.user_ns)
        return eval(last, self._shell.user_ns)._repr_mimebundle_()

    def _claim(self, number: int) -> bool:
        try:
            self._file(number).touch(exist_ok=False)
        except FileExistsError:
            return False
        return True

    def _file(self, number: int) -> Path:
        return self._folder / f"section-{number}.json"
