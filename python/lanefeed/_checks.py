"""Refuses an argument of the wrong type, and says what to give."""

import numbers
import reprlib

from ._errors import ArgumentError


def check_type(value: object, kind: type, name: str, wanted: str) -> None:
    if not isinstance(value, kind):
        raise ArgumentError(f"{name} cannot be {_shown(value)}: give {wanted}")


def check_function(value: object, name: str) -> None:
    if not callable(value):
        raise ArgumentError(f"{name} cannot be {_shown(value)}: give a function")


def _shown(value: object) -> str:
    """The repr of a data set or a transform fills many lines."""
    if value is None or isinstance(value, str | numbers.Number):
        return reprlib.repr(value)
    kind = type(value)
    library = kind.__module__.partition(".")[0].replace("builtins", "Python")
    return f"{library}'s {kind.__name__}"
