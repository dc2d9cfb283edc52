"""From the evidence and an aim to a recommendation."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from clusterreport.catalog.aims import AIMS, Aim
from clusterreport.errors import InputError
from clusterreport.selection import policy
from clusterreport.selection.aim_scores import AimScores, Basis, aim_scores
from clusterreport.selection.eligibility import Fault
from clusterreport.selection.evidence import Evidence


@dataclass(frozen=True, eq=False)
class Choice:
    aim: Aim
    basis: Basis  # what `overall` is, which for some aims depends on the table
    overall: pd.Series  # every candidate's score: the eligible ones best first, and then the others likewise
    weights: pd.Series  # of the indexes behind a weighted mean, summing to 1; empty on any other basis
    finalists: list[str]  # the recommendation, and then the best that really differ from it
    faults: dict[str, Fault]  # of every candidate that is not eligible
    refitted: list[str]  # the candidates whose stability is reported
    stakes: list[str]  # in which segments were asked to differ, in words

    @property
    def recommended(self) -> str | None:
        return self.finalists[0] if self.finalists else None

    @property
    def eligible(self) -> list[str]:
        """Best first."""
        return [name for name in self.overall.index if name not in self.faults]

    @property
    def passed_over(self) -> dict[str, Fault]:
        """Every candidate that scores higher than the recommendation, best first, and why it is out."""
        if self.recommended is None:
            return {}
        higher = self.overall.index[self.overall > self.overall[self.recommended]]
        return {name: self.faults[name] for name in higher if name in self.faults}


def choose(evidence: Evidence, aim: Aim) -> Choice:
    """The same evidence and aim always give the same choice."""
    found = aim_scores(evidence, aim, evidence.eligible)
    if found.basis == "weights" and found.weights.empty:
        raise InputError(
            f"No index that has a weight ({', '.join(aim.weights)}) is defined for all these "
            "clusterings. Give others a weight with --weights."
        )
    faults = found.faults | evidence.eligibility.faults
    order = best_first(found.overall, [name for name in evidence.eligible if name not in faults])
    dissolved, refitted = _dissolved(evidence, aim, found, order)
    order = [name for name in order if name not in dissolved]
    finalists = _finalists(evidence, aim, found, order)
    rest = found.overall.drop(order).sort_values(ascending=False, kind="stable")
    looked_at = evidence.pool.candidates if "stability" in aim.weights else [*refitted, *finalists]
    overall = found.overall[[*order, *rest.index]]
    refitted = list(dict.fromkeys(looked_at))
    return Choice(
        aim, found.basis, overall, found.weights, finalists, faults | dissolved, refitted, found.stakes
    )


def scores_by_aim(evidence: Evidence, aim: Aim, eligible: list[str]) -> dict[str, AimScores]:
    """Under each aim of the catalog, and under this one."""
    return {key: aim_scores(evidence, each, eligible) for key, each in (AIMS | {aim.key: aim}).items()}


def winners(by_aim: dict[str, AimScores], eligible: list[str]) -> dict[str, str]:
    """The best eligible candidate under each aim, before any is passed over for dissolving."""
    ranked = {
        key: best_first(each.overall, [name for name in eligible if name not in each.faults])
        for key, each in by_aim.items()
    }
    return {key: names[0] for key, names in ranked.items() if names}


def best_first(overall: pd.Series, names: list[str]) -> list[str]:
    """Scores that differ only by rounding are tied, and keep the order of `names`."""
    return list(overall[names].round(9).sort_values(ascending=False, kind="stable").index)


def _dissolved(
    evidence: Evidence, aim: Aim, found: AimScores, order: list[str]
) -> tuple[dict[str, Fault], list[str]]:
    """The leaders that dissolve when refitted, if another holds up, and all that were refitted to see."""
    if found.basis == "weights":
        refitted = _finalists(evidence, aim, found, order)
        agreements = evidence.refit_agreements(refitted)
        unstable = agreements[agreements < policy.UNSTABLE_ARI]
        faults = {str(name): _unstable(ari) for name, ari in unstable.items()}
        return faults if len(unstable) < len(agreements) else {}, refitted
    return _before_a_stable_one(evidence, order[: policy.MOST_REFITTED] if found.basis == "segments" else [])


def _unstable(agreement: float) -> Fault:
    return Fault("unstable", f"it does not come back whole in refits (agreement {agreement:.2f})")


def _before_a_stable_one(evidence: Evidence, leaders: list[str]) -> tuple[dict[str, Fault], list[str]]:
    """Every part must come back in refits. If no leader manages that, it is enough that the whole does."""
    faults: dict[str, Fault] = {}
    for place, name in enumerate(leaders):
        # The first usually holds. The others share their subsamples, a few at a time.
        together = leaders[place : place + 4] if place % 4 == 1 else [name]
        stability = evidence.stability(together).get(name)
        weakest = 1.0 if stability is None else float(np.nanmin([stability.ari, *stability.jaccard]))
        if weakest >= policy.STABLE_ARI:
            return faults, [*faults, name]
        faults[name] = _unstable(weakest)
    holds = evidence.refit_agreements(faults) >= policy.STABLE_ARI
    first = int(holds.argmax()) if holds.any() else 0
    return dict(list(faults.items())[:first]), list(faults)


def _finalists(evidence: Evidence, aim: Aim, found: AimScores, order: list[str]) -> list[str]:
    """The best, and after it others as far as they really differ."""
    finalists = order[:1]

    def add(names: list[str], most: int = policy.MOST_FINALISTS) -> None:
        for name in names:
            is_new = (evidence.agreement(name, other) < policy.SAME_ARI for other in finalists)
            if len(finalists) < most and all(is_new):
                finalists.append(name)

    if found.basis == "expected_ari" and evidence.expected_ari and order:
        # First those that cover the doubt that is left, and then the most distinct others.
        for most in range(2, policy.MOST_FINALISTS + 1):
            gains = evidence.expected_ari.gains(finalists)
            worthwhile = [name for name in order if gains[name] >= policy.LEAST_GAIN]
            add(best_first(gains * evidence.expected_ari.distinctness**0.5, worthwhile), most)
        add(best_first(evidence.expected_ari.distinctness, order))
    elif found.basis == "weights":
        add(order, 2)
        by_aim = winners(scores_by_aim(evidence, aim, order), order)
        alternatives = {name for key, name in by_aim.items() if AIMS.get(key, aim).offers_finalist}
        add([name for name in order if name in alternatives])
    else:
        ks = pd.Series([evidence.pool.candidates[name].k for name in order], order)
        add(list(ks.drop_duplicates().index))
    add(order)
    return sorted(finalists, key=order.index)
