"""A choice and its evidence, laid out as tables."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from clusterreport.geometry.cached import cached
from clusterreport.methods.naming import as_labels, cluster_index, find_candidate
from clusterreport.methods.pool import Pool
from clusterreport.selection.aim_scores import AimScores
from clusterreport.selection.choice import Choice, scores_by_aim, winners
from clusterreport.selection.choosing_again import stability_of_choice
from clusterreport.selection.evidence import Evidence
from clusterreport.selection.match import Confidence, Match
from clusterreport.selection.stability import Stability
from clusterreport.selection.weighted_mean import Sensitivity, sensitivity
from clusterreport.tendency.result import Level


@dataclass(frozen=True)
class Verdict:
    """The answer in short.

    Attributes
    ----------
    structure : {"clear", "weak", "none"}
        How strongly the data shows groups. It is "clear" only if chance gives no border of the chosen ones.
    recommended : str or None
        The best candidate under the aim; None only if no candidate is eligible.
    finalists : list of str
        The recommendation, and then the best candidates that really differ from it.
    confidence : {"high", "medium", "low"}
        That the recommendation comes near to real groups. It follows from `match`.
    match : Match or None
        The recommendation's ARI with real classes to expect: its `mean`, and from `low` to `high` 8 times
        in 10. None without a recommendation, or if the table is too small to rate.
    """

    structure: Level
    recommended: str | None
    finalists: list[str]
    confidence: Confidence
    match: Match | None


@dataclass(frozen=True, eq=False)
class Ranking:
    """How the candidates compare under one choice. It decides nothing."""

    evidence: Evidence
    choice: Choice
    pool: Pool  # the evidence's, with any names that the user gave to clusters
    index: pd.Index  # of the input rows

    @property
    def stability(self) -> dict[str, Stability]:
        """Of the candidates that the choice looked at."""
        return self.evidence.stability(self.choice.refitted)

    def stability_of(self, name: str) -> Stability | None:
        """As it is reported. That of the recommendation includes the choice; any other is its method's."""
        if name == self.choice.recommended:
            return self._stability_of_choice
        return self.evidence.stability([name]).get(name)

    @cached
    def _stability_of_choice(self) -> Stability | None:
        return stability_of_choice(self.evidence, self.choice)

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
            if candidate.can_refit:
                reasons[name, "stability"] = "it is measured for finalists only, unless it has a weight"
        for name in self.stability:
            del reasons[name, "stability"]
        reason = "an index of the aim is undefined, or a cluster is too rare to calibrate"
        for name in overall.index[overall.isna()]:
            reasons[name, "overall"] = "no mixture found it" if self.choice.basis == "bic" else reason
        return reasons

    @property
    def _eligible(self) -> list[str]:
        """In the pool's order, so that ties under other aims do not depend on this one."""
        dissolved = {name for name, fault in self.choice.faults.items() if fault.kind == "unstable"}
        return [name for name in self.evidence.eligible if name not in dissolved]

    @cached
    def _by_aim(self) -> dict[str, AimScores]:
        return scores_by_aim(self.evidence, self.choice.aim, self._eligible)

    @property
    def eligible_by_aim(self) -> pd.DataFrame:
        """Every candidate's overall score under each aim, and NaN where it could not be recommended."""
        scores = {
            key: each.overall[[name for name in self._eligible if name not in each.faults]]
            for key, each in self._by_aim.items()
        }
        return pd.DataFrame(scores, list(self.pool.candidates))

    @property
    def winners(self) -> dict[str, str]:
        """The best eligible candidate under each aim."""
        own = {self.choice.aim.key: self.choice.recommended} if self.choice.recommended else {}
        return winners(self._by_aim, self._eligible) | own

    @cached
    def sensitivity(self) -> Sensitivity | None:
        """How much the recommendation depends on the weights."""
        choice = self.choice
        if not choice.eligible or choice.basis != "weights":
            return None
        values = self.evidence.values(choice.aim).loc[choice.eligible]
        return sensitivity(values, choice.weights, self.evidence.options.seed)

    def rows(self, name: str) -> pd.DataFrame:
        """How well each sampled row sits in its cluster.

        Parameters
        ----------
        name : str
            A candidate.

        Returns
        -------
        pandas.DataFrame
            On the data's own index: the row's `cluster`, its `silhouette`, whether it is a `border` row,
            and its distance to the `nearest_other` cluster. Noise is measured in the nearest cluster.
        """
        pool = self.pool
        candidate = find_candidate(pool, name)
        table = self.evidence.by_row(candidate.name)
        table["cluster"] = as_labels(candidate, candidate.labels).array
        return table.set_axis(self.index[pool.data.rows[pool.sample]]).iloc[np.argsort(pool.sample)]

    def clusters(self, name: str) -> pd.DataFrame:
        """How well each cluster holds together and stands apart.

        Parameters
        ----------
        name : str
            A candidate.

        Returns
        -------
        pandas.DataFrame
            A row per cluster, numbered or named as in `labels`: its sampled `rows`, `silhouette`,
            `border_share`, `separation`, `gap` and `diameter`.
        """
        candidate = find_candidate(self.pool, name)
        return self.evidence.by_cluster(candidate.name).set_axis(cluster_index(candidate))
