"""What the public classes and functions have in common."""

import inspect
from collections.abc import Iterable, Mapping
from typing import Any


def publish(namespace: Mapping[str, Any], names: Iterable[str]) -> None:
    """Makes help, tracebacks and pickles name the package, so that its private modules may move."""
    for name in names:
        value = namespace[name]
        if inspect.isfunction(value) or isinstance(value, type):
            value.__module__ = namespace["__name__"]
