"""The seek index, which remembers where to start decoding inside JPEGs."""

import os
import sys
from dataclasses import dataclass, field
from typing import Any

from . import _core
from ._errors import ArgumentError, DataError, warn
from ._types import Path


@dataclass(frozen=True, kw_only=True)
class SeekIndexStats:
    """Counts only the JPEGs of the kinds that an index serves. Immutable, so thread-safe.

    - `hits`, `misses`: images that were found, and those that had to be read through first.
    - `damaged`: times that the file's record of an image was damaged, and so not used.
    - `images`, `bytes`: what the file and the memory hold together.
    - `full`: whether an image has been left out for lack of room.
    - `max_bytes`: the budget of its memory, whether that was given or is automatic.
    """

    hits: int
    misses: int
    damaged: int
    images: int
    bytes: int
    full: bool
    max_bytes: int = field(default=0, compare=False)

    @property
    def hit_rate(self) -> float:
        """From 0 to 1, and 0 before the first image."""
        return self.hits / (self.hits + self.misses) if self.hits else 0.0


class SeekIndex:
    """A cache for `DecodeOptions.index`, which never changes a pixel. Thread-safe.

    It reads the file from `build_seek_index`, if `path` names one, and keeps other images in at
    most `max_bytes` of memory. By default that is an eighth of this rank's memory, and for a copy
    or a worker process, that divided by the number of CPUs.

    Raises DataError if the file is missing or no index. A pickled copy has the file and empty
    memory, and only warns if the file has gone by then.
    """

    def __init__(self, path: Path | None = None, *, max_bytes: int | None = None) -> None:
        if max_bytes is None and _in_worker_process():
            max_bytes = _core.budget_of_copy(_core.seek_index(None, None))
        self._hold(_core.seek_index(path, max_bytes), path)

    def _hold(self, native: _core.SeekIndex, path: Path | None) -> None:
        self._native = native
        self._path = None if path is None else os.path.abspath(path)

    def stats(self) -> SeekIndexStats:
        """The counts since its construction. It may be called while other threads decode."""
        return SeekIndexStats(**self._native.stats())

    def __reduce__(self) -> tuple[Any, ...]:
        return reopen, (self._path, _core.budget_of_copy(self._native))


def index_of_rank(max_bytes: int | None, placement: object) -> SeekIndex:
    """An empty one for a loader, whose placement may say how many ranks divide the memory."""
    index = SeekIndex(max_bytes=max_bytes)
    if max_bytes is None:
        _core.size_for_rank(index._native, placement)
    return index


def _in_worker_process() -> bool:
    """Those of a DataLoader or a Pool are daemons. Ranks are not, since they start workers."""
    module = sys.modules.get("multiprocessing")
    return module is not None and bool(module.current_process().daemon)


def reopen(path: str | None, max_bytes: int | None) -> SeekIndex:
    """For a file that was sound before. It is only a cache, so its loss must not end a run."""
    try:
        return SeekIndex(path, max_bytes=max_bytes)
    except DataError as error:
        warn(f"{error}; keeping an index in memory instead")
        return SeekIndex(max_bytes=max_bytes)


def check_index(index: object) -> None:
    """A bare word is taken for a mistaken mode, such as "none", and not for a file to make."""
    if isinstance(index, os.PathLike):
        return
    if not isinstance(index, str) or not (index in ("off", "memory") or {".", "/"} & set(index)):
        raise ArgumentError(
            f"index cannot be {index!r}: give 'off', 'memory', or a file's path with a dot or a "
            "slash in it, such as 'train.index'"
        )
