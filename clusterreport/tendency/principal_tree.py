"""A curve through the middle of the rows, which may branch."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra, minimum_spanning_tree

from clusterreport.geometry.graph import are_mutual
from clusterreport.geometry.metrics import euclidean
from clusterreport.geometry.space import Space
from clusterreport.methods.lloyd import Lloyd

_NODES, _ROWS_PER_NODE = (80, 64, 50, 40, 32, 25, 20, 16, 13, 10, 8, 6), 8
_NEIGHBOURS, _NEIGHBOURS_IN_A_PIECE = 10, 15
_MOST_OFF_THE_TREE = 0.15  # of the links between cells; in a sheet, a third are
_WEAKEST_EDGE = 0.1  # of the usual edge's links
_MAIN_PIECE = 0.85  # of a cell's rows; one that spans two curves is in two pieces
_LOOP, _AT_A_FORK = 0.15, 4  # so many of them close a loop, between nodes more than so many edges apart
_FEWEST_IN_A_RING = 13  # nodes; a coarser ring may run midway between two
_LEAST_BETWEEN = 0.08  # of two cells' rows, in the middle half of their edge; on a curve, a quarter are
_STRAIGHT = 0.75  # a cosine
_MOST_ENDS = 5
_STIFFNESS, _ANCHOR = 0.15, 1e-3


class Places(NamedTuple):
    """For each row, the nearest point of a tree."""

    edges: np.ndarray
    along: np.ndarray  # from 0 at the edge's parent to 1 at its child, and beyond at an end of the tree
    distances: np.ndarray  # along the tree, from node 0
    residuals: np.ndarray


@dataclass(frozen=True, eq=False)
class Tree:
    """Straight edges between nodes. Node 0 is an end, and edge i leads from `parents[i]` to node i + 1."""

    nodes: np.ndarray
    parents: np.ndarray

    @property
    def degrees(self) -> np.ndarray:
        return np.bincount(np.r_[self.parents, 1 : len(self.nodes)])

    @property
    def lengths(self) -> np.ndarray:
        return np.linalg.norm(self.nodes[1:] - self.nodes[self.parents], axis=1)

    @property
    def paths(self) -> np.ndarray:
        """For each node, which edges lead to it from node 0."""
        paths = np.eye(len(self.nodes), dtype=bool)[:, 1:]
        for child, parent in enumerate(self.parents, 1):
            paths[child] |= paths[parent]
        return paths

    @property
    def branches(self) -> np.ndarray:
        """For each edge, the code of its stretch between forks and ends."""
        begins = self.degrees[self.parents] != 2
        codes = begins.cumsum() - 1
        for edge in np.flatnonzero(~begins):
            codes[edge] = codes[self.parents[edge] - 1]
        return codes

    def place(self, points: np.ndarray) -> Places:
        starts, lengths, is_end = self.nodes[self.parents], self.lengths, self.degrees == 1
        steps = self.nodes[1:] - starts
        free = (points @ steps.T - (starts * steps).sum(axis=1)) / lengths**2
        held = np.clip(free, np.where(is_end[self.parents], -1, 0), np.where(is_end[1:], 2, 1))
        edges = (euclidean(points, starts) ** 2 + lengths**2 * held * (held - 2 * free)).argmin(axis=1)
        along = held[np.arange(len(points)), edges]
        distances = (self.paths @ lengths)[self.parents[edges]] + along * lengths[edges]
        return Places(edges, along, distances, points - starts[edges] - along[:, None] * steps[edges])

    def smoothed(self, points: np.ndarray) -> "Tree":
        """The least-squares nodes, with a price on bends. Centres zigzag, and heap the rows at corners."""
        places, own, lengths = self.place(points), np.eye(len(self.nodes)), self.lengths
        along = places.along[:, None]
        shares = (1 - along) * own[self.parents[places.edges]] + along * own[places.edges + 1]
        steps = own[1:] - own[self.parents]
        bends = (steps.T * (lengths.mean() / lengths) @ steps)[self.degrees == 2]
        price = _STIFFNESS * len(points) / len(own) * bends.T @ bends + _ANCHOR * own
        nodes = np.linalg.solve(shares.T @ shares + price, shares.T @ points + _ANCHOR * self.nodes)
        return Tree(nodes, self.parents)


def principal_trees(points: np.ndarray, seed: int) -> Iterator[Tree]:
    """Through k-means centres that lie in single file, the most first. A cloud or a sheet has none."""
    distinct = len(np.unique(points, axis=0))
    counts = [count for count in _NODES if count * _ROWS_PER_NODE <= distinct]
    if not counts:
        return
    neighbours = Space(points).neighbours(_NEIGHBOURS_IN_A_PIECE)[0]
    near = np.array([np.indices(neighbours.shape)[0], neighbours])
    mutual = near[:, :, :_NEIGHBOURS][:, are_mutual(neighbours[:, :_NEIGHBOURS])]
    for fit in Lloyd(points).best(counts, seed, 1):
        centres = fit.centres
        apart, cells = euclidean(centres, centres), euclidean(points, centres).argmin(axis=1)
        links = np.zeros_like(apart)
        np.add.at(links, tuple(np.sort(cells[mutual], axis=0)), 1)
        links = np.triu(links, 1)
        is_edge = minimum_spanning_tree(np.triu(apart / (links + 1), 1)).toarray() > 0
        is_joined = is_edge | is_edge.T
        if links[~is_edge].sum() >= _MOST_OFF_THE_TREE * links.sum() or not _has_few_long_branches(is_joined):
            continue
        usual = np.median(links[is_edge])
        if _has_inner_loop(is_joined, links >= _LOOP * usual):
            continue
        # An edge with few rows either crosses a chance gap in one curve, or bridges two curves.
        is_weak = links < _WEAKEST_EDGE * usual
        has_no_bridge = all(
            _runs_straight_on(centres, is_joined, pair)
            for pair in np.argwhere(is_edge)
            if is_weak[tuple(pair)] or not _has_rows_between(points[np.isin(cells, pair)], *centres[pair])
        )
        if has_no_bridge and _are_in_one_piece(cells, near.reshape(2, -1)):
            yield _rooted(centres, apart * is_joined).smoothed(points).smoothed(points)


def _has_inner_loop(is_joined: np.ndarray, is_linked: np.ndarray) -> bool:
    """As two rings have, if a tree runs through both. One curve may only close from end to end."""
    steps = dijkstra(sparse.csr_array(is_joined), unweighted=True)
    may_close = (steps == len(steps) - 1) & (len(steps) >= _FEWEST_IN_A_RING)
    is_end = is_joined.sum(axis=1) == 1  # two turns of a spiral may touch, but side by side
    return bool((is_linked & (is_end | is_end[:, None]) & (steps > _AT_A_FORK) & ~may_close).any())


def _has_rows_between(points: np.ndarray, first: np.ndarray, second: np.ndarray) -> bool:
    along = (points - first) @ (second - first) / np.square(second - first).sum()
    return bool(np.mean(np.abs(along - 0.5) < 0.25) >= _LEAST_BETWEEN)


def _runs_straight_on(nodes: np.ndarray, is_joined: np.ndarray, pair: np.ndarray) -> bool:
    """Whether the tree neither forks nor turns sharply at either of these nodes."""
    for node in pair:
        steps = nodes[is_joined[node]] - nodes[node]
        steps /= np.linalg.norm(steps, axis=1, keepdims=True)
        if len(steps) > 2 or (len(steps) == 2 and -steps[0] @ steps[1] < _STRAIGHT):
            return False
    return True


def _has_few_long_branches(is_joined: np.ndarray) -> bool:
    """A branch of one node is only the width of a curve."""
    degrees = is_joined.sum(axis=1)
    before_ends = degrees[is_joined[degrees == 1].argmax(axis=1)]
    return bool(degrees.all() and len(before_ends) <= _MOST_ENDS and (before_ends == 2).all())


def _are_in_one_piece(cells: np.ndarray, near: np.ndarray) -> bool:
    """Whether chains of near rows inside each cell join nearly all of it."""
    inside, n = near[:, cells[near[0]] == cells[near[1]]], len(cells)
    pieces = connected_components(sparse.csr_array((np.ones(inside.shape[1]), tuple(inside)), (n, n)))[1]
    largest = np.zeros(cells.max() + 1, dtype=int)
    np.maximum.at(largest, cells, np.bincount(pieces)[pieces])
    return bool((largest >= _MAIN_PIECE * np.bincount(cells)).all())


def _rooted(nodes: np.ndarray, edges: np.ndarray) -> Tree:
    """From the end of its longest path that is lower on the first axis."""
    distances, before = dijkstra(sparse.csr_array(edges), return_predecessors=True)
    ends = np.array(np.unravel_index(distances.argmax(), distances.shape))
    root = ends[nodes[ends, 0].argmin()]
    order = np.argsort(distances[root])
    return Tree(nodes[order], np.argsort(order)[before[root, order[1:]]])
