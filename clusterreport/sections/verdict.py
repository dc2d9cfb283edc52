"""Page one: the answer."""

import math
from collections.abc import Iterator
from typing import Any

from markupsafe import Markup

from clusterreport.catalog.indexes import INDEXES
from clusterreport.catalog.methods import METHODS
from clusterreport.sections import blocks
from clusterreport.sections.blocks import (
    Section,
    bullets,
    footnote,
    heading,
    join,
    muted,
    paragraph,
    strong,
    tag,
)
from clusterreport.sections.naming import (
    candidate_label,
    firmness,
    mention,
    method_name,
    noun,
    sampled,
    source_name,
    title_of,
)
from clusterreport.sections.portraits import at_a_glance, cluster_table
from clusterreport.sections.prediction import finding
from clusterreport.sections.tables import Cell, table
from clusterreport.sections.words import count, fixed, listing, percent
from clusterreport.study import Study

_MOST_BROUGHT_LISTED = 12
_PLAIN = {
    **dict.fromkeys(("within_distance", "diameter", "centroid_fit", "medoid_fit"), "tightness"),
    **dict.fromkeys(("separation", "min_separation", "centroid_separation"), "separation"),
    **dict.fromkeys(("gap", "widest_gap"), "avoiding gaps inside clusters"),
    "gamma": "keeping similar rows together",
    "parsimony": "simplicity",
    "density": "clean borders",
    "normality": "bell-like shape",
}
_FINDINGS = {
    "clear": "The data has clear groups.",
    "weak": "The data shows only weak signs of groups.",
    "none": "The data shows no natural groups.",
}


def headline(study: Study) -> str:
    """The verdict as plain text."""
    return f"{_finding(study)} {_advice(study)}"


def _finding(study: Study) -> str:
    if study.verdict.structure == "none" and not study.ranking.structure.evidence:
        return "The data is too small to show natural groups."
    return _FINDINGS[study.verdict.structure]


def _advice(study: Study) -> str:
    if study.verdict.recommended is None:
        return "None of the clusterings tried can be recommended."
    best = study.pool.candidates[study.verdict.recommended]
    parts, source = count(best.k, noun(study)), source_name(best)
    if not study.pool.fits:  # nothing was tried beyond what the user brought
        if len(study.explanation.contenders) == 1:
            return f"Your clustering {source} divides it into {parts}."
        return f"Of your clusterings, {mention(study, best.name)} scores best."
    opening = {
        "clear": "It is best described by",
        "weak": "It is most usefully divided into",
        "none": "If it has to be divided, use",
    }
    return f"{opening[study.verdict.structure]} {parts} ({source})."


def the_verdict(study: Study) -> Section:
    """Whether there are groups, which clustering to use, what its clusters are, and how sure that is."""
    data, level = study.data, study.verdict.structure
    about = [data.name if study.options.title else None, count(data.n_rows, "row")]
    if data.preparation.metric != "precomputed":
        about.append(f"{count(len(set(data.feature_columns)), 'column')} clustered")
    caveat = {
        "weak": " Expect the clusters to shade into each other.",
        "none": " Treat any slices as a convenience, not as groups that exist.",
    }.get(level, "")
    return Section(
        blocks.title(
            study.options.title or f"Clusters in {data.name or 'the data'}", " · ".join(filter(None, about))
        ),
        heading("Verdict"),
        tag(
            "div",
            tag("p", _finding(study), Markup("<br>"), _advice(study), cls="headline"),
            paragraph(study.ranking.structure.reason, caveat),
            cls=f"answer {level}",
        ),
        _recommendation(study) if study.verdict.recommended else _no_recommendation(study),
        paragraph(strong("Prediction. "), finding(study.prediction)) if study.prediction else None,
        _brought(study),
        _warnings(study),
        at_a_glance(study),
    )


def _recommendation(study: Study) -> list[Any]:
    return [
        tag("div", (tag("div", muted(a), strong(b), muted(c)) for a, b, c in _facts(study)), cls="facts"),
        cluster_table(study),
        paragraph(strong("Why this one. "), _why(study)),
        _runner_up(study),
    ]


def _facts(study: Study) -> Iterator[tuple[str, str, str]]:
    best, ranking = study.explanation.featured, study.ranking
    twins = dict.fromkeys(method_name(f.method) for f in study.pool.fits if f.candidate == best.name)
    twins.pop(source_name(best), None)
    compared = len(study.explanation.contenders)
    standing = f"Best of {compared:,} compared" if compared > 1 else "No other was tried"
    found = f"Also found by {listing(twins, 2)}" if twins else standing
    yield "Recommended", title_of(study, best.name), found
    if stability := ranking.stability.get(best.name):
        yield (
            "Stability",
            firmness(stability.ari),
            f"Agreement of refits: {fixed(stability.ari)}",
        )
    if ranking.sensitivity and len(ranking.eligible) > 1:
        wins = ranking.sensitivity.wins.get(best.name, 0)
        lead = "Firm" if wins >= 0.8 else "Moderate" if wins >= 0.5 else "Narrow"
        yield "Lead over the others", lead, f"First in {percent(wins)} of trials with other weights"
    if study.data.truths and not math.isnan(ari := study.scores.at[best.name, "ari"]):
        match = "Close" if ari >= 0.8 else "Partial" if ari >= 0.4 else "Slight" if ari >= 0.1 else "None"
        yield f"Match with {next(iter(study.data.truths))}", match, f"Agreement: {fixed(ari)}"


