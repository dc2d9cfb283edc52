"""Each row's mix, or its pattern around its own mean, in place of its level."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from clusterreport.columns.answer_scales import WIDEST_RATING, AnswerScale
from clusterreport.columns.types.base import Encoder
from clusterreport.errors import InputError
from clusterreport.phrases import listed
from clusterreport.values.variables import Variable

_DECIMALS = 12  # so that equal patterns are equal numbers, in whichever order they were added up


@dataclass
class RowPattern:
    """Applied before the encoders, over the values that a row has in `columns`.

    "shares" divides each by their sum; where that is 0, all are missing. "centred" subtracts their mean.
    """

    kind: str
    columns: list[Encoder]  # unfitted: they only say how cells are read

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def treatment(self) -> str:
        return "As a share of the row's total" if self.kind == "shares" else "Less the row's own mean"

    def apply(self, variables: Mapping[str, Variable]) -> dict[str, Variable]:
        numbers = {name: np.asarray(variables[name]) for name in sorted(self.names)}
        total = sum(np.nan_to_num(values) for values in numbers.values())
        if self.kind == "centred":
            mean = total / np.maximum(1, sum((values == values).astype(int) for values in numbers.values()))
            return {**variables, **{name: values - mean for name, values in numbers.items()}}
        if negative := [name for name, values in numbers.items() if (values < 0).any()]:
            raise InputError(
                f"--rows shares needs amounts of 0 or more, but some are negative in {listed(negative)}. "
                "Correct them, or cluster on other columns."
            )
        total = np.where(np.equal(total, 0), np.nan, total)
        return {**variables, **{name: (values / total).round(_DECIMALS) for name, values in numbers.items()}}


def pattern_columns(
    kind: str, numbers: Mapping[str, np.ndarray], scales: Mapping[str, AnswerScale]
) -> list[str]:
    """Shares are of amounts, and ratings are centred. A table with too few such gives all its numbers."""
    if len(numbers) < 2:
        raise InputError(
            f"--rows {kind} needs at least two columns of numbers or ratings to cluster on. "
            "Name them in --numeric or --ordinal, or drop --rows."
        )
    if kind == "shares":
        suited = [name for name in numbers if name not in scales]
    else:
        rated = [name for name, values in numbers.items() if name in scales or is_rating(values)]
        suited = [name for name in rated if name not in scales or scales[name].top]
        suited = suited if len(suited) > 2 else rated
    return suited if len(suited) > (1 if kind == "shares" else 2) else list(numbers)


def is_rating(values: np.ndarray) -> bool:
    """Whether these are whole numbers on a short scale."""
    values = values[values == values]
    is_short = len(values) and np.abs(values).max() <= WIDEST_RATING
    return bool(is_short and (values == np.rint(values)).all())
