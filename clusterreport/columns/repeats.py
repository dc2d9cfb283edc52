"""Rows that are not cases of their own: exact copies, and an entity that was measured several times."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from clusterreport.values.labeling import Labeling
from clusterreport.values.names import suggests
from clusterreport.values.variables import Variable, select

FEWEST_ENTITIES = 8  # where a time column shows a panel
_FEWEST_WITHOUT_TIME = 20  # fewer may well be the groups that are sought
_ROWS_COMPARED = 20_000
_MOST_COLUMNS_COMPARED = 200


@dataclass(frozen=True)
class Entities:
    """The column that names them, those that say when each was measured, and a code for each row."""

    key: str
    times: list[str]
    codes: np.ndarray


def find_entities(
    keys: Mapping[str, pd.Series],
    times: Mapping[str, pd.Series],
    variables: Mapping[str, Variable],
    given_id: str | None,
) -> Entities | None:
    """The finest of `keys` whose rows are so alike that they must describe the same thing."""
    found = []
    for name in sorted(keys):
        codes = _codes(keys[name])
        count = codes.max() + 1
        when = [time for time, cells in times.items() if time != name and _is_panel(codes, _codes(cells))]
        if count >= 0.95 * len(codes) or (count < _FEWEST_WITHOUT_TIME and not when):
            continue
        is_id = name == given_id or "id" in suggests(name)
        is_likely = bool(when) or is_id
        if not (is_likely or "entity" in suggests(name) or count**2 >= len(codes)):
            continue
        others = [variables[other] for other in sorted(variables) if other != name and other not in when]
        columns = [each for each in others if not isinstance(each, Labeling)]
        if not columns and is_likely:
            columns = [_as_numbers(each) for each in others]
        correlations = _intraclass_correlations(codes, columns[:_MOST_COLUMNS_COMPARED])
        if not len(correlations):
            continue
        one_is_alike = correlations.max() >= 0.5
        many_are_constant = np.mean(correlations >= 0.95) >= 0.25
        if many_are_constant or (is_likely and one_is_alike):
            found.append(Entities(name, when, codes))
    return max(found, key=lambda each: (each.codes.max(), "id" in suggests(each.key)), default=None)


def _codes(cells: pd.Series) -> np.ndarray:
    """In the order of the names. A row without one gets a code of its own."""
    codes, names = pd.factorize(cells, sort=True)
    unnamed = codes < 0
    codes[unnamed] = len(names) + np.arange(unnamed.sum())
    return codes


def _is_panel(entities: np.ndarray, times: np.ndarray) -> bool:
    """Whether each entity has each time at most once, and many of them."""
    width = times.max() + 1
    is_dense = (entities.max() + 1) * width <= 3 * len(entities)
    return bool(is_dense and len(pd.unique(entities * width + times)) >= 0.98 * len(entities))


def _intraclass_correlations(codes: np.ndarray, columns: list[np.ndarray]) -> np.ndarray:
    """Of each column's ranks: 1 if an entity's rows agree, 0 by chance."""
    sizes = np.bincount(codes)
    repeated = np.flatnonzero(sizes > 1)
    chosen = repeated[:: max(1, min(sizes[repeated].sum() // _ROWS_COMPARED, len(repeated) // 20))]
    rows = np.flatnonzero(np.isin(codes, chosen))
    ranks = pd.DataFrame({place: values[rows] for place, values in enumerate(columns)}).rank()
    if len(chosen) < FEWEST_ENTITIES or ranks.empty:
        return np.empty(0)
    groups = ranks.groupby(codes[rows])
    within = ((ranks - groups.transform("mean")) ** 2).sum() / (groups.count() - 1).clip(lower=0).sum()
    return (1 - within / ranks.var()).fillna(0).to_numpy()


def _as_numbers(variable: Variable) -> np.ndarray:
    return variable.codes.astype(float) if isinstance(variable, Labeling) else variable


def _hashes(variables: Iterable[Variable]) -> Iterator[np.ndarray]:
    for numbers in map(_as_numbers, variables):
        yield pd.util.hash_array(numbers.ravel() + 0.0).reshape(len(numbers), -1).sum(axis=1)


def find_copies(variables: list[Variable]) -> np.ndarray | None:
    """A code for each row, shared by equal rows, if more rows are equal than chance explains.

    Where rows agree in all columns by chance, as with a few yes/no items, even more agree in all but one.
    """
    weights = np.random.default_rng(0).integers(2**63, size=len(variables), dtype=np.uint64) * 2 + 1
    total = np.asarray(sum(each * weight for each, weight in zip(_hashes(variables), weights, strict=True)))
    if len(total) - len(pd.unique(total)) < max(1, 0.01 * len(total)):
        return None
    codes = pd.factorize(total)[0]
    _, firsts, sizes = np.unique(codes, return_index=True, return_counts=True)
    repeated, nearly = np.count_nonzero(sizes > 1), 0
    for each, weight in zip(
        _hashes(select(variable, firsts) for variable in variables), weights, strict=True
    ):
        nearly += len(firsts) - len(pd.unique(total[firsts] - each * weight))
        if 2 * nearly >= repeated:
            return _stacked(codes, sizes)
    return codes if repeated >= max(2, 0.005 * len(firsts)) else None


def _stacked(codes: np.ndarray, sizes: np.ndarray) -> np.ndarray | None:
    """If every count is a multiple of one number, the whole table was repeated: a code for each original."""
    times = np.gcd.reduce(sizes)
    if times == 1 or len(sizes) < _FEWEST_WITHOUT_TIME:
        return None
    return np.argsort(np.argsort(codes, kind="stable")) // times


def one_row_each(codes: np.ndarray, variables: Iterable[Variable]) -> np.ndarray:
    """The position of one row for each code: an arbitrary one, but the same in any order of the table."""
    order = np.argsort(np.asarray(sum(_hashes(variables))), kind="stable")
    return np.sort(order[np.unique(codes[order], return_index=True)[1]])
