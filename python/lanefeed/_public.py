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
        if isinstance(value, type):
            for member in vars(value).values():
                # An enumeration has some of the standard library's own functions.
                if inspect.isfunction(member) and str(member.__module__).startswith("lanefeed."):
                    member.__module__ = namespace["__name__"]
