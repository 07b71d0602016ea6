"""What the hooks need of lazy images."""

from typing import Any

import PIL.Image
import PIL.JpegImagePlugin
import PIL.PngImagePlugin

from ..pil._arguments import fits
from ..pil._file import in_memory, make_lazy
from ..pil._image import LazyImage, is_worth_noting, pending_image
from ..pil._lazy import unknown_pillow, with_op
from ..pil._node import node_of_pixels

Image = PIL.Image.Image
_JPEG = PIL.JpegImagePlugin.JpegImageFile
_FILES = (_JPEG, PIL.PngImagePlugin.PngImageFile)


def is_pending(value: Any) -> bool:
    """Whether it is an image whose ops are noted, to be run natively."""
    return isinstance(value, LazyImage) and "_pending" in vars(value) and value._noted() is not None


def is_unread_jpeg(value: Any) -> bool:
    return type(value) is _JPEG and bool(value.tile) and value.fp is not None


def twin_of(image: Any) -> Any:
    """A lazy image with the attributes of `image` and its very pixels, or else `image` itself."""
    kind = type(image)
    if not (kind is Image or kind in _FILES) or not is_worth_noting(image) or unknown_pillow():
        return image
    if is_unread_jpeg(image):
        # Loading would have closed the file.
        if image._exclusive_fp:
            image.fp = in_memory(image.fp)
    elif getattr(image, "tile", None) or vars(image).get("_im") is None:
        return image
    twin: Any = object.__new__(LazyImage if kind is Image else kind)
    vars(twin).update(vars(image))
    if kind is not Image:
        twin._exclusive_fp, twin.tile = False, list(image.tile)
        make_lazy(twin, False)
    return twin


def snapshot(image: Any) -> Any:
    """A lazy RGB or L image as it is now."""
    return pending_image(image._node() or node_of_pixels(image), image)


def unchanged_since(image: Any, then: Any) -> bool:
    if is_pending(image) and image._noted() is then._noted():
        return True
    is_alike = isinstance(image, Image) and (image.mode, image.size) == (then.mode, then.size)
    return is_alike and bool(image.tobytes() == then.tobytes())


def padded(image: Any, border: Any, mode: str, fill: tuple[int, ...]) -> Any:
    """`border` is one number, or a tuple of two or four. Nothing, for any but a plain border."""
    sides = (
        (border,) * 4 if type(border) is not tuple else border * 2 if len(border) == 2 else border
    )
    if len(sides) != 4 or not all(type(side) is int and side >= 0 for side in sides):
        return None
    left, top, right, bottom = sides
    if not fits(left + image.width + right, top + image.height + bottom):
        return None
    if mode != "constant" and (max(left, right) >= image.width or max(top, bottom) >= image.height):
        return None
    result = with_op(image, "pad", *sides, mode, fill)
    result.info = {}
    return result
