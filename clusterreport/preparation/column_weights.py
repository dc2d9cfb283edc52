"""From --column-weights to the weight of each encoder."""

from collections import Counter
from dataclasses import replace

from clusterreport.columns.roles import Column
from clusterreport.columns.types.base import Encoder
from clusterreport.decisions import Decision
from clusterreport.errors import InputError
from clusterreport.phrases import listed
from clusterreport.reading.table import Table
from clusterreport.values.names import by_column, matching


def with_weights(encoders: list[Encoder], weights: dict[str, float]) -> list[Encoder]:
    """Names that match nothing are passed over, since a part of the table may have fewer columns to use."""
    names = _names(encoders)
    asked = by_column(
        {key: each for key, each in weights.items() if matching([key], names, strict=False)}, names
    )
    weighted = []
    for encoder in encoders:
        given = {asked[name] for name in _names([encoder]) if name in asked}
        if len(given) > 1:
            raise InputError(
                f"{listed(encoder.columns)} are clustered as one column, and so have one weight. "
                "Name just one of them in --column-weights."
            )
        weighted.append(replace(encoder, weight=given.pop()) if given else encoder)
    return weighted


def check_clustered(weights: dict[str, float], encoders: list[Encoder], columns: list[Column]) -> None:
    """Refuse a weight that would change nothing."""
    names, reasons = _names(encoders), {column.name: column.reason for column in columns}
    for pattern in weights:
        if not matching([pattern], names, strict=False):
            name = matching([pattern], list(reasons))[0]
            raise InputError(
                f"'{name}' has a weight, but is not clustered ({reasons[name]}). Take it out of "
                "--column-weights, or cluster on it with --use, --numeric or --categorical."
            )


def column_weight_decisions(encoders: list[Encoder]) -> list[Decision]:
    effect = "Weighted by the analyst, where other columns count once"
    return [
        Decision(effect, f"× {each.weight:g}", "--column-weights", [each.name], "value")
        for each in encoders
        if each.weight != 1
    ]


def in_blocks(encoders: list[Encoder], table: Table) -> list[Encoder]:
    """A block's weight is shared among its aggregates, and each one's among its columns."""
    places = {
        each.name: (about.block, about.origin or each.name)
        for each in encoders
        if (about := table.about(each.name)).block
    }
    columns = Counter(places.values())
    aggregates = Counter(block for block, _ in columns)
    shares = {name: 1 / aggregates[place[0]] / columns[place] for name, place in places.items()}
    return [replace(each, weight=each.weight * shares.get(each.name, 1)) for each in encoders]


def _names(encoders: list[Encoder]) -> list[str]:
    """An encoder of several columns goes by its own name and by each of theirs."""
    return list(dict.fromkeys(name for each in encoders for name in (each.name, *each.columns)))
