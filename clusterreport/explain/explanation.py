"""What the report says about one study."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from clusterreport.data.dataset import Dataset
from clusterreport.data.labeling import NOISE
from clusterreport.explain import comparisons
from clusterreport.explain.histograms import Histogram, histogram
from clusterreport.explain.overlap import Splits, matching_styles, refinement, splits
from clusterreport.explain.profiles import FEWEST_ROWS_SHOWN, Profiles
from clusterreport.explain.rules import Rule, find_rule
from clusterreport.explain.traits import naming_traits, surrounds, traits_of
from clusterreport.explain.trees import Treetop, treetop
from clusterreport.explain.views import Views
from clusterreport.geometry.chance import random_rows
from clusterreport.indexes.external import agreement
from clusterreport.methods.pool import Pool
from clusterreport.options import Options
from clusterreport.progress import stage
from clusterreport.ranking.ranking import Ranking

_FEWEST_PROFILED_ROWS, _MOST_PROFILED_ROWS = 1000, 50_000
_PROFILED_CELLS = 4_000_000
_MOST_LEVELS = 7
_TELLING_STRENGTH = 0.15
_STABLE_OVERLAP = 0.75


class Finer(NamedTuple):
    """A finalist that divides featured clusters further."""

    name: str
    parts: dict[int, list[int]]  # its clusters, by the featured cluster that they divide
    overlap: float  # of its least stable part
    columns: list[str]  # in which the parts of the first divided cluster differ most


class Explanation:
    """Describes the `featured` candidate and pictures all those `shown`.

    They are the recommendation and the finalists or, if nothing is eligible, the candidate that scores best.
    """

    def __init__(self, data: Dataset, pool: Pool, ranking: Ranking, options: Options):
        stage("Describing the clusters")
        self._data, self._pool, self._ranking, self._seed = data, pool, ranking, options.seed
        candidates = [pool.candidates[name] for name in ranking.scores.index]
        self.contenders = [c.name for c in candidates if c.competes]
        fallback = self.contenders or [c.name for c in candidates if c.kind != "truth"]
        self.shown = [pool.candidates[name] for name in ranking.verdict.finalists or fallback[:1]]
        self.featured = self.shown[0]
        self.has_rivals = len(self.contenders) > 1 or bool(pool.fits)
        self.styles = {
            c.name: matching_styles(self.featured.labels, self.featured.k, c.labels, c.k) for c in self.shown
        }
        # Those that would lead, but dissolved when they were refitted.
        self.passed_over = [
            name
            for name in self.contenders
            if name in ranking.dissolved and ranking.overall[name] > ranking.overall[self.featured.name]
        ]
        self.views = Views(pool, self.shown, options)
        self._describe()

    def _describe(self) -> None:
        data, k = self._data, self.featured.k
        codes = self.featured.codes
        self.sizes = np.bincount(codes[codes != NOISE], minlength=k)
        self.noise = int((codes == NOISE).sum())
        self.crossings = {
            name: comparisons.cross(codes, truth)
            for name, truth in data.truths.items()
            if name in self._pool.candidates
        }
        most = max(_FEWEST_PROFILED_ROWS, _PROFILED_CELLS // max(1, data.values.shape[1]))
        rows = random_rows(len(codes), min(most, _MOST_PROFILED_ROWS), self._seed)
        self.profiled_rows = len(rows)
        self.profiles = Profiles(data.values.iloc[rows], codes[rows], k, set(data.feature_columns))
        self.traits = [traits_of(self.profiles, code) for code in range(k)]
        self.other_traits = [traits_of(self.profiles, code, of_features=False) for code in range(k)]
        self.naming_traits = naming_traits(self.traits)

    @cached_property
    def surrounds(self) -> np.ndarray:
        return surrounds(self._pool.space.coordinates, self.featured.labels, self.featured.k)

    @cached_property
    def rules(self) -> list[Rule | None]:
        return [find_rule(self.profiles, code) for code in range(self.featured.k)]

    @cached_property
    def over_k(self) -> dict[str, pd.DataFrame]:
        return comparisons.over_k(self._pool, self._ranking.scores)

    def finer(self) -> Finer | None:
        """The coarsest finalist that keeps the featured borders and adds others that survive refitting."""
        for candidate in sorted(self.shown[1:], key=lambda candidate: candidate.k):
            parts = refinement(self.featured.labels, candidate.labels)
            stability = self._ranking.stability.get(candidate.name)
            if not parts or stability is None:
                continue
            overlap = stability.jaccard[np.concatenate(list(parts.values()))].min()
            if overlap >= _STABLE_OVERLAP:
                inside = np.isin(candidate.labels, parts[min(parts)])
                values = self._data.values.iloc[self._pool.sample[inside]]
                profiles = Profiles(values, candidate.labels[inside], candidate.k, self.profiles.features)
                return Finer(candidate.name, parts, overlap, _telling(profiles)[:2])
        return None

    def histograms(self, most: int) -> dict[str, Histogram]:
        """Of the clustered numeric columns that differ most, without clusters that are too small to show."""
        profiles = self.profiles
        shown = profiles.sizes[profiles.codes] >= FEWEST_ROWS_SHOWN
        numeric = [column for column in _telling(profiles) if column not in profiles.categorical]
        found = {
            column: histogram(profiles.values[column].to_numpy()[shown], profiles.codes[shown], profiles.k)
            for column in numeric[:most]
        }
        return {column: result for column, result in found.items() if result}

    def agreement(self, a: str, b: str) -> float:
        """The ARI of two candidates, on the sampled rows that neither calls noise."""
        first, second = self._pool.candidates[a].labels, self._pool.candidates[b].labels
        return agreement(first, second) if ((first != NOISE) & (second != NOISE)).sum() > 1 else np.nan

    def against(self, name: str, rival: str) -> tuple[list[str], list[str]]:
        """The weighted indexes on which one candidate beats another, and those on which it trails."""
        values = self._ranking.values(self._ranking.aim)[self._ranking.weights.index]
        return self._sides(values.loc[name] - values.loc[rival])

    def against_typical(self, name: str) -> tuple[list[str], list[str]]:
        return self._sides(self._ranking.calibrated.loc[name])

    def _sides(self, differences: pd.Series) -> tuple[list[str], list[str]]:
        """Each side has its most telling index first."""
        leads = (differences * self._ranking.weights).dropna().sort_values(ascending=False)
        least = 0.1 * leads.abs().max()
        return list(leads.index[leads > least]), list(leads.index[leads < -least][::-1])

    def aspects_with_ari(self, column: str) -> pd.Series:
        return comparisons.aspects_with_ari(self._ranking.scores.loc[self.contenders], column)

    def treetop(self, method: str, most_leaves: int) -> Treetop:
        return treetop(self._pool.trees[method], self.featured.labels, most_leaves)

    def splits(self, method: str) -> tuple[list[int], Splits]:
        """How one method's clusters split at the values of k around the featured one."""
        names = self.over_k["candidate"][method].dropna()
        ks = comparisons.around(list(names.index), self.featured.k, _MOST_LEVELS)
        return ks, splits([self._pool.candidates[names[k]].labels for k in ks], self.featured.labels)


def _telling(profiles: Profiles) -> list[str]:
    """The clustered columns in which the clusters really differ, most of all first."""
    strength = profiles.strength
    return [column for column in strength.index[strength >= _TELLING_STRENGTH] if column in profiles.features]
