"""What the cells of a notebook display: sentences, tables and figures."""

from importlib import import_module
from typing import Any

# Imported on first use, so that laying out a finished notebook needs no numerical library.
_HOMES = {
    "stylesheet": "exhibits.section",
    "the_verdict": "sections.verdict.section",
    "the_clusters": "sections.clusters.section",
    "quality_profiles": "sections.quality",
    "how_many_clusters": "sections.how_many.section",
    "the_pictures": "sections.pictures.section",
    "the_agreement": "sections.agreement",
    "the_prediction": "sections.prediction",
    "data_and_method": "sections.method.section",
    "the_appendix": "sections.appendix",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"clusterreport.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
