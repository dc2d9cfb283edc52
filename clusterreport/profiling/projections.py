"""The rows in two dimensions. Each projection is computed on first use, so one that fails costs no other."""

from functools import cached_property

import numpy as np
import pandas as pd

from clusterreport.geometry.random import random_rows
from clusterreport.geometry.sparse import Points
from clusterreport.geometry.threads import computing
from clusterreport.geometry.view import View
from clusterreport.methods.pool import Candidate, Pool
from clusterreport.options import Options
from clusterreport.profiling.blurring import blurred
from clusterreport.profiling.canonical import (
    Canonical,
    Fold,
    canonical_analysis,
    folds_of,
    held_out,
    leading_directions,
    unit_columns,
)
from clusterreport.profiling.tsne import PERPLEXITY, Map, tsne
from clusterreport.progress import stage
from clusterreport.values.labeling import present_codes

_PLOTTED_ROWS = 1000


class Projections:
    """`plotted` holds the positions, in the sample, of the rows that are drawn."""

    def __init__(self, pool: Pool, options: Options):
        self._pool, self._options = pool, options
        self.plotted = random_rows(pool.space.n, _PLOTTED_ROWS, options.seed)
        self._maps: dict[tuple[View, float], Map] = {}

    @cached_property
    def points(self) -> np.ndarray:
        """The coordinates in which canonical axes are sought."""
        with computing(self._options.jobs):
            return leading_directions(self._coordinates)

    @property
    def _coordinates(self) -> Points:
        space = self._pool.space
        return space.narrowed if space.sparse is None and space.is_very_wide else space.points

    @cached_property
    def _folds(self) -> list[Fold]:
        return folds_of(self._coordinates, self._options.seed)

    def canonical(self, candidates: list[Candidate]) -> dict[str, Canonical]:
        """For each of these that has an axis, turned to resemble the first. The rows are held out."""
        found: dict[str, Canonical] = {}
        with computing(self._options.jobs):
            for c in candidates:
                if len(present_codes(c.labels)) < 2:
                    continue
                fitted = canonical_analysis(self.points, c.labels, found.get(candidates[0].name))
                if len(fitted.correlations):
                    found[c.name] = held_out(fitted, c.labels, self._folds)
        return found

    def tsne(self, view: View, perplexity: float = PERPLEXITY) -> Map:
        """Of the `plotted` rows, in the view in which a candidate was fitted."""
        if (view, perplexity) not in self._maps:
            stage("Mapping the rows")
            with computing(self._options.jobs):
                space = blurred(view, self.plotted, self._options.seed)
                start = view.space.coordinates[self.plotted] if space.uses_mds else space.features
                self._maps[view, perplexity] = tsne(space, start, self._options.seed, perplexity)
        return self._maps[view, perplexity]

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
