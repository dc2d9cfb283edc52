"""The sheets of report.xlsx: the report's tables in full, with one value in each cell."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from clusterreport.catalog.methods import method_name
from clusterreport.exhibits.blocks import footnote, hint
from clusterreport.exhibits.formats import Format, Number, as_count, as_score, as_share
from clusterreport.exhibits.section import Exhibit
from clusterreport.exhibits.tables import Cell, TableBlock, table
from clusterreport.profiling.breakdown import Statistic
from clusterreport.profiling.significance import ALPHA
from clusterreport.profiling.weighted import effective_rows
from clusterreport.sections.clusters.full_profile import lines, size_line, under
from clusterreport.sections.clusters.section import clusters_section
from clusterreport.sections.clusters.solutions import header_of, on_solutions, segments_of, solutions
from clusterreport.sections.clusters.words import table_of_words
from clusterreport.sections.method.section import role_name
from clusterreport.sections.page_one.outcomes import outcomes
from clusterreport.sections.steering import edits, known_rows
from clusterreport.sections.waves import change_sheets
from clusterreport.sections.wording.candidates import ineligibility, standing_of
from clusterreport.sections.wording.cluster_names import cluster_title, noun, sampled, short_name
from clusterreport.sections.wording.sentences import capitalised
from clusterreport.sections.wording.statistics import cell_of, on_marks, on_overlap, on_tests, on_weights
from clusterreport.study_view import StudyView


def the_sheets(study: StudyView) -> dict[str, Exhibit]:
    """By name. Each has one table and the notes on it, or is empty."""
    return {
        "Sizes": Exhibit(_sizes(study)),
        "Profile": Exhibit(_profile(study)),
        "Index": Exhibit(_index(study)),
        "Significance": Exhibit(_significance(study)),
        "Rules": clusters_section(study)["rules"],
        "Words": Exhibit(table_of_words(study)),
        **change_sheets(study.comparison),
        "Solutions": Exhibit(_solutions(study)),
        "Edits": Exhibit(edits.sheet(study)),
        "Candidates": Exhibit(_candidates(study)),
        "Columns": Exhibit(_columns(study)),
    }


def _sizes(study: StudyView) -> list[Any]:
    description, weights, stability = study.clusters, study.data.weights, study.stability
    codes, what = range(study.featured.k), noun(study)
    columns: dict[str, list[Any]] = {
        what.capitalize(): list(study.featured.cluster_names),
        "What sets it apart": [short_name(study, code) for code in codes],
        "Rows": list(map(as_count, description.sizes)),
        "Share": list(map(as_share, description.shares[:-1])),
    }
    if weights is not None:
        is_shown = study.data.disclosure.allows(description.sizes)
        sizes = np.where(is_shown, description.weighted_sizes, np.nan)
        columns["Weighted rows"] = [as_score(size, 1) for size in sizes]
        columns["Effective rows"] = [
            as_score(effective_rows(weights[description.codes == code]), 1) if is_shown[code] else ""
            for code in codes
        ]
    if stability:
        columns["Overlap"] = list(map(as_share, stability.jaccard))
    for outcome in outcomes(study):
        columns[f"Outcome: {outcome.label}"] = outcome.by_cluster
        columns[f"Lift: {outcome.label}"] = list(map(as_score, outcome.lifts))
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    if description.noise:
        size = as_count(description.noise), as_share(description.shares[-1])
        noise = ["Noise", f"Rows that fit no {what}", *size]
        rows.append([*noise, *[""] * (len(columns) - len(noise))])
    return [
        table(list(columns), rows),
        footnote(
            f"The workbook describes {study.featured.name}.",
            known_rows.in_plain_words(study),
            edits.what_was_done(study) if study.options.edit else None,
            None if study.chosen else "No clustering can be recommended; this one only shows what was found.",
            on_weights(study),
            on_overlap(study) if stability else None,
            "Lift is the outcome over that of all rows." if outcomes(study) else None,
        ),
    ]


def _by_column(
    study: StudyView,
    keeps: Callable[[Statistic], bool],
    cell: Callable[[Statistic, int], Cell],
    *,
    is_whole: bool = False,
) -> TableBlock | None:
    """A line for each statistic that is kept. Only the whole profile has sizes, medians and all rows."""
    data, description = study.data, study.clusters
    rows = [size_line(study)] if is_whole and len(data.values.columns) else []
    for column in data.values:
        kept = filter(keeps, description.breakdown.of(column))
        rows += under(Cell(data.label(column)), lines(study, kept, cell, medians=is_whole))
    titles = [cluster_title(study, code) for code in range(study.featured.k)]
    header = ["Column", "Measure", *titles, *(["All rows"] if is_whole else [])]
    return table(header, (row[: len(header)] for row in rows))


def _profile(study: StudyView) -> list[Any]:
    what, sample = noun(study), sampled(study, len(study.clusters.profiled))
    profile = _by_column(study, lambda _: True, partial(cell_of, study), is_whole=True)
    disclosure = study.data.disclosure
    return [
        profile,
        footnote(
            "Shares are of the rows that have a value, and are stored unrounded.",
            f"Medians come from {sample}." if sample else None,
            "Noise is left out." if study.clusters.noise else None,
        ),
        footnote(on_tests(study)) if study.clusters.breakdown.tested else None,
        None
        if disclosure.is_exact
        else footnote(
            "Medians are rounded so that none shows one row’s value.",
            on_marks(study, profile),
            f"A blank stands for a figure that would rest on {disclosure.too_few()}. A {what} with "
            "so few values in a column is left out of its means and shares.",
        ),
    ]


def _index(study: StudyView) -> list[Any]:
    def index(statistic: Statistic, code: int) -> Cell:
        return replace(cell_of(study, statistic, code), content=as_count(statistic.index[code]))

    return [
        _by_column(study, lambda statistic: bool(np.isfinite(statistic.index).any()), index),
        hint(
            "100 times the value over that of all rows. Years, and columns with a negative mean, have none.",
            None if study.data.disclosure.is_exact else "It is approximate where the profile has ≈.",
        ),
    ]


def _significance(study: StudyView) -> list[Any]:
    corrected, k = study.clusters.breakdown.corrected, study.featured.k

    def p_value(statistic: Statistic, code: int) -> Cell:
        p = corrected[statistic][code] if code < k else np.nan
        shown = Number(p, Format("significant", 2))
        if (statistic.bounds != "").any() and not np.isnan(p):  # the exact p would give a withheld count
            shown = Number(ALPHA, Format(bound="<" if p < ALPHA else ">"))
        return Cell(shown, sign=study.clusters.breakdown.direction(statistic, code))

    tests = sum(int(np.isfinite(p).sum()) for p in corrected.values())
    tested = {statistic for statistic, p in corrected.items() if np.isfinite(p).any()}
    is_exact = study.data.disclosure.is_exact
    return [
        _by_column(study, lambda statistic: statistic in tested, p_value),
        hint(
            f"Two-sided p-values of each {noun(study)} against the others, after Holm’s correction for "
            f"{tests:,} tests. A blank has too few rows for a test.",
            None if is_exact else "A line of the profile that has <, > or ≈ gets only bounds here.",
        ),
    ]


def _solutions(study: StudyView) -> list[Any]:
    if not study.clusters.is_segmentation:
        return []

    def source(code: int) -> str:
        return f"[{study.featured.cluster_names[code]}]"

    rows = [
        row
        for solution in solutions(study)
        for row in under(Cell(solution.featured.name), segments_of(study, solution, source))
    ]
    return [table(["Candidate", *header_of(study)], rows), hint(on_solutions(study))]


def _candidates(study: StudyView) -> list[Any]:
    scores = study.scores
    keys = ["overall", *scores.columns.drop(["method", "k", "overall"])]
    rows = [
        [
            name,
            method_name(scores.at[name, "method"]),
            as_count(scores.at[name, "k"]),
            capitalised(standing_of(study, name) or ineligibility(study, name)),
            *(as_score(value, 3) if abs(value) < 1000 else Number(value) for value in values),
        ]
        for name, *values in scores[keys].astype(float).itertuples()
    ]
    return [
        table(["Candidate", "Method", "k", "Standing", *keys], rows),
        hint("Best first, with the raw values of scores.csv. The report’s appendix defines each index."),
    ]


def _columns(study: StudyView) -> TableBlock | None:
    data = study.data
    header = ["Column", "Label", "Full text", "Role", "Why", "Treatment", "Missing"]
    rows: list[list[Any]] = [
        [c.name, data.label(c.name), data.labels.get(c.name, ""), role_name(c.role), c.reason, c.treatment]
        + [as_count(c.missing)]
        for c in data.columns
    ]
    return table(header, rows)
