"""The rows in two dimensions. Each projection is computed on first use, so one that fails costs no other."""

from functools import cached_property

import numpy as np
import pandas as pd

from clusterreport.geometry.random import random_rows
from clusterreport.geometry.threads import computing
from clusterreport.methods.pool import Candidate, Pool
from clusterreport.options import Options
from clusterreport.profiling.canonical import Canonical, canonical_analysis, leading_directions, unit_columns
from clusterreport.profiling.tsne import Map, tsne
from clusterreport.progress import stage
from clusterreport.values.labeling import present_codes

_PLOTTED_ROWS = 1000


class Projections:
    """`plotted` holds the positions, in the sample, of the rows that are drawn."""

    def __init__(self, pool: Pool, options: Options):
        self._pool, self._options = pool, options
        self.plotted = random_rows(pool.space.n, _PLOTTED_ROWS, options.seed)

    @cached_property
    def points(self) -> np.ndarray:
        """The coordinates that all projections start from."""
        with computing(self._options.jobs):
            return leading_directions(self._pool.space.coordinates)

    def canonical(self, candidates: list[Candidate]) -> dict[str, Canonical]:
        """For each of these that has an axis, turned to resemble the first."""
        found: dict[str, Canonical] = {}
        with computing(self._options.jobs):
            for c in candidates:
                if len(present_codes(c.labels)) > 1:
                    found[c.name] = canonical_analysis(self.points, c.labels, found.get(candidates[0].name))
        return {name: result for name, result in found.items() if len(result.correlations)}

    @cached_property
    def tsne(self) -> Map:
        stage("Mapping the rows")
        space = self._pool.space
        with computing(self._options.jobs):
            part = space if len(self.plotted) == space.n else space.subset(self.plotted)
            return tsne(part, self.points[self.plotted], self._options.seed)

    @cached_property
    def _features(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """As unit columns, with their names and the columns that they come from."""
        preparation, features = self._pool.view.preparation, self._pool.space.features
        # Codes of three or more categories have no order to correlate with.
        ordered = preparation.is_numeric | (np.fmax.reduce(features, axis=0) <= 1)
        names, sources = np.array([preparation.feature_names, preparation.feature_columns])[:, ordered]
        return unit_columns(features if ordered.all() else features[:, ordered]), names, sources

    def loadings(self, canonical: Canonical) -> list[pd.Series]:
        """For each axis, the features by falling correlation; of a category, its strongest level."""
        if self._pool.view.preparation.is_matrix or self._pool.view.is_mostly_embedding:
            return []
        features, names, sources = self._features
        axes = []
        for values in np.einsum("ia,ij->aj", unit_columns(canonical.scores), features):
            order = np.argsort(-np.abs(values) - 1e-6 * values, kind="stable")
            order = order[~pd.Index(sources[order]).duplicated()]
            axes.append(pd.Series(values[order], names[order]))
        return axes
