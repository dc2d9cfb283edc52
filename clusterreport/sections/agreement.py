"""How far the clusterings agree with each other and with known classes."""

from typing import Any

import numpy as np
import pandas as pd

from clusterreport.disclosure.counts import ABOUT, FEW, Tally
from clusterreport.exhibits.blocks import Heading, footnote, hint, panel, panels
from clusterreport.exhibits.formats import as_count, as_score, as_share
from clusterreport.exhibits.section import Section
from clusterreport.exhibits.tables import Bar, Cell, TableBlock, table
from clusterreport.exhibits.text import badge, join, strong
from clusterreport.phrases import counted
from clusterreport.plotting.palette import heat
from clusterreport.profiling.comparisons import aspects_with_ari, best_candidates
from clusterreport.sections.wording.candidates import candidate_label, index_name
from clusterreport.sections.wording.cluster_names import cluster_label, noun
from clusterreport.sections.wording.index_tables import score_notes, score_rows
from clusterreport.sections.wording.statistics import on_marks
from clusterreport.sections.wording.views import views_note
from clusterreport.study_view import StudyView

_MOST_COMPARED = 10
_MOST_TRUTHS = 3
_MOST_CLASSES = 12
_ASPECTS_LISTED = 6
_FAIR_MATCH = 0.3
_EXTERNAL = ("ari", "nmi", "purity", "pair_precision", "pair_recall", "misclassification", "vi", "rwi", "vin")


def agreement_section(study: StudyView) -> Section:
    """Nothing, if there is only one clustering and no truth."""
    return Section(
        Heading("Agreement"),
        of=study,
        clusterings=_between_clusterings,
        known_classes=_with_classes,
        qualities=_aspects,
    )


def _with_classes(study: StudyView) -> list[Any]:
    truths = list(study.data.truths)
    body: list[Any] = []
    for position, truth in enumerate(truths[:_MOST_TRUTHS]):
        heading = Heading(f"With the known classes in {study.data.label(truth)}", 3)
        body += [heading, _confusion(study, truth), _indexes(study, f":{truth}" if position else "")]
    if more := truths[_MOST_TRUTHS:]:
        columns = counted(len(more), "further column")
        body.append(footnote(f"scores.csv has the indexes for {columns} of known classes."))
    return body


def _compared(study: StudyView) -> list[str]:
    user_labels = [name for name in study.scores.index if study.candidates[name].kind == "user"]
    shown = [candidate.name for candidate in study.shown]
    return list(dict.fromkeys([*shown, *user_labels, *study.ranking.winners.values()]))[:_MOST_COMPARED]


def _between_clusterings(study: StudyView) -> list[Any]:
    names = _compared(study)
    if len(names) < 2:
        return []
    has_noise = any((study.candidates[name].labels < 0).any() for name in names)
    letters = [chr(ord("A") + position) for position in range(len(names))]
    rows: list[list[Any]] = []
    for letter, name in zip(letters, names, strict=True):
        agreements = {other: study.agreement(name, other) for other in names if other != name}
        cells = [
            Cell(shade=0) if other == name else Cell(as_score(agreements[other]), shade=agreements[other])
            for other in names
        ]
        rows.append([join(strong(letter), "\u2002", candidate_label(study, name)), *cells])
    return [
        Heading("Between the leading clusterings", 3),
        hint(
            "The adjusted Rand index (ARI) is 1 when two clusterings group the rows alike, and 0 when they "
            "agree only by chance."
        ),
        table(["Clustering", *letters], rows, density="grid"),
        footnote("Each comparison leaves out the rows that either calls noise." if has_noise else None),
    ]


