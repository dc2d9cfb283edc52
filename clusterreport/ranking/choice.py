"""From the evidence and an aim to a recommendation, with its reasons as data."""

from dataclasses import dataclass

import pandas as pd

from clusterreport.catalog.aims import AIMS, Aim
from clusterreport.errors import InputError
from clusterreport.ranking import policy
from clusterreport.ranking.eligibility import Fault
from clusterreport.ranking.evidence import Evidence
from clusterreport.ranking.overall import usable_weights


@dataclass(frozen=True, eq=False)
class Choice:
    aim: Aim
    overall: pd.Series  # every candidate's score: the eligible ones best first, and then the others likewise
    weights: pd.Series  # those of the aim that could be used, summing to 1
    finalists: list[str]  # the recommendation, and then the best that really differ from it
    faults: dict[str, Fault]  # of every candidate that is not eligible
    refitted: list[str]  # the candidates whose stability was looked at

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
    first = _rank(evidence, aim, evidence.eligibility.faults, [])
    # Only once: without structure, most candidates dissolve, and refitting them all would take long.
    dissolved = _dissolved(evidence, first.finalists)
    return _rank(evidence, aim, first.faults | dissolved, first.refitted) if dissolved else first


def scores_by_aim(evidence: Evidence, aim: Aim, eligible: list[str]) -> pd.DataFrame:
    """Every candidate's overall score under each aim of the catalog, and under this one."""
    aims = AIMS | {aim.key: aim}
    return pd.DataFrame({key: _weighted_mean(evidence, each, eligible)[0] for key, each in aims.items()})


def winners(by_aim: pd.DataFrame, eligible: list[str]) -> dict[str, str]:
    """The best eligible candidate under each aim."""
    return {str(key): _best_first(overall, eligible)[0] for key, overall in by_aim.items() if eligible}


def _weighted_mean(evidence: Evidence, aim: Aim, eligible: list[str]) -> tuple[pd.Series, pd.Series]:
    """Every candidate's overall score, and the weights behind it."""
    values = evidence.values(aim)
    weights = usable_weights(aim, values, eligible)
    return values[weights.index] @ weights, weights


def _best_first(overall: pd.Series, names: list[str]) -> list[str]:
    """Scores that differ only by rounding are tied, and keep the order of `names`."""
    return list(overall[names].round(12).sort_values(ascending=False, kind="stable").index)


def _rank(evidence: Evidence, aim: Aim, faults: dict[str, Fault], refitted: list[str]) -> Choice:
    names = list(evidence.pool.candidates)
    eligible = [name for name in names if name not in faults]
    overall, weights = _weighted_mean(evidence, aim, eligible)
    if weights.empty:
        raise InputError(
            f"No index that has a weight ({', '.join(aim.weights)}) is defined for all these "
            "clusterings. Give others a weight with --weights."
        )
    by_aim = winners(scores_by_aim(evidence, aim, eligible), eligible)
    alternatives = {name for key, name in by_aim.items() if AIMS.get(key, aim).offers_finalist}
    order = _best_first(overall, eligible)
    finalists = _finalists(evidence, order, alternatives)
    rest = overall.drop(eligible).sort_values(ascending=False, kind="stable")
    looked_at = names if "stability" in aim.weights else [*refitted, *finalists]
    return Choice(
        aim, overall[[*order, *rest.index]], weights, finalists, faults, list(dict.fromkeys(looked_at))
    )


def _finalists(evidence: Evidence, order: list[str], alternatives: set[str]) -> list[str]:
    """The best, the runner-up, and then the winners under other aims, as far as they really differ."""
    finalists: list[str] = []
    for names, most in [
        (order, 2),
        ([name for name in order if name in alternatives], policy.MOST_FINALISTS),
        (order, policy.MOST_FINALISTS),
    ]:
        for name in names:
            if len(finalists) < most and all(
                evidence.agreement(name, f) < policy.SAME_ARI for f in finalists
            ):
                finalists.append(name)
    return sorted(finalists, key=order.index)


def _dissolved(evidence: Evidence, finalists: list[str]) -> dict[str, Fault]:
    """Finalists that dissolve when refitted; none unless another holds up."""
    agreements = evidence.refit_agreements(finalists)
    if not (agreements >= policy.UNSTABLE_ARI).any():
        return {}
    unstable = agreements[agreements < policy.UNSTABLE_ARI]
    return {str(name): Fault("unstable", ari, policy.UNSTABLE_ARI) for name, ari in unstable.items()}
