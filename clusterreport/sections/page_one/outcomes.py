"""What the clusters mean for a column that was held out: its rate or its median in each."""

from dataclasses import dataclass

import numpy as np

from clusterreport.disclosure.control import OTHER
from clusterreport.exhibits.blocks import Fact
from clusterreport.exhibits.formats import Number
from clusterreport.exhibits.tables import Cell
from clusterreport.exhibits.text import join
from clusterreport.preparation.dataset import Column
from clusterreport.profiling.breakdown import Statistic
from clusterreport.sections.wording.cluster_names import noun
from clusterreport.sections.wording.statistics import headline_of, times, value_of
from clusterreport.sections.wording.traits import with_level
from clusterreport.sections.wording.values import measure, quoted
from clusterreport.study_view import StudyView
from clusterreport.values.names import suggests

# With a lower ARI, the clusters do not stand for the classes, and rates say more.
PARTIAL_MATCH = 0.4
_MOST_LEVELS = 5
_MOST_OUTCOMES = 2
_SHORT_LABEL = 14


@dataclass(frozen=True)
class Outcome:
    column: str
    label: str
    by_cluster: list[Number]
    overall: Number
    statistic: Statistic | None = None  # of a rate

    @property
    def lifts(self) -> np.ndarray:
        """Each cluster's value over that of all rows, where such a ratio means something."""
        if self.statistic:
            return self.statistic.index[:-1] / 100
        values = np.array([each.value for each in self.by_cluster])
        is_ratio = self.overall.value > 0 and np.nanmin(values) >= 0 and self.overall.format.grouped
        return values / (self.overall.value if is_ratio else np.nan)


def outcomes(study: StudyView) -> list[Outcome]:
    """Of the target and the truths, unless they are many classes or classes that the clusters match."""
    values = study.clusters.profiles.values
    held_out = [c.name for c in study.data.columns if c.name in values and _is_outcome(study, c)]
    return [outcome for column in held_out if (outcome := _outcome(study, column))][:_MOST_OUTCOMES]


def _is_outcome(study: StudyView, column: Column) -> bool:
    """Of the truths that were guessed, a species or an earlier cluster is a kind and no result."""
    if column.role != "truth" or column.flag == "--truth" or "outcome" in suggests(column.name):
        return column.role in ("truth", "target")
    return "kind" not in suggests(column.name) and study.data.values[column.name].nunique() == 2


def _outcome(study: StudyView, column: str) -> Outcome | None:
    profiles, name, rate = study.clusters.profiles, quoted(study, column), None
    if column not in profiles.categorical:
        numbers = profiles.numbers(column)
        label, values = f"Median {name}", [measure(numbers, median) for median in numbers.quartiles[:, 1]]
    else:
        named = sum(level != OTHER for level in profiles.categories(column).levels)
        is_matched = match_with(study, column) >= PARTIAL_MATCH
        has_rates = named == 2 or (2 < named <= _MOST_LEVELS and not is_matched)
        if not has_rates or (rate := headline_of(study, column)) is None:
            return None
        label = with_level(study, column, rate.level)
        values = [value_of(study, rate, code) for code in range(profiles.k + 1)]
    *by_cluster, overall = values
    is_blank = np.isnan([each.value for each in by_cluster]).all()
    return None if is_blank else Outcome(column, label, by_cluster, overall, rate)


def outcome_header(outcome: Outcome) -> Cell:
    return Cell(outcome.label, fit="nowrap" if len(outcome.label) <= _SHORT_LABEL else "")


def outcome_cell(study: StudyView, outcome: Outcome, code: int) -> Cell:
    """The rate or median, with its lift."""
    sign = study.clusters.breakdown.direction(outcome.statistic, code) if outcome.statistic else 0
    lift = times(outcome.lifts[code])
    return Cell(outcome.by_cluster[code], lift and join(lift, "\u00a0overall"), sign=sign)


def match_with(study: StudyView, column: str) -> float:
    """The described clustering's ARI with a column of known classes; NaN for any other column."""
    key = "ari" if column == next(iter(study.data.truths), None) else f"ari:{column}"
    return study.scores.at[study.featured.name, key] if key in study.scores else np.nan


def as_fact(study: StudyView, outcome: Outcome) -> Fact:
    return Fact(outcome.label, _range(outcome), f"By {noun(study)}; {outcome.overall} overall")


def _range(outcome: Outcome) -> str:
    known = [each for each in outcome.by_cluster if not np.isnan(each.value)]
    known.sort(key=lambda each: each.value)
    return " to ".join(dict.fromkeys(map(str, (known[0], known[-1]))))


def differences_remain(study: StudyView) -> str | None:
    """For after "Clusters do not help to predict", which is easily read as "they do not differ"."""
    result, breakdown, what = study.prediction, study.clusters.breakdown, noun(study)
    if result is None or result.reason or (result.difference and result.difference.high < 0):
        return None
    if result.target not in breakdown.tested:
        return None
    codes = range(study.featured.k)
    if not any(breakdown.direction(each, code) for each in breakdown.of(result.target) for code in codes):
        return None
    outcome = next((each for each in outcomes(study) if each.column == result.target), None)
    span = f" ({outcome.label}: {_range(outcome)})" if outcome else ""
    return f"The {what}s do differ in it{span}, but a model of the same columns sees that without them."
