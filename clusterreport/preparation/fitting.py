"""From the columns' roles to the rows that are clustered, and the preparation that is fitted to them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from clusterreport.catalog.metrics import METRICS
from clusterreport.columns.repeats import find_copies, one_row_each
from clusterreport.columns.review import review
from clusterreport.columns.roles import FEATURE_ROLES, Roles
from clusterreport.columns.row_weights import read_weights, weight_decisions
from clusterreport.columns.screening import sparse_columns
from clusterreport.columns.split_ballots import USUAL_SHARE, are_linked, least_share
from clusterreport.columns.stray_cells import refuse_doubts
from clusterreport.columns.types.base import Encoder, FitSettings, encoder_class
from clusterreport.columns.types.recognition import Recognised, give_roles
from clusterreport.decisions import Decision
from clusterreport.disclosure.control import Disclosure
from clusterreport.errors import InputError
from clusterreport.options import Options
from clusterreport.phrases import counted, listed
from clusterreport.preparation.cautions import cautions
from clusterreport.preparation.column_weights import column_weight_decisions, in_blocks, with_weights
from clusterreport.preparation.matrix import dissimilarities
from clusterreport.preparation.preparation import Preparation
from clusterreport.preparation.row_patterns import RowPattern, pattern_columns
from clusterreport.reading.survey_tools import previews_and_spam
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


def fit_columns(roles: Roles, recognised: Recognised) -> FittedColumns:
    """This also completes the roles: each column's treatment, and the decisions."""
    refuse_doubts(roles.table, roles.asked)
    repeated = review(roles, recognised.clustered)
    give_roles(roles, recognised)
    encoders = with_weights(_encoders(roles, recognised.clustered), roles.options.column_weights)
    roles.decisions += column_weight_decisions(encoders)
    encoders = in_blocks(encoders, roles.table)
    variables = {each.name: roles.variables[each.name] for each in encoders}
    amounts = {each.name: each for each in encoders if each.is_amount}
    if pattern := _pattern(roles, amounts):
        variables = pattern.apply(variables)
    counts = [each.n_values for each in encoders]
    share = least_share(list(variables.values()), counts)
    rows, weights = weighted_rows(roles, _real_responses(roles, _full_rows(roles, variables, counts, share)))
    variables = {name: take(values, rows) for name, values in variables.items()}
    copies = find_copies([take(roles.variables[name], rows) for name in sorted(variables)])
    entities = np.unique(repeated.codes[rows], return_inverse=True)[1] if repeated else copies

    settings = fit_settings(encoders, variables, roles.options, weights, entities, share)
    preparation = replace(Preparation.fit(encoders, variables, settings), pattern=pattern, least_share=share)
    columns = {column.name: column for column in roles.columns}
    for encoder in preparation.encoders:
        missing = int(is_missing(variables[encoder.name]).sum())
        for name in encoder.columns:
            columns[name].treatment = encoder.describe(settings, missing)
    if pattern:
        for name in pattern.names:
            columns[name].treatment = f"{pattern.treatment}; {columns[name].treatment.lower()}"
    if METRICS[preparation.metric].needs_regions:
        preparation.region_distances = _region_distances(preparation.feature_columns, roles.options)
    preparation.check_size(len(rows))
    roles.decisions += cautions(variables, preparation, None if repeated else copies)
    return FittedColumns(rows, variables, preparation, entities, weights)


def _encoders(roles: Roles, recognised: list[Encoder]) -> list[Encoder]:
    """Unfitted, in the table's order."""
    owners = {name: each for each in recognised for name in each.columns}
    encoders: dict[str, Encoder] = {}
    for column in roles.columns:
        if owner := owners.get(column.name):
            encoders[owner.name] = owner
        elif column.role in FEATURE_ROLES:
            encoders[column.name] = encoder_class(column.role).from_roles(column.name, roles)
    for name, codes in roles.codes.for_new_rows(list(encoders)).items():
        encoders[name].missing_codes = codes
    if not encoders:
        reasons = "; ".join(f"'{each.name}': {each.reason.lower()}" for each in roles.columns[:6])
        raise InputError(
            f"No column is left to cluster on ({reasons}). Name columns with --numeric, --categorical or "
            "--text; if the file was split wrongly, give --delimiter or --header."
        )
    return list(encoders.values())


def _full_rows(roles: Roles, variables: dict[str, Variable], counts: list[int], share: float) -> np.ndarray:
    rows, lack = usable_rows(list(variables.values()), counts, share), "over half of the values missing"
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


def _real_responses(roles: Roles, rows: np.ndarray) -> np.ndarray:
    """Without the previews, tests and spam of a survey, unless it has little else."""
    status, is_marked = previews_and_spam(roles.table.frame)
    if status in roles.asked.with_role("describe") or not 0 < is_marked[rows].sum() <= len(rows) - MIN_ROWS:
        return rows
    evidence = f"{counted(int(is_marked.sum()), 'row')} that '{status}' marks as a preview, a test or spam"
    roles.decisions.append(Decision("Got no cluster", evidence, "--describe", changes="row"))
    return rows[~is_marked[rows]]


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


def fit_settings(
    encoders: list[Encoder],
    variables: dict[str, Variable],
    options: Options,
    weights: np.ndarray | None,
    entities: np.ndarray | None,
    share: float,
) -> FitSettings:
    """Where one row stands for an entity, it has the mean weight of that entity's rows."""
    scale = "standard" if options.scale == "auto" and options.metric != "euclidean" else options.scale
    cases = None
    if entities is not None and scale == "auto":
        cases = one_row_each(entities, variables.values())
        if weights is not None:
            weights = (np.bincount(entities, weights) / np.bincount(entities))[entities]
    amounts = {each.name: np.asarray(variables[each.name]) for each in encoders if each.is_amount}
    is_sparse, disclosure = bool(sparse_columns(amounts, len(variables))), Disclosure(options.min_count)
    return FitSettings(options.metric, scale, disclosure, cases, weights, is_sparse, share != USUAL_SHARE)


def _pattern(roles: Roles, amounts: dict[str, Encoder]) -> RowPattern | None:
    kind = roles.options.rows
    if kind == "levels":
        return None
    scales = {name: reading.scale for name, reading in roles.questions.readings.items()}
    names = pattern_columns(kind, {name: np.asarray(roles.variables[name]) for name in amounts}, scales)
    pattern = RowPattern(kind, [amounts[name] for name in names])
    what = "Shares of each row's total" if kind == "shares" else "Differences from each row's own mean"
    roles.decisions.append(Decision(f"{what} were clustered", "", "--rows", pattern.names, "value"))
    return pattern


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
