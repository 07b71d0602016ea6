"""Lists the instructions that an aarch64 program executes under qemu.

The program marks a region by calling getppid() before and after it, and prints a line for each:
the region's name, then optionally a tab and address ranges ("low-high", in hex) to leave out.
"""

import os
import subprocess
import tempfile
from bisect import bisect_right
from collections.abc import Iterable, Sequence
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


def read_regions(log: Iterable[bytes]) -> list[list[Block]]:
    translated: dict[bytes, Block] = {}
    newest: Block | None = None
    regions: list[list[Block]] = []
    inside = False
    for line in log:
        if line.startswith(b"Trace"):
            # "Trace 0: HOST_ADDRESS [...": a block first runs just after it is translated.
            key = line[9:24]
            if newest:
                translated[key], newest = newest, None
            if inside:
                regions[-1].append(translated[key])
        elif line.startswith(b"0x"):
            address, word = line.split()[:2]
            newest = newest or Block(int(address[:-1], 16), [])
            newest.words.append(int(word, 16))
        elif b" getppid(" in line:
            inside = not inside
            if inside:
                regions.append([])
    return regions


def trace(
    command: Sequence[str], cpu: str, windows: int, qemu_options: Sequence[str] = (), root: str = ""
) -> dict[str, Trace]:
    """Runs `command` on the libraries under `root` or $LANEFEED_SYSROOT,  for its regions by name."""
    sysroot = root or os.environ["LANEFEED_SYSROOT"]
    runtime = "/usr/aarch64-linux-gnu"
    libraries = f"{runtime}/lib:{sysroot}/usr/lib/aarch64-linux-gnu:{sysroot}/lib/aarch64-linux-gnu"
    reading, writing = os.pipe()
    qemu = ["qemu-aarch64", "-L", runtime, "-E", f"LD_LIBRARY_PATH={libraries}", "-cpu", cpu]
    logging = ["-d", "in_asm,exec,nochain,strace", "-D", f"/dev/fd/{writing}"]
    with tempfile.TemporaryFile("w+") as printed, open(reading, "rb", 1 << 20) as log:
        arguments = [*qemu, *logging, *qemu_options, *command]
        with subprocess.Popen(arguments, stdout=printed, pass_fds=[writing]) as process:
            os.close(writing)
            regions = read_regions(log)
        if process.returncode:
            raise SystemExit(f"{' '.join(command[:2])} failed with status {process.returncode}")
        printed.seek(0)
        labels = printed.read().splitlines()
    traces = {}
    for label, blocks in zip(labels, regions, strict=True):
        name, _, left_out = label.partition("\t")
        for span in left_out.split():
            low, high = (int(edge, 16) for edge in span.split("-"))
            blocks = [block for block in blocks if not low <= block.address < high]
        traces[name] = sample_blocks(blocks, windows)
    return traces
