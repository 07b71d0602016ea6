"""An opened file as a lazy image. Pillow's own plugin reads the header, so `info` is Pillow's.

Only a sound baseline JPEG is left undecoded by `load`. Nothing short of decoding could vouch for
any other file, so Pillow decodes those, and decides what is an error.
"""

import io
from functools import cache
from typing import Any

import PIL.JpegImagePlugin
from PIL._util import DeferredError

from .._index import SeekIndex
from ._context import count_for_pillow
from ._errors import raise_as_data_error
from ._image import LazyImage, Pending, is_worth_noting
from ._node import Node, node_of_jpeg

# In a smaller file, Lanefeed's decoder does not win back the time that it spends on its tables.
_LEAST_JPEG_BYTES = 8192


class LazyFile(LazyImage):
    """Mixed into the class of Pillow's plugin."""

    fp: Any
    tile: list[Any]
    _data_errors = False
    _index: SeekIndex | None = None

    def _node(self, costly: bool = False) -> Node | None:
        if self.tile:
            self.load()
        return super()._node(costly)

    def load(self) -> Any:
        file = self.fp
        try:
            return self._first_load() if self.__dict__.get("_im", self) is None else super().load()
        except Exception as error:
            if self._data_errors:
                _join(error, self, file)
            raise

    def _load_or_fail_later(self) -> None:
        """A bad file raises its error when it is used, as it would have without this call."""
        if self.fp is None:
            return
        try:
            self.load()
        except Exception as error:
            self._im = DeferredError(error)
            self.tile = []

    def _first_load(self) -> Any:
        is_jpeg = self._plain_class is PIL.JpegImagePlugin.JpegImageFile
        node = node_of_unloaded_jpeg(self, self._index) if is_jpeg else None
        if node is None:
            kind = "a JPEG that is small, progressive or unusual" if is_jpeg else self.format
            count_for_pillow(f"decoding {kind}")
            return super().load()
        # As Pillow leaves a file that it has loaded.
        self.tile = []
        self.map = None
        self.readonly = 0
        if self._exclusive_fp:
            self.fp.close()
        self.fp = None
        self._pending = Pending(node)
        del self._im
        return self._pending


@cache
def _lazy_class(plain: Any) -> Any:
    members = {"_plain_class": plain, "__module__": __name__}
    return type(plain)(f"Lazy{plain.__name__}", (LazyFile, plain), members)


def make_lazy(image: Any, data_errors: bool, index: SeekIndex | None = None) -> None:
    """Changes the class of an image that one of Pillow's own plugins has opened."""
    image.__class__ = _lazy_class(image.__class__)
    has_joined_errors = image.__dict__.pop("load", None) is not None
    image._data_errors = data_errors or has_joined_errors
    image._index = index


def join_errors(image: Any) -> None:
    """Makes the errors in loading an image DataErrors too, and leaves it of Pillow's class."""

    def load() -> Any:
        file = image.fp
        try:
            access = type(image).load(image)
        except Exception as error:
            _join(error, image, file)
            raise
        if image.load is load:
            del image.load
        return access

    image.load = load


def _join(error: Exception, image: Any, file: Any) -> None:
    # With no file, the error is that of a closed image.
    if file is not None:
        raise_as_data_error(error, image.filename or getattr(file, "name", None))


def node_of_unloaded_jpeg(image: Any, index: SeekIndex | None = None) -> Node | None:
    """None if Pillow is to decode it, as after `draft`."""
    whole = ("jpeg", (0, 0, *image.size), 0, (image.mode, ""))
    if image.fp is None or image.decoderconfig or image.tile != [whole]:
        return None
    if not is_worth_noting(image):
        return None
    image.fp.seek(0)
    data = _read_all(image.fp)
    if data is None or len(data) < _LEAST_JPEG_BYTES:
        return None
    return node_of_jpeg(data, image.size, image.mode, index)


def _read_all(file: Any) -> bytes | None:
    try:
        data = file.read()
    except (OSError, TypeError):  # Pillow meets the same, or else reads in a way that works
        return None
    return data if type(data) is bytes else None


def in_memory(file: Any) -> io.BytesIO:
    """Reads a file that Pillow has opened, and closes it."""
    with file:
        file.seek(0)
        return io.BytesIO(file.read())
