"""Lanefeed's steps for the geometric transforms of torchvision and timm."""

import numbers
import operator
from collections.abc import Callable
from typing import Any

import PIL.Image
import torchvision.transforms.functional as functional

from .. import _steps as steps
from .._types import Interpolation, Size

_FILTERS: dict[Any, Interpolation] = {
    PIL.Image.Resampling.NEAREST: "nearest",
    PIL.Image.Resampling.BOX: "box",
    PIL.Image.Resampling.BILINEAR: "bilinear",
    PIL.Image.Resampling.HAMMING: "hamming",
    PIL.Image.Resampling.BICUBIC: "bicubic",
    PIL.Image.Resampling.LANCZOS: "lanczos",
}


class Unsupported(Exception):
    """Says why a transform cannot run natively, in words that follow its name."""


def name_of(transform: Any) -> str:
    """Such as "v2.Resize", or "" for a class of another library.

    It goes by the exact class, since a subclass may do something else. timm is never imported.
    """
    module = type(transform).__module__
    for prefix, library in (
        ("torchvision.transforms.v2.", "v2"),
        ("torchvision.transforms.", "v1"),
        ("timm.data.", "timm"),
        ("torch.nn.", "nn"),
    ):
        if module.startswith(prefix):
            return f"{library}.{type(transform).__qualname__}"
    return ""


def filter_of(value: Any) -> Interpolation:
    """From an InterpolationMode, its string, or Pillow's number."""
    try:
        if not isinstance(value, int):
            value = functional.pil_modes_mapping[functional.InterpolationMode(value)]
        return _FILTERS[value]
    except (KeyError, ValueError):
        raise Unsupported(f"has the unknown interpolation {value!r}") from None


def filters_of(value: Any) -> Interpolation | tuple[Interpolation, ...]:
    return tuple(map(filter_of, value)) if isinstance(value, tuple | list) else filter_of(value)


def integers_of(value: Any) -> tuple[int, ...]:
    try:
        return tuple(map(operator.index, value if hasattr(value, "__len__") else [value]))
    except TypeError:
        raise Unsupported(f"has {value!r} where integers belong") from None


def _size(value: Any) -> Size:
    sides = integers_of(value)
    return sides[0], sides[-1]


def range_of(value: Any) -> tuple[float, float]:
    low, high = value
    return float(low), float(high)


def fill_of(value: Any) -> tuple[int, ...]:
    if isinstance(value, dict):
        raise Unsupported("has a fill for each type of input")
    levels: Any = [value or 0] if value is None or isinstance(value, numbers.Real) else value
    if len(levels) == 4:
        raise Unsupported("has a fill for four channels")
    return tuple(int(level) for level in levels)


def _resize(size: Any, interpolation: Any, max_size: int | None = None) -> steps.Step:
    sides = () if size is None else integers_of(size)
    wanted = None if not sides else sides[0] if len(sides) == 1 else _size(sides)
    # Beside two sides, v2 passes over max_size.
    return steps.Resize(wanted, filter_of(interpolation), None if len(sides) == 2 else max_size)


def _random_crop(step: Any) -> steps.Step:
    padding = integers_of(step.padding or 0)
    if name_of(step) == "v2.RandomCrop" and len(padding) == 4:
        left, right, top, bottom = padding
        padding = left, top, right, bottom
    # v2 pads once for both, and v1 twice, which differs where the padding is mirrored.
    mirrors_twice = step.pad_if_needed and step.padding_mode in ("reflect", "symmetric")
    if name_of(step) == "v2.RandomCrop" and mirrors_twice and any(padding):
        raise Unsupported("mirrors for both padding and pad_if_needed")
    fill = fill_of(step.fill)
    return steps.RandomCrop(_size(step.size), padding, step.pad_if_needed, fill, step.padding_mode)


def _random_resized_crop(step: Any) -> steps.Step:
    scale, ratio = range_of(step.scale), range_of(step.ratio)
    return steps.RandomResizedCrop(_size(step.size), scale, ratio, filters_of(step.interpolation))


def _resize_keep_ratio(step: Any) -> steps.Step:
    return steps.ResizeKeepRatio(
        _size(step.size),
        step.longest,
        filters_of(step.interpolation),
        random_scale_prob=step.random_scale_prob,
        random_scale_range=range_of(step.random_scale_range),
        random_scale_area=step.random_scale_area,
        random_aspect_prob=step.random_aspect_prob,
        random_aspect_range=range_of(step.random_aspect_range),
    )


_IN_V1_AND_V2: dict[str, Callable[[Any], steps.Step]] = {
    "Resize": lambda t: _resize(t.size, t.interpolation, t.max_size),
    "CenterCrop": lambda t: steps.CenterCrop(_size(t.size), fill=(0,)),
    "RandomCrop": _random_crop,
    "RandomResizedCrop": _random_resized_crop,
    "RandomHorizontalFlip": lambda t: steps.RandomHorizontalFlip(t.p),
    "RandomVerticalFlip": lambda t: steps.RandomVerticalFlip(t.p),
}

GEOMETRY: dict[str, Callable[[Any], steps.Step]] = {
    **{f"{v}.{name}": make for name, make in _IN_V1_AND_V2.items() for v in ("v1", "v2")},
    "timm.RandomResizedCropAndInterpolation": _random_resized_crop,
    "timm.ResizeKeepRatio": _resize_keep_ratio,
    "timm.TrimBorder": lambda t: steps.TrimBorder(t.border_size),
    "timm.CenterCropOrPad": lambda t: steps.CenterCrop(
        _size(t.size), fill=fill_of(t.fill), padding_mode=t.padding_mode
    ),
    "timm.RandomCropOrPad": lambda t: steps.RandomCrop(
        _size(t.size), 0, True, fill_of(t.fill), t.padding_mode
    ),
}


def preset_geometry(preset: Any) -> list[steps.Step]:
    """For the ImageClassification that `weights.transforms()` gives."""
    return [
        _resize(preset.resize_size, preset.interpolation),
        steps.CenterCrop(_size(preset.crop_size), fill=(0,)),
    ]
