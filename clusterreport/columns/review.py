"""A second look at the roles, for what shows only in several columns together."""

import numpy as np

from clusterreport.columns.repeats import Entities, find_entities
from clusterreport.columns.roles import FEATURE_ROLES, TREATMENTS, Column, Roles
from clusterreport.columns.screening import rare_columns_with_groups, restatements
from clusterreport.columns.split_ballots import is_split_ballot
from clusterreport.phrases import listed
from clusterreport.reading.table import Note


def review(roles: Roles) -> Entities | None:
    """Correct the roles and add to their warnings. Return the entities that the rows repeat, if any."""
    _keep_split_ballot(roles)
    entities = _find_entities(roles)
    _keep_rare_groups(roles)
    _count_measurements_once(roles)
    _report(roles)
    return entities


def _keep_split_ballot(roles: Roles) -> None:
    gappy = {name: each.numbers if each.is_number else each.categories for name, each in roles.gappy.items()}
    if gappy and is_split_ballot(
        gappy | {name: roles.variables[name] for name in roles.named(*FEATURE_ROLES)}
    ):
        for name in gappy:
            roles.restore(name)


def _find_entities(roles: Roles) -> Entities | None:
    """Neither what names an entity nor when it was measured is a measurement of it."""
    measured = {name: roles.variables[name] for name in roles.named(*FEATURE_ROLES)}
    given = next(iter(roles.asked.with_role("id")), None)
    if not (entities := find_entities(roles.keys, roles.times, measured, given)):
        return None
    for column in roles.columns:
        is_asked = column.name in roles.asked.insisted or column.name in roles.asked.roles
        if column.role not in (*FEATURE_ROLES, "describe") or is_asked:
            continue
        if column.name == entities.key:
            _leave_out(column, "Names what was measured several times", describes=False)
        elif column.name in entities.times:
            _leave_out(column, f"Says when each '{entities.key}' was measured", describes=True)
    text = (
        f"Rows repeat: the {len(entities.codes):,} rows describe {entities.codes.max() + 1:,} different "
        f"values of '{entities.key}'. Each counts once in judging whether there are groups, while the "
        "clusters and their sizes are of rows."
    )
    roles.warnings.append(Note(text))
    return entities


def _leave_out(column: Column, reason: str, *, describes: bool) -> None:
    column.flag = "--numeric" if column.role == "numeric" else "--categorical"
    column.role, column.reason, column.describes = "ignored", reason, describes
    column.treatment = TREATMENTS["ignored"] if describes else "Not used"


def _keep_rare_groups(roles: Roles) -> None:
    rare = {column.name: column for column in roles.thin if column.describes}
    for name in rare_columns_with_groups({name: roles.variables[name] for name in rare}):
        role = "numeric" if isinstance(roles.variables[name], np.ndarray) else "categorical"
        rare[name].role = "ordinal" if name in roles.questions.readings else role
        rare[name].reason, rare[name].flag = "Mostly one value, but the other rows form a group", "--ignore"


def _count_measurements_once(roles: Roles) -> None:
    if roles.options.scale != "auto" or roles.options.metric != "euclidean":
        return
    numeric = {column.name: column for column in roles.columns if column.role == "numeric"}
    for name, original in restatements({name: np.asarray(roles.variables[name]) for name in numeric}).items():
        if name not in roles.asked.insisted:
            _leave_out(numeric[name], f"The same as '{original}', but for its unit", describes=True)
            roles.thin.append(numeric[name])


def _report(roles: Roles) -> None:
    """Say which codes were read as missing, and name each measurement that was left out."""
    used = roles.named(*FEATURE_ROLES, "truth", "target", "describe")
    roles.warnings += roles.codes.report(used, guessed=True)
    roles.notes += roles.codes.report(used, guessed=False) + roles.codes.report_refusals(used)
    if left_out := [column for column in roles.thin if column.role == "ignored"]:
        shown = [f"'{each.name}' ({each.reason[0].lower()}{each.reason[1:]})" for each in left_out[:5]]
        if others := [column.name for column in left_out[5:]]:
            shown.append(f"for such reasons also {listed(others, 15)}")
        remedy = "To keep one, name it in --numeric or --categorical."
        roles.warnings.append(Note(f"Left out of the clustering: {'; '.join(shown)}. {remedy}", "--numeric"))
