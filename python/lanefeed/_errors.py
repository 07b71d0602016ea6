"""The exceptions of the library. Each message names the value or file, and the cause."""

import builtins
import os
import sys
import traceback
import warnings

_PACKAGE = os.path.dirname(__file__) + os.sep


class Error(Exception):
    """The base of every exception of the library."""


class ArgumentError(Error, ValueError):
    """The caller asked for something impossible: a zero size, a step that cannot be honoured."""


class DataError(Error, OSError):
    """A file, folder or stream is missing, unreadable, damaged, unsupported or past a limit.

    It is an OSError, as Pillow's errors for a bad file are.
    """


class TimeoutError(Error, builtins.TimeoutError):
    """A sample did not arrive in the time allowed.

    It is also the built-in TimeoutError, which `from lanefeed import *` leaves in place.
    """


class LoaderWarning(UserWarning):
    """A skipped sample, a long wait, too few CPUs, or a recipe that is slower than it need be."""


def describe(error: BaseException) -> bytes:
    """What a worker thread passes on of an exception: its text, and then where it came from."""
    notes = "".join(f"\n{note}" for note in getattr(error, "__notes__", ()))
    if isinstance(error, Error):
        text = f"{error}{notes}"
    else:
        # The innermost frames, since the library cuts a message short at about 10 KB.
        frames = "".join(traceback.format_tb(error.__traceback__, limit=-20)).rstrip()
        text = f"{type(error).__name__}: {error}{notes}\nThe worker's traceback:\n{frames}"
    return text.replace("\0", "\\0").encode(errors="backslashreplace")


def warn(message: str) -> None:
    """A LoaderWarning, attributed to the first caller outside this package."""
    frame, level = sys._getframe(), 1
    while frame.f_back is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, LoaderWarning, stacklevel=level)
