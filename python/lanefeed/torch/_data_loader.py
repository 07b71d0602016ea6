"""A replacement for torch's DataLoader that does the whole job on Lanefeed's threads."""

import numbers
import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.utils.data import default_collate
from torch.utils.data._utils.pin_memory import pin_memory as pin_all

from .._codec import read_info
from .._errors import ArgumentError, DataError
from .._index import DEFAULT_MAX_BYTES
from .._loader import Batch, Epoch, Loader, as_indices, checked_index, warn
from .._pipeline import Pipeline
from .._placement import DEFAULT_PLACEMENT, PlacementOptions
from .._report import Report
from .._sources import NO_LABEL, ImageList
from .._types import OnError, Path, Size
from . import _pinned
from ._accelerate import tensor_of
from ._datasets import USE_ACCELERATE, Contents, read_contents
from ._epochs import Clock, Pass, epoch_of, rank_of, read_order
from ._recipe import installed_pillow

_STATE_VERSION = 1
_STATE_KEYS = {"version", "seed", "epoch", "repeat", "rank", "place", "order"}


class DataLoader:
    """Yields (images, targets) tensors from a torchvision ImageFolder, or a Subset of one.

    The images are NCHW, and uint8 where the recipe makes no floats. They share the batch's memory,
    and stay valid for as long as they are held. The arguments are torch's, with these meanings:

    - `num_workers` counts threads. By default there are as many as this rank's CPUs can run, and
      0 means one.
    - `prefetch_factor` is the batches loaded ahead in all, since the threads share each batch.
    - `persistent_workers` is always in effect. Changes to the data set still hold from the next
      epoch.
    - `timeout` is the seconds that one sample may take, or 0 for no limit.

    `memory_format` may be `torch.channels_last`. `index`, `index_max_bytes`, `placement`,
    `on_error` and `synthetic` are those of `lanefeed.Loader`. Whatever cannot be honoured is an
    ArgumentError that names it and the way round. Use one iterator at a time, from one thread.
    """

    def __init__(
        self,
        dataset: Any,
        batch_size: int = 1,
        shuffle: bool | None = None,
        sampler: Iterable[int] | None = None,
        batch_sampler: None = None,
        num_workers: int | None = None,
        collate_fn: None = None,
        pin_memory: bool = False,
        drop_last: bool = False,
        timeout: float = 120,
        worker_init_fn: None = None,
        multiprocessing_context: None = None,
        generator: torch.Generator | None = None,
        *,
        prefetch_factor: int | None = None,
        persistent_workers: bool = False,
        pin_memory_device: str = "",
        in_order: bool = True,
        memory_format: torch.memory_format = torch.contiguous_format,
        index: Path = "memory",
        index_max_bytes: int = DEFAULT_MAX_BYTES,
        placement: PlacementOptions = DEFAULT_PLACEMENT,
        on_error: OnError = "fail",
        synthetic: bool = False,
    ) -> None:
        self.dataset = dataset
        self.batch_size = batch_size
        self.shuffle = shuffle
        self.sampler = sampler
        self.batch_sampler = batch_sampler
        self.num_workers = num_workers
        self.collate_fn = collate_fn
        self.pin_memory = pin_memory
        self.drop_last = drop_last
        self.timeout = timeout
        self.worker_init_fn = worker_init_fn
        self.multiprocessing_context = multiprocessing_context
        self.generator = generator
        self.prefetch_factor = prefetch_factor
        self.persistent_workers = persistent_workers
        self.pin_memory_device = pin_memory_device
        self.in_order = in_order
        self.memory_format = memory_format
        self.index = index
        self.index_max_bytes = index_max_bytes
        self.placement = placement
        self.on_error = on_error
        self.synthetic = synthetic

        self._check_arguments()
        if not read_contents(dataset).samples:
            raise ArgumentError("the data set has no samples")
        self._engine: _Engine | None = None
        self._clock = Clock()
        self._progress: _Progress | None = None
        self._loaded_state: dict[str, Any] | None = None

    def __len__(self) -> int:
        samples = len(self.dataset if self.sampler is None else self.sampler)  # type: ignore[arg-type]
        return samples // self.batch_size if self.drop_last else -(-samples // self.batch_size)

    def __iter__(self) -> "_Batches":
        engine = self._current_engine()
        order = None if self.sampler is None else read_order(self.sampler, len(self.dataset))
        sampler_epoch = epoch_of(self.sampler)
        given, place, order = self._from_loaded_state(sampler_epoch, order)
        this_pass = self._clock.advance(self.generator, sampler_epoch, given)
        if self._progress is not None:
            self._progress.replaced = True
        if place is None:
            epoch = engine.loader.epoch(this_pass.native_epoch, order, sharded=True)
        else:
            epoch = engine.loader.resume(place, order, sharded=True)
        self._loaded_state = None
        # A sampler with an epoch can give its order again. Any other's goes into the state.
        self._progress = _Progress(order if sampler_epoch is None else None)
        return _Batches(engine, epoch, self._progress)

    def state_dict(self) -> dict[str, Any]:
        """Where iteration has got to, for `torch.save`. Its "epoch" is the one to go on with."""
        if self._loaded_state is not None:
            return dict(self._loaded_state)
        state = dict.fromkeys(_STATE_KEYS) | {"version": _STATE_VERSION, "epoch": 0, "repeat": 0}
        this_pass, progress = self._clock.current, self._progress
        if this_pass is None or progress is None or self._engine is None:
            return state | {"epoch": epoch_of(self.sampler) or 0}
        state |= {"seed": this_pass.seed, "rank": rank_of(self.sampler)[0]}
        if progress.finished:
            return state | {"epoch": this_pass.epoch + 1}
        order = None if progress.order is None else torch.from_numpy(progress.order.astype("int64"))
        return state | {
            "epoch": this_pass.epoch,
            "repeat": this_pass.repeat,
            "place": self._engine.loader.state(),
            "order": order,
        }

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Makes the next iteration go on from `state`, and sets the sampler's epoch to its.

        That iteration raises ArgumentError if the data set, recipe or batch size is another.
        """
        if not isinstance(state, Mapping) or not state.keys() >= _STATE_KEYS:
            raise DataError("this is not the state of a lanefeed.torch.DataLoader")
        if state["version"] != _STATE_VERSION:
            raise DataError(f"the state has version {state['version']}, not {_STATE_VERSION}")
        if state["order"] is not None and state["rank"] != rank_of(self.sampler)[0]:
            raise ArgumentError(
                f"the state holds the order of rank {state['rank']}: with a sampler that has no "
                "epoch, each rank must save and load its own"
            )
        self._loaded_state = dict(state)
        if epoch_of(self.sampler) is not None and hasattr(self.sampler, "set_epoch"):
            self.sampler.set_epoch(state["epoch"])  # type: ignore[union-attr]

    def report(self) -> Report:
        """What limits the rate. It counts from the last change to the data set or the options."""
        return (self._engine or self._current_engine()).loader.report()

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_engine": None, "_progress": None}

    def _from_loaded_state(
        self, sampler_epoch: int | None, order: NDArray[np.uint64] | None
    ) -> tuple[Pass | None, str | None, NDArray[np.uint64] | None]:
        """The pass, the place in it, and the order."""
        state = self._loaded_state
        if state is None or state["seed"] is None:
            return None, None, order
        if sampler_epoch is not None and sampler_epoch != state["epoch"]:
            if state["place"] is not None:
                warn(
                    f"the state was saved during epoch {state['epoch']}, but the sampler is at "
                    f"{sampler_epoch}, so the rest of that epoch is left out"
                )
            return Pass(state["seed"], sampler_epoch), None, order
        if state["order"] is not None and order is not None:
            order = as_indices(torch.as_tensor(state["order"]).cpu().numpy())
        return Pass(state["seed"], state["epoch"], state["repeat"]), state["place"], order

    def _check_arguments(self) -> None:
        own_collate = self.collate_fn is not None and self.collate_fn is not default_collate
        for given, problem in (
            (own_collate, "collate_fn would not be called, since batches are made natively"),
            (self.batch_sampler is not None, "batch_sampler is not supported: give its sampler"),
            (self.worker_init_fn is not None, "worker_init_fn has no worker process to run in"),
            (self.multiprocessing_context is not None, "multiprocessing_context starts nothing"),
            (self.batch_size is None, "batch_size=None would make no batches"),
            (self.pin_memory_device, "pin_memory_device is not used: torch picks the device"),
        ):
            if given:
                raise ArgumentError(f"{problem}. Leave it out, or {USE_ACCELERATE}")
        if self.sampler is not None and self.shuffle:
            raise ArgumentError("give either sampler or shuffle, not both")
        for name, least in (("batch_size", 1), ("num_workers", 0), ("prefetch_factor", 1)):
            value = getattr(self, name)
            is_integer = isinstance(value, numbers.Integral) and not isinstance(value, bool)
            if value is not None and (not is_integer or value < least):
                raise ArgumentError(f"{name} cannot be {value!r}: give an integer from {least} up")
        if self.memory_format not in (torch.contiguous_format, torch.channels_last):
            raise ArgumentError(
                f"memory_format cannot be {self.memory_format}: give torch.contiguous_format or "
                "torch.channels_last"
            )
        checked_index(self.index)

    def _current_engine(self) -> "_Engine":
        """Starts new threads only if something that they depend on has changed."""
        self._check_arguments()
        contents = read_contents(self.dataset)
        threads = 0 if self.num_workers is None else max(self.num_workers, 1)
        prefetch = self.prefetch_factor or 0
        # With batches smaller than the crew, that many would leave threads idle.
        prefetch *= -(-(threads or os.cpu_count() or 1) // self.batch_size)
        rank, world_size = rank_of(self.sampler)
        options = {
            "batch_size": self.batch_size,
            "layout": "nhwc" if self.memory_format == torch.channels_last else "nchw",
            "shuffle": bool(self.shuffle),
            "drop_last": bool(self.drop_last),
            "rank": rank,
            "world_size": world_size,
            "threads": threads,
            "placement": self.placement,
            "prefetch": prefetch,
            "index": self.index,
            "index_max_bytes": self.index_max_bytes,
            "on_error": self.on_error,
            "timeout_seconds": self.timeout,
            "synthetic": bool(self.synthetic),
        }
        key = contents, contents.recipe.decode_options(), options, self.pin_memory, os.getpid()
        if self._engine is None or not self._engine.is_for(key):
            if self._engine is not None:
                self._engine.loader.close()
            self._engine = None
            self._engine = _Engine(key, contents, options, self.pin_memory)
        return self._engine


class _Engine:
    """A native loader, and the way from its batches to tensors."""

    def __init__(self, key: object, contents: Contents, options: dict[str, Any], pin: bool) -> None:
        self._key = key
        self._contents = contents
        self._channels_last = options["layout"] == "nhwc"
        if pin and not _pinned.available():
            warn("pin_memory is set, but there is no accelerator, so batches are not pinned")
            pin = False
        self._pinned = _pinned.PinnedBuffers() if pin else None

        recipe, samples = contents.recipe, contents.samples
        self._integer_targets = all(type(target) is int for _, target in samples)
        entries = samples if self._integer_targets else ((path, NO_LABEL) for path, _ in samples)
        pipeline = Pipeline(recipe.steps, pillow=installed_pillow(), decode=recipe.decode_options())
        self.loader = Loader(
            ImageList(entries),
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

    def _size_of_first(self, pipeline: Pipeline) -> Size:
        """Without a crop, a data set of equal images still makes batches."""
        info = read_info(self._contents.samples[0][0], self._contents.recipe.decode_options())
        return pipeline.plan(info.size).output_size

    def tensors_of(self, batch: Batch) -> tuple[Any, Any]:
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


class _Progress:
    def __init__(self, order: NDArray[np.uint64] | None) -> None:
        self.order = order
        self.finished = False
        self.replaced = False


class _Batches:
    """An iterator and not a generator, so that it can go on after a bad sample's error."""

    def __init__(self, engine: _Engine, epoch: Epoch, progress: _Progress) -> None:
        self._engine = engine
        self._epoch = epoch
        self._progress = progress

    def __len__(self) -> int:
        return len(self._epoch)

    def __iter__(self) -> "_Batches":
        return self

    def __next__(self) -> tuple[Any, Any]:
        if self._progress.replaced and not self._progress.finished:
            raise ArgumentError(
                "the DataLoader has been iterated anew, which ended this iterator: use a second "
                "DataLoader for a second pass at the same time"
            )
        batch = next(self._epoch, None)
        if batch is None:
            self._progress.finished = True
            raise StopIteration
        return self._engine.tensors_of(batch)
