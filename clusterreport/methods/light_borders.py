"""How far a clustering goes against the column weights, for the choices that are blind to scale."""

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist


def border_lightness(labels: np.ndarray, weighted: np.ndarray, unweighted: np.ndarray) -> float:
    """0 if each cluster differs from all others in columns of at least the mean weight, and else more.

    A border's weight is the factor by which the column weights stretch the squared distance between the two
    centres. Each row counts the squared log shortfall of its cluster's lightest border.
    The rows' coordinates, with and without the weights, must be centred.
    """
    _, codes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    averaging = sparse.csc_array((1 / sizes[codes], codes, np.arange(len(codes) + 1)))
    centres = (averaging @ points / np.linalg.norm(points) for points in (weighted, unweighted))
    stretched, plain = (np.log(cdist(each, each, "sqeuclidean") + np.finfo(float).tiny) for each in centres)
    return float(np.average((plain - stretched).max(axis=1) ** 2, weights=sizes))
