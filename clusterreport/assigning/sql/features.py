"""From a table's cells to features, as a `Preparation` does it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from sqlglot import exp

from clusterreport.assigning.sql.spellings import branches, key_of, spellings_of, with_keys
from clusterreport.assigning.sql.steps import QuerySteps
from clusterreport.assigning.sql.terms import (
    Name,
    Term,
    above,
    among,
    as_double,
    as_text,
    at_least,
    both,
    call,
    case,
    dot,
    equal,
    is_null,
    minus,
    one_if,
    or_else,
    over,
    plus,
    times,
    total,
)
from clusterreport.columns.encoders import CategoryEncoder, NumberEncoder
from clusterreport.columns.missing_codes import code_numbers
from clusterreport.columns.tick_boxes import NOT_TICKS
from clusterreport.preparation.preparation import Encoder, Preparation
from clusterreport.preparation.row_patterns import RowPattern
from clusterreport.values.numbers import BLANKS
from clusterreport.values.variables import LARGEST, is_missing

_NO_NUMBER = ("", ".", "na", "n/a", "nan", "null")
_NEVER_SEEN = "\ue000"  # a character for private use


class _Kinds(NamedTuple):
    """The different ways in which a categorical column's cells are encoded, numbered from 0."""

    of_spelling: dict[str, int]
    of_others: int
    of_null: int
    features: np.ndarray
    is_missing: np.ndarray


def features_of(steps: QuerySteps, preparation: Preparation) -> tuple[list[Name], Name]:
    """The features, and whether the row is fit to be assigned: 1 or 0."""
    readers = preparation.readers
    kinds = {each.name: _kinds(preparation, each) for each in readers if isinstance(each, CategoryEncoder)}
    values, flaws = _read(steps, preparation, kinds)
    if preparation.pattern is not None:
        flaws += _negatives(preparation.pattern, values)
        values |= _patterned(steps, preparation.pattern, values)
    gaps = total(one_if(_lacks(values[each.name], kinds.get(each.name))) for each in preparation.encoders)
    is_fit = at_least(len(preparation.encoders) - preparation.fewest_values, gaps)
    [fit] = steps.add("fit", [one_if(both(is_fit, equal(total(flaws), 0)) if flaws else is_fit)])

    numbers = [each for each in preparation.encoders if isinstance(each, NumberEncoder)]
    values |= _tamed(steps, numbers, values)
    features: list[Term] = []
    for each in preparation.encoders:
        if isinstance(each, NumberEncoder):
            features.append(_scaled(each, values[each.name]))
        else:
            features += [_indicator(values[each.name], column) for column in kinds[each.name].features.T]
    names = steps.add("feature", features)
    if preparation.projection is not None:
        names = steps.add("component", (dot(names, axis) for axis in preparation.projection.T))
    return names, fit


def _read(
    steps: QuerySteps, preparation: Preparation, kinds: dict[str, _Kinds]
) -> tuple[dict[str, Name], list[Term]]:
    """Each column as a number or as its kind, and for each number a 1 if it is other text."""
    readers, codes = preparation.readers, preparation.missing_codes
    cells = steps.add(
        "cell", (_cell(steps.cell(each.name), each, codes.get(each.name, [])) for each in readers)
    )
    keys = steps.add(
        "key", (key_of(c) if _is_text(each) else c for each, c in zip(readers, cells, strict=True))
    )
    meant = []
    for each, cell, key in zip(readers, cells, keys, strict=True):
        if isinstance(each, CategoryEncoder):
            meant.append(_kind(cell, key, kinds[each.name]))
        else:
            meant.append(_answer(cell, key, each, codes.get(each.name, [])) if each.answers else cell)
    values = dict(zip((each.name for each in readers), steps.add("meant", meant), strict=True))
    numbers = {each.name: each for each in readers if isinstance(each, NumberEncoder)}
    flaws: list[Term] = []
    if numbers and not steps.dialect.checks_casts:
        strays = (one_if(exp.Not(this=exp.paren(equal(as_double(values[n]), values[n])))) for n in numbers)
        flaws += steps.add("stray", [total(strays)])
    read = (
        _number(values[name], [] if each.answers else codes.get(name, [])) for name, each in numbers.items()
    )
    return values | dict(zip(numbers, steps.add("number", read), strict=True)), flaws


def _is_text(encoder: Encoder) -> bool:
    return isinstance(encoder, CategoryEncoder) or bool(encoder.answers)


def _cell(cell: Name, encoder: Encoder, codes: list[str]) -> Term:
    text = call(exp.Trim, as_text(cell))
    if _is_text(encoder):
        return text
    blanks = [each for each in with_keys([*_NO_NUMBER, *codes]) if each == each.lower()]
    return case([(among(call(exp.Lower, text), blanks), None)], cell)


