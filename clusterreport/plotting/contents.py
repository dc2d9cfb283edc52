"""What goes into each figure. The report sets these in panels, and `.plot` returns them alone."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from clusterreport.catalog.indexes import PROFILE
from clusterreport.catalog.limits import COLOURS
from clusterreport.errors import InputError
from clusterreport.geometry.random import generator
from clusterreport.plotting.dendrogram import dendrogram
from clusterreport.plotting.over_k import LINES
from clusterreport.plotting.rows import scatter, shaded, silhouettes
from clusterreport.profiling import Explanation
from clusterreport.profiling.comparisons import series_of
from clusterreport.profiling.dendrogram import TruncatedTree, truncated_tree
from clusterreport.profiling.tsne import PERPLEXITY
from clusterreport.values.labeling import Labeling
from clusterreport.values.variables import level_counts

LEAVES, LEAVES_WHEN_WIDE = 28, 64
FEWEST_SPOKES, _SPOKES = 3, 10
_MOST_REACH = 4
_BEST_KNOWN_METHODS = ("kmeans", "ward", "gmm")
_BEST_KNOWN_TREES = ("ward", "average")
_USUAL_ASPECTS = (
    *("within_distance", "separation", "density", "normality", "entropy"),
    *("gamma", "gap", "evenness", "centroid_fit", "min_separation"),
)


def rows_figure(
    explanation: Explanation, name: str, points: np.ndarray, axes: Sequence[str] = (), rows: Any = slice(None)
) -> Figure:
    """These `rows` of the sample at `points`, in the colours of one shown candidate."""
    candidate, disclosure = explanation.pool.candidates[name], explanation.pool.data.disclosure
    styles, names = explanation.styles[name], candidate.cluster_names
    return scatter(points, candidate.labels[rows], styles, names, disclosure, axes)


def map_figure(explanation: Explanation, name: str, perplexity: float = PERPLEXITY) -> Figure:
    """All shown candidates colour one map: that of the featured one's view."""
    projections = explanation.projections
    points = projections.tsne(explanation.featured.view, perplexity).points
    return rows_figure(explanation, name, points, rows=projections.plotted)


def map_by_column(explanation: Explanation, column: str, perplexity: float) -> Figure:
    projections, data = explanation.projections, explanation.pool.data
    points = projections.tsne(explanation.featured.view, perplexity).points
    values = data.values[column].iloc[explanation.pool.sample[projections.plotted]]
    if not data.disclosure.allows(values.count()):
        raise InputError(f"The column '{column}' has too few values to colour by. Choose another.")
    if not isinstance(values.dtype, pd.CategoricalDtype):
        return shaded(points, values.to_numpy(float), data.disclosure)
    levels = Labeling(values.cat.codes.to_numpy(), tuple(map(str, values.cat.categories)))
    counts = np.sort(level_counts(levels))
    levels = data.disclosure.rare_pooled(levels, counts[-COLOURS] + 1 if len(counts) > COLOURS else 0)
    known, styles = levels.codes >= 0, np.arange(len(levels.names))
    return scatter(points[known], levels.codes[known], styles, levels.names, data.disclosure, has_legend=True)


def canonical_figure(explanation: Explanation, name: str) -> Figure:
    """The sample on a shown candidate's first two canonical axes."""
    result = explanation.canonical[name]
    points = result.scores
    axes = [f"Axis {i} (r = {r:.2f})" for i, r in enumerate(result.held_out_correlations, start=1)]
    if points.shape[1] == 1:
        points = np.column_stack([points, generator(0).uniform(size=len(points))])
        axes.append("Random, to spread the rows out")
    return rows_figure(explanation, name, points, [*axes, "Main direction of what is left"][:2])


def silhouette_figure(explanation: Explanation) -> Figure:
    best = explanation.featured
    values = explanation.evidence.by_row(best.name)["silhouette"].to_numpy()
    mean = explanation.evidence.scores.at[best.name, "silhouette"]
    return silhouettes(
        values, best.labels, best.cluster_names, mean, explanation.pool.data.disclosure, best.styles
    )


def _methods_of_finalists(explanation: Explanation) -> list[str]:
    return [fit.method for c in explanation.shown for fit in explanation.pool.fits if fit.candidate == c.name]


def tree_methods(explanation: Explanation) -> list[str]:
    """The methods that built a tree: the finalists' first, then the ones that most people know."""
    pool = explanation.pool
    finalists = _methods_of_finalists(explanation)
    return [m for m in dict.fromkeys([*finalists, *_BEST_KNOWN_TREES, *pool.trees]) if m in pool.trees]


def tree_of(explanation: Explanation, method: str, leaves: int) -> TruncatedTree:
    pool = explanation.pool
    return truncated_tree(pool.trees[method], explanation.featured.labels, leaves, pool.data.disclosure)


def tree_figure(explanation: Explanation, tree: TruncatedTree, width: float, *, with_ids: bool) -> Figure:
    pool = explanation.pool
    labels = [f"{size:,}" if pool.space.n > len(tree.sizes) else "" for size in tree.sizes]
    if with_ids and (ids := pool.data.ids) is not None:
        labels = [
            f"({size:,})" if row is None else str(ids.iloc[pool.data.rows[pool.sample[row]]])
            for size, row in zip(tree.sizes, tree.rows, strict=True)
        ]
    return dendrogram(tree, labels, width, explanation.featured.styles)


def aspects(explanation: Explanation, least: int) -> list[str]:
    """The profile indexes that have a weight, filled up with the usual ones."""
    weighted = list(explanation.choice.weights.index)
    scores = explanation.ranking.scores.loc[explanation.contenders]
    defined = [key for key in _USUAL_ASPECTS if scores[key].notna().any()]
    chosen = list(dict.fromkeys(weighted + defined))[: max(least, len(weighted))]
    return [key for key in PROFILE if key in chosen]


def radar_values(explanation: Explanation, names: list[str]) -> pd.DataFrame:
    """A row for each of these candidates, and a column for each spoke."""
    z = explanation.evidence.calibration.all_k
    return z.loc[names, [key for key in aspects(explanation, _SPOKES) if key in z]].dropna(axis=1)


def radar_reach(values: pd.DataFrame) -> float:
    return min(max(math.ceil(2 * values.max(axis=None)) / 2, 0.5), _MOST_REACH)


def leading_methods(explanation: Explanation) -> list[str]:
    """Methods that were kept at most values of k: the finalists' first, then those that most people know."""
    pool = explanation.pool
    finalists = _methods_of_finalists(explanation)
    whole = [
        method
        for method in dict.fromkeys(fit.method for fit in pool.fits)
        if len(series_of(pool, method).keys() & pool.ks) > max(1, len(pool.ks) / 2)
    ]
    leaders = [method for method in finalists if method in whole]
    return [m for m in dict.fromkeys([*leaders[:1], *_BEST_KNOWN_METHODS, *leaders, *whole]) if m in whole]


def method_lines(explanation: Explanation) -> dict[str, tuple[str, str]]:
    """The colour and dashes of the leading methods' curves."""
    return dict(zip(leading_methods(explanation), LINES, strict=False))


def curve_values(explanation: Explanation, key: str) -> pd.DataFrame:
    """One index by k, for the methods that have it at more than one. A stray large k is left out."""
    values = explanation.over_k[key].loc[: max(explanation.pool.ks[-1], explanation.featured.k)]
    return values.loc[:, values.count() > 1].dropna(how="all")
