"""The learned part of the selector: one small network, kept as plain numbers."""

import json
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

WEIGHTS = Path(__file__).with_name("network.json")
EMBEDDING_WEIGHTS = WEIGHTS.with_name("embedding_network.json")  # for texts and their like
MOST_DEVIATIONS = 4  # beyond which an input counts no further, since training saw little there


@dataclass(frozen=True, eq=False)
class Network:
    """A linear term plus one layer of rectified units. `training/train.py` fits it."""

    inputs: np.ndarray  # their names
    centres: np.ndarray
    spreads: np.ndarray
    direct: np.ndarray
    hidden: np.ndarray  # inputs x units
    biases: np.ndarray
    outputs: np.ndarray

    def log_odds(self, inputs: pd.DataFrame) -> np.ndarray:
        """That each clustering is the one nearest to the real groups, up to a constant."""
        values = (inputs[self.inputs].to_numpy() - self.centres) / self.spreads
        values = values.clip(-MOST_DEVIATIONS, MOST_DEVIATIONS)
        return values @ self.direct + np.maximum(values @ self.hidden + self.biases, 0) @ self.outputs

    def save(self, path: Path) -> None:
        numbers = {each.name: getattr(self, each.name) for each in fields(self) if each.name != "inputs"}
        stored = {name: values.astype(float).round(4).tolist() for name, values in numbers.items()}
        text = json.dumps({"inputs": self.inputs.tolist(), **stored}, separators=(",", ":"))
        path.write_text(text.replace("],", "],\n") + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> "Network":
        return cls(**{name: np.array(values) for name, values in json.loads(path.read_bytes()).items()})


@cache
def trained_network(weights: Path = WEIGHTS) -> Network:
    return Network.load(weights)
