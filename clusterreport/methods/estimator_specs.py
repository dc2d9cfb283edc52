"""Estimators as a config holds them: the name of one of scikit-learn's classes, and plain parameters."""

import inspect
import json
from importlib import import_module
from itertools import chain
from typing import Any

from clusterreport.errors import InputError, unknown_name
from clusterreport.methods.estimators import pipeline_steps

# The only classes that a config can name, since a config must not run other code.
_MODULES = {
    "clusterer": ["cluster", "mixture"],
    "transformer": [
        "cluster",
        "decomposition",
        "feature_selection",
        "impute",
        "kernel_approximation",
        "manifold",
        "neighbors",
        "preprocessing",
        "random_projection",
    ],
}
_METHODS = {"clusterer": "fit_predict", "transformer": "fit_transform"}
_CACHE = "memory"  # is dropped: it changes no result, and to load its pickles would be to run them
_REMEDY = "Use cr.analyze with it, or fit it yourself and pass its result as labels=."


def _classes(kind: str) -> dict[str, type]:
    members = (vars(import_module(f"sklearn.{module}")).items() for module in _MODULES[kind])
    public = {name: each for name, each in chain(*members) if not name.startswith("_")}
    return {
        name: each for name, each in public.items() if inspect.isclass(each) and hasattr(each, _METHODS[kind])
    }


def _kinds(steps: list[Any]) -> list[tuple[Any, str]]:
    return list(zip(steps, ["transformer"] * (len(steps) - 1) + ["clusterer"], strict=True))


def to_spec(estimator: Any) -> dict[str, Any]:
    """A Pipeline has `steps` in place of `params`."""
    from sklearn.pipeline import Pipeline

    if isinstance(estimator, dict):
        return estimator
    if type(estimator) is Pipeline:
        return {"name": "Pipeline", "steps": [_spec(*each) for each in _kinds(pipeline_steps(estimator))]}
    return _spec(estimator, "clusterer")


def _spec(estimator: Any, kind: str) -> dict[str, Any]:
    name, params = type(estimator).__name__, {}
    if type(estimator) not in _classes(kind).values():
        raise InputError(f"A bundle can record only scikit-learn's own {kind}s, not {name}. {_REMEDY}")
    for key, parameter in inspect.signature(type(estimator)).parameters.items():
        value = None if key == _CACHE else getattr(estimator, key)
        try:
            params[key] = json.loads(json.dumps(value, default=lambda array: array.tolist()))
        except (AttributeError, TypeError):
            if value is not parameter.default:
                raise InputError(f"A bundle cannot record the {key} of this {name}. {_REMEDY}") from None
    return {"name": name, "params": params}


def from_spec(spec: Any) -> Any:
    """An estimator, from `to_spec` or as it is."""
    from sklearn.pipeline import make_pipeline

    if not isinstance(spec, dict):
        if isinstance(spec, type) or not hasattr(spec, "fit_predict"):
            raise InputError(
                f"{spec!r} is not a clusterer. Pass a method's name, or an object with fit_predict."
            )
        return spec
    if spec.get("name") != "Pipeline":
        return _estimator(spec, "clusterer")
    steps = spec.get("steps")
    if not (steps and isinstance(steps, list) and all(isinstance(step, dict) for step in steps)):
        raise InputError("A Pipeline needs steps, each with a name and params. List them in the config.")
    return make_pipeline(*(_estimator(*each) for each in _kinds(steps)))


def _estimator(spec: dict[str, Any], kind: str) -> Any:
    known, name = _classes(kind), str(spec.get("name"))
    if name not in known:
        raise unknown_name(f"scikit-learn {kind}", name, known)
    try:
        estimator = known[name](**spec.get("params", {}))
    except TypeError as error:
        raise InputError(f"The params of {name} are wrong: {error}. Correct them in the config.") from None
    if hasattr(estimator, _CACHE):
        setattr(estimator, _CACHE, None)
    for key, parameter in inspect.signature(known[name]).parameters.items():
        if isinstance(parameter.default, tuple) and isinstance(value := getattr(estimator, key), list):
            setattr(estimator, key, tuple(value))  # which YAML does not tell from a list
    return estimator
