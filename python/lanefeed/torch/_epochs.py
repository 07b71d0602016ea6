"""Which shuffle and which random draws each pass over a DataLoader gets."""

from dataclasses import dataclass

import torch

from ._randomness import draw, next_draw, seeded_with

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


@dataclass
class Clock:
    """Takes a seed from torch's generator, and keeps it until that is seeded again.

    Keeping it lets the loader prefetch into the next epoch, and lets a saved state fix all later
    epochs too. The generator counts as seeded again if it has another initial seed, or if it gives
    the same draw as it first did.
    """

    current: Pass | None = None
    initial_seed: int | None = None
    first_draw: int | None = None

    def advance(self, generator: torch.Generator, sampler_epoch: int | None) -> Pass:
        value, initial_seed = draw(generator), generator.initial_seed()
        if not self._is_new(initial_seed, value):
            return self.step(sampler_epoch)
        self.initial_seed, self.first_draw = initial_seed, value
        self.current = self._seeded(value, sampler_epoch)
        return self.current

    def step(self, sampler_epoch: int | None) -> Pass:
        """The next pass under the present seed."""
        before = self.current
        assert before is not None
        epoch = before.epoch + 1 if sampler_epoch is None else sampler_epoch
        # A caller who never sets the sampler's epoch must still get new crops.
        self.current = Pass(before.seed, epoch, before.repeat + 1 if epoch == before.epoch else 0)
        return self.current

    def adopt(self, generator: torch.Generator) -> None:
        """Draws, and takes the generator's present seed for the one that it has kept."""
        value = draw(generator)
        # A draw from later in the seed's stream could come round again without any seeding.
        seed = self.initial_seed
        if seed is None or self.first_draw != draw(seeded_with(seed, generator)):
            self.first_draw = value
        self.initial_seed = generator.initial_seed()

    def next_seed(self, generator: torch.Generator, sampler_epoch: int | None) -> int:
        """That of the pass that would start now."""
        value = next_draw(generator)
        if self.current is None or self._is_new(generator.initial_seed(), value):
            return self._seeded(value, sampler_epoch).seed
        return self.current.seed

    def _is_new(self, initial_seed: int, value: int) -> bool:
        return initial_seed != self.initial_seed or value == self.first_draw

    def _seeded(self, value: int, sampler_epoch: int | None) -> Pass:
        if sampler_epoch is not None:
            return Pass(value, sampler_epoch)
        # Without a sampler's epoch, the draw alone settles the pass, as it does in torch.
        epoch = 0 if self.current is None else self.current.epoch + 1
        return Pass(value - epoch, epoch)
