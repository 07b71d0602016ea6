"""Which of the installed Pillow's results the library is known to give, bit for bit."""

import platform
from functools import cache

import PIL
import PIL.features


def _numbers_of(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in version.split(".")[:2] if part.isdigit())


def resize_order() -> int:
    """Whose order of passes a resize takes. 1201 is the library's private name for up to 12.1."""
    version = _numbers_of(PIL.__version__)
    return 13 if version >= (13,) else 12 if version >= (12, 2) else 1201


RESIZE_ORDER = resize_order()
# Elsewhere Pillow's compiler may fuse a multiplication with an addition, which rounds differently.
KNOWS_FLOAT_OPS = platform.machine() == "x86_64"


def unknown_pillow() -> str | None:
    """Why no image may be lazy with this Pillow, or None."""
    return _why_unknown(PIL.__version__)


@cache
def _why_unknown(version: str) -> str | None:
    if ".post" in version:
        return f"Pillow-SIMD {version} gives other bytes than Pillow"
    if not (11, 0) <= _numbers_of(version) < (14, 0):
        return f"the bytes of Pillow {version} are not known, only those of 11 to 13"
    return None


@cache
def knows_jpeg() -> bool:
    """Other JPEG libraries interpolate the chroma in other ways."""
    return bool(PIL.features.check_feature("libjpeg_turbo"))
