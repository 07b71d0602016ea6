"""A replacement for torch's DataLoader that does the whole job on Lanefeed's threads."""

import math
import numbers
import os
from collections.abc import Iterable, Mapping
from typing import Any, Generic, get_args

import numpy as np
import torch
from numpy.typing import NDArray
from torch.utils.data import Dataset, RandomSampler, SequentialSampler, default_collate
from typing_extensions import TypeVar  # torch depends on it

from .._arrays import as_indices
from .._checks import check_type
from .._core import default_threads
from .._errors import ArgumentError, DataError, warn
from .._index import DEFAULT_MAX_BYTES, check_index
from .._loader import Epoch
from .._placement import DEFAULT_PLACEMENT, PlacementOptions, check_placement
from .._report import Report
from .._types import OnError, Path
from ._datasets import USE_ACCELERATE, read_contents
from ._engine import Engine
from ._epochs import Clock, Pass, epoch_of, rank_of, read_order

Sample_co = TypeVar("Sample_co", covariant=True, default=Any)

_STATE_VERSION = 1
_STATE_KEYS = {"version", "seed", "epoch", "repeat", "rank", "place", "order"}


class DataLoader(Generic[Sample_co]):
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
    `on_error`, `max_bad_share` and `synthetic` are those of `lanefeed.Loader`.

    Raises ArgumentError for whatever cannot be honoured, and names the way round. Iterating raises
    DataError for a bad file, and TimeoutError for a stuck one. Use one iterator at a time, from one
    thread. It is not a subclass of torch's DataLoader: where a library needs one, use `accelerate`.
    """

    def __init__(
        self,
        dataset: Dataset[Sample_co],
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
        max_bad_share: float = 0.01,
        synthetic: bool = False,
    ) -> None:
        self.dataset: Any = dataset
        self.batch_size = batch_size
        self.shuffle = shuffle
        self._sampler = sampler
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
        self.max_bad_share = max_bad_share
        self.synthetic = synthetic

        self._check_arguments()
        if not read_contents(dataset).samples:
            raise ArgumentError("the data set has no samples")
        self._engine: Engine | None = None
        self._clock = Clock()
        self._progress: _Progress | None = None
        self._loaded_state: dict[str, Any] | None = None

    @property
    def sampler(self) -> Any:
        """The one that was given, or else the RandomSampler or SequentialSampler that torch makes.

        Those have the epoch's length. The loader does not read them, but shuffles by itself.
        """
        if self._sampler is not None:
            return self._sampler
        if self.shuffle:
            return RandomSampler(self.dataset, generator=self.generator)
        return SequentialSampler(self.dataset)

    @sampler.setter
    def sampler(self, sampler: Iterable[int] | None) -> None:
        self._sampler = sampler

    def __len__(self) -> int:
        """The batches in an epoch."""
        samples = len(self.sampler)
        return samples // self.batch_size if self.drop_last else -(-samples // self.batch_size)

    def __iter__(self) -> "_Batches":
        """Starts the next epoch, and ends the one before."""
        engine = self._current_engine()
        order = None if self._sampler is None else read_order(self._sampler, len(self.dataset))
        sampler_epoch = epoch_of(self._sampler)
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
        """Where iteration has got to, for `torch.save` and `load_state_dict`. Its keys are opaque.

        Every `iter()` counts as an epoch, unless the sampler has an `epoch` of its own.
        """
        if self._loaded_state is not None:
            return dict(self._loaded_state)
        state = dict.fromkeys(_STATE_KEYS) | {"version": _STATE_VERSION, "epoch": 0, "repeat": 0}
        this_pass, progress = self._clock.current, self._progress
        if this_pass is None or progress is None or self._engine is None:
            return state | {"epoch": epoch_of(self._sampler) or 0}
        state |= {"seed": this_pass.seed, "rank": rank_of(self._sampler)[0]}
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

        Raises DataError if it is not from `state_dict`, and ArgumentError if it holds the order of
        another rank. If it was saved during an epoch, that iteration raises ArgumentError for
        another data set, recipe, batch size or number of ranks.
        """
        if not isinstance(state, Mapping) or not state.keys() >= _STATE_KEYS:
            raise DataError("this is not the state of a lanefeed.torch.DataLoader")
        if state["version"] != _STATE_VERSION:
            raise DataError(f"the state has version {state['version']}, not {_STATE_VERSION}")
        if state["order"] is not None and state["rank"] != rank_of(self._sampler)[0]:
            raise ArgumentError(
                f"the state holds the order of rank {state['rank']}: with a sampler that has no "
                "epoch, each rank must save and load its own"
            )
        self._loaded_state = dict(state)
        if epoch_of(self._sampler) is not None and hasattr(self._sampler, "set_epoch"):
            self._sampler.set_epoch(state["epoch"])  # type: ignore[union-attr]

    def report(self) -> Report:
        """What limits the rate. Any thread may ask, once iteration has started.

        It counts from when the threads started, as they do anew after a change to the data set or
        the options. `target_transform` runs in the caller's thread, so it is the consumer's time.
        """
        return (self._engine or self._current_engine()).loader.report()

    def close(self) -> None:
        """Stops the threads, as the end of a `with` block does. Iterating again starts new ones.

        The batches stay valid, and `report` and `state_dict` still work.
        """
        if self._engine is not None:
            self._engine.close()

    def __enter__(self) -> "DataLoader[Sample_co]":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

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
        if self._sampler is not None and not hasattr(self._sampler, "__getitem__"):
            check_type(self._sampler, Iterable, "sampler", "a Sampler, or a list of indices")
        if self._sampler is not None and self.shuffle:
            raise ArgumentError("give either sampler or shuffle, not both")
        for name, least in (
            ("batch_size", 1),
            ("num_workers", 0),
            ("prefetch_factor", 1),
            ("index_max_bytes", 0),
        ):
            value = getattr(self, name)
            is_integer = isinstance(value, numbers.Integral) and not isinstance(value, bool)
            if value is not None and (not is_integer or value < least):
                raise ArgumentError(f"{name} cannot be {value!r}: give an integer from {least} up")
        if self.memory_format not in (torch.contiguous_format, torch.channels_last):
            raise ArgumentError(
                f"memory_format cannot be {self.memory_format}: give torch.contiguous_format or "
                "torch.channels_last"
            )
        for name, most, wanted in (
            ("timeout", math.inf, "the seconds that one sample may take, or 0 for no limit"),
            ("max_bad_share", 1, "a number from 0 to 1"),
        ):
            value = getattr(self, name)
            if not isinstance(value, numbers.Real) or not 0 <= float(value) <= most:
                raise ArgumentError(f"{name} cannot be {value!r}: give {wanted}")
        if self.on_error not in get_args(OnError):
            raise ArgumentError(f"on_error cannot be {self.on_error!r}: give 'fail' or 'skip'")
        if self.generator is not None:
            check_type(self.generator, torch.Generator, "generator", "a torch.Generator")
        check_placement(self.placement)
        check_index(self.index)

    def _current_engine(self) -> Engine:
        """Starts new threads only if something that they depend on has changed."""
        self._check_arguments()
        contents = read_contents(self.dataset)
        threads = 0 if self.num_workers is None else max(self.num_workers, 1)
        prefetch = self.prefetch_factor or 0
        if prefetch:  # with batches smaller than the pool, that many would leave threads idle
            prefetch *= -(-(threads or default_threads(self.placement)) // self.batch_size)
        rank, world_size = rank_of(self._sampler)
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
            "max_bad_share": self.max_bad_share,
            "timeout_seconds": self.timeout,
            "synthetic": bool(self.synthetic),
        }
        key = contents, contents.recipe.decode_options(), options, self.pin_memory, os.getpid()
        if self._engine is None or not self._engine.is_for(key):
            if self._engine is not None:
                self._engine.close()
            self._engine = None
            self._engine = Engine(key, contents, options, self.pin_memory)
        return self._engine


class _Progress:
    def __init__(self, order: NDArray[np.uint64] | None) -> None:
        self.order = order
        self.finished = False
        self.replaced = False


class _Batches:
    """An iterator and not a generator, so that it can go on after a bad sample's error."""

    def __init__(self, engine: Engine, epoch: Epoch, progress: _Progress) -> None:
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
        batch = self._engine.next_of(self._epoch)
        if batch is None:
            self._progress.finished = True
            raise StopIteration
        return batch
