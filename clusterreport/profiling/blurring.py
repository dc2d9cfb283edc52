"""A space without the gaps between categories, ratings and rounded values, of which t-SNE makes islands."""

from dataclasses import replace

import numpy as np
import pandas as pd

from clusterreport.catalog.metrics import METRICS
from clusterreport.geometry.random import generator
from clusterreport.geometry.space import Space
from clusterreport.geometry.steps import rounding_widths
from clusterreport.geometry.view import View

_MOST_FEATURES = 300  # among more, no one step counts
_NEIGHBOUR = 10
_WIDE_STEP = 0.4  # of the distance to that neighbour; a narrower step makes no island
# Categories have no values in between. They move closer, since a blur that closed their gaps would hide more.
_KEPT, _BLUR = 1 / 3, 0.5  # the share of the step that is kept, and the standard deviation as a share of that


def blurred(view: View, rows: np.ndarray, seed: int) -> Space:
    """These rows of the view's sample, with each value spread over its step, if any step is wide."""
    whole, preparation = view.space, replace(view.preparation, projection=None)
    space = whole if len(rows) == whole.n else whole.subset(rows)
    if preparation.is_matrix or len(preparation.feature_names) > _MOST_FEATURES:
        return space
    features, is_numeric = view.data.encode(preparation, view.sample[rows]), preparation.is_numeric
    numbers, levels = pd.DataFrame(features[:, is_numeric]), pd.DataFrame(features[:, ~is_numeric])
    if METRICS[preparation.metric].codes_categories and levels.size:
        levels = pd.get_dummies(levels.astype("category"), dtype=float)
    features = np.nan_to_num(np.hstack([numbers.fillna(numbers.median()), levels]))
    widths = np.column_stack([rounding_widths(column) for column in features.T])
    own = slice(numbers.shape[1], None)  # the levels' indicators, in which a gap lies between 0 and 1
    widths[:, own] = np.ptp(features[:, own], axis=0)
    # How each feature moves a row: by itself, through the view's components, or through MDS.
    points = whole.centred[rows]
    effects = np.linalg.lstsq(features - features.mean(axis=0), points, rcond=1e-9)[0]
    steps = np.median(widths, axis=0) * np.linalg.norm(effects, axis=1)
    is_wide = steps > _WIDE_STEP * np.median(space.neighbours(_NEIGHBOUR)[1][:, -1])
    if not is_wide.any():
        return space
    rng = generator(seed)
    moves = widths * np.hstack([rng.uniform(-0.5, 0.5, numbers.shape), rng.normal(0, _BLUR, levels.shape)])
    moves[:, own] = (_KEPT * (features + moves) - features)[:, own] if is_wide[own].any() else 0
    return Space(points + moves @ effects)
