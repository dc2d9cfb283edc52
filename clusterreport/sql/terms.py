"""Small expressions that mean the same in every database.

Each takes over the expressions that it is given, so one that is used twice must be a `Name`.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce
from typing import NamedTuple

from sqlglot import exp

# SQLite allows 127 arguments and a depth of 1,000; longer lists are nested in groups.
_GROUP = 32


class Name(NamedTuple):
    """A column of a step, or of the user's table."""

    column: str
    table: str | None = None


Term = exp.Expr | Name | float | int | str


def term(value: Term | None) -> exp.Expr:
    """A float has an exponent, without which some databases would take it for a decimal."""
    if value is None:
        return exp.Null()
    if isinstance(value, Name):
        table = None if value.table is None else exp.to_identifier(value.table)
        return exp.Column(this=exp.to_identifier(value.column, quoted=table is not None), table=table)
    if isinstance(value, str):
        return exp.Literal.string(value)
    if isinstance(value, float):
        digits = repr(abs(float(value)))
        literal = exp.Literal(this=digits if "e" in digits else f"{digits}e0", is_string=False)
        return exp.Neg(this=literal) if value < 0 else literal
    return exp.Literal.number(value) if isinstance(value, int) else value


def _operand(value: Term) -> exp.Expr:
    node = term(value)
    return exp.Paren(this=node) if isinstance(node, exp.Binary) and not isinstance(node, exp.Func) else node


def _binary(kind: type[exp.Expr], left: Term, right: Term) -> exp.Expr:
    return kind(this=_operand(left), expression=_operand(right))


plus, minus, times = (partial(_binary, kind) for kind in (exp.Add, exp.Sub, exp.Mul))
equal, above, at_least = (partial(_binary, kind) for kind in (exp.EQ, exp.GT, exp.GTE))
both, either = (partial(_binary, kind) for kind in (exp.And, exp.Or))


def over(double: Term, divisor: Term) -> exp.Expr:
    return exp.Div(this=_operand(double), expression=_operand(divisor), typed=True)


def call(function: type[exp.Expr], argument: Term) -> exp.Expr:
    return function(this=term(argument))


def squared(value: Term) -> exp.Expr:
    return exp.Pow(this=term(value), expression=term(2))


def signed_log1p(value: Name, unit: float) -> exp.Expr:
    return times(call(exp.Sign, value), call(exp.Ln, plus(1.0, over(call(exp.Abs, value), unit))))


def root(value: Term) -> exp.Expr:
    return call(exp.Sqrt, value)


def cos_and_sin(radians: Name) -> list[exp.Expr]:
    return [call(exp.Cos, radians), call(exp.Sin, radians)]


def replaced(text: Term, old: Term, new: Term) -> exp.Expr:
    return exp.Replace(this=term(text), expression=term(old), replacement=term(new))


def enclosed(text: Term, mark: Term) -> exp.Expr:
    return exp.DPipe(this=exp.DPipe(this=term(mark), expression=term(text)), expression=term(mark))


def contains(text: Term, part: Term) -> exp.Expr:
    return above(exp.StrPosition(this=term(text), substr=term(part)), 0)


def negated(test: Term) -> exp.Expr:
    return exp.Not(this=_operand(test))


def as_double(value: Term, *, or_null: bool = False) -> exp.Expr:
    cast = partial(exp.TryCast, safe=True) if or_null else exp.Cast
    return cast(this=term(value), to=exp.DataType(this=exp.DataType.Type.DOUBLE))


def as_text(value: Term) -> exp.Expr:
    return exp.Cast(this=term(value), to=exp.DataType(this=exp.DataType.Type.TEXT))


def is_null(value: Term) -> exp.Expr:
    return exp.Is(this=term(value), expression=exp.Null())


def among(value: Term, choices: Iterable[Term]) -> exp.Expr:
    return exp.In(this=term(value), expressions=list(map(term, choices)))


def or_else(value: Term, otherwise: Term) -> exp.Expr:
    return exp.Coalesce(this=term(value), expressions=[term(otherwise)])


def case(branches: Iterable[tuple[Term, Term | None]], otherwise: Term | None = None) -> exp.Expr:
    ifs = [exp.If(this=term(test), true=term(then)) for test, then in branches]
    default = None if otherwise is None else term(otherwise)
    return exp.Case(ifs=ifs, default=default) if ifs else default or exp.Null()


def one_if(test: Term) -> exp.Expr:
    return case([(test, 1)], 0)


def lookup(key: Name, keys: Iterable[int], values: Iterable[float]) -> exp.Expr:
    branches = ((equal(key, k), value) for k, value in zip(keys, values, strict=True) if value)
    return as_double(case(branches, 0.0))


def _grouped(values: Iterable[Term], combine: Callable[[list[exp.Expr]], exp.Expr]) -> exp.Expr:
    nodes = [value if isinstance(value, exp.Mul) else _operand(value) for value in values]
    while len(nodes) > _GROUP:
        nodes = [_operand(_grouped(nodes[at : at + _GROUP], combine)) for at in range(0, len(nodes), _GROUP)]
    return nodes[0] if len(nodes) == 1 else combine(nodes)


def total(values: Iterable[Term]) -> exp.Expr:
    return _grouped(list(values) or [0.0], partial(reduce, lambda a, b: exp.Add(this=a, expression=b)))


def greatest(values: Iterable[Term], function: str) -> exp.Expr:
    """By the database's own function: none of the values is NULL, for which sqlglot would add much code."""
    return _grouped(values, lambda nodes: exp.Anonymous(this=function, expressions=nodes))


def dot(values: Sequence[Name], factors: Iterable[float]) -> exp.Expr:
    return total(times(value, factor) for value, factor in zip(values, factors, strict=True) if factor)


def squared_distance(values: Sequence[Name], point: Iterable[float]) -> exp.Expr:
    return total(squared(minus(value, place)) for value, place in zip(values, point, strict=True))
