"""Seeded tables that resemble sentence embeddings: topics made of phrasings, in many faint directions."""

import numpy as np
import pandas as pd

from training.tables import log_uniform

_WIDTH = 192


def embeddings(rng):
    """Rows of length 1. Topics come in families, and share traits such as tone or the places they name."""
    k = round(log_uniform(rng, 3.5, 22))
    n = round(np.clip(log_uniform(rng, 200, 2000), 35 * k, 2000))
    shares = rng.dirichlet(np.full(k, rng.choice([1.5, 5, 100])))
    labels = np.r_[np.arange(k).repeat(10), rng.choice(k, n - 10 * k, p=shares)]
    spectrum = np.arange(6, _WIDTH + 6) ** -rng.uniform(0.35, 0.75)

    def directions(count):
        points = rng.normal(size=(count, _WIDTH)) * spectrum
        return points / np.linalg.norm(points, axis=1, keepdims=True)

    def some_of(choices, rows):
        """One for each row, the first ones most often."""
        odds = np.arange(1, len(choices) + 1) ** -rng.uniform(0.2, 1)
        return rng.choice(choices, rows, p=odds / odds.sum())

    strength = log_uniform(rng, 0.22, 1.6)  # from essays to stock phrases
    centres = directions(k) + rng.uniform(0, 0.9) * some_of(directions(max(2, k // 2)), k)
    points = strength * centres[labels] * rng.lognormal(0, rng.uniform(0.1, 0.4), (n, 1))
    lumps, spread = strength * rng.uniform(0.7, 1.7), strength * log_uniform(rng, 0.1, 0.7)
    usual_phrasings, overlap = log_uniform(rng, 3, 24), rng.uniform(0.05, 0.4)
    for topic in range(k):
        rows = np.flatnonzero(labels == topic)
        count = round(usual_phrasings * log_uniform(rng, 0.6, 1.6))
        leanings = overlap * rng.exponential(size=(count, 1)) * rng.choice(centres, count)
        phrasings = some_of(directions(count) + leanings, len(rows))
        points[rows] += lumps * rng.lognormal(0, 0.25) * phrasings
        points[rows] += spread * rng.normal(size=(len(rows), 5)) @ directions(5) / np.sqrt(5)
    for _ in range(3):
        has_trait = rng.uniform(size=k) < rng.uniform(0.3, 1)
        traits = some_of(directions(round(log_uniform(rng, 3, 40))), n) * has_trait[labels, None]
        points += rng.uniform(0.15, 0.7) * np.sqrt(strength) * traits
    is_mixed = rng.uniform(size=n) < rng.uniform(-0.1, 0.3)
    points[is_mixed] += (
        strength * rng.uniform(0, 1.3, (is_mixed.sum(), 1)) * rng.choice(centres, is_mixed.sum())
    )
    points += rng.uniform(0.5, 1) * directions(n) + rng.uniform(0.2, 1) * directions(1)
    return pd.DataFrame(points / np.linalg.norm(points, axis=1, keepdims=True)).add_prefix("e"), labels
