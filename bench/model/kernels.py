"""Writes the modelled cost of each kernel on four Arm cores, beside the peers' aarch64 wheels."""

import statistics
import sys
from functools import cache
from typing import NamedTuple

from arm_python import trace_script, wheel_version
from cycles import CORES, cycles
from harness.arguments import Parser
from harness.commits import FIRST_VERSION
from harness.page import Page
from harness.paths import ARM_PROGRAMS
from page_parts import cost_cell, tool_versions
from release import release_program
from shapes import FILTERS, shapes
from tracer import NEON, QEMU_CPUS, Trace, trace

PROGRAM = ARM_PROGRAMS / "trace-kernels"
# The vector levels that LANEFEED_ISA can force on each core.
LEVELS = {
    "Kunpeng 920": ["neon_dot", "neon"],
    "Neoverse N1": ["neon_dot", "neon"],
    "Neoverse V1": ["neon_dot", "sve", "neon"],
    "Neoverse V2": ["neon_dot", "sve2", "sve", "neon"],
}
# With no level forced.
CHOSEN = "dispatch"
PEERS = {"Pillow": "pillow", "pic-scale": "pic_scale"}
CROPS = 3
RESIZES = {
    f"{shape.name}, {kind}": [f"resize/{kind}/rgb/{w}x{h}_to_224x224" for w, h in shape.sources]
    for shape in shapes(CROPS)[:2]
    for kind in FILTERS
}
FLOATS = [
    *(f"collate/nchw/{dtype}/rgb" for dtype in ("f32", "f16", "bf16")),
    "collate/nchw/f32/rgb_flipped",
    *(f"collate/nhwc/{dtype}/rgb" for dtype in ("f32", "f16", "bf16")),
]
OTHERS = [
    *(f"resize/{kind}/rgb/500x375_to_224x224" for kind in ("nearest", "box", "hamming")),
    "flip/horizontal/rgb",
    "flip/vertical/rgb",
    "collate/nhwc/u8/rgb_swapped",
    "collate/nchw/u8/rgb",
    *FLOATS,
]
METHOD = """Each core has a table for the common resizes, and one for the other kernels. A cell has
thousands of modelled cycles, and then thousands of instructions in brackets. The bold figure is the
cell's cycles divided by those of the first column, so above 1 the first column is the faster."""
COLUMNS = [
    f"""`{CHOSEN}` is Lanefeed with the instruction set that it picks by itself, on an emulated CPU
    that has the core's instruction sets and vector length.""",
    "`neon_dot`, `neon`, `sve` and `sve2` are Lanefeed with that set forced by `LANEFEED_ISA`.",
    f"`{FIRST_VERSION}` is that release of Lanefeed. GCC builds both, for any aarch64 CPU.",
    """Pillow and pic-scale are PyPI's aarch64 wheels. Their calls into the C library are counted,
    but the Python interpreter is not, nor is pic-scale's conversion of PIL images. pic-scale does
    not give Pillow's bytes. cykooz.resizer has no wheel for aarch64 Linux.""",
]
DETAILS = """Each call computes its own weights and constants. The train crops are the mean of
{crops} sizes that `RandomResizedCrop` picks, evenly spaced by area. To collate is to store an image
in a batch, with channels first (`nchw`) or last (`nhwc`), and floats are normalized for ImageNet.

The model schedules {length:,} instructions of each call, or a quarter as many for the slowest
resizes. It knows no caches, so it leaves out the time that a large store waits for memory."""


class Cost(NamedTuple):
    cycles: float
    instructions: float


# By row, then by level or peer.
Costs = dict[str, dict[str, Cost]]


@cache
def traces(who: str, cpu: str, names: tuple[str, ...], windows: int) -> dict[str, Trace]:
    """A whole column at once, since Python takes long to start under the tracer."""
    print(f"tracing {who} on {cpu}", file=sys.stderr)
    if who in PEERS:
        return trace_script("trace_peer.py", [who, *names], cpu, windows)
    program = release_program(PROGRAM.name) if who == FIRST_VERSION else PROGRAM
    forced = (
        ["-U", "LANEFEED_ISA"] if who in (CHOSEN, FIRST_VERSION) else ["-E", f"LANEFEED_ISA={who}"]
    )
    return trace([str(program), *names], cpu, windows, forced)


