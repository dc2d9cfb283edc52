"""A candidate that was made after the search. It alone is measured, on the scales of the others."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from clusterreport.geometry.cached import cached
from clusterreport.geometry.threads import computing
from clusterreport.indexes.clusterings import Clusterings
from clusterreport.indexes.table import Scores
from clusterreport.methods.pool import Candidate
from clusterreport.selection.aim_scores import aim_scores
from clusterreport.selection.calibration import Calibration
from clusterreport.selection.choice import Choice
from clusterreport.selection.eligibility import Eligibility, Fault
from clusterreport.selection.evidence import Evidence
from clusterreport.selection.learned.candidate_set import without_noise
from clusterreport.selection.stability import Stability

_DERIVED = Fault("derived", "the analyst made it")


@dataclass(frozen=True, eq=False)
class DerivedEvidence(Evidence):
    """Every question about another candidate goes to the `base`, which stays as it is."""

    base: Evidence
    candidate: Candidate

    @classmethod
    def of(cls, base: Evidence, candidate: Candidate) -> "DerivedEvidence":
        pool = replace(base.pool, candidates=base.pool.candidates | {candidate.name: candidate})
        with computing(base.options.jobs):
            expected_ari = base.expected_ari and base.expected_ari.with_candidate(candidate)
        unchanged = base.partitions, base.outlier_groups, base.options
        return cls(pool, base.structure, expected_ari, *unchanged, base, candidate)

    def added_to(self, choice: Choice) -> Choice:
        """A choice among the base's candidates, with a score for this one. It is never recommended."""
        name = self.candidate.name
        score = aim_scores(self, choice.aim, self.base.eligible).overall[[name]]
        others = pd.concat([choice.overall.drop(choice.eligible), score])
        overall = pd.concat(
            [choice.overall[choice.eligible], others.sort_values(ascending=False, kind="stable")]
        )
        faults = choice.faults | {name: _DERIVED}
        return replace(choice, overall=overall, faults=faults, refitted=[*choice.refitted, name])

    @cached
    def _scored(self) -> Scores:
        return self._score(int(self.base.scores["k"].max()))

    @cached
    def scores(self) -> pd.DataFrame:
        own = self._scored.table.assign(method=self.candidate.method, k=self.candidate.k)
        return pd.concat([self.base.scores, own])

    @property
    def undefined(self) -> dict[tuple[str, str], str]:
        return self.base.undefined | self._scored.undefined

    @cached
    def eligibility(self) -> Eligibility:
        found = self.base.eligibility
        return replace(found, faults=found.faults | {self.candidate.name: _DERIVED})

    @cached
    def calibration(self) -> Calibration:
        with computing(self.options.jobs):
            return self.base.calibration.with_clustering(self.candidate.name, self.candidate.labels)

    @cached
    def explained(self) -> pd.DataFrame:
        return pd.concat([self.base.explained, self._explained([self.candidate.name])])

    def stability(self, names: Iterable[str]) -> dict[str, Stability]:
        names, own = list(names), self.candidate.name
        found = self.base.stability(name for name in names if name != own)
        found |= super().stability([own] if own in names else [])
        return {name: found[name] for name in names if name in found}

    def _in_batch(self, name: str) -> tuple[Clusterings, int]:
        return super()._in_batch(name) if name == self.candidate.name else self.base._in_batch(name)

    @property
    def _labels(self) -> dict[str, np.ndarray]:
        return {self.candidate.name: self.candidate.labels}

    @cached
    def _attached(self) -> dict[str, np.ndarray]:
        return self.base._attached | {
            self.candidate.name: without_noise(self.pool.space, self.candidate.labels)
        }
