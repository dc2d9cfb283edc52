"""Meta-features from the borders between clusters, and from those that a cluster hides inside it."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from clusterreport.geometry.space import Space
from clusterreport.methods.gaussians import Full
from clusterreport.selection.learned.consensus_features import MetaFeatures
from clusterreport.selection.learned.distinct_clusters import DistinctClusters
from clusterreport.selection.learned.spaces import Spaces

_AXES, _ROWS_PER_AXIS = 20, 10
_BINS_BETWEEN_MEANS, _BINS_BEFORE, _WINDOW = 12, 7, 3
_INSIDE = 0.85  # the share of a cluster that must lie in another
_SMALLEST_PART, _FEWEST_ROWS = 0.12, 6
_PAIR_COVERS = 0.45


class Graph(NamedTuple):
    """The neighbour graph of one space, against the distinct clusters."""

    links: np.ndarray  # distinct clusters x rows: the edges between them
    by_distinct: MetaFeatures
    by_clustering: MetaFeatures


def graph_of(batch: DistinctClusters, space: Space) -> Graph:
    n, sizes = batch.n, batch.distinct_sizes
    neighbours, distances = space.neighbours(min(10, max(4, n // 15)))
    ends = np.arange(n).repeat(neighbours.shape[1]), neighbours.ravel()
    edges = sparse.csr_array((np.ones(neighbours.size, np.float32), ends), (n, n))
    edges = edges + edges.T
    links, degrees = np.ascontiguousarray((edges @ batch.indicators.T).T), edges.sum(axis=1)
    reach = distances.mean(axis=1)
    sparseness = np.log(reach + 0.05 * (np.median(reach) or reach.mean() or 1))
    sparseness = (sparseness - sparseness.mean()) / (sparseness.std() or 1)
    by_row = np.column_stack([np.ones(n), sparseness]).astype(np.float32)
    volumes, at_ends = (batch.indicators @ (by_row * degrees[:, None])).T
    inner = (links * batch.indicators) @ by_row
    cuts, total = volumes - inner[:, 0], degrees.sum()
    # Two edges in the sparsest region stand in where no edge leaves a cluster.
    at_border = (at_ends - inner[:, 1] + 2 * np.quantile(sparseness, 0.95)) / (cuts + 2)
    by_distinct = {
        "low_conductance": -np.log((cuts + 1) / (volumes * (1 - sizes / n) + 1)),
        "low_cut": -np.log((cuts + 1) / np.sqrt(sizes * (1 - sizes / n) + 1)),
        "sparse_border": at_border - batch.indicators @ by_row[:, 1] / sizes,
    }
    by_clustering = {
        "modularity": batch.used_by @ (inner[:, 0] / total - (volumes / total) ** 2),
        "cut": np.log(batch.used_by @ cuts / total + 1e-3),
    }
    return Graph(links / degrees.mean(), by_distinct, by_clustering)


class Pairs(NamedTuple):
    """Each cluster with the one of its clustering that it touches most. A pair is listed once."""

    first: np.ndarray
    second: np.ndarray
    ids: np.ndarray  # by cluster: its pair
    links: np.ndarray


def pairs_of(batch: DistinctClusters, links: np.ndarray, space: Space) -> Pairs:
    centres = batch.indicators @ (space.components / np.abs(space.components).max()).astype(np.float32)
    centres /= batch.distinct_sizes[:, None]
    partners, crossing = [], []
    for own in batch.by_partition(batch.distinct_ids):
        between, sizes = links[own] @ batch.indicators[own].T, batch.distinct_sizes[own]
        apart = np.square(centres[own][:, None] - centres[own]).sum(axis=2)
        # Where no edge crosses, the nearest centre decides.
        touch = between / np.minimum(sizes[:, None], sizes) + 1e-7 / (1 + apart)
        np.fill_diagonal(touch, -1)
        partners.append(own[nearest := touch.argmax(axis=1)])
        crossing.append(between[np.arange(len(own)), nearest])
    ends = np.sort([batch.distinct_ids, np.concatenate(partners)], axis=0)
    _, kept, ids = np.unique(ends[0] * len(centres) + ends[1], return_index=True, return_inverse=True)
    return Pairs(ends[0, kept], ends[1, kept], ids, np.concatenate(crossing)[kept])


def _pair_features(batch: DistinctClusters, pairs: Pairs, spaces: Spaces) -> MetaFeatures:
    """By pair."""
    smaller = np.minimum(batch.distinct_sizes[pairs.first], batch.distinct_sizes[pairs.second])
    features = _along_discriminant(batch, pairs, spaces.spaces["components"].components)
    is_discrete, points = spaces.is_discrete, spaces.columns.centred
    continuous = Space(points[:, ~is_discrete])
    is_mixed = is_discrete.any() and continuous.features.any()
    without_discrete = _along_discriminant(batch, pairs, continuous.components) if is_mixed else features
    ranges = np.maximum(np.ptp(points, axis=0)[is_discrete], 1e-300)
    means = batch.means(spaces.columns).compress(is_discrete, axis=1) / ranges
    shifts = np.abs(means[pairs.first] - means[pairs.second])
    return features | {
        "unlinked": -np.log((pairs.links + 0.1) / smaller / 2),
        "continuous_apart": without_discrete["apart"],
        "continuous_depth": without_discrete["depth"],
        "discrete_split": shifts.max(axis=1, initial=0) ** 2,  # 1 where one column tells the two apart
    }


def _along_discriminant(batch: DistinctClusters, pairs: Pairs, components: np.ndarray) -> MetaFeatures:
    """On the axis that best tells the two apart: the log of their distance in spreads, and the valley."""
    first, second, n = pairs.first, pairs.second, batch.n
    points = components[:, : min(_AXES, max(2, n // _ROWS_PER_AXIS))] / components[:, 0].std()
    family, p = Full(points, np.zeros(0), prior=0), points.shape[1]
    means, scatters = family.moments(batch.sums(family.terms.T))
    rows = batch.distinct_sizes[first] + batch.distinct_sizes[second]
    within = (scatters[first] + scatters[second]) / rows[:, None, None]
    ridges = (np.trace(within, axis1=1, axis2=2) / p + 1e-6) * (p / rows + 1e-3)
    differences = means[second] - means[first]
    axes = np.linalg.solve(within + ridges[:, None, None] * np.eye(p), differences[:, :, None])[:, :, 0]
    axes /= np.maximum((axes * differences).sum(axis=1, keepdims=True), 1e-12)  # the means are now 1 apart
    variances = [
        np.einsum("ijk,ij,ik->i", scatters[end], axes, axes) / batch.distinct_sizes[end]
        for end in (first, second)
    ]

    places = axes.astype(np.float32) @ points.T.astype(np.float32)
    places -= (axes * means[first]).sum(axis=1, keepdims=True)
    cells = np.flatnonzero(batch.has_row[first] | batch.has_row[second])
    bins = 2 * _BINS_BEFORE + _BINS_BETWEEN_MEANS
    in_bin = np.clip(places.ravel()[cells] * _BINS_BETWEEN_MEANS + _BINS_BEFORE, 0, bins - 1).astype(int)
    # The end bins hold whatever lies beyond, and are in no window.
    histograms = np.bincount(cells // n * bins + in_bin, minlength=len(first) * bins).reshape(-1, bins)
    running = histograms.cumsum(axis=1)
    counts = running[:, _WINDOW:-1] - running[:, : -1 - _WINDOW]
    before = np.maximum.accumulate(counts, axis=1)
    after = np.maximum.accumulate(counts[:, ::-1], axis=1)[:, ::-1]
    between = slice(_BINS_BEFORE - 1, 1 - _BINS_BEFORE)
    peaks, lows = np.minimum(before, after)[:, between], counts[:, between]
    return {
        "apart": -np.log(np.sqrt(np.maximum(variances, 1e-4)).mean(axis=0)),
        "valley": np.log1p(((peaks - lows) / np.sqrt(peaks + lows + 1)).max(axis=1)),
        "depth": ((peaks - lows) / (peaks + 3)).max(axis=1),
    }


def border_features(
    batch: DistinctClusters, pairs: Pairs, by_distinct: MetaFeatures, spaces: Spaces, is_reference: np.ndarray
) -> MetaFeatures:
    """Each measure for a clustering's weakest and usual border, and for the clearest ones that it hides.

    A hidden border is that of a reference fit's cluster, or between two, inside one of its clusters.
    """
    sizes, in_reference = batch.distinct_sizes, is_reference[batch.owners]
    is_part = batch.overlaps >= (_INSIDE * sizes).astype(np.float32)
    is_part &= sizes <= _INSIDE * sizes[:, None]
    is_part &= sizes >= np.maximum(_SMALLEST_PART * sizes[:, None], _FEWEST_ROWS)
    is_part &= np.isin(np.arange(len(sizes)), batch.distinct_ids[in_reference])
    ends = np.sort([sizes[pairs.first], sizes[pairs.second]], axis=0)
    holds_pair = is_part[:, pairs.first] & is_part[:, pairs.second]
    holds_pair &= ends.sum(axis=0) >= _PAIR_COVERS * sizes[:, None]
    holds_pair &= np.isin(np.arange(len(pairs.first)), pairs.ids[in_reference])

    by_pair = _pair_features(batch, pairs, spaces)
    features: MetaFeatures = {}
    for measures, ids, weights, (wholes, parts) in [
        (by_distinct, batch.distinct_ids, batch.shares, np.nonzero(is_part)),
        (by_pair, pairs.ids, (ends[0] * np.sqrt(ends[1]))[pairs.ids], np.nonzero(holds_pair)),
    ]:
        for name, values in measures.items():
            hidden = np.full(len(sizes), np.quantile(values[ids[in_reference]], 0.05))
            np.maximum.at(hidden, wholes, values[parts].astype(float))
            features |= {
                f"{name}_least": batch.over_clusters(np.minimum, values[ids]),
                f"{name}_mean": batch.average(values[ids], weights),
                f"{name}_hidden_most": batch.over_clusters(np.maximum, hidden[batch.distinct_ids]),
                f"{name}_hidden_mean": batch.average(hidden[batch.distinct_ids], batch.shares**2),
            }
    features["discrete_split_most"] = batch.over_clusters(np.maximum, by_pair["discrete_split"][pairs.ids])
    return features
