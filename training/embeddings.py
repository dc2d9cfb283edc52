"""Seeded tables that resemble sentence embeddings: topics made of phrasings, in many faint directions."""

import numpy as np
import pandas as pd

from training.tables import log_uniform

_WIDTH = 192


def embeddings(rng):
    """Rows of length 1. Topics come in families, and share traits such as tone or the places they name."""
    k = round(log_uniform(rng, 3, 26))
    n = round(np.clip(log_uniform(rng, 200, 2000), 35 * k, 2000))
    shares = rng.dirichlet(np.full(k, rng.choice([1.5, 5, 100])))
    labels = np.r_[np.arange(k).repeat(10), rng.choice(k, n - 10 * k, p=shares)]
    spectrum = np.arange(6, _WIDTH + 6) ** -rng.uniform(0.25, 0.5)

    def directions(count):
        points = rng.normal(size=(count, _WIDTH)) * spectrum
        return points / np.linalg.norm(points, axis=1, keepdims=True)

    def shared(rows, count):
        """One of `count` directions for each row, the first ones most often."""
        odds = np.arange(1, count + 1) ** -rng.uniform(0.4, 1.1)
        return directions(count)[rng.choice(count, rows, p=odds / odds.sum())]

    strength = log_uniform(rng, 0.28, 2.5)  # from essays to stock phrases
    centres = directions(k) + rng.uniform(0, 0.9) * shared(k, max(2, k // 2))
    points = strength * centres[labels] * rng.lognormal(0, rng.uniform(0.1, 0.4), (n, 1))
    lumps, spread = strength * rng.uniform(0.4, 1.4), strength * log_uniform(rng, 0.1, 0.7)
    usual_phrasings = log_uniform(rng, 3, 16)
    for topic in range(k):
        rows = np.flatnonzero(labels == topic)
        phrasings = shared(len(rows), round(usual_phrasings * log_uniform(rng, 0.6, 1.6)))
        points[rows] += lumps * rng.lognormal(0, 0.25) * phrasings
        points[rows] += spread * rng.normal(size=(len(rows), 5)) @ directions(5) / np.sqrt(5)
    for _ in range(3):
        has_trait = rng.uniform(size=k) < rng.uniform(0.3, 1)
        traits = shared(n, round(log_uniform(rng, 3, 40))) * has_trait[labels, None]
        points += rng.uniform(0.1, 0.6) * np.sqrt(strength) * traits
    is_mixed = rng.uniform(size=n) < rng.uniform(-0.1, 0.3)
    points[is_mixed] += (
        strength * rng.uniform(0, 1.3, (is_mixed.sum(), 1)) * rng.choice(centres, is_mixed.sum())
    )
    points += rng.uniform(0.5, 1) * directions(n) + rng.uniform(0.2, 1) * directions(1)
    return pd.DataFrame(points / np.linalg.norm(points, axis=1, keepdims=True)).add_prefix("e"), labels
