"""What a reader should know about the data before trusting clusters of it."""

from collections.abc import Iterator, Mapping

import numpy as np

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
    yield from _filled(variables, preparation.metric)
    yield from _near_copies(variables, preparation)
    yield from _wild_values(variables, preparation)


def _filled(variables: Mapping[str, Variable], metric: str) -> Iterator[Decision]:
    effect = "Many gaps were skipped" if metric == "gower" else "Many gaps were filled in"
    shares = {
        name: (np.isnan(each) if isinstance(each, np.ndarray) else is_missing(each)).mean()
        for name, each in variables.items()
    }
    for name in sorted(shares, key=lambda name: -shares[name]):
        if shares[name] >= _MANY_FILLED:
            yield Decision(effect, f"{shares[name]:.0%}", "--ignore", [name], "value")


def _near_copies(variables: Mapping[str, Variable], preparation: Preparation) -> Iterator[Decision]:
    single = [encoder for encoder in preparation.encoders if len(encoder.feature_names) == 1]
    columns = [encoder.encode(variables[encoder.name])[:, 0] for encoder in single]
    for first, second in correlated_pairs(columns, _NEARLY_IDENTICAL):
        effect = f"Nearly identical (correlation of {_NEARLY_IDENTICAL} or more), so counted more than once"
        yield Decision(effect, f"like '{single[first].name}'", "--ignore", [single[second].name], "result")


def _wild_values(variables: Mapping[str, Variable], preparation: Preparation) -> Iterator[Decision]:
    outcome = "Far values were used as they are, and can dominate a clustering"
    if preparation.scale == "auto":
        outcome = "Far values were pulled in to the edge of the others"
    for each in preparation.encoders:
        if count := each.count_wild(variables[each.name], preparation.scale):
            yield Decision(outcome, counted(count, "value"), "--scale", [each.name], "value")
