"""Runs ops with Pillow, in place of the extension's functions of the same names."""

from typing import Any

import numpy as np
from PIL import Image, ImageFilter, ImageOps

from .. import _core


def checked_jpeg(data: bytes, width: int, height: int, channels: int, index: object) -> None:
    return None


def histogram(pixels: Any) -> list[int]:
    return list(_image(pixels).histogram())


def run_ops(
    pixels: Any, ops: Any, channels: int, pillow: int, out: Any, layout: str, normalize: Any
) -> None:
    image = _image(pixels)
    for name, *values in ops:
        image = _apply(image, name, values)
    array = np.asarray(image).reshape(image.height, image.width, channels)
    _core.collate([array], out[None], layout, normalize, "none", "rgb")


def _image(pixels: Any) -> Any:
    return Image.fromarray(pixels[:, :, 0] if pixels.shape[2] == 1 else pixels)


def _apply(image: Any, name: str, v: Any) -> Any:
    from ._lazy import _ENHANCERS, _hue

    def color(fill: Any) -> Any:
        return fill if image.mode == "RGB" else fill[0]

    if name == "crop":
        return image.crop((v[0], v[1], v[0] + v[2], v[1] + v[3]))
    if name == "resize":
        return image.resize(v[:2], Image.Resampling[v[2].upper()], v[3])
    if name == "flip":
        return image.transpose({"horizontal": 0, "vertical": 1, "both": 3}[v[0]])
    if name in ("affine", "perspective"):
        method, resample = Image.Transform[name.upper()], Image.Resampling[v[3].upper()]
        return image.transform(tuple(v[:2]), method, v[2], resample, fillcolor=color(v[4]))
    if name == "pad" and v[4] == "constant":
        return ImageOps.expand(image, tuple(v[:4]), color(v[5]))
    if name == "pad":
        array = np.asarray(image)
        widths = ((v[1], v[3]), (v[0], v[2]), (0, 0))[: array.ndim]
        return Image.fromarray(np.pad(array, widths, v[4]))
    if name == "table":
        return image.point(list(v[0]))
    if name == "blur":
        return image.filter(ImageFilter.GaussianBlur(tuple(v)))
    if name == "grayscale":
        return image.convert("L").convert("L" if v[0] == 1 else "RGB")
    if name == "hue":
        return _hue(image, *v)
    if name in _ENHANCERS:
        return _ENHANCERS[name](image).enhance(*v)
    return getattr(ImageOps, name)(image, *v)
