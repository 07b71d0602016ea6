"""Makes `PIL.Image.open` give lazy images, on one thread and for one call at a time."""

import io
import os
import struct
import threading
from typing import IO, Any

import PIL.Image

from .._checks import check_type
from .._index import SeekIndex
from ._context import Settings, Tally, count_for_pillow, current
from ._errors import as_data_error
from ._file import make_lazy
from ._image import LEAST_PIXELS
from ._version import unknown_pillow

_PLUGIN = "LANEFEED"
# By their first two bytes. Files of other formats may be huge, and be read only in part.
_FORMATS = {b"\xff\xd8": "JPEG", b"\x89P": "PNG", b"RI": "WEBP", b"BM": "BMP"}
# With these a plugin tells Pillow that a file is not of its format.
_DECLINED = (SyntaxError, IndexError, TypeError, struct.error)

_registering = threading.Lock()


class lazy_opening:  # noqa: N801,RUF100
    """Within it, and on that thread only, `PIL.Image.open` gives lazy images.

    It may be entered any number of times, and by several threads at once. With `data_errors`,
    what Pillow raises for a bad file is a DataError too.
    """

    def __init__(
        self, index: SeekIndex | None = None, tally: Tally | None = None, data_errors: bool = False
    ) -> None:
        self._settings = Settings(index, tally, data_errors)

    def __enter__(self) -> None:
        if PIL.Image.ID[:1] != [_PLUGIN]:
            _register()
        current.calls.append(self._settings)

    def __exit__(self, *error: object) -> None:
        current.calls.pop()


def open(
    file: str | os.PathLike[str] | IO[bytes] | bytes, *, index: SeekIndex | None = None
) -> PIL.Image.Image:
    """Opens a path, a binary file or an image's bytes as `PIL.Image.open` does, but lazily.

    The image notes crops, resizes and other work, and runs them natively when its pixels are used.
    It gives Pillow's results and raises Pillow's exceptions. A JPEG, PNG, WebP or BMP file is read
    and closed at once. `index` speeds up a JPEG that was seen before. Thread-safe.
    """
    if index is not None:
        check_type(index, SeekIndex, "index", "a lanefeed.SeekIndex")
    source = io.BytesIO(file) if isinstance(file, bytes | bytearray | memoryview) else file
    outer = current.calls[-1] or Settings()
    with lazy_opening(index or outer.index, outer.tally, outer.data_errors):
        return PIL.Image.open(source)


def _register() -> None:
    """Pillow asks its plugins in the order of a list. Outside a call, this one takes no file."""
    with _registering:
        PIL.Image.preinit()
        __import__("PIL.WebPImagePlugin")
        PIL.Image.register_open(_PLUGIN, _open, _accept)
        PIL.Image.ID[:] = [_PLUGIN, *(name for name in PIL.Image.ID if name != _PLUGIN)]


def _accept(prefix: bytes) -> bool:
    return current.calls[-1] is not None


def _open(file: Any, name: Any) -> Any:
    """`name` is empty unless Pillow has opened the file itself."""
    settings = current.calls[-1] or Settings()
    try:
        return _open_lazily(file, name, settings) or _open_plainly(file, name, settings)
    except Exception as error:
        if not settings.data_errors or isinstance(error, _DECLINED):
            raise
        joined = as_data_error(error, name or getattr(file, "name", None))
        if joined is error:
            raise
        raise joined from error.__cause__


def _open_lazily(file: Any, name: Any, settings: Settings) -> Any:
    prefix = file.read(16)
    factory, accept = PIL.Image.OPEN.get(_FORMATS.get(prefix[:2], ""), (None, None))
    if factory is None or accept is None or accept(prefix) is not True:
        return None
    if unknown_pillow() is not None:
        return None
    file.seek(0)
    try:
        image = factory(io.BytesIO(file.read()) if name else file, name)
    except _DECLINED:
        return None
    pixels = image.width * image.height
    limit = PIL.Image.MAX_IMAGE_PIXELS
    if settings.data_errors and limit is not None and pixels > 2 * limit:
        return None
    if name:
        file.close()
    if not type(image).__module__.startswith("PIL."):
        return image
    if pixels >= LEAST_PIXELS or settings.data_errors:
        make_lazy(image, settings.data_errors)
    elif settings.tally is not None:
        settings.tally.pillow["all work on a tiny image, where it is the faster"] += 1
    return image


def _open_plainly(file: Any, name: Any, settings: Settings) -> Any:
    """Leaves the file to the other plugins."""
    if not settings.data_errors:
        count_for_pillow(unknown_pillow() or "decoding a file that is no JPEG, PNG, WebP or BMP")
        raise SyntaxError("not for this plugin")
    # Their errors are within reach only if they are asked from here.
    current.calls.append(None)
    try:
        if not name or isinstance(file, io.BytesIO):
            image = PIL.Image.open(file)
        else:
            image = PIL.Image.open(name)
            file.close()
    finally:
        current.calls.pop()
    count_for_pillow(unknown_pillow() or "decoding a file that is no JPEG, PNG, WebP or BMP")
    return image
