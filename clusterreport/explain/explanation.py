"""What the report says about one study."""

import numpy as np
import pandas as pd

from clusterreport.data.dataset import Dataset
from clusterreport.data.labeling import NOISE
from clusterreport.explain import comparisons
from clusterreport.explain.canonical import Canonical, canonical_analysis, leading_directions, loadings
from clusterreport.explain.histograms import Histogram, histogram
from clusterreport.explain.overlap import Splits, matching_styles, splits
from clusterreport.explain.profiles import FEWEST_ROWS_SHOWN, Profiles, naming_traits
from clusterreport.explain.rules import find_rule
from clusterreport.explain.trees import Treetop, treetop
from clusterreport.explain.tsne import tsne
from clusterreport.geometry.chance import random_rows
from clusterreport.indexes.external import agreement
from clusterreport.methods.pool import Pool
from clusterreport.options import Options
from clusterreport.progress import stage
from clusterreport.ranking.ranking import Ranking

_PLOTTED_ROWS = 1000
_PROFILED_ROWS = 50_000
_PROFILED_CELLS = 4_000_000
_MOST_LEVELS = 7


class Explanation:
    """Describes the `featured` candidate and pictures all those `shown`.

    They are the recommendation and the finalists or, if nothing is eligible, the candidate that scores best.
    """

    def __init__(self, data: Dataset, pool: Pool, ranking: Ranking, options: Options):
        stage("Describing the clusters")
        self._data, self._pool, self._ranking, self._seed = data, pool, ranking, options.seed
        candidates = [pool.candidates[name] for name in ranking.scores.index]
        self.contenders = [c.name for c in candidates if c.kind in ("fitted", "brought")]
        fallback = self.contenders or [c.name for c in candidates if c.kind != "truth"]
        self.shown = [pool.candidates[name] for name in ranking.verdict.finalists or fallback[:1]]
        self.featured = self.shown[0]
        self.styles = {
            c.name: matching_styles(self.featured.labels, self.featured.k, c.labels, c.k) for c in self.shown
        }
        self.over_k = comparisons.over_k(pool, ranking.scores)
        self._describe()
        self._project()

    def _describe(self) -> None:
        data, k = self._data, self.featured.k
        codes = self._pool.codes(self.featured.name)
        self.sizes = np.bincount(codes[codes != NOISE], minlength=k)
        self.noise = int((codes == NOISE).sum())
        self.crossings = {
            name: comparisons.cross(codes, truth)
            for name, truth in data.truths.items()
            if name in self._pool.candidates
        }
        most = min(_PROFILED_ROWS, max(_PLOTTED_ROWS, _PROFILED_CELLS // max(1, data.values.shape[1])))
        rows = random_rows(len(codes), most, self._seed)
        self.profiled_rows = len(rows)
        self.profiles = Profiles(data.values.iloc[rows], codes[rows], k, set(data.feature_columns))
        self.traits = [self.profiles.traits(code) for code in range(k)]
        self.other_traits = [self.profiles.traits(code, of_features=False) for code in range(k)]
        self.naming_traits = naming_traits(self.traits)
        self.rules = [find_rule(self.profiles, code) for code in range(k)]
        self.restated_column = self.profiles.restated_column()

    def _project(self) -> None:
        stage("Mapping the rows")
        space = self._pool.space
        points = leading_directions(space.coordinates, self._seed)
        self.directions = points.shape[1]
        self.canonical: dict[str, Canonical] = {}
        for c in self.shown:
            if len(np.unique(c.labels[c.labels != NOISE])) > 1:
                self.canonical[c.name] = canonical_analysis(
                    points, c.labels, self.canonical.get(self.featured.name)
                )
        self.loadings = {name: self._loadings(result.scores) for name, result in self.canonical.items()}
        self.plotted = random_rows(space.n, _PLOTTED_ROWS, self._seed)
        part = space if len(self.plotted) == space.n else space.subset(self.plotted)
        self.tsne = tsne(part, points[self.plotted], self._seed)

    def _loadings(self, scores: np.ndarray) -> list[pd.Series]:
        """For each axis, the features by falling strength; of a categorical column, its strongest level."""
        data = self._data
        if data.preparation.metric == "precomputed":
            return []
        features = self._pool.space.features
        # Codes of three or more categories have no order to correlate with.
        ordered = data.preparation.is_numeric | (np.nanmax(features, axis=0) <= 1)
        names, sources = np.array(data.feature_names)[ordered], np.array(data.feature_columns)[ordered]
        axes = []
        for values in loadings(features[:, ordered], scores).T:
            order = np.argsort(-np.abs(values) - 1e-6 * values, kind="stable")
            order = order[~pd.Index(sources[order]).duplicated()]
            axes.append(pd.Series(values[order], names[order]))
        return axes

    def histograms(self, most: int) -> dict[str, Histogram]:
        """Of the clustered numeric columns that differ most, without clusters that are too small to show."""
        profiles = self.profiles
        shown = profiles.sizes[profiles.codes] >= FEWEST_ROWS_SHOWN
        numeric = [
            c for c in profiles.strength.index if c in profiles.features and c not in profiles.categorical
        ]
        found = {
            column: histogram(profiles.values[column].to_numpy()[shown], profiles.codes[shown], profiles.k)
            for column in numeric[:most]
        }
        return {column: result for column, result in found.items() if result}

    def agreement(self, a: str, b: str) -> float:
        """The ARI of two candidates, on the sampled rows that neither calls noise."""
        first, second = self._pool.candidates[a].labels, self._pool.candidates[b].labels
        return agreement(first, second) if ((first != NOISE) & (second != NOISE)).sum() > 1 else np.nan

    def advantages(self, name: str, over: str) -> list[str]:
        """The weighted indexes on which one candidate beats another, the most telling first."""
        values = self._ranking.values(self._ranking.aim)[self._ranking.weights.index]
        leads = ((values.loc[name] - values.loc[over]) * self._ranking.weights).sort_values(ascending=False)
        return list(leads.index[leads > 0.1 * leads.abs().max()])

    def aspects_with_ari(self, column: str) -> pd.Series:
        return comparisons.aspects_with_ari(self._ranking.scores.loc[self.contenders], column)

    def treetop(self, method: str, most_leaves: int) -> Treetop:
        return treetop(self._pool.trees[method], self.featured.labels, most_leaves)

    def splits(self, method: str) -> tuple[list[int], Splits]:
        """How one method's clusters split at the values of k around the featured one."""
        names = self.over_k["candidate"][method].dropna()
        ks = comparisons.around(list(names.index), self.featured.k, _MOST_LEVELS)
        return ks, splits([self._pool.candidates[names[k]].labels for k in ks], self.featured.labels)
