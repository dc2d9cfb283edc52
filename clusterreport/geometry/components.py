"""Principal components."""

import numpy as np

from clusterreport.geometry.random import generator

_EXACT_UP_TO = 400
_SPARE_AXES, _POWER_STEPS = 10, 3


def principal_components(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The centred rows on their principal axes, and the axes' singular values, largest first."""
    left, spreads, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    return left * spreads, spreads


def singular_values(centred: np.ndarray) -> np.ndarray:
    """Those that are more than rounding, largest first."""
    n, p = centred.shape
    if min(n, p) <= _EXACT_UP_TO:
        values = np.linalg.svd(centred, compute_uv=False)
        return values[values > 1e-10 * values[0]]
    squares = np.linalg.eigvalsh(centred.T @ centred if p <= n else centred @ centred.T)[::-1]
    return np.sqrt(squares[squares > 1e-14 * squares[0]])


def leading_axes(centred: np.ndarray, most: int) -> np.ndarray:
    """The first principal axes of centred rows, as columns; none in which the rows do not vary."""
    from scipy.linalg import eigh

    n, p = centred.shape
    if min(n, p) > _EXACT_UP_TO:
        _, spreads, rows = np.linalg.svd(_leading_range(centred, most).T @ centred, full_matrices=False)
        values, axes = spreads[:most] ** 2, rows[:most].T
    else:
        values, axes = eigh(centred.T @ centred if p <= n else centred @ centred.T, driver="evd")
        values, axes = values[::-1][:most], axes[:, ::-1][:, :most]
        axes = axes if p <= n else centred.T @ axes
    axes = axes[:, values > 1e-12 * values[0]]
    return (
        axes / np.linalg.norm(axes, axis=0) * np.sign(axes[np.abs(axes).argmax(axis=0), range(axes.shape[1])])
    )


def _leading_range(centred: np.ndarray, most: int) -> np.ndarray:
    """An orthonormal basis that about holds the first scores (Halko, Martinsson and Tropp 2011).

    It need only be about right, so the search is in single precision.
    """
    rough = np.empty(centred.shape, dtype=np.float32)
    np.divide(centred, max(centred.max(), -centred.min()) or 1, out=rough, casting="same_kind")
    basis = rough @ generator(0).standard_normal((len(rough.T), most + _SPARE_AXES), dtype=np.float32)
    for _ in range(_POWER_STEPS):
        basis = rough @ (np.linalg.qr(basis)[0].T @ rough).T
    return np.linalg.qr(basis.astype(float))[0]


def leading_scores(points: np.ndarray, most: int) -> np.ndarray:
    """The centred rows on their first principal axes."""
    centred = points - points.mean(axis=0)
    return centred @ leading_axes(centred, most)
