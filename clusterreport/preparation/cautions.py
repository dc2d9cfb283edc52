"""What a reader should know about the data before trusting clusters of it."""

from collections.abc import Iterator, Mapping

import numpy as np

from clusterreport.columns import tails
from clusterreport.columns.encoders import NumberEncoder
from clusterreport.columns.screening import correlated_pairs
from clusterreport.decisions import Decision
from clusterreport.phrases import counted
from clusterreport.preparation.preparation import Preparation
from clusterreport.values.variables import Variable, is_missing

_NEARLY_IDENTICAL = 0.98
_MANY_FILLED = 0.1


def cautions(
    variables: Mapping[str, Variable], preparation: Preparation, copies: np.ndarray | None
) -> Iterator[Decision]:
    """Copied rows, filled gaps, near-identical columns and wild values."""
    if copies is not None:
        repeats = len(copies) - copies.max() - 1
        yield Decision(
            f"{repeats:,} of the {len(copies):,} rows repeat another row in every column that is clustered, "
            "which is more than chance explains. All were kept, and count in the clusters' sizes",
            changes="result",
        )
    yield from _filled(variables)
    yield from _twins(variables, preparation)
    yield from _wild_values(variables, preparation)


def _filled(variables: Mapping[str, Variable]) -> Iterator[Decision]:
    shares = {name: is_missing(variable).mean() for name, variable in variables.items()}
    for name in sorted(shares, key=lambda name: -shares[name]):
        if shares[name] >= _MANY_FILLED:
            yield Decision("Many values are missing", f"{shares[name]:.0%}", "--ignore", [name], "value")


def _twins(variables: Mapping[str, Variable], preparation: Preparation) -> Iterator[Decision]:
    single = [encoder for encoder in preparation.encoders if len(encoder.feature_names) == 1]
    columns = [encoder.encode(variables[encoder.name])[:, 0] for encoder in single]  # type: ignore[arg-type]
    for first, second in correlated_pairs(columns, _NEARLY_IDENTICAL):
        effect = f"Nearly identical (correlation of {_NEARLY_IDENTICAL} or more), so counted more than once"
        yield Decision(effect, f"like '{single[first].name}'", "--ignore", [single[second].name], "result")


def _wild_values(variables: Mapping[str, Variable], preparation: Preparation) -> Iterator[Decision]:
    encoders = [each for each in preparation.encoders if isinstance(each, NumberEncoder)]
    if preparation.scale == "auto":
        wild = {encoder.name: encoder.clipped for encoder in encoders}
        outcome = "Far values were pulled in to the edge of the others"
    else:
        wild = {}
        for encoder in encoders:
            values = np.asarray(variables[encoder.name])
            low, high = tails.fences(np.sort(values[~np.isnan(values)]))
            wild[encoder.name] = int(np.count_nonzero((values < low) | (values > high)))
        outcome = "Far values were used as they are, and can dominate a clustering"
    for name, count in wild.items():
        if count:
            yield Decision(outcome, counted(count, "value"), "--scale", [name], "value")
