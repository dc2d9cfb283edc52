"""How far the clusterings agree with each other and with known classes."""

from typing import Any

import numpy as np

from clusterreport.data.names import counted
from clusterreport.explain.comparisons import best_candidates
from clusterreport.sections.blocks import (
    Section,
    badge,
    bar,
    footnote,
    heading,
    hint,
    join,
    panel,
    panels,
    strong,
)
from clusterreport.sections.guard import guarded
from clusterreport.sections.naming import candidate_label, cluster_label, index_name, noun
from clusterreport.sections.scoreboard import score_notes, score_rows
from clusterreport.sections.tables import shaded, table
from clusterreport.sections.words import fixed, percent
from clusterreport.study import Study

_MOST_COMPARED = 10
_MOST_TRUTHS = 3
_MOST_CLASSES = 12
_ASPECTS_LISTED = 6
_FAIR_MATCH = 0.3
_EXTERNAL = ("ari", "nmi", "purity", "pair_precision", "pair_recall", "misclassification", "vi", "rwi", "vin")


def the_agreement(study: Study) -> Section:
    """Nothing, if there is only one clustering and no truth."""
    body = [_between_clusterings(study)]
    truths = list(study.data.truths)
    for position, truth in enumerate(truths[:_MOST_TRUTHS]):
        suffix = f":{truth}" if position else ""
        body += [
            heading(f"With the known classes in {truth}", 3),
            _crossing(study, truth),
            _indexes(study, suffix),
        ]
    if more := len(truths[_MOST_TRUTHS:]):
        body.append(
            footnote(f"scores.csv has the indexes for {counted(more, 'further column')} of known classes.")
        )
    if truths:
        body.append(_aspects(study, truths[0]))
    return Section(heading("Agreement"), body) if any(body) else Section()


def _compared(study: Study) -> list[str]:
    brought = [name for name in study.scores.index if study.pool.candidates[name].kind == "brought"]
    shown = [candidate.name for candidate in study.explanation.shown]
    return list(dict.fromkeys([*shown, *brought, *study.ranking.winners.values()]))[:_MOST_COMPARED]


@guarded("the agreement between clusterings")
def _between_clusterings(study: Study) -> list[Any]:
    names = _compared(study)
    if len(names) < 2:
        return []
    has_noise = any((study.pool.candidates[name].labels < 0).any() for name in names)
    letters = [chr(ord("A") + position) for position in range(len(names))]
    rows = []
    for letter, name in zip(letters, names, strict=True):
        values = [np.nan if other == name else study.explanation.agreement(name, other) for other in names]
        cells = [
            shaded("" if other == name else fixed(ari), ari) for other, ari in zip(names, values, strict=True)
        ]
        rows.append([join(strong(letter), "\u2002", candidate_label(study, name)), *cells])
    return [
        heading("Between the leading clusterings", 3),
        hint(
            "The adjusted Rand index (ARI) is 1 when two clusterings group the rows alike, and 0 when they "
            "agree only by chance."
        ),
        table(["Clustering", *letters], rows, cls="compact"),
        footnote("Each comparison leaves out the rows that either calls noise." * has_noise),
    ]


@guarded("the counts by known class")
def _crossing(study: Study, truth: str) -> list[Any]:
    crossing, what = study.explanation.crossings.get(truth), noun(study)
    if crossing is None or not crossing.counts.size:
        return []
    totals = crossing.counts.sum(axis=0)
    shown = [c for c in sorted(np.argsort(-totals, kind="stable")[:_MOST_CLASSES]) if totals[c]]
    rows: list[list[Any]] = [
        [
            cluster_label(study, code),
            *(shaded(f"{counts[c]:,}" if counts[c] else "", shares[c]) for c in shown),
        ]
        for code, (counts, shares) in enumerate(zip(crossing.counts, crossing.shares, strict=True))
    ]
    precision = np.where(crossing.recall > 0, crossing.precision, np.nan)
    rows += [
        ["Precision", *map(percent, precision[shown])],
        ["Recall", *map(percent, crossing.recall[shown])],
    ]
    names, classes = study.data.truths[truth].names, np.count_nonzero(totals)
    return [
        hint(
            f"The classes played no part in finding or ranking the {what}s. Each cell counts rows. In a "
            f"good match, each {what} holds one class and each class lies in one {what}."
        ),
        table([what.capitalize(), *(names[c] for c in shown)], rows, cls="compact"),
        footnote(
            f"Suppose that each {what} predicts its most frequent class. Precision is how often predicting a "
            "class is right, and recall is how much of the class is found.",
            f"These are the {len(shown)} largest of {classes:,} classes." if classes > len(shown) else None,
            f"Left out: {counted(crossing.unknown, 'row')} with no class." if crossing.unknown else None,
            f"Noise is left out too ({counted(crossing.noise, 'row')})." if crossing.noise else None,
        ),
    ]


@guarded("the agreement with the known classes")
def _indexes(study: Study, suffix: str) -> list[Any]:
    closest = best_candidates(study.scores.loc[study.explanation.contenders], "ari" + suffix)[:1]
    brought = [name for name in _compared(study) if study.pool.candidates[name].kind == "brought"]
    names = list(dict.fromkeys([*(c.name for c in study.explanation.shown), *brought, *closest]))
    columns = [key + suffix for key in _EXTERNAL]
    rows = [
        [
            join(candidate_label(study, name), badge("closest of all") if name in closest else None),
            *cells,
        ]
        for name, cells in zip(names, score_rows(study, names, columns), strict=True)
    ]
    header = [key.upper() if len(key) <= 3 else index_name(key) for key in _EXTERNAL]
    return [
        hint("The finalists against the classes. ARI is 1 for a perfect match and 0 for chance."),
        table(["Clustering", *header], rows, cls="compact"),
        score_notes(columns, "The appendix defines each index."),
    ]


@guarded("which qualities go with the known classes")
def _aspects(study: Study, truth: str) -> list[Any]:
    correlations = study.explanation.aspects_with_ari("ari")
    if correlations.empty:
        return []
    contenders = study.explanation.contenders
    closest = study.scores.loc[contenders, "ari"].max()
    sides = {
        "Go with a close match": correlations[correlations > 0],
        "Go against it": correlations[correlations < 0][::-1],
    }
    halves = [
        panel(
            caption,
            table(
                ["Index", "Rank correlation with ARI"],
                [
                    [index_name(key), bar(abs(r), fixed(r, sign="+"), "" if r > 0 else "#d98a3d")]
                    for key, r in side[:_ASPECTS_LISTED].items()
                ],
                cls="compact",
            ),
        )
        for caption, side in sides.items()
        if len(side)
    ]
    return [
        heading(f"Which qualities go with matching {truth}", 3),
        hint(
            f"Over the {len(contenders):,} clusterings compared. ",
            "To find such classes in similar data, give weight to the qualities that go with a close match."
            if closest >= _FAIR_MATCH
            else f"None matches well (the highest ARI is {fixed(closest)}), so this says little.",
        ),
        panels(halves),
    ]
