"""Catalog entries name their functions, so that listing them imports nothing numerical."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def resolve(path: str) -> Callable[..., Any]:
    """The function at "module:name", where the module is relative to the package."""
    module, name = path.split(":")
    return getattr(import_module(f"clusterreport.{module}"), name)
