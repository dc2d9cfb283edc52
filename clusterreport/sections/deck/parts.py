"""What several slides have."""

from collections.abc import Sequence
from typing import Any

from clusterreport.exhibits.slides import Bars
from clusterreport.exhibits.tables import TableBlock, table
from clusterreport.exhibits.text import Span, join, strong
from clusterreport.sections.findings import cases_of
from clusterreport.sections.wording.cluster_names import cluster_title, mark
from clusterreport.sections.wording.statistics import on_marks, on_significance
from clusterreport.study_view import StudyView


def name_of(study: StudyView, code: int) -> Span:
    return strong(mark(study.featured.style(code)), "\u00a0", cluster_title(study, code))


def note_on(study: StudyView, shown: TableBlock | None, *sentences: Any, bars: Sequence[Bars] = ()) -> Span:
    """The sentences, and what any arrows and marks mean."""
    has_arrows = shown and any(cell.sign for row in shown.rows for cell in row)
    marks = on_marks(study, shown, table([], (each.values for each in bars)), rows=cases_of(study))
    return join(sentences, on_significance(study) if has_arrows else None, marks, between=" ")
