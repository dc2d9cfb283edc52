"""Hennig's benchmarking view: how each method did on one data set, and across many."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from clusterreport.bundle.manifest import Batch, MethodRecord
from clusterreport.catalog.aims import AIMS
from clusterreport.study_view import StudyView

_DIGITS = 9  # so that methods with the same partition tie


def method_records(study: StudyView) -> dict[str, MethodRecord]:
    """A record for each fitted method and each of the user's own clusterings."""
    pool, ranking = study.pool, study.ranking
    found = defaultdict(list)
    for fit in pool.fits:
        found[fit.method].append(fit.candidate)
    for name, candidate in pool.candidates.items():
        if candidate.kind == "user":
            found[name].append(name)
    same_k = study.evidence.calibration.same_k.drop(columns="parsimony")  # which is k itself
    listed = [name for names in found.values() for name in names]
    methods = pd.Index([method for method, names in found.items() for _ in names])
    aims = _numbers(ranking.eligible_by_aim.loc[listed, list(AIMS)].groupby(methods).max())
    profiles = _numbers(same_k.reindex(listed).groupby(methods).mean())
    records = {}
    for method, names in found.items():
        best = next((name for name in study.choice.eligible if name in names), None)
        records[method] = MethodRecord(
            aims=aims[method], profile=profiles[method], ari=truth_agreement(study, best)
        )
    return records


def truth_agreement(study: StudyView, name: str | None) -> float | None:
    """A candidate's ARI with the first truth, if there is one."""
    if name is None or "ari" not in study.scores or pd.isna(ari := study.scores.at[name, "ari"]):
        return None
    return round(float(ari), _DIGITS)


@dataclass(frozen=True)
class Benchmark:
    """Tables with a row for each method, the best on average first.

    Scores do not compare across data sets, so they become standings: the share of the other methods on
    the same data set that a method beats, with ties counting half.
    """

    datasets: pd.Series  # on how many the method ran
    eligible: pd.Series  # on how many it had an eligible clustering
    aims: pd.DataFrame  # mean standing under each aim; with no eligible clustering a method is last
    wins: pd.DataFrame  # the data sets on which it is first, alone or not, under each aim
    profile: pd.DataFrame  # mean standing by each profile index
    ari: pd.Series  # mean over data sets with a truth; with no eligible clustering it is 0, as for chance


def benchmark(batch: Batch) -> Benchmark | None:
    """None unless some data set compares two methods."""
    studies = [
        each.findings.methods for each in batch.datasets if each.findings and len(each.findings.methods) > 1
    ]
    if not studies:
        return None

    def stacked(part: Callable[[MethodRecord], dict]) -> pd.DataFrame:
        tables = [
            pd.DataFrame(map(part, methods.values()), index=list(methods), dtype=float) for methods in studies
        ]
        return pd.concat(dict(enumerate(tables)), names=["dataset", "method"])

    aims, profile = stacked(lambda record: record.aims), stacked(lambda record: record.profile)
    ari = stacked(lambda record: {"ari": record.ari})["ari"]
    has_truth = ari.groupby("dataset").transform("count") > 0
    best = aims.groupby("dataset").transform("max")
    standing = _standing(aims.fillna(-float("inf")).where(best.notna()))
    order = standing.mean(axis=1).sort_values(ascending=False, kind="stable").index
    return Benchmark(
        datasets=aims.groupby("method").size()[order],
        eligible=aims.notna().any(axis=1).groupby("method").sum()[order],
        aims=standing.loc[order],
        wins=(aims == best).groupby("method").sum().loc[order],
        profile=_standing(profile).loc[order, profile.groupby("dataset").nunique().max() > 1],
        ari=ari.fillna(0).where(has_truth).groupby("method").mean()[order],
    )


def _standing(values: pd.DataFrame) -> pd.DataFrame:
    within = values.groupby("dataset")
    return ((within.rank() - 1) / (within.transform("count") - 1)).groupby("method").mean()


def _numbers(table: pd.DataFrame) -> dict[str, dict[str, float]]:
    """Each row's values that are defined."""
    rows = table.astype(float).round(_DIGITS).to_dict("index")
    return {name: {key: value for key, value in row.items() if pd.notna(value)} for name, row in rows.items()}
