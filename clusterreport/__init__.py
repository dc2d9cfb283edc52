"""Does a table have clusters, which clustering suits the aim, and what are the clusters?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from clusterreport.errors import InputError
from clusterreport.version import __version__ as __version__

if TYPE_CHECKING:
    from clusterreport.clustering import Clustering
    from clusterreport.indexes.score import score
    from clusterreport.runner.report import report
    from clusterreport.study import Study, analyze

__all__ = ["Clustering", "InputError", "Study", "analyze", "report", "score"]

# Imported on first use, so that the command line starts without the numerical libraries.
_HOMES = {
    "score": "indexes.score",
    "analyze": "study",
    "Study": "study",
    "Clustering": "clustering",
    "report": "runner.report",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'clusterreport' has no attribute {name!r}")
    return getattr(import_module(f"clusterreport.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
