"""Splits a torchvision or timm transform into what runs natively, and the rest."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any, Literal

import PIL.Image
import PIL.ImageFile
import torch
from torchvision import tv_tensors

from .. import _steps as steps
from .._augmentations import Grayscale
from .._codec import DecodeOptions
from .._errors import ArgumentError, warn
from .._pipeline import Pipeline
from .._types import DType, Scaling
from ..pil._version import knows_jpeg, resize_order, unknown_pillow
from ._geometry import GEOMETRY, Unsupported, name_of, preset_geometry

_RESIZES = steps.Resize | steps.RandomResizedCrop | steps.ResizeKeepRatio
_FLIPS = steps.RandomHorizontalFlip | steps.RandomVerticalFlip
_HALVES: dict[Any, DType] = {torch.float16: "float16", torch.bfloat16: "bfloat16"}
# One place is kept for Normalize.
_MAX_GEOMETRY = 31

RESIZE_IN_TORCH = (
    "comes after the image has become a tensor, so it is torch's resize and not Pillow's: move it "
    "before ToImage, ToTensor or PILToTensor"
)


class PillowsVerdict(DecodeOptions):
    """With these options, Pillow also gets every file that the library refuses or is unsure of.

    Its own switch then stands in for `accept_truncated`, which only marks the saved states.
    """

    _pillow_decides = True


@dataclass(frozen=True)
class Recipe:
    """What the native steps do, and what they leave for the next transform."""

    # The steps on bytes.
    geometry: tuple[steps.Step, ...] = ()
    gray: bool = False
    # A PIL image, a CHW tensor, a tv_tensors.Image, or timm's CHW array.
    kind: Literal["pil", "tensor", "image", "array"] = "pil"
    dtype: DType = "uint8"
    scaling: Scaling = "divide"
    statistics: tuple[tuple[float, ...], tuple[float, ...]] | None = None
    # The steps that follow the conversion to floats.
    on_floats: tuple[steps.Step, ...] = ()
    # After Views, the whole recipe of each view, whose geometry starts with this one's.
    views: tuple["Recipe", ...] = ()

    @property
    def common_dtype(self) -> DType | None:
        """None if the views differ in it."""
        first, *others = {view.dtype for view in self.views or (self,)}
        return None if others else first

    @property
    def channels(self) -> int:
        greys = [step for step in self.geometry if isinstance(step, Grayscale)]
        return greys[-1].num_output_channels if greys else 1 if self.gray else 3

    @property
    def is_random(self) -> bool:
        return Pipeline(self.steps)._random_step is not None

    @property
    def steps(self) -> tuple[steps.Step, ...]:
        if self.views:
            own = tuple(view.steps[len(self.geometry) :] for view in self.views)
            return (*self.geometry, steps.Views(own))
        if self.dtype == "uint8":
            return self.geometry
        mean, std = self.statistics or (0.0, 1.0)
        return (*self.geometry, steps.Normalize(mean, std, scaling=self.scaling), *self.on_floats)

    def decode_options(self) -> DecodeOptions:
        """Follows Pillow's two global switches. It refuses at twice MAX_IMAGE_PIXELS."""
        limit = PIL.Image.MAX_IMAGE_PIXELS
        return PillowsVerdict(
            color="gray" if self.gray else "rgb",
            accept_truncated=bool(PIL.ImageFile.LOAD_TRUNCATED_IMAGES),
            max_pixels=int(min(2 * limit if limit else 1 << 62, 1 << 62)),
        )


@dataclass(frozen=True)
class Split:
    recipe: Recipe
    native: tuple[Any, ...] = ()
    rest: tuple[Any, ...] = ()
    # Why the first of the rest is not native.
    reason: str = ""


def installed_pillow() -> int:
    """The `pillow` for a native pipeline. Warns once if none gives the installed Pillow's bytes."""
    why = unknown_pillow()
    if why is None and not knows_jpeg():
        why = "this Pillow decodes JPEGs with another library than libjpeg-turbo"
    # The process that made the data set has warned for its workers.
    if why is not None and torch.utils.data.get_worker_info() is None:
        _warn_of_other_bytes(why)
    return resize_order()


