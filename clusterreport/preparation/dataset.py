"""From a table to everything that a study needs: roles, typed columns, labels, and the reasons for each."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from clusterreport.cases.reading import Cases, read_cases
from clusterreport.catalog.metrics import METRICS
from clusterreport.columns.answer_scales import AnswerScale
from clusterreport.columns.requests import Requests
from clusterreport.columns.roles import Column, Roles
from clusterreport.columns.types.base import Encoder, TypedColumn, encoder_class
from clusterreport.columns.types.recognition import (
    Recognised,
    read_recognised,
    recognise,
    recognise_unasked_texts,
)
from clusterreport.decisions import Decision
from clusterreport.disclosure.control import Disclosure
from clusterreport.errors import InputError
from clusterreport.options import Options
from clusterreport.phrases import counted
from clusterreport.preparation.column_weights import check_clustered
from clusterreport.preparation.fitting import MIN_ROWS, fit_columns, weighted_rows
from clusterreport.preparation.matrix import digests, dissimilarities, looks_like_matrix
from clusterreport.preparation.preparation import Preparation
from clusterreport.reading.table import Table, column_names
from clusterreport.user_labels.known import read_known
from clusterreport.user_labels.memberships import hardened
from clusterreport.user_labels.side_file import join_labels, side_options
from clusterreport.values.column_labels import ColumnLabel, column_labels, is_reworded
from clusterreport.values.cycles import Cycle
from clusterreport.values.labeling import Labeling, encode_clusters
from clusterreport.values.names import matching, suggests
from clusterreport.values.variables import TEXT, Variable, is_number, select, take, to_pandas


@dataclass(frozen=True, eq=False)
class Dataset:
    """`rows` are the input rows that are clustered. All else aligns with them, but `ids` covers every row."""

    name: str | None
    sha256: str
    n_rows: int
    rows: np.ndarray
    columns: list[Column]
    variables: dict[str, Variable]  # the columns that are clustered, typed, after any row pattern
    matrix: np.ndarray | None  # in their place, given dissimilarities
    values: pd.DataFrame  # the columns that may describe clusters, in their own units
    ids: pd.Series | None
    user_labels: dict[str, Labeling]
    truths: dict[str, Labeling]
    known: pd.Series  # the groups that --known gives, on the positions of input rows
    target: pd.Series | None
    preparation: Preparation  # the one that the options ask for, and that `columns` and `decisions` speak of
    decisions: list[Decision]
    disclosure: Disclosure
    # A code for each row, from 0, shared by the rows of one country, patient or the like, or by exact copies.
    entities: np.ndarray | None = None
    weights: np.ndarray | None = None  # as given, and all above 0
    labels: dict[str, str] = field(default_factory=dict)  # question texts and variable labels, by column
    short_labels: dict[str, ColumnLabel] = field(default_factory=dict)
    scales: dict[str, AnswerScale] = field(default_factory=dict)  # `values` has their points
    off_scale: dict[str, pd.Categorical] = field(default_factory=dict)  # who gave which of a scale's `off`
    typed: list[TypedColumn] = field(default_factory=list)  # `values` has their plain columns
    outcomes: list[TypedColumn] = field(default_factory=list)  # the target and the truths

    @property
    def changes(self) -> list[Decision]:
        """The decisions that left out or changed something, or that bear on the result."""
        return [decision for decision in self.decisions if decision.changes]

    @property
    def clustered(self) -> set[str]:
        """The columns of `values` that had a part in the clusters."""
        return set(self.preparation.plain_columns(self.variables))

    @property
    def cycles(self) -> dict[str, Cycle]:
        """The columns of `values` that wrap around."""
        return {name: cycle for each in self.typed for name, cycle in each.encoder.cycles.items()}

    def label(self, column: str) -> str:
        """What to call a column in a report."""
        return str(self.short_labels.get(column, column))

    @property
    def reworded(self) -> list[str]:
        """The columns in use whose label is not just their name, spaced anew."""
        names = (column.name for column in self.columns if column.name in self.short_labels)
        return [name for name in names if is_reworded(name, self.short_labels[name])]

    def encode(self, preparation: Preparation | None = None, rows: np.ndarray | None = None) -> np.ndarray:
        """The features of all clustered rows, or of some in any order."""
        if self.matrix is not None:
            return self.matrix if rows is None else self.matrix[rows]
        preparation = preparation or self.preparation
        if rows is None:
            return preparation.encode(self.variables, len(self.rows))
        return preparation.encode(
            {name: select(each, rows) for name, each in self.variables.items()}, len(rows)
        )


def load(source: Any, options: Options) -> Dataset:
    """Read a file, DataFrame or array, and prepare it."""
    return from_cases(read_cases(source, options))


def from_cases(cases: Cases) -> Dataset:
    data = build(cases.table, cases.options)
    data.preparation.roll_up = cases.roll_up
    for column in data.columns:
        if column.role == "id" and cases.roll_up:
            column.reason, column.flag = "Its lines were rolled up", "--per"
        elif column.role == "id" and cases.options.transpose:
            column.reason, column.flag = "The file's column names", "--transpose"
    return replace(data, short_labels=_short_labels(data, cases))


def _short_labels(data: Dataset, cases: Cases) -> dict[str, ColumnLabel]:
    about, of_cases = cases.table.about, [column.name for column in data.columns]
    wholes = {name: each.encoder.name for each in data.typed for name in _plain_names(each)}
    parts = {name: whole for name, whole in wholes.items() if name.startswith(whole) and name not in of_cases}
    names = [name for name in [*data.values, *data.variables] if name not in parts]
    names += [each.encoder.name for each in data.typed]
    texts = {name: about(name).label or name for name in names}
    units = {name: about(name).unit for name in names}
    labels = column_labels(texts, units, parts, cases.options.rename, of_cases)
    rated = [name for name, scale in data.scales.items() if scale.top and name in data.labels]
    return labels | {name: replace(labels[name], is_question=True) for name in rated}


def _plain_names(column: TypedColumn) -> list[str]:
    plain = column.encoder.plain_columns(select(column.values, np.arange(0)))
    return [name for name in plain if name != column.encoder.name]


def check_columns(source: Any, options: Options) -> None:
    """Refuse a missing file, a table past the limits or a misspelt column before any work."""
    columns = column_names(source, options)
    try:
        _check_names(columns, options)
    except InputError:
        if options.per == "none" and not options.transpose:
            raise
        cases = read_cases(source, options)  # whose columns have other names
        _check_names(list(cases.table.frame.columns), cases.options)


def _check_names(columns: list[str], options: Options) -> None:
    if options.labels_file:
        columns += column_names(options.labels_file, side_options(options))
    if options.region_distances:
        column_names(options.region_distances, side_options(options))
    Requests(list(dict.fromkeys(columns)), options)
    if isinstance(options.missing, dict):
        matching(options.missing, columns)


def build(table: Table, options: Options, *, is_part: bool = False) -> Dataset:
    """Give each column its role and fit the preparation. A part of a table may lack a column that it had."""
    if len(table.frame) < MIN_ROWS:
        raise InputError(
            f"{table.name or 'The table'} has only {counted(len(table.frame), 'row')} of data. "
            f"Clustering needs at least {MIN_ROWS}, with one row for each case."
        )
    table, joined = join_labels(table, options)
    asked = Requests(table.frame.columns, options, joined)
    computed = [name for name, about in table.declared.items() if about.origin and name in table.frame]
    asked.take_as_numbers(name for name in computed if table.frame[name].notna().any())
    if METRICS[options.metric].is_given:
        return _from_matrix(table, options, asked)
    if not options.use and looks_like_matrix(table.frame.drop(columns=list(asked.roles))):
        raise InputError(
            "This table is square and symmetric with zeros on its diagonal, like a dissimilarity matrix. "
            "If it is one, give --metric precomputed. If its columns are measurements, give --use '*'."
        )
    recognised = recognise(table, options, asked)
    roles = Roles(table, options, asked)
    if recognise_unasked_texts(roles, recognised):
        roles = Roles(table, options, asked)
    data = _from_columns(roles, recognised)
    if not is_part:
        check_clustered(options.column_weights, data.preparation.encoders, data.columns)
    return data


def _from_columns(roles: Roles, recognised: Recognised) -> Dataset:
    recognised = Recognised(*(read_recognised(roles, encoders) for encoders in recognised))
    fitted = fit_columns(roles, recognised)
    headers, needed = roles.table.headers, fitted.preparation.columns
    fitted.preparation.headers = {name: headers[name] for name in needed if name in headers}
    data = _assemble(roles, fitted.rows, fitted.preparation)
    pattern = fitted.preparation.pattern
    patterned = {name: fitted.variables[name] for name in pattern.names} if pattern else {}
    names = {each.name for each in recognised.clustered}
    for each in fitted.preparation.encoders:
        if each.name in names:
            data.typed.append(TypedColumn(each, data.variables[each.name], is_clustered=True))
    for each in recognised.describing:
        data.typed.append(TypedColumn(each, take(roles.variables[each.name], data.rows), is_clustered=False))
    for encoder, values, _ in data.typed:
        for name, plain in encoder.plain_columns(values).items():
            data.values[name] = to_pandas(plain)
    return replace(
        data, variables=data.variables | patterned, entities=fitted.entities, weights=fitted.weights
    )


def _from_matrix(table: Table, options: Options, asked: Requests) -> Dataset:
    if options.rows != "levels":
        raise InputError(f"--rows {options.rows} needs columns, which a dissimilarity matrix lacks. Drop it.")
    frame = table.frame
    names = [name for name in frame if name not in asked.roles]
    first = names[0] if names else ""
    if names and options.id is None:
        extra = len(names) == len(frame) + 1 and (frame[first].is_unique and frame[first].iloc[1:].all())
        if not is_number(frame[first]) or extra and ("id" in suggests(first) or frame[names[1]].iloc[0] == 0):
            asked.roles[names.pop(0)] = ("id", "--id")
            asked.reasons[first] = "The names of the matrix's rows"
    if ids := [name for name, (role, _) in asked.roles.items() if role == "id"]:
        by_row = frame[ids[0]].astype(TEXT).tolist()
        names = by_row if len(by_row) == len(names) and set(by_row) == set(names) else names
    matrix = dissimilarities(frame[names])
    roles = Roles(replace(table, frame=frame.drop(columns=names)), options, asked)
    # The matrix's own column names are IDs, so one entry stands for them all.
    reason = f"A matrix with {len(names):,} rows and columns"
    roles.columns.append(Column("dissimilarities", "numeric", reason, "--metric", "As given"))
    preparation = Preparation(options.metric, "none", [], row_digests=digests(names))
    rows, weights = weighted_rows(roles, np.arange(len(frame)))
    if len(rows) < len(frame):
        raise InputError(
            "A matrix cannot have rows of weight 0. Remove those rows and their columns from it."
        )
    return replace(_assemble(roles, rows, preparation, matrix), weights=weights)


def _assemble(
    roles: Roles, rows: np.ndarray, preparation: Preparation, matrix: np.ndarray | None = None
) -> Dataset:
    table = roles.table
    # Copies, since rows are encoded later, when the caller's own array may have changed.
    kept = {name: select(variable, rows) for name, variable in roles.variables.items()}
    shown = {
        column.name: to_pandas(kept[column.name])
        for column in roles.columns
        if column.describes and preparation.encoders
    }
    id_names, target = roles.named("id"), roles.named("target")
    ids = table.frame[id_names[0]].convert_dtypes() if id_names else None
    return Dataset(
        name=table.name,
        sha256=table.sha256,
        n_rows=len(table.frame),
        rows=rows,
        columns=roles.columns,
        variables={encoder.name: kept[encoder.name] for encoder in preparation.encoders},
        matrix=matrix,
        values=pd.DataFrame(shown, index=pd.RangeIndex(len(rows)), copy=False),
        ids=ids,
        user_labels=_user_labels(roles, rows),
        truths={
            name: classes
            for name in _given_first(roles, "truth")
            if isinstance(classes := kept[name], Labeling)
        },
        known=read_known(table, roles.options, ids, preparation.columns),
        target=pd.Series(to_pandas(kept[target[0]]), name=target[0], copy=True) if target else None,
        preparation=preparation,
        decisions=table.decisions + roles.decisions,
        disclosure=Disclosure(roles.options.min_count),
        outcomes=[
            TypedColumn(_reader(roles, name), kept[name], False)
            for name in [*target, *roles.named("truth")]
            if name in shown
        ],
        labels=_labels(table, [name for name in table.frame if name in kept]),
        scales={name: reading.scale for name, reading in roles.questions.readings.items() if name in shown},
        off_scale={
            name: pd.Categorical(to_pandas(answers.take(rows)))
            for name, answers in roles.questions.off_scale.items()
            if name in shown
        },
    )


def _reader(roles: Roles, name: str) -> Encoder:
    tag = "categorical" if isinstance(roles.variables[name], Labeling) else "numeric"
    return encoder_class(tag).from_roles(name, roles).with_missing_codes(roles.codes.for_new_rows([name]))


def _labels(table: Table, names: list[str]) -> dict[str, str]:
    return {name: label for name in names if (label := table.about(name).label) not in ("", name)}


def _user_labels(roles: Roles, rows: np.ndarray) -> dict[str, Labeling]:
    columns = {column.name: column for column in roles.columns if column.role == "labels"}
    clusterings = hardened({name: roles.table.frame[name] for name in columns})
    for name in columns.keys() - clusterings.keys():
        columns[name].treatment = "Memberships of one clustering; each row is in the cluster of its largest"
    user_labels, disclosure = {}, Disclosure(roles.options.min_count)
    for name, labels in clusterings.items():
        labels = to_pandas(roles.variables[name].take(rows)) if name in columns else labels[rows]
        given = user_labels[name] = encode_clusters(labels, roles.options.noise_label)
        if disclosure.rare_unnamed(given).names != given.names:
            effect = f"Clusters of {disclosure.too_few()} are called (rare 1) and so on"
            roles.decisions.append(Decision(effect, "their names could identify those rows", columns=[name]))
    return user_labels


def _given_first(roles: Roles, role: str) -> list[str]:
    given = [name for name, (each, _) in roles.asked.roles.items() if each == role]
    return list(dict.fromkeys(given + roles.named(role)))
