"""Pillow's exceptions for a bad file, as DataErrors too.

Each class here has the name of Pillow's and derives from it, so either handler catches it.
"""

import struct

import PIL.Image

from .._errors import DataError

# A damaged PNG may also raise SyntaxError or UnicodeError, which Python cannot join with OSError.
_PILLOWS: tuple[type[Exception], ...] = (
    OSError,
    FileNotFoundError,
    IsADirectoryError,
    NotADirectoryError,
    PermissionError,
    EOFError,
    IndexError,
    ValueError,
    struct.error,
    PIL.UnidentifiedImageError,
    PIL.Image.DecompressionBombError,
)


def _join(kind: type[Exception]) -> type[Exception]:
    bases = (DataError,) if kind is OSError else (DataError, kind)
    return type(kind.__name__, bases, {"__module__": __name__})


_JOINED = {kind: _join(kind) for kind in _PILLOWS}
_BY_NAME = {kind.__name__: kind for kind in _JOINED.values()}


def __getattr__(name: str) -> type[Exception]:
    """Lets pickle find the classes, whose names would hide the built-in ones here."""
    if name not in _BY_NAME:
        raise AttributeError(name)
    return _BY_NAME[name]


def as_data_error(error: Exception, file: object = None) -> Exception:
    """A copy of `error` that is a DataError too, or else `error` itself. A note names `file`."""
    joined = _JOINED.get(type(error))
    if joined is None:
        return error
    # Unlike `args`, these include the file name of an OSError.
    copy = joined(*error.__reduce__()[1])
    if file:
        copy.__dict__["__notes__"] = [f"The file is {file!r}."]
    return copy.with_traceback(error.__traceback__)


def raise_as_data_error(error: Exception, file: object) -> None:
    """Returns if that cannot be done, or is so already."""
    if (joined := as_data_error(error, file)) is not error:
        raise joined from error.__cause__
