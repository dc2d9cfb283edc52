"""From a table to everything that a study needs: roles, typed columns, labels, and the reasons for each."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from clusterreport.catalog.metrics import METRICS
from clusterreport.data.ballots import USUAL_SHARE, least_share
from clusterreport.data.brought import attach_vectors, join_labels, side_options
from clusterreport.data.cautions import cautions
from clusterreport.data.encoders import RARE_LEVEL, CategoryEncoder, NumberEncoder
from clusterreport.data.labeling import Labeling, encode_clusters
from clusterreport.data.matrix import digests, dissimilarities, looks_like_matrix
from clusterreport.data.memberships import hardened
from clusterreport.data.names import counted, find, listed, matching, suggests
from clusterreport.data.patterns import RowPattern, pattern_columns
from clusterreport.data.preparation import Preparation
from clusterreport.data.privacy import FEWEST_ROWS, rare_pooled, rare_unnamed
from clusterreport.data.repeats import find_copies, one_row_each
from clusterreport.data.requests import Requests
from clusterreport.data.review import review
from clusterreport.data.roles import FEATURE_ROLES, Column, Roles
from clusterreport.data.scales import Scale
from clusterreport.data.table import Note, Table, column_names, read_table
from clusterreport.data.ticks import NO, YES
from clusterreport.data.variables import (
    Variable,
    is_missing,
    is_number,
    level_counts,
    take,
    to_pandas,
    usable_rows,
)
from clusterreport.data.weights import read_weights, weight_notes
from clusterreport.errors import InputError
from clusterreport.options import Options

__all__ = ["Column", "Dataset", "attach_vectors", "build", "check_columns", "load"]

MIN_ROWS = 3
_MOST_LEVELS_SHOWN = 20


@dataclass(frozen=True, eq=False)
class Dataset:
    """`rows` are the input rows that are clustered. All else aligns with them, but `ids` covers every row."""

    name: str | None
    sha256: str
    n_rows: int
    rows: np.ndarray
    columns: list[Column]
    variables: dict[str, Variable]  # the columns that are clustered, typed
    matrix: np.ndarray | None  # in their place, given dissimilarities
    values: pd.DataFrame  # the columns that may describe clusters, in their own units
    ids: pd.Series | None
    brought: dict[str, Labeling]
    truths: dict[str, Labeling]
    target: pd.Series | None
    preparation: Preparation  # the one that the options ask for, and that `columns` and `warnings` speak of
    notes: list[Note]
    warnings: list[Note]
    # A code for each row, from 0, shared by the rows of one country, patient or the like, or by exact copies.
    entities: np.ndarray | None = None
    weights: np.ndarray | None = None  # as given, and all above 0
    labels: dict[str, str] = field(default_factory=dict)  # question texts and variable labels, by column
    scales: dict[str, Scale] = field(default_factory=dict)  # of ordered answers; `values` has their points
    off_scale: dict[str, pd.Categorical] = field(default_factory=dict)  # who gave which of a scale's `off`

    def label(self, column: str) -> str:
        """What to call a column in a report."""
        return self.labels.get(column, column)

    def prepare(self, scale: str, columns: Iterable[str] | None = None) -> Preparation:
        """Another preparation under the same metric, of all clustered columns or of some."""
        variables = self.variables if columns is None else {name: self.variables[name] for name in columns}
        asked: dict[str, Any] = {encoder.name: encoder for encoder in self.preparation.encoders}
        cases = _cases(self.entities, self.variables)
        fitted = Preparation.fit(variables, self.preparation.metric, scale, cases)
        fitted = _adjusted(
            fitted, variables, self.preparation.least_share, self.weights, self.entities, cases
        )
        # Categories do not depend on the scale, and the encoders know the file's value labels and units.
        encoders = [
            asked[each.name] if isinstance(each, CategoryEncoder) else asked[each.name].refitted(each)
            for each in fitted.encoders
        ]
        in_order = [
            name for name in self.preparation.array_columns if name in variables or self.preparation.pattern
        ]
        return replace(self.preparation, scale=scale, encoders=encoders, array_columns=in_order)

    def encode(self, preparation: Preparation | None = None, rows: np.ndarray | None = None) -> np.ndarray:
        """The features of all clustered rows, or of some in any order."""
        if self.matrix is not None:
            return self.matrix if rows is None else self.matrix[rows]
        preparation = preparation or self.preparation
        if rows is None:
            return preparation.encode(self.variables, len(self.rows))
        return preparation.encode({name: each.take(rows) for name, each in self.variables.items()}, len(rows))

    @property
    def feature_names(self) -> list[str]:
        return self.preparation.feature_names

    @property
    def feature_columns(self) -> list[str]:
        return self.preparation.feature_columns

    @property
    def space_note(self) -> str:
        return self.preparation.note


def load(source: Any, options: Options) -> Dataset:
    """Read a file, DataFrame or array, and prepare it."""
    return build(read_table(source, options), options)


def check_columns(source: Any, options: Options) -> None:
    """Refuse a missing file, a table past the limits or a misspelt column before any work."""
    columns = column_names(source, options)
    if options.labels_file:
        columns += column_names(options.labels_file, side_options(options))
    if options.region_distances:
        column_names(options.region_distances, side_options(options))
    Requests(list(dict.fromkeys(columns)), options)
    if isinstance(options.missing, dict):
        matching(options.missing, columns)


def build(table: Table, options: Options) -> Dataset:
    """Give each column its role and fit the preparation."""
    if len(table.frame) < MIN_ROWS:
        raise InputError(
            f"{table.name or 'The table'} has only {counted(len(table.frame), 'row')} of data. "
            f"Clustering needs at least {MIN_ROWS}, with one row for each case."
        )
    table, joined = join_labels(table, options)
    asked = Requests(table.frame.columns, options, joined)
    if METRICS[options.metric].is_given:
        return _from_matrix(table, options, asked)
    if not options.use and looks_like_matrix(table.frame.drop(columns=list(asked.roles))):
        raise InputError(
            "This table is square and symmetric with zeros on its diagonal, like a dissimilarity matrix. "
            "If it is one, give --metric precomputed. If its columns are measurements, give --use '*'."
        )
    return _from_columns(Roles(table, options, asked))


def _from_columns(roles: Roles) -> Dataset:
    repeated = review(roles)
    options, names = roles.options, roles.named(*FEATURE_ROLES)
    if not names:
        reasons = "; ".join(f"'{each.name}': {each.reason.lower()}" for each in roles.columns[:6])
        raise InputError(
            f"No column is left to cluster on ({reasons}). Name columns with --numeric or --categorical; "
            "if the file was split wrongly, give --delimiter or --header."
        )
    variables = {name: roles.variables[name] for name in names}
    if pattern := _pattern(roles, variables):
        variables = pattern.apply(variables)
    share = least_share(list(variables.values()))
    rows = usable_rows(list(variables.values()), share)
    if len(rows) < MIN_ROWS:
        raise InputError(
            f"Fewer than {MIN_ROWS} rows have values in at least half of the columns. "
            "Choose fuller columns with --use."
        )
    if left_out := len(roles.table.frame) - len(rows):
        lacking = "over half of the values" if share == USUAL_SHARE else "over half of a usual row's values"
        is_shares = pattern and pattern.kind == "shares"
        text = f"{counted(left_out, 'row')} with {'a total of 0 or ' if is_shares else ''}{lacking} missing"
        roles.warnings.append(Note(f"{text} got no cluster.", "--use"))
    rows, weights = _weighted_rows(roles, rows)
    variables = {name: take(values, rows) for name, values in variables.items()}
    scale = "standard" if options.scale == "auto" and options.metric != "euclidean" else options.scale
    copies = find_copies([variables[name] for name in sorted(names)])
    entities = np.unique(repeated.codes[rows], return_inverse=True)[1] if repeated else copies
    cases = _cases(entities, variables)
    preparation = Preparation.fit(variables, options.metric, scale, cases)
    preparation = _adjusted(preparation, variables, share, weights, entities, cases)
    preparation.pattern, preparation.least_share = pattern, share
    preparation.missing_codes = roles.codes.for_new_rows(names)
    columns = {column.name: column for column in roles.columns}
    for encoder in preparation.encoders:
        missing = int(is_missing(variables[encoder.name]).sum())
        columns[encoder.name].treatment = encoder.describe(options.metric, scale, missing)
        _teach_reading(encoder, roles)
    if pattern:
        for name in pattern.names:
            columns[name].treatment = f"{pattern.treatment}; {columns[name].treatment.lower()}"
    if share != USUAL_SHARE:
        text = (
            f"A usual row has only {round(share / USUAL_SHARE * len(names)):,} of the {len(names):,} "
            "columns, as in a split ballot. Its gaps count as average answers."
        )
        roles.warnings.append(Note(text))
    if METRICS[options.metric].needs_regions:
        preparation.region_distances = _region_distances(preparation.feature_columns, options)
    preparation.check_size(len(rows))
    roles.warnings += cautions(variables, preparation, None if repeated else copies)
    data = replace(_assemble(roles, rows, preparation), entities=entities, weights=weights)
    return (
        replace(data, variables=data.variables | {name: variables[name] for name in pattern.names})
        if pattern
        else data
    )


def _pattern(roles: Roles, variables: dict[str, Variable]) -> RowPattern | None:
    kind = roles.options.rows
    if kind == "levels":
        return None
    scales = {name: reading.scale for name, reading in roles.readings.items()}
    pattern = RowPattern(kind, [NumberEncoder(name) for name in pattern_columns(kind, variables, scales)])
    for column in pattern.columns:
        _teach_reading(column, roles)
    what = "Shares of each row's total" if kind == "shares" else "Differences from each row's own mean"
    roles.warnings.append(Note(f"{what} were clustered, over {listed(pattern.names)}.", "--rows"))
    return pattern


def _teach_reading(encoder: CategoryEncoder | NumberEncoder, roles: Roles) -> None:
    """So that it reads new rows as these were read."""
    name = encoder.name
    if isinstance(encoder, CategoryEncoder):
        encoder.value_labels = roles.table.value_labels.get(name, {})
        encoder.as_typed = name in roles.asked.categorical
        if name in roles.ticks:
            encoder.value_labels, encoder.blank = {roles.ticks[name]: YES}, NO
        return
    encoder.unit = roles.table.about(name).unit
    if reading := roles.readings.get(name):
        encoder.answers, encoder.has_rare_answers = reading.numbers, reading.is_private


def _adjusted(
    preparation: Preparation,
    variables: dict[str, Variable],
    share: float,
    weights: np.ndarray | None,
    entities: np.ndarray | None,
    cases: np.ndarray | None,
) -> Preparation:
    """For a split ballot and for weights. Where one row stands for an entity, it has their mean weight."""
    if share != USUAL_SHARE:
        preparation = preparation.for_split_ballot(variables)
    if weights is None:
        return preparation
    if entities is None or preparation.scale != "auto":
        return preparation.weighted(variables, weights, slice(None))
    means = np.bincount(entities, weights) / np.maximum(1, np.bincount(entities))
    return preparation.weighted(variables, means[entities], cases)


def _weighted_rows(roles: Roles, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """Those of these rows that count, and their weights. A weight of 0 leaves its row out."""
    if not (named := roles.named("weight")):
        if roles.weights:
            text = f"No weights were used, since {listed(roles.weights)} all look like survey weights."
            roles.warnings.append(Note(f"{text} Name one in --row-weight.", "--row-weight"))
        return rows, None
    name = named[0]
    weights = read_weights(roles.table, name, rows, is_guess=name not in roles.asked.roles)
    if np.count_nonzero(weights) < MIN_ROWS:
        raise InputError(f"Fewer than {MIN_ROWS} rows have a weight above 0 in '{name}'. Check that column.")
    next(column for column in roles.columns if column.name == name).treatment = "Weights the rows"
    roles.warnings += weight_notes(name, weights, roles.options)
    return rows[weights > 0], weights[weights > 0]


def _cases(entities: np.ndarray | None, variables: dict[str, Variable]) -> np.ndarray | None:
    return None if entities is None else one_row_each(entities, variables.values())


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
        by_row = frame[ids[0]].astype("str").tolist()
        names = by_row if len(by_row) == len(names) and set(by_row) == set(names) else names
    matrix = dissimilarities(frame[names])
    roles = Roles(replace(table, frame=frame.drop(columns=names)), options, asked)
    # The matrix's own column names are IDs, so one entry stands for them all.
    reason = f"A matrix with {len(names):,} rows and columns"
    roles.columns.append(Column("dissimilarities", "numeric", reason, "--metric", "As given"))
    preparation = Preparation(options.metric, "none", [], row_digests=digests(names))
    rows, weights = _weighted_rows(roles, np.arange(len(frame)))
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
    kept = {name: variable.take(rows) for name, variable in roles.variables.items()}
    shown = {
        column.name: to_pandas(
            _pooled(kept[column.name], is_feature=column.role in ("categorical", "describe"))
        )
        for column in roles.columns
        if column.describes and preparation.encoders
    }
    ids, target = roles.named("id"), roles.named("target")
    return Dataset(
        name=table.name,
        sha256=table.sha256,
        n_rows=len(table.frame),
        rows=rows,
        columns=roles.columns,
        variables={encoder.name: kept[encoder.name] for encoder in preparation.encoders},
        matrix=matrix,
        values=pd.DataFrame(shown, index=pd.RangeIndex(len(rows)), copy=False),
        ids=table.frame[ids[0]].convert_dtypes() if ids else None,
        brought=_brought(roles, rows),
        truths={
            name: rare_unnamed(classes)
            for name in _given_first(roles, "truth")
            if isinstance(classes := kept[name], Labeling)
        },
        target=pd.Series(to_pandas(kept[target[0]]), name=target[0], copy=True) if target else None,
        preparation=preparation,
        notes=[note for note in table.notes if not note.is_warning] + roles.notes,
        warnings=[note for note in table.notes if note.is_warning] + roles.warnings,
        labels=_labels(table, [name for name in table.frame if name in kept]),
        scales={name: reading.scale for name, reading in roles.readings.items() if name in shown},
        off_scale={
            name: pd.Categorical(to_pandas(rare_pooled(answers.take(rows))))
            for name, answers in roles.off_scale.items()
            if name in shown
        },
    )


def _labels(table: Table, names: list[str]) -> dict[str, str]:
    """A label that several columns share gets each one's name in front."""
    labels = {name: label for name in names if (label := table.about(name).label) not in ("", name)}
    uses = Counter([*labels.values(), *names])
    return {name: label if uses[label] == 1 else f"{name}: {label}" for name, label in labels.items()}


