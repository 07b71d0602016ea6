"""Finds the random state that a sampler or a collate_fn moves, and saves it as plain data."""

import contextlib
import random
from collections.abc import Iterable, Iterator, Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch

_GLOBAL = SimpleNamespace(python=random, numpy=np.random, torch=torch.default_generator)
_GENERATORS = torch.Generator, random.Random, np.random.RandomState, np.random.Generator
# Where a Mersenne twister stands straight after it has been seeded.
_TWISTER_WORDS = 624
# The place of that position in the saved state of torch's twister.
_TORCH_POSITION_BYTE = 16


class Randomness:
    """The three global generators, and the generators and counters of `samplers`, by name."""

    def __init__(self, samplers: Iterable[Any] = ()) -> None:
        self._places: dict[str, tuple[Any, str]] = {name: (_GLOBAL, name) for name in vars(_GLOBAL)}
        for depth, sampler in enumerate(samplers):
            for name, value in {**vars(type(sampler)), **getattr(sampler, "__dict__", {})}.items():
                is_state = type(value) is int or isinstance(value, _GENERATORS)
                if is_state and not isinstance(value, random.SystemRandom):
                    self._places[f"sampler {depth} {name}"] = sampler, name

    def states(self, names: Iterable[str] | None = None) -> dict[str, Any]:
        names = self._places if names is None else sorted(self._places.keys() & names)
        return {name: _state_of(self._value(name)) for name in names}

    def restore(self, states: Mapping[str, Any]) -> None:
        for name in self._places.keys() & states:
            _restore(*self._places[name], states[name])

    @contextlib.contextmanager
    def noting(self, moved: set[str]) -> Iterator[dict[str, Any]]:
        """Yields the states at its start, and at its end adds the names of those that moved."""
        before = self.states()
        yield before
        moved.update(name for name, state in self.states().items() if state != before[name])

    def watch(self, names: Iterable[str]) -> dict[str, Any]:
        """What `seeded_since` takes. It changes no draw."""
        for name in self._places.keys() & names:
            value = self._value(name)
            if isinstance(value, torch.Generator):
                unsettle(value)
            elif value in (random, np.random):
                _refill(value)
        return self.states(names)

    def seeded_since(self, watched: Mapping[str, Any]) -> set[str]:
        """Those that the caller has seeded or set, and not just drawn from."""
        now = self.states(watched)
        changed = (name for name in now if now[name] != watched[name])
        return {n for n in changed if _was_seeded(self._value(n), watched[n], now[n])}

    def seeded_otherwise(self, states: Mapping[str, Any]) -> set[str]:
        """Those of torch whose seed is not the one in `states`."""
        values = {name: self._value(name) for name in self._places.keys() & states}
        torchs = {name: v for name, v in values.items() if isinstance(v, torch.Generator)}
        return {name for name, value in torchs.items() if _has_other_seed(value, states[name])}

    def _value(self, name: str) -> Any:
        return getattr(*self._places[name])


def draw(generator: torch.Generator) -> int:
    """The draw with which torch's DataLoader starts a pass."""
    seed = torch.empty((), dtype=torch.int64, device=generator.device)
    return int(seed.random_(generator=generator))


def next_draw(generator: torch.Generator) -> int:
    """Leaves the generator as it is."""
    return draw(_twin(generator, generator.get_state()))


def next_draw_after(generator: torch.Generator, states: Mapping[str, Any]) -> int:
    """As `next_draw` would be once `states` of the global generators had been restored."""
    if generator is not torch.default_generator or "torch" not in states:
        return next_draw(generator)
    return draw(_twin(generator, _torch_state(states["torch"])))


def seeded_with(seed: int, like: torch.Generator) -> torch.Generator:
    return torch.Generator(like.device).manual_seed(seed)


def is_just_seeded(generator: torch.Generator) -> bool:
    fresh = seeded_with(generator.initial_seed(), generator)
    return bool(torch.equal(generator.get_state(), fresh.get_state()))


def unsettle(generator: torch.Generator) -> None:
    """Makes `is_just_seeded` false, so that seeding again with the same seed can be seen.

    A twister that has just been seeded refills its words before its first draw, and starts at the
    first of them. Until then its position has no effect, and can carry a mark.
    """
    if generator.device.type != "cpu" or not is_just_seeded(generator):
        return
    marked = generator.get_state()
    marked[_TORCH_POSITION_BYTE] = 1
    if next_draw(_twin(generator, marked)) == next_draw(generator):
        generator.set_state(marked)


def _refill(module: Any) -> None:
    """As `unsettle`, for the global twisters of Python and NumPy: it does that refill at once."""
    if module is random and random.getstate()[1][-1] == _TWISTER_WORDS:
        random.getrandbits(32)
        version, words, gauss = random.getstate()
        random.setstate((version, (*words[:-1], 0), gauss))
    elif module is np.random and _state_of(module)["state"].get("pos") == _TWISTER_WORDS:
        module.bytes(4)
        state = _state_of(module)
        module.set_state(state | {"state": state["state"] | {"pos": 0}})


def _twin(generator: torch.Generator, state: Any) -> torch.Generator:
    twin = torch.Generator(generator.device)
    twin.set_state(state)
    return twin


def _torch_state(text: str) -> Any:
    return torch.from_numpy(np.frombuffer(bytearray.fromhex(text), np.uint8))


def _has_other_seed(generator: torch.Generator, state: str) -> bool:
    return bool(generator.initial_seed() != _twin(generator, _torch_state(state)).initial_seed())


def _was_seeded(value: Any, before: Any, now: Any) -> bool:
    if isinstance(value, torch.Generator):
        return is_just_seeded(value) or _has_other_seed(value, before)
    # Only the global ones get other draws than the sampler's.
    if value is random:
        return bool(now[1][-1] == _TWISTER_WORDS)
    if value is np.random:
        return bool(now["state"].get("pos", _TWISTER_WORDS) == _TWISTER_WORDS)
    return True


def _state_of(value: Any) -> Any:
    """Text, numbers and lists, which `torch.load` reads with weights_only on any device."""
    if isinstance(value, torch.Generator):
        return value.get_state().numpy().tobytes().hex()
    if isinstance(value, np.random.Generator):
        return _plain(value.bit_generator.state)
    if hasattr(value, "get_state"):
        return _plain(value.get_state(legacy=False))
    if hasattr(value, "getstate"):
        version, words, gauss = value.getstate()
        return [version, list(words), gauss]
    return value


def _plain(state: Any) -> Any:
    if isinstance(state, Mapping):
        return {key: _plain(value) for key, value in state.items()}
    return state.tolist() if hasattr(state, "tolist") else state


def _restore(owner: Any, name: str, state: Any) -> None:
    value = getattr(owner, name)
    if isinstance(value, torch.Generator):
        value.set_state(_torch_state(state))
    elif isinstance(value, np.random.Generator):
        value.bit_generator.state = state
    elif hasattr(value, "set_state"):
        value.set_state(state)
    elif hasattr(value, "setstate"):
        value.setstate((state[0], tuple(state[1]), state[2]))
    else:
        setattr(owner, name, state)
