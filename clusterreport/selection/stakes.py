"""How far the candidates differ in what an analyst has at stake: the takings, and the target."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from clusterreport.geometry.space import Space
from clusterreport.methods.slices import between_squares
from clusterreport.selection import policy
from clusterreport.selection.evidence import Evidence
from clusterreport.values.amounts import are_takings, is_amount

VALUE = "value"  # what a report calls the takings
_FAR = 0.01  # the share of values at each end that is pulled in, so that a few rows do not decide
_MOST_CLASSES = 10


def explained_stakes(evidence: Evidence, contenders: list[str]) -> dict[str, pd.Series]:
    """For each stake, by what a report calls it: the share of its variance that each candidate explains.

    A stake is left out unless one of the `contenders` explains more of it than the luckiest might by chance.
    """
    pool, found = evidence.pool, {}
    for label, values in _stakes(evidence):
        values = values.iloc[pool.sample]
        is_known = values.notna().to_numpy()
        if values.nunique() < 2:
            continue
        space = Space(_as_columns(values[is_known]), weights=pool.space.weights[is_known])
        squares = {
            name: between_squares(space, c.labels[is_known]).sum() for name, c in pool.candidates.items()
        }
        shares = pd.Series(squares) / (np.square(space.deviations).sum() or 1)
        # A bound on the chance, which takes all the classes of a target to go together.
        freedom = np.array([max(1, pool.candidates[name].k - 1) for name in contenders])
        chances = chdtrc(freedom, space.n * shares[contenders].to_numpy())
        if chances.min(initial=1) * len(contenders) < policy.STAKE_BY_CHANCE:
            found[label] = shares
    return found


def _stakes(evidence: Evidence) -> Iterator[tuple[str, pd.Series]]:
    """Takings count only where they were clustered as they are, since a mix may be what was asked for."""
    data = evidence.pool.data
    clustered, numbers = data.clustered, data.values.select_dtypes("number")
    takings = [
        name
        for name, values in numbers.items()
        if name in clustered
        and are_takings(data.label(name))
        and is_amount(data.label(name), values.dropna().to_numpy(float), by_shape=False)
    ]
    if takings and evidence.options.rows == "levels":
        yield VALUE, numbers[takings].sum(axis=1, min_count=1)
    if data.target is not None:
        yield f"“{data.label(str(data.target.name))}”", data.target


def _as_columns(values: pd.Series) -> np.ndarray:
    if pd.api.types.is_numeric_dtype(values) and values.nunique() > 2:
        numbers = values.to_numpy(float)
        return numbers.clip(*np.quantile(numbers, [_FAR, 1 - _FAR]))[:, None]
    codes = pd.factorize(values)[0]
    commonest = np.argsort(-np.bincount(codes), kind="stable")[:_MOST_CLASSES]
    return (codes[:, None] == commonest).astype(float)
