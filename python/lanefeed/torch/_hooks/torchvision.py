"""Hooks for the functions of torchvision that would hand a lazy image's pixels to NumPy."""

import sys
from collections.abc import Callable
from typing import Any

import PIL.Image
import torch

from ...pil._lazy import can_note, with_op
from .._conversion import Finished, conversion_for, frozen
from .._images import padded
from .table import Place, hook

_V1 = "torchvision.transforms.functional"
_PIL = "torchvision.transforms._functional_pil"
_V2 = "torchvision.transforms.v2"
_PRESET = "torchvision.transforms._presets:ImageClassification.forward"
_LARGEST_KERNEL = 63
_JITTER = "torchvision.transforms.transforms:ColorJitter.forward"
_JITTER_OPS = ("brightness", "contrast", "saturation", "hue")
_JITTER_REPEATS = (
    _JITTER,
    *(f"{module}:adjust_{op}" for module in (_V1, _PIL) for op in _JITTER_OPS),
    *(
        f"PIL.ImageEnhance:{name}"
        for name in ("Brightness", "Contrast", "Color", "_Enhance.enhance")
    ),
)


def _kernel(name: str, is_v1s: bool) -> Callable[[Any], Place]:
    """v2 keeps the function for Pillow's images in a registry. Many are those of v1."""

    def find(functional: Any) -> Place:
        kernels = functional._utils._KERNEL_REGISTRY[getattr(functional, name)]
        if is_v1s and kernels[PIL.Image.Image] is not getattr(sys.modules[_PIL], name):
            raise KeyError(name)
        return kernels, PIL.Image.Image

    return find


def _in_v1_and_v2(name: str) -> Callable[[Callable[..., Any]], None]:
    def add(replacement: Callable[..., Any]) -> None:
        target = f"{_PIL}:{name}"
        hook(target)(replacement)
        hook(f"{_V2}.functional:{name}", repeats=(target,), find=_kernel(name, True))(replacement)

    return add


def _without_info(image: Any) -> Any:
    """As an image that is made from an array."""
    image.info = {}
    return image


@_in_v1_and_v2("adjust_hue")
def _adjust_hue(_: Any, original: Any, img: Any, hue_factor: Any) -> Any:
    is_plain = isinstance(hue_factor, int | float) and -0.5 <= hue_factor <= 0.5
    if not (is_plain and can_note(img) and img.mode == "RGB"):
        return original(img, hue_factor)
    return _without_info(with_op(img, "hue", float(hue_factor)))


@hook(_JITTER, repeats=_JITTER_REPEATS)
def _color_jitter(_: Any, original: Any, self: Any, img: Any) -> Any:
    """Its own get_params draws. The original spends most of its time comparing tensors."""
    if not can_note(img) or img.mode != "RGB" or "transparency" in img.info:
        return original(self, img)
    order, *factors = self.get_params(self.brightness, self.contrast, self.saturation, self.hue)
    for number in order.tolist() if isinstance(order, torch.Tensor) else order:
        if number not in range(4) or (factor := factors[number]) is None:
            continue
        op = _JITTER_OPS[number]
        if type(factor) is not float or not abs(factor) <= (0.5 if op == "hue" else 1e6):
            img = getattr(sys.modules[_V1], f"adjust_{op}")(img, factor)
        else:
            img = with_op(img, op, factor)
            if op != "saturation":
                img.info = {}
    return img


@_in_v1_and_v2("pad")
def _pad(
    _: Any, original: Any, img: Any, padding: Any, fill: Any = 0, padding_mode: Any = "constant"
) -> Any:
    result = None
    # Constant padding reaches ImageOps.expand, which has a hook.
    is_mirrored = padding_mode in ("edge", "reflect", "symmetric")
    if is_mirrored and can_note(img) and (fill is None or type(fill) is int):
        sides = tuple(padding) if type(padding) in (list, tuple) else (padding,)
        result = padded(img, sides[0] if len(sides) == 1 else sides, padding_mode, (0,))
    return original(img, padding, fill, padding_mode) if result is None else result


@hook(f"{_PIL}:to_grayscale")
def _to_grayscale(_: Any, original: Any, img: Any, num_output_channels: Any) -> Any:
    if not can_note(img) or num_output_channels != 3 or "transparency" in img.info:
        return original(img, num_output_channels)
    return _without_info(with_op(img, "grayscale", 3))


@hook(f"{_V1}:gaussian_blur", repeats=())
@hook(f"{_V2}.functional:gaussian_blur", repeats=(), find=_kernel("gaussian_blur", False))
def _gaussian_blur(call: Any, original: Any, *arguments: Any, **options: Any) -> Any:
    if not arguments or not can_note(arguments[0]):
        return original(*arguments, **options)
    if call.blur == "exact":
        call.tally.pillow["torch's convolution, which blur='fast' matches only within a level"] += 1
        return original(*arguments, **options)
    values = dict(zip(("kernel_size", "sigma"), arguments[1:], strict=False)) | options
    image, taps, sigmas = arguments[0], _pair(values.get("kernel_size")), _pair(values.get("sigma"))
    limit = min(_LARGEST_KERNEL, *image.size)
    are_taps = taps and all(
        type(count) is int and count % 2 and 0 < count <= limit for count in taps
    )
    if not (are_taps and sigmas and all(1e-3 < sigma < 1e3 for sigma in sigmas)):
        return original(*arguments, **options)
    return _without_info(with_op(image, "gaussian_blur", *taps, *map(float, sigmas)))


def _pair(value: Any) -> tuple[Any, ...]:
    values = tuple(value) if isinstance(value, list | tuple) else (value, value)
    return values if len(values) == 2 and all(isinstance(v, int | float) for v in values) else ()


@hook(f"{_V2}._geometry:_get_fill", repeats=())
@hook(f"{_V2}._auto_augment:_get_fill", repeats=())
def _get_fill(_: Any, original: Any, fills: Any, kind: Any) -> Any:
    """`fill={PIL.Image.Image: 128}` goes by an image's exact class."""
    return original(fills, getattr(kind, "_plain_class", kind))


@hook(f"{_V1}:to_tensor")
def _to_tensor(call: Any, original: Any, pic: Any) -> Any:
    conversion = conversion_for(call, pic, "to_tensor", lambda probe: (original(probe), 0, 1))
    if conversion is None:
        return original(pic)
    call.note_native("ToTensor")
    return conversion(pic)


@hook(_PRESET)
def _classification_preset(call: Any, original: Any, self: Any, img: Any) -> Any:
    functional = sys.modules[_V1]

    def finish(image: Any) -> Finished:
        floats = functional.convert_image_dtype(functional.pil_to_tensor(image), torch.float)
        return functional.normalize(floats, mean=self.mean, std=self.std), self.mean, self.std

    key = ("preset", frozen(self.mean), frozen(self.std))
    is_large = can_note(img) and min(self.crop_size) > 1
    conversion = is_large and conversion_for(call, img, key, finish)
    if not conversion:
        return original(self, img)
    options = {"interpolation": self.interpolation, "antialias": self.antialias}
    resized = functional.resize(img, self.resize_size, **options)
    call.note_native("ImageClassification")
    return conversion(functional.center_crop(resized, self.crop_size))
