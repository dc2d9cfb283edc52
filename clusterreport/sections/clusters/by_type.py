"""The pictures and tables that some types of column have of their own."""

from typing import Any

from clusterreport.catalog.column_types import COLUMN_TYPES
from clusterreport.catalog.lazy import resolve
from clusterreport.exhibits.text import flatten
from clusterreport.study_view import StudyView

_MOST_COLUMNS = 6


def exhibits_by_type(study: StudyView) -> list[Any]:
    found = [
        (exhibit, column)
        for column in study.data.typed
        if (exhibit := COLUMN_TYPES[column.encoder.tag].exhibit)
    ]
    return list(flatten([resolve(exhibit)(study, column) for exhibit, column in found[:_MOST_COLUMNS]]))
