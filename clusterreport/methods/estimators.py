"""Any scikit-learn clusterer, or a Pipeline that ends in one, as a method."""

import inspect
from typing import Any

import numpy as np

from clusterreport.errors import InputError
from clusterreport.methods.fit import Fit, Task

_COUNTS = ("n_clusters", "n_components")  # where an estimator has both, the second counts dimensions
_CUTS = ("distance_threshold", "threshold")  # with one of these, a count of None asks it to find its own


def fit_estimator(estimator: Any, task: Task) -> list[Fit]:
    """A fit of a copy for each k or, if its number of clusters is set or its own to find, just one."""
    final = pipeline_steps(estimator)[-1]
    count = next((name for name in _COUNTS if hasattr(final, name)), None)
    if count is None or not _is_unset(final, count):
        return [_fit(estimator, task)]
    # The default may have been meant, since nothing tells it from no setting.
    default = getattr(final, count)
    ks = task.ks if task.is_refit or not default or default >= task.space.n else sorted({*task.ks, default})
    return [_fit(estimator, task, **{count: k}) for k in ks]


def _is_unset(estimator: Any, count: str) -> bool:
    value = getattr(estimator, count)
    if value is None:
        return all(getattr(estimator, name, None) is None for name in _CUTS)
    parameter = inspect.signature(type(estimator)).parameters.get(count)
    return parameter is not None and value == parameter.default


def pipeline_steps(estimator: Any) -> list[Any]:
    """A Pipeline's estimators, or this one alone."""
    if not hasattr(estimator, "named_steps"):
        return [estimator]
    return [
        each
        for _, step in estimator.steps
        if step not in (None, "passthrough")
        for each in pipeline_steps(step)
    ]


def _fit(estimator: Any, task: Task, **settings: int) -> Fit:
    """Each step is seeded if it was not."""
    from sklearn.base import clone

    model = clone(estimator, safe=False)
    steps = pipeline_steps(model)
    for name, value in settings.items():
        setattr(steps[-1], name, value)
    for step in steps:
        if getattr(step, "random_state", 0) is None:
            step.random_state = task.seed
    is_precomputed = getattr(steps[0], "metric", None) == "precomputed"
    given = task.space.matrix if is_precomputed else task.space.coordinates
    try:
        labels = model.fit_predict(given.copy())
    except (ValueError, TypeError) as error:
        raise InputError(f"{type(model).__name__} failed: {error} Change its parameters.") from error
    return Fit(np.maximum(np.asarray(labels, dtype=int), -1))
