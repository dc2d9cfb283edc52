"""The columns that a type recognises as its own, before the others are taken for numbers or categories."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import pandas as pd

from clusterreport.catalog.column_types import COLUMN_TYPES
from clusterreport.catalog.metrics import METRICS
from clusterreport.columns.facts import ColumnFacts
from clusterreport.columns.requests import Requests
from clusterreport.columns.roles import FEATURE_ROLES, TREATMENTS, Roles
from clusterreport.columns.types.base import Encoder, encoder_class
from clusterreport.columns.types.text import TextEncoder, holds_texts
from clusterreport.decisions import Decision
from clusterreport.options import Options
from clusterreport.reading.table import Table
from clusterreport.values.variables import is_number


class Recognised(NamedTuple):
    clustered: list[Encoder]
    describing: list[Encoder]


def recognise(table: Table, options: Options, asked: Requests) -> Recognised:
    """Their columns get a role in `asked`, so that nothing else is guessed about them."""
    typed = asked.typed
    untyped = [name for name in table.frame if name not in typed]

    @lru_cache(2)  # taking thousands of columns is slow
    def with_columns(*names: str) -> pd.DataFrame:
        return table.frame if len(names) == table.frame.shape[1] else table.frame[list(names)]

    def among(kind: type[Encoder], names: list[str]) -> Iterator[Encoder]:
        for encoder, evidence in kind.recognise(with_columns(*names), options) if names else ():
            for name in encoder.columns:
                asked.roles[name], asked.reasons[name] = ("ignored", kind.flag), evidence
            yield encoder

    found = Recognised([], [])
    for kind in map(encoder_class, COLUMN_TYPES):
        if not (METRICS[options.metric].of_sets and kind.is_numeric):
            free = [name for name in untyped if asked.uses(name) and name not in asked.roles]
            found.clustered.extend(among(kind, free))
        if kind.can_describe:
            found.describing.extend(among(kind, [name for name in untyped if asked.only_describes(name)]))
    return found


def recognise_unasked_texts(roles: Roles, recognised: Recognised) -> bool:
    """Texts are clustered if nothing else can be, and they describe the clusters of embeddings.

    Returns whether there were any, in which case the roles must be given again.
    """
    asked, typed, frame = roles.asked, roles.asked.typed, roles.table.frame
    features = {*roles.named(*FEATURE_ROLES), *roles.gappy}
    has_vectors = any(each.tag == "vector" and each.is_embedding for each in recognised.clustered)
    could_be_all = not recognised.clustered and features <= asked.insisted - typed
    if not (has_vectors or could_be_all) or METRICS[roles.options.metric].of_sets:
        return False
    is_open = asked.uses if could_be_all else lambda name: asked.uses(name) or asked.describes(name)
    free = [name for name in frame if is_open(name) and name not in {*asked.roles, *typed}]
    texts = [name for name in free if holds_texts(frame[name])]
    if could_be_all and not features <= set(texts):
        return False
    for name in texts:
        encoders = recognised.clustered if could_be_all else recognised.describing
        encoders.append(TextEncoder.of(name, roles.options))
        reason = "No other column can be clustered" if could_be_all else "Its words name the clusters"
        asked.roles[name], asked.reasons[name] = ("ignored", TextEncoder.flag), reason
    return bool(texts)


def read_recognised(roles: Roles, encoders: list[Encoder]) -> list[Encoder]:
    """Put their values into `roles`, and return them with the codes that were found to mean no value."""
    frame = roles.table.frame
    for each in encoders:
        for name in each.columns:
            guess = each.is_numeric and is_number(frame[name])
            if guess or roles.options.missing:
                roles.codes.emptied(ColumnFacts(name, frame[name], as_typed=False), guess=guess)
    codes = roles.codes.for_new_rows([name for each in encoders for name in each.columns])
    encoders = [each.with_missing_codes(codes) for each in encoders]
    for each in encoders:
        roles.variables[each.name] = each.read([frame[name] for name in each.columns])
    return encoders


def give_roles(roles: Roles, recognised: Recognised) -> None:
    """Record what each of their columns is, and why."""
    columns = {column.name: column for column in roles.columns}
    for encoders in recognised:
        for each in encoders:
            effect = f"Read as a {COLUMN_TYPES[each.tag].name.lower()}"
            evidence = columns[each.columns[0]].reason
            evidence = evidence[0].lower() + evidence[1:]
            names = each.columns if each.n_values == 1 else [f"{each.columns[0]} … {each.columns[-1]}"]
            roles.decisions.append(Decision(effect, evidence, each.flag, names, "value"))
            for name in each.columns:
                columns[name].role = each.role if encoders is recognised.clustered else "describe"
                columns[name].treatment = TREATMENTS["describe"]
