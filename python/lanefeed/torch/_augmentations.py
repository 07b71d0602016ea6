"""Lanefeed's steps for the augmentations of torchvision and timm, one transform at a time."""

import math
import sys
from collections.abc import Callable, Iterable
from typing import Any, cast

import PIL.Image

from .. import _augmentations as ours
from .._pipeline import Pipeline
from .._steps import Normalize, Step, Views
from ._geometry import (
    GEOMETRY,
    Unsupported,
    fill_of,
    filter_of,
    filters_of,
    integers_of,
    name_of,
    range_of,
)
from ._recipe import describe, flatten, has_hooks
from ._views import Views as TorchViews


def step_of(transform: Any) -> Step:
    """For a transform on a PIL image, or an erasing."""
    if is_ours(transform):
        if isinstance(getattr(transform, "fill", None), dict):
            raise Unsupported("has a fill for each type of input")
        return cast(Step, transform)
    if has_hooks(transform):
        raise Unsupported("has a forward hook")
    name = name_of(transform)
    make = AUGMENTATIONS.get(name) or GEOMETRY.get(name)
    if make is None:
        raise Unsupported(f"is not among the steps that Lanefeed runs{_remedy(transform)}")
    return make(transform)


def is_ours(transform: Any) -> bool:
    """Lanefeed's own steps on bytes may stand among torchvision's."""
    return isinstance(transform, Step) and not isinstance(transform, Normalize | Views)


def _remedy(transform: Any) -> str:
    if isinstance(transform, type):
        return f", since it is the class itself: write {transform.__name__}(...)"
    if isinstance(transform, Views):
        return ", since it is the step of a Pipeline: use lanefeed.torch.Views"
    if isinstance(transform, TorchViews):
        return " within another step: make it the recipe's last"
    if isinstance(transform, Pipeline):
        return ": put its steps into the recipe, or give it to lanefeed.Loader"
    if name_of(transform):
        return ""
    kind = type(transform)
    known = {name.partition(".")[2] for name in (*AUGMENTATIONS, *GEOMETRY)}
    for base in kind.__mro__:
        if base.__module__.startswith(("torchvision.", "timm.")) and base.__name__ in known:
            return (
                f", since a subclass of {base.__name__} may do something else. If it has only an "
                f"__init__, write {base.__name__} itself, with the values that it passes to that"
            )
    held = getattr(transform, "__dict__", {})
    if any(name_of(value).endswith(".Compose") for value in held.values()):
        if kind.__name__.startswith("ClassificationPreset") and "transforms" in held:
            return ", since it is a preset. If it only calls its `transforms`, give that instead"
        return (
            ", since it wraps a Compose in code of its own. If it returns a list of views, give "
            "the data set lanefeed.torch.Views([...]), with a transform listed for every view"
        )
    module = getattr(transform, "__module__", None) or kind.__module__
    blur = (
        ". If it only runs Pillow's ImageFilter.GaussianBlur, put in its place "
        "lanefeed.PillowGaussianBlur(radius=(low, high), p=chance), and name those arguments"
    )
    other = ". If one of Lanefeed's own steps does exactly the same, put that in its place"
    remedy = blur if "blur" in describe(transform).lower() else other
    return f", since it comes from {module} and not from torchvision or timm{remedy}"


def _steps_within(transforms: Iterable[Any]) -> tuple[Step, ...]:
    found = []
    for transform in transforms:
        parts = []
        for part in flatten(transform):
            try:
                parts.append(step_of(part))
            except Unsupported as why:
                raise Unsupported(f"holds {describe(part)}, which {why}") from None
        found.append(parts[0] if len(parts) == 1 else ours.Compose(tuple(parts)))
    return tuple(found)


def _numbers(value: Any) -> Any:
    return None if value is None else tuple(map(float, value))


def _version(step: Any) -> Any:
    return name_of(step)[:2]


def _color_jitter(step: Any) -> Step:
    ranges = step.brightness, step.contrast, step.saturation, step.hue
    return ours.ColorJitter(*(_numbers(value) or 0 for value in ranges))


def _random_affine(step: Any) -> Step:
    amounts = map(_numbers, (step.degrees, step.translate, step.scale, step.shear))
    degrees, translate, scale, shear = amounts
    interpolation, fill = filter_of(step.interpolation), fill_of(step.fill)
    rest = interpolation, fill, _numbers(step.center)
    return ours.RandomAffine(degrees, translate, scale, shear, *rest, version=_version(step))


def _random_erasing(step: Any) -> Step:
    value = step.value
    if value is None or isinstance(value, str):
        value = "random"
    else:
        value = _numbers(value if hasattr(value, "__len__") else [value])
    return ours.RandomErasing(step.p, range_of(step.scale), range_of(step.ratio), value)


def _policy_options(step: Any) -> dict[str, Any]:
    if "_AUGMENTATION_SPACE" in vars(step) or "_augmentation_space" in vars(step):
        raise Unsupported("has operations of its own")
    interpolation = filter_of(step.interpolation)
    return {"interpolation": interpolation, "fill": fill_of(step.fill), "version": _version(step)}


def _auto_augment(step: Any) -> Step:
    policies = step.policies if _version(step) == "v1" else step._policies
    if policies != step._get_policies(step.policy):
        raise Unsupported("has a policy of its own")
    return ours.AutoAugment(step.policy.value, **_policy_options(step))


