"""Every candidate's overall score under an aim."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from clusterreport.catalog.aims import Aim
from clusterreport.methods.pool import Candidate
from clusterreport.methods.slices import per_slice
from clusterreport.selection import policy
from clusterreport.selection.eligibility import Fault, noise_fault, size_fault
from clusterreport.selection.evidence import Evidence
from clusterreport.selection.stakes import explained_stakes
from clusterreport.selection.weighted_mean import usable_weights

# A weighted mean of indexes; the expected ARI; the variance for each slice, where there are no groups;
# the gain in BIC over one cloud; or the score of a segmentation.
Basis = Literal["weights", "expected_ari", "slices", "bic", "segments"]
_BEHIND = 0.999


@dataclass(frozen=True, eq=False)
class AimScores:
    basis: Basis
    overall: pd.Series
    weights: pd.Series = field(default_factory=lambda: pd.Series(dtype=float))
    faults: dict[str, Fault] = field(default_factory=dict)  # that count under this aim alone
    stakes: list[str] = field(default_factory=list)  # what else segments should differ in


def aim_scores(evidence: Evidence, aim: Aim, eligible: list[str]) -> AimScores:
    if aim.follows == "expected_ari":
        return natural_scores(evidence, eligible, has_groups=evidence.structure.level != "none")
    if aim.follows == "segments":
        return _of_segments(evidence, eligible)
    # BIC rewards a Gaussian for holding one category, even one that is unrelated to any group.
    has_categories = not evidence.pool.view.preparation.is_numeric.all()
    if aim.follows == "bic" and not has_categories:
        gains = _bic_gains(evidence)
        if gains[eligible].notna().any():
            fault = Fault("no_mixture", "no Gaussian mixture found it")
            return AimScores("bic", gains, faults=dict.fromkeys(gains.index[gains.isna()], fault))
    values = evidence.values(aim)
    weights = usable_weights(aim, values, eligible)
    return AimScores("weights", values[weights.index] @ weights, weights)


def natural_scores(evidence: Evidence, eligible: list[str], *, has_groups: bool) -> AimScores:
    if evidence.expected_ari and has_groups:
        return AimScores("expected_ari", evidence.expected_ari.scores)
    return AimScores("slices", _of_slices(evidence, eligible))


def _of_slices(evidence: Evidence, eligible: list[str]) -> pd.Series:
    """The explained variance for each slice, since nothing is gained by cutting one cloud into many."""
    pool = evidence.pool
    fixed = {fit.candidate: fit.details["slice_score"] for fit in pool.fits if "slice_score" in fit.details}
    # k-means explains the most variance, so another fit could only pass it by the luck of the sample.
    ceilings = {pool.candidates[name].k: _BEHIND * score for name, score in fixed.items() if name in eligible}

    def score(candidate: Candidate) -> float:
        ceiling = (
            ceilings.get(candidate.k, min(ceilings.values(), default=1)) if candidate.kind == "fitted" else 1
        )
        return min(per_slice(pool.space, candidate.labels), ceiling)

    return pd.Series({name: fixed.get(name) or score(each) for name, each in pool.candidates.items()})


def _bic_gains(evidence: Evidence) -> pd.Series:
    gains = {name: each["one_cloud"]["bic"] - each["bic"] for name, each in evidence.pool.mixtures.items()}
    return pd.Series(gains, dtype=float).reindex(list(evidence.pool.candidates))


def _of_segments(evidence: Evidence, eligible: list[str]) -> AimScores:
    """The mean of the expected ARI, of how widely the segments differ, and of how far in any stakes."""
    candidates, explained = evidence.pool.candidates, evidence.explained
    faults = {name: fault for name in eligible if (fault := unfit_for_segments(evidence, name))}
    if len(faults) == len(eligible):  # the next best has the right number, if any has
        faults = {name: fault for name, fault in faults.items() if fault.kind == "segment_count"}
        faults = faults if len(faults) < len(eligible) else {}
    contenders = [name for name in eligible if name not in faults] or list(candidates)
    ks = pd.Series({name: max(2, candidate.k) for name, candidate in candidates.items()})

    def against_best(differences: pd.Series) -> pd.Series:
        """Slicing one cloud into k explains about log k of it, so this favours no number of segments."""
        differences = differences / np.sqrt(np.log(ks))
        return (differences / (differences[contenders].max() or 1)).clip(upper=1)

    weights = {each.name: each.weight for each in evidence.pool.view.preparation.encoders}
    counts = np.array([weights.get(column, 1) for column in explained])
    parts = [against_best((np.sqrt(explained) * counts).mean(axis=1))]
    if stakes := explained_stakes(evidence, contenders):
        parts.append(pd.DataFrame(stakes).pow(0.5).apply(against_best).mean(axis=1))
    if evidence.expected_ari is not None:
        parts.append(evidence.expected_ari.scores)
    overall = pd.concat(parts, axis=1).mean(axis=1, skipna=False)
    return AimScores("segments", overall, faults=faults, stakes=list(stakes))


def unfit_for_segments(evidence: Evidence, name: str) -> Fault | None:
    candidate, options = evidence.pool.candidates[name], evidence.options
    sizes, n = candidate.estimated_sizes, len(evidence.pool.data.rows)
    if options.k is None and candidate.k not in policy.SEGMENTS:
        return Fault(
            "segment_count", f"it does not have {policy.SEGMENTS[0]} to {policy.SEGMENTS[-1]} segments"
        )
    if options.min_size is None and sizes.min() < policy.SMALLEST_SEGMENT * n:
        return size_fault(sizes.min(), np.ceil(policy.SMALLEST_SEGMENT * n))
    if (noise := 1 - sizes.sum() / n) > policy.MOST_UNSEGMENTED:
        return noise_fault(noise)
    shares = evidence.explained.loc[name].sort_values(ascending=False)
    rests_on_one_column = len(shares) > 1 and shares.iloc[0] >= policy.RESTATES * shares.sum()
    if rests_on_one_column or evidence.restates_categories(name):
        return Fault("restates", "it only restates one column")
    return None