def _number(cell: Name, codes: list[str]) -> Term:
    nearly = [number for number in code_numbers(codes) if np.isfinite(number)]
    is_code = [(among(as_double(cell), nearly), None)] if nearly else []
    return case([*is_code, (at_least(LARGEST, call(exp.Abs, as_double(cell))), as_double(cell))])


def _answer(cell: Name, key: Name, encoder: NumberEncoder, codes: list[str]) -> Term:
    """An ordered answer's point, as text like the cells that hold a number already."""
    points = dict.fromkeys(BLANKS) | encoder.answers | dict.fromkeys(codes)
    meanings = {
        spelling: None if point is None else repr(float(point))
        for answer, point in points.items()
        for spelling in with_keys([answer] if answer in BLANKS else spellings_of(answer))
    }
    return case(branches(cell, key, meanings), cell)


def _kinds(preparation: Preparation, encoder: CategoryEncoder) -> _Kinds:
    """The preparation itself says what each spelling means."""
    known = [*encoder.levels, *encoder.value_labels, *preparation.missing_codes.get(encoder.name, [])]
    known += NOT_TICKS if encoder.blank else []
    spellings = with_keys([*BLANKS, *(spelling for text in known for spelling in spellings_of(text))])
    cells = pd.DataFrame({encoder.name: pd.Series([*spellings, _NEVER_SEEN, None], dtype=object)})
    values = replace(preparation, encoders=[encoder], pattern=None).read(cells)[encoder.name]
    table = np.column_stack([is_missing(values), encoder.encode(values)])  # type: ignore[arg-type]
    distinct, kind_of = np.unique(table, axis=0, return_inverse=True)
    *of_spellings, of_others, of_null = kind_of.tolist()
    of_spelling = dict(zip(spellings, of_spellings, strict=True))
    return _Kinds(of_spelling, of_others, of_null, distinct[:, 1:], distinct[:, 0] > 0)


def _kind(cell: Name, key: Name, kinds: _Kinds) -> Term:
    return case([(is_null(cell), kinds.of_null), *branches(cell, key, kinds.of_spelling)], kinds.of_others)


def _lacks(value: Name, kinds: _Kinds | None) -> Term:
    missing = [] if kinds is None else np.flatnonzero(kinds.is_missing).tolist()
    return among(value, missing) if missing else is_null(value)


def _indicator(kind: Name, values: np.ndarray) -> Term:
    return as_double(case(((equal(kind, code), value) for code, value in enumerate(values) if value), 0.0))


def _negatives(pattern: RowPattern, values: dict[str, Name]) -> list[Term]:
    """Shares are undefined for a row with a negative amount."""
    return [one_if(above(0, values[name])) for name in pattern.names] if pattern.kind == "shares" else []


def _patterned(steps: QuerySteps, pattern: RowPattern, values: dict[str, Name]) -> dict[str, Name]:
    cells = [values[name] for name in sorted(pattern.names)]
    present = total(case([(is_null(cell), 0)], 1) for cell in cells)
    amount, count = steps.add("total", [total(or_else(cell, 0.0) for cell in cells), present])
    if pattern.kind == "shares":
        patterned = (case([(above(amount, 0), over(cell, amount))]) for cell in cells)
    else:
        patterned = (case([(above(count, 0), minus(cell, over(amount, count)))]) for cell in cells)
    return dict(zip(sorted(pattern.names), steps.add("pattern", patterned), strict=True))


def _tamed(steps: QuerySteps, encoders: list[NumberEncoder], values: dict[str, Name]) -> dict[str, Name]:
    """Filled, and with wild values pulled in."""
    filled = (
        values[each.name] if each.fill is None else or_else(values[each.name], each.fill) for each in encoders
    )
    names = steps.add("filled", filled)
    for end in range(max((len(each.wild) for each in encoders), default=0)):
        pairs = zip(encoders, names, strict=True)
        pulled = (_pulled_in(name, *each.wild[end]) if end < len(each.wild) else name for each, name in pairs)
        names = steps.add(f"tamed{end + 1}_", pulled)
    return dict(zip((each.name for each in encoders), names, strict=True))


def _pulled_in(value: Name, ordinary: float, wildest: float) -> Term:
    low, high = sorted([ordinary, wildest])
    return plus(minus(value, case([(above(low, value), low), (above(value, high), high)], value)), ordinary)


def _scaled(encoder: NumberEncoder, value: Name) -> Term:
    tamed: Term = value
    if encoder.log_unit is not None:
        size = call(exp.Ln, plus(1.0, over(call(exp.Abs, value), encoder.log_unit)))
        tamed = times(call(exp.Sign, value), size)
    return over(minus(tamed, encoder.centre), encoder.spread / encoder.weight)
