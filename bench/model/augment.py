"""Writes the modelled cost of colour, blurs and warps on four Arm cores, beside Pillow's."""

from pathlib import Path

from arm_python import run_script, trace_script, wheel_version
from augment_cases import CASES, SIDE, Case
from cycles import CORES, cycles
from harness.arguments import Parser
from harness.page import Page
from harness.paths import ARM_PROGRAMS
from harness.photos import jpegs
from kept import digest, kept_file
from page_parts import tool_versions
from tracer import NEON, QEMU_CPUS, Trace, trace

METHOD = """The kernels are those of [the page that times them](augment-kernels.md), on the middle
square of `{photo}`, resized to {side}×{side} RGB. Each core runs the instruction set that Lanefeed
picks for it. Pillow is PyPI's aarch64 wheel. Its calls into the C library are counted, but the
Python interpreter is not, though Pillow builds its tables there.

torchvision is not modelled, so Pillow stands in for it twice. For hue, Pillow converts to HSV and
back, without the shift in between. For torchvision's blur of 23 taps, Pillow runs its own blur of
the same sigma, which is less work.

A cell has Lanefeed's and then Pillow's thousands of modelled cycles, and then the speed-up. The
last column has their thousands of instructions, with NEON."""
LIMITED = """Some kernels gain little, for these reasons. A histogram stores a counter for each
byte, and a nearest warp loads and stores each pixel, much as Pillow does. A table takes four wide
look-ups for 16 bytes. Pillow's conversion to grey is vector code too. The model of the Kunpeng 920
multiplies integers on one pipe only, which limits its blends. Lanefeed's box blur, which
gives Pillow's blur, and its bilinear warps are limited by their number of vector instructions."""

# The cycles on each core, and then the instructions.
Cost = dict[str, float]


def words(value: object) -> list[str]:
    if isinstance(value, tuple | bytes):
        return [word for part in value for word in words(part)]
    return [] if value is None else [str(value)]


def call_of(case: Case) -> str:
    """As trace-augment takes it."""
    return " ".join([case.kernel, *words(case.arguments)])


def square_photo(jpeg: Path) -> Path:
    def cut(photo: Path) -> None:
        run_script("trace_pillow.py", ["cut", jpeg, photo])

    return kept_file(f"photos/{digest(jpeg, SIDE)}", cut)


def modelled(traces: dict[str, list[Trace]]) -> list[Cost]:
    """From each core's traces. The instructions are those of the first core."""
    by_core = {core: cycles(traces[core], core) for core in CORES}
    return [
        {core: by_core[core][i] for core in CORES} | {"instructions": each.instructions}
        for i, each in enumerate(next(iter(traces.values())))
    ]


def lanefeed_costs(cases: list[Case], photo: Path, windows: int) -> list[Cost]:
    calls = list(map(call_of, cases))
    command = [str(ARM_PROGRAMS / "trace-augment"), str(photo), *calls]
    options = ["-E", "LD_BIND_NOW=1"]
    traced = {cpu: trace(command, cpu, windows, options) for cpu in set(QEMU_CPUS.values())}
    return modelled(
        {core: [traced[cpu][call] for call in calls] for core, cpu in QEMU_CPUS.items()}
    )


def both_costs(cases: list[Case], jpeg: Path, windows: int) -> list[tuple[Cost, Cost]]:
    """Lanefeed's and Pillow's, for each case."""
    photo = square_photo(jpeg)
    titles = [case.title for case in cases]
    pillows = trace_script("trace_pillow.py", ["run", photo, *titles], NEON, windows)
    pillow_costs = modelled({core: [pillows[title] for title in titles] for core in CORES})
    return list(zip(lanefeed_costs(cases, photo, windows), pillow_costs, strict=True))


def main() -> None:
    parser = Parser("model augment", __doc__, photos=True)
    parser.add_count("--windows", 32, "stretches of 500 instructions for each figure")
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
    page.text(METHOD.format(photo=jpeg.name, side=SIDE))

    rows, speed_ups = [], {}
    for case, (ours, pillows) in zip(cases, both_costs(cases, jpeg, options.windows), strict=True):
        cells = {key: f"{ours[key] / 1e3:,.0f} / {pillows[key] / 1e3:,.0f}" for key in ours}
        for core in CORES:
            speed_ups[f"{core}: {case.title}"] = ratio = pillows[core] / ours[core]
            cells[core] += f" **{ratio:.2f}×**"
        rows.append([case.title, *cells.values()])
    page.table(["", *CORES, "instructions"], rows)
    page.text(LIMITED)
    what = "Arm colour, blurs and warps over Pillow"
    page.target(what, "at least", 4, "×", speed_ups, "Arm augment kernels")
    page.publish()


if __name__ == "__main__":
    main()
