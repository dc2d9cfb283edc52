"""A choice and its evidence, laid out as tables."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from clusterreport.geometry.cached import cached
from clusterreport.ranking import wording
from clusterreport.ranking.choice import Choice, scores_by_aim, winners
from clusterreport.ranking.evidence import Evidence
from clusterreport.ranking.overall import Sensitivity, sensitivity
from clusterreport.ranking.stability import Stability
from clusterreport.ranking.structure import Level


@dataclass(frozen=True)
class Verdict:
    structure: Level
    recommended: str | None
    finalists: list[str]


@dataclass(frozen=True, eq=False)
class Ranking:
    """How the candidates compare under one choice. It decides nothing."""

    evidence: Evidence
    choice: Choice

    @property
    def stability(self) -> dict[str, Stability]:
        """Of the candidates that the choice looked at."""
        return self.evidence.stability(self.choice.refitted)

    @cached
    def scores(self) -> pd.DataFrame:
        """A row per candidate, best first: `method`, `k`, every index and `overall`."""
        overall, agreements = self.choice.overall, self.evidence.refit_agreements(self.stability)
        return self.evidence.scores.assign(stability=agreements, overall=overall).loc[overall.index]

    @cached
    def undefined(self) -> dict[tuple[str, str], str]:
        """The reason for each NaN in `scores`, by (candidate, key)."""
        reasons, overall = dict(self.evidence.undefined), self.choice.overall
        for name, candidate in self.evidence.pool.candidates.items():
            if candidate.fitter is not None:
                reasons[name, "stability"] = "it is measured for finalists only, unless it has a weight"
        for name in self.stability:
            del reasons[name, "stability"]
        for name in overall.index[overall.isna()]:
            reasons[name, "overall"] = (
                "an index of the aim is undefined, or a cluster is too rare to calibrate"
            )
        return reasons

    @property
    def _eligible(self) -> list[str]:
        """In the pool's order, so that ties under other aims do not depend on this one."""
        return [name for name in self.evidence.eligible if name not in self.choice.faults]

    @cached
    def by_aim(self) -> pd.DataFrame:
        """Every candidate's overall score under each aim."""
        return scores_by_aim(self.evidence, self.choice.aim, self._eligible)

    @property
    def winners(self) -> dict[str, str]:
        """The best eligible candidate under each aim."""
        return winners(self.by_aim, self._eligible)

    @cached
    def sensitivity(self) -> Sensitivity | None:
        """How much the recommendation depends on the weights."""
        choice = self.choice
        if not choice.eligible:
            return None
        values = self.evidence.values(choice.aim).loc[choice.eligible]
        return sensitivity(values, choice.weights, self.evidence.options.seed)

    def rows(self, name: str) -> pd.DataFrame:
        return self.evidence.by_row(name)

    def clusters(self, name: str) -> pd.DataFrame:
        return self.evidence.by_cluster(name)

    def __getattr__(self, name: str) -> Any:
        """What the sections read, until they read the choice and the evidence themselves."""
        match name:
            case "aim" | "eligible" | "weights" | "overall":
                return getattr(self.choice, name)
            case "structure" | "calibration":
                return getattr(self.evidence, name)
            case "calibrated":
                return self.evidence.calibration.all_k
            case "ineligible":
                return {name: wording.fault_text(fault) for name, fault in self.choice.faults.items()}
            case "notes":
                return wording.notes(self.evidence, self.choice)
            case "rule":
                return wording.rule_text(self.evidence, self.choice)
        raise AttributeError(name)
