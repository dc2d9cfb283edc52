"""Reference tables: what labels stand for, the indexes of the leading candidates, and versions."""

import platform
from collections import defaultdict
from importlib.metadata import version
from typing import Any

from clusterreport.catalog.indexes import INDEXES, PROFILE
from clusterreport.exhibits.blocks import Heading, footnote, hint
from clusterreport.exhibits.section import Section
from clusterreport.exhibits.tables import Cell, table
from clusterreport.exhibits.text import code, join, muted, strong
from clusterreport.phrases import counted, listing
from clusterreport.sections.wording.candidates import index_name
from clusterreport.sections.wording.index_tables import score_notes, score_rows
from clusterreport.sections.wording.overall_score import score_of
from clusterreport.sections.wording.sentences import sentence
from clusterreport.study_view import StudyView
from clusterreport.version import __version__

_MOST_CANDIDATES, _MOST_LABELS = 40, 150
_PACKAGES = ("numpy", "scipy", "pandas", "scikit-learn", "numba", "kmedoids", "matplotlib", "seaborn")


def appendix_section(study: StudyView) -> Section:
    return Section(
        Heading("Appendix"),
        of=study,
        labels=full_texts,
        definitions=_definitions,
        all_scores=_all_scores,
        undefined=_undefined,
        versions=_versions,
    )


def full_texts(study: StudyView) -> list[Any]:
    """What the labels stand for, where that is not plain from their words."""
    data = study.data
    rows: list[list[Any]] = [
        [data.label(name), Cell(data.labels.get(name, name), name if name in data.labels else "")]
        for name in data.reworded
    ]
    more = len(rows[_MOST_LABELS:])
    texts = table([Cell("Label", width=36), "In the data"], rows[:_MOST_LABELS], density="compact")
    rest = footnote(f"The workbook has {counted(more, 'more label')}." if more else None)
    return [Heading("What the labels stand for", 3), texts, rest] if rows else []


def _keys(study: StudyView) -> list[str]:
    return [key for key in INDEXES if key in study.scores]


def _versions(study: StudyView) -> list[Any]:
    packages = ", ".join(f"{name}\u00a0{version(name)}" for name in _PACKAGES)
    return [
        Heading("Versions", 3),
        footnote(
            f"clusterreport {__version__} on Python {platform.python_version()}, with {packages}.",
            join("The data’s SHA-256 starts with ", code(study.data.sha256[:16]), "."),
        ),
    ]


def _definitions(study: StudyView) -> list[Any]:
    rows: list[list[Any]] = [
        [
            Cell(index_name(key), fit="nowrap"),
            Cell(code(key), fit="nowrap"),
            join(INDEXES[key].reading, " A reconstruction." if INDEXES[key].needs == "graph" else None),
            Cell(muted(INDEXES[key].source), fit="nowrap"),
        ]
        for key in _keys(study)
    ]
    return [
        Heading("What the indexes measure", 3),
        table(["Index", "Key", "Reading", "Source"], rows, density="compact"),
    ]


def _listed(study: StudyView) -> list[str]:
    """The finalists, the user's own and each method's best, filled up with the leaders."""
    scores, candidates = study.scores, study.candidates
    given = [name for name in scores.index if candidates[name].kind in ("truth", "user")]
    shown = [candidate.name for candidate in study.shown]
    wanted = dict.fromkeys([*shown, *given, *scores.drop_duplicates("method").index, *scores.index])
    return list(scores.index[scores.index.isin(list(wanted)[:_MOST_CANDIDATES])])


def _label(study: StudyView, name: str) -> Cell:
    if name in study.verdict.finalists:
        return Cell(strong(name), fit="nowrap")
    return Cell(muted(name) if name in study.choice.faults else name, fit="nowrap")


def _all_scores(study: StudyView) -> list[Any]:
    keys, names = _keys(study), _listed(study)
    left_out = len(study.scores) - len(names)
    labels = [[_label(study, name)] for name in names]
    with_overall = [[*label, score_of(study, name)] for label, name in zip(labels, names, strict=True)]

    def scores(header: list[str], leading: list[list[Any]], columns: list[str]) -> list[Any]:
        rows = (
            start + cells for start, cells in zip(leading, score_rows(study, names, columns), strict=True)
        )
        indexes = [index_name(key, short=True) for key in columns]
        return [table(header + indexes, rows, density="dense"), score_notes(columns)]

    return [
        Heading("Quality profile of the candidates", 3),
        hint(
            "Raw values, under the names in scores.csv. Eligible candidates come first, from the best down. "
            "Finalists are bold, and grey candidates are not eligible.",
            f"These are the leaders and each method’s best; scores.csv has {left_out:,} more."
            if left_out
            else None,
        ),
        scores(["Candidate", "Overall"], with_overall, [key for key in keys if key in PROFILE]),
        Heading("Other indexes of the candidates", 3),
        scores(["Candidate"], labels, [key for key in keys if key not in PROFILE]),
    ]


def _undefined(study: StudyView) -> list[Any]:
    names: dict[tuple[str, str], list[str]] = defaultdict(list)
    for (name, column), reason in study.ranking.undefined.items():
        key, _, truth = column.partition(":")
        index = INDEXES[key].name if key in INDEXES else key.capitalize()
        names[index + (f" with {truth}" if truth else ""), reason].append(name)
    rows = [
        [index, sentence(reason), "All" if len(affected) == len(study.scores) else listing(affected, 3)]
        for (index, reason), affected in names.items()
    ]
    reasons = table(["Index", "Reason", "Candidates"], rows, density="compact")
    return [Heading("Why some values are missing", 3), reasons] if rows else []
