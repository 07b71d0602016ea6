"""Lets a step run on a PIL image, so that a Compose that holds one works in any loader."""

import random
from typing import Any, get_args

import numpy as np

from ._arrays import is_pil_image
from ._augmentations import PadIfSmaller
from ._errors import ArgumentError
from ._pipeline import Pipeline
from ._steps import Normalize, Step, Views


def _call(step: Step, image: Any, *targets: Any) -> Any:
    """Runs the step on a PIL image. Its draws come from Python's `random`."""
    if targets and not isinstance(step, PadIfSmaller):
        raise ArgumentError(
            f"lanefeed.{type(step).__name__} can be called only on an image, with no mask or other "
            "target: use a step of transforms.v2, or put it in a Pipeline and call run_with_mask"
        )
    if not is_pil_image(image):
        raise ArgumentError(
            f"lanefeed.{type(step).__name__} can be called only on a PIL image, not on a "
            f"{type(image).__name__}: put it in a Pipeline, or use torchvision's or timm's step"
        )
    if isinstance(step, PadIfSmaller) and (targets or isinstance(step.fill, dict)):
        from .torch._mask_recipe import pad_as_v2

        results = pad_as_v2(step, image, targets)
        return results if targets else results[0]
    import PIL.Image

    from .pil._version import RESIZE_ORDER

    pipeline = Pipeline([step], pillow=RESIZE_ORDER)
    seed = None if pipeline._random_step is None else random.getrandbits(63)
    pixels = pipeline.run(image, seed=seed, layout="nhwc")
    return PIL.Image.fromarray(np.squeeze(pixels, 2) if pixels.shape[2] == 1 else pixels)


def make_steps_callable() -> None:
    for kind in get_args(Step):
        if kind not in (Normalize, Views):
            kind.__call__ = _call
