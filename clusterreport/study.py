"""The result of an analysis, from which any other choice among its candidates is one call away."""

from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import pandas as pd

from clusterreport.analysis import Analysis
from clusterreport.bundle.earlier import read_like
from clusterreport.bundle.matching import follow_edits, follow_names, without_inherited
from clusterreport.clustering import Clustering, UnratedClustering
from clusterreport.edit_syntax import Edit
from clusterreport.errors import InputError
from clusterreport.geometry.cached import cached
from clusterreport.geometry.process_state import quiet_libraries
from clusterreport.geometry.threads import computing
from clusterreport.methods.model import Model
from clusterreport.methods.naming import find_candidate
from clusterreport.methods.pool import Pool
from clusterreport.option_help import lists_options
from clusterreport.options import NAME_ORIGIN, OUTPUT_OPTIONS, Options
from clusterreport.predict import Prediction
from clusterreport.selection.choice import Choice, choose
from clusterreport.selection.evidence import Evidence
from clusterreport.selection.ranking import Ranking, Verdict
from clusterreport.selection.sole import takes_the_recommendation
from clusterreport.selection.weighted_mean import aim_of
from clusterreport.steering.answers import answers_of, with_answers, with_known_rows
from clusterreport.steering.changes import edit_table, warn_of_slices
from clusterreport.steering.edits import edit_steps
from clusterreport.steering.known_rows import known_among, rows_to_label
from clusterreport.steering.naming import names_after, own_name
from clusterreport.study_view import StudyView
from clusterreport.user_labels.vectors import attach_vectors

if TYPE_CHECKING:
    from clusterreport.explore.panel import Panel
    from clusterreport.plotting.accessors import StudyPlots


@lists_options(name for name in Options.model_fields if name not in OUTPUT_OPTIONS)
def analyze(data: Any, **options: Any) -> "Study":
    """Cluster a table in many ways, and judge the results.

    Parameters
    ----------
    data : path, DataFrame or array
        One row per case. It is never written to.
    **options
        Those of the command line, listed below. `methods` may include scikit-learn clusterers, and
        `labels`, `truth`, `target` and `known` may be vectors.

    Returns
    -------
    Study

    Raises
    ------
    InputError
        For bad data or options. The message names the remedy.

    Examples
    --------
    >>> study = cr.analyze("penguins.csv", k=range(2, 6), ignore="year")
    >>> study.chosen.profile()
    """
    with quiet_libraries:  # pandas changes the warning filters too, and not safely among threads
        data, options = attach_vectors(data, with_known_rows(data, options))
        parsed = Options.parse(options)
        plain = parsed.model_copy(update={"edit": [], "names": {}, **dict.fromkeys(NAME_ORIGIN)})
        analysis = Analysis.fit(data, parsed, partial(read_like, data, parsed) if parsed.like else None)
        study = Study(analysis, plain)
        if takes_the_recommendation(parsed):
            return study
        parsed = without_inherited(study.view, parsed)
        if parsed.edit:
            study = study._with(edit=follow_edits(study.view.numbered(), parsed))
        for step in edit_steps(study.view.steps):
            warn_of_slices(step, step.names_before[0])
        return study.choose(names=follow_names(study.view.numbered(), parsed)) if parsed.names else study


