"""A table as it was read, before any column has a role."""

import hashlib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from clusterreport.options import Options


@dataclass(frozen=True)
class Note:
    text: str
    flag: str | None = None


@dataclass
class Table:
    frame: pd.DataFrame
    name: str | None = None
    sha256: str = ""
    notes: list[Note] = field(default_factory=list)
    decimal: str = "."
    value_labels: dict[str, dict[str, str]] = field(default_factory=dict)

    def place(self, row: int) -> str:
        return f"row {row + 1:,}"

    def take(self, rows: np.ndarray) -> "Table":
        return replace(self, frame=self.frame.iloc[rows].reset_index(drop=True))


def read_table(source: Any, options: Options) -> Table:
    if isinstance(source, pd.DataFrame | np.ndarray):
        frame = pd.DataFrame(source).rename(columns=str).reset_index(drop=True)
        return Table(frame, None, hashlib.sha256(pd.util.hash_pandas_object(frame).to_numpy()).hexdigest())
    path = Path(source)
    frame = (
        pd.read_parquet(path) if path.suffix == ".parquet" else pd.read_csv(path, sep=None, engine="python")
    )
    return Table(
        frame.rename(columns={"Unnamed: 0": "row name"}),
        path.name,
        hashlib.sha256(path.read_bytes()).hexdigest(),
    )
