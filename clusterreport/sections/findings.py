"""Headlines: the most useful true fact about a clustering, and about each of its clusters.

An outcome comes first, then the share of the takings, and then what sets a cluster apart. A column that was
not clustered makes a headline only where its difference is significant.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from clusterreport.disclosure.counts import ABOUT, FEW
from clusterreport.exhibits.formats import Number, as_share, percent
from clusterreport.exhibits.text import Text
from clusterreport.phrases import counted, listing
from clusterreport.profiling.breakdown import Statistic
from clusterreport.sections.clusters.full_profile import ordered_columns
from clusterreport.sections.page_one.outcomes import outcomes
from clusterreport.sections.wording.cluster_names import clusters_named, is_too_few, noun, short_name
from clusterreport.sections.wording.sentences import capitalised
from clusterreport.sections.wording.statistics import headline_of, top_answer, value_of
from clusterreport.sections.wording.topics import is_embedded, naming_words
from clusterreport.sections.wording.traits import those_with
from clusterreport.sections.wording.values import in_unit, quoted, unit_of
from clusterreport.study_view import StudyView
from clusterreport.values.amounts import are_takings
from clusterreport.values.names import words

Kind = Literal["outcome", "value", "traits"]

MOST_COLUMNS = 60
NOTABLE = 0.15  # standard deviations
_NOTABLE_RATIO = 1.25  # of a cluster's rate or mean to that of all rows, or the other way round
_NOTABLE_GAP = 0.03  # between a cluster's share of the takings and of the rows
_LONGEST_TITLE = 130  # letters
_COUNTED = re.compile(r"number of |(days|weeks|months|years) since |(orders|visits|purchases|transactions)$")
_PEOPLE = (
    r"\b(account|client|customer|donor|employee|household|member|participant|patient|respondent|student"
    r"|subscriber|user)s?"
)


@dataclass(frozen=True)
class Finding:
    """A sentence without its full stop, and the cluster and the statistic that it tells of, if it has one."""

    text: str
    kind: Kind = "traits"
    code: int | None = None
    statistic: Statistic | None = None


def finding(study: StudyView) -> Finding:
    """Of the featured clustering as a whole."""
    found = (finding_on(study, *stake) for stake in stakes(study))
    return next(filter(None, found), None) or Finding(division(study))


def finding_on(study: StudyView, kind: Kind, statistic: Statistic) -> Finding | None:
    """Of the clusters that stand out above all rows, the one that accounts for most of the excess."""
    lead = np.nan_to_num(statistic.effect[:-1]) * sizes(study)
    for code in np.argsort(-lead, kind="stable").tolist():
        if lead[code] > 0 and _stands_out(study, statistic, code):
            return Finding(_stake(study, statistic, code), kind, code, statistic)
    return None


def cluster_finding(study: StudyView, code: int) -> Finding:
    """Of one featured cluster. Where its share is a finding on all of them, this has its rate or mean."""
    found = list(stakes(study))
    for led in filter(None, (finding_on(study, *stake) for stake in found)):
        if led.code == code and led.statistic:
            return replace(led, text=_contrast(study, per_case(study, led.statistic), code))
    for kind, statistic in found:
        is_slight = kind == "value" and abs(statistic.values[code] - sizes(study)[code]) < _NOTABLE_GAP
        if _stands_out(study, statistic, code) and not is_slight:
            return Finding(_stake(study, statistic, code), kind, code, statistic)
    name, cases = clusters_named(study, [code]), cases_of(study)
    size = f"{capitalised(name)} holds {percent(study.clusters.shares[code])} of the {cases}"
    if is_too_few(study, code):
        return Finding(size, code=code)
    for column in filter(is_embedded, study.data.typed):
        keywords = [each for each in naming_words(study, column, code) if each.share > each.others]
        if keywords and not study.clusters.is_remainder[code]:
            word = max(keywords, key=lambda each: each.share - each.others)
            own, others = as_share(word.share, word.mark), as_share(word.others, word.others_mark)
            return Finding(f"In {name}, {own} say “{word.text}”, against {others} elsewhere", code=code)
    if traits := notable(study, code):
        losses = (
            each for each in traits if _is_value(study, each) and each.values[code] < 0 < each.values[-1]
        )
        trait = next(losses, traits[0])
        return Finding(_contrast(study, trait, code), code=code, statistic=trait)
    return Finding(size, code=code)


def how_many(study: StudyView) -> str:
    cases, parts = cases_of(study), counted(study.featured.k, noun(study))
    verb = "fall" if study.verdict.structure == "clear" and not study.overrules else "can be divided"
    return f"The {cases} {verb} into {parts}"


def division(study: StudyView) -> str:
    """How many clusters there are, and what parts them."""
    opening = how_many(study)
    if study.pool.view.is_mostly_embedding:
        remainders = study.clusters.is_remainder
        top = int(np.argmax(study.clusters.shares[:-1] * ~remainders))
        if study.clusters.keywords and not remainders[top] and not is_too_few(study, top):
            share = percent(study.clusters.shares[top])
            return f"{opening}; the largest topic, with {share}, is “{short_name(study, top)}”"
    columns = [quoted(study, column) for column in study.clusters.profiles.telling[:2]]
    return f"{opening}, which differ most in {listing(columns)}" if columns else opening


def widest_gap(study: StudyView, statistic: Statistic, codes: list[int]) -> str:
    """The range of the most telling figure over these clusters, with their names if those are short."""
    known = sorted((c for c in codes if not np.isnan(statistic.values[c])), key=lambda c: statistic.values[c])
    if len(known) < 2 or statistic.column in study.data.cycles:
        return f"How the {noun(study)}s compare"
    opening = f"The {noun(study)}s differ most in {_measured(study, statistic)}: from"
    low, high = (_figure(study, statistic, c) for c in (known[0], known[-1]))
    lowest, highest = (clusters_named(study, [c]) for c in (known[0], known[-1]))
    named = f"{opening} {low} in {lowest} to {high} in {highest}"
    return named if len(named) <= _LONGEST_TITLE else f"{opening} {low} to {high}"


def cases_of(study: StudyView) -> str:
    """What the rows are, by their IDs, the file, the title or a date of joining, or as texts or answers."""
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
    for name in (words(each.name) for each in data.columns):
        if joined := re.fullmatch(rf"(?:dt|date) {_PEOPLE}|{_PEOPLE} since", name):
            return f"{joined[1] or joined[2]}s"
    worded = [name for name, scale in data.scales.items() if scale.top and not scale.levels[0].isdigit()]
    return "respondents" if 2 * len(worded) > len(data.variables) else "records"


def assigned(study: StudyView) -> str:
    """What `sizes` are shares of."""
    return f"{'assigned ' if study.clusters.noise else ''}{cases_of(study)}"


def amounts(study: StudyView) -> list[Statistic]:
    """The shares of totals: takings first, and of those the largest."""
    breakdown = study.clusters.breakdown
    columns = ordered_columns(study, clustered=False) + ordered_columns(study, clustered=True)
    found = (breakdown.find(column, "total") for column in [*breakdown.summed, *columns[:MOST_COLUMNS]])
    totals = [each for each in found if each and not np.isnan(each.values).all()]
    means = {each: per_case(study, each).values[-1] for each in totals if _is_value(study, each)}
    return sorted(totals, key=lambda each: -np.nan_to_num(means.get(each, 0)))


def summed(study: StudyView) -> list[str]:
    return [
        f"{name} is the sum of {listing([quoted(study, part, with_unit=False) for part in parts], 8)}."
        for name, parts in study.clusters.breakdown.summed.items()
    ]


def stakes(study: StudyView) -> Iterator[tuple[Kind, Statistic]]:
    """What a reader cares about: each outcome as a rate, a total or a mean, the takings, and their profit."""
    breakdown, held_out = study.clusters.breakdown, outcomes(study)
    for outcome in held_out:
        figure = outcome.statistic or breakdown.find(outcome.column, "total")
        if figure := figure or breakdown.find(outcome.column, "mean"):
            yield "outcome", figure
    totals = amounts(study)
    profits = [each for each in totals[1:] if _is_profit(study, each) and not _is_profit(study, totals[0])]
    for total in totals[:1] + profits[:1]:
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
    return [
        as_share(np.ceil(100 * portion) / 100, FEW) if bound == FEW else as_share(min(portion, 1), mark)
        for portion, bound in zip(
            study.clusters.breakdown.portions(statistic), statistic.bounds, strict=False
        )
    ]


def whole_of(study: StudyView, statistic: Statistic) -> str:
    """What `portions` are shares of."""
    if statistic.kind == "share":
        return those_with(study, statistic.column, statistic.level)
    subject = quoted(study, statistic.column, with_unit=False)
    return (
        f"the total for {subject}" if subject.startswith("“") else f"the {subject.removeprefix('number of ')}"
    )


def _is_value(study: StudyView, total: Statistic) -> bool:
    return are_takings(study.data.label(total.column))


def _is_profit(study: StudyView, total: Statistic) -> bool:
    return bool(
        re.fullmatch(r"((total|net|gross) )?profits?", words(quoted(study, total.column, with_unit=False)))
    )


def per_case(study: StudyView, statistic: Statistic) -> Statistic:
    """A rate or a mean as it is, and for a total its mean, by which it is tested."""
    mean = study.clusters.breakdown.find(statistic.column, "mean") if statistic.kind == "total" else None
    return mean or statistic


def sizes(study: StudyView) -> np.ndarray:
    """Without the noise, which is in no total either."""
    return study.clusters.weighted_sizes / study.clusters.weighted_sizes.sum()


def _stands_out(study: StudyView, statistic: Statistic, code: int) -> bool:
    breakdown, tested = study.clusters.breakdown, per_case(study, statistic)
    if np.isnan([statistic.values[code], tested.values[-1]]).any():
        return False
    if statistic.column in breakdown.tested and not breakdown.direction(tested, code):
        return False
    ratio = tested.index[code] / 100
    is_far = ratio >= _NOTABLE_RATIO or ratio <= 1 / _NOTABLE_RATIO
    if statistic.kind == "total":
        return is_far
    return statistic.column in breakdown.tested and (is_far or abs(statistic.effect[code]) >= NOTABLE)


def _stake(study: StudyView, statistic: Statistic, code: int) -> str:
    portion, size = portions(study, statistic)[code], sizes(study)[code]
    # Where values are missing, the share can point the other way than the rate that was tested.
    if not (portion.value - size) * statistic.effect[code] > 0 or str(portion) == percent(size):
        return _contrast(study, per_case(study, statistic), code)
    link = "and" if portion.value > size else "but only"
    held = f"{link} {portion}".replace("only <", "under ") if portion.value else "and none"
    name = capitalised(clusters_named(study, [code]))
    return f"{name} holds {percent(size)} of the {assigned(study)} {held} of {whole_of(study, statistic)}"


def _contrast(study: StudyView, statistic: Statistic, code: int) -> str:
    own, overall = (_figure(study, statistic, each) for each in (code, -1))
    name, measured = clusters_named(study, [code]), _measured(study, statistic)
    beside = "" if np.isnan(statistic.values[-1]) else f", against {overall} overall"
    if statistic.kind == "mean":
        link = "on " if measured.startswith("“") else "in "
        if not unit_of(study, statistic.column) and _COUNTED.match(measured):
            link, measured = "", measured.removeprefix("number of ")
        return f"{capitalised(name)} averages {own} {link}{measured}{beside}"
    if measured.startswith("the share who "):
        return f"In {name}, {own} {measured.removeprefix('the share who ')}{beside}"
    if statistic.kind == "share" and (whole := whole_of(study, statistic)).startswith("those whose "):
        return f"In {name}, {whole.removeprefix('those whose ')} for {own}{beside}"
    return f"In {name}, {measured} is {own}{beside}"


def _measured(study: StudyView, statistic: Statistic) -> str:
    column = quoted(study, statistic.column, with_unit=False)
    if statistic.kind == "share":
        return re.sub("of those (?=who |with )", "", f"the share of {whole_of(study, statistic)}", count=1)
    if statistic.kind != "top":
        return column
    if (answer := top_answer(study, statistic.column)) == "agree":
        return f"the share who agree with {column}"
    return f"the share who rate {column} {f'as {answer} or higher' if answer else 'in the top two'}"


def _figure(study: StudyView, statistic: Statistic, code: int) -> Text:
    value = value_of(study, statistic, code)
    return in_unit(study, statistic.column, value) if statistic.kind == "mean" else value
