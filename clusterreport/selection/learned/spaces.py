"""The rows as the selector sees them."""

from dataclasses import dataclass

import numpy as np

from clusterreport.geometry.random import generator
from clusterreport.geometry.space import Space
from clusterreport.geometry.steps import discrete_columns, rounding_widths
from clusterreport.methods.search import Search
from clusterreport.methods.sphering import local_axes, on_local_axes

_CATEGORY_BLUR = 0.4  # in standard deviations; enough to close the valley between two categories


@dataclass(frozen=True, eq=False)
class Spaces:
    """In the three `spaces`, discrete columns are jittered, so that gaps between their steps earn nothing."""

    columns: Space  # those that can carry groups, as they are
    is_discrete: np.ndarray  # by feature
    is_category: np.ndarray
    irrelevant: np.ndarray  # the other features, standardised
    spaces: dict[str, Space]  # "prepared", "components" and "rescaled"

    @classmethod
    def of(cls, search: Search) -> "Spaces":
        task = search.tasks.get("selected", search.tasks["prepared"])
        space, preparation, points = task.space, task.view.preparation, task.space.centred
        rescaled = search.tasks["rescaled"].space if "rescaled" in search.tasks else None
        components = on_local_axes(task).space
        is_category = np.zeros(points.shape[1], dtype=bool) if space.uses_mds else ~preparation.is_numeric
        is_discrete = is_category.copy()
        is_discrete[~is_category] = discrete_columns(points[:, ~is_category])
        prepared = space
        if is_discrete.any() and not space.uses_mds:
            rng = generator(task.seed)
            noise, stepped = rng.normal(size=points.shape), np.flatnonzero(is_discrete & ~is_category)
            noise *= _CATEGORY_BLUR * np.ptp(points, axis=0) * is_category
            draws = rng.uniform(-0.5, 0.5, points.shape if len(stepped) else 0)
            for column in stepped:
                noise[:, column] = draws[:, column] * rounding_widths(points[:, column])
            prepared = Space(points + noise)
            components = Space(prepared.features @ task.once(local_axes))
            if rescaled:
                rescaled = Space(rescaled.centred + noise * rescaled.centred.std(axis=0) / _spreads(points))
        irrelevant = np.zeros((space.n, 1))
        if task.view is not search.view:
            is_kept = np.isin(search.view.preparation.feature_columns, preparation.feature_columns)
            irrelevant = search.view.space.centred[:, ~is_kept]
        spaces = {"prepared": prepared, "components": components, "rescaled": rescaled or prepared}
        return cls(space, is_discrete, is_category, irrelevant / _spreads(irrelevant), spaces)

    @property
    def table_features(self) -> dict[str, float]:
        """What kind of table this is."""
        variances = self.spaces["prepared"].components.var(axis=0)
        shares, width = variances / variances.sum(), len(self.is_discrete)
        return {
            "rows": np.log(self.columns.n),
            "columns": np.log(width),
            "discrete": self.is_discrete.mean(),
            "categories": self.is_category.mean(),
            "dimensions": -(shares * np.log(shares)).sum(),
            "first_axis": shares[0],
            "low_dimensional": float(width <= 3),
        }


def _spreads(points: np.ndarray) -> np.ndarray:
    spreads = points.std(axis=0)
    return np.where(spreads > 0, spreads, 1)
