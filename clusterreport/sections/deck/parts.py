"""What several slides have."""

from collections.abc import Sequence
from typing import Any

from clusterreport.exhibits.slides import Bars
from clusterreport.exhibits.tables import Cell, TableBlock, table
from clusterreport.exhibits.text import Span, join, strong
from clusterreport.sections.findings import cases_of
from clusterreport.sections.wording.cluster_names import cluster_title, mark, short_name
from clusterreport.sections.wording.statistics import on_marks, on_significance
from clusterreport.study_view import StudyView

MOST_IN_TWO_LINES = 8  # clusters


def name_of(study: StudyView, code: int) -> Span:
    return strong(mark(study.featured.style(code)), "\u00a0", cluster_title(study, code))


def described(study: StudyView, code: int) -> Cell:
    """A cluster's name over its description, if a slide has room for those of all."""
    return Cell(
        name_of(study, code), short_name(study, code) if study.featured.k <= MOST_IN_TWO_LINES else ""
    )


def width_of_names(study: StudyView, codes: list[int]) -> int:
    """In percent of a table."""
    return min(36, max(len(cluster_title(study, code)) for code in codes) + 6)


def note_on(study: StudyView, shown: TableBlock | None, *sentences: Any, bars: Sequence[Bars] = ()) -> Span:
    """The sentences, and what any arrows and marks mean."""
    has_arrows = shown and any(cell.sign for row in shown.rows for cell in row)
    marks = on_marks(study, shown, table([], (each.values for each in bars)), rows=cases_of(study))
    return join(sentences, on_significance(study) if has_arrows else None, marks, between=" ")
