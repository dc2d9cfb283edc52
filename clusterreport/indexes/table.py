"""Evaluate registered indexes into a table."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from clusterreport.catalog.indexes import INDEXES, Index
from clusterreport.catalog.lazy import resolve
from clusterreport.errors import Undefined
from clusterreport.geometry.graph import neighbour_graph
from clusterreport.geometry.space import Space
from clusterreport.indexes.clusterings import Clusterings, Partial
from clusterreport.indexes.external import Comparison
from clusterreport.indexes.graph import NEIGHBOURS
from clusterreport.options import Options
from clusterreport.progress import turn_to
from clusterreport.values.labeling import NOISE, present_codes

_NEED_MINIMA = {"separation", "min_separation", "density", "dunn", "dbcv"}


@dataclass
class Scores:
    """One row per clustering, and the reason for each NaN by (clustering, column)."""

    table: pd.DataFrame
    undefined: dict[tuple[str, str], str]
    batch: Clusterings | None  # those that were scored on all rows, with their intermediate results


def internal_index(c: Clusterings, key: str) -> tuple[np.ndarray, dict[int, str]]:
    """One index for each clustering, and why it is NaN for some."""
    index = INDEXES[key]
    try:
        if index.needs == "method":
            raise Undefined("it needs a method to refit")
        with np.errstate(all="ignore"):
            result = resolve(index.function)(c)
    except Undefined as reason:
        result = Partial(np.zeros(len(c.k)), {str(reason): np.ones(len(c.k), dtype=bool)})
    values, undefined = result if isinstance(result, Partial) else (result, {})
    reasons = {int(i): reason for reason, mask in reversed(undefined.items()) for i in np.flatnonzero(mask)}
    values = np.clip(values.astype(float), *index.range) + 0.0  # rounding may overshoot, or give -0
    values[list(reasons)] = np.nan
    return values, reasons


def score_clusterings(
    space: Space,
    clusterings: Mapping[str, np.ndarray],
    keys: Sequence[str],
    options: Options,
    truths: Mapping[str, np.ndarray] | None = None,
    graph: Any = None,
    largest_k: int | None = None,
) -> Scores:
    """The indexes `keys`. The first truth's get the plain keys, and the others' `key:truth`.

    `largest_k` is that of earlier clusterings, on whose scale these are to be.
    """
    names, given = np.fromiter(clusterings, object), np.array(list(clusterings.values()))
    ks = np.array([len(present_codes(codes)) for codes in given])
    internal = [key for key in keys if INDEXES[key].family != "external"]
    external: dict[str, tuple[Index, np.ndarray]] = {}
    for position, (name, classes) in enumerate((truths or {}).items()):
        suffix = f":{name}" if position else ""
        external |= {key + suffix: (INDEXES[key], classes) for key in keys if key not in internal}
    columns = {column: np.full(len(names), np.nan) for column in [*internal, *external]}
    undefined = {(name, column): "every row is noise" for name in names[ks == 0] for column in columns}

    @cache
    def graph_of_rows() -> Any:
        return neighbour_graph(space, NEIGHBOURS) if graph is None else graph

    def fill(chosen: np.ndarray, rows: np.ndarray | None, keys: list[str]) -> Clusterings:
        part, codes = (space, given[chosen]) if rows is None else (space.subset(rows), given[chosen][:, rows])
        batch = Clusterings(part, codes, options, needs_minima=bool(_NEED_MINIMA & set(keys)))
        batch.largest_k = largest_k or ks.max()
        for number, key in enumerate(keys, start=1):
            turn_to(f"Scoring {key} ({number} of {len(keys)})")
            columns[key][chosen], reasons = internal_index(batch, key)
            undefined.update({(names[chosen[i]], key): reason for i, reason in reasons.items()})
        return batch

    # Coverage and DBCV are defined on the noise itself, so they never lose it.
    on_noise = [key for key in internal if key in ("coverage", "dbcv")]
    drops = (given == NOISE).any(axis=1) & (options.noise == "drop")
    labels, batch = given.copy(), None
    if len(whole := np.flatnonzero((ks > 0) & ~drops)):
        batch = fill(whole, None, internal)
        labels[whole] = batch.labels
    for i in np.flatnonzero((ks > 0) & drops):
        fill(np.array([i]), np.flatnonzero(given[i] != NOISE), [k for k in internal if k not in on_noise])
        fill(np.array([i]), None, on_noise)

    for i in np.flatnonzero(ks > 0):
        comparisons = {id(each): Comparison(labels[i], each, space.weights) for _, each in external.values()}
        for column, (index, classes) in external.items():
            turn_to(f"Scoring {column}")
            try:
                columns[column][i] = _external_index(index, comparisons[id(classes)], graph_of_rows)
            except Undefined as reason:
                undefined[names[i], column] = str(reason)
    row_names = pd.Index(list(names), name="candidate", tupleize_cols=False)
    return Scores(pd.DataFrame({"k": ks, **columns}, row_names), undefined, batch)


def _external_index(index: Index, comparison: Comparison, graph: Callable[[], Any]) -> float:
    arguments = (comparison, graph()) if index.needs == "graph" else (comparison,)
    return min(max(index.range[0], resolve(index.function)(*arguments)), index.range[1])
