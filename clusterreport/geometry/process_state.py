"""Settings of the whole process, which calls in several threads may need at the same time."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from threading import Lock


class SharedSetting:
    """The first to enter makes the setting, and the last to leave undoes it.

    If each saved and restored it, two calls that overlap would leave it as the first had set it.
    """

    def __init__(self, setting: Callable[[], AbstractContextManager]):
        self._setting, self._undo, self._lock, self.users = setting, ExitStack(), Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self.users:
                self._undo.enter_context(self._setting())
            self.users += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self.users -= 1
            if not self.users:
                self._undo.close()


@SharedSetting
@contextmanager
def quiet_libraries() -> Iterator[None]:
    """One setting holds all our filters, since Python saves and restores them as a whole."""
    from sklearn.exceptions import ConvergenceWarning

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # a poor fit shows in its scores
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield
