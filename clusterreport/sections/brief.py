"""brief.pdf: a summary page and a page for each segment, in a client's words, and one note on method."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from clusterreport.exhibits.blocks import (
    Answer,
    Fact,
    Facts,
    Heading,
    NewPage,
    Title,
    footnote,
    hint,
    paragraph,
)
from clusterreport.exhibits.formats import fixed, percent
from clusterreport.exhibits.section import Exhibit
from clusterreport.exhibits.tables import Bar, Cell, TableBlock, table
from clusterreport.exhibits.text import join, muted, strong
from clusterreport.phrases import counted, listing
from clusterreport.plotting.palette import FAINT, HIGH_SHADE, LOW_SHADE, colour
from clusterreport.profiling.breakdown import Statistic
from clusterreport.sections.clusters.by_type import exhibits_by_type
from clusterreport.sections.clusters.full_profile import ordered_columns, size_line
from clusterreport.sections.clusters.rules_of_thumb import accuracy_of, conditions
from clusterreport.sections.clusters.words import words_of_cluster
from clusterreport.sections.findings import MOST_COLUMNS, NOTABLE, amounts, cases_of, finding, notable
from clusterreport.sections.page_one.cluster_table import MOST_CLUSTERS_LISTED, largest, size_cell
from clusterreport.sections.page_one.outcomes import outcome_cell, outcome_header, outcomes
from clusterreport.sections.steering import known_rows
from clusterreport.sections.steering.edits import in_plain_words
from clusterreport.sections.steering.wave import what_changed
from clusterreport.sections.wording.cluster_names import (
    across,
    cluster_label,
    cluster_title,
    clusters_named,
    is_too_few,
    noun,
    short_name,
    stability_grade,
)
from clusterreport.sections.wording.statistics import (
    cell_of,
    headline_of,
    on_marks,
    on_ratings,
    on_significance,
    on_weights,
    times,
    value_of,
)
from clusterreport.sections.wording.values import label, quoted
from clusterreport.selection import policy
from clusterreport.study_view import StudyView

_STRUCTURES = {
    "clear": "The data has real groups in it, and these {what}s are {certainty} to draw them.",
    "weak": "The {what}s may shade into each other, with some {cases} between two of them.",
    "none": "The data has no natural groups: these {what}s are a practical way to divide it.",
}
_NO_DIVISION = "In every division tried, a group was too small or too large, or too much was left over."
_SUMMARY_LINES, _OWN_LINES, _OTHER_LINES, _SIBLING_LINES, _TOTALS = 21, 10, 6, 3, 4
_MOST_PAGES = 20
_FEWEST_COMPARED = 10


def the_brief(study: StudyView) -> list[Exhibit]:
    """Its pages. Of very many clusters, only the largest have one."""
    cases = cases_of(study)
    size, source = counted(len(study.data.rows), cases.removesuffix("s")), study.data.name
    title = Title(study.title, f"{size} · {source}" if study.options.title and source else size)
    if not study.chosen:
        failure = f"These {cases} could not be divided in a useful way."
        return [Exhibit(title, Answer([failure], _NO_DIVISION, "none"))]
    pages = [[title, _summary(study, cases)]]
    if pictures := exhibits_by_type(study):
        pages.append([NewPage(), pictures])
    pages += [[NewPage(), _cluster_page(study, code, cases)] for code in largest(study, _MOST_PAGES)]
    pages[-1].append(_closing_note(study))
    return [Exhibit(page) for page in pages]


def _summary(study: StudyView, cases: str) -> list[Any]:
    what, k, listed = noun(study), study.featured.k, largest(study)
    held_out, structure = outcomes(study), study.verdict.structure
    rows: list[list[Any]] = [
        [
            strong(cluster_label(study, code)),
            short_name(study, code),
            size_cell(study, code, cases),
            *(outcome_cell(study, outcome, code) for outcome in held_out),
        ]
        for code in listed
    ]
    is_sure = study.evidence.confidence(study.featured.name) != "low"
    certainty = "a well-supported way" if is_sure else "one of several ways"
    nature = _STRUCTURES[structure].format(what=what, cases=cases, certainty=certainty)
    steering = known_rows.in_plain_words(study), in_plain_words(study)
    reason = join(nature, steering, _reliability(study), between=" ")
    headers = [replace(outcome_header(each), note=join(each.overall, " overall")) for each in held_out]
    noise, rates = study.clusters.noise, [cell for row in rows for cell in row[3:]]
    cards = table([what.capitalize(), "What sets it apart", "Size", *headers], rows, density="cards")
    return [
        Answer([f"{finding(study).text}."], reason, "clear"),
        cards,
        footnote(
            f"These are the {len(listed)} largest {what}s." if len(listed) < k else None,
            f"Another {percent(study.clusters.shares[-1])} of the {cases} fit no {what}." if noise else None,
            on_significance(study) if any(cell.sign for cell in rates) else None,
            on_marks(study, cards, rows=cases),
            on_weights(study),
        ),
        paragraph(strong("Since the earlier wave. "), " ".join(changed))
        if (changed := what_changed(study))
        else None,
        _comparison(study, cases) if k <= MOST_CLUSTERS_LISTED else None,
    ]


def _reliability(study: StudyView) -> str:
    stability, what = study.stability, noun(study)
    if stability is None:
        return ""
    is_stable = stability.jaccard.round(2) >= policy.STABLE_OVERLAP
    repeated = "When the analysis is repeated on parts of the data,"
    if is_stable.all():
        return f"{repeated} every {what} comes back."
    if not is_stable.any():
        return f"{repeated} the {what}s change, so treat them with care."
    if is_stable.mean() < 0.5:
        stable = clusters_named(study, np.flatnonzero(is_stable))
        return f"{repeated} all but {stable} change, so treat those others with care."
    shaky = clusters_named(study, np.flatnonzero(~is_stable))
    return f"{repeated} all come back but {shaky}, which should be treated with care."


def _comparison(study: StudyView, cases: str) -> list[Any]:
    """The most telling columns and, if the page has room, the shares of totals."""
    k, columns = study.featured.k, ordered_columns(study, clustered=True)
    room = _SUMMARY_LINES - k - k // 3
    totals = amounts(study)[: max(0, room - min(len(columns), _FEWEST_COMPARED) - 3)]
    room -= len(totals) + 3 if totals else 0
    naming = study.clusters.naming_columns
    kept = sorted(columns, key=lambda column: column not in naming)[:room]
    found = [each for column in columns if column in kept and (each := headline_of(study, column))]
    if not found:
        return []
    names, legend = across(study)
    width = min(15, 66 // (k + 1))
    header = [Cell(), *(Cell(name, width=width) for name in names), Cell("All", width=width)]
    rows, shares = (
        [[_subject(study, each), *(cell_of(study, each, code) for code in range(k + 1))] for each in shown]
        for shown in (found, totals)
    )
    sizes = [Cell(strong(cases.capitalize())), *size_line(study)[2:]]
    compared, shared = table(header, rows, density="brief"), table(header, [sizes, *shares], density="brief")
    return [
        Heading(f"How the {noun(study)}s compare", 3),
        hint(f"{HIGH_SHADE.capitalize()} is higher than among all {cases}, and {LOW_SHADE} is lower."),
        legend,
        compared,
        footnote(on_ratings(study, found), on_marks(study, compared, shared, rows=cases)),
        [Heading("Shares of the total", 3), shared] if totals else None,
    ]


def _subject(study: StudyView, statistic: Statistic) -> Cell:
    name = label(study, statistic.column)
    if statistic.kind in ("share", "total"):
        return Cell(f"{name} = {statistic.level}" if statistic.level else name)
    return Cell(join(name, " ", muted("·\u00a0", "average" if statistic.kind == "mean" else "top\u00a0two")))


def _cluster_page(study: StudyView, code: int, cases: str) -> list[Any]:
    description, what = study.clusters, noun(study)
    opening = [
        Heading(cluster_title(study, code)),
        paragraph(strong(short_name(study, code))),
        Facts(list(_facts(study, code, cases))),
    ]
    if is_too_few(study, code):
        too_few = study.data.disclosure.too_few(cases)
        return [opening, paragraph(f"It is not described, as it has {too_few}.")]
    own = notable(study, code)[:_OWN_LINES]
    stated = {outcome.column for outcome in outcomes(study)}
    tested = (headline_of(study, c, code) for c in description.breakdown.tested if c not in stated)
    others = [each for each in tested if each and description.breakdown.direction(each, code)]
    others = sorted(others, key=lambda each: -abs(each.effect[code]))[:_OTHER_LINES]
    parts = words_of_cluster(study, code)
    if own:
        parts += [Heading("What sets it apart", 3), _against(study, own, code, -1, cases)]
    if others:
        parts += [Heading("What else is known of it", 3), hint(f"These were not used to form the {what}s.")]
        parts.append(_against(study, others, code, -1, cases))
    parts += _sibling(study, code, cases)
    return [
        opening,
        _totals(study, code, cases),
        parts,
        _rule(study, code, cases),
        footnote(
            on_ratings(study, own + others),
            on_significance(study) if others else None,
            on_marks(study, *(block for block in parts if isinstance(block, TableBlock)), rows=cases),
        ),
    ]


def _facts(study: StudyView, code: int, cases: str) -> Iterator[Fact]:
    size = size_cell(study, code, cases)
    yield Fact("Size", str(size.content), str(size.note))
    for outcome in outcomes(study):
        lift = times(outcome.lifts[code])
        detail = f"{lift} the {outcome.overall} overall" if lift else ""
        yield Fact(outcome.label, str(outcome.by_cluster[code]), detail)
    if stability := study.stability:
        overlap = stability.jaccard[code]
        yield Fact("Reliability", stability_grade(overlap), f"{percent(overlap)} of it comes back in repeats")


def _totals(study: StudyView, code: int, cases: str) -> Any:
    description = study.clusters
    size = description.weighted_sizes[code] / description.weighted_sizes.sum()
    known = [each for each in amounts(study) if not np.isnan(each.values[code])]
    known.sort(key=lambda each: (each.column in study.data.clustered, -abs(each.values[code] - size)))
    parts = [f"{value_of(study, each, code)} of {quoted(study, each.column)}" for each in known[:_TOTALS]]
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
        rows.append([_subject(study, each), own, beside, times(ratio)])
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


def _rolled_up(study: StudyView) -> str | None:
    if (roll_up := study.data.preparation.roll_up) is None:
        return None
    period = " from {} to {}".format(*map(roll_up.time_text, roll_up.span)) if roll_up.span else ""
    return f"The lines{period} were rolled up for each {roll_up.key}."


def _closing_note(study: StudyView) -> Any:
    featured, stability = study.featured.original, study.stability
    columns, compared = len(featured.view.preparation.encoders), len(study.contenders)
    source = f"The {noun(study)}s were supplied by the analyst"
    if featured.kind != "user":
        source = featured.source + (f" on {counted(columns, 'column')}" if columns else "")
    chooser = " by the analyst" if featured.name != study.verdict.recommended else ""
    if study.followed and study.followed.candidate is featured and chooser:
        chooser = " to follow the earlier wave"
        source = (
            f"The {noun(study)}s follow those of the earlier wave" if featured.kind == "derived" else source
        )
    was_compared = compared > 1 and featured.kind != "derived"
    return footnote(
        strong("Method:"),
        _rolled_up(study),
        f"{source}, chosen{chooser} from {compared:,} candidates." if was_compared else f"{source}.",
        f"The analyst then made {counted(edits, 'edit')}." if (edits := len(study.options.edit)) else None,
        f"Refits on parts of the data agree with the result by {fixed(stability.ari)}, where 1 is identical."
        if stability
        else None,
        "The full report has the evidence.",
    )
