"""Principal components."""

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import csr_array

from clusterreport.geometry.sparse import thinned

_EXACT_UP_TO = 400
_POWER_STEPS = 3


def principal_components(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The centred rows on their principal axes, and the axes' singular values, largest first."""
    left, spreads, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    return left * spreads, spreads


def singular_values(centred: np.ndarray, sparse: csr_array | None = None) -> np.ndarray:
    """Those that are more than rounding, largest first. `sparse` has the same rows before centring."""
    n, p = centred.shape
    if min(n, p) <= _EXACT_UP_TO:
        values = np.linalg.svd(centred, compute_uv=False)
        return values[values > 1e-10 * values[0]]
    if p > n and sparse is not None:
        products = (sparse @ sparse.T).toarray()
        products -= products.mean(axis=0)
        products -= products.mean(axis=1, keepdims=True)
    else:
        products = centred.T @ centred if p <= n else centred @ centred.T
    squares = np.linalg.eigvalsh(products)[::-1]
    return np.sqrt(squares[squares > 1e-14 * squares[0]])


def leading_axes(centred: np.ndarray, most: int) -> np.ndarray:
    """The first principal axes of centred rows, as columns; none in which the rows do not vary."""
    n, p = centred.shape
    if min(n, p) > _EXACT_UP_TO:
        from sklearn.utils.extmath import randomized_svd

        _, spreads, rows = randomized_svd(centred, most, n_iter=_POWER_STEPS, random_state=0)
        values, axes = spreads**2, rows.T
    else:
        values, axes = eigh(centred.T @ centred if p <= n else centred @ centred.T, driver="evd")
        values, axes = values[::-1][:most], axes[:, ::-1][:, :most]
        axes = axes if p <= n else centred.T @ axes
    axes = axes[:, values > 1e-12 * values[0]]
    return with_fixed_signs(axes / np.linalg.norm(axes, axis=0))


def sparse_axes(points: csr_array, most: int) -> np.ndarray:
    """The same for sparse rows, which centring would fill. Their axes around 0 span those around the mean."""
    from sklearn.utils.extmath import randomized_svd

    span = randomized_svd(points, most + 1, n_iter=_POWER_STEPS, random_state=0)[2].T
    scores = points @ span
    return with_fixed_signs(span @ leading_axes(scores - scores.mean(axis=0), most))


def with_fixed_signs(axes: np.ndarray) -> np.ndarray:
    """Each column turned so that its largest entry is positive, since a solver may return either sign."""
    return axes * np.sign(axes[np.abs(axes).argmax(axis=0), range(axes.shape[1])])


def leading_scores(points: np.ndarray, most: int) -> np.ndarray:
    """The centred rows on their first principal axes."""
    if isinstance(sparse := thinned(points), csr_array):
        scores = sparse @ sparse_axes(sparse, most)
        return scores - scores.mean(axis=0)
    centred = points - points.mean(axis=0)
    return centred @ leading_axes(centred, most)
