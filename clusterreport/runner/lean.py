"""Load the report's libraries without scikit-learn and scipy.stats, which are slow to load and seldom needed.

Import this only in a kernel that runs none of the user's cells: seaborn loses its cumulative densities,
and kmedoids the base class of its estimator.
"""

import os
import sys
from importlib import import_module


def _load_without(optional: str, library: str) -> None:
    """`optional` can still be imported later."""
    sys.modules[optional] = None  # type: ignore[assignment]
    try:
        import_module(library)
    finally:
        del sys.modules[optional]


os.environ["OMP_NUM_THREADS"] = "1"  # so scikit-learn has one thread whenever it is loaded
_load_without("sklearn", "kmedoids")
_load_without("scipy.stats", "seaborn")