class Study:
    """A table's candidate clusterings, their scores, and one choice among them. Get one from `analyze`.

    ``study[name]`` is any candidate as a `Clustering`, and iterating gives their names, best first.
    A study never changes. It shows its verdict in Jupyter, and can be pickled with its data.

    Attributes
    ----------
    verdict : Verdict
        The `structure`, the `recommended` candidate, the `finalists`, the `confidence` and the `match`.
    chosen : Clustering or None
        The recommendation, unless you chose another; None if there is neither.
    options : Options
        Those with which `analyze` would make this study.

    Examples
    --------
    >>> study = cr.analyze(penguins)
    >>> study["ward-4"].sizes
    >>> mine = study.choose("ward-4", names={1: "Gentoo"})
    >>> cr.report(mine, out="reports/penguins")
    """

    def __init__(self, analysis: Analysis, options: Options, choice: Choice | None = None):
        self.analysis, self.options, self.data, self._choice = analysis, options, analysis.data, choice
        sole = analysis.sole_candidate if choice is None and takes_the_recommendation(options) else None
        self.chosen = self.view.chosen if sole is None else UnratedClustering(self, sole)

    @cached
    def choice(self) -> Choice:
        """The order of the candidates under the aim."""
        return self._choice or choose(self.analysis.evidence, aim_of(self.options))

    @cached
    def view(self) -> StudyView:
        """What reports read of this study."""
        return StudyView(self.analysis, self.options, self.choice)

    @property
    def pool(self) -> Pool:
        """``pool.candidates[name].found_by`` lists the fits that gave the same partition."""
        return self.view.pool

    @property
    def ranking(self) -> Ranking:
        """Offers ``rows(name)`` and ``clusters(name)``: the indexes of single rows and clusters."""
        return self.view.ranking

    @property
    def evidence(self) -> Evidence:
        """What is known of the candidates, whatever the aim."""
        return self.view.evidence

    @property
    def verdict(self) -> Verdict:
        """How clear the `structure` is, the `recommended` candidate, the `finalists` and the `confidence`."""
        return self.view.verdict

    @property
    def scores(self) -> pd.DataFrame:
        """A row per candidate, best first: `method`, `k`, every index and `overall`."""
        return self.ranking.scores

    @property
    def undefined(self) -> dict[tuple[str, str], str]:
        """The reason for each NaN in `scores`, by (candidate, key)."""
        return self.ranking.undefined

    def __getitem__(self, name: str) -> Clustering:
        name = find_candidate(self.pool, name).name
        return self.chosen if self.chosen and self.chosen.name == name else self.view.clusterings[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.view.clusterings)

    def __contains__(self, name: object) -> bool:
        return any(name in candidate.found_by for candidate in self.pool.candidates.values())

    def choose(
        self,
        name: str | None = None,
        *,
        known: Any = None,
        names: Mapping[Any, str] | str | None = None,
        aim: str | None = None,
        weights: Mapping[str, float] | str | None = None,
        answers: Mapping[str, float] | None = None,
        short_form: int | None = None,
    ) -> "Study":
        """Settle on another candidate, steer by known rows, name the clusters, or take another aim.

        No candidate is fitted again, and this study stays as it is. A new aim may bring new finalists,
        whose stability is then measured. Another candidate, aim or known row starts without this study's
        edits, and another candidate also without its known rows.

        Parameters
        ----------
        name : str, optional
            The candidate to describe, save and assign with. Default: the present one or, with a new aim,
            its recommendation.
        known : Series, mapping, column or path, optional
            The groups of a few cases, on the index of `cases` or on their IDs. Blanks are passed over. They
            add to the earlier ones, which ``{}`` removes.
        names : mapping, optional
            New names for the chosen clusters, by their number or present name. Earlier names stay as long
            as the candidate does; ``{}`` removes them.
        aim, weights, answers : optional
            What a good clustering means, as in `analyze`. Giving one replaces all three.
        short_form : int, optional
            The most columns that the portable rule may use. Default: as in this study.

        Returns
        -------
        Study

        Examples
        --------
        >>> mine = study.choose("ward-4", names={1: "Loyal", 2: "Lapsed"})
        >>> study.choose(aim="compact").chosen
        """
        aims = {"aim": aim, "weights": weights, "answers": answers}
        keeps_aim = all(value is None for value in aims.values())
        is_other = name and not (self.view.steps and name == self.view.featured.name)
        options = self.options.without_known() if is_other else self.options
        if known is not None:
            options = with_answers(self.analysis, options, known)
        values: dict[str, Any] = dict(options) | {"names": None} | ({} if keeps_aim else aims)
        if is_other or known is not None or not keeps_aim:
            values |= {"choose": name if is_other else None, "edit": None}
        if short_form is not None:
            values["short_form"] = short_form
        unnamed = Study(self.analysis, Options.parse(values), self.choice if keeps_aim else None)
        values["names"] = _renamed(self._names_that_hold(unnamed), names, unnamed.view.names)
        return Study(self.analysis, Options.parse(values), unnamed.choice)

    def _names_that_hold(self, other: "Study") -> dict[str, str]:
        """All for the same candidate and, after more answers, those of the known groups."""
        if other.view.unnamed is self.view.unnamed:
            return self.options.names
        before, after = known_among(self.view.steps), known_among(other.view.steps)
        if before is None or after is None or self.options.edit:
            return {}
        groups = set(before.answers) & set(after.answers)
        return {own: name for own, name in self.options.names.items() if own in groups}

    @property
    def cases(self) -> pd.DataFrame:
        """A row per clustered case, on the data's own index: its ID, and its values in their own units."""
        data = self.data
        ids = [] if data.ids is None else [data.ids.iloc[data.rows].reset_index(drop=True)]
        return pd.concat([*ids, data.values], axis=1).set_axis(self.analysis.index[data.rows])

    @property
    def continuum(self) -> pd.DataFrame | None:
        """If the rows lie along a curve: each row's `position` from 0 to 1 and, if it forks, its `branch`."""
        return self.view.continuum

    def to_label(self, n: int = 20) -> pd.DataFrame:
        """The cases whose groups would tell most, given those that are known already.

        Parameters
        ----------
        n : int
            How many. There are fewer if the sample has no more that are unlabelled.

        Returns
        -------
        pandas.DataFrame
            Rows of `cases`.

        Examples
        --------
        >>> rows = study.to_label(20)
        >>> mine = study.choose(known=pd.Series(answers, rows.index))
        """
        rows = rows_to_label(self.analysis, answers_of(self.analysis, self.options), n)
        return self.cases.iloc[self.data.rows.searchsorted(rows)]

    @property
    def known(self) -> pd.DataFrame | None:
        """A row per known case, if there are any: its `group`, the one `predicted` when that is hidden,
        whether that is `right`, and whether the data has `contradicted` it."""
        step = known_among(self.view.steps)
        return step and step.checks.set_axis(self.analysis.index[step.checks.index])

    def merge(self, *clusters: Any) -> "Study":
        """Join two or more of the chosen clusters. This study stays as it is, and nothing is fitted again.

        The first of them keeps its number, place and colour, and so does every other cluster. Names are
        joined, as "Loyal + Lapsed".

        Parameters
        ----------
        *clusters : int or str
            Each by its number or name.

        Returns
        -------
        Study
            Its `chosen` is the edited clustering.

        Examples
        --------
        >>> mine = study.merge(2, 4)
        """
        is_a_list = len(clusters) == 1 and pd.api.types.is_list_like(clusters[0])
        return self._edited({"merge": list(map(self._own_name, clusters[0] if is_a_list else clusters))})

    def split(self, cluster: Any, k: int | None = None) -> "Study":
        """Divide one of the chosen clusters, by a search in its rows alone. This study stays as it is.

        The largest part keeps the cluster's number, place and colour, and the others get new ones. A name
        is numbered, as "Loyal 1". If the cluster shows no clear groups, a warning says so.

        Parameters
        ----------
        cluster : int or str
            Its number or name.
        k : int, optional
            The number of parts. Default: the search finds it.

        Returns
        -------
        Study
            Its `chosen` is the edited clustering, and its `edits` say whether the cluster has groups.

        Examples
        --------
        >>> mine = study.split(1, k=3)
        """
        with quiet_libraries:
            study = self._edited({"split": self._own_name(cluster), "k": k})
        warn_of_slices(edit_steps(study.view.steps)[-1], str(cluster))
        return study

    @property
    def edits(self) -> pd.DataFrame:
        """A row per edit: clusters `before` and `after`, any `groups` inside, and changes in indexes."""
        return edit_table(self.view.steps)

    @property
    def changes(self) -> pd.DataFrame | None:
        """With `like`: the `earlier` and `present` clusters, their `fate`, shares, `finding` and `p`."""
        return None if self.view.comparison is None else self.view.comparison.frame

    @property
    def earlier_labels(self) -> pd.Series | None:
        """With `like`, if IDs recur: each row's cluster in the earlier wave, and blank for one who joined."""
        return self.view.earlier_labels

    def _own_name(self, cluster: Any) -> str:
        if self.view.unnamed is None:
            raise InputError("No clustering was recommended, so there is none to edit. Take one with choose.")
        return own_name(self.view.unnamed, self.view.names, cluster)

    def _edited(self, edit: Edit) -> "Study":
        unnamed = self._with(edit=[*self.options.edit, edit], names=None)
        return unnamed._with(names=names_after(edit_steps(unnamed.view.steps)[-1], self.view.names))

    def _with(self, **changes: Any) -> "Study":
        return Study(self.analysis, Options.parse(dict(self.options) | changes), self.choice)

    def explore(self) -> "Panel[Study]":
        """Pick, weigh, label and edit by mouse, in Jupyter. This needs the extra `lab`.

        Returns
        -------
        Panel
            A widget. Its `study` is the result so far, and its `code` has the lines of Python that make it.

        Examples
        --------
        >>> panel = study.explore()
        >>> panel
        >>> cr.report(panel.study, out="reports/mine")
        """
        if find_spec("ipywidgets") is None:
            raise InputError('explore needs ipywidgets. Install it with: pip install "clusterreport[lab]"')
        from clusterreport.explore.panel import Panel

        return Panel(self)

    def labels_of(self, name: str) -> pd.Series:
        """One column of `labels`, which is quicker on a large table.

        Parameters
        ----------
        name : str
            A candidate.

        Returns
        -------
        pandas.Series
            The same as ``study[name].labels``.
        """
        return self[name].labels

    @cached_property
    def labels(self) -> pd.DataFrame:
        """A column per candidate, best first, and a row per input row, on the data's own index."""
        with computing(self.options.jobs):
            return pd.DataFrame({name: self[name].labels.array for name in self}, self.analysis.index)

    def assign(self, new_rows: Any, *, portable: bool = False, as_of: Any = None) -> pd.DataFrame:
        """Put new rows into the chosen clusters, as ``study.chosen.assign`` does.

        Parameters
        ----------
        new_rows : path, DataFrame or array
            Rows with the columns that were clustered.
        portable : bool
            Use the rule that needs no original row.
        as_of : date, optional
            For a log, the day from which recency is counted. Default: the last day of either log.

        Returns
        -------
        pandas.DataFrame
            Each row's `cluster`, `far`, `confidence` and `second`, and a mixture's probabilities.
        """
        if self.chosen is None:
            raise InputError(
                "No clustering was recommended, so there is none to assign to. Try other options, or take "
                "one anyway with study.choose(name)."
            )
        return self.chosen.assign(new_rows, portable=portable, as_of=as_of)

    @property
    def plot(self) -> "StudyPlots":
        """Figures that compare the candidates: `radar`, `dendrogram` and `over_k`."""
        from clusterreport.plotting.accessors import StudyPlots

        return StudyPlots(self.view)

    @property
    def prediction(self) -> Prediction | None:
        """With a target: whether clusters help to predict it. A study of its own, on training rows only."""
        return self.view.prediction

    @property
    def methods_text(self) -> str:
        """A paragraph for a paper on how the chosen clustering was made, and then its references."""
        from clusterreport.sections.method.paragraph import methods_text

        return methods_text(self.view)

    @property
    def model(self) -> Model | None:
        """The chosen clustering's rule for new rows."""
        return None if self.chosen is None else self.chosen.model

    def __repr__(self) -> str:
        chosen = f", {self.chosen.name} chosen" if self.chosen and self.view.overrules else ""
        rows, candidates = self.data.n_rows, len(self.view.clusterings)
        return f"<Study of {rows:,} rows, {candidates} candidates{chosen}: {self.verdict}>"

    def _repr_html_(self) -> str:
        from clusterreport.sections.page_one.section import in_short

        return in_short(self.view)._repr_html_()


def _renamed(
    earlier: dict[str, str], names: Mapping[Any, str] | str | None, inherited: dict[str, str]
) -> dict[str, str]:
    """Names by cluster number. `names` go by a number or an earlier name; empty ones remove all."""
    if names is None:
        return earlier
    given, numbers = (
        Options.parse({"names": names}).names,
        {name: key for key, name in (inherited | earlier).items()},
    )
    return earlier | {numbers.get(key, key): name for key, name in given.items()} if given else {}
