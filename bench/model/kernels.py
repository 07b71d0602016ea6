"""Writes the modelled cost of each kernel on four Arm cores, beside the peers' aarch64 wheels."""

import argparse
import statistics
import sys
import textwrap
from functools import cache
from pathlib import Path

from cycles import CORES, cycles
from shapes import FILTERS, shapes
from tracer import NEON, SVE128, SVE256, Trace, trace

# For each core: qemu's CPU, and the levels that it has. Dispatch picks the first.
LEVELS = {
    "Kunpeng 920": (NEON, ["neon_dot", "neon"]),
    "Neoverse N1": (NEON, ["neon_dot", "neon"]),
    "Neoverse V1": (SVE256, ["neon_dot", "sve", "neon"]),
    "Neoverse V2": (SVE128, ["neon_dot", "sve2", "sve", "neon"]),
}
PEERS = {"Pillow": "pillow", "pic-scale": "pic_scale"}
CROPS = 3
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
    *(f"memcpy/{150528 * size}" for size in (1, 2, 4)),
]
METHOD = """Written by `./dev bench model`. **Every figure here is modelled, not measured.** qemu
lists the instructions that the real aarch64 binary executes, and LLVM 19's `llvm-mca` schedules
evenly spaced stretches of them ({length:,} instructions for each resize in the first tables) on its
model of each core. It knows pipes and latencies, but no caches and no branch misses. Two
forms that its Neoverse tables leave out are timed as their nearest relatives: a multiply by one
lane as a multiply by a vector, and `sqshrun` as `sqrshrun`.

Lanefeed is built by GCC with `toolchains/aarch64.cmake`. The peers are PyPI's aarch64 wheels
({versions}), counted with their calls into the C library but without the Python interpreter, and
pic-scale without Pillow's conversion of its images. Weights are computed in each call. The train
crops are the mean of {crops} sizes, evenly spaced by area. pic-scale does not give
Pillow's bytes. cykooz.resizer has no wheel for aarch64 Linux, so Lanefeed's own `neon` and
`portable` levels stand as the baseline in its place.

A cell has thousands of modelled cycles, then thousands of instructions in brackets, then its
cycles over those of the first column, which is the level that dispatch picks."""


class Model:
    def __init__(self, program: Path, python: Path, windows: int) -> None:
        self.program, self.python, self.windows = program, python, windows
        self.traces = cache(self.trace_all)

    def trace_all(
        self, who: str, cpu: str, names: tuple[str, ...], windows: int
    ) -> dict[str, Trace]:
        if who not in PEERS:
            return trace([str(self.program), *names], cpu, windows, ["-E", f"LANEFEED_ISA={who}"])
        here = Path(__file__).parent
        command = [self.python / "usr/bin/python3", here / "trace_peer.py", who, *names]
        options = ["-E", f"PYTHONPATH={self.python / 'wheels'}:{here.parent / 'peers'}"]
        options += ["-E", f"PYTHONHOME={self.python / 'usr'}"]
        # The interpreter is linked at a low address, and every library lies above.
        options += ["-dfilter", "0x10000000..0xffffffffffff"]
        return trace(list(map(str, command)), cpu, windows, options, str(self.python))

    def cost(self, who: str, core: str, names: list[str], windows: int) -> tuple[float, float]:
        """Mean cycles and instructions."""
        # Of the peers, only pic-scale has code beyond NEON, and that is for SVE2.
        scalable = who.startswith("sve") or (who, core) == ("pic-scale", "Neoverse V2")
        cpu = LEVELS[core][0] if scalable else NEON
        # All of a table at once, since Python takes long to start under the tracer.
        table = OTHERS if names[0] in OTHERS else [n for row in RESIZES.values() for n in row]
        traced = self.traces(who, cpu, tuple(table), windows)
        traces = [traced[name] for name in names]
        return (
            statistics.mean(cycles(one, core) for one in traces),
            statistics.mean(one.instructions for one in traces),
        )

    def table(
        self, core: str, rows: dict[str, list[str]], peers: list[str], windows: int
    ) -> list[str]:
        columns = [*LEVELS[core][1], *peers]
        lines = ["| | " + " | ".join(columns) + " |", "| --- " * (len(columns) + 1) + "|"]
        for title, names in rows.items():
            print(f"{core}: {title}", file=sys.stderr)
            costs = {who: self.cost(who, core, names, windows) for who in columns}
            cells = [
                f"{spent / 1e3:,.0f} [{count / 1e3:,.0f}]"
                + (f" **{spent / costs[columns[0]][0]:.2f}×**" if who != columns[0] else "")
                for who, (spent, count) in costs.items()
            ]
            lines.append(f"| {title} | " + " | ".join(cells) + " |")
        return [*lines, ""]

    def page(self) -> str:
        found = [next((self.python / "wheels").glob(f"{p}-*.dist-info")) for p in PEERS.values()]
        versions = ", ".join(path.stem.replace("-", " ") for path in found)
        method = METHOD.format(length=self.windows * 500, versions=versions, crops=CROPS)
        lines = ["# Kernels on Arm, modelled", ""]
        for paragraph in method.split("\n\n"):
            lines += [textwrap.fill(paragraph, 100, break_on_hyphens=False), ""]
        for core in CORES:
            lines += [
                f"## {core}",
                "",
                *self.table(core, RESIZES, ["portable", *PEERS], self.windows),
            ]
            lines += self.table(core, {name: [name] for name in OTHERS}, [], self.windows // 3)
        return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="trace-kernels, built for aarch64")
    parser.add_argument("python", type=Path, help="an arm64 Python's root, with wheels/ in it")
    parser.add_argument("--out", type=Path, help="the page to write")
    parser.add_argument("--windows", type=int, default=40, help="of 500 instructions, a call")
    options = parser.parse_args()
    text = Model(options.program, options.python, options.windows).page()
    print(text)
    if options.out:
        options.out.write_text(text)


if __name__ == "__main__":
    main()
