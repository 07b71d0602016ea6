"""The native loader behind a DataLoader."""

from typing import Any

import torch
from torch.utils.data import default_collate
from torch.utils.data._utils.pin_memory import pin_memory as pin_all

from .._batch import Batch
from .._codec import read_info
from .._errors import warn
from .._loader import Epoch
from .._pipeline import Pipeline
from .._types import Size
from . import _pinned
from ._advice import LoaderInTorchTerms
from ._datasets import Contents, catalog_of, has_integer_targets
from ._recipe import installed_pillow
from ._tensors import tensor_of


class Engine:
    """A native loader, and the way from its batches to tensors."""

    def __init__(self, key: object, contents: Contents, options: dict[str, Any], pin: bool) -> None:
        self._key: object = key
        self._contents = contents
        self._channels_last = options["layout"] == "nhwc"
        if pin and not _pinned.available():
            warn("pin_memory is set, but there is no accelerator, so batches are not pinned")
            pin = False
        self._pinned = _pinned.PinnedBuffers() if pin else None

        recipe, samples = contents.recipe, contents.samples
        self._integer_targets = has_integer_targets(samples)
        pipeline = Pipeline(recipe.steps, pillow=installed_pillow(), decode=recipe.decode_options())
        self.loader = LoaderInTorchTerms(
            catalog_of(samples),
            pipeline,
            dtype=recipe.dtype,
            image_size=pipeline.output_size or self._size_of_first(pipeline),
            allocate=self._pinned.allocate if self._pinned else None,
            reuse_buffers=self._pinned is None,
            **options,
        )

    def is_for(self, key: object) -> bool:
        try:
            return self._key == key
        except (ValueError, RuntimeError):  # a target has been replaced by an array or a tensor
            return False

    def close(self) -> None:
        """Its report and state can still be read."""
        self._key = None
        self.loader.close()

    def next_of(self, epoch: Epoch) -> tuple[Any, Any] | None:
        batch = next(epoch, None)
        return None if batch is None else self._tensors_of(batch)

    def _size_of_first(self, pipeline: Pipeline) -> Size:
        """Without a crop, a data set of equal images still makes batches."""
        info = read_info(self._contents.samples[0][0], self._contents.recipe.decode_options())
        return pipeline.plan(info.size, seed=0).output_size

    def _tensors_of(self, batch: Batch) -> tuple[Any, Any]:
        contents = self._contents
        if self._pinned:
            images = self._pinned.tensor_of(batch.images, getattr(torch, contents.recipe.dtype))
        else:
            images = tensor_of(batch.images)
        if self._channels_last:
            images = images.permute(0, 3, 1, 2)

        if self._integer_targets and contents.target_transform is None:
            targets = torch.from_numpy(batch.labels)
        else:
            values = [contents.samples[index][1] for index in batch.indices.tolist()]
            if contents.target_transform is not None:
                values = [contents.target_transform(value) for value in values]
            targets = default_collate(tuple(values))  # type: ignore[arg-type,unused-ignore]
        return images, pin_all(targets) if self._pinned else targets
