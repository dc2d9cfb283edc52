"""What a reader should know about the data before trusting clusters of it."""

from collections.abc import Iterator, Mapping

import numpy as np

from clusterreport.columns import tails
from clusterreport.columns.encoders import NumberEncoder
from clusterreport.columns.screening import correlated_pairs
from clusterreport.phrases import counted, listed
from clusterreport.preparation.preparation import Preparation
from clusterreport.reading.table import Note
from clusterreport.values.variables import Variable

_NEARLY_IDENTICAL = 0.98


def cautions(
    variables: Mapping[str, Variable], preparation: Preparation, copies: np.ndarray | None
) -> Iterator[Note]:
    """Warnings about copied rows, near-identical columns and wild values."""
    if copies is not None:
        repeats = len(copies) - copies.max() - 1
        yield Note(
            f"{repeats:,} of the {len(copies):,} rows repeat another row in every column that is clustered, "
            "which is more than chance explains. All were kept, and count in the clusters' sizes."
        )
    yield from _twins(variables, preparation)
    yield from _wild_values(variables, preparation)


def _twins(variables: Mapping[str, Variable], preparation: Preparation) -> Iterator[Note]:
    single = [encoder for encoder in preparation.encoders if len(encoder.feature_names) == 1]
    columns = [encoder.encode(variables[encoder.name])[:, 0] for encoder in single]  # type: ignore[arg-type]
    if len(pairs := correlated_pairs(columns, _NEARLY_IDENTICAL)):
        shown = "; ".join(listed([single[place].name for place in pair]) for pair in pairs[:3])
        more = f"; and {counted(len(pairs) - 3, 'more pair')}" if len(pairs) > 3 else ""
        yield Note(
            f"Some columns are nearly identical (correlation of {_NEARLY_IDENTICAL} or more), so what they "
            f"measure counts more than once: {shown}{more}.",
            "--ignore",
        )


def _wild_values(variables: Mapping[str, Variable], preparation: Preparation) -> Iterator[Note]:
    encoders = [each for each in preparation.encoders if isinstance(each, NumberEncoder)]
    if preparation.scale == "auto":
        wild = {encoder.name: encoder.clipped for encoder in encoders}
        outcome = "For clustering, such values were pulled in to the edge of the ordinary ones."
    else:
        wild = {}
        for encoder in encoders:
            values = np.asarray(variables[encoder.name])
            low, high = tails.fences(np.sort(values[~np.isnan(values)]))
            wild[encoder.name] = int(np.count_nonzero((values < low) | (values > high)))
        outcome = "Such values were used as they are, and can dominate a clustering."
    if total := sum(wild.values()):
        lie = "lies" if total == 1 else "lie"
        names = listed([name for name, count in wild.items() if count])
        yield Note(f"{counted(total, 'value')} in {names} {lie} far from all others. {outcome}", "--scale")
