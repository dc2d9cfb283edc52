"""What every method is given, and what it returns."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from clusterreport.geometry.space import Space
from clusterreport.methods.rules import NearestRow, Rule


@dataclass(frozen=True)
class Task:
    """Cluster `space` into each number of clusters in `ks`, which rise."""

    method: str
    space: Space
    ks: list[int]
    seed: int
    target: pd.Series | None = None
    # In a refit, the settings of the original fit: they are kept, and diagnostics are skipped.
    like: dict[str, Any] | None = None


@dataclass
class Fit:
    """`labels` are codes from 0, with -1 for noise; `rule` gives the same codes to new rows."""

    labels: np.ndarray
    rule: Rule = field(default_factory=NearestRow)
    details: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)  # what the method chose
