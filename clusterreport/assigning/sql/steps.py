"""A calculation in steps, each of which names its results, as one SELECT."""

from collections.abc import Iterable

from sqlglot import exp

from clusterreport.assigning.sql.terms import Name, Term, term
from clusterreport.catalog.dialects import Dialect
from clusterreport.errors import InputError


class QuerySteps:
    """Only the first step reads the user's table. `prefix` starts every name that is made up."""

    def __init__(self, dialect: Dialect, prefix: str) -> None:
        self.dialect, self._prefix = dialect, prefix
        self._steps: list[tuple[str, dict[str, exp.Expr]]] = []

    def cell(self, column: str) -> Name:
        return Name(column, f"{self._prefix}row")

    def add(self, title: str, values: Iterable[Term]) -> list[Name]:
        """A step that computes these values. One that has a name already keeps it."""
        names, made = [], {}
        for number, value in enumerate(values, 1):
            if not (isinstance(value, Name) and value.table is None):
                made[f"{self._prefix}{title}{number}"] = term(value)
                value = Name(f"{self._prefix}{title}{number}")
            names.append(value)
        if made:
            self._steps.append((f"{self._prefix}{title}", made))
        return names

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
        helpers = [term(Name(name)) for _, made in self._steps for name in made]
        self._check_width(len(helpers))
        steps = []
        for title, made in self._steps:
            steps.append(_named(title, _select([exp.Star(), *_aliased(made)], table)))
            table = _table(title)
        return _select([exp.Star(except_=helpers), result], table, steps)

    def _by_row(self, result: exp.Expr) -> exp.Select:
        """A subquery on one row. Each step passes on only what later ones need."""
        needed, steps = _names_in([result]), []
        for place, (title, made) in reversed(list(enumerate(self._steps))):
            passed_on = sorted(needed - made.keys())
            self._check_width(len(passed_on) + len(made))
            source = _table(self._steps[place - 1][0]) if place else None
            needed = {*passed_on, *_names_in(made.values())}
            step = _select([*(term(Name(name)) for name in passed_on), *_aliased(made)], source)
            # An offset keeps the planner from pasting each step into the next, which multiplies the work.
            steps.append(_named(title, step.limit(1, copy=False).offset(0, copy=False)))
        return _select([result], _table(self._steps[-1][0]), steps[::-1])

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


def _table(name: str) -> exp.Table:
    return exp.Table(this=exp.to_identifier(name))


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
