"""From the columns' roles to the rows that are clustered, and the preparation that is fitted to them."""

from typing import NamedTuple

import numpy as np

from clusterreport.catalog.metrics import METRICS
from clusterreport.columns.encoders import CategoryEncoder, NumberEncoder
from clusterreport.columns.new_cells import other_names
from clusterreport.columns.repeats import find_copies, one_row_each
from clusterreport.columns.review import review
from clusterreport.columns.roles import FEATURE_ROLES, Roles
from clusterreport.columns.row_weights import read_weights, weight_decisions
from clusterreport.columns.split_ballots import USUAL_SHARE, are_linked, least_share
from clusterreport.columns.tick_boxes import NO, YES
from clusterreport.decisions import Decision
from clusterreport.errors import InputError
from clusterreport.options import Options
from clusterreport.phrases import counted, listed
from clusterreport.preparation.cautions import cautions
from clusterreport.preparation.matrix import dissimilarities
from clusterreport.preparation.preparation import Preparation
from clusterreport.preparation.row_patterns import RowPattern, pattern_columns
from clusterreport.reading.table import read_table
from clusterreport.user_labels.side_file import side_options
from clusterreport.values.names import find
from clusterreport.values.variables import Variable, is_missing, take, usable_rows

MIN_ROWS = 3


class FittedColumns(NamedTuple):
    """All else aligns with `rows`."""

    rows: np.ndarray
    variables: dict[str, Variable]
    preparation: Preparation
    entities: np.ndarray | None
    weights: np.ndarray | None


def fit_columns(roles: Roles) -> FittedColumns:
    """This also completes the roles: each column's treatment, and the decisions."""
    repeated = review(roles)
    variables = _features(roles)
    if pattern := _pattern(roles, variables):
        variables = pattern.apply(variables)
    share = least_share(list(variables.values()))
    rows, weights = weighted_rows(roles, _full_rows(roles, variables, share))
    variables = {name: take(values, rows) for name, values in variables.items()}
    copies = find_copies([take(roles.variables[name], rows) for name in sorted(variables)])
    entities = np.unique(repeated.codes[rows], return_inverse=True)[1] if repeated else copies

    preparation = _preparation(variables, roles.options, weights, entities)
    if share != USUAL_SHARE:
        preparation = preparation.for_split_ballot(variables, share)
    preparation.pattern, preparation.missing_codes = pattern, roles.codes.for_new_rows(list(variables))
    columns = {column.name: column for column in roles.columns}
    for encoder in preparation.encoders:
        _teach_reading(encoder, roles)
        missing = int(is_missing(variables[encoder.name]).sum())
        columns[encoder.name].treatment = encoder.describe(preparation.metric, preparation.scale, missing)
    if pattern:
        for name in pattern.names:
            columns[name].treatment = f"{pattern.treatment}; {columns[name].treatment.lower()}"
    if METRICS[preparation.metric].needs_regions:
        preparation.region_distances = _region_distances(preparation.feature_columns, roles.options)
    preparation.check_size(len(rows))
    roles.decisions += cautions(variables, preparation, None if repeated else copies)
    return FittedColumns(rows, variables, preparation, entities, weights)


def _features(roles: Roles) -> dict[str, Variable]:
    if not (names := roles.named(*FEATURE_ROLES)):
        reasons = "; ".join(f"'{each.name}': {each.reason.lower()}" for each in roles.columns[:6])
        raise InputError(
            f"No column is left to cluster on ({reasons}). Name columns with --numeric or --categorical; "
            "if the file was split wrongly, give --delimiter or --header."
        )
    return {name: roles.variables[name] for name in names}


def _full_rows(roles: Roles, variables: dict[str, Variable], share: float) -> np.ndarray:
    rows, lack = usable_rows(list(variables.values()), share), "over half of the values missing"
    if len(rows) < MIN_ROWS:
        raise InputError(
            f"Fewer than {MIN_ROWS} rows have values in at least half of the columns. "
            "Choose fuller columns with --use."
        )
    if share != USUAL_SHARE:
        usual = round(share / USUAL_SHARE * len(variables))
        text = f"Most rows have at most {usual:,} of the {len(variables):,} columns, as in a split ballot."
        text += " Their gaps count as average answers"
        if not are_linked(variables.values()):
            text += ". Some forms share no question, so one group can show as a cluster in each of them"
        roles.decisions.append(Decision(text, changes="result"))
        lack = f"under half of those {usual:,} values"
    if left_out := len(roles.table.frame) - len(rows):
        causes = f"a total of 0 or {lack}" if roles.options.rows == "shares" else lack
        roles.decisions.append(
            Decision("Got no cluster", f"{counted(left_out, 'row')} with {causes}", "--use", changes="row")
        )
    return rows


def weighted_rows(roles: Roles, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """Those of these rows that count, and their weights. A weight of 0 leaves its row out."""
    if not (named := roles.named("weight")):
        if roles.weights:
            effect, evidence = "No weights were used", "all look like survey weights"
            roles.decisions.append(Decision(effect, evidence, "--row-weight", roles.weights, "result"))
        return rows, None
    name = named[0]
    weights = read_weights(roles.table, name, rows, is_guess=name not in roles.asked.roles)
    if np.count_nonzero(weights) < MIN_ROWS:
        raise InputError(f"Fewer than {MIN_ROWS} rows have a weight above 0 in '{name}'. Check that column.")
    next(column for column in roles.columns if column.name == name).treatment = "Weights the rows"
    roles.decisions += weight_decisions(name, weights, roles.options)
    return rows[weights > 0], weights[weights > 0]


def _preparation(
    variables: dict[str, Variable], options: Options, weights: np.ndarray | None, entities: np.ndarray | None
) -> Preparation:
    """Where one row stands for an entity, it has the mean weight of that entity's rows."""
    scale = "standard" if options.scale == "auto" and options.metric != "euclidean" else options.scale
    cases = None if entities is None else one_row_each(entities, variables.values())
    preparation = Preparation.fit(variables, options.metric, scale, cases)
    if weights is None:
        return preparation
    if entities is None or scale != "auto":
        return preparation.weighted(variables, weights, slice(None))
    means = np.bincount(entities, weights) / np.bincount(entities)
    return preparation.weighted(variables, means[entities], cases)


def _pattern(roles: Roles, variables: dict[str, Variable]) -> RowPattern | None:
    kind = roles.options.rows
    if kind == "levels":
        return None
    scales = {name: reading.scale for name, reading in roles.questions.readings.items()}
    pattern = RowPattern(kind, [NumberEncoder(name) for name in pattern_columns(kind, variables, scales)])
    for column in pattern.columns:
        _teach_reading(column, roles)
    what = "Shares of each row's total" if kind == "shares" else "Differences from each row's own mean"
    roles.decisions.append(Decision(f"{what} were clustered", "", "--rows", pattern.names, "value"))
    return pattern


def _teach_reading(encoder: CategoryEncoder | NumberEncoder, roles: Roles) -> None:
    """So that it reads new rows as these were read."""
    name = encoder.name
    if isinstance(encoder, CategoryEncoder):
        encoder.value_labels = other_names(encoder.levels, roles.table.about(name))
        encoder.as_typed = name in roles.asked.categorical
        if name in roles.questions.ticks:
            encoder.value_labels, encoder.blank = {roles.questions.ticks[name]: YES}, NO
        return
    encoder.unit = roles.table.about(name).unit
    if reading := roles.questions.readings.get(name):
        encoder.answers, encoder.has_rare_answers = reading.numbers, reading.is_private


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
