"""Hooks for the functions of ImageEnhance and ImageOps that would read a lazy image's pixels."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from ...pil._lazy import can_note, with_op
from .._images import padded, snapshot, unchanged_since
from .table import HOOKS, Hook, current, hook

# Each class's op, and whether its result keeps the image's `info`.
_ENHANCERS = {
    "Brightness": ("brightness", False),
    "Color": ("saturation", True),
    "Contrast": ("contrast", False),
    "Sharpness": ("sharpness", True),
}


def _lazy_enhancer(op: str, keeps_info: bool, original: Any) -> type:
    class Enhancer(original):  # type: ignore[misc]
        """Puts off making `degenerate`, the image that Pillow blends with."""

        def __init__(self, image: Any) -> None:
            if current.call is None or not can_note(image) or "transparency" in image.info:
                original.__init__(self, image)
            else:
                self.image, self._then = image, snapshot(image)

        @cached_property
        def degenerate(self) -> Any:
            return original(self._then).degenerate

        def enhance(self, factor: Any) -> Any:
            is_plain = "degenerate" not in vars(self) and isinstance(factor, int | float)
            if not (is_plain and abs(factor) < 1e6 and unchanged_since(self.image, self._then)):
                return original.enhance(self, factor)
            result = with_op(self._then, op, float(factor))
            if not keeps_info:
                result.info = {}
            return result

    Enhancer.__name__ = original.__name__
    return Enhancer


for _name, _traits in _ENHANCERS.items():
    _repeats = (f"PIL.ImageEnhance:{_name}", "PIL.ImageEnhance:_Enhance.enhance")
    HOOKS.append(Hook("PIL.ImageEnhance", _name, partial(_lazy_enhancer, *_traits), _repeats))


def _by_histogram(op: str) -> Callable[..., Any]:
    def replacement(_: Any, original: Any, image: Any, *more: Any, **options: Any) -> Any:
        if more or options or not can_note(image):
            return original(image, *more, **options)
        return with_op(image, op)

    return replacement


hook("PIL.ImageOps:autocontrast")(_by_histogram("autocontrast"))
hook("PIL.ImageOps:equalize")(_by_histogram("equalize"))


@hook("PIL.ImageOps:expand", repeats=("PIL.ImageOps:expand", "PIL.ImageOps:_border"))
def _expand(_: Any, original: Any, image: Any, border: Any = 0, fill: Any = 0) -> Any:
    result = None
    if can_note(image) and (levels := _levels(fill, image.mode)) is not None:
        result = padded(image, border, "constant", levels)
    return original(image, border, fill) if result is None else result


def _levels(fill: Any, mode: str) -> tuple[int, ...] | None:
    # For an RGB image, Pillow takes another integer for three packed bytes.
    if type(fill) is int and (fill == 0 or mode == "L"):
        fill = (fill,) * len(mode)
    if type(fill) is not tuple or len(fill) != len(mode):
        return None
    return fill if all(type(level) is int and 0 <= level <= 255 for level in fill) else None
