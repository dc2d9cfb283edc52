"""Reference tables: every index for every candidate, definitions, and versions."""

import platform
from collections import defaultdict
from importlib.metadata import version
from itertools import zip_longest
from typing import Any

from clusterreport import __version__
from clusterreport.catalog.indexes import INDEXES, PROFILE
from clusterreport.data.names import counted
from clusterreport.sections.blocks import (
    Section,
    code,
    footnote,
    heading,
    hint,
    join,
    muted,
    strong,
)
from clusterreport.sections.guard import guarded
from clusterreport.sections.naming import index_name
from clusterreport.sections.scoreboard import score_notes, score_rows
from clusterreport.sections.tables import Cell, table
from clusterreport.sections.words import fixed, listing, sentence
from clusterreport.study import Study

_MOST_CANDIDATES = 120
_NARROW, _LONG = 8, 30  # columns and rows
_PACKAGES = (
    "numpy",
    "scipy",
    "pandas",
    "scikit-learn",
    "numba",
    "fastcluster",
    "kmedoids",
    "openTSNE",
    "matplotlib",
)


def the_appendix(study: Study) -> Section:
    keys = [key for key in INDEXES if key in study.scores]
    packages = ", ".join(f"{name}\u00a0{version(name)}" for name in _PACKAGES)
    return Section(
        heading("Appendix"),
        _definitions(keys),
        _all_scores(study, keys),
        _undefined(study),
        heading("Versions", 3),
        footnote(
            f"clusterreport {__version__} on Python {platform.python_version()}, with {packages}.",
            join("The data’s SHA-256 starts with ", code(study.data.sha256[:16]), "."),
        ),
    )


def _definitions(keys: list[str]) -> list[Any]:
    rows = [
        [
            Cell(index_name(key), "nowrap"),
            Cell(code(key), "nowrap"),
            join(INDEXES[key].reading, " A reconstruction." * (INDEXES[key].needs == "graph")),
            muted(INDEXES[key].source),
        ]
        for key in keys
    ]
    return [
        heading("What the indexes measure", 3),
        table(["Index", "Key", "Reading", "Source"], rows, cls="compact"),
    ]


@guarded("the scores of every candidate")
def _all_scores(study: Study, keys: list[str]) -> list[Any]:
    names = list(study.scores.index[:_MOST_CANDIDATES])
    left_out = len(study.scores) - len(names)
    labels = [
        Cell(
            strong(name)
            if name in study.verdict.finalists
            else muted(name)
            if name in study.ranking.ineligible
            else name
        )
        for name in names
    ]
    overall = [fixed(value, 3) for value in study.scores["overall"][names]]
    profile = [key for key in keys if key in PROFILE]
    others = [key for key in keys if key not in PROFILE]

    def scores(columns: list[str], with_overall: bool) -> list[Any]:
        rows = [
            [label, *[total] * with_overall, *cells]
            for label, total, cells in zip(labels, overall, score_rows(study, names, columns), strict=True)
        ]
        header = ["Candidate", *["Overall"] * with_overall, *(index_name(key, short=True) for key in columns)]
        if len(columns) <= _NARROW and len(rows) > _LONG:  # the second half goes beside the first
            half = -(-len(rows) // 2)
            pairs = zip_longest(rows[:half], rows[half:], fillvalue=[""] * len(header))
            header, rows = header * 2, [[*left, *right] for left, right in pairs]
        return [table(header, rows, cls="dense"), score_notes(columns)]

    return [
        heading("Quality profile of every candidate", 3),
        hint(
            "Raw values, under the names in scores.csv. Eligible candidates come first, from the best down. "
            "Finalists are bold, and grey candidates are not eligible.",
            f" Only scores.csv has the last {counted(left_out, 'candidate')}." if left_out else None,
        ),
        scores(profile, True),
        heading("Other indexes of every candidate", 3),
        scores(others, False),
    ]


@guarded("why some values are missing")
def _undefined(study: Study) -> list[Any]:
    names: dict[tuple[str, str], list[str]] = defaultdict(list)
    for (name, column), reason in study.undefined.items():
        key, _, truth = column.partition(":")
        index = INDEXES[key].name if key in INDEXES else key.capitalize()
        names[index + (f" with {truth}" if truth else ""), reason].append(name)
    rows = [
        [index, sentence(reason), "All" if len(affected) == len(study.scores) else listing(affected, 3)]
        for (index, reason), affected in names.items()
    ]
    return (
        [
            heading("Why some values are missing", 3),
            table(["Index", "Reason", "Candidates"], rows, cls="compact"),
        ]
        if rows
        else []
    )
