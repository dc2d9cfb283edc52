"""What the clusters of one candidate are like."""

from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import numpy as np

from clusterreport.disclosure.floor import FEWEST_ROWS
from clusterreport.geometry.cached import cached
from clusterreport.geometry.random import random_rows
from clusterreport.geometry.threads import computing
from clusterreport.methods.pool import Candidate, Pool
from clusterreport.options import Options
from clusterreport.profiling.breakdown import Breakdown
from clusterreport.profiling.comparisons import Crossing, cross
from clusterreport.profiling.histograms import Histogram, histogram
from clusterreport.profiling.profiles import Profiles
from clusterreport.profiling.rules_of_thumb import RuleOfThumb, find_rule
from clusterreport.profiling.traits import (
    Sibling,
    Trait,
    naming_traits,
    siblings,
    surrounds,
    told_apart,
    traits_of,
)
from clusterreport.progress import stage
from clusterreport.values.labeling import NOISE

_FEWEST_PROFILED_ROWS, _MOST_PROFILED_ROWS = 1000, 50_000
_PROFILED_CELLS = 4_000_000
_TELLING_STRENGTH = 0.15


@dataclass(frozen=True, eq=False)
class Description:
    """Of any candidate. Clusters go by code, and each part is computed when it is first asked for."""

    pool: Pool
    candidate: Candidate
    options: Options
    is_segmentation: bool = False

    def __reduce__(self) -> tuple[Any, ...]:
        """What was computed is quick to compute again, and is not pickled."""
        return Description, (self.pool, self.candidate, self.options, self.is_segmentation)

    @cached
    def codes(self) -> np.ndarray:
        with computing(self.options.jobs):
            return self.candidate.codes

    @cached
    def sizes(self) -> np.ndarray:
        return np.bincount(self.codes[self.codes != NOISE], minlength=self.candidate.k)

    @cached
    def weighted_sizes(self) -> np.ndarray:
        """The sum of each cluster's row weights: whole numbers if the weights are, or if there are none."""
        weights, inside = self.pool.data.weights, self.codes != NOISE
        if weights is None:
            return self.sizes
        sums = np.bincount(self.codes[inside], weights[inside], self.candidate.k)
        return sums if (weights % 1).any() else sums.astype(int)

    @property
    def shares(self) -> np.ndarray:
        """Of all the weight, in each cluster and, last, in the noise."""
        weights = np.bincount(self.codes - NOISE, self.pool.data.weights, self.candidate.k + 1)
        return np.roll(weights, -1) / weights.sum()

    @property
    def noise(self) -> int:
        return int(len(self.codes) - self.sizes.sum())

    @cached
    def crossings(self) -> dict[str, Crossing | None]:
        """With each set of known classes."""
        truths = self.pool.data.truths
        return {name: cross(self.codes, truths[name]) for name in truths if name in self.pool.candidates}

    @cached
    def profiles(self) -> Profiles:
        stage("Describing the clusters")
        data = self.pool.data
        most = max(_FEWEST_PROFILED_ROWS, _PROFILED_CELLS // max(1, data.values.shape[1]))
        rows = random_rows(len(self.codes), min(most, _MOST_PROFILED_ROWS), self.options.seed)
        weights = None if data.weights is None else data.weights[rows]
        return Profiles(data.values.iloc[rows], self.codes[rows], self.candidate.k, data.clustered, weights)

    @cached
    def breakdown(self) -> Breakdown:
        data, formed_by = self.pool.data, self.pool.data.clustered
        if self.candidate.kind in ("user", "truth"):
            formed_by.add(self.candidate.name)
        if self.candidate.kind == "supervised" and data.target is not None:
            formed_by.add(str(data.target.name))
        return Breakdown(data, self.codes, self.candidate.k, formed_by, self.is_segmentation)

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
        return told_apart(naming_traits(self.traits), self.siblings)

    @property
    def naming_columns(self) -> set[str]:
        return {trait.column for traits in self.naming_traits for trait in traits}

    @cached
    def siblings(self) -> list[Sibling | None]:
        return siblings(self.profiles)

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
            column: histogram(
                profiles.arrays[column][shown],
                profiles.codes[shown],
                profiles.k,
                profiles.weights[shown],
            )
            for column in numeric[:most]
        }
        return {column: result for column, result in found.items() if result}


def telling(profiles: Profiles) -> list[str]:
    """The clustered columns in which the clusters really differ, most of all first."""
    return list(
        takewhile(lambda column: profiles.strength[column] >= _TELLING_STRENGTH, profiles.by_strength)
    )
