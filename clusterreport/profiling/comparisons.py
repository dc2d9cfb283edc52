"""Candidates against each other and against known classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clusterreport.catalog.indexes import CLASSIC, INDEXES, PROFILE, index_of
from clusterreport.catalog.lazy import resolve
from clusterreport.catalog.methods import method_of
from clusterreport.disclosure.control import Disclosure
from clusterreport.disclosure.counts import Tally
from clusterreport.indexes.external import class_scores, contingency
from clusterreport.methods.pool import Pool
from clusterreport.values.labeling import Labeling

_FEWEST_TO_CORRELATE = 6
_DIAGNOSTICS = ["gap_statistic", "bic", "icl", "pseudo_t2"]


@dataclass(frozen=True)
class ConfusionMatrix:
    """Clusters by known classes. Each cluster counts as its most frequent class."""

    classes: tuple[str, ...]
    tally: Tally
    precision: np.ndarray
    recall: np.ndarray
    unknown: int  # rows without a class
    noise: int  # rows with a class, but in no cluster


def confusion_matrix(codes: np.ndarray, truth: Labeling, disclosure: Disclosure) -> ConfusionMatrix | None:
    """None if no clustered row has a class."""
    counts, known = contingency(codes, truth.codes), truth.codes >= 0
    if not counts.any():
        return None
    counted = disclosure.tally(counts)
    precision, recall = class_scores(counted.rows[:-1])
    unknown, noise = int((~known).sum()), int((codes[known] < 0).sum())
    return ConfusionMatrix(disclosure.rare_unnamed(truth).names, counted, precision, recall, unknown, noise)


def best_candidates(scores: pd.DataFrame, column: str) -> list[str]:
    """Who is best by one index. Nobody, if the index cannot compare their different k (Abbey's Table 2)."""
    index = index_of(column)
    values = scores[column].to_numpy(dtype=float)
    known = ~np.isnan(values)
    if len(set(values[known])) < 2 or (not index.across_k and len(set(scores["k"].to_numpy()[known])) > 1):
        return []
    best = np.nanmax(values) if index.higher_is_better else np.nanmin(values)
    return [scores.index[place] for place in np.flatnonzero(values == best)]


def aspects_with_ari(scores: pd.DataFrame) -> pd.Series:
    """Each internal index's rank correlation with ARI over the candidates, taking good values as high."""
    keys = [key for key in PROFILE + CLASSIC if INDEXES[key].across_k and scores[key].notna().all()]
    table = scores[[*keys, "ari"]].dropna()
    if len(table) < _FEWEST_TO_CORRELATE:
        return pd.Series(dtype=float)
    signs = [1 if INDEXES[key].higher_is_better else -1 for key in keys]
    return (table.rank().corr()["ari"][keys] * signs).dropna().sort_values(ascending=False, kind="stable")


def over_k(pool: Pool, scores: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """For each internal index and diagnostic, a table of k by method. "candidate" names the candidates.

    Each method and k has its first in `scores`, of any view. The curves are those of the prepared columns,
    and the mixtures' start at one cluster.
    """
    if not pool.fits:
        return {}
    fits = pd.DataFrame([fit._asdict() | _criteria(fit.details) for fit in pool.fits])
    for method, rows in fits[fits["is_prepared"]].groupby("method"):
        if path := method_of(str(method)).diagnostics:
            for key, values in resolve(path)(pool, method, rows["k"].tolist()).items():
                fits.loc[rows.index, key] = values
    fits = fits.join(scores[["overall", *CLASSIC]], on="candidate").replace([np.inf, -np.inf], np.nan)
    fits = fits.iloc[np.argsort(scores.index.get_indexer(fits["candidate"]), kind="stable")]
    one_cloud = [
        {"method": fit.method, "k": 1} | _criteria(fit.details["one_cloud"])
        for fit in pool.fits
        if "one_cloud" in fit.details
    ]
    curves = pd.concat([fits[fits["is_prepared"]], pd.DataFrame(one_cloud)])
    methods = list(dict.fromkeys(fit.method for fit in pool.fits))

    def by_k(rows: pd.DataFrame, key: str) -> pd.DataFrame:
        table = rows.drop_duplicates(["method", "k"]).pivot(index="k", columns="method", values=key)
        return table.reindex(columns=methods).dropna(axis=1, how="all").dropna(how="all")

    tables = {key: by_k(fits, key) for key in ("candidate", "overall")}
    return tables | {key: by_k(curves, key) for key in [*CLASSIC, *_DIAGNOSTICS]}


def series_of(pool: Pool, method: str) -> dict[int, str]:
    """A method's candidates on the prepared columns, by k."""
    return {fit.k: fit.candidate for fit in reversed(pool.fits) if fit.method == method and fit.is_prepared}


def _criteria(details: dict[str, Any]) -> dict[str, float]:
    return {key: details.get(key, np.nan) for key in _DIAGNOSTICS}


def around(ks: Sequence[int], centre: int, most: int) -> list[int]:
    """At most `most` consecutive members of `ks`, with `centre` as near their middle as may be."""
    start = min(max(int(np.searchsorted(ks, centre)) - most // 2, 0), max(len(ks) - most, 0))
    return list(ks[start : start + most])
