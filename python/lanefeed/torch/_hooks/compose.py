"""Hooks for Compose. They call each step as it does, but fuse the steps that make the tensor.

They also watch what becomes of the image, which is how printing can name the steps.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import torch

from ...pil._lazy import LazyImage, can_note
from .._conversion import Finished, conversion_for, frozen, is_same
from .._images import Image, is_pending, twin_of
from .known_code import is_known
from .table import current, hook

_V1 = "torchvision.transforms.transforms"
_V2 = "torchvision.transforms.v2"
_TIMM = "timm.data.transforms"

# Each gives every byte of an image a value that depends on that byte and its channel alone.
STARTS_TENSOR = (
    f"{_V1}:ToTensor",
    f"{_V1}:PILToTensor",
    f"{_V2}._deprecated:ToTensor",
    f"{_V2}._type_conversion:PILToTensor",
    f"{_V2}._type_conversion:ToImage",
    f"{_TIMM}:ToTensor",
    f"{_TIMM}:ToNumpy",
    f"{_TIMM}:MaybeToTensor",
    f"{_TIMM}:MaybePILToTensor",
    "open_clip.transform:MaybeToTensor",
)
POINTWISE = (
    *STARTS_TENSOR,
    f"{_V1}:Normalize",
    f"{_V1}:ConvertImageDtype",
    f"{_V2}._misc:Normalize",
    f"{_V2}._misc:ConvertImageDtype",
    f"{_V2}._misc:ToDtype",
    f"{_V2}._type_conversion:ToPureTensor",
)
_STARTERS_NAMES = frozenset(path.partition(":")[2] for path in STARTS_TENSOR)
_SETTINGS = ("mean", "std", "dtype", "scale")
_LIBRARIES = ("torchvision.", "timm.", "open_clip.")
_MODULE = torch.nn.modules.module

Inputs = tuple[Any, ...]


@hook(f"{_V1}:Compose.__call__")
def _compose_v1(call: Any, original: Any, self: Any, img: Any) -> Any:
    steps = self.transforms
    return run_steps(call, steps, (img,)) if type(steps) in (list, tuple) else original(self, img)


@hook(f"{_V2}._container:Compose.forward")
def _compose_v2(call: Any, original: Any, self: Any, *inputs: Any) -> Any:
    steps = self.transforms
    if type(steps) not in (list, tuple) or not steps or not inputs:
        return original(self, *inputs)
    return run_steps(call, steps, inputs)


def run_steps(call: Any, steps: Sequence[Any], inputs: Inputs) -> Any:
    """Several inputs go to each step as several arguments, as in v2."""
    unpacks = len(inputs) > 1
    outputs, place = inputs[0], 0
    while place < len(steps):
        step, count = steps[place], 0
        if type(step).__name__ in _STARTERS_NAMES and _path_of(step) in STARTS_TENSOR:
            count, outputs = _run_fused(call, steps[place:], inputs)
        if not count:
            outputs = _run_step(call, step, inputs)
        place += count or 1
        inputs = tuple(outputs) if unpacks and place < len(steps) else (outputs,)
    return outputs


def _path_of(step: Any) -> str:
    return f"{type(step).__module__}:{type(step).__qualname__}"


def is_librarys(step: Any) -> bool:
    """Whether a step is a library's own, and not the caller's."""
    return str(type(step).__module__).startswith(_LIBRARIES) and type(step).__name__ != "Lambda"


def _is_unaltered(step: Any) -> bool:
    state = step.__dict__
    return not (
        "forward" in state
        or "transform" in state
        or state.get("_forward_hooks")
        or state.get("_forward_pre_hooks")
        or _MODULE._global_forward_hooks
        or _MODULE._global_forward_pre_hooks
    )


def name_of(step: Any) -> str:
    name = type(step).__name__
    if name in ("function", "builtin_function_or_method", "method"):
        return str(step.__name__)
    if name in ("RandomApply", "RandomChoice", "RandomOrder") and is_librarys(step):
        return f"{name}[{', '.join(map(name_of, step.transforms))}]"
    return name


def _first(value: Any) -> Any:
    """The first thing in a sample, which is where v2's recipes have the image."""
    while type(value) in (tuple, list, dict) and value:
        value = next(iter(value.values())) if type(value) is dict else value[0]
    return value


