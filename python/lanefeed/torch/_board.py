"""Carries short notes from a loader's worker processes to the process that started them."""

import fcntl
import json
import multiprocessing.reduction
import os
import tempfile
from collections import defaultdict
from typing import Any

Note = tuple[str, ...]


class Board:
    """An unnamed file that every process appends to, and reads from where it last stopped.

    Forked workers inherit it, and spawned ones get it with their pickled data set.
    """

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._offset = 0
        self._notes: defaultdict[str, dict[Note, None]] = defaultdict(dict)

    def post(self, topic: str, note: Note) -> None:
        try:
            os.write(self._descriptor, f"{json.dumps([topic, *note])}\n".encode())
        except OSError:
            self._notes[topic][note] = None

    def read(self, topic: str) -> list[Note]:
        """In the order of posting, without repeats."""
        start = self._offset
        try:
            size = os.fstat(self._descriptor).st_size
            text = os.pread(self._descriptor, max(size - start, 0), start)
        except OSError:
            text = b""
        text = text[: text.rfind(b"\n") + 1]
        for line in text.splitlines():
            try:
                name, *note = json.loads(line)
            except ValueError:  # a worker was killed as it wrote
                continue
            self._notes[name][tuple(note)] = None
        self._offset = start + len(text)
        return list(self._notes.get(topic, ()))

    def __reduce__(self) -> tuple[Any, ...]:
        """Only for a process that is being spawned."""
        return _adopt, (multiprocessing.reduction.DupFd(self._descriptor),)


def _adopt(handle: Any) -> Board:
    return Board(handle.detach())


_board: Board | None = None


def process_board() -> Board | None:
    """The one board of this process, or nothing if no file can be made."""
    global _board
    if _board is None:
        try:
            descriptor = _unnamed_file()
        except OSError:
            return None
        fcntl.fcntl(descriptor, fcntl.F_SETFL, os.O_APPEND)
        _board = Board(descriptor)
    return _board


def _unnamed_file() -> int:
    if hasattr(os, "memfd_create"):
        return os.memfd_create("lanefeed-notes")
    with tempfile.TemporaryFile() as file:
        return os.dup(file.fileno())
