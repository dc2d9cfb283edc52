"""Headlines: the most useful true fact about a clustering, and about each of its clusters.

An outcome comes first, then the share of the takings, and then what sets a cluster apart. A column that was
not clustered makes a headline only where its difference is significant.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from clusterreport.disclosure.counts import ABOUT
from clusterreport.exhibits.formats import Number, as_share, percent
from clusterreport.phrases import counted, listing
from clusterreport.profiling.amounts import are_takings
from clusterreport.profiling.breakdown import Statistic
from clusterreport.sections.clusters.full_profile import ordered_columns
from clusterreport.sections.page_one.outcomes import outcomes
from clusterreport.sections.wording.cluster_names import clusters_named, is_too_few, noun, short_name
from clusterreport.sections.wording.sentences import capitalised
from clusterreport.sections.wording.statistics import headline_of, value_of
from clusterreport.sections.wording.topics import is_embedded, naming_words
from clusterreport.sections.wording.values import quoted
from clusterreport.study_view import StudyView
from clusterreport.values.names import words

MOST_COLUMNS = 60
NOTABLE = 0.15  # standard deviations
_NOTABLE_RATIO = 1.25  # of a cluster's share of the takings to its size, or the other way round
_PEOPLE = (
    r"\b(account|client|customer|donor|employee|household|member|participant|patient|respondent|student"
    r"|subscriber|user)s?"
)


@dataclass(frozen=True)
class Finding:
    """A sentence without its full stop, and the cluster and the statistic that it tells of, if it has one."""

    text: str
    kind: Literal["outcome", "value", "traits"] = "traits"
    code: int | None = None
    statistic: Statistic | None = None


def finding(study: StudyView) -> Finding:
    """Of the featured clustering as a whole."""
    for kind, statistic in stakes(study):
        lead = np.nan_to_num(statistic.effect[:-1]) * _sizes(study)
        for code in np.argsort(-lead, kind="stable").tolist():
            if lead[code] > 0 and _stands_out(study, statistic, code):
                return Finding(_stake(study, statistic, code), kind, code, statistic)
    return Finding(division(study))


def cluster_finding(study: StudyView, code: int) -> Finding:
    """Of one featured cluster."""
    for kind, statistic in stakes(study):
        if _stands_out(study, statistic, code):
            return Finding(_stake(study, statistic, code), kind, code, statistic)
    name, cases = clusters_named(study, [code]), cases_of(study)
    size = f"{capitalised(name)} holds {percent(study.clusters.shares[code])} of the {cases}"
    if is_too_few(study, code):
        return Finding(size, code=code)
    for column in filter(is_embedded, study.data.typed):
        keywords = [each for each in naming_words(study, column, code) if each.share > each.others]
        if keywords and not study.clusters.remainders[column.encoder.name][code]:
            word = max(keywords, key=lambda each: each.share - each.others)
            own, others = as_share(word.share, word.mark), as_share(word.others, word.others_mark)
            return Finding(f"In {name}, {own} say “{word.text}”, against {others} elsewhere", code=code)
    if traits := notable(study, code):
        return Finding(_contrast(study, traits[0], code), code=code, statistic=traits[0])
    return Finding(size, code=code)


def division(study: StudyView) -> str:
    """How many clusters there are, and what parts them."""
    cases, parts = cases_of(study), counted(study.featured.k, noun(study))
    verb = "fall" if study.verdict.structure == "clear" and not study.overrules else "can be divided"
    opening = f"The {cases} {verb} into {parts}"
    if study.pool.view.is_mostly_embedding:
        remainders = np.any(list(study.clusters.remainders.values()), axis=0)
        top = int(np.argmax(study.clusters.shares[:-1] * ~remainders))
        if study.clusters.keywords and not remainders[top] and not is_too_few(study, top):
            share = percent(study.clusters.shares[top])
            return f"{opening}; the largest topic, with {share}, is “{short_name(study, top)}”"
    columns = [quoted(study, column) for column in study.clusters.profiles.telling[:2]]
    return f"{opening}, which differ most in {listing(columns)}" if columns else opening


def cases_of(study: StudyView) -> str:
    """What the rows are, if their IDs, the file or the title say so, or they are texts or answers."""
    data = study.data
    if data.ids is not None and not data.ids.is_unique:
        return "records"
    names = [str(data.ids.name) if data.ids is not None else "", (data.name or "").partition(".")[0]]
    found = [re.search(rf"{_PEOPLE}(?: ?id| number| no)?$", words(name)) for name in names]
    if people := next(filter(None, found), None):
        return f"{people[1]}s"
    if study.pool.view.is_mostly_embedding and study.clusters.keywords:
        return "texts"
    if people := re.search(rf"{_PEOPLE} (segment|group|type|cluster)", words(study.options.title or "")):
        return f"{people[1]}s"
    worded = [name for name, scale in data.scales.items() if scale.top and not scale.levels[0].isdigit()]
    return "respondents" if 2 * len(worded) > len(data.variables) else "records"


def amounts(study: StudyView) -> list[Statistic]:
    """The shares of totals: takings first, and of those the largest."""
    breakdown = study.clusters.breakdown
    columns = ordered_columns(study, clustered=False) + ordered_columns(study, clustered=True)
    found = (breakdown.find(column, "total") for column in columns[:MOST_COLUMNS])
    totals = [each for each in found if each and not np.isnan(each.values).all()]
    means = {each: _mean(study, each).values[-1] for each in totals if _is_value(study, each)}
    return sorted(totals, key=lambda each: -np.nan_to_num(means.get(each, 0)))


def stakes(study: StudyView) -> Iterator[tuple[Literal["outcome", "value"], Statistic]]:
    """What a reader cares about: each outcome as a rate, a total or a mean, and then the takings."""
    breakdown, held_out = study.clusters.breakdown, outcomes(study)
    for outcome in held_out:
        figure = outcome.statistic or breakdown.find(outcome.column, "total")
        if figure := figure or breakdown.find(outcome.column, "mean"):
            yield "outcome", figure
    for total in amounts(study)[:1]:
        if _is_value(study, total) and total.column not in {each.column for each in held_out}:
            yield "value", total


def notable(study: StudyView, code: int) -> list[Statistic]:
    """The clustered figures in which a cluster differs most from all rows. Those in its name come first."""
    named = {trait.column for trait in study.clusters.naming_traits[code] if trait.than is None}
    columns = [*named, *ordered_columns(study, clustered=True)[:MOST_COLUMNS]]
    found = filter(None, (headline_of(study, column, code) for column in columns))
    kept = [each for each in dict.fromkeys(found) if abs(each.effect[code]) >= NOTABLE]
    return sorted(kept, key=lambda each: (each.column not in named, -abs(each.effect[code]), each.column))


def portions(study: StudyView, statistic: Statistic) -> list[Number]:
    """Each cluster's share of a total, or of the rows with a level. NaN for a mean, or if it is withheld."""
    codes = range(study.featured.k)
    if statistic.kind == "total":
        return [value_of(study, statistic, code) for code in codes]
    if statistic.kind != "share":
        return [as_share(np.nan) for _ in codes]
    mark = ABOUT if any(statistic.bounds) else ""
    return [as_share(each, mark) for each in study.clusters.breakdown.portions(statistic)]


