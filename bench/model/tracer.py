"""Lists the instructions that an aarch64 program executes under qemu.

The program marks a region by calling getppid() before and after it, and prints a line for each:
the region's name, then optionally a tab and address ranges ("low-high", in hex) to leave out.
"""

import mmap
import os
import re
import subprocess
import tempfile
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

# qemu's nearest CPU to each core. It has no model with 256-bit SVE but without SVE2.
NEON = "neoverse-n1"
SVE128 = "max,pauth-impdef=on,sve-default-vector-length=16"
SVE256 = "max,pauth-impdef=on,sve-default-vector-length=32"


class Block(NamedTuple):
    """Straight-line code, as qemu translates it."""

    address: int
    words: list[int]


class Trace(NamedTuple):
    instructions: int
    # Evenly spaced stretches of them, end to end, or all of them if they are few.
    sample: list[int]


def sample_blocks(blocks: list[Block], windows: int, length: int = 500) -> Trace:
    ends = list(accumulate(len(block.words) for block in blocks))
    if ends[-1] <= windows * length:
        return Trace(ends[-1], [word for block in blocks for word in block.words])
    sample: list[int] = []
    for window in range(windows):
        # The golden ratio keeps the windows out of step with the program's loops.
        start = (window + window * 0.618034 % 1) * (ends[-1] - length) / windows
        index = bisect_right(ends, start)
        while len(sample) < (window + 1) * length and index < len(blocks):
            sample += blocks[index].words
            index += 1
    return Trace(ends[-1], sample)


def read_regions(log: mmap.mmap) -> list[list[Block]]:
    # A block is listed when it is translated, just before its first run. Runs name its translation.
    translated: dict[bytes, Block] = {}
    for listing, key in re.findall(rb"\nIN:.*\n((?:0x.*\n)+)\nTrace \d+: (\w+)", log):
        fields = [line.split()[:2] for line in listing.splitlines()]
        block = Block(int(fields[0][0][:-1], 16), [int(word, 16) for _, word in fields])
        if translated.setdefault(key, block) != block:
            raise SystemExit("qemu reused its code buffer: trace less at a time")
    marks = [mark.start() for mark in re.finditer(rb" getppid\(", log)]
    run = re.compile(rb"Trace \d+: (\w+)")
    return [
        [translated[key] for key in run.findall(log, start, end)]
        for start, end in zip(marks[::2], marks[1::2], strict=True)
    ]


def qemu(cpu: str, root: str = "") -> list[str]:
    """The command that runs a program on the libraries under `root` or $LANEFEED_SYSROOT."""
    sysroot = root or os.environ["LANEFEED_SYSROOT"]
    runtime = "/usr/aarch64-linux-gnu"
    libraries = f"{runtime}/lib:{sysroot}/usr/lib/aarch64-linux-gnu:{sysroot}/lib/aarch64-linux-gnu"
    return ["qemu-aarch64", "-L", runtime, "-E", f"LD_LIBRARY_PATH={libraries}", "-cpu", cpu]


def trace(
    command: Sequence[str], cpu: str, windows: int, qemu_options: Sequence[str] = (), root: str = ""
) -> dict[str, Trace]:
    """The regions of `command`."""
    # A file, since qemu flushes each line, which through a pipe is several times slower.
    with tempfile.NamedTemporaryFile() as log:
        logging = ["-d", "in_asm,exec,nochain,strace", "-D", log.name]
        labels = subprocess.check_output(
            [*qemu(cpu, root), *logging, *qemu_options, *command], text=True
        )
        with mmap.mmap(log.fileno(), 0) as mapped:
            regions = read_regions(mapped)
    traces = {}
    for label, blocks in zip(labels.splitlines(), regions, strict=True):
        name, _, left_out = label.partition("\t")
        for span in left_out.split():
            low, high = (int(edge, 16) for edge in span.split("-"))
            blocks = [block for block in blocks if not low <= block.address < high]
        traces[name] = sample_blocks(blocks, windows)
    return traces
