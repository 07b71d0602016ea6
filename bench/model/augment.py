"""Writes the modelled cost of colour, blurs and warps on four Arm cores, beside Pillow's."""

import hashlib
import json
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from arm_python import HERE, run_script, trace_script, wheel_version
from augment_cases import CASES, SIDE, Case
from cycles import CORES, cycles
from harness.arguments import Parser
from harness.machine import CPUS
from harness.page import Page
from harness.paths import ARM_PROGRAMS, BUILD
from harness.photos import jpegs
from page_parts import tool_versions
from tracer import NEON, Trace, trace

# Dispatch picks it on all four cores.
LEVEL = "neon_dot"
METHOD = """**Every figure here is modelled, not measured**, by the method of
[the other kernels](arm-kernels.md): qemu lists the instructions that run, and `llvm-mca` schedules
{length:,} of them for each figure. It knows no caches and no branch misses.

The calls are those of `./dev bench augment_kernels`, on the middle square of `{photo}`,
resized to {side}×{side} RGB. Lanefeed runs at `{level}`, which dispatch picks on all four cores.
Pillow is PyPI's aarch64 wheel, counted with its calls into the C library but without the Python
interpreter, where it builds its tables. torchvision is not traced. So for hue, Pillow's figure is
the way to HSV and back, without the shift in between. For torchvision's blur of 23 taps, it is
Pillow's own blur of the same sigma, which is much cheaper than torchvision's on x86-64.

A cell has Lanefeed's and then Pillow's thousands of modelled cycles, and their ratio. The last
column has their thousands of instructions."""

# The cycles on each core, and then the instructions.
Cost = dict[str, float]


def words(value: object) -> list[str]:
    if isinstance(value, tuple | bytes):
        return [word for part in value for word in words(part)]
    return [] if value is None else [str(value)]


def modelled(traces: list[Trace]) -> list[Cost]:
    by_core = {core: cycles(traces, core) for core in CORES}
    return [
        {core: by_core[core][i] for core in CORES} | {"instructions": each.instructions}
        for i, each in enumerate(traces)
    ]


def lanefeed_costs(cases: list[Case], photo: Path, windows: int) -> list[Cost]:
    calls = [" ".join([case.kernel, *words(case.arguments)]) for case in cases]
    command = [str(ARM_PROGRAMS / "trace-augment"), str(photo), *calls]
    traced = trace(command, NEON, windows, ["-E", f"LANEFEED_ISA={LEVEL}", "-E", "LD_BIND_NOW=1"])
    return modelled([traced[call] for call in calls])


def kept_at(case: Case, photo: Path, windows: int) -> Path:
    """Pillow's cost takes most of a run, so it is kept under a hash of all that it depends on."""
    scripts = [HERE / f"{name}.py" for name in ("trace_pillow", "arm_python", "tracer", "cycles")]
    files = [photo, *scripts, HERE.parent / "augment_kernels" / "pillow_kernels.py"]
    inputs = (case, windows, wheel_version("pillow"), tool_versions(), *map(Path.read_bytes, files))
    return BUILD / "pillow-arm-costs" / f"{hashlib.sha256(repr(inputs).encode()).hexdigest()}.json"


def pillow_costs(cases: list[Case], photo: Path, windows: int) -> list[Cost]:
    files = {case.title: kept_at(case, photo, windows) for case in cases}
    if new := [title for title, file in files.items() if not file.exists()]:
        traced = trace_script("trace_pillow.py", ["run", str(photo), *new], NEON, windows)
        for title, cost in zip(traced, modelled(list(traced.values())), strict=True):
            files[title].parent.mkdir(exist_ok=True)
            files[title].write_text(json.dumps(cost))
    return [json.loads(file.read_text()) for file in files.values()]


def both_costs(cases: list[Case], jpeg: Path, windows: int) -> list[tuple[Cost, Cost]]:
    """Lanefeed's and Pillow's, for each case."""
    # A few cases at a time, since a log of all takes gigabytes.
    parts = [cases[start : start + 8] for start in range(0, len(cases), 8)]
    costs: list[tuple[Cost, Cost]] = []
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(min(CPUS + 1, 8)) as pool:
        photo = Path(folder, "photo")
        run_script("trace_pillow.py", ["cut", str(jpeg), str(photo)])
        jobs = [
            [pool.submit(side, part, photo, windows) for side in (lanefeed_costs, pillow_costs)]
            for part in parts
        ]
        for ours, pillows in jobs:
            costs += zip(ours.result(), pillows.result(), strict=True)
            print(f"modelled {len(costs)} of {len(cases)} cases", file=sys.stderr)
    return costs


def main() -> None:
    parser = Parser("model augment", __doc__, photos=True)
    parser.add_count("--windows", 16, "stretches of 500 instructions for each figure")
    parser.add_argument("--only", help="the cases with this in their title; implies --print-only")
    options = parser.parse()
    options.print_only |= options.only is not None
    cases = [case for case in CASES if (options.only or "") in case.title]
    if not cases:
        parser.error(f"no case has '{options.only}' in its title")

    title = "Colour, blurs and warps on Arm, modelled"
    page = Page("augment-kernels-arm", title, options, modelled=True)
    page.record.facts |= tool_versions() | {"Pillow": wheel_version("pillow")}
    jpeg = jpegs(options.photos)[0]
    page.text(METHOD.format(length=options.windows * 500, photo=jpeg.name, side=SIDE, level=LEVEL))

    rows, speed_ups = [], {}
    for case, (ours, pillows) in zip(cases, both_costs(cases, jpeg, options.windows), strict=True):
        cells = {key: f"{ours[key] / 1e3:,.0f} / {pillows[key] / 1e3:,.0f}" for key in ours}
        for core in CORES:
            speed_ups[f"{core}: {case.title}"] = ratio = pillows[core] / ours[core]
            cells[core] += f" **{ratio:.2f}×**"
        rows.append([case.title, *cells.values()])
    page.table(["", *CORES, "instructions"], rows)
    what = "Arm colour, blurs and warps over Pillow"
    page.target(what, "at least", 4, "×", speed_ups, "Arm augment kernels")
    page.publish()


if __name__ == "__main__":
    main()
