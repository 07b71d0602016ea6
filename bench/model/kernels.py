"""Writes the modelled cost of each kernel on four Arm cores, beside the peers' aarch64 wheels."""

import statistics
import sys
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

from arm_python import trace_script, wheel_version
from cycles import CORES, cycles
from harness.arguments import Parser
from harness.machine import CPUS
from harness.page import Page
from harness.paths import ARM_PROGRAMS
from page_parts import cost_cell, tool_versions
from shapes import FILTERS, shapes
from tracer import NEON, SVE128, SVE256, Trace, trace

PROGRAM = ARM_PROGRAMS / "trace-kernels"
# For each core: qemu's CPU, and the levels that it has. Dispatch picks the first, which is CHOSEN.
LEVELS = {
    "Kunpeng 920": (NEON, ["neon_dot", "neon"]),
    "Neoverse N1": (NEON, ["neon_dot", "neon"]),
    "Neoverse V1": (SVE256, ["neon_dot", "sve", "neon"]),
    "Neoverse V2": (SVE128, ["neon_dot", "sve2", "sve", "neon"]),
}
CHOSEN = "neon_dot"
PEERS = {"Pillow": "pillow", "pic-scale": "pic_scale"}
CROPS = 3
BYTES = 224 * 224 * 3
RESIZES = {
    f"{shape.name}, {kind}": [f"resize/{kind}/rgb/{w}x{h}_to_224x224" for w, h in shape.sources]
    for shape in shapes(CROPS)[:2]
    for kind in FILTERS
}
OTHERS = [
    *(f"resize/{kind}/rgb/500x375_to_224x224" for kind in ("nearest", "box", "hamming")),
    "flip/horizontal/rgb",
    "flip/vertical/rgb",
    "collate/nhwc/u8/rgb_swapped",
    *(f"collate/nchw/{dtype}/rgb" for dtype in ("u8", "f32", "f16", "bf16")),
    *(f"collate/nhwc/{dtype}/rgb" for dtype in ("f32", "f16", "bf16")),
    *(f"memcpy/{BYTES * size}" for size in (1, 2, 4)),
]
METHOD = """**Every figure here is modelled, not measured.** qemu
lists the instructions that the real aarch64 binary executes, and LLVM 19's `llvm-mca` schedules
evenly spaced stretches of them ({length:,} instructions for each resize in the first tables) on its
model of each core. It knows pipes and latencies, but no caches and no branch misses. Two
forms that its Neoverse tables leave out are timed as their nearest relatives: a multiply by one
lane as a multiply by a vector, and `sqshrun` as `sqrshrun`.

Lanefeed is built by GCC with `toolchains/aarch64.cmake`. The peers are PyPI's aarch64 wheels,
counted with their calls into the C library but without the Python interpreter, and
pic-scale without Pillow's conversion of its images. Weights are computed in each call. The train
crops are the mean of {crops} sizes, evenly spaced by area. pic-scale does not give
Pillow's bytes. cykooz.resizer has no wheel for aarch64 Linux, so Lanefeed's own `neon` and
`portable` levels stand as the baseline in its place.

A cell has thousands of modelled cycles, then thousands of instructions in brackets, then its
cycles over those of the first column, which is the level that dispatch picks."""


class Cost(NamedTuple):
    cycles: float
    instructions: float


# By row, then by level or peer.
Costs = dict[str, dict[str, Cost]]


class Job(NamedTuple):
    """All of a table at once, since Python takes long to start under the tracer."""

    who: str
    cpu: str
    names: tuple[str, ...]
    windows: int


def jobs(core: str, rows: dict[str, list[str]], peers: list[str], windows: int) -> list[Job]:
    """One for each column of a table."""
    names = tuple(name for row in rows.values() for name in row)

    def cpu(who: str) -> str:
        # Of the peers, only pic-scale has code beyond NEON, and that is for SVE2.
        scalable = who.startswith("sve") or (who, core) == ("pic-scale", "Neoverse V2")
        return LEVELS[core][0] if scalable else NEON

    return [Job(who, cpu(who), names, windows) for who in [*LEVELS[core][1], *peers]]


def run(job: Job) -> dict[str, Trace]:
    who, cpu, names, windows = job
    print(f"tracing {who} on {cpu}", file=sys.stderr)
    if who not in PEERS:
        return trace([str(PROGRAM), *names], cpu, windows, ["-E", f"LANEFEED_ISA={who}"])
    return trace_script("trace_peer.py", [who, *names], cpu, windows)


