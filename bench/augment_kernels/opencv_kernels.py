"""OpenCV's nearest equivalent of each kernel.

Each entry takes the case's numbers and returns the function to time, so that OpenCV's tables and
matrices are made beforehand.
"""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from augment_cases import SIDE

Kernel = Callable[..., Any]
LEVELS = np.arange(256, dtype=np.uint8)
FILTERS = {"nearest": cv2.INTER_NEAREST, "bilinear": cv2.INTER_LINEAR, "bicubic": cv2.INTER_CUBIC}


def look_up(table: Any) -> Kernel:
    """`table` has 256 levels, or that many for each channel, end to end."""
    levels = np.frombuffer(table, np.uint8).reshape(-1, 256).T[:, None].copy()
    return lambda image: cv2.LUT(image, levels)


def by_channel(change: Kernel) -> Kernel:
    return lambda image: cv2.merge([change(plane) for plane in cv2.split(image)])


def histogram(image: Any) -> Any:
    return [cv2.calcHist([image], [channel], None, [256], [0, 256]) for channel in range(3)]


def grey(image: Any) -> Any:
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


def blend(alpha: float) -> Kernel:
    return lambda first, second: cv2.addWeighted(first, 1 - alpha, second, alpha, 0)


def contrast(factor: float) -> Kernel:
    return lambda image: cv2.addWeighted(
        image, factor, image, 0, cv2.mean(grey(image))[0] * (1 - factor)
    )


def saturation(factor: float) -> Kernel:
    mix = blend(factor)
    return lambda image: mix(cv2.cvtColor(grey(image), cv2.COLOR_GRAY2RGB), image)


def hue(factor: float) -> Kernel:
    turn = look_up(np.concatenate([np.roll(LEVELS, -int(factor * 255)), LEVELS, LEVELS]))
    return lambda image: cv2.cvtColor(
        turn(cv2.cvtColor(image, cv2.COLOR_RGB2HSV_FULL)), cv2.COLOR_HSV2RGB_FULL
    )


def sharpness(factor: float) -> Kernel:
    """Pillow's smoothing and its blend, as one filter."""
    weights = np.full((3, 3), (1 - factor) / 13, np.float32)
    weights[1, 1] = 5 * weights[1, 1] + factor
    return lambda image: cv2.filter2D(image, -1, weights)


def blur(taps: int, sigma: float, border: int = cv2.BORDER_REFLECT_101) -> Kernel:
    return lambda image: cv2.GaussianBlur(image, (taps, taps), sigma, borderType=border)


def warp(matrix: tuple[float, ...], _size: None, kind: str) -> Kernel:
    affine = len(matrix) == 6
    pillows = np.reshape([*matrix, 0, 0, 1] if affine else [*matrix, 1], (3, 3))
    # A pixel's centre is a whole number to OpenCV, and half a pixel further to Pillow.
    shift = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
    own = (np.linalg.inv(shift) @ pillows @ shift)[: 2 if affine else 3]
    function = cv2.warpAffine if affine else cv2.warpPerspective
    flags = FILTERS[kind] | cv2.WARP_INVERSE_MAP
    return lambda image: function(image, own, (SIDE, SIDE), flags=flags)


OPENCV: dict[str, Callable[..., Kernel]] = {
    "histogram": lambda: histogram,
    "apply_table": look_up,
    "invert": lambda: cv2.bitwise_not,
    "posterize": lambda bits: lambda image: cv2.bitwise_and(image, (256 - (256 >> bits),) * 4),
    "solarize": lambda threshold: look_up(np.where(threshold > LEVELS, LEVELS, ~LEVELS)),
    "autocontrast": lambda: by_channel(lambda x: cv2.normalize(x, None, 0, 255, cv2.NORM_MINMAX)),
    "equalize": lambda: by_channel(cv2.equalizeHist),
    "to_grayscale": lambda: grey,
    "blend": blend,
    "adjust_brightness": lambda factor: lambda image: cv2.convertScaleAbs(image, alpha=factor),
    "adjust_contrast": contrast,
    "adjust_saturation": saturation,
    "adjust_hue": hue,
    "adjust_sharpness": sharpness,
    "pillow_gaussian_blur": lambda radius: blur(0, radius, cv2.BORDER_REPLICATE),
    "gaussian_blur": blur,
    "warp_affine": warp,
    "warp_perspective": warp,
}
