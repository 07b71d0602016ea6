"""Makes what a DataLoader yields out of a batch's images and targets."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import PIL.Image
import torch
from torch.utils.data import default_collate
from torchvision import tv_tensors
from torchvision.transforms.functional import pil_to_tensor, to_pil_image

from ._recipe import Recipe


@dataclass(frozen=True)
class DefaultCollate:
    """The collate_fn with which torch's DataLoader makes the batches that Lanefeed's makes."""

    memory_format: torch.memory_format

    def __call__(self, samples: Sequence[Any]) -> Any:
        batch = default_collate([_without_pil(sample) for sample in samples])
        return in_format(batch, self.memory_format)


def _without_pil(value: Any) -> Any:
    if type(value) in (tuple, list):
        return type(value)(map(_without_pil, value))
    return pil_to_tensor(value) if isinstance(value, PIL.Image.Image) else value


def is_callers(collate_fn: Any) -> bool:
    is_default = collate_fn is default_collate or isinstance(collate_fn, DefaultCollate)
    return collate_fn is not None and not is_default


def samples_of(images: Any, recipe: Recipe) -> list[Any]:
    """Each image of an NCHW tensor, as the type that the transform itself would give.

    With views, `images` is a list of such tensors, and each sample is a list too.
    """
    if recipe.views:
        views = map(samples_of, images, recipe.views)
        return [list(sample) for sample in zip(*views, strict=True)]
    if recipe.kind == "pil":
        return [to_pil_image(image) for image in images]
    if recipe.kind == "array":
        return list(images.numpy())
    return [tv_tensors.Image(image) for image in images] if recipe.kind == "image" else list(images)


def in_format(batch: Any, memory_format: torch.memory_format) -> Any:
    """Converts the tensors of four dimensions in plain lists, tuples and dicts."""
    if memory_format == torch.contiguous_format:
        return batch
    if type(batch) in (tuple, list):
        return type(batch)(in_format(part, memory_format) for part in batch)
    if type(batch) is dict:
        return {key: in_format(part, memory_format) for key, part in batch.items()}
    is_images = isinstance(batch, torch.Tensor) and batch.ndim == 4
    return batch.contiguous(memory_format=memory_format) if is_images else batch
