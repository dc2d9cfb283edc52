"""What is known about a pool's candidates, whatever the aim."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from clusterreport.catalog.aims import Aim
from clusterreport.catalog.indexes import INDEXES
from clusterreport.geometry.cached import cached
from clusterreport.geometry.threads import computing
from clusterreport.indexes import details
from clusterreport.indexes.clusterings import Clusterings
from clusterreport.indexes.external import agreement
from clusterreport.indexes.table import Scores, score_clusterings
from clusterreport.methods.pool import Pool
from clusterreport.options import Options
from clusterreport.progress import stage
from clusterreport.ranking.calibration import Calibration, calibrate
from clusterreport.ranking.eligibility import Eligibility, eligibility
from clusterreport.ranking.stability import Stability, stability
from clusterreport.ranking.structure import Structure
from clusterreport.ranking.structure_input import assess_structure


@dataclass(frozen=True, eq=False)
class Evidence:
    """Each part is computed when it is first asked for, and kept. No answer depends on an earlier question.

    Every choice among the same candidates shares one `Evidence`, so never write to what it returns.
    """

    pool: Pool
    options: Options
    _refitted: dict[str, Stability] = field(default_factory=dict, init=False, repr=False)

    @property
    def _labels(self) -> dict[str, np.ndarray]:
        return {name: candidate.labels for name, candidate in self.pool.candidates.items()}

    @cached
    def _scored(self) -> Scores:
        stage("Scoring the candidates")
        pool = self.pool
        truths = {name: truth.codes[pool.sample] for name, truth in pool.data.truths.items()}
        with computing(self.options.jobs):
            return score_clusterings(pool.space, self._labels, list(INDEXES), self.options, truths)

    @cached
    def scores(self) -> pd.DataFrame:
        """`method`, `k` and every index but stability, in the pool's order."""
        candidates = self.pool.candidates.values()
        table = self._scored.table.assign(k=[candidate.k for candidate in candidates])
        table.insert(0, "method", [candidate.method for candidate in candidates])
        return table

    @property
    def undefined(self) -> dict[tuple[str, str], str]:
        """The reason for each NaN in `scores`, by (candidate, key)."""
        return self._scored.undefined

    @cached
    def batch(self) -> Clusterings:
        """All candidates in the pool's order, with noise attached and with what their indexes share."""
        batch = self._scored.batch
        if batch is not None and len(batch.k) == len(self.pool.candidates):
            return batch
        with computing(self.options.jobs):
            return Clusterings(self.pool.space, np.array(list(self._labels.values())), self.options)

    @cached
    def eligibility(self) -> Eligibility:
        with computing(self.options.jobs):
            return eligibility(self.pool, self.batch, self.options)

    @property
    def eligible(self) -> list[str]:
        """In the pool's order. A choice may yet pass some over for dissolving when refitted."""
        return [name for name in self.pool.candidates if name not in self.eligibility.faults]

    @cached
    def calibration(self) -> Calibration:
        pooled = [name for name, candidate in self.pool.candidates.items() if candidate.competes]
        covered = self.eligible or pooled
        stage("Calibrating against random clusterings")
        with computing(self.options.jobs):
            return calibrate(self.pool.space, self._labels, pooled, covered, self.options)

    @cached
    def structure(self) -> Structure:
        stage("Testing for structure")
        with computing(self.options.jobs):
            return assess_structure(self.pool.view, self.options.seed)

    def stability(self, names: Iterable[str]) -> dict[str, Stability]:
        """For those of `names` that have a method. Ask for several at once: they share refits."""
        names = [name for name in names if self.pool.candidates[name].fitter is not None]
        if new := [name for name in names if name not in self._refitted]:
            stage("Refitting on subsamples")
            with computing(self.options.jobs):
                self._refitted.update(stability(self.pool, new, self.options.seed))
        return {name: self._refitted[name] for name in names}

    def refit_agreements(self, names: Iterable[str]) -> pd.Series:
        """The stability index of those of `names` that have a method."""
        return pd.Series({name: each.ari for name, each in self.stability(names).items()}, dtype=float)

    def values(self, aim: Aim) -> pd.DataFrame:
        """The profile indexes on the aim's scale, with stability only if the aim weighs it."""
        table = self.scores if aim.scale == "raw" else getattr(self.calibration, aim.scale)
        refitted = list(self.pool.candidates) if "stability" in aim.weights else []
        return table.assign(stability=self.refit_agreements(refitted))

    def agreement(self, a: str, b: str) -> float:
        """The ARI of two candidates on the sample, with noise attached to the nearest cluster."""
        return agreement(self.batch.labels[self._position(a)], self.batch.labels[self._position(b)])

    def by_row(self, name: str) -> pd.DataFrame:
        """In the sample's order: each row's code, silhouette, border flag and nearest other cluster."""
        with computing(self.options.jobs):
            return details.by_row(self.batch, self._position(name))

    def by_cluster(self, name: str) -> pd.DataFrame:
        """By code: each cluster's sampled rows, silhouette, border share, separation, gap and diameter."""
        with computing(self.options.jobs):
            table = details.by_cluster(self.batch, self._position(name))
        return table.reindex(range(self.pool.candidates[name].k))

    def _position(self, name: str) -> int:
        return list(self.pool.candidates).index(name)
