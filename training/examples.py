"""Labelled tables, turned into what the network learns from."""

import pickle
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from clusterreport.errors import InputError
from clusterreport.geometry.threads import computing
from clusterreport.indexes.external import adjusted_rand
from clusterreport.methods.sampling import sampled
from clusterreport.methods.search import search
from clusterreport.options import Options
from clusterreport.preparation.dataset import load
from clusterreport.selection.learned.candidate_set import CandidateSet
from training import shapes, tables
from training.embeddings import embeddings

# Each kind of generated table, and how many of them come in one round.
KINDS = {
    tables.measurements: 5,
    tables.crossed: 2,
    tables.wide: 1,
    tables.families: 1,
    tables.plain_clouds: 2,
    tables.side_by_side: 1,
    tables.mixed: 3,
    tables.classes: 1,
    tables.ratings: 1,
    tables.counts: 1,
    tables.frequencies: 1,
    tables.documents: 1,
    shapes.scattered: 4,
    shapes.wound: 1,
    shapes.packed: 1,
}
_ROUND = [kind for kind, count in KINDS.items() for _ in range(count)]


@dataclass(frozen=True)
class Recipe:
    source: str | None  # the labelled file that the table is a variation of
    name: str
    make: Callable[[], tuple[pd.DataFrame, np.ndarray]]


@dataclass(frozen=True)
class Example:
    """The plausible clusterings of one table."""

    source: str | None
    inputs: pd.DataFrame
    aris: np.ndarray  # with the known groups
    miscounts: np.ndarray  # the absolute log of its clusters / the known groups


def read_labelled(path: Path) -> tuple[pd.DataFrame, np.ndarray]:
    """The table, and the codes of its column `label`, in which 0 is noise."""
    table = pd.read_csv(path)
    label = table.pop("label")
    return table, np.where(label.eq(0), -1, pd.factorize(label)[0])


def generated(count: int) -> Iterator[Recipe]:
    for seed in range(count):
        kind = _ROUND[seed % len(_ROUND)]
        yield Recipe(None, f"{kind.__name__}-{seed}", partial(kind, np.random.default_rng([1, seed])))


def embedded(count: int) -> Iterator[Recipe]:
    for seed in range(count):
        yield Recipe(None, f"embeddings-{seed}", partial(embeddings, np.random.default_rng([9, seed])))


def variations(path: Path, count: int) -> Iterator[Recipe]:
    """The table itself, and then others with fewer of its groups, rows and columns."""
    for seed in range(count):
        make = partial(_variation, path, seed) if seed else partial(read_labelled, path)
        yield Recipe(path.stem, f"{path.stem}-{seed}", make)


def _variation(path: Path, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    table, labels = read_labelled(path)
    rng = np.random.default_rng([zlib.crc32(path.stem.encode()), seed])
    groups = np.unique(labels[labels >= 0])
    if len(groups) > 2 and rng.uniform() < 0.75:
        groups = rng.choice(groups, rng.integers(2, len(groups) + 1), replace=False)
    shares = rng.uniform(0.3 if rng.uniform() < 0.4 else 1, 1, labels.max() + 1)
    rows = np.flatnonzero(np.isin(labels, groups) & (rng.uniform(size=len(labels)) < shares[labels]))
    most = min(len(rows) * rng.uniform(0.75, 1), max(tables.log_uniform(rng, 200, 1300), 30 * len(groups)))
    rows, width = rng.permutation(rows)[: int(most)], table.shape[1]
    kept = max(3, round(width * rng.uniform(0.5, 1))) if rng.uniform() < 0.6 else width
    return table.iloc[rows, rng.permutation(width)[:kept]].reset_index(drop=True), labels[rows]


def example(recipe: Recipe, cache: Path) -> Example | None:
    """None for a table that cannot be rated. Results are kept in `cache`."""
    path = cache / f"{recipe.name}.pickle"
    if not path.exists():
        path.write_bytes(pickle.dumps(_example(recipe)))
    return pickle.loads(path.read_bytes())


def _example(recipe: Recipe) -> Example | None:
    (table, labels), options = recipe.make(), Options()
    with computing(1):
        try:
            view = sampled(load(table, options), options)[0]
        except InputError:
            return None
        candidate_set = CandidateSet.of(search(view, options))
    truth = labels[view.data.rows[view.sample]]
    if candidate_set is None or (groups := len(np.unique(truth[truth >= 0]))) < 2:
        return None
    kept = candidate_set.is_plausible
    aris = np.array([adjusted_rand(codes, truth) for codes in candidate_set.labels[kept]], dtype=np.float32)
    miscounts = np.abs(np.log((candidate_set.labels[kept].max(axis=1) + 1) / groups), dtype=np.float32)
    return Example(recipe.source, candidate_set.inputs[kept], aris, miscounts)
