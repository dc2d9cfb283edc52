"""The featured clusters in brief, for page one."""

import math
from typing import Any

import numpy as np

from clusterreport.data.privacy import FEWEST_ROWS
from clusterreport.exhibits.blocks import Chart, Heading, footnote, hint, panel, panels
from clusterreport.exhibits.formats import Number, as_count, as_share
from clusterreport.exhibits.guard import guarded
from clusterreport.exhibits.tables import Bar, Cell, table
from clusterreport.exhibits.text import Text, join, muted, strong
from clusterreport.explain.traits import Trait
from clusterreport.figures.canvas import HALF, THIRD
from clusterreport.figures.histogram import stacked_histogram
from clusterreport.figures.palette import colour
from clusterreport.sections.naming import (
    cluster_label,
    cluster_legend,
    firmness,
    is_too_few,
    mark,
    measure,
    middle_half,
    noun,
    short_name,
)
from clusterreport.sections.outcomes import outcomes
from clusterreport.sections.scatters import overview
from clusterreport.study import Study

MOST_CLUSTERS_LISTED = 10
_MOST_CLUSTERS_IN_FULL = 6
_SHORT_LABEL = 14


def cluster_table(study: Study) -> list[Any]:
    """The largest clusters, each with its name, description, size and stability."""
    if not study.chosen:
        return []
    explanation = study.explanation
    best, what = explanation.featured, noun(study)
    listed = sorted(np.argsort(-study.description.sizes, kind="stable")[:MOST_CLUSTERS_LISTED])
    stability = study.explanation.stability
    has_columns = bool(study.description.profiles.features)
    held_out = outcomes(study)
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
        rows.append([*row, *(outcome.by_cluster[code] for outcome in held_out)])
    header: list[Any] = [
        what.capitalize(),
        "What sets it apart",
        "Size",
        *(["Stability"] if stability else []),
    ]
    header += [Cell(each.label, fit="nowrap" if len(each.label) <= _SHORT_LABEL else "") for each in held_out]
    if noise := study.description.noise:
        text = Cell(strong("Noise"), f"Rows that fit no {what}; labels.csv gives them −1.")
        rows.append([mark(-1), text, _size(study, noise, -1), *[""] * (len(header) - 3)])
    if not has_columns and not noise:
        header, *rows = [row[:1] + row[2:] for row in [header, *rows]]
    traits = [trait for code in listed for trait in _listed_traits(study, code)]
    return [
        table(header, rows, density="cards"),
        footnote(
            f"These are the {len(listed)} largest of {best.k} {what}s." if len(listed) < best.k else None,
            "Values are rounded medians." if any(trait.kind in ("high", "low") for trait in traits) else None,
            "A range holds the middle half of the rows."
            if any(trait.is_spread for trait in traits)
            else None,
            f"Overlap is how much of a {what} comes back when the method is refitted." if stability else None,
            "Agreement (ARI) is 1 for identical groupings and 0 for unrelated ones."
            if stability or study.explanation.has_rivals or study.data.truths
            else None,
        ),
    ]


def _size(study: Study, rows: int, style: int) -> Cell:
    share = rows / len(study.data.rows)
    return Cell(
        as_share(share), join(as_count(rows), " row" if rows == 1 else " rows"), bar=Bar(share, colour(style))
    )


def _description(study: Study, code: int) -> Text:
    """A cluster's traits in figures, in the data's own units, each beside that of the other rows."""
    if is_too_few(study, code):
        return f"Values of fewer than {FEWEST_ROWS} rows are withheld."
    texts, label = [], "others\u00a0"
    for trait in _listed_traits(study, code):
        subject, own, others = _in_figures(study, code, trait)
        if others and str(others) == str(own):
            continue
        texts.append(join(subject, "\u00a0", strong(own), others and join(f"\u00a0({label}", others, ")")))
        label = "" if others else label
    return join(texts, between=" · ")


def _in_figures(study: Study, code: int, trait: Trait) -> tuple[str, Text, Number | None]:
    """What is measured, the cluster's value, and that of the other rows if it adds anything."""
    if trait.kind == "level":
        subject, own, others = (
            f"{trait.column}\u00a0=\u00a0{trait.level} in",
            as_share(trait.value),
            as_share(trait.others),
        )
    else:
        numbers = study.description.profiles.numbers(trait.column)
        if trait.is_spread:
            return trait.column, middle_half(numbers, code), None
        subject, own, others = trait.column, measure(numbers, trait.value), measure(numbers, trait.others)
        if str(own) == str(others) and trait.tail:
            cut = measure(numbers, trait.value, digits=15)
            subject = f"{trait.column}\u00a0{trait.tail.relation}\u00a0{cut} in"
            own, others = as_share(trait.tail.share), as_share(trait.tail.others)
    return subject, own, None if math.isnan(others.value) else others


def _listed_traits(study: Study, code: int) -> list[Trait]:
    description, tabled = study.description, {outcome.column for outcome in outcomes(study)}
    own = {trait.column: trait for trait in description.naming_traits[code] + description.traits[code]}
    unclustered = [trait for trait in description.other_traits[code] if trait.column not in tabled][:1]
    most = 3 if unclustered or description.candidate.k > _MOST_CLUSTERS_IN_FULL else None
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
