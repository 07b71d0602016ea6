"""Hooks for Hugging Face's image processors, which turn an image into an array at once."""

import sys
from functools import cache
from types import FunctionType
from typing import Any

import numpy as np

from ...pil._lazy import can_note
from .._conversion import Finished, conversion_for, frozen
from .._images import twin_of
from .table import hook

_BASE = "transformers.image_processing_utils"
_BACKENDS = "transformers.image_processing_backends"
_TRANSFORMS = "transformers.image_transforms"
# A processor that has its own version of one of these is left to run it.
_METHODS = (
    "process_image",
    "convert_to_rgb",
    "_preprocess",
    "resize",
    "center_crop",
    "rescale",
    "normalize",
)
_ENTRY = f"{_BASE}:BaseImageProcessor._preprocess_image_like_inputs"
_REPEATS = (
    _ENTRY,
    f"{_BASE}:BaseImageProcessor._prepare_image_like_inputs",
    *(f"{_BACKENDS}:PilBackend.{method}" for method in _METHODS),
    *(f"{_TRANSFORMS}:{name}" for name in ("resize", "center_crop", "convert_to_rgb")),
    *(f"{_TRANSFORMS}:{name}" for name in ("rescale", "normalize")),
)
_STAGES = ("do_resize", "do_center_crop", "do_rescale", "do_normalize")


@hook(_ENTRY, repeats=_REPEATS)
def _preprocess(call: Any, original: Any, self: Any, images: Any, *more: Any, **given: Any) -> Any:
    name, reason = type(self).__name__, _objection(self)
    if not reason:
        listed = images if type(images) in (list, tuple) else [images]
        plans = [] if more else [_plan(call, self, twin_of(image), given) for image in listed]
        if plans and all(plans):
            call.note_native(name)
            arrays = [conversion(image) for conversion, image in plans]
            return self._preprocess(arrays, **given | dict.fromkeys(_STAGES, False))
        reason = "gets something other than RGB images, pads its crop, or makes no floats"
    call.note_left(name, reason)
    return original(self, images, *more, **given)


@hook(f"{_TRANSFORMS}:to_pil_image", repeats=())
def _to_pil_image(_: Any, original: Any, *arguments: Any, **options: Any) -> Any:
    """So that any other Pillow-backed processor at least resizes natively."""
    return twin_of(original(*arguments, **options))


def _objection(processor: Any) -> str:
    backends = sys.modules[_BACKENDS]
    if not isinstance(processor, backends.PilBackend):
        if getattr(processor, "backend", None) != "torchvision":
            return "is not backed by Pillow"
        return (
            "is backed by torchvision, whose resize of a tensor gives other bytes than Pillow's; "
            "backend='pil' would run natively"
        )
    for method in (*_METHODS, "_prepare_image_like_inputs", "_prepare_images_structure"):
        known = getattr(backends.PilBackend, method, None)
        if method in vars(processor) or getattr(type(processor), method, None) is not known:
            return f"has its own {method}"
    return ""


def _plan(call: Any, processor: Any, image: Any, given: dict[str, Any]) -> Any:
    """The conversion, and the resized and cropped image. Nothing, if that cannot be exact."""
    if not can_note(image) or image.info.get("transparency") is not None:
        return None
    if given.get("do_convert_rgb"):
        image = image.convert("RGB")
    if image.mode != "RGB" or not (given["do_rescale"] or given["do_normalize"]):
        return None
    if given["do_resize"]:
        shaped = np.broadcast_to(np.uint8(0), (3, image.height, image.width))
        resize = _asking_only(type(processor).resize)
        asked = resize(processor, shaped, size=given["size"], resample=given["resample"])
        height, width = asked["size"]
        image = image.resize((width, height), asked["resample"], None, asked["reducing_gap"])
    if given["do_center_crop"]:
        height, width = given["crop_size"].height, given["crop_size"].width
        if type(height) is not int or type(width) is not int:
            return None
        left, top = (image.width - width) // 2, (image.height - height) // 2
        if min(left, top) < 0:
            return None
        image = image.crop((left, top, left + width, top + height))

    scale = given["rescale_factor"] if given["do_rescale"] else None
    statistics = (given["image_mean"], given["image_std"]) if given["do_normalize"] else None

    def finish(probe: Any) -> Finished:
        array = np.moveaxis(np.array(probe), -1, 0)
        if scale is not None:
            array = processor.rescale(array, scale)
        if statistics is None:
            return array, 0, 1
        return processor.normalize(array, *statistics), *statistics

    key = ("transformers", scale, statistics and tuple(map(frozen, statistics)))
    conversion = conversion_for(call, image, key, finish)
    return conversion and (conversion, image)


@cache
def _asking_only(resize: Any) -> Any:
    """The processor's own `resize`, made to return the arguments that it has worked out."""
    names = resize.__globals__ | {"np_resize": lambda _, **arguments: arguments}
    return FunctionType(resize.__code__, names, argdefs=resize.__defaults__)
