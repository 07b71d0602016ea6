"""Hands Pillow, where it is installed, the images that the library does not decode."""

import importlib.util
import io
from functools import cache

import numpy as np

from ._errors import DataError
from ._types import Pixels, Size

_ORIENTATION = 0x0112
_SWAPS_SIDES = (5, 6, 7, 8)


@cache
def _have_pillow() -> bool:
    return importlib.util.find_spec("PIL") is not None


def read_size(data: bytes, exif_orientation: bool) -> Size | None:
    """Nothing leaves the error to the library, which can say what the file is."""
    if not _have_pillow():
        return None
    from PIL import Image, UnidentifiedImageError

    try:
        with Image.open(io.BytesIO(data)) as image:
            width, height = image.size
            # Pillow turns a TIFF upright by itself, and its size says so already.
            turns = exif_orientation and image.format != "TIFF"
            if turns and image.getexif().get(_ORIENTATION) in _SWAPS_SIDES:
                return width, height
            return height, width
    except UnidentifiedImageError:
        return None
    except Exception as error:  # Pillow's plugins raise many kinds
        raise DataError(f"Pillow cannot open the image: {error}") from error


def decode(data: bytes, exif_orientation: bool) -> Pixels:
    from PIL import Image, ImageOps

    try:
        with Image.open(io.BytesIO(data)) as image:
            upright = ImageOps.exif_transpose(image) if exif_orientation else image
            if image.format == "PNG" and image.mode.startswith("I"):
                # As the library does, where Pillow would clip 16 bits to white.
                upright = Image.fromarray((np.asarray(upright) >> 8).astype(np.uint8))
            return np.asarray(upright.convert("RGB"))
    except MemoryError:
        raise
    except Exception as error:
        raise DataError(f"Pillow cannot decode the image: {error}") from error
