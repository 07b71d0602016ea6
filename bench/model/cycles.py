"""Modelled cycles of a trace, from llvm-mca's simulated core behind the front end in host/."""

import math
import subprocess
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from assembly import AARCH64, assembly
from harness.machine import CPUS
from host_tools import scheduler, version
from kept import digest, kept
from tracer import Trace


class Core(NamedTuple):
    triple: str
    llvm_name: str
    # Instructions a cycle. LLVM 19 limits only micro-operations, to about twice this on Neoverse.
    width: int


CORES = {
    "Kunpeng 920": Core(AARCH64, "tsv110", 4),
    "Neoverse N1": Core(AARCH64, "neoverse-n1", 4),
    "Neoverse V1": Core(AARCH64, "neoverse-v1", 8),
    "Neoverse V2": Core(AARCH64, "neoverse-v2", 8),
}


class Estimate(NamedTuple):
    cycles: float
    # The standard error that comes of scheduling only a sample.
    error: float


def total(estimates: Iterable[Estimate]) -> Estimate:
    parts = list(estimates)
    return Estimate(sum(p.cycles for p in parts), math.hypot(*(p.error for p in parts)))


def window_cycles(windows: Iterable[str], core: Core) -> list[int]:
    words = [window.split() for window in windows]
    codes = {word for word in set().union(*words) if word[0] not in "!<"}
    lines = assembly(codes, core.triple, core.llvm_name)
    numbers = {line: str(number) for number, line in enumerate(sorted(set(lines.values())))}
    renamed = {code: numbers[line] for code, line in lines.items()}
    listed = (" ".join([renamed.get(word, word) for word in each]) for each in words)
    text = "\n".join([*numbers, "", *listed])

    def run() -> list[int]:
        command = [str(scheduler()), *map(str, core)]
        result = subprocess.run(command, input=text, capture_output=True, text=True)
        if result.returncode != 0:
            raise SystemExit(f"could not model this for {core.llvm_name}:\n{result.stderr[-2000:]}")
        return list(map(int, result.stdout.split()))

    return kept("cycles", digest(text, core, scheduler().name, version("llvm-mca-19")), run)


def estimate(trace: Trace, core: Core) -> Estimate:
    """The sample's cycles for each instruction, times all the instructions."""
    spent = window_cycles(trace.windows, core)
    lengths = [len(w.split()) - w.count("!") - w.count("<") for w in trace.windows]
    rate, share = sum(spent) / sum(lengths), sum(lengths) / trace.instructions
    # Like windows are neighbours, so their differences show what another pick would have changed.
    excess = [cost - rate * length for cost, length in zip(spent, lengths, strict=True)]
    variance = sum((a - b) ** 2 for a, b in pairwise(excess)) / 2 * max(1 - share, 0)
    return Estimate(sum(spent) / share, math.sqrt(variance) / share)


def estimates(traces: Iterable[Trace], core: Core) -> list[Estimate]:
    scheduler()  # once, before the threads need it
    with ThreadPoolExecutor(CPUS) as pool:
        return list(pool.map(partial(estimate, core=core), traces))


def trace_cycles(trace: Trace, core: str) -> float:
    return estimate(trace, CORES[core]).cycles


def cycles(traces: Iterable[Trace], core: str) -> list[float]:
    return [each.cycles for each in estimates(traces, CORES[core])]
