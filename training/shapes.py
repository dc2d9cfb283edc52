"""Seeded tables of shapes in two or three columns: clouds, boxes, rings, arcs, lines and spirals."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from training.tables import log_uniform


def _shape(rng, n, kind):
    """Complex numbers within about 1 of the origin."""
    t, u = rng.uniform(size=(2, n))
    blur = rng.normal(size=n) + 1j * rng.normal(size=n)
    width = log_uniform(rng, 0.01, 0.07)
    z = {
        "cloud": lambda: 0.3 * (blur.real + 1j * blur.imag * rng.uniform(0.25, 1)),
        "dot": lambda: blur * rng.uniform(0.03, 0.12),
        "box": lambda: 0.7 * (2 * t - 1 + 1j * (2 * u - 1) * rng.uniform(0.15, 1)),
        "disc": lambda: 0.7 * np.sqrt(u) * np.exp(2j * np.pi * t),
        "ring": lambda: np.exp(2j * np.pi * t) + width * blur,
        "arc": lambda: np.exp(2j * np.pi * t * rng.uniform(0.3, 0.8)) + width * blur,
        "line": lambda: 1.3 * (2 * t - 1) + width * blur,
        "wave": lambda: 1.3 * (2 * t - 1) + 0.3j * np.sin(t * rng.uniform(4, 12)) + width * blur,
    }[kind]()
    return z * np.exp(2j * np.pi * rng.uniform())


def _apart(first, second, margin):
    """Whether all but a few rows of each lie beyond the other's usual spacing."""
    trees = [KDTree(np.c_[z.real, z.imag]) for z in (first, second)]
    spacing = np.mean([np.median(tree.query(tree.data, 6)[0][:, -1]) for tree in trees])
    return all(np.quantile(a.query(b.data)[0], 0.02) > margin * spacing for a, b in (trees, trees[::-1]))


def _table(rng, parts):
    z = np.concatenate(parts)
    points, labels = np.c_[z.real, z.imag], np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    if rng.uniform() < 0.25:
        noise = rng.uniform(
            points.min(axis=0), points.max(axis=0), (round(rng.uniform(0.01, 0.15) * len(z)), 2)
        )
        points, labels = np.r_[points, noise], np.r_[labels, np.full(len(noise), -1)]
    if rng.uniform() < 0.12:
        depth = rng.normal(size=len(points)) * 0.05 + rng.normal(size=len(parts) + 1)[labels] * 0.4
        points = np.c_[points, depth] @ np.linalg.qr(rng.normal(size=(3, 3)))[0]
    return pd.DataFrame(points).add_prefix("x"), labels


def scattered(rng):
    """Shapes placed at random, close together but not overlapping."""
    k = round(log_uniform(rng, 2, 10))
    kinds = rng.choice(
        ["cloud", "cloud", "cloud", "dot", "box", "disc", "ring", "arc", "line", "wave"], rng.integers(1, 5)
    )
    rows, uneven, margin = log_uniform(rng, 250, 1500) / k, rng.uniform(0, 0.8), log_uniform(rng, 0.35, 3)
    parts = []
    for kind in rng.choice(kinds, k):
        least = 25 if kind in ("cloud", "dot", "box", "disc") else 80
        shape = _shape(rng, max(least, round(rows * np.exp(uneven * rng.uniform(-1.5, 1)))), kind)
        shape *= np.exp(uneven * rng.uniform(-1, 1))
        for reach in np.arange(0, 100, 0.1):
            placed = shape + reach * np.exp(2j * np.pi * rng.uniform())
            if all(_apart(placed, part, margin) for part in parts):
                break
        parts.append(placed)
    return _table(rng, parts)


def wound(rng):
    """Rings around a core, interlocking spirals or arcs, and parallel bands."""
    kind, k = rng.choice(["rings", "spirals", "moons", "bands"]), rng.integers(2, 5)
    width, even, parts = log_uniform(rng, 0.02, 0.14), rng.uniform() < 0.4, []
    has_core, turns, rows = rng.uniform() < 0.5, rng.uniform(0.7, 1.6), log_uniform(rng, 90, 400)
    for group in range(2 if kind == "moons" else k):
        n = round(rows * rng.uniform(0.6, 1.4))
        t = np.linspace(0, 1, n) if even else rng.uniform(size=n)
        z = {
            "rings": (group + (0.6, 0)[int(has_core)]) * np.exp(2j * np.pi * t),
            "spirals": k * (0.3 + turns * t) * np.exp(2j * np.pi * (turns * t + group / k)),
            "moons": 1.3 * (np.exp(1j * np.pi * t) * (1 - 2 * group) + group * (1 + 0.4j)),
            "bands": (5 * turns * t + 1j * group + 0.4j * np.sin(8 * t) * has_core) * np.exp(1j * turns * 4),
        }[kind]
        parts.append(z + width * (rng.normal(size=n) + 1j * rng.normal(size=n)))
    return _table(rng, parts)


def packed(rng):
    """Many round clouds, on a grid or at random, that may touch."""
    k, distance = round(log_uniform(rng, 3, 45)), log_uniform(rng, 3.6, 9)
    side = int(np.ceil(np.sqrt(k * log_uniform(rng, 1, 6))))
    cells = rng.permutation(side * side)[:k]
    centres = cells % side + 1j * (cells // side) + rng.uniform(0, 0.15) * (rng.normal(size=(k, 2)) @ [1, 1j])
    rows, uneven = max(30, log_uniform(rng, 300, 1600) / k), rng.choice([0, 0.3, 1.2])
    sizes = np.maximum(15, rows * np.exp(uneven * rng.uniform(-1.5, 1, k))).astype(int)
    spreads = np.exp(rng.choice([0, 0.4]) * rng.uniform(-1.5, 0.5, k))
    return _table(
        rng,
        [
            distance * c + s * (rng.normal(size=(n, 2)) @ [1, 1j])
            for c, n, s in zip(centres, sizes, spreads, strict=True)
        ],
    )
