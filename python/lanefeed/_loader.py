"""Threads that turn a source into batches."""

import atexit
import enum
import os
import sys
import time
import warnings
import weakref
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import as_array, dtype_name, image_shape, storage_type
from ._errors import ArgumentError, LoaderWarning
from ._index import DEFAULT_MAX_BYTES, ProgressLine
from ._pipeline import Pipeline
from ._placement import DEFAULT_PLACEMENT, PlacementOptions
from ._report import Report, make_report
from ._sources import Source
from ._types import Array, DType, Layout, OnError, Path, Pixels, Sharding, Size

# How long closing waits for the samples in hand. A worker that takes longer is left behind.
_CLOSE_SECONDS = 0.5
_PACKAGE = os.path.dirname(__file__)


class SampleKind(enum.IntEnum):
    """Why a sample is in its batch. An evaluation should count only the regular ones."""

    REGULAR = 0
    PADDING = 1
    SUBSTITUTE = 2


@dataclass(frozen=True, eq=False)
class Batch:
    """Its memory is reused only when `images`, and every view or tensor of it, is gone."""

    images: NDArray[Any]
    """bfloat16 comes as its bits, in uint16."""
    labels: NDArray[np.int64]
    indices: NDArray[np.int64]
    """Each image's index in the source: the key to any other targets."""
    positions: NDArray[np.int64]
    """Each image's position in the epoch, which with the seed and the epoch fixes its draws."""
    kinds: NDArray[np.uint8]
    """A SampleKind for each image."""

    def __len__(self) -> int:
        return len(self.labels)


class Epoch:
    """An iterator over this rank's batches of one epoch. It may be left at any point.

    A bad sample raises DataError, or ArgumentError if the steps could not take it; that batch is
    lost, and the iterator goes on after it. After a TimeoutError or Ctrl-C, the batch is still to
    come. Once the loader has closed or started another epoch, it raises ArgumentError.
    """

    def __init__(self, loader: "Loader", native: _core.Epoch) -> None:
        self._loader = loader
        self._native = native
        # A batch waits here while its warnings are passed on, since one of them may raise.
        self._ready: deque[tuple[Any, ...]] = deque()
        self._finished = False

    @property
    def number(self) -> int:
        """As given to `Loader.epoch`."""
        return self._native.number()

    def __len__(self) -> int:
        """The batches of the whole epoch, even if it was resumed part of the way through."""
        return self._native.size()

    def __iter__(self) -> "Epoch":
        return self

    def __next__(self) -> Batch:
        loader = self._loader
        while not self._ready:
            if self._finished:
                raise StopIteration
            try:
                if result := loader._native.poll(self._native):
                    self._ready.append(result)
                self._finished |= result is None
            finally:
                loader._pass_on_warnings()
        try:
            memory, size, channels, *rest = self._ready.popleft()
        except IndexError:  # another thread has taken it
            return next(self)
        shape = (-1, *image_shape(size, channels, loader._layout))
        return Batch(memory.view(storage_type(loader._dtype)).reshape(shape), *rest)


