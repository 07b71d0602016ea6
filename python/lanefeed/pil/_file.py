"""An opened file as a lazy image. Pillow's own plugin reads the header, so `info` is Pillow's.

Only a sound baseline JPEG is left undecoded by `load`. Pillow decodes all else, as fast as any
other library would, and so decides what is an error.
"""

import io
from functools import cache
from typing import Any

import PIL.Image
import PIL.JpegImagePlugin

from .._index import SeekIndex
from ._context import count_for_pillow
from ._errors import raise_as_data_error
from ._image import LazyImage, Pending, is_worth_noting
from ._node import Node, node_of_jpeg


class LazyFile(LazyImage):
    """Mixed into the class of Pillow's plugin."""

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
            if self._data_errors and file is not None:
                raise_as_data_error(error, self.filename or getattr(file, "name", None))
            raise

    def _first_load(self) -> Any:
        is_jpeg = self._plain_class is PIL.JpegImagePlugin.JpegImageFile
        node = node_of_unloaded_jpeg(self, self._index) if is_jpeg else None
        if node is None:
            kind = "a JPEG that is small, progressive or unusual" if is_jpeg else self.format
            count_for_pillow(f"decoding {kind}")
            return super().load()
        # As Pillow leaves a file that it has loaded.
        self.tile: list[Any] = []
        self.map = None
        self.readonly = 0
        if self._exclusive_fp:
            self.fp.close()
        self.fp: Any = None
        self._pending = Pending(node)
        del self._im
        return self._pending


@cache
def _lazy_class(plain: type) -> type:
    members = {"_plain_class": plain, "__module__": __name__}
    return type(plain)(f"Lazy{plain.__name__}", (LazyFile, plain), members)  # type: ignore[misc]


def make_lazy(image: Any, data_errors: bool, index: SeekIndex | None = None) -> None:
    """Changes the class of an image that one of Pillow's own plugins has just opened."""
    image.__class__ = _lazy_class(type(image))  # type: ignore[arg-type,unused-ignore]
    image._data_errors = data_errors
    image._index = index


def node_of_unloaded_jpeg(image: Any, index: SeekIndex | None = None) -> Node | None:
    """None if Pillow is to decode it, as after `draft`."""
    whole = ("jpeg", (0, 0, *image.size), 0, (image.mode, ""))
    if image.fp is None or image.decoderconfig or image.tile != [whole]:
        return None
    if not is_worth_noting(image):
        return None
    image.fp.seek(0)
    data = _read_all(image.fp)
    return None if data is None else node_of_jpeg(data, image.size, image.mode, index)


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
