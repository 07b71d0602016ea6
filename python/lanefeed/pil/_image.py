"""A Pillow image that notes what is done to it, until something needs its pixels.

All of Pillow reaches an image's pixels through the attribute `_im`. A pending image lacks it, and
makes it on first use. So a method that is not written here is Pillow's own, on the right pixels.

Whoever has had `_im` may change it at any time, as ImageDraw does. From then on Pillow does the
cheap work, and a costly op starts from a copy of the pixels as they are at that moment.
"""

import sys
from typing import Any

import PIL.Image
from PIL.Image import Image

from .._color import histogram
from . import _arguments
from ._context import count_for_pillow, current_tally
from ._node import CHANNELS, Node, node_of_pixels

# Pillow is done with a smaller image by the time that its ops are noted.
LEAST_PIXELS = 64 * 64

# Pillow 13 also copies the lists among the values.
_copy_info = getattr(Image, "_copy_info", lambda image: image.info.copy())
# Early in Pillow 11, it was no property yet.
_READONLY = "_readonly" if hasattr(Image, "readonly") else "readonly"


class Pending:
    """The pixels of one image. It also stands for the pixel access object that `load` returns."""

    __slots__ = ("_access", "_core", "node")

    def __init__(self, node: Node) -> None:
        self.node: Node | None = node
        self._core: Any = None
        self._access: Any = None

    def core(self) -> Any:
        node = self.node
        if node is not None:
            image = PIL.Image.new(node.mode, node.size, None)
            image.frombytes(node.kept_pixels().data.cast("B"))
            if self._core is None:
                self._core = image.im
            self.node = None
        return self._core

    def _make_access(self) -> Any:
        self._access = self.core().pixel_access(0)
        return self._access

    def __getitem__(self, place: Any) -> Any:
        return (self._make_access() if self._access is None else self._access)[place]

    def __setitem__(self, place: Any, color: Any) -> None:
        (self._make_access() if self._access is None else self._access)[place] = color


class _MadeOnUse:
    """Python asks this only while the image has no `_im` of its own."""

    def __get__(self, image: Any, owner: object = None) -> Any:
        if image is None:
            return self
        if current_tally() is not None and (user := _outermost_in_pillow()):
            count_for_pillow(f"{user}, which has no native form for this image")
        return image.__dict__.setdefault("_im", image._pending.core())


def _outermost_in_pillow() -> str | None:
    """The function of Pillow's that the caller's own code called, if any."""
    frame: Any = sys._getframe(2)
    name = None
    while frame is not None:
        module = frame.f_globals.get("__name__", "")
        if module.startswith("PIL."):
            name = f"{module[4:]}.{frame.f_code.co_name}"
        elif not module.startswith("lanefeed.pil."):
            break
        frame = frame.f_back
    return name


