"""What the clusters of one candidate are like."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clusterreport.catalog.limits import RARE_LEVEL
from clusterreport.columns.types.text import TextEncoder
from clusterreport.disclosure.control import EXACT, Disclosure
from clusterreport.geometry.cached import cached
from clusterreport.geometry.random import random_rows
from clusterreport.geometry.threads import computing
from clusterreport.methods.pool import Candidate, Pool
from clusterreport.options import Options
from clusterreport.profiling.breakdown import Breakdown
from clusterreport.profiling.comparisons import ConfusionMatrix, confusion_matrix
from clusterreport.profiling.keywords import Keyword, keywords, typical_texts
from clusterreport.profiling.profiles import Profiles, shown_categories
from clusterreport.profiling.rules_of_thumb import RuleOfThumb, find_rule
from clusterreport.profiling.traits import Sibling, Trait, naming_traits, siblings, surrounds, traits_of
from clusterreport.progress import stage
from clusterreport.tendency.remainders import remainders_of
from clusterreport.values.labeling import NOISE, Labeling

_FEWEST_PROFILED_ROWS, _MOST_PROFILED_ROWS = 1000, 50_000
_PROFILED_CELLS = 4_000_000
_MOST_LEVELS_SHOWN = 20  # in a longer list, the rare ones say nothing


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
    def confusion(self) -> dict[str, ConfusionMatrix | None]:
        """With each set of known classes."""
        data = self.pool.data
        names = [name for name in data.truths if name in self.pool.candidates]
        return {name: confusion_matrix(self.codes, data.truths[name], data.disclosure) for name in names}

    @cached
    def values(self) -> pd.DataFrame:
        """The data's values with rare categories pooled, as reports show them."""
        data, shown = self.pool.data, self.pool.data.values.copy(deep=False)
        in_full = {column.name for column in data.columns if column.role in ("truth", "target", "ignored")}
        for name, column in data.values.items():
            if isinstance(column.array, pd.Categorical):
                is_long = name not in in_full and len(column.array.categories) > _MOST_LEVELS_SHOWN
                shown[name] = shown_categories(column.array, data.disclosure, RARE_LEVEL if is_long else 0)
        return shown

    @cached
    def profiled(self) -> np.ndarray:
        """The rows that stand for a large table in ranks, quantiles and rules."""
        most = max(_FEWEST_PROFILED_ROWS, _PROFILED_CELLS // max(1, self.pool.data.values.shape[1]))
        return random_rows(len(self.codes), min(most, _MOST_PROFILED_ROWS), self.options.seed)

    @cached
    def profiles(self) -> Profiles:
        stage("Describing the clusters")
        return self.profiles_of(self.profiled, self.codes[self.profiled], self.candidate.k)

    @cached
    def exact_profiles(self) -> Profiles:
        """For the analyst's own tables, in which nothing is rounded, pooled or withheld."""
        return self.profiles_of(self.profiled, self.codes[self.profiled], self.candidate.k, is_exact=True)

    def profiles_of(self, rows: Any, codes: np.ndarray, k: int, *, is_exact: bool = False) -> Profiles:
        data = self.pool.data
        values, disclosure = (data.values, EXACT) if is_exact else (self.values, data.disclosure)
        weights = None if data.weights is None else data.weights[rows]
        return Profiles(
            values.iloc[rows], codes, k, data.clustered, weights, disclosure, data.cycles, data.short_labels
        )

    @cached
    def breakdown(self) -> Breakdown:
        data, formed_by = self.pool.data, self.pool.data.clustered
        original = self.candidate.original
        if original.kind in ("user", "truth"):
            formed_by.add(original.name)
        if original.kind == "supervised" and data.target is not None:
            formed_by.add(str(data.target.name))
        of_all_rows = self.profiles_of(slice(None), self.codes, self.candidate.k)
        return Breakdown(data, of_all_rows, formed_by, self.is_segmentation)

    @cached
    def traits(self) -> list[list[Trait]]:
        return [traits_of(self.profiles, code) for code in range(self.candidate.k)]

    @cached
    def other_traits(self) -> list[list[Trait]]:
        """In columns that were not clustered."""
        return [traits_of(self.profiles, code, of_features=False) for code in range(self.candidate.k)]

    @cached
    def naming_traits(self) -> list[list[Trait]]:
        return naming_traits(self.traits, self.siblings)

    @property
    def naming_columns(self) -> set[str]:
        return {trait.column for traits in self.naming_traits for trait in traits}

    @cached
    def siblings(self) -> list[Sibling | None]:
        return siblings(self.profiles)

    @cached
    def surrounds(self) -> np.ndarray:
        points, labels = self.pool.space.coordinates, self.candidate.labels
        with computing(self.options.jobs):
            return surrounds(points, labels, self.candidate.k, self.pool.data.disclosure)

    @cached
    def keywords(self) -> dict[str, list[list[Keyword]]]:
        """For each column of texts, by cluster."""
        return self.keywords_under(self.pool.data.disclosure)

    def keywords_under(self, disclosure: Disclosure) -> dict[str, list[list[Keyword]]]:
        data, rows, k = self.pool.data, self.profiled, self.candidate.k
        weights = None if data.weights is None else data.weights[rows]
        found = {}
        for encoder, texts, is_clustered in data.typed:
            if isinstance(encoder, TextEncoder):
                embed = encoder.vectors if is_clustered else None
                found[encoder.name] = keywords(
                    texts.take(rows), self.codes[rows], k, weights, disclosure, embed
                )
        return found

    def quotes(self, texts: Labeling, code: int, count: int) -> list[str]:
        """Typical ones of a cluster, from the sample."""
        inside = (self.candidate.labels == code) & (texts.codes[self.pool.sample] >= 0)
        if not inside.any():
            return []
        return typical_texts(texts.take(self.pool.sample[inside]), self.pool.space.coordinates[inside], count)

    @cached
    def is_remainder(self) -> np.ndarray:
        """By code: whether its rows have little in common, and only fitted nowhere else."""
        with computing(self.options.jobs):
            return remainders_of(self.candidate, self.pool.view)

    @cached
    def rules(self) -> list[RuleOfThumb | None]:
        return [find_rule(self.profiles, code) for code in range(self.candidate.k)]
