"""The featured clusters in brief, for page one."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from clusterreport.exhibits.blocks import (
    Chart,
    Heading,
    footnote,
    hint,
    panel,
    panels,
)
from clusterreport.exhibits.formats import (
    BLANK,
    Number,
    as_count,
    as_share,
)
from clusterreport.exhibits.guard import guarded
from clusterreport.exhibits.tables import Bar, Cell, table
from clusterreport.exhibits.text import Text, join, muted, strong
from clusterreport.explain.profiles import FEWEST_ROWS_SHOWN
from clusterreport.explain.traits import Trait
from clusterreport.figures.canvas import HALF, THIRD
from clusterreport.figures.histogram import stacked_histogram
from clusterreport.figures.palette import colour
from clusterreport.sections.naming import (
    cluster_label,
    cluster_legend,
    firmness,
    mark,
    measure,
    middle_half,
    noun,
    short_name,
)
from clusterreport.sections.scatters import overview
from clusterreport.study import Study

MOST_CLUSTERS_LISTED = 10
_MOST_CLUSTERS_IN_FULL = 6


def cluster_table(study: Study) -> list[Any]:
    """The largest clusters, each with its name, description, size and stability."""
    if not study.chosen:
        return []
    explanation = study.explanation
    best, what = explanation.featured, noun(study)
    listed = sorted(np.argsort(-study.description.sizes, kind="stable")[:MOST_CLUSTERS_LISTED])
    stability = study.explanation.stability
    has_columns = bool(study.description.profiles.features)
    rows: list[list[Any]] = []
    for code in listed:
        row: list[Any] = [
            strong(cluster_label(study, code)),
            Cell(strong(short_name(study, code)), _description(study, code)),
            _size(study, study.description.sizes[code], code),
        ]
        if stability:
            overlap = stability.jaccard[code]
            row.append(Cell(firmness(overlap), join(as_share(overlap), "\u00a0overlap")))
        rows.append(row)
    header = [what.capitalize(), "What sets it apart", "Size", "Stability"][: len(rows[0])]
    if noise := study.description.noise:
        text = Cell(strong("Noise"), f"Rows that fit no {what}; labels.csv gives them −1.")
        rows.append([mark(-1), text, _size(study, noise, -1), BLANK][: len(header)])
    if not has_columns and not noise:
        header, *rows = [row[:1] + row[2:] for row in [header, *rows]]
    traits = [trait for code in listed for trait in _listed_traits(study, code)]
    return [
        table(header, rows, density="cards"),
        footnote(
            f"These are the {len(listed)} largest of {best.k} {what}s." if len(listed) < best.k else None,
            "Values are medians." if any(trait.kind in ("high", "low") for trait in traits) else None,
            "A range holds the middle half of the rows."
            if any(trait.is_spread for trait in traits)
            else None,
            f"Overlap is how much of a {what} comes back when the method is refitted." if stability else None,
            "Agreement (ARI) is 1 for identical groupings and 0 for unrelated ones.",
        ),
    ]


def _size(study: Study, rows: int, style: int) -> Cell:
    share = rows / len(study.data.rows)
    return Cell(
        as_share(share), join(as_count(rows), " row" if rows == 1 else " rows"), bar=Bar(share, colour(style))
    )


def _description(study: Study, code: int) -> Text:
    """A cluster's traits in figures, in the data's own units, each beside that of the other rows."""
    if study.description.profiles.sizes[code] < FEWEST_ROWS_SHOWN:
        return "Too few rows to give typical values without revealing a row."
    write: Callable[[float], Number]
    texts, label = [], "others\u00a0"
    for trait in _listed_traits(study, code):
        if trait.kind == "level":
            name, write = f"{trait.column}\u00a0=\u00a0{trait.level} in", as_share
        else:
            numbers = study.description.profiles.numbers(trait.column)
            name, write = trait.column, partial(measure, numbers)
        value = middle_half(numbers, code) if trait.is_spread else write(trait.value)
        others = ""
        if not (trait.is_spread or math.isnan(trait.others)):
            others, label = f"\u00a0({label}{write(trait.others)})", ""
        texts.append(join(name, "\u00a0", strong(value), others))
    return join(texts, between=" · ")


def _listed_traits(study: Study, code: int) -> list[Trait]:
    explanation = study.explanation
    own = {
        trait.column: trait
        for trait in study.description.naming_traits[code] + study.description.traits[code]
    }
    unclustered = study.description.other_traits[code][:1]
    most = 3 if unclustered or explanation.featured.k > _MOST_CLUSTERS_IN_FULL else None
    traits = [*own.values()][:most] + unclustered
    return [trait for trait in traits if not math.isnan(trait.value)]


@guarded("the clusters at a glance")
def at_a_glance(study: Study) -> list[Any]:
    """Histograms of the columns that differ most or, where those would show nothing, a map."""
    explanation, what = study.explanation, noun(study)
    best = explanation.featured
    if not 1 < best.k <= _MOST_CLUSTERS_IN_FULL:
        return []
    found = study.description.histograms(3)
    if not found:
        view = overview(study)
        return [Heading("At a glance", 3), view] if view else []
    per_row, width = (3, THIRD) if len(found) == 3 else (2, HALF)
    figures = [
        panel(
            join(column, muted(" · log scale") if histogram.is_log else None),
            Chart(stacked_histogram(histogram, width), f"Histogram of {column}, by {what}."),
        )
        for column, histogram in found.items()
    ]
    return [
        Heading("At a glance", 3),
        hint(f"How many rows have each value, coloured by {what}, in the columns that differ most."),
        cluster_legend(study),
        panels(figures, per_row),
    ]
