"""The featured clusters in brief, for page one."""

import math
from typing import Any

import numpy as np

from clusterreport.explain.profiles import FEWEST_ROWS_SHOWN
from clusterreport.figures.canvas import HALF, THIRD
from clusterreport.figures.histogram import stacked_histogram
from clusterreport.figures.palette import colour
from clusterreport.sections import blocks
from clusterreport.sections.blocks import (
    bar,
    footnote,
    heading,
    join,
    muted,
    strong,
    tag,
)
from clusterreport.sections.naming import (
    cluster_label,
    cluster_legend,
    firmness,
    mark,
    measure,
    noun,
    short_name,
)
from clusterreport.sections.tables import table
from clusterreport.sections.words import count, listing, percent
from clusterreport.study import Study

MOST_CLUSTERS_LISTED = 10


def cluster_table(study: Study) -> list[Any]:
    """The largest clusters, each with its name, description, size and stability."""
    explanation, total = study.explanation, len(study.data.rows)
    best, what = explanation.featured, noun(study)
    listed = sorted(np.argsort(-explanation.sizes, kind="stable")[:MOST_CLUSTERS_LISTED])
    stability = study.ranking.stability.get(best.name)
    has_columns = bool(explanation.profiles.features)
    rows: list[list[Any]] = []
    for code in listed:
        size = explanation.sizes[code]
        row = [
            strong(cluster_label(study, code)),
            join(strong(short_name(study, code)), tag("small", _description(study, code))),
            join(bar(size / total, percent(size / total), colour(code)), tag("small", count(size, "row"))),
        ]
        if stability:
            overlap = stability.jaccard[code]
            row.append(join(firmness(overlap), tag("small", f"{percent(overlap)}\u00a0overlap")))
        rows.append(row)
    header = [what.capitalize(), "What sets it apart", "Size", "Stability"][: len(rows[0])]
    if not has_columns:
        header, *rows = [row[:1] + row[2:] for row in [header, *rows]]
    is_typical = any(trait.kind != "level" for code in listed for trait in explanation.traits[code])
    return [
        table(header, rows, cls="cards"),
        footnote(
            f"These are the {len(listed)} largest of {best.k} {what}s." if len(listed) < best.k else None,
            join(
                mark(-1),
                f" {count(explanation.noise, 'row')} ({percent(explanation.noise / total)}) fit no {what}.",
            )
            if explanation.noise
            else None,
            "Typical values are medians." if is_typical else None,
            f"Overlap is how much of a {what} comes back when the method is refitted." if stability else None,
            "Agreement (ARI) is 1 for identical groupings and 0 for unrelated ones.",
        ),
    ]


def _description(study: Study, code: int) -> str:
    """A cluster's traits in figures, in the data's own units."""
    explanation = study.explanation
    if explanation.profiles.sizes[code] < FEWEST_ROWS_SHOWN:
        return "Too few rows to give typical values without revealing a row."
    numbers, levels = [], []
    brief = 3 if explanation.featured.k > 6 else None
    own = list(dict.fromkeys(explanation.naming_traits[code] + explanation.traits[code]))[:brief]
    for trait in own + explanation.other_traits[code][:1]:
        if trait.kind == "level":
            levels.append(f"{percent(trait.value)} have {trait.column} = {trait.level}")
            continue
        summary = explanation.profiles.numbers(trait.column)
        if trait.kind == "extreme" and not math.isnan(trait.value):
            low, _, high = (measure(summary, value) for value in summary.quartiles[code])
            numbers.append(f"{trait.column} under {low} or over {high} in half its rows")
        elif not math.isnan(trait.value):
            value, overall = (measure(summary, v) for v in (trait.value, summary.quartiles[-1, 1]))
            numbers.append(f"{trait.column} {value}\u00a0({'' if numbers else 'overall '}{overall})")
    parts = [f"Typically {', '.join(numbers)}." if numbers else "", f"{listing(levels)}." if levels else ""]
    return " ".join(filter(None, parts))


def at_a_glance(study: Study) -> list[Any]:
    found = study.explanation.histograms(3)
    if not found or study.explanation.featured.k > MOST_CLUSTERS_LISTED:
        return []
    per_row, width = (3, THIRD) if len(found) == 3 else (2, HALF)
    figures = [
        blocks.panel(
            join(column, muted(" · log scale") if histogram.is_log else None),
            blocks.picture(stacked_histogram(histogram, width), f"Histogram of {column}, by {noun(study)}."),
        )
        for column, histogram in found.items()
    ]
    return [
        heading("At a glance", 3),
        blocks.hint(
            f"How many rows have each value, coloured by {noun(study)}, in the columns that differ most."
        ),
        join(cluster_legend(study), blocks.panels(figures, per_row)),
    ]
