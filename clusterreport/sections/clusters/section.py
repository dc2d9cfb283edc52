"""What the featured clusters are, and their typical values."""

from dataclasses import replace
from typing import Any

import numpy as np

from clusterreport.exhibits.blocks import Heading, footnote, hint, paragraph
from clusterreport.exhibits.formats import Number, as_count, as_score, as_share
from clusterreport.exhibits.section import Section
from clusterreport.exhibits.table_layout import fit
from clusterreport.exhibits.tables import Bar, Cell, TableBlock, table
from clusterreport.exhibits.text import Span, Text, join
from clusterreport.phrases import counted
from clusterreport.plotting.palette import HIGH_SHADE, LOW_SHADE
from clusterreport.sections.clusters.by_type import exhibits_by_type
from clusterreport.sections.clusters.categories import category_spreads
from clusterreport.sections.clusters.continuum import along_the_continuum
from clusterreport.sections.clusters.full_profile import full_profile
from clusterreport.sections.clusters.rules_of_thumb import rules_of_thumb
from clusterreport.sections.clusters.solutions import side_by_side
from clusterreport.sections.clusters.spreads import distributions, pairs
from clusterreport.sections.page_one.cluster_table import MOST_CLUSTERS_LISTED
from clusterreport.sections.wording.cluster_names import across, cluster_label, noun, sampled
from clusterreport.sections.wording.statistics import cell_of, headline_of, on_marks, on_weights
from clusterreport.sections.wording.traits import with_level
from clusterreport.sections.wording.values import answer, middle_half
from clusterreport.study_view import StudyView

_MOST_COLUMNS = 14
_MOST_COLUMNS_ACROSS = 6
_MOST_CLUSTERS_WITH_RANGES = 6


def clusters_section(study: StudyView) -> Section:
    """The featured clustering in the data's own columns and units."""
    rows, noise = sampled(study, len(study.clusters.profiled)), study.clusters.noise
    notes = [
        f"Typical values, rules and purity come from {rows}." if rows else None,
        f"This section leaves out the noise ({counted(noise, 'row')})." if noise else None,
        on_weights(study),
    ]
    return Section(
        Heading(f"The {noun(study)}s"),
        paragraph(join(notes, between=" ")) if any(notes) and study.clusters.profiles.features else None,
        of=study,
        typical_values=_profile,
        continuum=along_the_continuum,
        by_type=exhibits_by_type,
        full_profile=full_profile,
        rules=rules_of_thumb if study.clusters.profiles.features else _geometry,
        distributions=distributions,
        pairs=pairs,
        categories=category_spreads,
        solutions=side_by_side,
    )


def _profile(study: StudyView) -> list[Any]:
    profiles, what = study.clusters.profiles, noun(study)
    if profiles.strength.empty:
        return []
    k, disclosure = profiles.k, profiles.disclosure
    is_tall = k > MOST_CLUSTERS_LISTED
    columns = _shown_columns(study, _MOST_COLUMNS_ACROSS if is_tall else _MOST_COLUMNS)
    names, legend = ([cluster_label(study, code) for code in range(k)], None) if is_tall else across(study)
    with_ranges = k <= _MOST_CLUSTERS_WITH_RANGES and len(fit(_grid(study, columns, names, True))) == 1
    has_tiny_cluster = disclosure.is_few(profiles.sizes).any()
    total, grid = len(profiles.strength), _grid(study, columns, names, with_ranges)
    return [
        Heading("Typical values", 3),
        hint(
            f"{HIGH_SHADE.capitalize()} is higher or more common than in the other rows, {LOW_SHADE} lower.",
            "The most telling column is first.",
        ),
        legend,
        grid,
        footnote(
            f"These are {len(columns)} of {total:,} columns: those that name a {what} or differ most."
            if total > len(columns)
            else None,
            f"Numbers are {'' if disclosure.is_exact else 'rounded '}medians"
            f"{', with the range of the middle half below' if with_ranges else ''}."
            if not set(columns) <= profiles.categorical
            else None,
            "Categories show the share of the value named, or of the most common one."
            if profiles.categorical & set(columns)
            else None,
            f"Difference is the share of a column’s variation that lies between {what}s.",
            f"Values of {disclosure.too_few()} are withheld." if has_tiny_cluster else None,
            on_marks(study, grid),
        ),
    ]


