"""brief.pdf: a summary page and a page for each segment, in a client's words, and one note on method."""

from dataclasses import replace
from typing import Any

import numpy as np

from clusterreport.exhibits.blocks import (
    Answer,
    Facts,
    Heading,
    NewPage,
    footnote,
    hint,
    paragraph,
)
from clusterreport.exhibits.formats import percent
from clusterreport.exhibits.section import Exhibit
from clusterreport.exhibits.tables import Bar, Cell, TableBlock, table
from clusterreport.exhibits.text import flatten, join, strong
from clusterreport.phrases import listing
from clusterreport.plotting.palette import FAINT, colour
from clusterreport.profiling.breakdown import Statistic
from clusterreport.sections.client import method, overview, portrait
from clusterreport.sections.clusters.by_type import exhibits_by_type
from clusterreport.sections.clusters.full_profile import ordered_columns, size_line
from clusterreport.sections.clusters.rules_of_thumb import accuracy_of, conditions
from clusterreport.sections.clusters.words import words_of_cluster
from clusterreport.sections.findings import (
    MOST_COLUMNS,
    NOTABLE,
    amounts,
    cases_of,
    cluster_finding,
    finding,
    notable,
    stakes,
    summed,
    whole_of,
)
from clusterreport.sections.page_one.cluster_table import MOST_CLUSTERS_LISTED, size_cell
from clusterreport.sections.page_one.outcomes import outcome_cell, outcomes
from clusterreport.sections.steering.wave import what_changed
from clusterreport.sections.wording.cluster_names import (
    across,
    cluster_label,
    cluster_title,
    clusters_named,
    is_too_few,
    mark,
    noun,
    short_name,
)
from clusterreport.sections.wording.statistics import (
    cell_of,
    headline_of,
    on_marks,
    on_significance,
    on_weights,
    times,
    value_of,
)
from clusterreport.study_view import StudyView

_SUMMARY_LINES, _OWN_LINES, _OTHER_LINES, _SIBLING_LINES, _TOTALS = 21, 10, 6, 3, 4
_FEWEST_COMPARED, _MOST_SUMMARISED = 10, 12


def the_brief(study: StudyView) -> list[Exhibit]:
    """Its pages. Of very many clusters, only the largest have one."""
    cases, title = cases_of(study), overview.title_of(study)
    if not study.chosen:
        return [Exhibit(title, Answer([f"{overview.failure(study)}."], overview.NO_DIVISION, "none"))]
    pages = [[title, _summary(study, cases)]]
    is_only_words = {each.encoder.name for each in study.data.typed} <= study.clusters.keywords.keys()
    if not is_only_words and (pictures := exhibits_by_type(study)):  # each cluster's page has its words
        pages.append([NewPage(), pictures])
    pages += [
        [NewPage(), _cluster_page(study, code, cases)]
        for code in overview.listed(study, overview.MOST_PORTRAITS)
    ]
    sure = method.how_sure(study)
    how = method.method(study), method.rolled_up(study), summed(study), sure and f"Confidence: {sure}"
    pages[-1].append(footnote(strong("Method:"), how, method.EVIDENCE))
    if texts := overview.full_texts(study, (each for each in flatten(pages) if isinstance(each, TableBlock))):
        pages.append([NewPage(), Heading(overview.FULL_TEXTS), texts])
    return [Exhibit(page) for page in pages]


def _summary(study: StudyView, cases: str) -> list[Any]:
    listed = overview.listed(study, _MOST_SUMMARISED)
    rows: list[list[Any]] = [
        [
            strong(cluster_label(study, code)),
            short_name(study, code),
            size_cell(study, code, cases),
            *(outcome_cell(study, outcome, code) for outcome in outcomes(study)),
        ]
        for code in listed
    ]
    reason = join(overview.nature(study), overview.steering(study), overview.reliability(study), between=" ")
    header: list[Any] = [noun(study).capitalize(), portrait.OWN, "Size", *overview.outcome_headers(study)]
    cards = table(header, rows, density="cards")
    return [
        Answer([f"{finding(study).text}."], reason, "clear"),
        cards,
        footnote(
            overview.on_the_rest(study, listed),
            on_significance(study) if any(cell.sign for row in rows for cell in row[3:]) else None,
            on_marks(study, cards, rows=cases),
            on_weights(study),
        ),
        paragraph(strong("Since the earlier wave. "), " ".join(changed))
        if (changed := what_changed(study))
        else None,
        _comparison(study, cases) if study.featured.k <= MOST_CLUSTERS_LISTED else None,
    ]


