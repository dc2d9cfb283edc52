"""`clustering.plot` and `study.plot`: one call gives one figure."""

from collections.abc import Sequence
from numbers import Real

from matplotlib.figure import Figure

from clusterreport.catalog.indexes import INDEXES
from clusterreport.catalog.methods import method_name
from clusterreport.errors import InputError, unknown_name
from clusterreport.methods.naming import find_candidate
from clusterreport.plotting import columns as by_column
from clusterreport.plotting import contents
from clusterreport.plotting.canvas import FULL
from clusterreport.plotting.over_k import curves
from clusterreport.plotting.palette import ACCENT, FAINT, INK
from clusterreport.plotting.radar import radar
from clusterreport.plotting.standalone import alone, cluster_keys, line_key
from clusterreport.profiling import Explanation
from clusterreport.profiling.tsne import PERPLEXITY, most_perplexity

_NOT_INDEXES = {
    "gap_statistic": "Gap statistic",
    "overall": "Overall score",
    "bic": "BIC",
    "icl": "ICL",
    "pseudo_t2": "Pseudo t²",
}


class ClusteringPlots:
    """The figures of one clustering. Each call draws a new one, which is yours to restyle or save.

    Without `columns`, a figure shows the most telling ones.

    Examples
    --------
    >>> figure = study["ward-4"].plot.tsne()
    >>> figure.savefig("map.png", dpi=300)
    """

    def __init__(self, explanation: Explanation):
        self._explanation, self._candidate = explanation, explanation.featured
        self._clusters, self._names = explanation.clusters, explanation.featured.cluster_names
        self._styles = explanation.featured.styles

    def profile(self, columns: Sequence[str] | str | None = None) -> Figure:
        """A heatmap of how each cluster stands out in each column."""
        return by_column.profile(self._clusters.profiles, self._names, columns)

    def distributions(self, columns: Sequence[str] | str | None = None) -> Figure:
        """The distribution of numeric columns in each cluster."""
        return by_column.distributions(self._clusters.profiles, self._names, columns, styles=self._styles)

    def pairs(self, columns: Sequence[str] | str | None = None) -> Figure:
        """Numeric columns against each other, by cluster."""
        return by_column.pairs(self._clusters.profiles, self._names, columns, styles=self._styles)

    def canonical(self) -> Figure:
        """The clusters on the two axes that set their means farthest apart, by held-out rows."""
        name = self._candidate.name
        if name not in self._explanation.canonical:
            raise InputError(f"No axis sets the clusters of {name} apart. Use plot.tsne() to see its rows.")
        figure = contents.canonical_figure(self._explanation, name)
        return alone(figure, self._title("Canonical discriminant plot"), zoom=1.5)

    def tsne(self, perplexity: float | None = None, colour: str | None = None) -> Figure:
        """A t-SNE map of the space that was clustered. It is made without the clusters.

        Parameters
        ----------
        perplexity : float, optional
            About how many neighbours of each row count. Default: 30, or a third of the rows if that is less.
        colour : str, optional
            A column to colour by, in place of the clusters.
        """
        explanation, rows = self._explanation, len(self._explanation.projections.plotted)
        if perplexity is None:
            perplexity = PERPLEXITY
        elif not isinstance(perplexity, Real) or not 1 <= float(perplexity) <= most_perplexity(rows):
            raise InputError(
                f"A map of {rows:,} rows takes a perplexity from 1 to {most_perplexity(rows)}, "
                f"not {perplexity!r}."
            )
        if colour is None:
            figure = contents.map_figure(explanation, self._candidate.name, perplexity)
            return alone(figure, self._title("t-SNE map"), zoom=1.5)
        data = explanation.pool.data
        if not isinstance(colour, str):
            raise InputError("colour takes a column's name. Add these values to the data, and to describe.")
        if colour not in data.values:
            if any(column.name == colour for column in data.columns):
                raise InputError(f"The column '{colour}' has no values to colour by. Name it in describe.")
            raise unknown_name("column", colour, list(data.values))
        figure = contents.map_by_column(explanation, colour, perplexity)
        return alone(figure, f"t-SNE map by {data.label(colour)}", zoom=1.5)

    def silhouette(self) -> Figure:
        """The rows' silhouettes: near 1 deep in its cluster, and below 0 nearer to another."""
        name = self._candidate.name
        if reason := self._explanation.evidence.undefined.get((name, "silhouette")):
            raise InputError(f"{name} has no silhouette: {reason}. Plot another candidate.")
        return alone(contents.silhouette_figure(self._explanation), self._title("Silhouettes"))

    def _title(self, what: str) -> str:
        return f"{what}: {self._candidate.title}"


