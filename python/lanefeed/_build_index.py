"""Writes a seek index's file."""

import sys
import time
from collections.abc import Callable

from . import _core
from ._checks import check_function
from ._codec import DecodeOptions, check_options
from ._errors import warn
from ._index import SeekIndex
from ._sources import Source, check_source
from ._types import Path


class ProgressLine:
    """One line that a terminal rewrites. A log gets a new one every ten seconds.

    It is in Python so that Ctrl-C is noticed each time that it is called.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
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
    source: Source,
    path: Path,
    *,
    threads: int = 0,
    decode: DecodeOptions | None = None,
    on_progress: Callable[[int, int], object] | None = None,
) -> bool:
    """Reads every sample of `source`, and writes a file at `path` for SeekIndex to use.

    Bad samples are left out. Returns False if `path` already holds an index of this source, so of
    ranks that start together one builds and the others wait. Any other index there is replaced.

    `threads` is 0 for as many as the CPUs can run, and `decode` gives the limits.
    `on_progress(done, samples)` replaces the line on standard error.
    Raises Error if the file cannot be written, DataError if most samples cannot be read, and
    ArgumentError for a bad option. Thread-safe.
    """
    check_source(source)
    if decode is not None:
        check_options(decode, "decode")
    progress = ProgressLine(path) if on_progress is None else on_progress
    check_function(progress, "on_progress")
    return _core.build_seek_index(source._native, path, threads, decode, progress)


def open_index_file(source: Source, path: Path, max_bytes: int | None) -> SeekIndex:
    """Builds, keeps or does without the file, by the rule of a Loader and with its warnings."""
    native, has_file, warnings = _core.open_index_file(
        source._native, path, max_bytes, ProgressLine(path)
    )
    for message in warnings:
        warn(message)
    index = object.__new__(SeekIndex)
    index._hold(native, path if has_file else None)
    return index
