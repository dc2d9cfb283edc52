"""The rules of thumb, in words."""

from itertools import groupby
from typing import Any

import numpy as np

from clusterreport.exhibits.blocks import Heading, footnote, hint
from clusterreport.exhibits.formats import Number, as_count, as_share
from clusterreport.exhibits.tables import Cell, table
from clusterreport.exhibits.text import Span, Text, join, muted
from clusterreport.profiling.rules_of_thumb import Condition, RuleOfThumb
from clusterreport.sections.page_one.cluster_table import MOST_CLUSTERS_LISTED
from clusterreport.sections.wording.cluster_names import cluster_label, is_too_few, noun, short_name
from clusterreport.sections.wording.statistics import on_marks
from clusterreport.sections.wording.values import is_reversed, measure, quoted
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
        hint(
            f"“Finds” is the share of the {what} that meets the rule; “right” is the share of rows meeting "
            f"it that are in the {what}."
        ),
        rules,
        footnote(on_marks(study, rules)),
    ]


def accuracy_of(rule: RuleOfThumb) -> list[Number]:
    """Its recall and precision."""
    if rule.tallies is None:
        return [as_share(rule.recall), as_share(rule.precision)]
    return [as_share(rule.tallies.shown[side, 0], rule.tallies.marks[side, 0]) for side in (0, 1)]


def conditions(study: StudyView, rule: RuleOfThumb) -> Span:
    """Two bounds on one column are written as one range."""
    texts = []
    for column, group in groupby(rule.conditions, key=lambda condition: condition.column):
        name, tests = quoted(study, column), [_test(study, condition) for condition in group]
        if [relation for relation, _ in tests] in ([">", "≤"], ["≥", "≤"]):
            (relation, low), (_, high) = tests
            texts.append(f"{low}\u00a0{'<' if relation == '>' else '≤'} {name} ≤\u00a0{high}")
        else:
            texts += [f"{name} {relation}\u00a0{value}" for relation, value in tests]
    return join(texts, between=muted(" and "))


def _test(study: StudyView, condition: Condition) -> tuple[str, Text]:
    """The relation and the threshold, which for ordered answers is the first or last that passes."""
    column, relation, value = condition.column, condition.relation, condition.value
    if isinstance(value, str):
        return relation, value
    if scale := study.data.scales.get(column):
        above = int(np.searchsorted(scale.points, value, "right"))
        if 0 < above < len(scale.points):
            level = scale.levels[above if relation == ">" else above - 1]
            is_flipped = is_reversed(study, column) and not level.isdigit()
            return "≥" if (relation == ">") != is_flipped else "≤", level
    numbers = study.clusters.profiles.numbers(column)
    is_least = relation == "≤" and value == numbers.ordered[0]
    return "=" if is_least else relation, measure(numbers, value, digits=15)
