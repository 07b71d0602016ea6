"""The functions of other libraries that Lanefeed stands in for, while an accelerated call runs.

Most of a transform's code only calls the methods of a Pillow image, which a lazy image notes by
itself. The few functions that would make a lazy image decode, or are slow around their draws, are
replaced by hooks. A hook is in place only during an accelerated call, acts only on that call's
thread, and is left out unless the code that it replaces is known.
"""

import os
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, TypeVar

from .known_code import is_known, read_ahead

Function = TypeVar("Function", bound=Callable[..., Any])
# What holds a function, and under which key: a module's or a registry's dict, or a class.
Place = tuple[Any, Any]


class _Current(threading.local):
    call: Any = None


current = _Current()


@dataclass(frozen=True)
class Hook:
    module: str
    name: str
    # Makes the stand-in from the original.
    make: Callable[[Any], Any]
    # Each "module:name" whose code it repeats. A hook that only adjusts arguments has none.
    repeats: tuple[str, ...]
    # Finds the place, where that is not the module's attribute `name`.
    find: Callable[[Any], Place] | None = None

    @property
    def modules(self) -> set[str]:
        """It waits until the program has imported them. Lanefeed imports none for it."""
        return {self.module, *(target.partition(":")[0] for target in self.repeats)}


HOOKS: list[Hook] = []


def hook(
    target: str,
    *,
    repeats: tuple[str, ...] | None = None,
    find: Callable[[Any], Place] | None = None,
) -> Callable[[Function], Function]:
    """Has `replacement(call, original, ...)` stand in for the function "module:name"."""

    def add(replacement: Function) -> Function:
        def make(original: Any) -> Any:
            @wraps(original)
            def stand_in(*arguments: Any, **options: Any) -> Any:
                call = current.call
                if call is None:
                    return original(*arguments, **options)
                return replacement(call, original, *arguments, **options)

            return staticmethod(stand_in) if isinstance(original, staticmethod) else stand_in

        module, _, name = target.partition(":")
        HOOKS.append(Hook(module, name, make, (target,) if repeats is None else repeats, find))
        return replacement

    return add


def _place_of(hook: Hook) -> Place:
    module = sys.modules[hook.module]
    if hook.find is not None:
        return hook.find(module)
    owner, _, name = hook.name.rpartition(".")
    return (vars(module)[owner] if owner else vars(module)), name


class Installer:
    """Counts the running calls of all threads. The first puts the hooks in, and the last out."""

    def __init__(self, hooks: list[Hook], own_calls: Callable[[], int]) -> None:
        """`own_calls` counts those of the thread that asks."""
        self._hooks = hooks
        self._own_calls = own_calls
        self._lock = threading.RLock()
        self._calls = 0
        self._swaps: list[tuple[Any, Callable[[Any, Any], None], Any, Any, Any]] = []
        self._awaited: tuple[str, ...] = ()
        self._is_stale = True
        # The names of the functions that are left alone, since their code is not known.
        self.unknown: list[str] = []
        # Makes every wrapper in this process pass its calls straight on, for `compare`.
        self.is_off = False
        os.register_at_fork(after_in_child=self._after_fork)

    def look_again(self) -> None:
        """For a new data set or transform, and so that forked workers need not each do it."""
        with self._lock:
            self._is_stale = True
            if not self._calls:
                self._survey()

    def enter(self) -> None:
        with self._lock:
            if not self._calls:
                if self._is_stale or not sys.modules.keys().isdisjoint(self._awaited):
                    self._survey()
                for names, put, key, original, stand_in in self._swaps:
                    if names.get(key) is original:
                        put(key, stand_in)
            self._calls += 1

    def leave(self) -> None:
        with self._lock:
            self._calls -= 1
            if not self._calls:
                self._remove()

    def _after_fork(self) -> None:
        """The other threads, and so their calls, do not exist in the child."""
        self._lock = threading.RLock()
        self._calls = self._own_calls()
        if not self._calls:
            self._remove()

    def _remove(self) -> None:
        for names, put, key, original, stand_in in self._swaps:
            if names.get(key) is stand_in:
                put(key, original)

    def _survey(self) -> None:
        swaps, unknown = [], []
        for hook in self._hooks:
            if not hook.modules <= sys.modules.keys():
                continue
            try:
                owner, key = _place_of(hook)
                names = vars(owner) if isinstance(owner, type) else owner
                original = names[key]
            except (AttributeError, KeyError):
                original = None
            if original is None or not all(map(is_known, hook.repeats)):
                unknown.append(f"{hook.module}.{hook.name}")
                continue
            put = _setter(owner) if isinstance(owner, type) else owner.__setitem__
            swaps.append((names, put, key, original, hook.make(original)))
        read_ahead()
        self._swaps, self.unknown, self._is_stale = swaps, unknown, False
        self._awaited = tuple(
            {m for hook in self._hooks for m in hook.modules if m not in sys.modules}
        )


def _setter(kind: type) -> Callable[[str, Any], None]:
    return lambda name, value: setattr(kind, name, value)


def _nested_calls() -> int:
    count, call = 0, current.call
    while call is not None:
        count, call = count + 1, call.outer
    return count


installer = Installer(HOOKS, _nested_calls)
