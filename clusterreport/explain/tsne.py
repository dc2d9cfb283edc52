"""One t-SNE map, which every clustering then colours."""

from dataclasses import dataclass

import numpy as np

from clusterreport.geometry.chance import generator
from clusterreport.geometry.components import principal_components
from clusterreport.geometry.space import Space

_PERPLEXITY = 30
_NEIGHBOURS_PER_PERPLEXITY = 3


@dataclass(frozen=True)
class Map:
    points: np.ndarray
    perplexity: float


def tsne(space: Space, start: np.ndarray, seed: int) -> Map:
    """Starts from the two leading principal components of `start`. Runs on one thread, so that the
    map does not depend on the number of cores."""
    from openTSNE import TSNEEmbedding
    from openTSNE.affinity import PerplexityBasedNN
    from openTSNE.nearest_neighbors import PrecomputedNeighbors

    perplexity = max(1, min(_PERPLEXITY, (space.n - 1) // _NEIGHBOURS_PER_PERPLEXITY))
    positions, distances = space.neighbours(_NEIGHBOURS_PER_PERPLEXITY * perplexity)
    neighbours = PrecomputedNeighbors(positions, distances / (distances.mean() or 1))
    affinities = PerplexityBasedNN(knn_index=neighbours, perplexity=perplexity, n_jobs=1)

    leading = principal_components(start)[0][:, :2]
    points = generator(seed).normal(scale=1e-6, size=(space.n, 2))
    points[:, : leading.shape[1]] += 1e-4 * leading / (leading[:, 0].std() or 1)
    embedding = TSNEEmbedding(points, affinities, negative_gradient_method="bh", theta=0.8, n_jobs=1)
    embedding.optimize(75, exaggeration=12, momentum=0.8, inplace=True)
    embedding.optimize(175, momentum=0.8, inplace=True)
    return Map(np.array(embedding), perplexity)
