"""A row that was clustered keeps its cluster, even where the rule for new rows would give it another."""

import numpy as np
import pandas as pd

from clusterreport.methods.edited_rules import Edited
from clusterreport.methods.model import Model
from clusterreport.values.labeling import label_values


def may_move_training_rows(model: Model) -> bool:
    """A rule on the sampled rows may also miss the noise, and the labels of unsampled rows.

    So may the rule among a split cluster's parts, which only imitates their own.
    """
    return model.self_agreement < 1 or model.rule.needs_rows or isinstance(model.rule, Edited)


class TrainingLabels:
    """Knows rows by a hash of their features. Equal rows in different clusters are left to the rule."""

    def __init__(self, model: Model, features: np.ndarray, codes: np.ndarray) -> None:
        hashed = pd.DataFrame({"row": _hashes(features), "code": codes})
        distinct = hashed.drop_duplicates().drop_duplicates("row", keep=False)
        self._model, self._codes = model, distinct.set_index("row")["code"]

    def keep_labels(self, frame: pd.DataFrame, assigned: pd.DataFrame) -> pd.DataFrame:
        """Correct what the rule `assigned` to these rows. Its own answer then comes `second`."""
        model, n = self._model, len(frame)
        features, usable = model.preparation.transform(frame)
        known = self._codes.reindex(_hashes(features)).to_numpy()
        differs = ~np.isnan(known) & (known != model.codes_of(assigned["cluster"])[usable])
        if not differs.any():
            return assigned
        rows, codes = usable[differs], known[differs].astype(int)
        kept = model.certainty(features[differs], codes, rows, n).set_axis(assigned.index)
        kept["cluster"] = label_values(codes, model.cluster_names, rows, n)
        is_kept = np.isin(np.arange(n), rows)
        return assigned.assign(**{name: kept[name].where(is_kept, assigned[name].array) for name in kept})


def _hashes(features: np.ndarray) -> np.ndarray:
    """In single precision and without -0, so that the order of a sum does not matter."""
    return pd.util.hash_pandas_object(pd.DataFrame(features.astype(np.float32) + 0), index=False).to_numpy()
