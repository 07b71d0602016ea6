"""Modelled cycles of a trace, from llvm-mca. It knows pipes and latencies, but no caches and no
branch misses."""

import re
import subprocess
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from harness.machine import CPUS
from tracer import Trace

# Their names, and LLVM's.
CORES = {
    "Kunpeng 920": "tsv110",
    "Neoverse N1": "neoverse-n1",
    "Neoverse V1": "neoverse-v1",
    "Neoverse V2": "neoverse-v2",
}
TRIPLE = "aarch64-linux-gnu"
# Instructions to be timed as others.
STAND_INS = [
    # llvm-mca charges 100 cycles for a call that it cannot follow. A trace has the callee in it.
    (r"^bl\s", "b "),
    (r"^blr\s", "br "),
    (r"^ret$", "br x30"),
    # System calls and atomics are a handful, and some models lack them.
    (r"^(svc|swp|cas|ldadd|ldclr|ldset).*", "nop"),
    # The Neoverse models' patterns miss these, and time them as an addition: a multiply by one
    # lane as four times faster than by a vector on N1, and a narrowing shift without rounding.
    (r"^((?:mul|ml[as])\s+v\d+\.(\w+), \S+ v\d+)\.\w\[\d\]", r"\1.\2"),
    (r"^sqshrun(2?\s)", r"sqrshrun\1"),
]

known: dict[int, str] = {}


def disassemble(words: list[int]) -> str:
    new = sorted(word for word in set(words) if word not in known)
    text = "\n".join(" ".join(map(hex, word.to_bytes(4, "little"))) for word in new)
    command = [
        "llvm-mc-19",
        "--disassemble",
        f"-triple={TRIPLE}",
        "-mattr=+v8.4a,+fullfp16,+sve2,+i8mm",
    ]
    listing = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
    lines = [
        line.strip() for line in listing.splitlines() if not line.strip().startswith((".", "/"))
    ]
    for word, line in zip(new, lines, strict=True):
        for pattern, replacement in STAND_INS:
            line = re.sub(pattern, replacement, line)
        known[word] = line
    return "\n".join(known[word] for word in words)


def trace_cycles(trace: Trace, core: str) -> float:
    """The sample's cycles for each instruction, times all the instructions."""
    command = ["llvm-mca-19", f"-mtriple={TRIPLE}", f"-mcpu={CORES[core]}", "-iterations=1"]
    command += ["-all-views=false", "-summary-view"]
    result = subprocess.run(
        command, input=disassemble(trace.sample), capture_output=True, text=True
    )
    facts = dict(re.findall(r"^(Instructions|Total Cycles):\s+(\d+)", result.stdout, re.MULTILINE))
    if int(facts.get("Instructions", 0)) != len(trace.sample):
        raise SystemExit(f"llvm-mca could not model this for {core}:\n{result.stderr[:2000]}")
    return int(facts["Total Cycles"]) / len(trace.sample) * trace.instructions


def cycles(traces: Iterable[Trace], core: str) -> list[float]:
    with ThreadPoolExecutor(CPUS) as pool:
        return list(pool.map(partial(trace_cycles, core=core), traces))
