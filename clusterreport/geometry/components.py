"""Principal components."""

import numpy as np


def principal_components(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The centred rows on their principal axes, and the axes' singular values, largest first."""
    left, spreads, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    return left * spreads, spreads