def emulated_cpu(who: str, core: str) -> str:
    """Cores share a trace where they run the same code."""
    # Of the peers, only pic-scale has code beyond NEON, and that is for SVE2.
    scalable = who in (CHOSEN, "sve", "sve2") or (who, core) == ("pic-scale", "Neoverse V2")
    return QEMU_CPUS[core] if scalable else NEON


def model(core: str, rows: dict[str, list[str]], peers: list[str], windows: int) -> Costs:
    """The mean cost of each row's cases."""
    names = tuple(name for row in rows.values() for name in row)
    costs: Costs = {title: {} for title in rows}
    for who in [CHOSEN, *LEVELS[core], FIRST_VERSION, *peers]:
        far_behind = who == "Pillow" or (peers and who in ("neon", FIRST_VERSION))
        count = max(windows // 4, 1) if far_behind else windows
        traced = traces(who, emulated_cpu(who, core), names, count)
        spent = dict(zip(traced, cycles(traced.values(), core), strict=True))
        for title, cases in rows.items():
            costs[title][who] = Cost(
                statistics.mean(spent[name] for name in cases),
                statistics.mean(traced[name].instructions for name in cases),
            )
    return costs


def over_chosen(row: dict[str, Cost], who: str) -> float:
    return row[who].cycles / row[CHOSEN].cycles


def add_table(page: Page, costs: Costs) -> None:
    def cells(row: dict[str, Cost]) -> list[str]:
        return [cost_cell(*row[w], over_chosen(row, w) if w != CHOSEN else None) for w in row]

    columns = next(iter(costs.values()))
    page.table(["", *columns], ([title, *cells(row)] for title, row in costs.items()))


def add_targets(page: Page, resizes: dict[str, Costs], others: dict[str, Costs]) -> None:
    def case(core: str, title: str) -> str:
        return f"{core}: " + (f"`{title}`" if "/" in title else title.replace(" to 224×224,", ""))

    def against(who: str, cores: list[str]) -> dict[str, float]:
        return {
            case(core, title): over_chosen(row, who)
            for core in cores
            for title, row in resizes[core].items()
        }

    every = list(CORES)
    for cores, named, limit in [(every[:2], "N1 and Kunpeng 920", 5), (every[2:], "V1 and V2", 6)]:
        title = f"Arm resize over Pillow, on {named}"
        page.target(title, "at least", limit, "×", against("Pillow", cores))
    page.target("Arm resize over pic-scale", "at least", 1.25, "×", against("pic-scale", every))
    floats = {
        case(core, name): 1 / over_chosen(others[core][name], FIRST_VERSION)
        for core in CORES
        for name in FLOATS
    }
    page.target(
        "Arm collate to floats, cycles over the first release's", "at most", 0.55, "×", floats
    )
    behind = {
        case(core, title): max(1 / over_chosen(row, level) for level in LEVELS[core])
        for core in CORES
        for title, row in (resizes[core] | others[core]).items()
    }
    page.target("Arm dispatch, cycles over the best level's", "at most", 1.03, "×", behind)


def main() -> None:
    parser = Parser("model resize", __doc__)
    parser.add_count("--windows", 120, "stretches of 500 instructions for each call")
    options = parser.parse()

    page = Page("arm-kernels", "Kernels on Arm, modelled", options, modelled=True)
    page.record.facts |= tool_versions()
    for peer, package in PEERS.items():
        page.record.facts[peer] = wheel_version(package)
    page.text(METHOD)
    page.bullets(*COLUMNS)
    page.text(DETAILS.format(length=options.windows * 500, crops=CROPS))
    resizes, others = {}, {}
    for core in CORES:
        resizes[core] = model(core, RESIZES, list(PEERS), options.windows)
        others[core] = model(core, {name: [name] for name in OTHERS}, [], options.windows)
        page.heading(core)
        add_table(page, resizes[core])
        add_table(page, others[core])
    add_targets(page, resizes, others)
    page.publish()


if __name__ == "__main__":
    main()
