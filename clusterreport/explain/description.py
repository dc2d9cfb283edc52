"""What the clusters of one candidate are like."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from clusterreport.data.labeling import NOISE
from clusterreport.data.privacy import FEWEST_ROWS
from clusterreport.explain.comparisons import Crossing, cross
from clusterreport.explain.histograms import Histogram, histogram
from clusterreport.explain.profiles import Profiles
from clusterreport.explain.rules import RuleOfThumb, find_rule
from clusterreport.explain.traits import Trait, naming_traits, surrounds, traits_of
from clusterreport.geometry.cached import cached
from clusterreport.geometry.chance import random_rows
from clusterreport.geometry.threads import computing
from clusterreport.methods.pool import Candidate, Pool
from clusterreport.options import Options
from clusterreport.progress import stage

_FEWEST_PROFILED_ROWS, _MOST_PROFILED_ROWS = 1000, 50_000
_PROFILED_CELLS = 4_000_000
_TELLING_STRENGTH = 0.15


@dataclass(frozen=True, eq=False)
class Description:
    """Of any candidate. Clusters go by code, and each part is computed when it is first asked for."""

    pool: Pool
    candidate: Candidate
    options: Options

    def __reduce__(self) -> tuple[Any, ...]:
        """What was computed is quick to compute again, and is not pickled."""
        return Description, (self.pool, self.candidate, self.options)

    @cached
    def codes(self) -> np.ndarray:
        with computing(self.options.jobs):
            return self.candidate.codes

    @cached
    def sizes(self) -> np.ndarray:
        return np.bincount(self.codes[self.codes != NOISE], minlength=self.candidate.k)

    @property
    def noise(self) -> int:
        return int(len(self.codes) - self.sizes.sum())

    @cached
    def crossings(self) -> dict[str, Crossing]:
        """With each set of known classes."""
        truths = self.pool.data.truths
        return {name: cross(self.codes, truths[name]) for name in truths if name in self.pool.candidates}

    @cached
    def profiles(self) -> Profiles:
        stage("Describing the clusters")
        data = self.pool.data
        most = max(_FEWEST_PROFILED_ROWS, _PROFILED_CELLS // max(1, data.values.shape[1]))
        rows = random_rows(len(self.codes), min(most, _MOST_PROFILED_ROWS), self.options.seed)
        return Profiles(data.values.iloc[rows], self.codes[rows], self.candidate.k, set(data.variables))

    @property
    def profiled_rows(self) -> int:
        return self.profiles.rows_with_noise

    @cached
    def traits(self) -> list[list[Trait]]:
        return [traits_of(self.profiles, code) for code in range(self.candidate.k)]

    @cached
    def other_traits(self) -> list[list[Trait]]:
        """In columns that were not clustered."""
        return [traits_of(self.profiles, code, of_features=False) for code in range(self.candidate.k)]

    @cached
    def naming_traits(self) -> list[list[Trait]]:
        return naming_traits(self.traits)

    @cached
    def surrounds(self) -> np.ndarray:
        with computing(self.options.jobs):
            return surrounds(self.pool.space.coordinates, self.candidate.labels, self.candidate.k)

    @cached
    def rules(self) -> list[RuleOfThumb | None]:
        return [find_rule(self.profiles, code) for code in range(self.candidate.k)]

    def histograms(self, most: int) -> dict[str, Histogram]:
        """Of the clustered numeric columns that differ most, without clusters that are too small to show."""
        profiles = self.profiles
        shown = profiles.sizes[profiles.codes] >= FEWEST_ROWS
        numeric = [column for column in telling(profiles) if column not in profiles.categorical]
        found = {
            column: histogram(profiles.values[column].to_numpy()[shown], profiles.codes[shown], profiles.k)
            for column in numeric[:most]
        }
        return {column: result for column, result in found.items() if result}


def telling(profiles: Profiles) -> list[str]:
    """The clustered columns in which the clusters really differ, most of all first."""
    strength = profiles.strength
    return [column for column in strength.index[strength >= _TELLING_STRENGTH] if column in profiles.features]
