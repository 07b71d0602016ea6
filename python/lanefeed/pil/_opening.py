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
from ._errors import raise_as_data_error
from ._file import join_errors, make_lazy
from ._version import unknown_pillow

_PLUGIN = "LANEFEED"
# A file of another format may be huge, and be read only in part.
_FORMATS = ("JPEG", "PNG", "WEBP", "BMP")
# A smaller file that gets only a crop or a flip would take longer than in Pillow.
_LEAST_PIXELS = 128 * 128
# With these a plugin tells Pillow that a file is not of its format.
_DECLINED = (SyntaxError, IndexError, TypeError, struct.error)

_registering = threading.Lock()


class lazy_opening:
    """Within it, and on that thread only, `PIL.Image.open` gives lazy images.

    It may be entered any number of times, and by several threads at once. With `data_errors`,
    what Pillow raises for a bad file is a DataError too.
    """

    def __init__(
        self, index: SeekIndex | None = None, tally: Tally | None = None, data_errors: bool = False
    ) -> None:
        self._settings = Settings(index, tally, data_errors)

    def __enter__(self) -> None:
        if _PLUGIN not in PIL.Image.OPEN:
            _register()
        current.calls.append(self._settings)

    def __exit__(self, *error: object) -> None:
        current.calls.pop()


def open(
    file: str | os.PathLike[str] | IO[bytes] | bytes, *, index: SeekIndex | None = None
) -> PIL.Image.Image:
    """Opens a path, a binary file or an image's bytes as `PIL.Image.open` does, but lazily.

    The image notes crops, resizes and other work, and runs them natively when its pixels are used.
    It gives Pillow's results. A JPEG, PNG, WebP or BMP file is read and closed at once. `index`
    speeds up a JPEG that was seen before. Raises what Pillow raises, at the same call. Thread-safe.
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
        # A stable sort: the others keep their order.
        PIL.Image.ID[:] = sorted(PIL.Image.ID, key=lambda format: format != _PLUGIN)


def _accept(prefix: bytes) -> bool:
    return current.calls[-1] is not None


def _open(file: Any, name: Any) -> Any:
    """`name` is empty unless Pillow has opened the file itself."""
    settings = current.calls[-1] or Settings()
    try:
        return _open_lazily(file, name, settings) or _open_plainly(file, name, settings)
    except Exception as error:
        if settings.data_errors and not isinstance(error, _DECLINED):
            raise_as_data_error(error, name or getattr(file, "name", None))
        raise


def _factory_for(prefix: bytes) -> Any:
    """That of the plugin which Pillow would ask next, if its format is one of ours."""
    plugins = PIL.Image.OPEN
    for format in PIL.Image.ID:
        factory, accept = plugins.get(format, (None, None))
        # Some of Pillow's own have no test of the first bytes, and decline later.
        if accept is None and not _is_pillows(factory):
            return None
        if accept is not None and accept is not _accept and (answer := accept(prefix)):
            return factory if format in _FORMATS and answer is True else None
    return None


def _is_pillows(value: object) -> bool:
    return getattr(value, "__module__", "").startswith("PIL.")


def _open_lazily(file: Any, name: Any, settings: Settings) -> Any:
    try:
        factory = _factory_for(file.read(16))
        if factory is None or unknown_pillow() is not None:
            return None
        file.seek(0)
        image = factory(io.BytesIO(file.read()) if name else file, name)
    except _DECLINED:
        return None
    width, height = image.size
    limit = PIL.Image.MAX_IMAGE_PIXELS
    if settings.data_errors and limit is not None and width * height > 2 * limit:
        return None
    if name:
        file.close()
    if width * height < _LEAST_PIXELS:
        if settings.tally is not None:
            settings.tally.pillow["all work on a tiny image, where it is the faster"] += 1
        if settings.data_errors and _is_pillows(image):
            join_errors(image)
    elif _is_pillows(image):
        make_lazy(image, settings.data_errors, settings.index)
    return image


def _open_plainly(file: Any, name: Any, settings: Settings) -> Any:
    """Leaves the file to the other plugins."""
    count_for_pillow(unknown_pillow() or "opening a file that is no JPEG, PNG, WebP or BMP")
    if not settings.data_errors:
        raise SyntaxError("not for this plugin")
    # Their errors are within reach only if they are asked from here.
    current.calls.append(None)
    try:
        # Pillow has read a pipe into memory, and it cannot be opened again.
        if not name or isinstance(file, io.BytesIO):
            image = PIL.Image.open(file)
        else:
            with file:
                image = PIL.Image.open(name)
    finally:
        current.calls.pop()
    if _is_pillows(image):
        join_errors(image)
    return image