class StudyPlots:
    """Figures that compare a study's candidates. Each call draws a new one.

    Examples
    --------
    >>> study.plot.radar("ward-4", against="kmeans-3")
    >>> study.plot.over_k("silhouette")
    """

    def __init__(self, explanation: Explanation):
        self._explanation = explanation

    def radar(self, name: str | None = None, against: str | None = None) -> Figure:
        """A candidate's strengths and weaknesses. Further out is better, and the grey core is typical.

        Parameters
        ----------
        name : str, optional
            Default: the chosen clustering.
        against : str, optional
            The candidate to outline beside it. Default: the chosen one, or else the best other finalist.
        """
        explanation, pool = self._explanation, self._explanation.pool
        own = explanation.featured if name is None else find_candidate(pool, name)
        rivals = explanation.shown if against is None else [find_candidate(pool, against)]
        rivals = [rival for rival in rivals if rival.name != own.name][:1]
        values = contents.radar_values(explanation, [each.name for each in (own, *rivals)])
        if values.shape[1] < contents.FEWEST_SPOKES:
            raise InputError(
                f"Too few indexes are defined for {' and '.join(values.index)} to draw a radar chart. "
                "study.undefined gives the reasons."
            )
        scores, *others = values.to_numpy()
        spokes = [INDEXES[key].name for key in values]
        figure = radar(spokes, scores, others[0] if others else None, contents.radar_reach(values))
        keys = [line_key(own.title, ACCENT), *(line_key(each.title, INK, "dashed") for each in rivals)]
        return alone(figure, "Strengths and weaknesses", keys, zoom=1.3)

    def dendrogram(self, method: str | None = None) -> Figure:
        """The top of a tree, in the colours of the chosen clusters.

        Parameters
        ----------
        method : str, optional
            A linkage, such as "ward" or "average". Default: one that found a finalist.
        """
        explanation, featured = self._explanation, self._explanation.featured
        methods = contents.tree_methods(explanation)
        if not methods:
            raise InputError("No method of this study builds a tree. Add ward or average to its methods.")
        if method is not None and method not in methods:
            raise unknown_name("tree", method, methods)
        method, with_ids = method or methods[0], explanation.evidence.options.show_ids
        tree = contents.tree_of(explanation, method, contents.LEAVES_WHEN_WIDE)
        figure = contents.tree_figure(explanation, tree, FULL, with_ids=with_ids)
        keys = cluster_keys(featured.cluster_names, featured.styles)
        return alone(figure, f"Dendrogram: {method_name(method)}", keys)

    def over_k(self, index: str = "overall") -> Figure:
        """An index over the number of clusters, with a line for each method. A band marks the chosen k.

        Parameters
        ----------
        index : str, default "overall"
            Also a classic index, such as "silhouette" or "sse", or "gap_statistic", "bic", "icl" or
            "pseudo_t2".
        """
        explanation = self._explanation
        keys = [key for key in explanation.over_k if key != "candidate"]
        drawn = [key for key in keys if not contents.curve_values(explanation, key).empty]
        if not drawn:
            raise InputError("No method was fitted at several numbers of clusters. Give k a range, as 2-10.")
        if index not in drawn:
            raise unknown_name("curve", index, drawn)
        values = contents.curve_values(explanation, index)
        lines = {key: line for key, line in contents.method_lines(explanation).items() if key in values}
        legend = [line_key(method_name(method), *line) for method, line in lines.items()]
        if len(lines) < values.shape[1]:
            legend.append(line_key("Other methods", FAINT))
        name = INDEXES[index].name if index in INDEXES else _NOT_INDEXES[index]
        figure = curves(values, lines, explanation.featured.k)
        return alone(figure, f"{name} by number of clusters", legend, zoom=2)
