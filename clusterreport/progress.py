"""Announce the stage of the work, and how far a long one is, to whoever listens."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from threading import Lock

LOGGER = logging.getLogger("clusterreport.progress")


def stage(name: str) -> None:
    """Say what is being done now, for example "Fitting k-means"."""
    LOGGER.info("%s", name)


@dataclass
class _Meter:
    display: Callable[[str], None]
    interval: float
    subject: str = "Preparing"
    activity: str = ""
    total: int = 0
    done: int = 0
    shown_at: float = field(default_factory=time.monotonic)
    lock: Lock = field(default_factory=Lock)


_meter: ContextVar[_Meter | None] = ContextVar("meter", default=None)


@contextmanager
def metering(display: Callable[[str], None], interval: float) -> Iterator[None]:
    """Pass a line on how far the work is to `display`, at most once in `interval` seconds."""
    token = _meter.set(_Meter(display, interval))
    try:
        yield
    finally:
        _meter.reset(token)


def turn_to(subject: str) -> None:
    """Say what the coming passes are for."""
    if meter := _meter.get():
        meter.subject = subject


def begin_pass(activity: str, total: int) -> None:
    """Start a pass whose calls of `advance` will add up to `total`."""
    if meter := _meter.get():
        meter.activity, meter.total, meter.done = activity, total, 0


def advance(amount: int) -> None:
    """Count work of the current pass as done. Any thread may call this."""
    if meter := _meter.get():
        with meter.lock:
            meter.done += amount
            if time.monotonic() - meter.shown_at >= meter.interval:
                meter.shown_at = time.monotonic()
                meter.display(f"{meter.subject}: {meter.activity}, {meter.done / max(1, meter.total):.0%}")
