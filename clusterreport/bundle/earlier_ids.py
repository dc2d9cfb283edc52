"""The clusters that IDs have in a labels.csv. As hashes, millions of them need little memory."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from clusterreport.bundle.manifest import LABELS, Manifest
from clusterreport.bundle.tables import read_csv_in_parts
from clusterreport.values.names import find, suggests
from clusterreport.values.variables import TEXT
from clusterreport.waves.summary import ABSENT, slots


class EarlierIds:
    """Of an ID that labels.csv has several times, the last row counts."""

    def __init__(self, bundle: Path, codes_of: Callable[[pd.Series], np.ndarray]) -> None:
        hashes, codes = [], []
        for part in read_csv_in_parts(bundle / LABELS):
            known = part[(part.iloc[:, 0] != "") & (part["cluster"] != "")]
            hashes.append(_hashed(known.iloc[:, 0]))
            codes.append(codes_of(known["cluster"]).astype(np.int16))
        self._hashes = np.concatenate(hashes)
        del hashes
        order = np.argsort(self._hashes, kind="stable")
        self._hashes, self._codes = self._hashes[order], np.concatenate(codes)[order]
        self._is_unseen = np.append(self._hashes[1:] != self._hashes[:-1], True)[: len(order)]

    def look_up(self, ids: pd.Series) -> np.ndarray:
        """Each one's earlier cluster, or ABSENT."""
        codes, rows = np.full(len(ids), ABSENT, dtype=np.int16), np.flatnonzero(ids.notna())
        if len(self._hashes):
            hashes = _hashed(ids.iloc[rows].astype(TEXT))
            places = self._hashes.searchsorted(hashes, "right") - 1
            recurs = self._hashes[places] == hashes
            codes[rows[recurs]] = self._codes[places[recurs]]
            self._is_unseen[places[recurs]] = False
        return codes

    def left(self, k: int) -> np.ndarray:
        """The IDs that were not looked up, by cluster and then the noise."""
        return np.bincount(slots(self._codes[self._is_unseen], k), minlength=k + 1)


def id_column(manifest: Manifest, frame: pd.DataFrame) -> pd.Series | None:
    """The bundle's column of IDs among new rows."""
    name = next((find(name, frame.columns) for name, role in manifest.columns.items() if role == "id"), None)
    return None if name is None else frame[name].convert_dtypes()


def identifies(ids: pd.Series | None) -> bool:
    """A row number says nothing of who it is."""
    return ids is not None and "row" not in suggests(str(ids.name))


def _hashed(ids: pd.Series) -> np.ndarray:
    return pd.util.hash_array(ids.to_numpy(object), categorize=False)
