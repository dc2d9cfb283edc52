"""Values at any times, as curves at the same times."""

import numpy as np
import pandas as pd

_FEWEST_TIMES = 3
_MOST_CELLS_PER_LINE = 4  # with more, the entities hardly share their times


def shared_times(times: np.ndarray, n_entities: int, fewest: int) -> np.ndarray | None:
    """The times that at least `fewest` lines have, if the entities were measured on that one schedule."""
    distinct, counts = np.unique(times[~np.isnan(times)], return_counts=True)
    is_shared = counts >= min(fewest, n_entities)
    covers_most = counts[is_shared].sum() >= 0.9 * counts.sum()
    is_dense = n_entities * is_shared.sum() <= _MOST_CELLS_PER_LINE * counts.sum()
    return distinct[is_shared] if covers_most and is_dense and is_shared.sum() > 1 else None


def _ends(groups: np.ndarray, times: np.ndarray) -> pd.DataFrame:
    return pd.Series(times).groupby(groups).agg(["min", "max", "count"]).drop(-1, errors="ignore")


def are_staggered(groups: np.ndarray, times: np.ndarray) -> bool:
    """Whether entities start at such different times that each needs a clock of its own."""
    ends = _ends(groups, times)
    spread = ends["min"].quantile(0.9) - ends["min"].quantile(0.1)
    return bool(spread > (ends["max"] - ends["min"]).median())


def since_first(groups: np.ndarray, times: np.ndarray) -> np.ndarray:
    return times - pd.Series(times).groupby(groups).transform("min").to_numpy()


def even_times(groups: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Round times over the span of a typical entity, about as many as it has lines."""
    start, end, count = _ends(groups, times).median()
    if not end > start:
        return np.empty(0)
    wanted = (end - start) / (max(_FEWEST_TIMES + 1, count) - 1)
    steps = np.array([1, 2, 5]) * 10 ** np.floor(np.log10(wanted))
    step = steps[steps <= wanted * (1 + 1e-9)].max()
    return (np.arange(np.ceil(start / step), np.floor(end / step) + 1) * step).round(10)


def on_grid(
    groups: np.ndarray, count: int, times: np.ndarray, values: np.ndarray, grid: np.ndarray
) -> np.ndarray:
    """A row for each entity: straight lines between its values, and NaN before its first and after its last.

    Values at the same time are averaged.
    """
    is_known = (groups >= 0) & ~np.isnan(times) & ~np.isnan(values)
    if not is_known.any():
        return np.full((count, len(grid)), np.nan)
    clock = np.union1d(times[is_known], grid)
    places = groups[is_known].astype(np.int64) * len(clock) + clock.searchsorted(times[is_known])
    means = pd.Series(values[is_known]).groupby(places).mean()
    places, values = means.index.to_numpy(), means.to_numpy()
    entities = np.arange(count)[:, None]
    wanted = entities * len(clock) + clock.searchsorted(grid)
    before = (places.searchsorted(wanted, "right") - 1).clip(min=0)
    after = places.searchsorted(wanted).clip(max=len(places) - 1)
    owners, times = places // len(clock), clock[places % len(clock)]
    is_inside = (owners[before] == entities) & (owners[after] == entities)
    is_inside &= (times[before] <= grid) & (grid <= times[after])
    gaps = times[after] - times[before]
    share = (grid - times[before]) / np.where(gaps > 0, gaps, 1)
    return np.where(is_inside, values[before] + share * (values[after] - values[before]), np.nan)
