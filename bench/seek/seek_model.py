"""Writes the modelled cost of decoding a crop on four Arm cores, beside libjpeg-turbo's."""

import argparse
import textwrap
from functools import cache
from pathlib import Path

from cycles import CORES, cycles
from tracer import NEON, SVE128, SVE256, Trace, trace

PHOTOS = 4
WINDOWS = 200
KERNEL_OUTPUTS = 32768
# For each core: qemu's CPU, and the level that dispatch picks.
LEVELS = {
    "Kunpeng 920": (NEON, "neon"),
    "Neoverse N1": (NEON, "neon"),
    "Neoverse V1": (SVE256, "sve"),
    "Neoverse V2": (NEON, "neon"),
}
KERNEL_LEVELS = [
    *((core, NEON, "neon") for core in CORES),
    ("Neoverse V1", SVE256, "sve"),
    ("Neoverse V2", SVE128, "sve"),
]
METHOD = """Written by `./dev bench seek model PHOTOS`. **Every figure here is modelled, not
measured**, in the way that [arm-kernels.md](arm-kernels.md) describes. The model knows no branch
misses. Those are a large part of libjpeg-turbo's Huffman decoding, and a small part of Lanefeed's.

The first table is for decoding alone: the mean of one train crop of each of {count} photos from
`{name}`, evenly spaced by file size (mean {size:.0f} KB). With the index off, Debian's
libjpeg-turbo runs its NEON code. A cell has thousands of modelled cycles, then thousands of
instructions in brackets, and libjpeg-turbo's cycles over its own."""


def page(program: Path, folder: Path) -> str:
    files = sorted(folder.glob("*/*.[jJ][pP]*[gG]"), key=lambda path: (path.stat().st_size, path))
    if not files:
        raise SystemExit(f"{folder} has no class folders with JPEGs")
    photos = [files[len(files) * (2 * i + 1) // (2 * PHOTOS)] for i in range(PHOTOS)]

    @cache
    def traces(regions: str, cpu: str, isa: str) -> dict[str, Trace]:
        command = [str(program), regions, *map(str, photos)]
        return dict(trace(command, cpu, WINDOWS, ["-E", f"LANEFEED_ISA={isa}"]))

    size = sum(photo.stat().st_size for photo in photos) / PHOTOS / 1e3
    lines = ["# The seek index on Arm, modelled", ""]
    for paragraph in METHOD.format(count=PHOTOS, name=folder.name, size=size).split("\n\n"):
        lines += [textwrap.fill(paragraph, 100, break_on_hyphens=False), ""]
    lines += ["| core | libjpeg-turbo | first epoch | warm |", "| --- | --- | --- | --- |"]
    for core, (cpu, isa) in LEVELS.items():
        runs = [*traces("off", NEON, "neon").values(), *traces("first,warm", cpu, isa).values()]
        spent = [cycles(run, core) for run in runs]
        cells = [
            f"{cost / PHOTOS / 1e3:,.0f} [{run.instructions / PHOTOS / 1e3:,.0f}]"
            + (f" **{spent[0] / cost:.2f}×**" if run is not runs[0] else "")
            for cost, run in zip(spent, runs, strict=True)
        ]
        lines.append(f"| {core} | " + " | ".join(cells) + " |")

    lines += [
        "",
        "The vector kernels alone, in modelled cycles for 64 samples or pixels. With SVE, dispatch",
        "takes its upsampling from 256 bits on, and the other two only for longer vectors.",
        "",
    ]
    lines += ["| core | level | IDCT | upsampling | colour |", "| --- " * 5 + "|"]
    for core, cpu, isa in sorted(KERNEL_LEVELS):
        costs = [cycles(run, core) for run in traces("kernels", cpu, isa).values()]
        cells = [f"{64 * cost / KERNEL_OUTPUTS:.0f}" for cost in costs]
        lines.append(f"| {core} | {isa} | " + " | ".join(cells) + " |")
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="trace-seek, built for aarch64")
    parser.add_argument("photos", type=Path, help="a folder of class folders")
    parser.add_argument("--page", type=Path, help="where to save what is printed")
    args = parser.parse_args()
    text = page(args.program, args.photos)
    print(text, end="")
    if args.page:
        args.page.write_text(text)


if __name__ == "__main__":
    main()
