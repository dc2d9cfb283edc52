"""The slides that show all clusters."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from clusterreport.exhibits.formats import Number, as_share, percent
from clusterreport.exhibits.slides import Bars, Slide, on_one_scale
from clusterreport.exhibits.tables import Bar, Cell, table
from clusterreport.exhibits.text import Span, Text, flatten, join, muted, strong
from clusterreport.phrases import counted
from clusterreport.plotting.palette import look
from clusterreport.profiling.breakdown import Statistic
from clusterreport.sections import findings
from clusterreport.sections.client import overview, portrait
from clusterreport.sections.deck.parts import MOST_IN_TWO_LINES, described, name_of, note_on, width_of_names
from clusterreport.sections.findings import cases_of
from clusterreport.sections.page_one.cluster_table import largest, size_cell
from clusterreport.sections.page_one.outcomes import outcome_cell, outcomes
from clusterreport.sections.wording.cluster_names import (
    across,
    cluster_title,
    noun,
    short_name,
)
from clusterreport.sections.wording.sentences import in_lower_case
from clusterreport.sections.wording.statistics import on_weights, value_of
from clusterreport.sections.wording.values import quoted
from clusterreport.study_view import StudyView

_MOST_SIDE_BY_SIDE, _MOST_COMPARED = 4, 12  # clusters
_COMPARED_LINES, _KEY_FIGURES = 12, 3


def headlines(study: StudyView, codes: list[int]) -> Iterator[Slide]:
    """The finding, and then a slide for any other outcome and for the takings."""
    headline = findings.finding(study)
    shares = [as_share(share) for share in study.clusters.shares]
    sizes = _bars(study, f"Share of the {cases_of(study)}", shares, codes)
    if headline.kind == "traits":
        shown = overview.compared(study, _COMPARED_LINES)[:2]
        bars = [sizes, *(_figures(study, each, codes) for each in shown)]
        yield _charts(study, headline.text, codes, bars, overview.nature(study), shown)
    for kind, stake in sorted(findings.stakes(study), key=lambda each: each[1] is not headline.statistic):
        bars = [
            *(_portions(study, stake, codes) or [sizes]),
            _figures(study, findings.per_case(study, stake), codes),
        ]
        if found := findings.finding_on(study, kind, stake):
            yield _charts(study, found.text, codes, bars, _lead(study, found, is_first=found == headline))
        elif kind == "outcome" and stake.column in study.clusters.breakdown.tested:
            title = f"No {noun(study)} stands out as clearly higher in {quoted(study, stake.column)}"
            yield _charts(study, title, codes, bars, "")


def _lead(study: StudyView, found: findings.Finding, *, is_first: bool) -> str:
    """What the chart leaves unsaid of the cluster in the title."""
    assert found.code is not None
    is_bare = study.featured.k > MOST_IN_TWO_LINES and study.featured.cluster_names[found.code].isdigit()
    name = short_name(study, found.code) if is_bare else ""
    sentences = [
        is_first and f"{findings.how_many(study)}.",
        name and f"{cluster_title(study, found.code)}: {in_lower_case(name)}.",
        overview.doubt_about(study, found.code),
    ]
    return " ".join(each for each in sentences if each)


def _bars(study: StudyView, name: str, values: Sequence[Number], codes: list[int]) -> Bars:
    return Bars(Cell(name), [values[c] for c in codes], [look(study.featured, c).colour for c in codes])


def _figures(study: StudyView, statistic: Statistic, codes: list[int]) -> Bars:
    *values, overall = (value_of(study, statistic, code) for code in range(study.featured.k + 1))
    note = {"mean": "Average; ", "share": "Rate; "}.get(statistic.kind, "") + f"{overall} overall"
    return replace(
        _bars(study, "", values, codes), heading=replace(overview.subject(study, statistic), note=note)
    )


def _portions(study: StudyView, stake: Statistic, codes: list[int]) -> list[Bars]:
    """Each cluster's share of the cases beside its share of the stake, if that has shares."""
    whole = findings.whole_of(study, stake).partition(" to “")[0]  # the next chart has the question
    held = _bars(study, f"Share of {whole}", findings.portions(study, stake), codes)
    if np.isnan([each.value for each in held.values]).all():
        return []
    sizes = [as_share(size) for size in findings.sizes(study)]
    return on_one_scale(_bars(study, f"Share of the {findings.assigned(study)}", sizes, codes), held)


