"""The pictures and tables that some types of column have of their own."""

from typing import Any

import numpy as np

from clusterreport.catalog.column_types import COLUMN_TYPES
from clusterreport.catalog.lazy import resolve
from clusterreport.exhibits.blocks import Heading
from clusterreport.exhibits.text import flatten
from clusterreport.study_view import StudyView
from clusterreport.values.variables import select

_MOST_COLUMNS = 6


def exhibits_by_type(study: StudyView) -> list[Any]:
    found = [
        (exhibit, column)
        for column in study.data.typed
        if (exhibit := COLUMN_TYPES[column.encoder.tag].exhibit)
    ]
    return list(flatten([resolve(exhibit)(study, column) for exhibit, column in found[:_MOST_COLUMNS]]))


def leading_picture(study: StudyView) -> list[Any]:
    """Without its heading: that of the column in which the clusters differ most, if it has one."""
    leader = study.clusters.profiles.by_strength[:1]
    for column in study.data.typed if leader else []:
        exhibit = COLUMN_TYPES[column.encoder.tag].exhibit
        if exhibit and leader[0] in column.encoder.plain_columns(select(column.values, np.arange(0))):
            blocks = flatten([resolve(exhibit)(study, column)])
            return [block for block in blocks if not isinstance(block, Heading)]
    return []
