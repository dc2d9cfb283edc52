"""Split first, choose a flow by cross-validation, and only then look at the holdout rows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from clusterreport.catalog.limits import USUAL_KS
from clusterreport.catalog.methods import METHODS
from clusterreport.catalog.metrics import METRICS
from clusterreport.columns.missing_codes import declared_codes
from clusterreport.columns.requests import Requests
from clusterreport.columns.roles import Roles
from clusterreport.columns.row_weights import weight_columns
from clusterreport.columns.types.base import FitSettings
from clusterreport.columns.types.categorical import CategoryEncoder
from clusterreport.columns.types.numeric import NumberEncoder
from clusterreport.errors import InputError
from clusterreport.geometry.threads import thread_map
from clusterreport.methods.pool import Candidate
from clusterreport.options import Options
from clusterreport.phrases import counted
from clusterreport.predict.flows import FEWEST_ROWS_FOR_A_MODEL, GLOBAL, Flow, Training
from clusterreport.predict.holdout import judge
from clusterreport.predict.outcomes import CategoryTarget, NumericTarget, TargetKind
from clusterreport.predict.result import Prediction
from clusterreport.predict.splits import FOLDS, cases_of, folds_of, split, standard_error
from clusterreport.preparation.dataset import Dataset
from clusterreport.preparation.preparation import Preparation
from clusterreport.reading.table import Table
from clusterreport.user_labels.side_file import join_labels
from clusterreport.values.labeling import Labeling
from clusterreport.values.names import matching

MOST_TRAINING_ROWS = 4000
MOST_HOLDOUT_ROWS = 10_000
_FEWEST_TRAINING_ROWS = 30
_FEWEST_HOLDOUT_ROWS = 8
_MOST_CLASSES = 50
_METHODS = [key for key, method in METHODS.items() if method.in_flows]
_MOST_KS = 4


def predict(
    table: Table, options: Options, like: Candidate | None = None, data: Dataset | None = None
) -> Prediction:
    """Compare flows that predict `options.target`, and report the chosen one on untouched rows.

    With `like`, one more flow refits that candidate's method. `data` tells which rows repeat a case.
    """
    target = matching([str(options.target)], table.frame.columns)[0]
    if METRICS[options.metric].is_given:
        return Prediction(target, "A dissimilarity matrix has no columns to predict from.")
    cases = np.arange(len(table.frame)) if data is None else cases_of(data)
    try:
        return _study(table, target, options, like, cases)
    except InputError as error:
        return Prediction(target, str(error))


def _study(
    table: Table, target: str, options: Options, like: Candidate | None, cases: np.ndarray
) -> Prediction:
    table, joined = join_labels(table, options)
    truths = matching(options.truth, table.frame.columns)
    labels = options.labels + [name for name in joined if name not in truths]
    # Weights are told from all rows, so that no fold takes one for a predictor.
    weights = weight_columns(table, Requests(table.frame.columns, options, joined))
    changes = {"labels": labels, "labels_file": None, "row_weight": None, "ignore": options.ignore + weights}
    flow_options = options.model_copy(update={"metric": "euclidean", **changes}).without_known()

    train, holdout = split(cases, options.seed)
    declared = declared_codes(options, table.frame.columns).get(target)
    targets = replace(table, frame=table.frame[[target]]).take(train)
    outcome, reader = _outcome(targets, target, options, declared)
    (train, y), (holdout, y_holdout) = (_known(table, rows, reader) for rows in (train, holdout))
    n_known = len(train) + len(holdout)
    if len(train) < _FEWEST_TRAINING_ROWS or len(holdout) < _FEWEST_HOLDOUT_ROWS:
        raise InputError(
            f"'{target}' is known for only {counted(n_known, 'row')}. Training and testing need about 40."
        )
    train, y = train[:MOST_TRAINING_ROWS], y[:MOST_TRAINING_ROWS]
    holdout, y_holdout = holdout[:MOST_HOLDOUT_ROWS], y_holdout[:MOST_HOLDOUT_ROWS]
    if y.min() == y.max():
        raise InputError(f"'{target}' has the same value in every training row.")

    training_table = table.take(train)
    rival = like if like is not None and like.kind == "fitted" and like.fitter is not None else None
    losses, tested = _cross_validate(training_table, y, cases[train], outcome, flow_options, rival)
    chosen = _choose(losses, tested)
    training = Training(training_table, y, outcome, flow_options)
    if rival is not None and chosen.like:
        training.add_like(rival)
    elif chosen != GLOBAL:
        training.add_flows(chosen.method, [chosen.k])
    chosen = chosen if chosen in training.flows else GLOBAL
    tested_rows, kept = training.read(table.frame.iloc[holdout])
    y_holdout = y_holdout[kept]

    notes = _notes(options, len(table.frame) - n_known, len(train) + len(holdout) < n_known)
    if thin := len(train) + len(holdout) - len(training.y) - len(y_holdout):
        notes.append(f"Left out for missing over half of the values: {counted(thin, 'row')}.")
    if weights:
        notes.append("The flows count every row once, whatever its survey weight.")
    if cases.max() + 1 < len(cases):
        notes.append("Rows that repeat one case were held out, cross-validated and resampled together.")
    if like is not None:
        notes.append(_note_on(like, Flow.of(like) in losses))
    if len(losses) == 1:
        notes.append(
            f"Too few rows to give clusters models of their own ({FEWEST_ROWS_FOR_A_MODEL} rows each)."
        )
    elif chosen == GLOBAL and min(losses, key=lambda flow: losses[flow].mean()) != GLOBAL:
        notes.append(
            "No flow with clusters beat the single model by two standard errors and 1%, so that was kept."
        )
    prediction = Prediction(
        target,
        metric=outcome.metric,
        model=outcome.model,
        n_train=len(training.y),
        n_holdout=len(y_holdout),
        folds=FOLDS,
        flows=_flow_table(losses, tested, outcome),
        chosen=chosen.title,
        uses_clusters=chosen != GLOBAL,
        notes=notes,
    )
    return judge(prediction, training, chosen, tested_rows, y_holdout, cases[holdout[kept]], options.seed)


def _outcome(
    training: Table, target: str, options: Options, declared: list[str] | None
) -> tuple[TargetKind, Preparation]:
    """The kind of target, as the training rows show it, and what reads it as numbers or class codes."""
    forced = {
        kind: matching(getattr(options, kind), [target], strict=False) for kind in ("numeric", "categorical")
    }
    alone = Options.parse({"target": target, "missing": declared} | forced)
    roles = Roles(training, alone, Requests([target], alone))
    values, missing = roles.variables[target], roles.codes.for_new_rows([target]).get(target, [])
    if not isinstance(values, Labeling):
        return NumericTarget(), Preparation("gower", "none", [NumberEncoder(target, missing_codes=missing)])
    if len(values.names) > _MOST_CLASSES:
        raise InputError(
            f"'{target}' has {len(values.names):,} classes, and at most {_MOST_CLASSES} can be predicted. "
            "Group them, or name it in --numeric if it is a number."
        )
    value_labels = training.value_labels.get(target, {})
    reader = CategoryEncoder(target, value_labels=value_labels, missing_codes=missing)
    reader = reader.fit(values, FitSettings("gower", "none"))
    return CategoryTarget(reader.levels), Preparation("gower", "none", [reader])


def _known(table: Table, rows: np.ndarray, reader: Preparation) -> tuple[np.ndarray, np.ndarray]:
    """Those of these rows that have a target, and their targets."""
    y, known = reader.transform(table.frame[reader.feature_columns].iloc[rows])
    return rows[known], y[:, 0]


def _cross_validate(
    table: Table,
    y: np.ndarray,
    cases: np.ndarray,
    outcome: TargetKind,
    options: Options,
    rival: Candidate | None,
) -> tuple[dict[Flow, np.ndarray], np.ndarray]:
    """Each training row's loss under each flow that every fold could fit without it, and the row's case."""
    fold_of = folds_of(cases)
    ks = [k for k in options.k or USUAL_KS if k <= len(y) / FEWEST_ROWS_FOR_A_MODEL][:_MOST_KS]

    def run(fold: int) -> tuple[dict[Flow, np.ndarray], np.ndarray]:
        held = fold_of == fold
        training = Training(table.take(np.flatnonzero(~held)), y[~held], outcome, options)
        for method in _METHODS:
            training.add_flows(method, ks)
        if rival is not None and rival.k <= len(y) / FEWEST_ROWS_FOR_A_MODEL:
            training.add_like(rival)
        tested_rows, kept = training.read(table.frame[held])
        rows = np.flatnonzero(held)[kept]
        losses = {
            flow: outcome.losses(training.predict(flow, tested_rows)[0], y[rows]) for flow in training.flows
        }
        return losses, cases[rows]

    folds, tested = zip(*thread_map(run, range(FOLDS)), strict=True)
    everywhere = [flow for flow in folds[0] if all(flow in fold for fold in folds)]
    losses = {flow: np.concatenate([fold[flow] for fold in folds]) for flow in everywhere}
    return losses, np.concatenate(tested)


def _choose(losses: dict[Flow, np.ndarray], cases: np.ndarray) -> Flow:
    """The best of many flows wins a little by luck, so it must beat the global model clearly."""
    best = min(losses, key=lambda flow: losses[flow].mean())
    gains = losses[GLOBAL] - losses[best]
    least = max(2 * standard_error(gains, cases), 0.01 * losses[GLOBAL].mean())
    return best if gains.mean() > least else GLOBAL


def _flow_table(losses: dict[Flow, np.ndarray], cases: np.ndarray, outcome: TargetKind) -> pd.DataFrame:
    rows = {}
    for flow, values in losses.items():
        loss, raised = outcome.loss(values.mean() + np.array([0, standard_error(values, cases)]))
        rows[flow.title] = (flow.method, flow.k, loss, raised - loss)
    flows = pd.DataFrame.from_dict(rows, orient="index", columns=["method", "k", "loss", "se"])
    return flows.sort_values("loss", kind="stable")


def _note_on(like: Candidate, was_tested: bool) -> str:
    if was_tested:
        return (
            f"The approach of this report ({like.title}) was refitted in every fold. Its method and number "
            "of clusters were picked on all rows, but without the target."
        )
    cause = "has no method to refit" if like.fitter is None else "could not be refitted in every fold"
    cause = "was made from the target" if like.kind == "supervised" else cause
    cause = "was shaped by the analyst, who saw all rows" if like.kind == "derived" else cause
    return f"The clustering of this report ({like.title}) {cause}, so it did not compete."


def _notes(options: Options, without_target: int, is_sampled: bool) -> list[str]:
    notes = []
    if is_sampled:
        notes.append(
            f"The table is large, so a seeded sample was used: at most {MOST_TRAINING_ROWS:,} training rows "
            f"and {MOST_HOLDOUT_ROWS:,} holdout rows."
        )
    if without_target:
        notes.append(f"Left out for having no target: {counted(without_target, 'row')}.")
    if options.metric != "euclidean":
        notes.append(f"The flows cluster by Euclidean distance, not by --metric {options.metric}.")
    return notes
