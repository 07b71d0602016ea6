"""What Pillow does for each kernel. It needs no NumPy, so that the Arm model can import it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from augment_cases import SIDE
from PIL import Image, ImageEnhance, ImageFilter, ImageOps


def square_photo(path: Path) -> Image.Image:
    return ImageOps.fit(Image.open(path).convert("RGB"), (SIDE, SIDE), Image.Resampling.BILINEAR)


def enhancer(kind: Any) -> Callable[..., Any]:
    return lambda image, factor: kind(image).enhance(factor)


def warper(method: Image.Transform) -> Callable[..., Any]:
    def warp(image: Image.Image, matrix: Any, _size: None, kind: str) -> Image.Image:
        return image.transform(image.size, method, matrix, Image.Resampling[kind.upper()])

    return warp


# Hue and the other blur are torchvision's.
PILLOW: dict[str, Callable[..., Any]] = {
    "histogram": Image.Image.histogram,
    "apply_table": Image.Image.point,
    "invert": ImageOps.invert,
    "posterize": ImageOps.posterize,
    "solarize": ImageOps.solarize,
    "autocontrast": ImageOps.autocontrast,
    "equalize": ImageOps.equalize,
    "to_grayscale": lambda image: image.convert("L"),
    "blend": Image.blend,
    "adjust_brightness": enhancer(ImageEnhance.Brightness),
    "adjust_contrast": enhancer(ImageEnhance.Contrast),
    "adjust_saturation": enhancer(ImageEnhance.Color),
    "adjust_sharpness": enhancer(ImageEnhance.Sharpness),
    "pillow_gaussian_blur": lambda image, radius: image.filter(ImageFilter.GaussianBlur(radius)),
    "warp_affine": warper(Image.Transform.AFFINE),
    "warp_perspective": warper(Image.Transform.PERSPECTIVE),
}
