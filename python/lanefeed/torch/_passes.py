"""Starts each pass over a DataLoader, afresh or from a saved state, and saves how far it is."""

import copy
from dataclasses import dataclass, field, replace
from typing import Any

import torch

from .._errors import ArgumentError, warn
from ._epochs import Clock, Pass
from ._progress import Progress
from ._randomness import Randomness, is_just_seeded, next_draw, next_draw_after, unsettle
from ._samplers import Order, Sampling
from ._state import State


@dataclass(frozen=True, eq=False)
class _Loaded:
    """A state, and what tells whether the caller has seeded anything since it was loaded."""

    state: State
    initial_seed: int
    watched: dict[str, Any]

    def has_since_seeded(self, generator: torch.Generator) -> bool:
        return is_just_seeded(generator) or generator.initial_seed() != self.initial_seed


@dataclass(eq=False)
class Passes:
    # The names of the Randomness that a state must hold.
    moved: set[str] = field(default_factory=set)
    has_loaded: bool = False
    _clock: Clock = field(default_factory=Clock)
    _progress: Progress | None = None
    _loaded: _Loaded | None = None
    _first_order: int | None = None

    @property
    def is_about_to_resume(self) -> bool:
        return self._loaded is not None

    def copy(self) -> "Passes":
        """For another loader, which has no pass in progress."""
        return replace(self, moved=set(self.moved), _clock=copy.copy(self._clock), _progress=None)

    def prepare(self, sampling: Sampling, generator: torch.Generator, samples: int) -> Progress:
        """The next pass. A loaded state is kept until `begin`, since it may yet be refused."""
        loaded = self._loaded
        if loaded is None or loaded.state.seed is None:
            order, before = self._read(sampling, samples)
            return Progress(self._clock.advance(generator, sampling.epoch), order, before)

        state, epoch = loaded.state, sampling.epoch
        last = Pass(loaded.state.seed, state.epoch - (state.place is None), state.repeat)
        self._clock = Clock(last, state.initial_seed, state.first_draw)
        self._first_order = state.first_order
        self.moved.update(state.randomness)
        is_seeded = loaded.has_since_seeded(generator)
        # A sampler that counts its own epochs is put back with the rest of its state.
        counts = any(name.endswith(" epoch") for name in state.randomness)
        goes_on = state.place is not None and (epoch in (None, state.epoch) or counts)
        if not goes_on and state.place is not None and state.done != state.batches:
            warn(
                f"the state was saved during epoch {state.epoch}, but the sampler is at {epoch}, "
                "so the rest of that epoch is left out"
            )
        elif not goes_on and epoch is not None and epoch < last.epoch - counts:
            warn(
                f"the state was saved after epoch {last.epoch}, but the sampler has been set back "
                f"to {epoch}, so that epoch's order comes again"
            )
        if _is_of_another_rank(state, sampling, generator) and (goes_on or not is_seeded):
            warn(
                f"the state is from rank {state.rank}, whose seed was not this rank's, so this "
                "rank's random draws may not be those of an unbroken run: give all ranks one seed "
                "from the start of training, as Lightning's seed_everything does, or else save and "
                "load a state on each rank, which Lightning's Trainer cannot do"
            )
            state = replace(state, randomness={}, randomness_of_order={})
        start = self._rest_of_pass if goes_on else self._pass_after
        return start(replace(loaded, state=state), sampling, generator, samples)

    def begin(self, progress: Progress) -> None:
        if self._progress is not None:
            self._progress.replaced = True
        self._progress, self._loaded = progress, None
        if self._first_order is None and progress.order is not None:
            self._first_order = progress.order.digest

    def save(
        self, sampling: Sampling, generator: torch.Generator, consumed: int | None, has_ended: bool
    ) -> State:
        if self._loaded is not None:
            return self._loaded.state
        progress, clock = self._progress, self._clock
        if progress is None:
            return State(epoch=sampling.epoch or 0)
        earlier: dict[str, Any] = {}
        if has_ended:
            progress = replace(progress, finished=True)
        elif consumed is not None:
            progress, earlier = progress.after(consumed)
        elif progress.is_read_ahead and not progress.finished:
            warn(
                "timm's PrefetchLoader has read a batch ahead, which a run that resumes from this "
                "state will leave out: call state_dict(consumed=n), where n counts the batches "
                "that your loop has had in this pass"
            )
        order, this_pass = progress.order, progress.this_pass
        state = State(
            this_pass.seed,
            this_pass.epoch,
            this_pass.repeat,
            sampling.ranks[0],
            trainer_epoch=progress.trainer_epoch,
            initial_seed=clock.initial_seed,
            first_draw=clock.first_draw,
            next_draw=next_draw_after(generator, earlier),
            randomness=Randomness(sampling.nested()).states(self.moved) | earlier,
            first_order=self._first_order,
            last_order=None if order is None else order.digest,
        )
        if progress.finished:
            seed = clock.next_seed(generator, sampling.epoch)
            return replace(state, seed=seed, epoch=this_pass.epoch + 1)
        # Uneven batches are no whole number of native ones, so no other rank can use the place.
        holds_order = order is not None and (sampling.epoch is None or order.most_units > 1)
        return replace(
            state,
            place=progress.place,
            order=order if holds_order else None,
            done=progress.done,
            batches=progress.batches,
            randomness_of_order=progress.randomness_of_order,
        )

    def load(self, state: State, sampling: Sampling, generator: torch.Generator) -> None:
        if state.order is not None and state.rank != sampling.ranks[0]:
            raise ArgumentError(
                f"the state holds the order of rank {state.rank}: with a sampler that has no "
                "epoch, or batches of uneven sizes, each rank must save and load its own"
            )
        # After passes that had the same epoch, the next is taken to have it too.
        sampling.set_epoch(state.epoch - (state.place is None and state.repeat > 0))
        unsettle(generator)
        watched = Randomness(sampling.nested()).watch(state.randomness)
        self._loaded = _Loaded(state, generator.initial_seed(), watched)
        self.has_loaded = True

    def _read(self, sampling: Sampling, samples: int) -> tuple[Order | None, dict[str, Any]]:
        """The order, and the states of the Randomness that gave it."""
        if sampling.sampler is None:
            return None, {}
        moved: set[str] = set()
        with Randomness(sampling.nested()).noting(moved) as before:
            order = sampling.read(samples)
        self.moved |= moved
        return order, {name: before[name] for name in sorted(moved)}

    def _pass_after(
        self, loaded: _Loaded, sampling: Sampling, generator: torch.Generator, samples: int
    ) -> Progress:
        state, clock, randomness = loaded.state, self._clock, Randomness(sampling.nested())
        is_seeded = loaded.has_since_seeded(generator)
        if state.initial_seed is None:  # then a generator that was set looks like one newly seeded
            is_seeded = is_just_seeded(generator)
        randomness.restore(_without(state.randomness, randomness.seeded_since(loaded.watched)))
        is_in_step = next_draw(generator) == state.next_draw
        order, before = self._read(sampling, samples)
        is_first = order is not None and order.digest == state.first_order != state.last_order
        if is_first and not before and sampling.epoch is None:
            warn(_unrepeatable(sampling, "it starts again from its first order"))
        if is_seeded or is_in_step:
            return Progress(clock.advance(generator, sampling.epoch), order, before)
        clock.adopt(generator)
        return Progress(clock.step(sampling.epoch), order, before)

    def _rest_of_pass(
        self, loaded: _Loaded, sampling: Sampling, generator: torch.Generator, samples: int
    ) -> Progress:
        state, clock, randomness = loaded.state, self._clock, Randomness(sampling.nested())
        is_seeded = loaded.has_since_seeded(generator)
        # The saved seed, given again, belongs to this pass. Another one is for those to come.
        seeded = randomness.seeded_since(loaded.watched)
        kept = randomness.states(seeded & randomness.seeded_otherwise(state.randomness))
        randomness.restore(state.randomness_of_order)
        order, before = self._read(sampling, samples)
        randomness.restore(state.randomness | kept)

        if order is not None and state.order is not None:
            if state.last_order not in (None, order.digest):
                warn(_unrepeatable(sampling, "the orders after this epoch's will be others"))
            order = state.order
        elif order is not None and order.most_units > 1:
            raise ArgumentError(
                "the state was not saved with these batches of uneven sizes: give the same "
                "batch_sampler, and save and load a state on each rank"
            )
        has_new_seed = is_seeded and state.initial_seed not in (None, generator.initial_seed())
        if not has_new_seed and next_draw(generator) != state.next_draw:
            clock.adopt(generator)
        assert clock.current is not None
        return Progress(
            clock.current, order, before, state.place, state.done, trainer_epoch=state.trainer_epoch
        )


def _is_of_another_rank(state: State, sampling: Sampling, generator: torch.Generator) -> bool:
    """Ranks that share a seed draw alike, so they can share a state."""
    has_other_seed = state.initial_seed not in (None, generator.initial_seed())
    return has_other_seed and state.rank != sampling.ranks[0]


def _without(states: dict[str, Any], names: set[str]) -> dict[str, Any]:
    return {name: state for name, state in states.items() if name not in names}


def _unrepeatable(sampling: Sampling, result: str) -> str:
    return (
        f"the sampler {type(sampling.sampler).__name__} keeps a state that the loader cannot save, "
        f"so {result}. To get the batches of an unbroken run, restore the sampler yourself, or "
        "make its order depend on an `epoch` that `set_epoch` sets"
    )
