"""Which order and which random draws each pass over a DataLoader gets."""

import itertools
import operator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from .._arrays import as_indices
from .._errors import ArgumentError

_MAX_ORDER = 1 << 30
# Odd, so that its multiples modulo 2^64 are all different, and far from any epoch's number.
_REPEAT_STRIDE = 0x9E3779B97F4A7C15


@dataclass(frozen=True)
class Pass:
    """`repeat` counts the passes just before this one that had the same epoch."""

    seed: int
    epoch: int
    repeat: int = 0

    @property
    def native_epoch(self) -> int:
        """The seed goes in here, so that a new one needs no new threads or seek index."""
        return (self.seed + self.epoch + self.repeat * _REPEAT_STRIDE) % (1 << 64)


class Clock:
    """Takes a seed from torch's generator, and keeps it until that is seeded again.

    Keeping it lets the loader prefetch into the next epoch, and lets a saved state fix all later
    epochs too.
    """

    def __init__(self) -> None:
        self.current: Pass | None = None
        self._initial_seed: int | None = None
        self._first_draw: int | None = None

    def advance(self, generator: Any, sampler_epoch: int | None, given: Pass | None) -> Pass:
        """`given` is where a saved state says to go on."""
        draw = int(torch.empty((), dtype=torch.int64).random_(generator=generator))
        initial_seed = (generator or torch.default_generator).initial_seed()
        reseeded = initial_seed != self._initial_seed or draw == self._first_draw
        if reseeded:
            self._initial_seed, self._first_draw = initial_seed, draw

        before = self.current
        if given is not None:
            self.current = given
            return given
        epoch = sampler_epoch
        if epoch is None:
            epoch = 0 if before is None else before.epoch + 1
        if before is None or reseeded:
            # Without a sampler's epoch, the draw alone settles the pass, as it does in torch.
            self.current = Pass(draw - (epoch if sampler_epoch is None else 0), epoch)
        else:
            # A caller who never sets the sampler's epoch must still get new crops.
            repeat = before.repeat + 1 if epoch == before.epoch else 0
            self.current = Pass(before.seed, epoch, repeat)
        return self.current


def epoch_of(sampler: Any) -> int | None:
    try:
        return operator.index(sampler.epoch)
    except (AttributeError, TypeError):
        return None


def rank_of(sampler: Any) -> tuple[int, int]:
    """(rank, world size). Ranks that share a seed then draw differently for the same sample."""
    if sampler is None:
        return 0, 1
    if hasattr(sampler, "rank") and hasattr(sampler, "num_replicas"):
        return operator.index(sampler.rank), operator.index(sampler.num_replicas)
    if torch.distributed.is_available() and torch.distributed.is_initialized():
        return torch.distributed.get_rank(), torch.distributed.get_world_size()
    return 0, 1


def read_order(sampler: Any, samples: int) -> NDArray[np.uint64]:
    """The whole epoch's indices. A sampler that never ends is an error, and not a hang."""
    try:
        promised = len(sampler)
    except TypeError:
        promised = 0
    limit = max(2 * promised, 20 * samples, 1 << 20) if promised <= _MAX_ORDER else 0
    indices = list(itertools.islice(sampler, limit + 1))
    if len(indices) > limit:
        raise ArgumentError(
            f"the sampler {type(sampler).__name__} seems endless, but its whole epoch is read when "
            "iteration starts: end it after an epoch, and give it a __len__"
        )
    if indices and isinstance(indices[0], list | tuple):
        raise ArgumentError("the sampler gives batches: give its own sampler, and batch_size")
    return as_indices(indices)
