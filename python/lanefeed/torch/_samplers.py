"""What a DataLoader reads of a sampler or a batch sampler."""

import itertools
import operator
import os
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from .._arrays import as_indices
from .._errors import ArgumentError
from ._datasets import USE_ACCELERATE

_MAX_ORDER = 1 << 30
_MAX_NESTING = 8


@dataclass(frozen=True, eq=False)
class Order:
    """One epoch's indices and, from a batch sampler, the size of each batch."""

    indices: NDArray[np.uint64]
    sizes: NDArray[np.int64] | None = None

    @cached_property
    def unit(self) -> int:
        """The largest size of native batch that never holds samples of two of these batches."""
        if self.sizes is None or not len(self.sizes):
            return 1
        return int(np.gcd.reduce(self.sizes[:-1]) or self.sizes[0])

    @cached_property
    def most_units(self) -> int:
        """How many native batches the largest of these batches takes."""
        return 1 if self.sizes is None else -(-int(self.sizes.max(initial=1)) // self.unit)

    def units_in(self, batch: int) -> int:
        if self.sizes is None or batch >= len(self.sizes):
            return 1
        return -(-int(self.sizes[batch]) // self.unit)

    @cached_property
    def digest(self) -> int:
        sizes = b"" if self.sizes is None else self.sizes.tobytes()
        return zlib.crc32(self.indices.tobytes() + sizes)


@dataclass(frozen=True, eq=False)
class Sampling:
    """The sampler or batch sampler that the caller gave. It is None if they gave neither."""

    sampler: Any
    gives_batches: bool = False

    @staticmethod
    def of(given: Any) -> "Sampling":
        """`given` has a DataLoader's arguments."""
        if given.batch_sampler is not None:
            return Sampling(given.batch_sampler, gives_batches=True)
        return Sampling(given.sampler)

    def nested(self) -> Iterator[Any]:
        """The sampler, the one that it wraps, and so on."""
        sampler = self.sampler
        for _ in range(_MAX_NESTING):
            if sampler is None:
                return
            yield sampler
            # Lightning's wrappers pass their sampler off as a data set.
            holders = sampler, getattr(sampler, "dataset", None)
            names = "batch_sampler", "sampler", "_sampler"
            inner = (getattr(holder, name, None) for holder in holders for name in names)
            sampler = next((one for one in inner if one is not None), None)

    def _leading(self) -> list[Any]:
        """A batch sampler usually leaves the epoch and the rank to the sampler inside it."""
        return list(itertools.islice(self.nested(), None if self.gives_batches else 1))

    def _with_epoch(self) -> Any:
        return next((one for one in self._leading() if _epoch_of(one) is not None), None)

    @property
    def epoch(self) -> int | None:
        return _epoch_of(self._with_epoch())

    def set_epoch(self, epoch: int) -> None:
        if hasattr(self._with_epoch(), "set_epoch"):
            self._with_epoch().set_epoch(epoch)

    @property
    def ranks(self) -> tuple[int, int]:
        """(rank, world size). Ranks that share a seed then draw differently for the same sample."""
        for sampler in self._leading():
            if hasattr(sampler, "rank") and hasattr(sampler, "num_replicas"):
                return operator.index(sampler.rank), operator.index(sampler.num_replicas)
        if self.sampler is not None and _has_process_group():
            return torch.distributed.get_rank(), torch.distributed.get_world_size()
        return 0, 1

    @property
    def knows_its_rank(self) -> bool:
        names = "rank", "_rank", "num_replicas", "world_size", "process_index"
        return any(hasattr(sampler, name) for sampler in self.nested() for name in names)

    def read(self, samples: int) -> Order | None:
        """The whole epoch. A sampler that never ends is an error, and not a hang."""
        if self.sampler is None:
            return None
        try:
            promised = len(self.sampler)
        except (TypeError, NotImplementedError):
            promised = 0
        limit = max(2 * promised, 20 * samples, 1 << 20) if promised <= _MAX_ORDER else 0
        if self.gives_batches:
            return self._read_batches(samples, limit, promised)
        indices = list(itertools.islice(self.sampler, limit + 1))
        if len(indices) > limit:
            raise self._endless()
        if indices and isinstance(indices[0], list | tuple):
            raise ArgumentError("the sampler gives batches: give it as batch_sampler")
        return Order(_from_start(indices, samples))

    def _read_batches(self, samples: int, limit: int, promised: int) -> Order:
        indices: list[Any] = []
        sizes = []
        for batch in self.sampler:
            before = len(indices)
            try:
                indices.extend(batch.tolist() if hasattr(batch, "tolist") else batch)
            except TypeError:
                raise ArgumentError(
                    f"the batch_sampler gives {batch!r}, which is no list of indices: give it as "
                    "sampler, with a batch_size"
                ) from None
            sizes.append(len(indices) - before)
            if not sizes[-1]:
                raise ArgumentError(
                    f"batch {len(sizes) - 1} of the batch_sampler is empty: skip it"
                )
            if len(indices) > (_MAX_ORDER if len(sizes) <= promised <= limit else limit):
                raise self._endless()
        if indices and isinstance(indices[0], list | tuple):
            raise ArgumentError(
                f"the batch_sampler names a sample as {indices[0]!r}, and only the data set's own "
                f"__getitem__ can read that: {USE_ACCELERATE}"
            )
        return Order(_from_start(indices, samples), np.array(sizes, np.int64))

    def _endless(self) -> ArgumentError:
        return ArgumentError(
            f"the sampler {type(self.sampler).__name__} seems endless, but its whole epoch is read "
            "when iteration starts: end it after an epoch, and give it a __len__"
        )


def _from_start(indices: list[Any], samples: int) -> NDArray[np.uint64]:
    """A negative index counts from the end, as it does for the data set's own list."""
    array = np.asarray(indices)
    if array.dtype.kind == "i":
        array = array.astype(np.int64, copy=False)
        array[(-samples <= array) & (array < 0)] += samples
    return as_indices(array)


def _epoch_of(sampler: Any) -> int | None:
    try:
        return operator.index(sampler.epoch)
    except (AttributeError, TypeError):
        return None


def _has_process_group() -> bool:
    return bool(torch.distributed.is_available() and torch.distributed.is_initialized())


def ranks_of_job() -> int:
    """The launcher's variable tells before there is a process group."""
    if _has_process_group():
        return int(torch.distributed.get_world_size())
    text = os.environ.get("WORLD_SIZE", "")
    return max(int(text), 1) if text.isdecimal() else 1
