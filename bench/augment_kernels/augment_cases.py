"""The calls that are timed here, and modelled for Arm. It imports only the standard library."""

import math
from typing import Any, NamedTuple

SIDE = 224
WARP_FILTERS = ("nearest", "bilinear", "bicubic")


class Case(NamedTuple):
    title: str
    kernel: str
    # Those after the image, as the Python package takes them. `blend` also gets a second image.
    arguments: tuple[Any, ...] = ()


def rotation(degrees: float) -> tuple[float, ...]:
    """Around the middle."""
    cos, sin, middle = math.cos(math.radians(degrees)), math.sin(math.radians(degrees)), SIDE / 2
    return cos, -sin, middle * (1 - cos + sin), sin, cos, middle * (1 - sin - cos)


# Another gamma for each channel.
TABLE = bytes(round(255 * (i / 255) ** gamma) for gamma in (0.8, 1.1, 1.4) for i in range(256))
WARPS = {
    "rotation by 20°": ("warp_affine", rotation(20)),
    "shear by 0.27": ("warp_affine", (1, 0.27, 0, 0, 1, 0)),
    "perspective": ("warp_perspective", (1.21, 0.13, -21.7, 0.04, 1.33, -17.3, 0.0002, 0.0007)),
}
CASES = [
    Case("histogram", "histogram"),
    Case("a table for each channel", "apply_table", (TABLE,)),
    Case("invert", "invert"),
    Case("posterize", "posterize", (4,)),
    Case("solarize", "solarize", (128,)),
    Case("autocontrast", "autocontrast"),
    Case("equalize", "equalize"),
    Case("grey", "to_grayscale"),
    # Pillow has one loop for a factor up to 1, and a slower one beyond.
    *(
        Case(f"{name} {factor}", "blend" if name == "blend" else f"adjust_{name}", (factor,))
        for name in ("blend", "brightness", "contrast", "saturation", "sharpness")
        for factor in (0.7319, 1.2743)
    ),
    Case("hue", "adjust_hue", (0.08,)),
    *(Case(f"Pillow's blur of radius {r}", "pillow_gaussian_blur", (r,)) for r in (1, 2)),
    *(Case(f"torchvision's blur of sigma {s}", "gaussian_blur", (23, s)) for s in (1, 2)),
    *(
        Case(f"{kind} {name}", kernel, (matrix, None, kind))
        for name, (kernel, matrix) in WARPS.items()
        for kind in WARP_FILTERS
    ),
]
