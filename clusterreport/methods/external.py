"""Any scikit-learn clusterer as a method."""

import json
from typing import Any

import numpy as np

from clusterreport.errors import InputError, unknown_name
from clusterreport.methods.fit import Fit, Task


def _known() -> dict[str, type]:
    """The only classes that a config can name, since a config must not run other code."""
    from sklearn import cluster, mixture

    found = {name: getattr(module, name) for module in (cluster, mixture) for name in module.__all__}
    return {name: kind for name, kind in found.items() if hasattr(kind, "fit_predict")}


def to_spec(estimator: Any) -> dict[str, Any]:
    """The estimator as a config can hold it."""
    if isinstance(estimator, dict):
        return estimator
    name = type(estimator).__name__
    remedy = "Use cr.analyze with it, or fit it yourself and pass its result as labels=."
    if type(estimator) not in _known().values():
        raise InputError(f"A bundle can record only scikit-learn's own clusterers, not {name}. {remedy}")
    try:
        params = json.dumps(
            estimator.get_params(deep=False), allow_nan=True, default=lambda array: array.tolist()
        )
    except AttributeError:
        raise InputError(f"A bundle cannot record the parameters of this {name}. {remedy}") from None
    return {"name": name, "params": json.loads(params)}


def from_spec(spec: Any) -> Any:
    """An estimator, from `to_spec` or as it is."""
    if not isinstance(spec, dict):
        if isinstance(spec, type) or not hasattr(spec, "fit_predict"):
            raise InputError(
                f"{spec!r} is not a clusterer. Pass a method's name, or an object with fit_predict."
            )
        return spec
    known, name = _known(), str(spec.get("name"))
    if name not in known:
        raise unknown_name("scikit-learn clusterer", name, known)
    try:
        return known[name](**spec.get("params", {}))
    except TypeError as error:
        raise InputError(f"The params of {name} are wrong: {error}. Correct them in the config.") from None


def fit_estimator(estimator: Any, task: Task) -> list[Fit]:
    """One fit of a copy, with the estimator's own parameters; it is seeded if it was not."""
    from sklearn.base import clone

    model = clone(estimator, safe=False)
    if getattr(model, "random_state", 0) is None:
        model.random_state = task.seed
    given = task.space.matrix if getattr(model, "metric", None) == "precomputed" else task.space.coordinates
    try:
        labels = model.fit_predict(given.copy())
    except ValueError as error:
        raise InputError(f"{type(model).__name__} failed: {error} Change its parameters.") from error
    return [Fit(np.maximum(np.asarray(labels, dtype=int), -1))]