def _comparison(study: StudyView, cases: str) -> list[Any]:
    """The most telling columns and, if the page has room, the shares of totals."""
    k, columns = study.featured.k, ordered_columns(study, clustered=True)
    room = _SUMMARY_LINES - k - k // 3
    totals = amounts(study)[: max(0, room - min(len(columns), _FEWEST_COMPARED) - 3)]
    if not (found := overview.compared(study, room - (len(totals) + 3 if totals else 0))):
        return []
    names, legend = across(study)
    width = min(15, 66 // (k + 1))
    header = [Cell(), *(Cell(name, width=width) for name in names), Cell("All", width=width)]
    rows, shares = (
        [overview.across_clusters(study, each, range(k)) for each in shown] for shown in (found, totals)
    )
    sizes = [Cell(strong(cases.capitalize())), *size_line(study)[2:]]
    compared, shared = table(header, rows, density="brief"), table(header, [sizes, *shares], density="brief")
    return [
        Heading(f"How the {noun(study)}s compare", 3),
        hint(overview.on_shades(study)),
        legend,
        compared,
        footnote(overview.on_figures(study, found), on_marks(study, compared, shared, rows=cases)),
        [Heading("Shares of the total", 3), shared] if totals else None,
    ]


def _cluster_page(study: StudyView, code: int, cases: str) -> list[Any]:
    name = join(mark(study.featured.style(code)), short_name(study, code), between=" ")
    opening = [
        Heading(cluster_title(study, code)),
        paragraph(strong(cluster_finding(study, code).text, ".")),
        paragraph(name) if short_name(study, code) else None,
        Facts(list(portrait.facts(study, code))),
    ]
    if is_too_few(study, code):
        too_few = study.data.disclosure.too_few(cases)
        return [opening, paragraph(f"It is not described, as it has {too_few}.")]
    own, others = notable(study, code)[:_OWN_LINES], portrait.other_differences(study, code)[:_OTHER_LINES]
    parts = words_of_cluster(study, code)
    if own:
        parts += [Heading(portrait.OWN, 3), _against(study, own, code, -1, cases)]
    if others:
        parts += [Heading(portrait.OTHER, 3), hint(f"These were not used to form the {noun(study)}s.")]
        parts.append(_against(study, others, code, -1, cases))
    parts += _sibling(study, code, cases)
    return [
        opening,
        _totals(study, code, cases),
        parts,
        _rule(study, code, cases),
        footnote(
            overview.on_figures(study, own + others),
            on_significance(study) if others else None,
            on_marks(study, *(block for block in parts if isinstance(block, TableBlock)), rows=cases),
        ),
    ]


def _totals(study: StudyView, code: int, cases: str) -> Any:
    description = study.clusters
    size = description.weighted_sizes[code] / description.weighted_sizes.sum()
    stated = [statistic for _, statistic in stakes(study)]
    known = [each for each in amounts(study) if each not in stated and not np.isnan(each.values[code])]
    known.sort(key=lambda each: (each.column in study.data.clustered, -abs(each.values[code] - size)))
    parts = [f"{value_of(study, each, code)} of {whole_of(study, each)}" for each in known[:_TOTALS]]
    share = percent(size)
    return paragraph(f"With {share} of the {cases}, it accounts for {listing(parts)}.") if parts else None


def _against(
    study: StudyView, statistics: list[Statistic], code: int, other: int, cases: str
) -> TableBlock | None:
    """A cluster beside another or, for -1, beside all rows, with bars on one scale for each line."""
    rows = []
    for each in statistics:
        own = replace(cell_of(study, each, code), shade=None, bar=_bar(study, each, code))
        beside = Cell(value_of(study, each, other), bar=_bar(study, each, other))
        ratio = each.index[code] / each.index[other] if each.index[other] > 0 else np.nan
        rows.append([overview.subject(study, each), own, beside, times(ratio)])
    names = [f"This {noun(study)}", f"All {cases}" if other < 0 else cluster_title(study, other)]
    header = [Cell(width=48), *(Cell(name, width=22) for name in names), Cell("Ratio", width=8)]
    return table(header, rows, density="brief")


def _bar(study: StudyView, statistic: Statistic, code: int) -> Bar | None:
    """A share is drawn out of 100%, and a mean out of the highest. A mean without a true zero has no bar."""
    if statistic.kind == "mean" and np.isnan(statistic.index[code]):
        return None
    whole = np.nanmax(statistic.values) if statistic.kind == "mean" else 1
    return Bar(
        np.nan_to_num(statistic.values[code] / whole),
        FAINT if code < 0 else colour(study.featured.style(code)),
    )


def _sibling(study: StudyView, code: int, cases: str) -> list[Any]:
    sibling = study.clusters.siblings[code]
    if sibling is None:
        return []
    columns = sibling.pair.strength.index[:MOST_COLUMNS]
    found = filter(None, (headline_of(study, column, code) for column in columns))
    shown = [each for each in found if abs(each.effect[code] - each.effect[sibling.code]) >= NOTABLE]
    differences = _against(study, shown[:_SIBLING_LINES], code, sibling.code, cases)
    heading = f"How it differs from {clusters_named(study, [sibling.code])}, which is most like it"
    return [Heading(heading, 3), differences] if differences else []


def _rule(study: StudyView, code: int, cases: str) -> list[Any]:
    rule = study.clusters.rules[code]
    if rule is None:
        return []
    finds, right = accuracy_of(rule)
    text = f" This finds {finds} of the {noun(study)}, and {right} of the {cases} that it picks belong to it."
    accuracy = None if np.isnan([finds.value, right.value]).any() else text
    return [Heading("How to recognise it", 3), paragraph(conditions(study, rule), ".", accuracy)]
