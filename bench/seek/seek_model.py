"""Writes the modelled cost of decoding a crop on four Arm cores, beside libjpeg-turbo's."""

from functools import cache
from pathlib import Path

from cycles import CORES, cycles
from harness.arguments import Parser
from harness.page import Page
from harness.paths import ARM_PROGRAMS
from harness.photos import spread_by_size
from page_parts import cost_cell, tool_versions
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


@cache
def traces(regions: str, cpu: str, isa: str, photos: tuple[Path, ...]) -> list[Trace]:
    command = [str(ARM_PROGRAMS / "trace-seek"), regions, *map(str, photos)]
    return list(trace(command, cpu, WINDOWS, ["-E", f"LANEFEED_ISA={isa}"]).values())


def add_decoding(page: Page, photos: tuple[Path, ...]) -> None:
    size = sum(photo.stat().st_size for photo in photos) / PHOTOS / 1e3
    page.text(f"""The first table is for decoding alone. It has the mean over {PHOTOS} photos,
        evenly spaced by file size (mean {size:.0f} KB), with one crop of the train recipe from
        each. libjpeg-turbo runs its NEON code. A cell has thousands of modelled cycles, then
        thousands of instructions in brackets, and then the speed-up over libjpeg-turbo.""")
    rows = []
    for core, (cpu, isa) in LEVELS.items():
        runs = traces("off", NEON, "neon", photos) + traces("first,warm", cpu, isa, photos)
        spent = cycles(runs, core)
        cells = [
            cost_cell(cost / PHOTOS, run.instructions / PHOTOS, spent[0] / cost if i else None)
            for i, (cost, run) in enumerate(zip(spent, runs, strict=True))
        ]
        rows.append([core, *cells])
    page.table(["core", "libjpeg-turbo", "first epoch", "warm"], rows)


def add_kernels(page: Page, photos: tuple[Path, ...]) -> None:
    page.text("""The second table has the decoder's three vector kernels, in modelled cycles for 64
        values or pixels: the inverse cosine transform (IDCT), the upsampling of the colour planes,
        and the conversion to RGB. Lanefeed uses SVE for upsampling if the core's vectors have at
        least 256 bits, and for the other two only if they are longer still. Otherwise it uses
        NEON.""")
    rows = []
    for core, cpu, isa in sorted(KERNEL_LEVELS):
        costs = cycles(traces("kernels", cpu, isa, photos), core)
        rows.append([core, isa, *(f"{64 * cost / KERNEL_OUTPUTS:.0f}" for cost in costs)])
    page.table(["core", "instruction set", "IDCT", "upsampling", "colour"], rows)


def main() -> None:
    options = Parser("seek model", __doc__, photos=True).parse()
    photos = tuple(spread_by_size(options.photos, PHOTOS))

    page = Page("seek-index-arm", "The seek index on Arm, modelled", options, modelled=True)
    page.record.facts |= tool_versions()
    add_decoding(page, photos)
    add_kernels(page, photos)
    page.publish()


if __name__ == "__main__":
    main()
