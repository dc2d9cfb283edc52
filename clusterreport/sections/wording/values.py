"""The data's columns and their values, as the report writes them."""

import math
from dataclasses import replace

import numpy as np

from clusterreport.decisions import Decision
from clusterreport.exhibits.formats import Format, Number
from clusterreport.exhibits.text import Text, join
from clusterreport.profiling.profiles import Numbers
from clusterreport.sections.wording.sentences import in_lower_case
from clusterreport.study_view import StudyView
from clusterreport.values.column_labels import OF_LINES, ColumnLabel
from clusterreport.values.units import SYMBOLS

_LONGEST_NAME = 20  # letters


def label(study: StudyView, column: str) -> str:
    """What a table or a caption calls a column."""
    return study.data.label(column)


def quoted(study: StudyView, column: str, *, with_unit: bool = True) -> str:
    """A column's label inside a sentence. Beside a figure that is `in_unit`, it needs no unit."""
    own = study.data.short_labels.get(column) or ColumnLabel(column)
    text = str(own) if with_unit else own.text
    if own.is_question:
        return f"“{text}”"
    return text if own.option or text.endswith(OF_LINES) else in_lower_case(text)


def name_or_label(study: StudyView, column: str) -> str:
    """The name that flags take, unless that is a whole question, which the appendix has."""
    return column if len(column) <= _LONGEST_NAME or " " not in column else label(study, column)


def relabelled(study: StudyView, decisions: list[Decision]) -> list[Decision]:
    return [
        replace(each, columns=[name_or_label(study, name) for name in each.columns]) for each in decisions
    ]


def in_unit(study: StudyView, column: str, figure: Text) -> Text:
    """A value of a column with any unit, where a table's cell has only a symbol."""
    if not isinstance(figure, Number):
        return figure
    return replace(figure, format=replace(figure.format, unit=unit_of(study, column)))


def unit_of(study: StudyView, column: str) -> str:
    """A sum of columns has the unit of its parts."""
    [own, *_] = (
        [column] if column in study.data.values else study.clusters.breakdown.summed.get(column, [column])
    )
    return study.clusters.profiles.label(own).unit


def symbol(unit: str) -> str:
    """The unit, if it is so short that every figure carries it."""
    return unit if unit in SYMBOLS else ""


def is_reversed(study: StudyView, column: str) -> bool:
    """Whether low points are a high rating, as where 1 stands for "Strongly agree"."""
    scale = study.data.scales.get(column)
    return scale is not None and scale.points[0] in scale.top


def measure(column: Numbers, value: float, digits: int | None = None) -> Number:
    """A value of one of the data's columns."""
    decimals = None if digits else column.decimals
    form = Format("significant", digits or column.digits, decimals, grouped=not column.could_be_years)
    return Number(value, replace(form, unit=symbol(column.unit)))


def answer(study: StudyView, column: str, value: float) -> Text:
    """A value of a column or, for bands and grades, the name of the nearest one."""
    scale = study.data.scales.get(column)
    if scale is None or scale.top or math.isnan(value):
        return measure(study.clusters.profiles.numbers(column), value)
    return scale.levels[int(np.abs(np.array(scale.points) - value).argmin())]


def middle_half(study: StudyView, column: str, code: int) -> Text:
    quartiles = study.clusters.profiles.numbers(column).quartiles[code, [0, 2]]
    low, high = (answer(study, column, value) for value in quartiles)
    if str(low) == str(high):
        return low
    is_plain_range = isinstance(low, Number) and not quartiles.min() < 0  # a dash would be misread as a minus
    return join(low, "–" if is_plain_range else " to ", high)
