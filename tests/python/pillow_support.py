"""Images for the tests of lazy ones, and how to compare the two kinds."""

import io
from typing import Any

import numpy as np
from PIL import Image


def photo(width: int, height: int, seed: int = 0) -> Image.Image:
    """Smooth colours under noise, with a flat patch. Its JPEG is large enough to be left lazy."""
    rng = np.random.default_rng(seed)
    coarse = Image.fromarray(rng.integers(0, 256, (5, 6, 3), np.uint8))
    pixels = np.asarray(coarse.resize((width, height))) + rng.normal(0, 25, (height, width, 3))
    pixels[: height // 4, : width // 3] = rng.integers(0, 256, 3)
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def saved(image: Image.Image, format: str = "JPEG", **options: Any) -> bytes:
    file = io.BytesIO()
    image.save(file, format, **{"quality": 95, **options})
    return file.getvalue()


def pillows(data: bytes) -> Image.Image:
    """Pillow's own image, even within a call: naming the formats passes over Lanefeed's plugin."""
    return Image.open(io.BytesIO(data), formats=("JPEG", "PNG", "WEBP", "BMP", "TIFF"))


def exif_with(orientation: int) -> bytes:
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif.tobytes()


def assert_same_image(lazy: Image.Image, real: Image.Image) -> None:
    assert isinstance(lazy, type(real))
    assert lazy.tobytes() == real.tobytes()
    assert (lazy.mode, lazy.size, lazy.format) == (real.mode, real.size, real.format)
    assert lazy.info == real.info
    assert lazy == real and real == lazy