def _grid(study: StudyView, columns: list[str], names: list[Span], with_ranges: bool) -> TableBlock:
    k = len(names)
    width = min(17, 66 // (k + 1)) if with_ranges else None
    tops: list[Text] = [*names, "All rows"]
    grid = [[Cell("Column"), *(Cell(top, width=width) for top in tops), Cell("Difference")]]
    for column in columns:
        share = as_share(strength := study.clusters.profiles.strength[column])
        difference = Cell(share, bar=Bar(strength)) if with_ranges else Cell(share, shade=0)
        grid.append([*_line(study, column, with_ranges), difference])
    if k > MOST_CLUSTERS_LISTED:
        grid = [list(row) for row in zip(*grid, strict=True)]
        grid[0][0] = Cell(noun(study).capitalize())
    return TableBlock(grid[0], grid[1:], density="compact")


def _line(study: StudyView, column: str, with_ranges: bool) -> list[Cell]:
    """Across many clusters, there is no room to name each one's category, so one stands for them all."""
    profiles = study.clusters.profiles
    name, codes = _column_name(study, column), range(profiles.k + 1)
    is_narrow = not with_ranges and profiles.k <= MOST_CLUSTERS_LISTED
    has_levels = column in profiles.categorical and len(profiles.categories(column).levels) > 2
    repeats = any(repeat[0] == column for repeat in profiles.repeats)
    if (is_narrow or repeats) and has_levels and (share := headline_of(study, column)):
        cells = (replace(cell_of(study, share, code), sign=0) for code in codes)
        return [replace(name, content=with_level(study, column, share.level)), *cells]
    return [name, *(_typical(study, column, code, with_ranges) for code in codes)]


def _shown_columns(study: StudyView, most: int) -> list[str]:
    profiles = study.clusters.profiles
    by_strength = [column for column in profiles.strength.index if not profiles.only_repeats(column)]
    naming = study.clusters.naming_columns
    kept = set(sorted(by_strength, key=lambda column: column not in naming)[:most])
    return [column for column in by_strength if column in kept]


def _column_name(study: StudyView, column: str) -> Cell:
    profiles = study.clusters.profiles
    levels = profiles.categories(column).levels if column in profiles.categorical else []
    name = with_level(study, column, levels[1] if len(levels) == 2 else "")
    return Cell(name, "" if column in profiles.features else "not clustered")


def _typical(study: StudyView, column: str, code: int, with_range: bool) -> Cell:
    """The code after the last cluster's stands for all rows."""
    profiles = study.clusters.profiles
    value, delta, level, mark = profiles.typical(column, code)
    if level is None:
        median, middle = answer(study, column, value), middle_half(study, column, code)
        return Cell(median, middle if with_range and str(middle) != str(median) else "", shade=delta)
    if np.isnan(value) or len(profiles.categories(column).levels) == 2:
        return Cell(as_share(value, mark), shade=delta)
    return Cell(level, as_share(value, mark), shade=delta)


def _geometry(study: StudyView) -> list[Any]:
    """With only dissimilarities, clusters can be described only by those."""
    disclosure, rows = study.data.disclosure, list[list[Text]]()
    for code, c in enumerate(study.evidence.by_cluster(study.featured.name).itertuples()):
        size = study.clusters.sizes[code]
        distances = [c.diameter, c.gap, c.separation] if disclosure.allows(size) else [np.nan] * 3
        shown = (Number(disclosure.distance(each)) for each in distances)
        rows.append([cluster_label(study, code), as_count(size), as_score(c.silhouette), *shown])
    sample = sampled(study, len(study.pool.sample))
    measures = ["Silhouette", "Diameter", "Widest gap inside", "Distance to others"]
    is_matrix = study.data.preparation.is_matrix
    return [
        None if is_matrix else Heading("How far apart they lie", 3),
        hint(
            "The input has dissimilarities but no columns to describe." if is_matrix else None,
            "A group stands apart when its distance to the others exceeds the widest gap inside it.",
        ),
        table([noun(study).capitalize(), "Rows", *measures], rows),
        footnote(f"All but the sizes come from {sample}." if sample else None),
    ]