def _why(study: Study) -> str:
    aim, eligible = study.ranking.aim, len(study.ranking.eligible)
    wanted = "by your own weights" if aim.key == "custom" else f"for the aim “{aim.key}”: {aim.purpose}"
    if eligible == 1:
        return f"It is the only eligible clustering. It was scored {wanted}."
    return f"Of {eligible:,} eligible clusterings, it scores highest {wanted}."


def _runner_up(study: Study) -> Markup | None:
    if len(study.verdict.finalists) < 2:
        return None
    best, second = study.verdict.finalists[:2]

    def aspects(name: str, over: str) -> str:
        return listing(
            [
                *dict.fromkeys(
                    _PLAIN.get(key, INDEXES[key].name.lower())
                    for key in study.explanation.advantages(name, over)
                )
            ][:2]
        )

    text = (
        f"The best clustering that really differs is {mention(study, second)}. It scores "
        f"{fixed(study.scores.at[second, 'overall'], 3)} against {fixed(study.scores.at[best, 'overall'], 3)}"
    )
    gains, losses = aspects(second, best), aspects(best, second)
    trade = f": {f'better on {gains}, but ' if gains else ''}worse on {losses}." if losses else "."
    return paragraph(strong("Runner-up. "), text, trade)


def _no_recommendation(study: Study) -> list[Any]:
    name = study.explanation.featured.name
    return [
        paragraph(
            "A clustering is recommended only if no cluster is tiny, none holds nearly all the rows, and few "
            f"rows are left as noise. The one that scores best is {mention(study, name)}, but "
            f"{study.ranking.ineligible[name]}. The following pages describe it only to show what was found."
        ),
        paragraph(
            "Try other columns (",
            blocks.code("--use"),
            ") or methods (",
            blocks.code("--methods"),
            "). A few unusual rows can also be the cause.",
        ),
    ]


def _brought(study: Study) -> list[Any]:
    names = [name for name in study.scores.index if study.pool.candidates[name].kind == "brought"]
    if not names:
        return []
    best, scores = study.explanation.featured.name, study.scores
    names = list(dict.fromkeys([best, *names]))
    rows = [
        [
            candidate_label(study, name),
            fixed(scores.at[name, "overall"], 3),
            fixed(scores.at[name, "silhouette"]),
            fixed(study.explanation.agreement(name, best)),
            Cell(
                muted(f"Not eligible: {fault}") if (fault := study.ranking.ineligible.get(name)) else "",
                "text",
            ),
        ]
        for name in names[:_MOST_BROUGHT_LISTED]
    ]
    more = len(names) - len(rows)
    return [
        heading("Your clusterings", 3),
        blocks.hint(
            study.data.space_note, " A clustering made on other columns or scales is at a disadvantage."
        ),
        table(
            ["Clustering", "Overall score", "Silhouette", "Agreement with the best", ""], rows, cls="compact"
        ),
        footnote(f"The appendix has {more:,} more." if more else None),
    ]


def _warnings(study: Study) -> list[Any]:
    explanation, what = study.explanation, noun(study)
    items: list[Any] = []
    if column := explanation.restated_column:
        text = f"These {what}s only restate the column {column}. To look for other groups, leave it out"
        items.append(join(text, " (", blocks.code("--ignore"), ")."))
    if study.ranking.aim.scale != "raw" and study.scores.at[explanation.featured.name, "overall"] < 0:
        items.append(f"These {what}s score lower than a typical random clustering of the same rows.")
    items += study.ranking.notes
    items += [note.text for note in study.data.warnings]
    if sample := sampled(study, len(study.pool.sample)):
        items.append(f"Scores come from {sample}. Sizes count all rows.")
    if study.pool.space.uses_mds:
        items.append(
            f"{study.data.space_note} Methods, indexes and pictures that need coordinates use an "
            "approximation of those (classical multidimensional scaling, MDS)."
        )
    if failed := [
        method_name(method)
        for method in study.pool.failures
        if method in study.options.methods or method not in METHODS
    ]:
        items.append(f"{listing(failed)} gave no result; the reason is under “Data and method”.")
    return [heading("Keep in mind", 3), bullets(items)] if items else []
