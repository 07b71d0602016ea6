"""Which of the installed Pillow's results the library is known to give, bit for bit."""

import platform
from functools import cache

import PIL
import PIL.features

VERSION = tuple(int(part) for part in PIL.__version__.split(".")[:2] if part.isdigit())

# Whose order of passes a resize takes.
RESIZE_ORDER = 13 if VERSION >= (13,) else 12
# From 12.2 on, an image over 100 times as tall as it is wide is filtered vertically first.
KNOWS_TALL_RESIZE = VERSION >= (12, 2)
# Elsewhere Pillow's compiler may fuse a multiplication with an addition, which rounds differently.
KNOWS_FLOAT_OPS = platform.machine() == "x86_64"


@cache
def unknown_pillow() -> str | None:
    """Why no image may be lazy with this Pillow, or None."""
    if ".post" in PIL.__version__:
        return f"Pillow-SIMD {PIL.__version__} gives other bytes than Pillow"
    if not (11, 0) <= VERSION < (14, 0):
        return f"the bytes of Pillow {PIL.__version__} are not known, only those of 11 to 13"
    return None


@cache
def knows_jpeg() -> bool:
    """Other JPEG libraries interpolate the chroma in other ways."""
    return bool(PIL.features.check_feature("libjpeg_turbo"))
