"""The native loader behind a DataLoader."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch.utils.data import default_collate
from torch.utils.data._utils.pin_memory import pin_memory as pin_all
from torchvision import tv_tensors

from .._batch import Batch
from .._catalogs import ImageList
from .._codec import DecodeOptions, read_info
from .._core import default_threads
from .._errors import ArgumentError, warn
from .._index import SeekIndex, index_of_rank
from .._pipeline import Pipeline
from .._types import Size
from . import _pinned
from ._advice import LoaderInTorchTerms
from ._collation import in_format, is_callers, samples_of
from ._datasets import USE_ACCELERATE, Contents, catalog_of, has_integer_targets
from ._mask_recipe import MaskRecipe
from ._recipe import Recipe, installed_pillow
from ._samplers import Order
from ._tensors import tensor_of

_MOST_PREFETCH = 1 << 16


@dataclass(frozen=True)
class Settings:
    """All but the data set that the threads depend on."""

    # The keywords of the native loader.
    options: dict[str, Any]
    decode: DecodeOptions
    pin_memory: bool
    # Whether a native batch is handed out as it is, and so must be in the caller's kind of memory.
    is_direct: bool
    process: int


def settings_of(given: Any, contents: Contents, ranks: tuple[int, int], order: Any) -> Settings:
    """`given` has a DataLoader's arguments. `order` is the epoch's, if it has been read."""
    order = order or Order(np.empty(0, np.uint64))
    batch_size = given.batch_size if given.batch_sampler is None else order.unit
    threads = 0 if given.num_workers is None else max(given.num_workers, 1)
    prefetch = given.prefetch_factor or (2 if order.most_units > 1 else 0)
    if prefetch:  # with batches smaller than the pool, that many would leave threads idle
        for_pool = -(-(threads or default_threads(given.placement)) // batch_size)
        # Rounded up, so that the threads outlast small changes in the largest batch.
        for_batch = min(1 << (order.most_units - 1).bit_length(), _MOST_PREFETCH // prefetch)
        prefetch *= max(for_pool, for_batch)
    is_direct = order.most_units == 1 and not is_callers(given.collate_fn)
    options = {
        "batch_size": batch_size,
        "layout": "nhwc" if is_direct and given.memory_format == torch.channels_last else "nchw",
        "shuffle": bool(given.shuffle),
        "drop_last": bool(given.drop_last),
        "rank": ranks[0],
        "world_size": ranks[1],
        "threads": threads,
        "placement": given.placement,
        "prefetch": prefetch,
        "index": given.index,
        "index_max_bytes": given.index_max_bytes,
        "on_error": given.on_error,
        "max_bad_share": given.max_bad_share,
        "timeout_seconds": given.timeout,
        "synthetic": bool(given.synthetic),
    }
    decode = contents.recipe.decode_options()
    return Settings(options, decode, bool(given.pin_memory), is_direct, os.getpid())


class Engine:
    """A native loader, and the way from its batches to what a DataLoader yields."""

    def __init__(self, contents: Contents, settings: Settings, before: "Engine | None") -> None:
        """It takes over from `before` what is still of use."""
        self.contents, self._settings, self._is_closed = contents, settings, False
        self._pins = settings.pin_memory and _pinned.available()
        if settings.pin_memory and not self._pins:
            warn("pin_memory is set, but there is no accelerator, so batches are not pinned")
        self._pinned = _pinned.PinnedBuffers() if self._pins and settings.is_direct else None

        recipe, samples = contents.recipe, contents.samples
        masks = contents.masks
        has_same_samples = (
            before is not None
            and before._catalog.has_masks() == bool(masks)
            and _are_equal(before.contents.samples, samples)
        )
        self._catalog: ImageList = (
            before._catalog
            if before and has_same_samples
            else catalog_of(samples, has_masks=bool(masks))
        )
        self._index: SeekIndex | None = self._index_after(before, has_same_samples)
        self._integer_targets = has_integer_targets(samples)
        decode = replace(settings.decode, index=self._index)
        pipeline = Pipeline(
            recipe.steps,
            pillow=installed_pillow(),
            decode=decode,
            mask_fill=masks.fill if masks else 0,
        )
        self.loader = LoaderInTorchTerms(
            self._catalog,
            pipeline,
            dtype=recipe.common_dtype,
            image_size=self._size_of_first(pipeline),
            allocate=self._pinned.allocate if self._pinned else None,
            reuse_buffers=self._pinned is None,
            **settings.options,
        )

    def is_for(self, contents: Contents, settings: Settings) -> bool:
        is_same = self._settings == settings and _are_equal(self.contents, contents)
        return is_same and not self._is_closed

    def close(self) -> None:
        """Its report and state can still be read."""
        self._is_closed = True
        self.loader.close()

    def result_of(self, batches: Sequence[Batch], given: Any) -> Any:
        """`batches` are the native ones that make up one of the caller's."""
        # A tensor on the default device could not be pinned.
        with _pinned.on_cpu(self._pins):
            recipe = self.contents.recipe
            views = zip(*(self._views_of(batch) for batch in batches), strict=True)
            joined = [parts[0] if len(parts) == 1 else torch.cat(parts) for parts in views]
            images: Any = joined if recipe.views else joined[0]
            if is_callers(given.collate_fn):
                each = samples_of(images, recipe)
                result = given.collate_fn(list(zip(each, self._targets_of(batches), strict=True)))
                result = in_format(result, given.memory_format)
                return pin_all(result) if self._pins else result
            if not self._settings.is_direct:
                images = in_format(images, given.memory_format)
                images = pin_all(images) if self._pins else images
            targets = self._collated_targets(batches)
            return [images, pin_all(targets) if self._pins else targets]

    def _views_of(self, batch: Batch) -> list[Any]:
        recipes = self.contents.recipe.views
        if not recipes:
            return [self._tensor_of(batch.images, batch, self.contents.recipe)]
        views = zip(batch.views, recipes, strict=True)
        return [self._tensor_of(view.images, batch, recipe) for view, recipe in views]

    def _tensor_of(self, array: Any, batch: Batch, recipe: Recipe) -> Any:
        """An NCHW tensor, in the batch's own memory."""
        if self._pinned:
            images = self._pinned.tensor_of(array, getattr(torch, recipe.dtype), batch.images)
        else:
            images = tensor_of(array)
        return images.permute(0, 3, 1, 2) if self._settings.options["layout"] == "nhwc" else images

    def _targets_of(self, batches: Sequence[Batch]) -> list[Any]:
        if masks := self.contents.masks:
            each = _masks_of(batches, masks)
            return list(each if masks.is_pure else map(tv_tensors.Mask, each))
        samples, transform = self.contents.samples, self.contents.target_transform
        targets = [samples[index][1] for batch in batches for index in batch.indices.tolist()]
        return targets if transform is None else [transform(target) for target in targets]

    def _collated_targets(self, batches: Sequence[Batch]) -> Any:
        if masks := self.contents.masks:
            return _masks_of(batches, masks)
        if self._integer_targets and self.contents.target_transform is None:
            return torch.from_numpy(np.concatenate([batch.labels for batch in batches]))
        targets = tuple(self._targets_of(batches))
        return default_collate(targets)  # type: ignore[arg-type,unused-ignore]

    def _index_after(self, before: "Engine | None", has_same_samples: bool) -> SeekIndex | None:
        """An index serves any recipe. One that is full of other samples would take no new ones."""
        settings = self._settings
        if settings.options["index"] != "memory":
            return None
        max_bytes = settings.options["index_max_bytes"]
        if before is not None and before._index is not None:
            old = before._settings
            fits = (old.process, old.options["index_max_bytes"]) == (settings.process, max_bytes)
            if fits and (has_same_samples or not before._index.stats().full):
                return before._index
        return index_of_rank(max_bytes, settings.options["placement"])

    def _size_of_first(self, pipeline: Pipeline) -> Size | None:
        """Without a crop, a data set of equal images still makes batches."""
        varying = [view for view in pipeline.views if view.output_size is None]
        if not varying:
            return None
        info = read_info(self.contents.samples[0][0], self._settings.decode)
        size, *others = (view.plan(info.size, seed=0).output_size for view in varying)
        if any(other != size for other in others):
            raise ArgumentError(
                "the views come out at several sizes that their steps do not fix: end each with a "
                f"crop or a resize to (height, width), or {USE_ACCELERATE}"
            )
        return size


def _masks_of(batches: Sequence[Batch], recipe: MaskRecipe) -> Any:
    """A copy, of shape (N, 1, H, W), since only the images are tracked in pinned memory."""
    ids = np.concatenate([batch.masks for batch in batches if batch.masks is not None])
    return torch.from_numpy(ids)[:, None].to(recipe.dtype)


def _are_equal(one: object, other: object) -> bool:
    try:
        return one == other
    except (ValueError, RuntimeError):  # a target has been replaced by an array or a tensor
        return False