class Loader:
    """The same source, pipeline and options give the same batches, for any number of threads.

    The options are those of the C++ LoaderOptions, and an impossible one is an ArgumentError.

    - `dtype` is float32 by default if the pipeline normalizes, and uint8 if not.
    - `image_size` is needed only where the steps do not fix it. `channels` is 1 or 4 for a source
      of such pixels.
    - `threads` is 0 for as many as this rank's CPUs can run, and `prefetch` 0 for two batches.
    - `index` is the seek index: "off", "memory" (up to `index_max_bytes`), or a file for ranks to
      share, which is built if it is missing.
    - `allocate(bytes)` gives memory for batches, as an array or tensor, or None if there is no
      more. With `reuse_buffers` false, each is used for one batch only.
    - `on_error="skip"` substitutes for bad samples, up to `max_bad_share` of an epoch.
    - `timeout_seconds` is for one sample, and 0 for none.
    - `on_warning(message)` replaces the LoaderWarning.
    - `synthetic` hands out one batch at every step, to measure the consumer alone.

    Threads may share a loader. In the child of a fork, make a new one.
    """

    def __init__(
        self,
        source: Source,
        pipeline: Pipeline,
        *,
        batch_size: int = 1,
        dtype: DType | None = None,
        layout: Layout = "nchw",
        image_size: Size | None = None,
        channels: int = 0,
        shuffle: bool = False,
        drop_last: bool = False,
        seed: int = 0,
        rank: int = 0,
        world_size: int = 1,
        sharding: Sharding = "pad",
        threads: int = 0,
        placement: PlacementOptions = DEFAULT_PLACEMENT,
        prefetch: int = 0,
        index: Path = "memory",
        index_max_bytes: int = DEFAULT_MAX_BYTES,
        allocate: Callable[[int], Array | None] | None = None,
        reuse_buffers: bool = True,
        on_error: OnError = "fail",
        max_bad_share: float = 0.01,
        timeout_seconds: float = 120,
        on_warning: Callable[[str], object] | None = None,
        synthetic: bool = False,
    ) -> None:
        if not isinstance(source, Source):
            raise ArgumentError(
                f"the source cannot be a {type(source).__name__}: give one of lanefeed's, such as "
                "open_catalog(path) or a FunctionSource, or use lanefeed.torch"
            )
        if not isinstance(pipeline, Pipeline):
            raise ArgumentError(f"the pipeline cannot be a {type(pipeline).__name__}")
        # The extension refers to the callbacks in these only weakly.
        self._source, self._pipeline, self._allocate = source, pipeline, allocate
        self._dtype = dtype_name(dtype, pipeline._native.normalizes())
        self._layout = layout
        self._on_warning = on_warning
        self._warnings: deque[str] = deque()
        options = SimpleNamespace(
            batch_size=batch_size,
            dtype=self._dtype,
            layout=layout,
            image_size=image_size,
            channels=channels,
            shuffle=shuffle,
            drop_last=drop_last,
            seed=seed,
            rank=rank,
            world_size=world_size,
            sharding=sharding,
            threads=threads,
            placement=placement,
            prefetch=prefetch,
            index_enabled=checked_index(index) != "off",
            index_path="" if index in ("off", "memory") else index,
            index_max_bytes=index_max_bytes,
            index_progress=ProgressLine(index),
            allocate=None if allocate is None else partial(_allocate, weakref.proxy(self)),
            reuse_buffers=reuse_buffers,
            on_error=on_error,
            max_bad_share=max_bad_share,
            timeout_seconds=timeout_seconds,
            on_warning=self._warnings.append,
            synthetic=synthetic,
        )
        self._native = _core.Loader(source._native, pipeline._native, options)
        _loaders.add(self)
        self._pass_on_warnings()

    def epoch(
        self, number: int, order: Iterable[int] | None = None, *, sharded: bool = False
    ) -> Epoch:
        """Starts an epoch, and ends the one before.

        `order` replaces the loader's own, and may repeat samples or leave some out. With `sharded`
        it is this rank's part already; if not, every rank gives the same and the loader divides it.
        """
        return self._start(number, None, order, sharded)

    def resume(
        self, state: str, order: Iterable[int] | None = None, *, sharded: bool = False
    ) -> Epoch:
        """Starts the rest of the epoch in `state`. If that had an `order`, give it again.

        Raises DataError if the state is damaged, and ArgumentError if it is for another data set,
        recipe, order, seed or batch size.
        """
        return self._start(0, state, order, sharded)

    def state(self) -> str:
        """One line that says how far the consumer has got. Any rank can resume from it."""
        return self._native.state()

    def __len__(self) -> int:
        """The batches in this rank's epoch, without an `order`."""
        return self._native.size()

    def report(self) -> Report:
        """What limits the rate. It may be called while another thread waits for a batch."""
        return make_report(self._native.report())

    def close(self, seconds: float = _CLOSE_SECONDS) -> bool:
        """Stops the workers. Returns False if some were still in a sample after `seconds`."""
        return self._native.close(seconds)

    def __enter__(self) -> "Loader":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _start(
        self, number: int, state: str | None, order: Iterable[int] | None, sharded: bool
    ) -> Epoch:
        indices = None if order is None else as_indices(order)
        epoch = Epoch(self, self._native.start(number, state, indices, sharded))
        self._pass_on_warnings()
        return epoch

    def _pass_on_warnings(self) -> None:
        while True:
            try:
                message = self._warnings.popleft()
            except IndexError:
                return
            (self._on_warning or warn)(message)


def warn(message: str) -> None:
    """A LoaderWarning, attributed to the first caller outside this package."""
    frame, level = sys._getframe(), 1
    while frame.f_back is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, LoaderWarning, stacklevel=level)


def checked_index(index: Path) -> Path:
    if not isinstance(index, str | os.PathLike) or index == "":
        raise ArgumentError(f"index cannot be {index!r}: give 'off', 'memory' or a file's path")
    return index


def as_indices(order: Iterable[int]) -> NDArray[np.uint64]:
    array = np.asarray(order if hasattr(order, "__array__") else list(order))
    if array.ndim != 1 or (array.size > 0 and array.dtype.kind not in "iu"):
        raise ArgumentError(
            f"an order must be a flat list of integers, not {array.dtype} of shape {array.shape}"
        )
    if array.size > 0 and array.min() < 0:
        raise ArgumentError(f"an order cannot hold the index {array.min()}")
    return np.ascontiguousarray(array, np.uint64)


def _allocate(loader: Any, size: int) -> Pixels | None:
    buffer = loader._allocate(size)
    if buffer is None:
        return None
    array = as_array(buffer)
    if not (array.flags.c_contiguous and array.flags.writeable and array.nbytes >= size):
        raise ArgumentError(f"allocate must give {size} bytes that are contiguous and writable")
    return array.reshape(-1).view(np.uint8)


_loaders: "weakref.WeakSet[Loader]" = weakref.WeakSet()


@atexit.register
def _close_loaders() -> None:
    """Workers must not call into an interpreter that is being taken apart."""
    deadline = time.monotonic() + _CLOSE_SECONDS
    try:
        for loader in list(_loaders):
            loader.close(max(deadline - time.monotonic(), 0))
    finally:
        _core.stop_callbacks()
