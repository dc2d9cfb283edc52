"""Each row's mix, or its pattern around its own mean, in place of its level."""

from dataclasses import dataclass

from clusterreport.data.encoders import NumberEncoder


@dataclass
class RowPattern:
    """Applied before the encoders, over the values that a row has in `columns`.

    "shares" divides each by their sum; where that is 0, all are missing. "centred" subtracts their mean.
    """

    kind: str
    columns: list[NumberEncoder]  # unfitted: they only say how cells are read
