"""A seek index whose memory is shared with the worker processes that start from this one."""

import contextlib
import multiprocessing.context
import multiprocessing.reduction
import os
import weakref
from typing import Any

from .. import _core
from .._index import SeekIndex, reopen

# Each one holds a descriptor, and a fork server passes on fewer than 256.
_MOST_SHARED = 64

_alive: "weakref.WeakSet[SharedIndex]" = weakref.WeakSet()


class SharedIndex(SeekIndex):
    """Forked workers inherit its memory, and spawned ones get it with their pickled data set.

    Any other copy starts empty. Where memory cannot be shared, each process fills its own.
    `max_bytes` is None for an automatic budget. `descriptor` is another process's memory to join.
    """

    def __init__(
        self, path: str | None, max_bytes: int | None, descriptor: int | None = None
    ) -> None:
        if max_bytes is None:
            # An empty index holds the automatic budget for as long as this one lives.
            self._holder = _core.seek_index(None, None)
            budget = _core.set_budget_aside(self._holder)
            alone = _core.budget_of_copy(self._holder)
        else:
            budget, alone = min(max_bytes, _core.usable_memory()), max_bytes
        vars(self).update(vars(reopen(path, alone)))
        self._max_bytes = max_bytes
        self._descriptor: int | None = None
        self._sent: tuple[weakref.ref[Any], Any] | None = None
        if descriptor is None and budget > 0 and len(_alive) < _MOST_SHARED:
            descriptor = _core.make_index_memory(budget)
        if descriptor is None or descriptor < 0:
            return
        if _core.share_index(self._native, descriptor):
            self._descriptor = descriptor
            weakref.finalize(self, _close, descriptor, _identity(descriptor))
            _alive.add(self)
        else:
            os.close(descriptor)

    def __reduce__(self) -> tuple[Any, ...]:
        path = self._path
        launch = multiprocessing.context.get_spawning_popen()
        if launch is None:
            return SharedIndex, (path, self._max_bytes)
        if path is not None and not os.path.exists(path):
            # The warning comes from here, and not from every worker.
            path = reopen(path, 0)._path
        if self._descriptor is None:
            return reopen, (path, _core.budget_of_copy(self._native))
        # A launch fails if it is given one descriptor twice.
        if self._sent is None or self._sent[0]() is not launch:
            self._sent = weakref.ref(launch), multiprocessing.reduction.DupFd(self._descriptor)
        return _join, (path, self._max_bytes, self._sent[1], _identity(self._descriptor))


def shared_index(index: SeekIndex | None, max_bytes: int | None) -> SeekIndex | None:
    """One with the same file as `index`, if that has any, and with shared memory."""
    return index and SharedIndex(index._path, max_bytes)


def _join(path: str | None, max_bytes: int | None, handle: Any, identity: Any) -> SharedIndex:
    """The pickle may be loaded twice, or in the wrong process, so the descriptor is only lent."""
    descriptor = None
    with contextlib.suppress(Exception):
        lent = handle.detach()
        if _identity(lent) == identity:
            os.set_inheritable(lent, False)
            descriptor = os.dup(lent)
    return SharedIndex(path, max_bytes, descriptor)


def _identity(descriptor: int) -> tuple[int, int]:
    status = os.fstat(descriptor)
    return status.st_dev, status.st_ino


def _close(descriptor: int, identity: tuple[int, int]) -> None:
    """A forked child may have closed all its descriptors, and used the number again."""
    with contextlib.suppress(OSError):
        if _identity(descriptor) == identity:
            os.close(descriptor)
