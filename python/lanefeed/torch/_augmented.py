"""Finds an augmentation its place in a recipe: on the bytes, on the floats, or nowhere."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import torch

from .. import _augmentations as ours
from .. import _steps as steps
from ._augmentations import AUGMENTATIONS, is_ours, step_of
from ._compile import Compiled
from ._geometry import GEOMETRY, Unsupported, name_of
from ._recipe import (
    Recipe,
    append_plain,
    commutes_with_conversion,
    describe,
    flatten,
    objection_to,
)
from ._views import Views

_FLIPS = steps.RandomHorizontalFlip | steps.RandomVerticalFlip
_ERASINGS = ours.RandomErasing | ours.TimmRandomErasing


def steps_of(transform: Any) -> Iterator[Any]:
    """As `flatten`, but it also looks into what `compile` has wrapped."""
    for step in flatten(transform):
        yield from steps_of(step.__wrapped__) if type(step) is Compiled else (step,)


def append_any(recipe: Recipe, transform: Any) -> Recipe:
    """For `split`. It knows the augmentations as well as the plain steps."""
    name = name_of(transform)
    decodes_grey = name.endswith(".Grayscale") and recipe == Recipe()
    if recipe.views:
        raise Unsupported("follows Views, and so gets a list: put it at the end of each view")
    if type(transform) is Views:
        result = _with_views(recipe, transform)
    elif recipe.kind == "array" or (decodes_grey and transform.num_output_channels == 1):
        result = append_plain(recipe, transform)
    elif (
        name in AUGMENTATIONS
        or (name in GEOMETRY and recipe.on_floats)
        or is_ours(transform)
        or (not name and recipe.kind == "pil")  # to be refused, with a remedy
    ):
        result = _place(recipe, step_of(transform))
    else:
        result = append_plain(recipe, transform)
        if recipe.on_floats and result.statistics != recipe.statistics:
            moved = tuple(_normalized(step, result) for step in recipe.on_floats)
            result = replace(result, on_floats=moved)
    grey = (ours.Grayscale(),) if result.gray and len(result.steps) < 32 else ()
    if objection := objection_to(*grey, *result.steps):
        raise Unsupported(objection)
    return result


def _with_views(shared: Recipe, views: Views) -> Recipe:
    if shared.on_floats:
        raise Unsupported("follows the erasing of floats: put that into each view")
    recipes = tuple(_view(shared, *each) for each in enumerate(views.transforms))
    if not recipes:
        raise Unsupported("has no views")
    types = {recipe.dtype for recipe in recipes}
    if len(types) > 1 and types != {"uint8", "float32"}:
        raise Unsupported(f"mixes {' and '.join(sorted(types))}: give its views one type")
    return replace(shared, views=recipes)


def _view(shared: Recipe, place: int, transform: Any) -> Recipe:
    recipe = shared
    for step in steps_of(transform):
        try:
            if isinstance(step, Views):
                raise Unsupported("is a list within a list: give one Views all the transforms")
            if shared.kind != "pil" and any(getattr(s, "inplace", False) for s in _leaves(step)):
                raise Unsupported("may change in place the tensor that the other views get")
            recipe = append_any(recipe, step)
        except Unsupported as why:
            raise Unsupported(f"holds {describe(step)} in view {place}, which {why}") from None
    if recipe.gray and not shared.gray:  # the other views need the colours
        return replace(recipe, gray=False, geometry=(ours.Grayscale(), *recipe.geometry))
    return recipe


def _leaves(step: Any) -> Iterator[Any]:
    within = getattr(step, "transforms", getattr(step, "ops", None))
    if within is None:
        yield step
    for inner in within or ():
        yield from _leaves(inner)


def _place(recipe: Recipe, step: steps.Step) -> Recipe:
    on_bytes = replace(recipe, geometry=(*recipe.geometry, step))
    if recipe.kind == "pil":
        return on_bytes
    if all(isinstance(leaf, _FLIPS | _ERASINGS) for leaf in _leaves(step)):
        if recipe.dtype == "uint8":
            return on_bytes
        return replace(recipe, on_floats=(*recipe.on_floats, step))
    if recipe.on_floats:
        raise Unsupported("follows the erasing of floats, as only flips and Normalize may")
    if isinstance(step, ours.Pad) and commutes_with_conversion(recipe, step):
        return on_bytes
    raise Unsupported(
        "comes after the image has become a tensor, where torchvision gives other bytes than on a "
        "PIL image: move it before ToImage, ToTensor or PILToTensor"
    )


def _normalized(step: steps.Step, recipe: Recipe) -> steps.Step:
    """What does after Normalize as `step` does before it."""
    if isinstance(step, _FLIPS):
        return step
    if not isinstance(step, ours.RandomErasing) or step.value == "random":
        raise Unsupported(f"follows {type(step).__name__}: normalize first, and then erase")
    mean, std = map(torch.tensor, recipe.statistics or ((0.0,), (1.0,)))
    value = (torch.tensor(step.value, dtype=torch.float32) - mean.float()) / std.float()
    return replace(step, value=tuple(value.tolist()))
