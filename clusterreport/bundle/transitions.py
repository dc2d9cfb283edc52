"""Where the IDs of labels.csv are now. They are kept as hashes, so that millions need little memory."""

from pathlib import Path

import numpy as np
import pandas as pd

from clusterreport.bundle.tables import read_csv_in_parts
from clusterreport.methods.model import Model
from clusterreport.values.labeling import NOISE


class Transitions:
    """Of an ID that labels.csv has several times, the last row counts."""

    def __init__(self, labels: Path, model: Model) -> None:
        self._model, hashes, codes = model, [], []
        for part in read_csv_in_parts(labels):
            known = part[(part.iloc[:, 0] != "") & (part["cluster"] != "")]
            hashes.append(_hashed(known.iloc[:, 0]))
            codes.append(model.codes_of(known["cluster"]).astype(np.int16))
        self._hashes = np.concatenate(hashes)
        del hashes
        order = np.argsort(self._hashes, kind="stable")
        self._hashes, self._codes = self._hashes[order], np.concatenate(codes)[order]
        self._counts = np.zeros((len(model.cluster_names) + 1,) * 2, dtype=int)  # noise is last

    def add(self, ids: pd.Series, assigned: pd.DataFrame) -> None:
        known = (ids.notna() & assigned["far"].notna()).to_numpy()
        if not len(self._hashes):
            return
        hashes = _hashed(ids[known].astype("str"))
        places = self._hashes.searchsorted(hashes, "right") - 1
        recurs = self._hashes[places] == hashes
        now = self._model.codes_of(assigned["cluster"][known])
        np.add.at(self._counts, (self._codes[places[recurs]], now[recurs]), 1)

    @property
    def table(self) -> dict[str, dict[str, int]]:
        """By the earlier cluster and then the present one, without empty cells."""
        names = [*self._model.cluster_names, str(NOISE)]
        return {
            names[then]: {names[now]: int(counts[now]) for now in np.flatnonzero(counts)}
            for then, counts in enumerate(self._counts)
            if counts.any()
        }


def _hashed(ids: pd.Series) -> np.ndarray:
    return pd.util.hash_array(ids.to_numpy(object), categorize=False)