def run_all(wanted: list[Job]) -> dict[Job, dict[str, Trace]]:
    distinct = list(dict.fromkeys(wanted))
    # Only a few at a time, since a log can take gigabytes.
    with ProcessPoolExecutor(min(CPUS, 3)) as pool:
        return dict(zip(distinct, pool.map(run, distinct), strict=True))


def model(core: str, rows: dict[str, list[str]], columns: dict[str, dict[str, Trace]]) -> Costs:
    """The mean cost of each row's cases."""
    costs: Costs = {title: {} for title in rows}
    for who, traced in columns.items():
        spent = dict(zip(traced, cycles(traced.values(), core), strict=True))
        for title, names in rows.items():
            costs[title][who] = Cost(
                statistics.mean(spent[name] for name in names),
                statistics.mean(traced[name].instructions for name in names),
            )
    return costs


def over_chosen(row: dict[str, Cost], who: str) -> float:
    return row[who].cycles / row[CHOSEN].cycles


def add_table(page: Page, costs: Costs) -> None:
    def cells(row: dict[str, Cost]) -> list[str]:
        return [cost_cell(*row[w], over_chosen(row, w) if w != CHOSEN else None) for w in row]

    columns = next(iter(costs.values()))
    page.table(["", *columns], ([title, *cells(row)] for title, row in costs.items()))


def add_resize_targets(page: Page, resizes: dict[str, Costs]) -> None:
    def against(who: str, cores: list[str]) -> dict[str, float]:
        return {
            f"{core}: {title.replace(' to 224×224,', '')}": over_chosen(row, who)
            for core in cores
            for title, row in resizes[core].items()
        }

    every, n1 = list(resizes), ["Neoverse N1"]
    stand_in = "Arm resize over plain NEON, in place of cykooz.resizer"
    dot = "Dot products over plain NEON on N1"
    page.target(
        "Arm resize over Pillow", "at least", 6, "×", against("Pillow", every), "Arm Pillow"
    )
    page.target(stand_in, "at least", 1.3, "×", against("neon", every), "Arm NEON")
    page.target(dot, "at least", 1.4, "×", against("neon", n1), "Arm dot products")


def add_copy_targets(page: Page, others: dict[str, Costs]) -> None:
    for title, limit, sizes in [
        ("Arm flip and collate, time over `memcpy`'s", 2, {"flip/": 1, "/u8/": 1, "/f32/": 4}),
        ("Arm collate to 16-bit floats, time over `memcpy`'s", 3, {"f16/": 2}),
    ]:
        cases = {
            f"{core}: `{name}`": row[CHOSEN].cycles / costs[f"memcpy/{BYTES * size}"][CHOSEN].cycles
            for core, costs in others.items()
            for name, row in costs.items()
            for mark, size in sizes.items()
            if mark in name
        }
        page.target(title, "at most", limit, "×", cases, "Arm copies")


def main() -> None:
    parser = Parser("model resize", __doc__)
    parser.add_count("--windows", 40, "stretches of 500 instructions for each resize")
    options = parser.parse()

    page = Page("arm-kernels", "Kernels on Arm, modelled", options, modelled=True)
    page.record.facts |= tool_versions()
    for peer, package in PEERS.items():
        page.record.facts[peer] = wheel_version(package)
    page.text(METHOD.format(length=options.windows * 500, crops=CROPS))
    singles = {name: [name] for name in OTHERS}
    resize_jobs = {c: jobs(c, RESIZES, ["portable", *PEERS], options.windows) for c in CORES}
    other_jobs = {c: jobs(c, singles, [], max(options.windows // 3, 1)) for c in CORES}
    traced = run_all([job for core in CORES for job in resize_jobs[core] + other_jobs[core]])
    resizes, others = {}, {}
    for core in CORES:
        resizes[core] = model(core, RESIZES, {job.who: traced[job] for job in resize_jobs[core]})
        others[core] = model(core, singles, {job.who: traced[job] for job in other_jobs[core]})
        page.heading(core)
        add_table(page, resizes[core])
        add_table(page, others[core])
        page.record.figures[core] = over_chosen(next(iter(resizes[core].values())), "Pillow")
    add_resize_targets(page, resizes)
    add_copy_targets(page, others)
    page.publish()


if __name__ == "__main__":
    main()
