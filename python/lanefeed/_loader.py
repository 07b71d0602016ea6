"""Threads that turn a source into batches."""

import atexit
import time
import weakref
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from . import _core
from ._arrays import as_array, as_indices, dtype_name, image_shape, storage_type
from ._batch import Batch, Origin, make_batch
from ._build_index import ProgressLine
from ._checks import check_function, check_type
from ._errors import ArgumentError, warn
from ._index import check_index
from ._pipeline import Pipeline
from ._placement import DEFAULT_PLACEMENT, PlacementOptions, check_placement
from ._report import Report, make_report
from ._sources import Source, check_source
from ._types import Array, DType, Layout, OnError, Path, Pixels, Sharding, Size

# How long closing waits for the samples in hand. A worker that takes longer is left behind.
_CLOSE_SECONDS = 0.5


class Epoch:
    """An iterator over this rank's batches of one epoch, from `Loader.epoch` or `Loader.resume`.

    It may be left at any point. Threads may share it, and each batch goes to one of them.

    A bad sample raises DataError, or ArgumentError if the steps could not take it; that batch is
    lost, and the iterator goes on after it. After a TimeoutError or Ctrl-C, the batch is still to
    come. Once the loader has closed or started another epoch, it raises ArgumentError.
    """

    _loader: "Loader"
    _native: _core.Epoch
    # A batch waits here while its warnings are passed on, since one of them may raise.
    _ready: deque[tuple[Any, ...]]
    _finished: bool

    def __init__(self, *_: object, **__: object) -> None:
        raise TypeError("an Epoch comes from loader.epoch(number) or loader.resume(state)")

    @classmethod
    def _of(cls, loader: "Loader", native: _core.Epoch) -> "Epoch":
        epoch = object.__new__(cls)
        epoch._loader, epoch._native, epoch._ready, epoch._finished = loader, native, deque(), False
        return epoch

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
            views, masks, sizes, labels, indices, positions, kinds, epoch = self._ready.popleft()
        except IndexError:  # another thread has taken it
            return next(self)
        images = [_array_of(loader._layout, *view) for view in views]
        sizes = sizes.reshape(-1, 2)
        origin = Origin(images, masks, sizes, loader._pipeline, loader._seed, epoch)
        return make_batch(
            origin, 0, labels=labels, indices=indices, positions=positions, kinds=kinds
        )


def _array_of(layout: Layout, memory: Pixels, size: Size, channels: int, dtype: DType) -> Any:
    return memory.view(storage_type(dtype)).reshape(-1, *image_shape(size, channels, layout))


class Loader:
    """Threads that run `pipeline` on the samples of `source`: `for batch in loader.epoch(0): ...`

    The same source, pipeline and options give the same batches, for any number of threads. Raises
    ArgumentError for an impossible option.

    - `seed` is of the shuffle and of every step's draws. `drop_last` leaves out a short last batch.
    - `rank` of `world_size` gets its shard. Where the samples do not divide, `sharding` says to
      "pad" the shards, to "drop" some samples, or to be "exact" and so uneven.
    - `dtype` is float32 by default for each view that normalizes, and uint8 for the others.
    - `image_size` is needed only where the steps do not fix it. `channels` is 1 or 4 for a source
      of such pixels.
    - `threads` is 0 for as many as this rank's CPUs can run, and `prefetch` 0 for two batches.
      `placement` says which CPUs those are.
    - `index` is the seek index: "off", "memory", or a file for ranks to share, which is built if it
      is missing. `index_max_bytes` limits its memory: by default, to an eighth of this rank's.
    - `allocate(bytes)` gives memory for batches, as an array or tensor, or None if there is no
      more. With `reuse_buffers` false, each is used for one batch only.
    - `on_error="skip"` substitutes for bad samples, up to `max_bad_share` of an epoch.
    - `timeout_seconds` is for one sample, and 0 for none.
    - `on_warning(message)` replaces the LoaderWarning.
    - `synthetic` hands out one batch at every step, to measure the consumer alone.

    Thread-safe. In the child of a fork, make a new one. `with` closes it.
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
        index_max_bytes: int | None = None,
        allocate: Callable[[int], Array | None] | None = None,
        reuse_buffers: bool = True,
        on_error: OnError = "fail",
        max_bad_share: float = 0.01,
        timeout_seconds: float = 120,
        on_warning: Callable[[str], object] | None = None,
        synthetic: bool = False,
    ) -> None:
        check_source(source)
        check_type(pipeline, Pipeline, "the pipeline", "a lanefeed.Pipeline([...]) of the steps")
        check_placement(placement)
        check_index(index)
        for name, function in (("allocate", allocate), ("on_warning", on_warning)):
            if function is not None:
                check_function(function, name)
        # The extension refers to the callbacks in these only weakly.
        self._source, self._pipeline, self._allocate = source, pipeline, allocate
        self._layout, self._seed = layout, seed
        self._on_warning = on_warning
        self._warnings: deque[str] = deque()
        options = SimpleNamespace(
            batch_size=batch_size,
            dtype=None if dtype is None else dtype_name(dtype, False),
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
            index_enabled=index != "off",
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
            caller_terms=self._caller_terms(),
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
        Raises ArgumentError for an index outside the source, or if the loader is closed.
        """
        return self._start(number, None, order, sharded)

    def resume(
        self, state: str, order: Iterable[int] | None = None, *, sharded: bool = False
    ) -> Epoch:
        """Starts the rest of the epoch in `state`. If that had an `order`, give it again.

        Raises DataError if the state is damaged, and ArgumentError if it is for another data set,
        recipe, order, seed or batch size.
        """
        check_type(state, str, "state", "the string from Loader.state()")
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

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a Loader has threads, so it cannot be pickled or copied: make a new one from its "
            "source and pipeline, and give its state() to that one's resume()"
        )

    if not TYPE_CHECKING:

        def __iter__(self) -> NoReturn:
            raise TypeError("a Loader is iterated by epoch: for batch in loader.epoch(0): ...")

    def _caller_terms(self) -> dict[str, str]:
        """For a wrapper to have advice in its own words, by the members of C++'s CallerTerms."""
        return {}

    def _start(
        self, number: int, state: str | None, order: Iterable[int] | None, sharded: bool
    ) -> Epoch:
        indices = None if order is None else as_indices(order)
        epoch = Epoch._of(self, self._native.start(number, state, indices, sharded))
        self._pass_on_warnings()
        return epoch

    def _pass_on_warnings(self) -> None:
        while True:
            try:
                message = self._warnings.popleft()
            except IndexError:
                return
            (self._on_warning or warn)(message)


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
