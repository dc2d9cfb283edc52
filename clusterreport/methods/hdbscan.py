"""HDBSCAN, at a few resolutions."""

import numpy as np

from clusterreport.methods.fit import Fit, Task

# The smallest cluster as a share of the rows, and the neighbour that defines density.
_RESOLUTIONS = ((0.02, 5), (0.02, 15), (0.05, 5), (0.1, 10))
_SMALLEST = 5


def hdbscan(task: Task) -> list[Fit]:
    from sklearn.cluster import HDBSCAN

    n, fits = task.space.n, []
    for share, neighbour in _RESOLUTIONS if task.like is None else [task.like["resolution"]]:
        smallest = max(2, min(_SMALLEST, n // 3), round(share * n))
        model = HDBSCAN(smallest, min(neighbour, smallest), metric="precomputed", copy=True)
        labels = model.fit_predict(task.space.matrix)
        fits.append(Fit(np.maximum(labels, -1), settings={"resolution": (share, neighbour)}))
    return fits