@cache
def _warn_of_other_bytes(why: str) -> None:
    warn(
        f"{why}, so the samples may differ slightly from those without Lanefeed. To keep them "
        'as they are, use accelerate(dataset, draws="original") with torch\'s DataLoader'
    )


def split(transform: Any, append: Callable[[Recipe, Any], Recipe] | None = None) -> Split:
    """`append` adds one step. The default knows only the geometry and the conversions."""
    append = append or append_plain
    recipe = Recipe()
    flat = tuple(flatten(transform))
    for place, step in enumerate(flat):
        try:
            recipe = append(recipe, step)
        except Unsupported as why:
            return Split(recipe, flat[:place], flat[place:], str(why))
    return Split(recipe, flat)


def describe(transform: Any) -> str:
    return getattr(transform, "__name__", None) or type(transform).__name__


def has_hooks(transform: Any) -> bool:
    return isinstance(transform, torch.nn.Module) and bool(
        transform._forward_hooks or transform._forward_pre_hooks
    )


def flatten(transform: Any) -> Iterator[Any]:
    name = "" if has_hooks(transform) else name_of(transform)
    if name in ("v1.Compose", "v2.Compose", "nn.Sequential"):
        for part in transform if name == "nn.Sequential" else transform.transforms:
            yield from flatten(part)
    elif transform is not None and name not in ("v2.Identity", "nn.Identity"):
        yield transform


def append_plain(recipe: Recipe, step: Any) -> Recipe:
    if has_hooks(step):
        raise Unsupported("has a forward hook")
    if recipe.kind == "array":
        raise Unsupported("follows ToNumpy")
    name = name_of(step)
    # The older transforms give a plain tensor for a tv_tensors.Image.
    if recipe.kind == "image" and name.startswith("v1."):
        recipe = replace(recipe, kind="tensor")
    if name in GEOMETRY:
        return _add_geometry(recipe, GEOMETRY[name](step))
    if name == "v1.ImageClassification":
        for part in preset_geometry(step):
            recipe = _add_geometry(recipe, part)
        floats = _to_float32(replace(recipe, kind="tensor"), "divide")
        return _add_statistics(floats, step.mean, step.std)
    if name in ("v1.Grayscale", "v2.Grayscale"):
        if recipe != Recipe() or step.num_output_channels != 1:
            raise Unsupported("runs natively only as the first step, with one output channel")
        return replace(recipe, gray=True)
    if name == "v2.RGB" and recipe.channels == 3:
        return recipe
    if recipe.kind == "pil":
        return _add_conversion(recipe, name, step)
    return _add_tensor_step(recipe, name, step)


def objection_to(*some: steps.Step) -> str:
    try:
        hash(some)
    except TypeError:  # one of Lanefeed's own steps has been given a list
        return _objection_to.__wrapped__(*some)
    return _objection_to(*some)


@lru_cache(maxsize=256)
def _objection_to(*some: steps.Step) -> str:
    try:
        Pipeline(some)
    except ArgumentError as error:
        return f"has options that Lanefeed does not take ({error})"
    return ""


def _add_geometry(recipe: Recipe, step: steps.Step) -> Recipe:
    if objection := objection_to(step):
        raise Unsupported(objection)
    if len(recipe.geometry) == _MAX_GEOMETRY:
        raise Unsupported(f"comes after {_MAX_GEOMETRY} other steps, which is the limit")
    if recipe.channels == 1 and len(getattr(step, "fill", ())) > 1:
        raise Unsupported("fills a grey image with a colour")
    if recipe.kind != "pil":
        if isinstance(step, _RESIZES):
            raise Unsupported(RESIZE_IN_TORCH)
        if not commutes_with_conversion(recipe, step):
            raise Unsupported("may pad a tensor: move it before ToImage, ToTensor or PILToTensor")
    return replace(recipe, geometry=(*recipe.geometry, step))


