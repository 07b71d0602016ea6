"""Encoded bytes to pixels."""

from dataclasses import dataclass
from typing import Literal

from . import _core
from ._checks import check_type
from ._files import as_encoded, naming
from ._index import SeekIndex
from ._types import Encoded, Pixels, Rect, Size


@dataclass(frozen=True, kw_only=True)
class DecodeOptions:
    """What to decode an image to, and what to refuse. Immutable, so thread-safe.

    - `color`: "rgb" is Pillow's `convert("RGB")`, and "gray" is `convert("L")` of that. "index" is
      for masks: the ids of a palette or grey PNG. An id over 255, or another file, is a DataError.
    - `exif_orientation`: turn the image upright, as `ImageOps.exif_transpose` does.
    - `accept_truncated`: decode what there is of a JPEG or PNG that is cut short, or of a JPEG with
      a bad marker in or after its pixel data.
    - `scaled_jpeg`: let a pipeline decode a large JPEG at 1/2, 1/4 or 1/8 of its size. It is not
      exact, and was measured as slower than the exact decode.
    - `max_pixels`, `max_file_bytes`, `max_scans`: an image past one of these is a DataError.
    - `pillow_fallback`: give Pillow, if it is installed, whatever Lanefeed does not decode.
    - `index`: makes a window of a JPEG that was seen before cost only its own blocks.
    - `libjpeg_only`: have libjpeg-turbo decode every JPEG, and use no index. By default Lanefeed's
      own decoder takes those on which it is faster. The bytes and the errors are the same.

    Whatever is given the options raises ArgumentError for a bad one.
    """

    color: Literal["rgb", "gray", "index"] = "rgb"
    exif_orientation: bool = False
    accept_truncated: bool = False
    scaled_jpeg: bool = False
    max_pixels: int = 178_956_970
    max_file_bytes: int = 1 << 29
    max_scans: int = 100
    pillow_fallback: bool = True
    index: SeekIndex | None = None
    libjpeg_only: bool = False


DEFAULT_OPTIONS = DecodeOptions()


def check_options(options: object, name: str) -> None:
    check_type(options, DecodeOptions, name, "one such as lanefeed.DecodeOptions(color='gray')")


@dataclass(frozen=True, kw_only=True)
class ImageInfo:
    """What an image's header says. Immutable, so thread-safe.

    `size` is (height, width), after the EXIF orientation if that is applied. `channels` are those
    that `decode` gives.
    """

    size: Size
    channels: int
    format: str


def read_info(data: Encoded, options: DecodeOptions = DEFAULT_OPTIONS) -> ImageInfo:
    """Reads the header of an image, given as for `decode`. Raises as that does. Thread-safe."""
    check_options(options, "options")
    with naming(data):
        size, channels, name = _core.read_info(as_encoded(data, options.max_file_bytes), options)
    return ImageInfo(size=size, channels=channels, format=name)


def decode(
    data: Encoded, options: DecodeOptions = DEFAULT_OPTIONS, *, window: Rect | None = None
) -> Pixels:
    """Decodes bytes, a flat uint8 array or tensor, or a file, to an HWC array with Pillow's bytes.

    With a `window` of (top, left, height, width), it decodes only that part. Raises DataError for
    an image that is bad or past a limit, and ArgumentError for a bad option or window. Thread-safe.
    """
    check_options(options, "options")
    with naming(data):
        return _core.decode(as_encoded(data, options.max_file_bytes), options, window)
