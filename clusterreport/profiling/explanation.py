"""One candidate among its rivals."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from clusterreport.geometry.threads import computing
from clusterreport.indexes.external import adjusted_rand
from clusterreport.methods.pool import Candidate
from clusterreport.profiling import comparisons
from clusterreport.profiling.canonical import Canonical
from clusterreport.profiling.description import Description
from clusterreport.profiling.overlap import Lineage, matching_codes, refinement, splits
from clusterreport.profiling.projections import Projections
from clusterreport.selection import policy
from clusterreport.selection.ranking import Ranking
from clusterreport.selection.stability import Stability
from clusterreport.values.labeling import NOISE

_MOST_LEVELS = 7


class Finer(NamedTuple):
    """A finalist that divides featured clusters further."""

    name: str
    parts: dict[int, list[int]]  # its clusters, by the featured cluster that they divide
    overlap: float  # of its least stable part
    columns: list[str]  # in which the parts of the first divided cluster differ most


class Explanation:
    """Sets the `featured` candidate, which is the described one, among its rivals.

    It is `shown` first, and then the other finalists.
    """

    def __init__(self, ranking: Ranking, description: Description, projections: Projections):
        self.ranking, self.evidence, self.choice = ranking, ranking.evidence, ranking.choice
        self.pool = pool = ranking.pool
        self.clusters, self.projections = description, projections
        self.featured = description.candidate
        self.contenders = [name for name in self.choice.overall.index if pool.candidates[name].competes]
        rivals = [pool.candidates[name] for name in self.choice.finalists if name != self.featured.name]
        self.shown = [self.featured, *rivals][: policy.MOST_FINALISTS]
        self.has_rivals = len(self.contenders) > 1 or bool(pool.fits)
        self.styles = {each.name: self._styles_of(each) for each in self.shown}

    def _styles_of(self, candidate: Candidate) -> np.ndarray:
        """Those of the featured clusters that its own match, and unused ones for the others."""
        featured = self.featured
        if candidate is featured:
            return np.array(featured.styles)
        styles = np.append(featured.styles, max(featured.styles) + 1 + np.arange(candidate.k))
        return styles[matching_codes(featured.labels, featured.k, candidate.labels, candidate.k)]

    @property
    def stability(self) -> Stability | None:
        """Of the featured candidate, if it has a method to refit."""
        return self.ranking.stability_of(self.featured.name)

    @cached_property
    def canonical(self) -> dict[str, Canonical]:
        """For each shown candidate that has an axis."""
        return self.projections.canonical(self.shown)

    @cached_property
    def over_k(self) -> dict[str, pd.DataFrame]:
        with computing(self.evidence.options.jobs):
            return comparisons.over_k(self.pool, self.ranking.scores)

    @cached_property
    def finer(self) -> Finer | None:
        """The coarsest finalist that keeps the featured borders and adds others that survive refitting."""
        for candidate in sorted(self.shown[1:], key=lambda candidate: candidate.k):
            parts = refinement(self.featured.labels, candidate.labels)
            stability = self.ranking.stability.get(candidate.name)
            if not parts or stability is None:
                continue
            overlap = stability.jaccard[np.concatenate(list(parts.values()))].min()
            if overlap >= policy.STABLE_OVERLAP:
                inside = np.isin(candidate.labels, parts[min(parts)])
                rows, codes = self.pool.sample[inside], candidate.labels[inside]
                profiles = self.clusters.profiles_of(rows, codes, candidate.k)
                return Finer(candidate.name, parts, overlap, profiles.telling[:2])
        return None

    def agreement(self, a: str, b: str) -> float:
        """The ARI of two candidates, on the sampled rows that neither calls noise."""
        first, second = self.pool.candidates[a].labels, self.pool.candidates[b].labels
        return adjusted_rand(first, second) if ((first != NOISE) & (second != NOISE)).sum() > 1 else np.nan

    def against(self, name: str, rival: str) -> tuple[list[str], list[str]]:
        """The weighted indexes on which one candidate beats another, and those on which it trails."""
        if self.choice.weights.empty:
            return [], []
        values = self.evidence.values(self.choice.aim)[self.choice.weights.index]
        return self._sides(values.loc[name] - values.loc[rival])

    def against_typical(self, name: str) -> tuple[list[str], list[str]]:
        return self._sides(self.evidence.calibration.all_k.loc[name])

    def _sides(self, differences: pd.Series) -> tuple[list[str], list[str]]:
        """Each side has its most telling index first."""
        leads = (differences * self.choice.weights).dropna().sort_values(ascending=False)
        least = 0.1 * leads.abs().max()
        return list(leads.index[leads > least]), list(leads.index[leads < -least][::-1])

    def splits(self, method: str) -> tuple[list[int], Lineage]:
        """How one method's clusters split at the values of k around the featured one."""
        names = comparisons.series_of(self.pool, method)
        ks = comparisons.around(sorted(names), self.featured.k, _MOST_LEVELS)
        return ks, splits([self.pool.candidates[names[k]].labels for k in ks], self.featured.labels)
