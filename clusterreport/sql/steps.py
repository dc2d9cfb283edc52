"""A calculation in steps, each of which names its results, as one SELECT."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from sqlglot import exp

from clusterreport.catalog.dialects import Dialect
from clusterreport.errors import InputError
from clusterreport.sql.terms import Name, Term, one_if, term, total


class Read(NamedTuple):
    """A column's values, and two conditions. A row with an unreadable cell gets no cluster."""

    values: list[Name]
    is_missing: Term
    is_unreadable: Term | None = None


class QuerySteps:
    """`prefix` starts every name that is made up. `headers` has the columns' names in the database."""

    def __init__(self, dialect: Dialect, prefix: str, headers: Mapping[str, str]) -> None:
        self.dialect, self._prefix, self._headers = dialect, prefix, headers
        self._steps: dict[int, dict[str, exp.Expr]] = defaultdict(dict)
        self._step_of: dict[str, int] = {}

    def cell(self, column: str) -> Name:
        return Name(self._headers.get(column, column), f"{self._prefix}row")

    def let(self, title: str, value: Term) -> Name:
        """Name a value, in the first step that can compute it. One that has a name already keeps it."""
        if isinstance(value, Name) and value.table is None:
            return value
        name, node = f"{self._prefix}{title}{len(self._step_of) + 1}", term(value)
        self._step_of[name] = step = self._first_step(node)
        self._steps[step][name] = node
        return Name(name)

    def add(self, title: str, values: Iterable[Term]) -> list[Name]:
        return [self.let(title, value) for value in values]

    def count(self, title: str, conditions: Iterable[Term]) -> Term:
        """How many hold. Each is counted as early as it can be, so that no step grows wide."""
        by_step = defaultdict(list)
        for one in map(one_if, conditions):
            by_step[self._first_step(one)].append(one)
        return total(self.add(title, map(total, by_step.values())))

    def _first_step(self, node: exp.Expr) -> int:
        return 1 + max((self._step_of[name] for name in _names_in([node])), default=0)

    def _title(self, step: int) -> str:
        return f"{self._prefix}step{step}"

    def select(self, table: exp.Table, result: exp.Expr, name: str) -> exp.Select:
        """The table's own columns, and `result` under this name."""
        table.set("alias", exp.TableAlias(this=exp.to_identifier(f"{self._prefix}row")))
        alias = exp.to_identifier(name, quoted=True)
        if self.dialect.drops_columns:
            return self._alongside(table, exp.Alias(this=result, alias=alias))
        own = exp.Column(this=exp.Star(), table=exp.to_identifier(f"{self._prefix}row"))
        return _select([own, exp.Alias(this=exp.Subquery(this=self._by_row(result)), alias=alias)], table)

    def _alongside(self, table: exp.Table, result: exp.Expr) -> exp.Select:
        """Each step adds columns to the table, and the last one drops them all."""
        self._check_width(len(self._step_of))
        steps = []
        for step, made in sorted(self._steps.items()):
            steps.append(_named(self._title(step), _select([exp.Star(), *_aliased(made)], table)))
            table = exp.table_(self._title(step), alias=f"{self._prefix}row")
        return _select([exp.Star(except_=[term(Name(name)) for name in self._step_of]), result], table, steps)

    def _by_row(self, result: exp.Expr) -> exp.Select:
        """A subquery on one row. Each step passes on only what later ones need."""
        needed, steps = _names_in([result]), []
        for place, made in sorted(self._steps.items(), reverse=True):
            passed_on = sorted(needed - made.keys())
            self._check_width(len(passed_on) + len(made))
            source = exp.table_(self._title(place - 1)) if place > 1 else None
            needed = {*passed_on, *_names_in(made.values())}
            step = _select([*(term(Name(name)) for name in passed_on), *_aliased(made)], source)
            # An offset keeps the planner from pasting each step into the next, which multiplies the work.
            steps.append(_named(self._title(place), step.limit(1, copy=False).offset(0, copy=False)))
        return _select([result], exp.table_(self._title(len(self._steps))), steps[::-1])

    def _check_width(self, columns: int) -> None:
        if columns > self.dialect.most_columns:
            raise InputError(
                f"This rule needs {columns:,} columns in one step, and {self.dialect.name} allows "
                f"{self.dialect.most_columns:,}. Make the report again with --short-form, or use DuckDB."
            )


def _names_in(values: Iterable[exp.Expr]) -> set[str]:
    return {column.name for value in values for column in value.find_all(exp.Column) if not column.table}


def _aliased(made: dict[str, exp.Expr]) -> list[exp.Expr]:
    return [exp.Alias(this=value, alias=exp.to_identifier(name)) for name, value in made.items()]


def _named(name: str, select: exp.Select) -> exp.CTE:
    return exp.CTE(this=select, alias=exp.TableAlias(this=exp.to_identifier(name)))


def _select(
    columns: list[exp.Expr], source: exp.Table | None, steps: list[exp.CTE] | None = None
) -> exp.Select:
    return exp.Select(
        expressions=columns,
        from_=None if source is None else exp.From(this=source),
        with_=exp.With(expressions=steps) if steps else None,
    )
