"""Every figure of every column, in rows that read across the clusters."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from clusterreport.exhibits.blocks import Heading, footnote, hint
from clusterreport.exhibits.formats import as_count, as_share
from clusterreport.exhibits.tables import Cell, table
from clusterreport.exhibits.text import code, join
from clusterreport.phrases import counted
from clusterreport.profiling.breakdown import Statistic
from clusterreport.sections.page_one.cluster_table import MOST_CLUSTERS_LISTED
from clusterreport.sections.wording.cluster_names import across
from clusterreport.sections.wording.statistics import (
    cell_of,
    is_repeat,
    name_of,
    on_marks,
    on_ratings,
    on_repeats,
    on_tests,
)
from clusterreport.sections.wording.values import label, measure
from clusterreport.study_view import StudyView

# Lines of one table. A segmentation is read for its profile; other reports have more to say besides.
_MOST_LINES, _MOST_LINES_OF_SEGMENTS = 24, 90


def ordered_columns(study: StudyView, *, clustered: bool) -> list[str]:
    """The most telling first."""
    profiles = study.clusters.profiles
    return [column for column in profiles.strength.index if (column in profiles.features) == clustered]


def lines(
    study: StudyView,
    statistics: Iterable[Statistic],
    cell: Callable[[Statistic, int], Cell],
    *,
    medians: bool = True,
    is_brief: bool = False,
) -> Iterator[list[Cell]]:
    """Each statistic's name, and its `cell` in each cluster and in all rows. A median follows a mean."""
    codes = range(study.featured.k + 1)
    for statistic in statistics:
        yield [Cell(name_of(study, statistic, is_brief=is_brief)), *(cell(statistic, code) for code in codes)]
        if medians and statistic.kind == "mean":
            numbers = study.clusters.profiles.numbers(statistic.column)
            yield [Cell("Median"), *(Cell(measure(numbers, value)) for value in numbers.quartiles[:, 1])]


def under(name: Cell, rows: Iterable[list[Cell]]) -> list[list[Cell]]:
    """The rows with a first cell, which a page shows only once."""
    return [[replace(name, emphasis="ditto") if place else name, *row] for place, row in enumerate(rows)]


def size_line(study: StudyView) -> list[Cell]:
    sizes = study.clusters.weighted_sizes
    shares = np.append(sizes / sizes.sum(), 1)
    return [Cell("Size"), Cell("Share of rows"), *(Cell(as_share(share)) for share in shares)]


def full_profile(study: StudyView) -> list[Any]:
    """The clustered columns, and then those that only describe."""
    if not 1 < study.featured.k <= MOST_CLUSTERS_LISTED:
        return []
    return [
        _profile(study, "Means and shares", clustered=True),
        _profile(study, "Columns that were not clustered", clustered=False),
    ]


def _profile(study: StudyView, title: str, *, clustered: bool) -> list[Any]:
    description, columns = study.clusters, ordered_columns(study, clustered=clustered)
    room = _MOST_LINES_OF_SEGMENTS if description.is_segmentation or not clustered else _MOST_LINES

    def with_index(statistic: Statistic, code: int) -> Cell:
        index = statistic.index[code] if code < description.candidate.k else np.nan
        return cell_of(study, statistic, code, as_count(index) if np.isfinite(index) else "")

    rows, shown = [size_line(study)], 0
    listed: list[Statistic] = []
    for column in columns[:room]:
        if len(rows) == room:
            break
        statistics = _in_print(
            [each for each in description.breakdown.of(column) if not is_repeat(study, each)]
        )
        if len(rows) + len(statistics) > room:
            continue
        has_medians = not clustered and column not in study.data.scales
        figures = lines(study, statistics, with_index, medians=has_medians, is_brief=True)
        own = under(Cell(label(study, column)), figures)
        if len(rows) + len(own) <= room:
            rows, shown, listed = rows + own, shown + 1, listed + statistics
    if not shown:
        return []
    header, legend = across(study)
    more = counted(len(columns) - shown, "further column")
    in_workbook = join("The workbook (", code("--formats xlsx"), f") has {more}.")
    profile = table(["Column", "Measure", *header, "All rows"], rows, density="profile")
    return [
        Heading(title, 3),
        hint("The small number is an index, not a count: 100 is as in all rows, and 200 is twice as high."),
        legend,
        profile,
        footnote(
            on_ratings(study, listed),
            on_repeats(study, columns),
            None if clustered else on_tests(study),
            on_marks(study, profile),
            f"A dash stands for a figure that would rest on {study.data.disclosure.too_few()}."
            if any(np.isnan(each.values).any() for each in listed)
            else None,
            in_workbook if shown < len(columns) else None,
        ),
    ]


def _in_print(statistics: list[Statistic]) -> list[Statistic]:
    """A rating's single points, and the first of two levels, are left to the workbook."""
    shares = [each for each in statistics if each.kind == "share"]
    is_rating = any(each.kind == "top" for each in statistics)
    is_yes_or_no = len(shares) == 2 and shares[0].level.casefold() in ("0", "no", "false")
    idle = shares if is_rating else shares[: int(is_yes_or_no)]
    return [each for each in statistics if each.kind != "rows" and each not in idle]