def _with_first(value: Any, first: Any) -> Any:
    if type(value) is dict and value:
        key = next(iter(value))
        return {**value, key: _with_first(value[key], first)}
    if type(value) in (tuple, list) and value:
        return type(value)((_with_first(value[0], first), *value[1:]))
    return first


def _run_step(call: Any, step: Any, inputs: Inputs) -> Any:
    if type(step) is torch.nn.Sequential and len(inputs) == 1 and _is_unaltered(step):
        return run_steps(call, list(step), inputs)
    given = image = inputs[0] if inputs and type(inputs[0]) is LazyImage else _first(inputs)
    is_lazy = type(image) is LazyImage
    is_image = is_lazy or isinstance(image, Image)
    if is_image and not is_lazy and is_librarys(step) and (image := twin_of(given)) is not given:
        inputs = _with_first(inputs, image)
    if call.tally.pillow:
        call.note_pillows_work(None)
    reports = call.reports
    outputs = step(*inputs)
    result = outputs if type(outputs) is LazyImage else _first(outputs)
    if result is image is not given:
        outputs = _with_first(outputs, given)

    if call.tally.pillow and call.note_pillows_work(name_of(step)):
        return outputs
    # A step that holds other steps has been spoken for.
    if call.reports != reports or (is_image and result is image):
        return outputs
    if is_pending(result):
        call.note_native(name_of(step))
    else:
        call.note_left(name_of(step), _reason(image, result))
    return outputs


def _reason(image: Any, result: Any) -> str:
    if not isinstance(image, Image):
        return "runs on a tensor" if isinstance(image, torch.Tensor) else "gets no PIL image"
    if not isinstance(result, Image):
        return "takes the pixels out of the image"
    if can_note(image):
        return "uses an operation that Lanefeed leaves to Pillow or NumPy"
    return "gets an image that is tiny, already decoded, or neither RGB nor L"


def _run_fused(call: Any, steps: Sequence[Any], inputs: Inputs) -> tuple[int, Any]:
    """How many of the leading steps it ran, which may be none, and their outputs."""
    image = _first(inputs)
    is_alone = len(inputs) == 1 and image is inputs[0]
    key = []
    for step in steps:
        name = _path_of(step)
        if name not in POINTWISE or not _is_unaltered(step):
            break
        state = step.__dict__
        if not is_alone and (state.get("inplace") or not name.startswith(_V2)):
            break
        key.append((name, *[frozen(state[field]) for field in _SETTINGS if field in state]))
    for count in range(len(key), 0, -1):
        fused = steps[:count]
        conversion = conversion_for(call, image, tuple(key[:count]), partial(_finish, fused))
        if conversion is None:
            continue
        outputs = conversion(image) if is_alone else _beside_targets(conversion, fused, inputs)
        if outputs is None:
            break
        for step in fused:
            call.note_native(type(step).__name__)
        return count, outputs
    return 0, None


def _finish(steps: Sequence[Any], image: Image) -> Finished:
    if not all(is_known(_path_of(step)) for step in steps):
        return None, 0, 1
    last = next((step for step in reversed(steps) if "mean" in vars(step)), None)
    result = _run_plainly(steps, (image,))
    return (result, 0, 1) if last is None else (result, last.mean, last.std)


def _run_plainly(steps: Sequence[Any], inputs: Inputs) -> Any:
    call, current.call = current.call, None
    try:
        for step in steps:
            outputs = step(*inputs)
            inputs = outputs if len(inputs) > 1 else (outputs,)
        return outputs
    finally:
        current.call = call


def _beside_targets(conversion: Any, steps: Sequence[Any], inputs: Inputs) -> Any:
    """The real steps treat the targets, beside a small image that shows what they do to ours."""
    outputs = _run_plainly(steps, _with_first(inputs, conversion.probe))
    if not is_same(_first(outputs), conversion.expected):
        return None
    return _with_first(outputs, conversion(_first(inputs)))
