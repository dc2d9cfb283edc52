"""All that a study knows of the wave that it follows. Its bundle keeps this, and so needs no other."""

import base64
import zlib
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from clusterreport.disclosure.control import Disclosure
from clusterreport.methods.pool import Candidate
from clusterreport.values.labeling import label_values
from clusterreport.waves.lineage import Lineage, Placed
from clusterreport.waves.summary import ABSENT, Wave

_BY_ROW = ("codes", "distances", "previous")


@dataclass(frozen=True, eq=False)
class Earlier:
    """The arrays have an entry for each row of the present data. No earlier row or ID is in it."""

    wave: Wave
    data_sha256: str | None  # of the present data; None vouches for it
    codes: np.ndarray  # by the earlier rule; ABSENT for a row with too few values for it
    distances: np.ndarray  # from that cluster: INSIDE, OUTSIDE or FAR
    previous: np.ndarray | None  # the earlier cluster of the row's ID, or ABSENT; None if no ID recurs
    left: list[int]  # IDs that do not recur, by earlier cluster and then the noise
    rule_error: float | None  # the share of its own rows that the rule misplaces; None if `codes` go by IDs
    checksum: str | None  # of its clusters
    edits: list[dict[str, Any]]  # that made them
    is_same_data: bool
    notes: list[str]

    @property
    def k(self) -> int:
        return len(self.wave.clusters)

    def lineage(self, candidate: Candidate) -> Lineage:
        view = candidate.view
        rows, sizes = view.data.rows[view.sample], np.array(self.wave.sizes.rows)
        weights = np.ones(len(rows)) if view.sampling_weights is None else view.sampling_weights
        placed = Placed(
            self.codes[rows],
            self.distances[rows],
            weights * (self.codes[rows] != ABSENT),
            sizes[:-1] / sizes.sum(),
        )
        return Lineage(placed, candidate.labels, candidate.k)

    def labels(self, index: pd.Index) -> pd.Series | None:
        if self.previous is None:
            return None
        rows, names = np.flatnonzero(self.previous != ABSENT), tuple(each.name for each in self.wave.clusters)
        return pd.Series(label_values(self.previous[rows], names, rows, len(index)), index, name="earlier")

    def public(self, disclosure: Disclosure) -> "Earlier":
        """The earlier bundle may have been made with a lower floor."""
        return replace(self, wave=self.wave.public(disclosure))

    def to_dict(self) -> dict[str, Any]:
        packed = {name: _packed(array) for name in _BY_ROW if (array := getattr(self, name)) is not None}
        return vars(self) | packed | {"wave": self.wave.model_dump()}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Earlier":
        arrays: dict[str, Any] = {
            name: _unpacked(stored[name]) for name in _BY_ROW if stored[name] is not None
        }
        return cls(**{**stored, **arrays, "wave": Wave.model_validate(stored["wave"])})


def _packed(codes: np.ndarray) -> str:
    return base64.b64encode(zlib.compress(codes.astype("<i2").tobytes(), 1)).decode()


def _unpacked(text: str) -> np.ndarray:
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), "<i2")
