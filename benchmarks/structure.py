"""How often the verdict on generated tables is clear, weak or without structure.

python benchmarks/structure.py [--seeds 100] [--first-seed 7000]

Kinds with groups get half of the seeds. "Lowered" is weak only because chance could give a border of the
recommendation. The last column is how often another seed changes the verdict, on a fifth of the tables.
"""

import argparse
from functools import partial

import numpy as np
import pandas as pd
import synthetic

import clusterreport as cr
from clusterreport.geometry.threads import computing
from clusterreport.methods.sampling import sampled
from clusterreport.options import Options
from clusterreport.preparation.dataset import load
from clusterreport.tendency.structure_input import assess_structure


def apart_in_one_column(seed):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(round(200 * 10 ** rng.uniform()), 5))
    points[:, 0] += rng.uniform(5, 8) * (rng.uniform(size=len(points)) < rng.uniform(0.25, 0.5))
    return points


def latent_classes(seed):
    """2 to 5 classes on 6 to 30 items of 2 to 4 levels. An answer is its class's own in 40 to 85% of cases,
    and otherwise random."""
    rng = np.random.default_rng(seed)
    n, k, p = round(200 * 10 ** rng.uniform()), rng.integers(2, 6), rng.integers(6, 31)
    levels = rng.integers(2, 5)
    classes = rng.choice(k, n, p=rng.dirichlet(np.full(k, 8)))
    own = rng.integers(levels, size=(k, p))[classes]
    answers = np.where(
        rng.uniform(size=(n, p)) < rng.uniform(0.4, 0.85), own, rng.integers(levels, size=(n, p))
    )
    return pd.DataFrame(np.array(list("abcd"))[answers]).add_prefix("x")


def small_group(seed):
    """20 to 150 of 5,000 to 50,000 rows lie 9 to 14 standard deviations away."""
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(round(5000 * 10 ** rng.uniform()), rng.integers(2, 21)))
    direction = rng.normal(size=points.shape[1])
    points[: rng.integers(20, 151)] += rng.uniform(9, 14) * direction / np.linalg.norm(direction)
    return points


def parallel_bands(seed):
    """2 to 4 long groups in 2 to 10 columns, 5 to 8 of their own widths apart."""
    rng = np.random.default_rng(seed)
    n, p = round(200 * 10 ** rng.uniform()), rng.integers(2, 11)
    points = rng.normal(size=(n, p)) * np.r_[1, 40, rng.uniform(1, 20, p - 2)]
    points[:, 0] += rng.uniform(5, 8) * rng.integers(rng.integers(2, 5), size=n)
    return points @ np.linalg.qr(rng.normal(size=(p, p)))[0]


def arc(rng, n):
    """A quarter to nine tenths of a circle."""
    return np.exp(2j * np.pi * rng.uniform(0.25, 0.9) * rng.uniform(size=n)), rng.uniform(0.02, 0.1)


def spiral(rng, n):
    """One to two and a half turns, which lie 1 apart. The rows are even in length or in angle."""
    turns = 0.5 + rng.uniform(1, 2.5) * rng.uniform(size=n) ** rng.choice([0.7, 1])
    return turns * np.exp(2j * np.pi * turns), rng.uniform(0.03, 0.12)


def branching(rng, n):
    """Three or four bent arms from one point."""
    arms = rng.integers(3, 5)
    lengths, bends = rng.uniform(0.6, 1, arms), rng.uniform(-0.4, 0.4, arms)
    arm = rng.choice(arms, n, p=lengths / lengths.sum())
    out = lengths[arm] * rng.uniform(size=n)
    return out * np.exp(1j * (2 * np.pi * arm / arms + bends[arm] * out)), rng.uniform(0.02, 0.06)


def continuum(shape, seed):
    """In 2 to 50 columns with noise in each. In half of the tables, the shape's plane is itself curved."""
    rng = np.random.default_rng(seed)
    n, p = round(200 * 10 ** rng.uniform()), round(2 * 25 ** rng.uniform())
    places, noise = shape(rng, n)
    plane = np.c_[places.real, places.imag]
    if p > 2 and rng.uniform() < 0.5:
        plane = np.c_[plane, (plane[:, 0] ** 2 - plane[:, 1] ** 2) / (2 * np.abs(places).max())]
    axes = np.linalg.qr(rng.normal(size=(p, plane.shape[1])))[0]
    return plane @ axes.T + rng.normal(scale=noise, size=(n, p))


def unlabelled(kind, seed):
    return synthetic.grouped(kind, seed).drop(columns="label")


WITHOUT_GROUPS = {kind: partial(synthetic.structureless, kind) for kind in synthetic.STRUCTURELESS}
CONTINUA = {shape.__name__: partial(continuum, shape) for shape in (arc, spiral, branching)}
WITH_GROUPS = {
    "apart in one of five columns": apart_in_one_column,
    "rings": partial(unlabelled, "rings"),
    "touching": partial(unlabelled, "touching"),
    "parallel bands": parallel_bands,
    "latent classes": latent_classes,
    "small group": small_group,
}


def verdict(table, seed=0):
    """As the report gives it. Only a clear one depends on the clustering, so only that needs the search."""
    options = Options(seed=seed)
    view, cases, _ = sampled(load(table, options), options)
    found = assess_structure(view, cases, seed)
    return cr.analyze(table, seed=seed).view.structure if found.level == "clear" else found


def show(kind, make, seeds):
    found = [verdict(make(seed)) for seed in seeds]
    levels = np.array([each.level for each in found])
    changed = levels[::5] != [verdict(make(seed), 1).level for seed in seeds[::5]]
    shares = [np.mean(levels == each) for each in ("clear", "weak", "none")]
    shares += [np.mean([bool(each.chance_borders) for each in found])]
    shares += [np.mean([each.continuum is not None for each in found]), changed.mean()]
    print(f"| {kind} | " + " | ".join(f"{share:.0%}" for share in shares) + " |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=7000)
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    print("| Table | Clear | Weak | None | Lowered | Continuum | Changed by the seed |")
    with computing(None):
        for kind, make in (CONTINUA | WITHOUT_GROUPS).items():
            show(kind, make, seeds)
        for kind, make in WITH_GROUPS.items():
            show(kind, make, seeds[::2])
