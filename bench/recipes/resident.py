"""Keeps files in memory. Some hosts drop the pages of a file within seconds of their last use."""

import ctypes
import mmap
from collections.abc import Iterable
from pathlib import Path

_libc = ctypes.CDLL(None)
_libc.mmap.restype = ctypes.c_void_p


class LockedFiles:
    """Locks files into the page cache until this process ends, as far as the system allows."""

    def __init__(self) -> None:
        self.has_all = True
        self._seen: set[Path] = set()

    def add(self, paths: Iterable[Path]) -> None:
        for path in paths:
            if path not in self._seen and path.is_file() and path.stat().st_size:
                self._seen.add(path)
                self.has_all &= _lock(path)


def _lock(path: Path) -> bool:
    # Python's own mmap would keep a descriptor open for each file.
    size, offset = ctypes.c_size_t(path.stat().st_size), ctypes.c_long(0)
    with path.open("rb") as file:
        address = _libc.mmap(None, size, mmap.PROT_READ, mmap.MAP_SHARED, file.fileno(), offset)
    if _libc.mlock(ctypes.c_void_p(address), size) == 0:
        return True
    _libc.munmap(ctypes.c_void_p(address), size)
    return False


def code_of(process: int) -> set[Path]:
    """The program and the libraries that it has mapped."""
    lines = Path(f"/proc/{process}/maps").read_text().splitlines()
    mappings = (line.split(maxsplit=5) for line in lines)
    return {Path(fields[5]) for fields in mappings if "x" in fields[1] and len(fields) == 6}


def megabytes_from_disks() -> float:
    """What the whole host has read since it started."""
    counters = dict(line.split() for line in Path("/proc/vmstat").read_text().splitlines())
    return int(counters["pgpgin"]) * 1024 / 1e6
