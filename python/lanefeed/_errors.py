"""The exceptions of the library. Each message names the value or file, and the cause."""

import builtins
import traceback


class Error(Exception):
    """The base of every exception of the library."""

    __module__ = "lanefeed"


class ArgumentError(Error, ValueError):
    """The caller asked for something impossible: a zero size, a step that cannot be honoured."""

    __module__ = "lanefeed"


class DataError(Error, OSError):
    """A file, folder or stream is missing, unreadable, damaged, unsupported or past a limit.

    It is an OSError, as Pillow's errors for a bad file are.
    """

    __module__ = "lanefeed"


class TimeoutError(Error, builtins.TimeoutError):
    """A sample did not arrive in the time allowed."""

    __module__ = "lanefeed"


class LoaderWarning(UserWarning):
    """A skipped sample, a long wait, too few CPUs, or a recipe that is slower than it need be."""

    __module__ = "lanefeed"


def describe(error: BaseException) -> bytes:
    """What a worker thread passes on of an exception: its text, and then where it came from."""
    if isinstance(error, Error):
        text = str(error)
    else:
        # The innermost frames, since the library cuts a message short at about 10 KB.
        frames = "".join(traceback.format_tb(error.__traceback__, limit=-20)).rstrip()
        text = f"{type(error).__name__}: {error}\nThe worker's traceback:\n{frames}"
    return text.replace("\0", "\\0").encode(errors="backslashreplace")
