"""The best segmentation of each size, by what its segments are."""

from collections.abc import Callable, Iterator
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from clusterreport.exhibits.blocks import Heading, Panel, hint, panel, panels
from clusterreport.exhibits.formats import as_share, fixed
from clusterreport.exhibits.tables import Cell, table
from clusterreport.exhibits.text import Text, badge, code, join
from clusterreport.indexes.external import contingency
from clusterreport.phrases import counted
from clusterreport.sections.wording.candidates import ineligibility, standing_of
from clusterreport.sections.wording.cluster_names import cluster_legend, mark, noun, short_name
from clusterreport.sections.wording.sentences import sentence
from clusterreport.sections.wording.statistics import on_overlap
from clusterreport.selection import policy
from clusterreport.selection.stability import Stability
from clusterreport.study_view import StudyView

_MOST_SOLUTIONS = 6
# A segment is said to come from each of the featured ones that gives it this share of its rows.
_SOURCE = 0.25
# The report and the workbook share them.
_FOUND: WeakKeyDictionary[StudyView, list[StudyView]] = WeakKeyDictionary()


def solutions(study: StudyView) -> list[StudyView]:
    """The study with the best candidate of each size chosen in turn. The featured one stands for its size."""
    if study not in _FOUND:
        _FOUND[study] = _best_of_each_size(study)
    return _FOUND[study]


def _best_of_each_size(study: StudyView) -> list[StudyView]:
    featured, candidates = study.featured, study.candidates
    best = {featured.k: featured.name}
    for name in study.contenders:
        if name in study.choice.eligible or candidates[name].k in policy.SEGMENTS:
            best.setdefault(candidates[name].k, name)
    names = [name for _, name in sorted(list(best.items())[:_MOST_SOLUTIONS])]
    study.evidence.stability(names)  # together, since those of one method share their refits
    return [study.numbered(name) for name in names]


def _stability(solution: StudyView) -> Stability | None:
    """Without the choice, which here is the reader's."""
    return solution.evidence.stability([solution.featured.name]).get(solution.featured.name)


def segments_of(
    study: StudyView, solution: StudyView, source_label: Callable[[int], Text]
) -> Iterator[list[Any]]:
    """For each segment: its number, name, share and stability, and the featured segments it comes from."""
    own, stability = solution.featured, _stability(solution)
    shared = contingency(solution.clusters.codes, study.clusters.codes)
    for place, rows in enumerate(shared):
        sources = [c for c in np.argsort(-rows, kind="stable") if rows[c] >= max(1, _SOURCE * rows.sum())]
        yield [
            own.cluster_names[place],
            short_name(solution, place),
            as_share(solution.clusters.shares[place]),
            as_share(stability.jaccard[place] if stability else np.nan),
            join(map(source_label, sources), between="\u00a0"),
        ]


def header_of(study: StudyView) -> list[str]:
    return [noun(study).capitalize(), "What sets it apart", "Size", "Overlap", "From"]


def on_solutions(study: StudyView) -> str:
    what = noun(study)
    return (
        f"The best candidate for each number of {what}s. {on_overlap(study)} Each repeat keeps that number. "
        f"“From” shows the {what}s of this report that give it most of its rows."
    )


def side_by_side(study: StudyView) -> list[Any]:
    """Only for a segmentation, where the number of segments is the analyst's to choose."""
    if not study.clusters.is_segmentation or len(found := solutions(study)) < 2:
        return []
    return [
        Heading("Solutions side by side", 3),
        hint(on_solutions(study), "To report on another, run again with the flag beside it."),
        cluster_legend(study),
        panels(_panel(study, solution) for solution in found),
    ]


def _panel(study: StudyView, solution: StudyView) -> Panel:
    own, stability = solution.featured, _stability(solution)
    standing = standing_of(study, own.name)
    notes = [f"Agreement of refits: {fixed(stability.ari)}."] if stability else []
    notes += [sentence(remark)] if (remark := ineligibility(study, own.name)) else []
    return panel(
        join(counted(own.k, noun(study)), " ", code(f"--choose {own.name}"), standing and badge(standing)),
        table([Cell(), *header_of(study)[1:]], segments_of(study, solution, mark), density="compact"),
        note=" ".join(notes),
    )