class LazyImage(Image):  # type: ignore[misc,unused-ignore]
    """As thread-safe as Pillow's own images."""

    # What the image would be without Lanefeed.
    _plain_class: Any = Image
    _pending: Pending
    _im: Any = _MadeOnUse()

    def _has_pixels(self) -> bool:
        return self.__dict__.get("_im") is not None

    def _noted(self) -> Node | None:
        """The image's node, for as long as nobody has had its pixels."""
        if "_im" in self.__dict__:
            return None
        node = self._pending.node
        is_unchanged = node is not None and node.mode == self._mode and self.palette is None
        return node if is_unchanged else None

    def _node(self, costly: bool = False) -> Node | None:
        """What to derive an image from, or None if Pillow is to do it."""
        node = self._noted()
        if node is None and costly and is_worth_noting(self):
            return node_of_pixels(self)
        return node

    def _derive(self, sized: _arguments.Sized | None, costly: bool = False) -> Image | None:
        node = None if sized is None else self._node(costly)
        return None if sized is None or node is None else pending_image(node.then(*sized), self)

    def _new(self, im: Any) -> Image:
        return _adopted(super()._new(im))

    def load(self) -> Any:
        if self._noted() is None:
            return super().load()
        return self._pending

    def close(self) -> None:
        super().close()
        self.__dict__.pop("_pending", None)

    def copy(self) -> Image:
        node = self._node()
        return super().copy() if node is None else pending_image(node, self)

    __copy__ = copy

    def convert(self, mode: Any = None, *more: Any, **named: Any) -> Image:
        is_simple = not more and not named and type(mode) is str and mode in CHANNELS
        node = self._node() if is_simple else None
        if node is None or (mode != node.mode and "transparency" in self.info):
            return super().convert(mode, *more, **named)
        if mode == node.mode:
            return pending_image(node, self)
        if mode == "L":
            _expect_blend(node)
        return pending_image(node.then(("grayscale", CHANNELS[mode]), None, mode), self)

    def crop(self, box: Any = None) -> Image:
        sized = None if self._has_pixels() else _arguments.crop(box)
        return self._derive(sized) or super().crop(box)

    def resize(
        self, size: Any, resample: Any = None, box: Any = None, reducing_gap: Any = None
    ) -> Image:
        sized = _arguments.resize(self.size, size, resample, box, reducing_gap)
        costly = sized is not None and box is None and resample != 0 and sized[1] != self.size
        return self._derive(sized, costly) or super().resize(size, resample, box, reducing_gap)

    def transpose(self, method: Any) -> Image:
        sized = None if self._has_pixels() else _arguments.transpose(self._size, method)
        return self._derive(sized) or super().transpose(method)

    def transform(
        self,
        size: Any,
        method: Any,
        data: Any = None,
        resample: Any = PIL.Image.Resampling.NEAREST,
        fill: Any = 1,
        fillcolor: Any = None,
    ) -> Image:
        sized = None
        if self._mode in CHANNELS:
            sized = _arguments.transform(self._mode, size, method, data, resample, fillcolor)
        if sized is None:
            return _adopted(super().transform(size, method, data, resample, fill, fillcolor))
        # Here alone Pillow takes `info` before it loads the file, which may add to it.
        info = _copy_info(self)
        result = self._derive(sized, resample != 0 and 8 * _area(sized[1]) > _area(self.size))
        if result is None:
            result = _adopted(super().transform(size, method, data, resample, fill, fillcolor))
        result.info = info
        return result

    def filter(self, filter: Any) -> Image:
        op = _arguments.filter(filter)
        node = None if op is None else self._node(costly=True)
        if op is None or node is None:
            return super().filter(filter)
        if op[0] == "sharpness":
            _expect_blend(node)
        return pending_image(node.then(op), self)

    def point(self, lut: Any, mode: Any = None) -> Image:
        node = self._node() if mode is None else None
        if node is None or isinstance(lut, PIL.Image.ImagePointHandler):
            return super().point(lut, mode)
        channels = CHANNELS[node.mode]
        if callable(lut):
            lut = [lut(level) for level in range(256)] * channels
        op = _arguments.table(lut, channels)
        return super().point(lut) if op is None else pending_image(node.then(op), self)

    def histogram(self, mask: Any = None, extrema: Any = None) -> list[int]:
        node = self._node() if mask is None else None
        if node is None:
            return super().histogram(mask, extrema)  # type: ignore[no-any-return,unused-ignore]
        counts: list[int] = histogram(node.kept_pixels()).ravel().tolist()
        return counts

    def getpalette(self, rawmode: Any = "RGB") -> Any:
        return super().getpalette(rawmode) if self._node() is None else None

    def tobytes(self, encoder_name: str = "raw", *args: Any) -> bytes:
        """NumPy takes an image through this."""
        node = self._node() if encoder_name == "raw" and not args else None
        if node is None:
            return super().tobytes(encoder_name, *args)  # type: ignore[no-any-return,unused-ignore]
        return node.kept_pixels().tobytes()

    def __eq__(self, other: Any) -> bool:
        if self._plain_class is not (other._plain_class if is_lazy(other) else type(other)):
            return False
        if (self.mode, self.size, self.info) != (other.mode, other.size, other.info):
            return False
        return bool(self.getpalette() == other.getpalette() and self.tobytes() == other.tobytes())

    def __reduce_ex__(self, protocol: Any) -> Any:
        """A pickle needs no Lanefeed to be read."""
        make_plain(self)
        return self.__reduce_ex__(protocol)


def is_lazy(value: object) -> bool:
    return isinstance(value, LazyImage)


def is_worth_noting(image: Image) -> bool:
    width, height = image.size
    is_large = width * height >= LEAST_PIXELS
    return is_large and image.mode in CHANNELS and _arguments.fits(width, height)


def pending_image(node: Node, parent: Image) -> LazyImage:
    """The attributes are those that Pillow gives an image that it derives from `parent`."""
    image = object.__new__(LazyImage)
    image.__dict__ = {
        "_mode": node.mode,
        "_size": node.size,
        "palette": None,
        "info": _copy_info(parent),
        _READONLY: 0,
        "_exif": None,
        "_pending": Pending(node),
    }
    return image


def make_plain(image: LazyImage) -> None:
    """Turns the very object into one of Pillow's own."""
    state = image.__dict__
    if "_im" not in state:
        state.setdefault("_im", image._pending.core())
    image.__class__ = image._plain_class
    for name in ("_pending", "_data_errors", "_index"):
        state.pop(name, None)


def _adopted(image: Any) -> Any:
    """Lets the ops on a result of Pillow's be noted again."""
    if type(image) is Image and is_worth_noting(image):
        image.__class__ = LazyImage
    return image


def _expect_blend(node: Node) -> None:
    """ImageEnhance makes a grey or smooth image, and then blends it with its parent."""
    if node.parent is not None:
        node.expect_reuse()


def _area(sides: tuple[int, int]) -> int:
    return sides[0] * sides[1]
