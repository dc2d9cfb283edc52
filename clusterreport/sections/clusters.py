"""What the featured clusters are: profiles, rules, and how categories spread over them."""

from typing import Any

import numpy as np
from markupsafe import Markup

from clusterreport.explain.profiles import FEWEST_ROWS_SHOWN, Categories, Profiles
from clusterreport.explain.rules import Condition
from clusterreport.figures.palette import colour
from clusterreport.sections.blocks import (
    Section,
    bar,
    footnote,
    heading,
    hint,
    join,
    muted,
    panel,
    panels,
    paragraph,
    tag,
)
from clusterreport.sections.naming import cluster_label, cluster_legend, measure, noun, sampled, short_name
from clusterreport.sections.portraits import MOST_CLUSTERS_LISTED
from clusterreport.sections.tables import Cell, shaded, table
from clusterreport.sections.words import BLANK, count, fixed, number, percent
from clusterreport.study import Study

_MOST_COLUMNS = 14
_MOST_COLUMNS_ACROSS = 6
_MOST_CLUSTERS_WITH_RANGES = 6
_MOST_SPREADS = 4
_MOST_LEVELS = 6
_MOST_PURITIES = 120


def the_clusters(study: Study) -> Section:
    """The featured clustering in the data's own columns and units."""
    explanation = study.explanation
    rows = sampled(study, explanation.profiled_rows)
    return Section(
        heading(f"The {noun(study)}s"),
        paragraph(f"Typical values, rules and purity come from {rows}.") if rows else None,
        _profile(study) if len(explanation.profiles.strength) else None,
        _rules(study) if explanation.profiles.features else _geometry(study),
        _categories(study),
    )


def _profile(study: Study) -> list[Any]:
    profiles, what = study.explanation.profiles, noun(study)
    k = profiles.k
    is_tall = k > MOST_CLUSTERS_LISTED
    columns = list(profiles.strength.index[: _MOST_COLUMNS_ACROSS if is_tall else _MOST_COLUMNS])
    with_ranges = k <= _MOST_CLUSTERS_WITH_RANGES
    grid: list[list[Any]] = [
        ["Column", *(cluster_label(study, code) for code in range(k)), "All rows", "Difference"]
    ]
    for column in columns:
        strength = profiles.strength[column]
        grid.append(
            [
                _column_name(profiles, column),
                *(_typical(profiles, column, code, with_ranges) for code in range(k + 1)),
                bar(strength, percent(strength)) if with_ranges else Cell(percent(strength), "heat"),
            ]
        )
    if is_tall:
        grid = [list(row) for row in zip(*grid, strict=True)]
        grid[0][0] = what.capitalize()
    elif with_ranges:
        grid[0][1:-1] = [Cell(name, style=f"width:{min(17, 66 / (k + 1)):.0f}%") for name in grid[0][1:-1]]
    total = len(profiles.strength)
    return [
        heading("Typical values", 3),
        hint(
            "Blue is higher or more common than in the other rows, orange lower. The most telling column "
            "is first."
        ),
        table(grid[0], grid[1:], cls="" if with_ranges else "compact"),
        footnote(
            f"These are the {len(columns)} most telling of {total:,} columns."
            if total > len(columns)
            else None,
            f"Numbers are medians{', over the range of the middle half' * with_ranges}."
            if not set(columns) <= profiles.categorical
            else None,
            "Categories show the share of the value named, or of the most common one."
            if profiles.categorical
            else None,
            f"Difference is the share of a column’s variation that lies between {what}s.",
            f"Values of fewer than {FEWEST_ROWS_SHOWN} rows are withheld."
            if profiles.sizes.min() < FEWEST_ROWS_SHOWN
            else None,
        ),
    ]


def _column_name(profiles: Profiles, column: str) -> Markup:
    levels = profiles.categories(column).levels if column in profiles.categorical else []
    name = f"{column} = {levels[1]}" if len(levels) == 2 else column
    return join(name, None if column in profiles.features else tag("small", "not clustered"))


def _typical(profiles: Profiles, column: str, code: int, with_range: bool) -> Cell:
    """The code after the last cluster's stands for all rows."""
    is_cluster = code < profiles.k
    if column not in profiles.categorical:
        numbers = profiles.numbers(column)
        low, median, high = (measure(numbers, value) for value in numbers.quartiles[code])
        middle = f"{low} to {high}" if low.startswith("−") else f"{low}–{high}"
        content = join(median, tag("small", middle) if with_range and low != high else None)
        return shaded(content, numbers.lean[code] * profiles.contrast[code] if is_cluster else np.nan)
    summary = profiles.categories(column)
    if np.isnan(summary.shares[code]).all():
        return Cell(BLANK, "heat")
    if len(summary.levels) == 2:
        level, content = 1, join(percent(summary.shares[code, 1]))
    else:
        level = int(summary.shares[code].argmax())
        content = join(summary.levels[level], tag("small", percent(summary.shares[code, level])))
    return shaded(content, summary.lean[code, level] * profiles.contrast[code] if is_cluster else np.nan)


