"""A second look at the roles, for what shows only in several columns together."""

from collections.abc import Iterator

import numpy as np

from clusterreport.columns.missing_codes import refusals_in
from clusterreport.columns.numeric_or_categorical import CODES
from clusterreport.columns.repeats import Entities, find_entities
from clusterreport.columns.roles import FEATURE_ROLES, TREATMENTS, Column, Roles
from clusterreport.columns.screening import rare_columns_with_groups, restatements
from clusterreport.columns.split_ballots import is_split_ballot
from clusterreport.columns.types.base import Encoder
from clusterreport.decisions import Decision
from clusterreport.values.names import suggests

_EFFECTS = {
    "ignored": "Left out",
    "id": "Taken as the ID",
    "truth": "Held out as known classes",
    "weight": "Taken as the rows' weights",
    "ordinal": "Read as points on a scale",
}
_TO_ROLL_UP = ". They can be rolled up to one case each"


def review(roles: Roles, recognised: list[Encoder]) -> Entities | None:
    """Correct the roles and record the decisions. Return the entities that the rows repeat, if any."""
    _keep_gappy(roles, recognised)
    rare = {column.name: column for column in roles.columns if column.role == "ignored" and column.describes}
    entities = _find_entities(roles, recognised)
    _keep_rare_groups(roles, rare)
    _count_measurements_once(roles)
    roles.decisions += (each for column in roles.columns for each in _guesses(roles, column))
    used = roles.named(*FEATURE_ROLES, "truth", "target", "describe")
    roles.decisions += roles.codes.decisions([*used, *(name for each in recognised for name in each.columns)])
    return entities


def _keep_gappy(roles: Roles, recognised: list[Encoder]) -> None:
    """In a split ballot, or where nothing else is left."""
    gappy = {name: each.numbers if each.is_number else each.categories for name, each in roles.gappy.items()}
    names = [*roles.named(*FEATURE_ROLES), *(each.name for each in recognised)]
    others = {name: roles.variables[name] for name in names}
    if gappy and (not others or is_split_ballot(gappy | others)):
        for name in gappy:
            roles.restore(name)


def _find_entities(roles: Roles, recognised: list[Encoder]) -> Entities | None:
    """Neither what names an entity nor when it was measured is a measurement of it."""
    measured = {name: roles.variables[name] for name in roles.named(*FEATURE_ROLES)}
    for each in recognised if roles.keys else []:
        measured |= each.plain_columns(roles.variables[each.name])
    given = next(iter(roles.asked.with_role("id")), None)
    if not (entities := find_entities(roles.keys, roles.times, measured, given)):
        roles.decisions += _repeated_customers(roles)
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
        "clusters and their sizes are of rows"
    )
    roles.decisions.append(Decision(text + _TO_ROLL_UP, flag="--per", changes="result"))
    return entities


def _repeated_customers(roles: Roles) -> Iterator[Decision]:
    """Their rows need not be alike for the reader to expect one cluster for each."""
    for name, cells in roles.keys.items():
        if "customer" in suggests(name) and roles.options.per is None:
            text = f"The {len(cells):,} rows have {cells.nunique():,} different values of '{name}', "
            text += "and one value's rows can be in several clusters"
            yield Decision(text + _TO_ROLL_UP, flag="--per", changes="result")


def _leave_out(column: Column, reason: str, *, describes: bool) -> None:
    column.flag = "--numeric" if column.role == "numeric" else "--categorical"
    column.role, column.reason, column.describes = "ignored", reason, describes
    column.treatment = TREATMENTS["ignored"] if describes else "Not used"


def _keep_rare_groups(roles: Roles, rare: dict[str, Column]) -> None:
    """`rare` were left out for being nearly all one value."""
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
            _leave_out(numeric[name], f"The same as '{original}' on another scale", describes=True)


def _guesses(roles: Roles, column: Column) -> Iterator[Decision]:
    name, role, asked = column.name, column.role, roles.asked
    if name in roles.questions.off_scale:
        yield refusals_in(name)
    if name in roles.questions.ticks and role != "ignored":
        yield Decision("Blanks were read as no", "tick boxes", "--ignore", [name], "value")
    is_unused = role in ("ignored", "describe") and not asked.uses(name)
    if name in asked.roles or name in asked.insisted or is_unused:
        return
    evidence = column.reason[0].lower() + column.reason[1:]
    if role in _EFFECTS:
        yield Decision(_EFFECTS[role], evidence, column.flag, [name], "column")
    elif column.reason == CODES:
        yield Decision("Taken as categories", evidence, column.flag, [name], "column")
    elif role == "numeric" and _is_named_otherwise(name, np.asarray(roles.variables[name])):
        effect = "Clustered as numbers, though named like codes, dates or weights"
        yield Decision(effect, "", "--categorical, --ignore", [name], "result")


def _is_named_otherwise(name: str, values: np.ndarray) -> bool:
    could_be_codes = suggests(name) & {"id", "code", "class", "date"} and not (values % 1 > 0).any()
    return bool(could_be_codes or "survey weight" in suggests(name))
