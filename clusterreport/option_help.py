"""The options in words, for --help, the commented config, the manual and Python's help."""

import inspect
import textwrap
from collections.abc import Callable, Iterable
from typing import TypeVar

from clusterreport.catalog.aims import AIMS
from clusterreport.catalog.methods import DEFAULT_SEARCH, METHODS
from clusterreport.catalog.metrics import METRICS
from clusterreport.options import Options

Function = TypeVar("Function", bound=Callable)
_CATALOGS: dict[str, Iterable[str]] = {"methods": [DEFAULT_SEARCH, *METHODS], "aim": AIMS, "metric": METRICS}
_WIDTH = 100


def describe(name: str) -> str:
    """An option's description with its choices."""
    choices = f" Choices: {', '.join(_CATALOGS[name])}." if name in _CATALOGS else ""
    return f"{Options.model_fields[name].description}{choices}"


def default_text(name: str) -> str:
    """An option's default as one would type it; empty if it has none to show."""
    default = Options.model_fields[name].default
    if isinstance(default, list | dict):
        return ",".join(default)
    return "" if default is None or default is False else str(default)


def lists_options(names: Iterable[str]) -> Callable[[Function], Function]:
    """Add these options to a function's docstring, before what it returns."""
    lines = ["Other Parameters", "----------------"]
    for name in names:
        default = f"default {text}" if (text := default_text(name)) else "optional"
        lines.append(f"{name} : {default}")
        lines += textwrap.wrap(describe(name), _WIDTH, initial_indent="    ", subsequent_indent="    ")

    def decorate(function: Function) -> Function:
        text = inspect.getdoc(function) or ""
        function.__doc__ = text.replace("Returns\n---", "\n".join([*lines, "", "Returns", "---"]), 1)
        return function

    return decorate
