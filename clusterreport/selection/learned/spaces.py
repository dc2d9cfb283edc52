"""The rows as the selector sees them."""

from dataclasses import dataclass

import numpy as np

from clusterreport.geometry.random import generator
from clusterreport.geometry.space import Space
from clusterreport.geometry.valleys import CONTINUOUS_VALUES
from clusterreport.methods.search import Search
from clusterreport.methods.sphering import local_axes, on_local_axes

_CATEGORY_BLUR = 0.4  # in standard deviations; enough to close the valley between two categories


@dataclass(frozen=True, eq=False)
class Spaces:
    """In the three `spaces`, discrete columns are blurred, so that gaps between their steps earn nothing."""

    columns: Space  # those that can carry groups, as they are
    is_discrete: np.ndarray  # by feature
    is_category: np.ndarray
    irrelevant: np.ndarray  # the other features, standardised
    spaces: dict[str, Space]  # "prepared", "components" and "rescaled"

    @classmethod
    def of(cls, search: Search) -> "Spaces":
        task = search.tasks.get("selected", search.tasks["prepared"])
        view, space, rescaled = task.view, task.space, search.tasks.get("rescaled")
        spaces = {"prepared": space, "components": on_local_axes(task).space}
        if rescaled:
            spaces["rescaled"] = rescaled.space
        points = space.centred
        is_category = (
            np.zeros(points.shape[1], dtype=bool) if space.uses_mds else ~view.preparation.is_numeric
        )
        is_discrete = is_category | (space.steps.values < min(CONTINUOUS_VALUES, space.n / 2))
        if is_discrete.any() and not space.uses_mds:
            rng = generator(task.seed)
            blur = np.where(
                is_category,
                rng.normal(size=points.shape) * _CATEGORY_BLUR * np.ptp(points, axis=0),
                rng.uniform(-0.5, 0.5, points.shape) * space.steps.widths * is_discrete,
            )
            spaces = {
                "prepared": Space(points + blur),
                "components": Space((points + blur) @ task.once(local_axes)),
            }
            if rescaled:
                other = rescaled.space.centred
                spaces["rescaled"] = Space(other + blur * other.std(axis=0) / _spreads(points))
        spaces.setdefault("rescaled", spaces["prepared"])
        is_irrelevant = ~np.isin(search.view.preparation.feature_columns, view.preparation.feature_columns)
        irrelevant = (
            search.view.space.centred[:, is_irrelevant] if is_irrelevant.any() else np.zeros((space.n, 1))
        )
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
