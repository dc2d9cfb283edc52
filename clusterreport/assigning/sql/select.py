"""The whole statement."""

from collections import Counter
from collections.abc import Collection

import numpy as np
import pandas as pd
from sqlglot import exp

from clusterreport.assigning.sql.features import features_of
from clusterreport.assigning.sql.scores import winner
from clusterreport.catalog.dialects import Dialect
from clusterreport.errors import InputError
from clusterreport.methods.model import Model
from clusterreport.phrases import listed
from clusterreport.sql.steps import QuerySteps
from clusterreport.sql.terms import above, case, equal
from clusterreport.values.labeling import label_values


def result_name(columns: Collection[str]) -> str:
    """`cluster`, with underscores added while the table has such a column already."""
    name, taken = "cluster", {column.lower() for column in columns}
    while name in taken:
        name += "_"
    return name


def to_sql(model: Model, dialect: Dialect, table: str, columns: Collection[str] = ()) -> str:
    """One SELECT of all columns of `table`, and each row's cluster by this portable model.

    `columns` are the table's as far as they are known. No made-up name clashes with them.
    """
    headers = model.preparation.headers
    needed = [headers.get(name, name) for name in model.preparation.columns]
    _check_names(needed, dialect)
    prefix = "cr_"
    while any(name.lower().startswith(prefix) for name in [*needed, *columns, *table.split(".")]):
        prefix += "_"
    steps = QuerySteps(dialect, prefix, headers)
    features, is_fit = features_of(steps, model.preparation)
    tests, codes = zip(*winner(steps, model.rule, features), strict=True)
    labels = label_values(np.array(codes), model.cluster_names, np.arange(len(codes)), len(codes))
    names = [None if label is pd.NA else label for label in labels.tolist()]
    cluster = case([(equal(is_fit, 0), None), *zip(tests, names, strict=True)])
    select = steps.select(_table(table), cluster, result_name([*needed, *columns]))
    for test in list(select.find_all(exp.In)) if dialect.joins_for_in else []:
        arguments = [exp.Array(expressions=test.expressions), test.this]
        test.replace(above(exp.Anonymous(this="LIST_POSITION", expressions=arguments), 0))
    if dialect.key == "spark":
        _hide_variables(select)
    statement = select.sql(dialect.key, copy=False, pretty=True, max_text_width=100_000)
    if dialect.most_bytes and (size := len(statement.encode())) > dialect.most_bytes:
        raise InputError(
            f"This rule takes {size:,} bytes of SQL, and {dialect.name} allows {dialect.most_bytes:,}. "
            "Make the report again with --short-form."
        )
    return statement


def _hide_variables(select: exp.Select) -> None:
    """Spark replaces ${x} anywhere in a query, even in quotes, so that text is written with an escape."""

    def escaped(text: str) -> str:
        return exp.Literal.string(text).sql("spark").replace("${", r"$\u007B")

    for literal in [each for each in select.find_all(exp.Literal) if "${" in each.name]:
        literal.replace(exp.Var(this=escaped(literal.name)))
    named: list[exp.Column | exp.Table] = [*select.find_all(exp.Column), *select.find_all(exp.Table)]
    for node in named:
        if any("${" in part.name for part in node.parts):
            name = exp.Var(this=f"IDENTIFIER({escaped('.'.join(part.sql('spark') for part in node.parts))})")
            is_table = isinstance(node, exp.Table)
            node.replace(exp.Table(this=name, alias=node.args["alias"]) if is_table else name)


def _check_names(names: list[str], dialect: Dialect) -> None:
    uses = Counter(name.lower() for name in names)
    if dialect.ignores_case and (twins := [name for name in names if uses[name.lower()] > 1]):
        raise InputError(
            f"{dialect.name} cannot tell the columns {listed(twins)} apart, as it ignores letter case. "
            "Rename them in the data, and make the report again."
        )
    if unfit := [name for name in names if "\0" in name]:
        raise InputError(f"No database allows the null character in {listed(unfit)}. Rename it in the data.")


def _table(name: str) -> exp.Table:
    parts = name.split(".")
    if len(parts) > 3 or not all(parts):
        raise InputError(f"--table cannot be '{name}'. Give a name such as customers or sales.customers.")
    quoted = [exp.to_identifier(part, quoted=True) for part in reversed(parts)]
    return exp.Table(**dict(zip(("this", "db", "catalog"), quoted, strict=False)))
