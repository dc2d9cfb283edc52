"""Ctrl-C and requests to terminate: clean up after them, and hold them back during a swap of files."""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

_ENDINGS = [signal.Signals[name] for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def interruptible() -> Iterator[None]:
    """Treat a signal that would end the process on the spot as Ctrl-C, so that clean-up code runs."""
    unhandled = [number for number in _ENDINGS if signal.getsignal(number) == signal.SIG_DFL]
    with _handled(unhandled, signal.default_int_handler):
        yield


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Deliver signals only after the block."""
    received: list[int] = []
    try:
        with _handled([signal.SIGINT, *_ENDINGS], lambda number, _: received.append(number)):
            yield
    finally:
        if received:
            signal.raise_signal(received[0])


@contextmanager
def _handled(numbers: Iterable[int], handler: Callable[[int, Any], Any]) -> Iterator[None]:
    is_main = threading.current_thread() is threading.main_thread()  # no other thread receives signals
    restorable = [number for number in numbers if is_main and signal.getsignal(number) is not None]
    previous = {number: signal.signal(number, handler) for number in restorable}
    try:
        yield
    finally:
        for number, former in previous.items():
            signal.signal(number, former)
