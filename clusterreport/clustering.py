"""One candidate clustering, as its user sees it."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from clusterreport.analysis import Analysis
from clusterreport.assigning.drift import DriftMonitor
from clusterreport.assigning.pipeline import Pipeline
from clusterreport.assigning.portable import ShortForm, portable_model, short_forms
from clusterreport.assigning.training_labels import TrainingLabels, may_move_training_rows
from clusterreport.disclosure.control import EXACT
from clusterreport.geometry.threads import computing
from clusterreport.methods.memberships import memberships
from clusterreport.methods.model import Model
from clusterreport.methods.naming import cluster_index
from clusterreport.methods.pool import Candidate
from clusterreport.profiling import Description, Explanation, tables
from clusterreport.progress import LOGGER
from clusterreport.selection.ranking import Ranking
from clusterreport.values.labeling import label_values

if TYPE_CHECKING:
    from clusterreport.plotting.accessors import ClusteringPlots


class Clustering:
    """One way of dividing the rows. Get one as ``study[name]`` or ``study.chosen``.

    Every table numbers or names the clusters as `labels` does.

    Attributes
    ----------
    name : str
        The candidate's name in ``study.scores``, such as "ward-4".
    title : str
        What the report calls it, such as "Ward, 4 clusters".
    k : int
        The number of clusters.

    Examples
    --------
    >>> ward = cr.analyze(penguins)["ward-4"]
    >>> penguins["segment"] = ward.labels
    >>> ward.profile()
    >>> ward.plot.canonical()
    """

    def __init__(self, analysis: Analysis, ranking: Ranking, name: str, short_form: int | None = None):
        self._analysis, self._ranking, self._short_form = analysis, ranking, short_form
        self._candidate, self._options = ranking.pool.candidates[name], analysis.evidence.options
        self.description = Description(
            ranking.pool, self._candidate, self._options, ranking.choice.basis == "segments"
        )
        self.name, self.title, self.k = name, self._candidate.title, self._candidate.k

    @property
    def labels(self) -> pd.Series:
        """Each row's cluster, on the data's own index: -1 for noise, blank for a row with too few values."""
        return _labels(self._analysis, self._candidate, self.description.codes)

    @property
    def sizes(self) -> pd.Series:
        """The rows in each cluster or, with `row_weight`, the sum of their weights. Noise is in none."""
        return pd.Series(self.description.weighted_sizes, cluster_index(self._candidate), name="rows")

    def profile(self) -> pd.DataFrame:
        """What each cluster is like, in the data's own units.

        Returns
        -------
        pandas.DataFrame
            A row per cluster, and the most telling column first. A numeric column gives its median, and a
            categorical one the share of each level, as "island = Biscoe". As in the report, a sample of at
            most 50,000 rows stands for a large table. Row weights count.
        """
        return tables.profile(self.description.exact_profiles).set_axis(cluster_index(self._candidate))

    def rules(self) -> pd.DataFrame:
        """A rule of thumb for each cluster, of at most three conditions.

        Returns
        -------
        pandas.DataFrame
            A row per cluster: the `rule` as text, the share of the cluster that it finds (`recall`), and the
            share of the rows it finds that are in the cluster (`precision`). Blank where no rule fits.
        """
        return tables.rules(self.description.exact_profiles).set_axis(cluster_index(self._candidate))

    def words(self) -> pd.DataFrame:
        """The telling words and phrases in each cluster's texts.

        Returns
        -------
        pandas.DataFrame
            A row for each, the most telling of its cluster first: the `column` of texts, the `word`, its
            `share` of the cluster's texts and that of the `others`. Empty without texts.
        """
        found = tables.words(self.description.keywords_under(EXACT))
        return found.set_axis(cluster_index(self._candidate).take(found.index))

    def stability(self) -> pd.DataFrame:
        """How well each cluster comes back when its method is refitted on subsamples.

        Returns
        -------
        pandas.DataFrame
            A row per cluster: its `rows`, and its mean `jaccard` overlap with its best match. From 0.75 a
            cluster counts as stable. Your own labels have no method to refit, so theirs is NaN. A
            `remainder` only holds the rows that fit nowhere else, and is no group however well it comes back.
        """
        found = self._ranking.evidence.stability([self.name]).get(self.name)
        columns = {"rows": self.description.sizes, "jaccard": np.nan if found is None else found.jaccard}
        table = pd.DataFrame(columns, cluster_index(self._candidate))
        return table.assign(remainder=self.description.is_remainder)

    def confidence(self) -> pd.DataFrame:
        """How surely each row is in its cluster, as in labels.csv and by the measure of `assign`.

        Returns
        -------
        pandas.DataFrame
            On the data's own index: the `confidence` from 0 to 1, and the `second` best cluster. Below 0.5
            a row lies nearer to that, or is more likely elsewhere than in its own. The confidence is blank
            for a row with too few values, and for noise unless a mixture gives that a probability.
        """
        data, features = self._ranking.pool.data, self._candidate.view.features
        with computing(self._options.jobs):
            table = self.model.certainty(features, self.description.codes, data.rows, data.n_rows)
        return table.set_axis(self._analysis.index)

    def memberships(self) -> pd.DataFrame:
        """How much each row belongs to each cluster.

        Returns
        -------
        pandas.DataFrame
            On the data's own index, with a column per cluster: the probabilities if a mixture found this
            clustering, and else 1 or 0. Noise has only 0, and a row with too few values only NaN.
        """
        pool = self._ranking.pool
        table = np.full((pool.data.n_rows, self.k), np.nan)
        with computing(self._options.jobs):
            table[pool.data.rows] = memberships(pool, self._candidate)
        return pd.DataFrame(table, self._analysis.index, cluster_index(self._candidate), copy=False)

    def assign(self, new_rows: Any, *, portable: bool = False, as_of: Any = None) -> pd.DataFrame:
        """Put new rows into these clusters. Nothing is fitted again, and drift is logged as a warning.

        A row that was clustered keeps its label. For others the rule may be approximate:
        ``model.self_agreement`` is the share of the clustered rows that it would place rightly.

        Parameters
        ----------
        new_rows : path, DataFrame or array
            Rows with the columns that were clustered.
        portable : bool
            Use the rule that needs no original row, as ``assign --portable`` and exported SQL do.
        as_of : date, optional
            For a log, the day from which recency is counted. Default: the last day of either log.

        Returns
        -------
        pandas.DataFrame
            On the new rows' own index: each row's `cluster`, whether it is `far` from every cluster, the
            `confidence` from 0 to 1, the `second` best cluster and, for a mixture, the probabilities `p_1`,
            `p_2` and so on. All are blank for a row with too few values.

        Raises
        ------
        InputError
            If a column that the rule needs is absent, unreadable or wholly empty.
        """
        model = self.portable if portable else self.model
        monitor = DriftMonitor(self._analysis.summary, model)
        with computing(self._options.jobs):
            known = self._training_labels if may_move_training_rows(model) and not portable else None
            options, name = self._analysis.source_options, self._ranking.pool.data.name
            assigned = Pipeline(model, options, name, monitor, known, {"as_of": as_of}).assign(new_rows)
        if (drift := monitor.drift()).has_moved:
            LOGGER.warning("%s", drift)
        return assigned

    @cached_property
    def _training_labels(self) -> TrainingLabels:
        return TrainingLabels(self.model, self._candidate.view.features, self.description.codes)

    @property
    def plot(self) -> "ClusteringPlots":
        """Its figures: `profile`, `distributions`, `pairs`, `canonical`, `tsne` and `silhouette`."""
        from clusterreport.plotting.accessors import ClusteringPlots

        return ClusteringPlots(self.explanation)

    @cached_property
    def model(self) -> Model:
        """The rule for new rows, as a bundle stores it."""
        with computing(self._options.jobs):
            return Model.of(self._candidate)

    @cached_property
    def portable(self) -> Model:
        """The rule that needs no original row: `model` or a stand-in. InputError says why there is none."""
        with computing(self._options.jobs):
            return portable_model(self._candidate, self.model, self._options.seed, self._short_form)

    @cached_property
    def short_forms(self) -> list[ShortForm]:
        """The most telling 1, 2, 3 and more `columns`, with the held-out `agreement` of a rule on them."""
        with computing(self._options.jobs):
            return short_forms(self._candidate, self._options.seed, self._short_form)

    @cached_property
    def explanation(self) -> Explanation:
        """The statistics behind the report's sections, with this clustering as their subject."""
        return Explanation(self._ranking, self.description, self._analysis.projections)

    def __repr__(self) -> str:
        return f"<Clustering {self.name}: {self.title}>"


class UnratedClustering(Clustering):
    """A study's only candidate. Its labels need no reference ensemble, which waits for other questions."""

    def __init__(self, study: Any, candidate: Candidate):
        self._study, self._unrated = study, candidate
        self.name, self.title, self.k = candidate.name, candidate.title, candidate.k

    @property
    def labels(self) -> pd.Series:
        """As those of any clustering."""
        with computing(self._study.options.jobs):
            return _labels(self._study.analysis, self._unrated, self._unrated.codes)

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("__", "_repr", "_ipython", "_study")):  # asked by pickle and Jupyter
            raise AttributeError(name)
        return getattr(self._study.view.chosen, name)


def _labels(analysis: Analysis, candidate: Candidate, codes: np.ndarray) -> pd.Series:
    values = label_values(codes, candidate.cluster_names, analysis.data.rows, analysis.data.n_rows)
    return pd.Series(values, analysis.index, name=candidate.name)