def whole_of(study: StudyView, statistic: Statistic) -> str:
    """What `portions` are shares of."""
    name = quoted(study, statistic.column)
    return name if statistic.kind == "total" else f"those with {name} = {statistic.level}"


def _is_value(study: StudyView, total: Statistic) -> bool:
    return are_takings(study.data.label(total.column))


def _mean(study: StudyView, statistic: Statistic) -> Statistic:
    """A total is tested by its mean."""
    mean = study.clusters.breakdown.find(statistic.column, "mean") if statistic.kind == "total" else None
    return mean or statistic


def _sizes(study: StudyView) -> np.ndarray:
    """Without the noise, which is in no total either."""
    return study.clusters.weighted_sizes / study.clusters.weighted_sizes.sum()


def _stands_out(study: StudyView, statistic: Statistic, code: int) -> bool:
    breakdown, tested = study.clusters.breakdown, _mean(study, statistic)
    if np.isnan([statistic.values[code], tested.values[-1]]).any():
        return False
    if statistic.column in breakdown.tested and not breakdown.direction(tested, code):
        return False
    if statistic.kind == "total":
        return not 1 / _NOTABLE_RATIO < tested.index[code] / 100 < _NOTABLE_RATIO
    return statistic.column in breakdown.tested


def _stake(study: StudyView, statistic: Statistic, code: int) -> str:
    portion, size = portions(study, statistic)[code], _sizes(study)[code]
    # Where values are missing, the share can point the other way than the rate that was tested.
    if not (portion.value - size) * statistic.effect[code] > 0 or str(portion) == percent(size):
        return _contrast(study, _mean(study, statistic), code)
    cases = f"{'assigned ' if study.clusters.noise else ''}{cases_of(study)}"
    link = "and" if portion.value > size else "but only"
    held = f"{link} {portion}" if portion.value else "and none"
    name = capitalised(clusters_named(study, [code]))
    return f"{name} holds {percent(size)} of the {cases} {held} of {whole_of(study, statistic)}"


def _contrast(study: StudyView, statistic: Statistic, code: int) -> str:
    own, overall = value_of(study, statistic, code), value_of(study, statistic, -1)
    column = quoted(study, statistic.column)
    facts = {"mean": f"{column} averages {own}", "top": f"{own} rate {column} in the top two"}
    fact = facts.get(statistic.kind, f"{own} have {column} = {statistic.level}")
    beside = "" if np.isnan(overall.value) else f", against {overall} overall"
    return f"In {clusters_named(study, [code])}, {fact}{beside}"