def _charts(
    study: StudyView,
    title: str,
    codes: list[int],
    bars: list[Bars],
    lead: str,
    shown: Sequence[Statistic] = (),
) -> Slide:
    rows = ([described(study, code)] for code in codes)
    notes = overview.on_the_rest(study, codes), overview.on_tops(study, shown), on_weights(study)
    return Slide(title, table([""], rows), lead, bars=bars, note=note_on(study, None, notes, bars=bars))


def at_a_glance(study: StudyView, codes: list[int]) -> Slide | None:
    """A few clusters have a column each, and more have a row. Topics alone are all on the first slide."""
    has_figures = study.clusters.profiles.features or any(findings.stakes(study))
    if study.clusters.keywords and not has_figures and study.featured.k <= MOST_IN_TWO_LINES:
        return None
    cases, [top], is_few = cases_of(study), largest(study, 1), len(codes) <= _MOST_SIDE_BY_SIDE
    keys = {code: findings.notable(study, code)[:_KEY_FIGURES] if is_few else [] for code in codes}
    sizes = [size_cell(study, code, cases) for code in codes]
    names = [Cell(name_of(study, code), bar=size.bar) for code, size in zip(codes, sizes, strict=True)]
    descriptions = [short_name(study, code) for code in codes]
    lines = [
        [Cell(width=width_of_names(study, codes)), *names],
        [Cell(portrait.OWN, width=45), *(Cell(strong(each) if is_few else each) for each in descriptions)],
        [
            Cell("Key figures", f"All {cases} in brackets"),
            *(Cell(_key_figures(study, c, keys[c])) for c in codes),
        ],
        [Cell("Size", width=19), *sizes],
    ]
    for heading, outcome in zip(overview.outcome_headers(study), outcomes(study), strict=True):
        lines.append([replace(heading, width=16), *(outcome_cell(study, outcome, code) for code in codes)])
    for total in (stake for kind, stake in findings.stakes(study) if kind == "value"):
        heading = Cell(f"Share of {findings.whole_of(study, total)}", width=16)
        lines.append([heading, *(Cell(value_of(study, total, code)) for code in codes)])
    grades = [Cell(fact.value) for code in codes for fact in portrait.reliability(study, code)]
    lines = [
        line for line in [*lines, [Cell("Reliability"), *grades]] if any(str(c.content) for c in line[1:])
    ]
    if is_few:
        header = [Cell(width=15), *(replace(name, width=85 // len(codes)) for name in names)]
        shown = table(header, lines[1:], density="cards")
    else:
        header, *rows = map(list, zip(*lines, strict=True))
        has_room = len(codes) <= MOST_IN_TWO_LINES
        shown = table(header, ([c if has_room else replace(c, note="") for c in row] for row in rows))
    parts, share = counted(study.featured.k, noun(study)), percent(study.clusters.shares[top])
    title = f"The {parts} at a glance: the largest has {share} of the {cases}"
    notes = overview.on_the_rest(study, codes), overview.on_figures(study, list(flatten(list(keys.values()))))
    return Slide(title, shown, note=note_on(study, shown, notes, on_weights(study)))


def _key_figures(study: StudyView, code: int, statistics: list[Statistic]) -> Span:
    lines = [
        join(
            overview.subject(study, each).content,
            " ",
            strong(value_of(study, each, code)),
            muted("\u00a0(", value_of(study, each, -1), ")"),
        )
        for each in statistics
    ]
    return Span(tuple(lines), "lines")


def _unbroken(text: Text) -> Text:
    if isinstance(text, Span):
        return replace(text, parts=tuple(map(_unbroken, text.parts)))
    return str(text).replace(" ", "\u00a0")


def comparison(study: StudyView) -> Slide | None:
    codes, found = largest(study, _MOST_COMPARED), overview.compared(study, _COMPARED_LINES)
    if not found or not 1 < study.featured.k <= overview.MOST_PORTRAITS:
        return None
    (names, legend), is_few = across(study), len(codes) <= _MOST_SIDE_BY_SIDE
    width = min(17, 70 // (len(codes) + 1))
    header = [Cell(width=100 - width * (len(codes) + 1))]
    for code in codes:
        name = name_of(study, code) if is_few else names[code]
        header.append(Cell(name, bar=Bar(1, look(study.featured, code).colour), width=width))
    rows = (overview.across_clusters(study, each, codes) for each in found)
    shown = table([*header, Cell("All", width=width)], rows)
    keys = (
        join([_unbroken(legend.keys[c].text) for c in codes], between="   ") if legend and not is_few else ""
    )
    notes = overview.on_the_rest(study, codes), overview.on_shades(study), overview.on_figures(study, found)
    title = findings.widest_gap(study, found[0], codes)
    return Slide(title, shown, keys, note=note_on(study, shown, notes), is_ranked=True)
