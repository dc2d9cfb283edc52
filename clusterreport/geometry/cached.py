"""A cached property for objects that threads share."""

from collections.abc import Callable
from threading import RLock
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class cached(Generic[Value]):
    """Computes once, with a lock per object and property.

    `functools.cached_property` has one lock for all objects in Python 3.11, and none after it.
    """

    def __init__(self, compute: Callable[[Any], Value]):
        self.compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: Any, owner: Any = None) -> Value:
        if instance is None:
            return self  # type: ignore[return-value]
        name, state = self.compute.__name__, vars(instance)
        with state.setdefault(f"_{name}_lock", RLock()):
            try:
                if name not in state:
                    state[name] = self.compute(instance)
            finally:
                state.pop(f"_{name}_lock", None)  # a lock cannot be pickled
        return state[name]
