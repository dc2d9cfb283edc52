"""The cells of the user's table as numbers and categories."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np
import pandas as pd
from sqlglot import exp

from clusterreport.sql import terms as sql
from clusterreport.sql.spellings import branches, key_of, spellings_of, with_keys
from clusterreport.sql.steps import QuerySteps, Read
from clusterreport.sql.terms import Name, Term
from clusterreport.values.choice_lists import MARKS
from clusterreport.values.numbers import BLANKS
from clusterreport.values.variables import LARGEST

_NO_NUMBER = ("", ".", "na", "n/a", "nan", "null")
_NEVER_SEEN = "\ue000"  # a character for private use


def without_blanks(steps: QuerySteps, column: str, codes: list[str]) -> Name:
    blanks = [each for each in with_keys([*_NO_NUMBER, *codes]) if each == each.lower()]
    is_blank = sql.among(sql.call(exp.Lower, _trimmed(steps, column)), blanks)
    return steps.let("cell", sql.case([(is_blank, None)], steps.cell(column)))


def number(steps: QuerySteps, cell: Name, codes: Iterable[float]) -> Read:
    """Codes and infinities are missing. Other text is an error of the database, or else unreadable."""
    key = steps.dialect.key

    def double() -> Term:
        return sql.as_double(cell, or_null=key == "spark")

    finite = [code for code in codes if np.isfinite(code)]
    is_code = [(sql.among(double(), finite), None)] if finite else []
    is_finite = sql.at_least(LARGEST, sql.call(exp.Abs, double()))
    value = steps.let("number", sql.case([*is_code, (is_finite, double())]))
    unreadable = None
    if key == "sqlite":  # it takes any text for 0
        unreadable = sql.negated(sql.equal(double(), cell))
    elif key == "spark":  # it gives NULL, but reads 5d and 5f as Java does
        is_java = exp.RegexpLike(this=sql.as_text(cell), expression=sql.term("[0-9.][dDfF][^0-9]*$"))
        unreadable = sql.both(sql.negated(sql.is_null(cell)), sql.either(sql.is_null(double()), is_java))
    return Read([value], sql.is_null(value), unreadable)


def answer_as_point(steps: QuerySteps, column: str, points: Mapping[str, float | None]) -> Name:
    """An ordered answer's point, as text like the cells that hold a number already."""
    meanings = {
        spelling: None if point is None else repr(float(point))
        for answer, point in {**dict.fromkeys(BLANKS), **points}.items()
        for spelling in with_keys([answer] if answer in BLANKS else spellings_of(answer))
    }
    text, key = _text_and_key(steps, column)
    return steps.let("point", sql.case(branches(text, key, meanings), text))


def category_code(
    steps: QuerySteps, column: str, known: list[str], codes_of: Callable[[pd.Series], np.ndarray]
) -> Read:
    """`codes_of` says what each spelling of the `known` texts means; -1 is missing."""
    spellings = with_keys([*BLANKS, *(spelling for text in known for spelling in spellings_of(text))])
    *codes, of_others, of_null = codes_of(pd.Series([*spellings, _NEVER_SEEN, None], dtype=object)).tolist()
    text, key = _text_and_key(steps, column)
    tests = branches(text, key, dict(zip(spellings, codes, strict=True)))
    code = steps.let("code", sql.case([(sql.is_null(text), of_null), *tests], of_others))
    return Read([code], sql.equal(code, -1))


def list_key(steps: QuerySteps, column: str, separator: str, codes: list[str]) -> Name:
    """A list of choices as `choice_lists.key_of` writes it, between two separators. A blank is NULL."""
    text = steps.let("text", sql.call(exp.Lower, _trimmed(steps, column)))
    key: Term = sql.replaced(text, "' '", ",")
    for mark in MARKS:
        key = sql.replaced(key, exp.Chr(expressions=[sql.term(ord(mark))]) if mark < " " else mark, "")
    is_blank = sql.among(text, with_keys([*BLANKS, *codes]))
    return steps.let("list", sql.case([(is_blank, None)], sql.enclosed(key, separator)))


def _trimmed(steps: QuerySteps, column: str) -> Term:
    return sql.call(exp.Trim, sql.as_text(steps.cell(column)))


def _text_and_key(steps: QuerySteps, column: str) -> tuple[Name, Name]:
    text = steps.let("text", _trimmed(steps, column))
    return text, steps.let("key", key_of(text))