def commutes_with_conversion(recipe: Recipe, step: Any) -> bool:
    """Flips and crops do. So does padding with zeros, for as long as 0 stays 0."""
    if isinstance(step, _FLIPS | steps.TrimBorder):
        return True
    if isinstance(step, steps.RandomCrop) and not step.pad_if_needed and step.padding == (0,):
        return True
    zeros: bool = step.padding_mode == "constant" and not any(step.fill)
    return zeros and recipe.statistics is None


def _to_float32(recipe: Recipe, scaling: Scaling) -> Recipe:
    return replace(recipe, dtype="float32", scaling=scaling)


def _add_conversion(recipe: Recipe, name: str, step: Any) -> Recipe:
    tensor = replace(recipe, kind="tensor")
    if name in ("v1.PILToTensor", "v2.PILToTensor", "timm.MaybePILToTensor"):
        return tensor
    if name == "v2.ToImage":
        return replace(recipe, kind="image")
    if name == "timm.ToNumpy":
        return replace(recipe, kind="array")
    if name in ("v1.ToTensor", "v2.ToTensor", "timm.MaybeToTensor"):
        if torch.get_default_dtype() != torch.float32:
            raise Unsupported(f"makes torch's default type, {torch.get_default_dtype()}")
        return _to_float32(tensor, "divide")
    if name == "timm.ToTensor":
        return _add_cast(tensor, step.dtype, "none")
    raise Unsupported("is not among the steps that Lanefeed runs on a PIL image")


def _add_tensor_step(recipe: Recipe, name: str, step: Any) -> Recipe:
    if name in ("timm.MaybeToTensor", "timm.MaybePILToTensor"):
        return recipe
    if name in ("v2.ToImage", "v2.ToPureTensor"):
        return replace(recipe, kind="image" if name == "v2.ToImage" else "tensor")
    if name in ("v1.ConvertImageDtype", "v2.ConvertImageDtype"):
        return _add_cast(recipe, step.dtype, "divide" if name[1] == "1" else "multiply")
    if name == "v2.ToDtype":
        dtype = step.dtype
        if isinstance(dtype, dict):
            kind = tv_tensors.Image if recipe.kind == "image" else torch.Tensor
            dtype = dtype.get(kind, dtype.get("others"))
        return _add_cast(recipe, dtype, "multiply" if step.scale else "none")
    if name in ("v1.Normalize", "v2.Normalize"):
        return _add_statistics(recipe, step.mean, step.std)
    raise Unsupported("is not among the steps that Lanefeed runs on a tensor")


def _add_cast(recipe: Recipe, dtype: Any, scaling: Scaling) -> Recipe:
    if dtype == getattr(torch, recipe.dtype):
        return recipe
    if recipe.dtype == "uint8" and dtype == torch.float32:
        return _to_float32(recipe, scaling)
    if recipe.dtype == "float32" and dtype in _HALVES:
        return replace(recipe, dtype=_HALVES[dtype])
    raise Unsupported(
        f"converts {recipe.dtype} to {dtype}, and Lanefeed computes in float32: convert to that, "
        "normalize, and only then convert to float16 or bfloat16"
    )


def _add_statistics(recipe: Recipe, mean: Any, std: Any) -> Recipe:
    if recipe.dtype != "float32":
        raise Unsupported(f"gets {recipe.dtype}, and Lanefeed normalizes only float32")
    if recipe.statistics is not None:
        raise Unsupported("is a second Normalize: merge the two")
    lists = [torch.as_tensor(values, dtype=torch.float32) for values in (mean, std)]
    channels = recipe.channels
    if any(values.ndim > 1 or values.numel() not in (1, channels) for values in lists):
        raise Unsupported(f"needs one mean and deviation, or one for each of {channels} channels")
    means, deviations = (tuple(values.reshape(-1).tolist()) for values in lists)
    if objection := objection_to(steps.Normalize(means, deviations)):
        raise Unsupported(objection)
    return replace(recipe, statistics=(means, deviations))