def _timm_op(op: Any) -> Step:
    timm = sys.modules[type(op).__module__]
    stock = timm.NAME_TO_OP.get(op.name), timm.LEVEL_TO_ARG.get(op.name)
    # The tables themselves may have been given functions of the user's.
    homes = {getattr(f, "func", f).__module__ for f in (op.aug_fn, op.level_fn) if f is not None}
    if (op.aug_fn, op.level_fn) != stock or homes != {timm.__name__}:
        raise Unsupported(f"has a function of its own for {op.name}")
    if op.kwargs.keys() - {"fillcolor", "resample"}:
        raise Unsupported(f"has the arguments {sorted(op.kwargs)}")
    fill = op.kwargs.get("fillcolor")
    if isinstance(fill, str) or (isinstance(fill, int) and fill != 0):
        # Pillow reads one number as a packed colour, and not as a grey.
        raise Unsupported(f"has the fill {fill!r}: give a level for each channel")
    uniform = op.magnitude_std == math.inf
    return ours.TimmAugmentOp(
        op.name,
        min(op.prob, 1),
        op.magnitude,
        magnitude_std=0 if uniform else max(op.magnitude_std, 0),
        magnitude_uniform=uniform,
        magnitude_max=op.magnitude_max or 10,
        translate_const=op.hparams.get("translate_const", 250),
        translate_pct=op.hparams.get("translate_pct", 0.45),
        interpolation=filters_of(op.kwargs.get("resample", PIL.Image.Resampling.BICUBIC)),
        fill=fill_of(fill),
    )


def _timm_erasing(step: Any) -> Step:
    low, high = map(math.exp, step.log_aspect_ratio)
    mode: Any = "pixel" if step.per_pixel else "rand" if step.rand_color else "const"
    counts = step.min_count, step.max_count
    areas = step.min_area, step.max_area
    # Rounded, so that no machine's exp changes the fingerprint.
    aspects = float(f"{low:.12g}"), float(f"{high:.12g}")
    return ours.TimmRandomErasing(step.probability, *areas, *aspects, mode, *counts)


_IN_V1_AND_V2: dict[str, Callable[[Any], Step]] = {
    "AutoAugment": _auto_augment,
    "ColorJitter": _color_jitter,
    "GaussianBlur": lambda t: ours.GaussianBlur(integers_of(t.kernel_size), range_of(t.sigma)),
    "Grayscale": lambda t: ours.Grayscale(t.num_output_channels),
    "Pad": lambda t: ours.Pad(integers_of(t.padding), fill_of(t.fill), t.padding_mode),
    "RandAugment": lambda t: ours.RandAugment(
        t.num_ops, t.magnitude, t.num_magnitude_bins, **_policy_options(t)
    ),
    "RandomAdjustSharpness": lambda t: ours.RandomAdjustSharpness(t.sharpness_factor, t.p),
    "RandomAffine": _random_affine,
    "RandomApply": lambda t: ours.RandomApply(_steps_within(t.transforms), t.p),
    "RandomAutocontrast": lambda t: ours.RandomAutocontrast(t.p),
    "RandomChoice": lambda t: ours.RandomChoice(_steps_within(t.transforms), _numbers(t.p)),
    "RandomEqualize": lambda t: ours.RandomEqualize(t.p),
    "RandomErasing": _random_erasing,
    "RandomGrayscale": lambda t: ours.RandomGrayscale(t.p),
    "RandomInvert": lambda t: ours.RandomInvert(t.p),
    "RandomOrder": lambda t: ours.RandomOrder(_steps_within(t.transforms)),
    "RandomPerspective": lambda t: ours.RandomPerspective(
        t.distortion_scale, t.p, filter_of(t.interpolation), fill_of(t.fill)
    ),
    "RandomPosterize": lambda t: ours.RandomPosterize(t.bits, t.p),
    "RandomRotation": lambda t: ours.RandomRotation(
        range_of(t.degrees),
        filter_of(t.interpolation),
        bool(t.expand),
        _numbers(t.center),
        fill_of(t.fill),
    ),
    "RandomSolarize": lambda t: ours.RandomSolarize(t.threshold, t.p),
    "TrivialAugmentWide": lambda t: ours.TrivialAugmentWide(
        t.num_magnitude_bins, **_policy_options(t)
    ),
}

AUGMENTATIONS: dict[str, Callable[[Any], Step]] = {
    **{f"{v}.{name}": make for name, make in _IN_V1_AND_V2.items() for v in ("v1", "v2")},
    "v2.RandomResize": lambda t: ours.RandomResize(
        t.min_size, t.max_size, filter_of(t.interpolation)
    ),
    "v2.RandomShortestSize": lambda t: ours.RandomShortestSize(
        integers_of(t.min_size), t.max_size, filter_of(t.interpolation)
    ),
    "timm.AugmentOp": _timm_op,
    "timm.AutoAugment": lambda t: ours.RandomChoice(
        tuple(ours.Compose(_steps_within(ops)) for ops in t.policy)
    ),
    "timm.RandAugment": lambda t: ours.TimmRandAugment(
        _steps_within(t.ops), t.num_layers, _numbers(t.choice_weights)
    ),
    "timm.RandomErasing": _timm_erasing,
}
