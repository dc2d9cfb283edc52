"""What the cells of a notebook display: sentences, tables and figures."""

from importlib import import_module
from typing import Any

# Imported on first use, so that laying out a finished notebook needs no numerical library.
_HOMES = {
    "stylesheet": "blocks",
    "the_verdict": "verdict",
    "the_clusters": "clusters",
    "quality_profiles": "quality",
    "how_many_clusters": "how_many",
    "the_pictures": "pictures",
    "the_agreement": "agreement",
    "the_prediction": "prediction",
    "data_and_method": "method",
    "the_appendix": "appendix",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