def _brought(roles: Roles, rows: np.ndarray) -> dict[str, Labeling]:
    columns = {column.name: column for column in roles.columns if column.role == "labels"}
    clusterings = hardened({name: roles.table.frame[name] for name in columns})
    for name in columns.keys() - clusterings.keys():
        columns[name].treatment = "Memberships of one clustering; each row is in the cluster of its largest"
    brought = {}
    for name, labels in clusterings.items():
        labels = to_pandas(roles.variables[name].take(rows)) if name in columns else labels[rows]
        given = encode_clusters(labels, roles.options.noise_label)
        brought[name] = rare_unnamed(given)
        if brought[name].names != given.names:
            text = f"In '{name}', clusters of under {FEWEST_ROWS} rows are called (rare 1) and so on"
            roles.notes.append(Note(f"{text}, as their names could identify those rows."))
    return brought


def _given_first(roles: Roles, role: str) -> list[str]:
    given = [name for name, (each, _) in roles.asked.roles.items() if each == role]
    return list(dict.fromkeys(given + roles.named(role)))


def _pooled(categories: Variable, *, is_feature: bool) -> Variable:
    """A category of very few rows could identify them, and a long list of rare ones says nothing."""
    if not isinstance(categories, Labeling):
        return categories
    is_long = is_feature and len(categories.names) > _MOST_LEVELS_SHOWN
    return rare_pooled(categories, RARE_LEVEL * level_counts(categories).sum() if is_long else 0)


def _region_distances(regions: list[str], options: Options) -> np.ndarray:
    table = read_table(options.region_distances, side_options(options))
    names = list(table.frame.columns[-len(table.frame) :])
    if absent := [region for region in regions if not find(region, names)]:
        raise InputError(
            f"{table.name} has no distances for {listed(absent)}. It must be a square matrix with columns "
            "named like the data's; leave other columns out with --ignore."
        )
    places = [names.index(str(find(region, names))) for region in regions]
    return dissimilarities(table.frame[names])[np.ix_(places, places)]