def _rules(study: Study) -> list[Any]:
    explanation, what = study.explanation, noun(study)
    if not any(explanation.rules):
        return []
    is_first_listing = explanation.featured.k > MOST_CLUSTERS_LISTED or not study.verdict.recommended
    rows = []
    for code, rule in enumerate(explanation.rules):
        text = (
            Markup(" {} ").format(muted("and")).join(_condition(study, c) for c in rule.conditions)
            if rule
            else muted("No rule")
        )
        name = tag("small", short_name(study, code)) if is_first_listing else None
        accuracy = [percent(rule.recall), percent(rule.precision)] if rule else [BLANK, BLANK]
        rows.append([cluster_label(study, code), join(text, name), f"{explanation.sizes[code]:,}", *accuracy])
    return [
        heading("Rules of thumb", 3),
        hint(
            f"“Finds” is the share of the {what} that meets the rule; “right” is the share of rows meeting "
            f"it that are in the {what}."
        ),
        table([what.capitalize(), "Rule", "Rows", "Finds", "Right"], rows, cls="compact" * is_first_listing),
    ]


def _condition(study: Study, condition: Condition) -> str:
    value = condition.value
    if not isinstance(value, str):
        value = measure(study.explanation.profiles.numbers(condition.column), value, digits=15)
    return f"{condition.column} {condition.relation}\u00a0{value}"


def _geometry(study: Study) -> list[Any]:
    """With only dissimilarities, clusters can be described only by those."""
    explanation = study.explanation
    rows = [
        [
            cluster_label(study, code),
            f"{size:,}",
            fixed(c.silhouette),
            *map(number, (c.diameter, c.gap, c.separation)),
        ]
        for code, (size, c) in enumerate(
            zip(
                explanation.sizes, study.ranking.clusters(explanation.featured.name).itertuples(), strict=True
            )
        )
    ]
    header = [
        noun(study).capitalize(),
        "Rows",
        "Silhouette",
        "Diameter",
        "Widest gap inside",
        "Distance to others",
    ]
    return [
        hint(
            "The input has dissimilarities but no columns to describe. A group stands apart when its "
            "distance to the others exceeds the widest gap inside it."
        ),
        table(header, rows),
    ]


def _categories(study: Study) -> list[Any]:
    profiles, what = study.explanation.profiles, noun(study)
    columns = [column for column in profiles.strength.index if column in profiles.categorical]
    if not columns:
        return []
    summaries = {column: profiles.categories(column) for column in columns[:_MOST_PURITIES]}
    spreads = [_spread(column, summaries[column]) for column in columns[:_MOST_SPREADS]]
    others = [
        f"{column} {percent(summary.purity)}\u00a0({percent(summary.chance_purity)})"
        for column, summary in list(summaries.items())[_MOST_SPREADS:]
    ]
    more = len(columns) - len(summaries)
    rest = f"{', '.join(others)}{f'; {more:,} less telling columns are left out' if more else ''}."
    first, *later = panels(spreads, 3 if len(spreads) == 3 else 2)
    return [
        heading(f"How categories spread over the {what}s", 3),
        hint(
            f"Each bar shares out one value’s rows among the {what}s. Purity is the share of rows that have "
            f"their {what}’s most common value; in brackets is what it would be without {what}s."
        ),
        join(cluster_legend(study), first),
        later,
        footnote(f"Purity of the other categorical columns: {rest}" if others else None),
    ]


def _spread(column: str, summary: Categories) -> Markup:
    totals = summary.counts.sum(axis=0)
    levels = [level for level in np.argsort(-totals, kind="stable") if totals[level]]
    rows = []
    for level in levels[:_MOST_LEVELS]:
        parts = (
            tag("span", style=f"width:{100 * n / totals[level]:.1f}%;background:{colour(code)}")
            for code, n in enumerate(summary.counts[:, level])
            if n
        )
        rows.append(
            [
                summary.levels[level],
                Cell(tag("span", parts, cls="stack"), "text fill"),
                f"{totals[level]:,.0f}",
            ]
        )
    rarer = len(levels) - len(rows)
    return panel(
        join(column, " ", muted(f"· purity {percent(summary.purity)} ({percent(summary.chance_purity)})")),
        table(["Value", "", "Rows"], rows, cls="compact"),
        footnote(f"And {count(rarer, 'rarer value')}." if rarer else None),
    )
