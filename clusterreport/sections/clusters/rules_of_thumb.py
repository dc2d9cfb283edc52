"""The rules of thumb, in words."""

from itertools import groupby
from typing import Any

import numpy as np

from clusterreport.exhibits.blocks import Heading, footnote, hint
from clusterreport.exhibits.formats import Number, as_count, as_share
from clusterreport.exhibits.tables import Cell, table
from clusterreport.exhibits.text import Span, join, muted
from clusterreport.profiling.rules_of_thumb import Condition, RuleOfThumb
from clusterreport.sections.page_one.cluster_table import MOST_CLUSTERS_LISTED
from clusterreport.sections.wording.cluster_names import cluster_label, is_too_few, noun, short_name
from clusterreport.sections.wording.sentences import starting
from clusterreport.sections.wording.statistics import on_marks
from clusterreport.sections.wording.traits import level_phrase
from clusterreport.sections.wording.values import in_unit, is_reversed, measure, quoted
from clusterreport.study_view import StudyView


def rules_of_thumb(study: StudyView) -> list[Any]:
    what = noun(study)
    if not any(study.clusters.rules):
        return []
    is_first_listing = study.featured.k > MOST_CLUSTERS_LISTED or not study.chosen
    rows: list[list[Any]] = []
    for code, rule in enumerate(study.clusters.rules):
        reason = muted("Too few rows" if is_too_few(study, code) else "No short rule fits")
        name = short_name(study, code) if is_first_listing else ""
        text = Cell(conditions(study, rule) if rule else reason, name)
        accuracy = accuracy_of(rule) if rule else [as_share(np.nan)] * 2
        rows.append([cluster_label(study, code), text, as_count(study.clusters.sizes[code]), *accuracy])
    header = [what.capitalize(), "Rule", "Rows", "Finds", "Right"]
    rules = table(header, rows, density="compact" if is_first_listing else "")
    return [
        Heading("Rules of thumb", 3),
        hint(on_accuracy(study)),
        rules,
        footnote(on_marks(study, rules)),
    ]


def on_accuracy(study: StudyView, rows: str = "rows") -> str:
    return (
        f"“Finds” is the share of the {noun(study)} that meets the rule; “right” is the share of {rows} "
        f"meeting it that are in the {noun(study)}."
    )


def accuracy_of(rule: RuleOfThumb) -> list[Number]:
    """Its recall and precision."""
    if rule.tallies is None:
        return [as_share(rule.recall), as_share(rule.precision)]
    return [as_share(rule.tallies.shown[side, 0], rule.tallies.marks[side, 0]) for side in (0, 1)]


def conditions(study: StudyView, rule: RuleOfThumb) -> Span:
    """Such as "tenure over 12 and up to 40, and two year contract"."""
    texts = []
    for column, group in groupby(rule.conditions, key=lambda condition: condition.column):
        tests = " and ".join(_test(study, condition) for condition in group)
        is_level = column in study.clusters.profiles.categorical
        texts.append(tests if is_level else f"{quoted(study, column, with_unit=False)} {tests}")
    texts[0] = starting(texts[0])
    return join(texts, between=muted(", and " if any(" and " in text for text in texts) else " and "))


def _test(study: StudyView, condition: Condition) -> str:
    """For ordered answers, the threshold is the first or last that passes."""
    column, relation, value = condition.column, condition.relation, condition.value
    if isinstance(value, str):
        if relation == "=":
            return level_phrase(study, column, value)
        return f"{quoted(study, column)} other than “{value}”"
    if scale := study.data.scales.get(column):
        above = int(np.searchsorted(scale.points, value, "right"))
        if 0 < above < len(scale.points):
            level = scale.levels[above if relation == ">" else above - 1]
            if above == (len(scale.points) - 1 if relation == ">" else 1):
                return f"is\u00a0{level}"
            is_flipped = is_reversed(study, column) and not level.isdigit()
            return f"{'at least' if (relation == '>') != is_flipped else 'at most'}\u00a0{level}"
    numbers = study.clusters.profiles.numbers(column)
    word = "over" if relation == ">" else "is" if value == numbers.ordered[0] else "up to"
    return f"{word}\u00a0{in_unit(study, column, measure(numbers, value, digits=15))}"
