"""Encoded bytes to pixels."""

from dataclasses import dataclass
from typing import Literal

from . import _core
from ._arrays import as_encoded, naming
from ._index import SeekIndex
from ._types import Encoded, Pixels, Rect, Size


@dataclass(frozen=True, kw_only=True)
class DecodeOptions:
    """What to decode an image to, and what to refuse."""

    color: Literal["rgb", "gray"] = "rgb"
    """Pillow's `convert("RGB")`, or `convert("L")` of that."""
    exif_orientation: bool = False
    """Turn the image upright, as `ImageOps.exif_transpose` does."""
    accept_truncated: bool = False
    """Decode what there is of a JPEG or PNG that is cut short."""
    scaled_jpeg: bool = False
    """Not exact. Lets a pipeline decode a large JPEG at 1/2, 1/4 or 1/8 of its size."""
    max_pixels: int = 178_956_970
    max_file_bytes: int = 1 << 29
    max_scans: int = 100
    """An image past one of these limits is a DataError."""
    pillow_fallback: bool = True
    """Give Pillow, if it is installed, whatever is not a JPEG, PNG or WebP that we decode."""
    index: SeekIndex | None = None
    """Makes a window of a JPEG that was seen before cost only its own blocks."""


DEFAULT_OPTIONS = DecodeOptions()


@dataclass(frozen=True)
class ImageInfo:
    """What an image's header says, with the EXIF orientation if that is applied."""

    size: Size
    """(height, width)"""
    channels: int
    format: str


def read_info(data: Encoded, options: DecodeOptions = DEFAULT_OPTIONS) -> ImageInfo:
    """Reads the header of an image, given as for `decode`. Thread-safe. Raises DataError."""
    with naming(data):
        return ImageInfo(*_core.read_info(as_encoded(data, options.max_file_bytes), options))


def decode(
    data: Encoded, options: DecodeOptions = DEFAULT_OPTIONS, *, window: Rect | None = None
) -> Pixels:
    """Decodes bytes, a flat uint8 array or tensor, or a file, to an HWC array with Pillow's bytes.

    With a `window` of (top, left, height, width), it decodes only that part. It is thread-safe,
    releases the GIL, and raises DataError for an image that is bad or past a limit.
    """
    with naming(data):
        return _core.decode(as_encoded(data, options.max_file_bytes), options, window)