def _confusion(study: StudyView, truth: str) -> list[Any]:
    matrix, what = study.clusters.confusion.get(truth), noun(study)
    if matrix is None:
        return []
    tally, names = matrix.tally, matrix.classes
    totals, marks = tally.rows[-1], tally.marks[-1]
    largest = np.argsort(-totals, kind="stable")[:_MOST_CLASSES]
    shown = [c for c in sorted(largest) if tally.is_common[c]]
    if not shown:
        return []
    rows: list[list[Any]] = [
        [cluster_label(study, code), *(_count(tally, code, c) for c in shown)]
        for code in range(len(tally.rows) - 1)
    ]
    precision = np.where(matrix.recall > 0, matrix.precision, np.nan)
    for name, scores in (("Precision", precision), ("Recall", matrix.recall)):
        rows.append([name, *(as_share(scores[c], ABOUT if marks[c] else "") for c in shown)])
    counts = table([what.capitalize(), *(names[c] for c in shown)], rows, density="compact")
    classes = np.count_nonzero(totals)
    return [
        hint(
            f"The classes played no part in finding or ranking the {what}s. Each cell counts rows. In a "
            f"good match, each {what} holds one class and each class lies in one {what}."
        ),
        counts,
        footnote(
            f"Suppose that each {what} predicts its most frequent class. Precision is how often predicting a "
            "class is right, and recall is how much of the class is found.",
            f"These are the {len(shown)} largest of {classes:,} classes." if classes > len(shown) else None,
            on_marks(study, counts),
            f"A {what} with too few such rows is left out." if np.isnan(tally.shares).any() else None,
            f"Left out: {counted(matrix.unknown, 'row')} with no class." if matrix.unknown else None,
            f"Noise is left out too ({counted(matrix.noise, 'row')})." if matrix.noise else None,
        ),
    ]


def _count(tally: Tally, code: int, level: int) -> Cell:
    rows, mark = tally.rows[code, level], tally.marks[code, level]
    if mark == FEW:
        return Cell(as_count(tally.min_count, FEW), shade=0)
    if not rows:
        return Cell(shade=0)
    return Cell(as_count(rows, ABOUT if mark else ""), shade=tally.shares[code, level])


def _indexes(study: StudyView, suffix: str) -> list[Any]:
    closest = best_candidates(study.scores.loc[study.contenders], "ari" + suffix)[:1]
    user_labels = [name for name in _compared(study) if study.candidates[name].kind == "user"]
    names = list(dict.fromkeys([*(c.name for c in study.shown), *user_labels, *closest]))
    columns = [key + suffix for key in _EXTERNAL]
    rows: list[list[Any]] = [
        [join(candidate_label(study, name), badge("closest of all") if name in closest else None), *cells]
        for name, cells in zip(names, score_rows(study, names, columns), strict=True)
    ]
    header = [key.upper() if len(key) <= 3 else index_name(key) for key in _EXTERNAL]
    return [
        hint("The finalists against the classes. ARI is 1 for a perfect match and 0 for chance."),
        table(["Clustering", *header], rows, density="compact"),
        score_notes(columns, views_note(study, closest)),
    ]


def _aspects(study: StudyView) -> list[Any]:
    if not study.data.truths:
        return []
    truth, contenders = next(iter(study.data.truths)), study.contenders
    correlations = aspects_with_ari(study.scores.loc[contenders])
    if correlations.empty or not study.scores.loc[contenders, "ari"].max() >= _FAIR_MATCH:
        return []
    sides = {
        "Go with a close match": correlations[correlations > 0],
        "Go against it": correlations[correlations < 0][::-1],
    }
    halves = [panel(caption, _correlations(side)) for caption, side in sides.items() if len(side)]
    return [
        Heading(f"Which qualities go with matching {study.data.label(truth)}", 3),
        hint(
            f"Over the {len(contenders):,} clusterings compared.",
            "To find such classes in similar data, give weight to the qualities that go with a close match.",
        ),
        panels(halves),
    ]


def _correlations(found: pd.Series) -> TableBlock | None:
    rows: list[list[Any]] = [
        [index_name(key), Cell(as_score(r, signed=True), bar=Bar(abs(r), heat(np.sign(r))))]
        for key, r in found[:_ASPECTS_LISTED].items()
    ]
    return table(["Index", "Rank correlation with ARI"], rows, density="compact")
