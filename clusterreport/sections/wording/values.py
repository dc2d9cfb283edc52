"""The data's columns and their values, as the report writes them."""

import math

import numpy as np

from clusterreport.exhibits.formats import Format, Number
from clusterreport.exhibits.text import Text, join
from clusterreport.profiling.profiles import Numbers
from clusterreport.study_view import StudyView

_LONGEST_LABEL = 100  # letters


def label(study: StudyView, column: str) -> str:
    """A column's question text or name. A long text keeps its end, where the items of one battery differ."""
    text, half = study.data.label(column), _LONGEST_LABEL // 2
    if text == column or len(text) <= _LONGEST_LABEL:
        return text
    return f"{text[: half // 2].rsplit(' ', 1)[0]} … {text[-half - half // 2 :].split(' ', 1)[-1]}"


def quoted(study: StudyView, column: str) -> str:
    """A column's label inside a sentence."""
    text = label(study, column)
    return text if text == column else f"“{text.rstrip('.')}”"


def is_reversed(study: StudyView, column: str) -> bool:
    """Whether low points are a high rating, as where 1 stands for "Strongly agree"."""
    scale = study.data.scales.get(column)
    return scale is not None and scale.points[0] in scale.top


def measure(column: Numbers, value: float, digits: int | None = None) -> Number:
    """A value of one of the data's columns."""
    decimals = None if digits else column.decimals
    form = Format("significant", digits or column.digits, decimals, grouped=not column.could_be_years)
    return Number(value, form)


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
    is_plain_range = isinstance(low, Number) and not low.value < 0  # a dash beside a minus would be misread
    return join(low, "–" if is_plain_range else " to ", high)
