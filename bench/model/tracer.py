"""Counts and samples the instructions that a program executes under qemu, with host/'s plugin.

The program marks a region by calling getppid() before and after it, and prints a line for each:
the region's name, then optionally a tab and the names of stages to leave out.
"""

import os
import subprocess
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from host_tools import tracer_plugin

# qemu's nearest CPU to each core. It has no model with 256-bit SVE but without SVE2.
NEON = "neoverse-n1"
SVE128 = "max,pauth-impdef=on,sve-default-vector-length=16"
SVE256 = "max,pauth-impdef=on,sve-default-vector-length=32"
QEMU_CPUS = {"Kunpeng 920": NEON, "Neoverse N1": NEON, "Neoverse V1": SVE256, "Neoverse V2": SVE128}
# AVX2 is the most that qemu has. Without fast strings, the C library copies in vectors too.
X86 = "max,-erms,-fsrm"
# Code that runs before any stage's pattern has matched.
NO_STAGE = "start"


class Trace(NamedTuple):
    instructions: int
    # Branches that the plugin's predictor did not foresee.
    misses: int
    # A sample of stretches of about 500 instructions, or all of them if they are few. Each lists
    # its instructions' bytes in hex, with the marks that host/schedule.cpp describes.
    windows: tuple[str, ...]

    @property
    def sample(self) -> list[int]:
        words = (word for window in self.windows for word in window.split() if word[0] not in "!<")
        return [int.from_bytes(bytes.fromhex(word), "little") for word in words]


def thinned(trace: Trace, windows: int) -> Trace:
    """With no more than so many of its windows, evenly spaced."""
    have = len(trace.windows)
    count = min(windows, have)
    picked = (trace.windows[(2 * i + 1) * have // (2 * count)] for i in range(count))
    return trace._replace(windows=tuple(picked))


def merged(parts: Iterable[Trace], windows: int) -> Trace:
    """Each part gets its share of the windows."""
    traces = list(parts)
    total = sum(part.instructions for part in traces)
    share = (thinned(part, round(windows * part.instructions / total)) for part in traces)
    sample = tuple(window for part in share for window in part.windows)
    return Trace(total, sum(part.misses for part in traces), sample)


def qemu(cpu: str, root: str = "") -> list[str]:
    """The command that runs a program on the libraries under `root` or $LANEFEED_SYSROOT."""
    if cpu == X86:
        return ["qemu-x86_64", "-cpu", cpu]
    sysroot = root or os.environ["LANEFEED_SYSROOT"]
    runtime = "/usr/aarch64-linux-gnu"
    libraries = f"{runtime}/lib:{sysroot}/usr/lib/aarch64-linux-gnu:{sysroot}/lib/aarch64-linux-gnu"
    return ["qemu-aarch64", "-L", runtime, "-E", f"LD_LIBRARY_PATH={libraries}", "-cpu", cpu]


def read_stage(text: str) -> Trace:
    counts, *windows = text.splitlines()
    instructions, misses = map(int, counts.split())
    return Trace(instructions, misses, tuple(windows))


def trace_stages(
    command: Sequence[str],
    cpu: str,
    windows: int,
    stages: Mapping[str, str],
    qemu_options: Sequence[str] = (),
    root: str = "",
) -> dict[str, dict[str, Trace]]:
    """The stages that ran in each region of `command`.

    A stage begins where a function runs whose "FOLDER/FILE SYMBOL" matches its pattern. Only the
    program itself has symbols, and they are mangled. `qemu_options` can set LANEFEED_ISA.
    """
    with tempfile.NamedTemporaryFile("r") as out:
        getppid = 110 if cpu == X86 else 173
        plugin = [str(tracer_plugin()), f"mark={getppid}", f"windows={windows}", f"out={out.name}"]
        plugin += [f"stage={pattern}" for pattern in stages.values()]
        # qemu reads the program's symbols only if it has something to log.
        options = ["-d", "plugin", "-plugin", ",".join(part.replace(",", ",,") for part in plugin)]
        options += ["-U", "LANEFEED_ISA", "-U", "LANEFEED_TIME_REGIONS"]
        run = [*qemu(cpu, root), *options, *qemu_options, *command]
        labels = subprocess.check_output(run, text=True).splitlines()
        regions = out.read().split("region\n")[1:]
    traces = {}
    for label, region in zip(labels, regions, strict=True):
        name, _, left_out = label.partition("\t")
        parts = zip([NO_STAGE, *stages], map(read_stage, region.split("stage ")[1:]), strict=True)
        traces[name] = {
            stage: part for stage, part in parts if part.windows and stage not in left_out.split()
        }
    return traces


def trace(
    command: Sequence[str], cpu: str, windows: int, qemu_options: Sequence[str] = (), root: str = ""
) -> dict[str, Trace]:
    """The regions of `command`."""
    regions = trace_stages(command, cpu, windows, {}, qemu_options, root)
    return {name: stages[NO_STAGE] for name, stages in regions.items()}
