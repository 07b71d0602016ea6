"""The seek index, which remembers where to start decoding inside JPEGs."""

import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from . import _core
from ._types import Path

if TYPE_CHECKING:
    from ._codec import DecodeOptions
    from ._sources import Source

DEFAULT_MAX_BYTES = 1 << 30


@dataclass(frozen=True)
class SeekIndexStats:
    """Counts only the JPEGs of the kinds that an index serves."""

    hits: int
    misses: int
    """Images that were found, and those that had to be read through first."""
    damaged: int
    """Times that the file's record of an image was damaged, and so not used."""
    images: int
    bytes: int
    """What the file and the memory hold together."""
    full: bool
    """Whether an image has been left out for lack of room."""

    @property
    def hit_rate(self) -> float:
        """From 0 to 1, and 0 before the first image."""
        return self.hits / (self.hits + self.misses) if self.hits else 0.0


class SeekIndex:
    """A cache for `DecodeOptions.index`, which never changes a pixel. Threads may share it.

    It maps the file from `build_seek_index`, if one is given, and keeps other images in at most
    `max_bytes` of memory. A pickled copy has the file, and empty memory. A file that is missing or
    no index is a DataError.
    """

    def __init__(self, path: Path | None = None, max_bytes: int = DEFAULT_MAX_BYTES) -> None:
        self._arguments = (None if path is None else os.path.abspath(path), max_bytes)
        self._native = _core.seek_index(path, max_bytes)

    def stats(self) -> SeekIndexStats:
        """The counts since its construction. It may be called while other threads decode."""
        return SeekIndexStats(*self._native.stats())

    def __reduce__(self) -> tuple[Any, ...]:
        return SeekIndex, self._arguments


class ProgressLine:
    """One line that a terminal rewrites. A log gets a new one every ten seconds.

    It is in Python so that Ctrl-C is noticed each time that it is called.
    """

    def __init__(self, path: Path) -> None:
        self._path = os.fspath(path)
        self._shown = time.monotonic()

    def __call__(self, done: int, samples: int) -> None:
        terminal = sys.stderr is not None and sys.stderr.isatty()
        if done < samples and not terminal and time.monotonic() - self._shown < 10:
            return
        self._shown = time.monotonic()
        state = f"{done} of {samples} samples" if done else "waiting"
        end = "\r" if terminal and done < samples else "\n"
        print(f"lanefeed: seek index {self._path}: {state}", end=end, file=sys.stderr, flush=True)


def build_seek_index(
    source: "Source",
    path: Path,
    *,
    threads: int = 0,
    decode: "DecodeOptions | None" = None,
    on_progress: Callable[[int, int], object] | None = None,
) -> bool:
    """Reads every sample, and writes a file for SeekIndex to map. Bad samples are left out.

    Returns False if the file is there already, so of ranks that start together one builds and the
    others wait. `decode` gives the limits. `on_progress(done, samples)` replaces the line on
    standard error. Raises Error if the file cannot be written. Thread-safe.
    """
    progress = on_progress or ProgressLine(path)
    return _core.build_seek_index(source._native, path, threads, decode, progress)
