"""What reports and bundles may read of a study."""

from collections.abc import Mapping
from functools import cached_property

import pandas as pd

from clusterreport.analysis import Analysis
from clusterreport.clustering import Clustering
from clusterreport.edit_syntax import Edit
from clusterreport.errors import InputError
from clusterreport.methods.naming import find_candidate, with_names
from clusterreport.methods.pool import Pool
from clusterreport.options import Options
from clusterreport.phrases import default_title
from clusterreport.predict import Prediction
from clusterreport.profiling import Explanation
from clusterreport.selection.choice import Choice
from clusterreport.selection.match import Match
from clusterreport.selection.ranking import Ranking, Verdict
from clusterreport.selection.stakes import VALUE
from clusterreport.steering.following import followed
from clusterreport.steering.from_options import UNSTEERED, steps_of
from clusterreport.waves.comparison import Comparison
from clusterreport.waves.numbering import inherited_names
from clusterreport.waves.present import compare_with, wave_of
from clusterreport.waves.summary import Wave


class StudyView(Explanation):
    """One choice among an analysis's candidates, to be read only.

    Attributes
    ----------
    data, options, title
        What was clustered, what was asked for, and what the report is called.
    structure, verdict, choice
        Whether the chosen clusters are groups, the answer in short, and the order that led to it.
    candidates, scores, contenders
        Every candidate by name, its indexes, and the names of those that compete, best first.
    chosen, overrules
        The clustering to use, if any, and whether it is another than the recommendation.
    start, steps
        The search's candidate that was settled on, and what the analyst did to get from it to `chosen`.
    unnamed, names
        The chosen candidate without the analyst's names, and those: the given ones and an earlier wave's.
    followed, comparison
        What became of the clusters of `like`, and how the chosen ones differ from them.
    featured, clusters, stability
        The candidate that is described, what its clusters are like, and how well they survive refitting.
        It is the chosen one or, without one, the best.
    shown
        The featured candidate and the other finalists. `Explanation` has the ways to compare them.
    analysis, pool, evidence, ranking
        How the candidates were fitted, measured and compared, for the sections on method and quality.
    """

    def __init__(self, analysis: Analysis, options: Options, choice: Choice, *, inherits_names: bool = True):
        evidence, recommended = analysis.evidence, choice.recommended
        wanted = options.choose or recommended
        self.followed = wave = followed(analysis, options, choice)
        if wave and wave.candidate and not wave.step:
            wanted = wave.candidate.name
        self.start = None if wanted is None else find_candidate(evidence.pool, wanted)
        self.steps, self._search_choice = (
            steps_of(analysis, options, self.start, wave.step if wave else None),
            choice,
        )
        chosen = self.start.name if self.start else None
        if self.steps:
            evidence = derived = self.steps[-1].evidence
            choice, chosen = derived.added_to(choice), derived.candidate.name
        self.unnamed = None if chosen is None else evidence.pool.candidates[chosen]
        inherited = {}
        if inherits_names and analysis.earlier and self.unnamed:
            inherited = inherited_names(self.unnamed, analysis.earlier)
        given = options.names
        self.names = {own: name for own, name in inherited.items() if name not in given.values()} | given
        pool = _named(evidence.pool, chosen, self.names)
        ranking = Ranking(evidence, choice, pool, analysis.index)
        self.analysis, self.data, self.options = analysis, pool.data, options
        self.title = options.title or default_title(pool.data.name, choice.basis)
        self.candidates = pool.candidates
        self.clusterings = {
            name: Clustering(analysis, ranking, name, options.short_form) for name in choice.overall.index
        }
        self.chosen = None if chosen is None else self.clusterings[chosen]
        self.overrules = chosen != recommended
        ranked = (pool.candidates[name] for name in self.clusterings)
        best = min(ranked, key=lambda candidate: (not candidate.competes, candidate.kind == "truth"))
        super().__init__(ranking, self.clusterings[chosen or best.name].description, analysis.projections)
        self.structure = evidence.structure_for(self.featured.name) if chosen else evidence.structure
        confidence, match = evidence.confidence(recommended), evidence.match(recommended)
        self.verdict = Verdict(self.structure.level, recommended, choice.finalists, confidence, match)

    @property
    def scores(self) -> pd.DataFrame:
        return self.ranking.scores

    @property
    def match(self) -> Match | None:
        """Of the featured clusters. None once they are steered, for which it was not calibrated."""
        return None if self.steps else self.evidence.match(self.featured.name)

    @property
    def confidence(self) -> str | None:
        return None if self.steps else self.evidence.confidence(self.featured.name)

    @property
    def prediction(self) -> Prediction | None:
        """With a target: whether clusters help to predict it."""
        # A clustering that the target helped to choose has seen the held-out rows' outcomes.
        has_seen_target = any(stake != VALUE for stake in self.choice.stakes)
        return self.analysis.predict(None if has_seen_target else self.unnamed)

    @property
    def is_as_earlier(self) -> bool:
        """Whether the chosen clustering is the one that follows the earlier wave, unedited."""
        return (
            self.unnamed is not None and self.followed is not None and self.followed.candidate is self.unnamed
        )

    @property
    def wave(self) -> Wave:
        """The featured clusters in figures, for a later wave to compare with."""
        numbers, recommended = (self.unnamed or self.featured).cluster_names, self.choice.recommended
        return wave_of(self.clusters, numbers, self.candidates.get(recommended or ""), self.analysis.earlier)

    @cached_property
    def comparison(self) -> Comparison | None:
        if self.analysis.earlier is None or self.unnamed is None:
            return None
        return compare_with(self.clusters, self.unnamed.cluster_names, self.analysis.earlier)

    @property
    def earlier_labels(self) -> pd.Series | None:
        """By input row, the earlier cluster of its ID. None if no ID recurs."""
        earlier = self.analysis.earlier
        return None if earlier is None else earlier.labels(self.analysis.index)

    @property
    def continuum(self) -> pd.DataFrame | None:
        """By input row, if the rows lie along a curve: the `position` and, if it forks, the `branch`."""
        if (found := self.structure.continuum) is None:
            return None
        columns = {"position": found.positions, "branch": pd.array(found.branches + 1, dtype="Int64")}
        table = pd.DataFrame(columns, self.data.rows).reindex(range(self.data.n_rows))
        return (table if found.branches.any() else table[["position"]]).set_axis(self.analysis.index)

    def edited(self, edits: list[Edit]) -> "StudyView":
        """The same without the analyst's names, and with these edits in place of any others."""
        options = self.options.model_copy(update={"edit": edits, "names": {}})
        return StudyView(self.analysis, options, self._search_choice, inherits_names=False)

    def numbered(self, name: str | None = None) -> "StudyView":
        """The same without the analyst's names, and with the candidate `name` chosen if one is given."""
        is_other = name is not None and (self.chosen is None or name != self.chosen.name)
        changes = UNSTEERED | {"choose": name} if is_other else {}
        options = self.options.model_copy(update=changes | {"names": {}})
        return StudyView(self.analysis, options, self._search_choice, inherits_names=False)


def _named(pool: Pool, chosen: str | None, names: Mapping[str, str]) -> Pool:
    if chosen is not None:
        return with_names(pool, pool.candidates[chosen], names)
    if names:
        raise InputError(
            "No clustering can be recommended, so --names has none to name. Pick one with --choose, or "
            "leave --names out to see why."
        )
    return pool
