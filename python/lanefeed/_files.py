"""The bytes of an encoded image, from memory or from a file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ._arrays import as_array
from ._errors import ArgumentError, DataError
from ._types import Encoded, Pixels


def as_encoded(value: Encoded, max_file_bytes: int) -> Pixels:
    """The bytes of an encoded image, or of the file that holds one."""
    if isinstance(value, str | os.PathLike):
        value = read_file(value, max_file_bytes)
    array = as_array(value)
    if array.dtype != np.uint8 or array.ndim != 1:
        raise ArgumentError(
            f"an encoded image must be a path, bytes or a flat uint8 array, "
            f"not {array.dtype} of shape {array.shape}"
        )
    return np.ascontiguousarray(array)


def read_file(path: str | os.PathLike[str], max_bytes: int) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            size = os.fstat(file.fileno()).st_size
            # A pipe or a device has no size to go by.
            data = b"" if size > max_bytes else _read_at_most(file, size, max_bytes + 1)
    except OSError as error:
        raise DataError(f"cannot read the file: {error.strerror}") from error
    if max(size, len(data)) > max_bytes:
        raise DataError(f"the file has more than the limit of {max_bytes} bytes (max_file_bytes)")
    return data


def _read_at_most(file: Any, expected: int, limit: int) -> bytes:
    parts = [file.read(expected)]
    left = limit - len(parts[0])
    while left > 0 and (part := file.read(min(left, 1 << 16))):
        parts.append(part)
        left -= len(part)
    return b"".join(parts)


@contextmanager
def naming(data: object) -> Iterator[None]:
    """If `data` is a path, puts it in front of the library's errors."""
    try:
        yield
    except (ArgumentError, DataError) as error:
        if isinstance(data, str | os.PathLike):
            error.args = (f"{os.fsdecode(data)}: {error}",)
        raise
