"""Models the x86 build as the Arm one is modelled, and writes its error against measured time."""

import json
import os
import re
import subprocess
from functools import cache, partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from arm_python import HERE, PATH, sources
from assembly import X86_64
from augment import call_of
from augment_cases import CASES
from cycles import Core, estimates
from harness.arguments import Parser
from harness.machine import ARCHITECTURE
from harness.page import Page
from harness.paths import PROGRAMS, ROOT
from harness.photos import jpegs, spread_by_size
from harness.rounds import alternate
from host_tools import tracer_plugin
from kept import digest, kept, kept_file
from page_parts import tool_versions
from samples import RECIPES, draws_file
from shapes import FILTERS
from tracer import X86, Trace, trace

PHOTOS = 8
CLOCK_CYCLES = 1_000_000
SECONDS_A_ROUND = 0.02
ISA = {"LANEFEED_ISA": "avx2", "LD_BIND_NOW": "1"}
# The model sees nothing of the kernel, so freed memory stays mapped and causes no page faults.
KEEP_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(1 << 30), "MALLOC_MMAP_THRESHOLD_": str(1 << 25)}
OPENING = """The Arm figures come from [a cycle model](../arm.md#the-cycle-model). To find out how
far it can be trusted, the same method is applied to the x86 build, which can also be timed. An
error is the modelled figure divided by the measured one, less 1. So a negative error in cycles
means that the model is too quick, and a positive error in a speed-up flatters Lanefeed.

The first table has the typical size of the error, whatever its sign, and then its range."""
METHOD = """The model uses LLVM's tables for `{cpu}`. A measured time is the thread's CPU time for
the shortest of many calls, in {rounds} rounds. It becomes cycles at a clock rate of {ghz:.2f} GHz,
which is found by timing a chain of dependent instructions. Both libraries use AVX2 at most, and
Pillow is modelled and timed with its Python interpreter. The model does not see page faults, which
would slow several of Pillow's calls, so `malloc` is told to keep freed memory.

A cell has the median error, and then the least and the greatest. The rows for "`llvm-mca` alone"
show the error without what the model adds to that tool: a limit on the instructions that are
decoded in a cycle, mispredicted branches, and loads that wait for stores."""
LIMITS = """This tests the method and LLVM's tables for one x86 core. The tables for the Arm cores
are other tables, and may be better or worse."""

KINDS = {
    "a whole sample": ["whole samples"],
    "a kernel or the decoder": [
        "resize",
        "flip and collate",
        "colour, blurs and warps",
        "decoding",
    ],
}


class Run(NamedTuple):
    """A program with regions."""

    command: tuple[str | Path, ...]
    windows: int


class Region(NamedTuple):
    run: Run
    name: str


class Row(NamedTuple):
    group: str
    title: str
    ours: Region
    pillows: Region | None


class Cycles(NamedTuple):
    measured: float
    modelled: float
    alone: float


@cache
def python() -> tuple[str, str, str]:
    """The interpreter, its Pillow's folder, and that Pillow's version."""
    code = (
        "import json, sys, PIL; print(json.dumps([sys.executable, *PIL.__path__, PIL.__version__]))"
    )
    program, package, version = json.loads(
        subprocess.check_output([ROOT / "dev", "python", "-c", code])
    )
    return program, str(Path(package).parent), version


def environment() -> dict[str, str]:
    path = ":".join([python()[1], *map(str, PATH[1:])])
    return ISA | KEEP_MEMORY | {"PYTHONPATH": path}


def kernel_rows(jpeg: Path) -> list[Row]:
    sizes = ("500x375", "240x180")
    resizes = [f"resize/{kind}/rgb/{size}_to_224x224" for kind in FILTERS for size in sizes]
    copies = [
        "flip/horizontal/rgb",
        *(f"collate/nchw/{t}/rgb" for t in ("u8", "f32", "f16", "bf16")),
    ]
    ours = Run((PROGRAMS / "trace-kernels", *resizes, *copies), 60)
    pillows = Run((python()[0], HERE / "trace_peer.py", "Pillow", *resizes), 60)
    rows = [Row("resize", f"`{n}`", Region(ours, n), Region(pillows, n)) for n in resizes]
    rows += [Row("flip and collate", f"`{n}`", Region(ours, n), None) for n in copies]

    def cut(file: Path) -> None:
        command = [python()[0], str(HERE / "trace_pillow.py"), "cut", str(jpeg), str(file)]
        subprocess.run(command, env=os.environ | environment(), check=True)

    photo = kept_file(f"photos/{digest(jpeg, ARCHITECTURE)}", cut)
    ours = Run((PROGRAMS / "trace-augment", photo, *map(call_of, CASES)), 24)
    titles = [case.title for case in CASES]
    pillows = Run((python()[0], HERE / "trace_pillow.py", "run", photo, *titles), 24)
    return rows + [
        Row("colour, blurs and warps", c.title, Region(ours, call_of(c)), Region(pillows, c.title))
        for c in CASES
    ]


def photo_rows(photos: list[Path]) -> list[Row]:
    def pillow(mode: str, recipe: str) -> Region:
        draws = draws_file([str(PROGRAMS / "trace-sample")], recipe, photos)
        return Region(Run((python()[0], HERE / "trace_recipe.py", mode, draws, *photos), 200), mode)

    seek = Run((PROGRAMS / "trace-seek", "off,first,warm", *photos), 200)
    titles = {"off": "libjpeg-turbo's crop", "first": "a crop, first", "warm": "a crop, warm"}
    whole_image = pillow("decode", "train")
    rows = [Row("decoding", t, Region(seek, name), whole_image) for name, t in titles.items()]
    for recipe in RECIPES:
        ours = Run((PROGRAMS / "trace-sample", "epochs", recipe, *photos), 200)
        pillows = pillow("whole", recipe)
        for epoch in ("first", "warm"):
            rows.append(Row("whole samples", f"`{recipe}`, {epoch}", Region(ours, epoch), pillows))
    return rows


def traces(run: Run) -> dict[str, Trace]:
    scripts = [s for word in run.command if str(word).endswith(".py") for s in sources(Path(word))]
    tools = (tracer_plugin().name, python()[2], ISA)
    options = [word for pair in environment().items() for word in ("-E", "=".join(pair))]
    make = partial(trace, list(map(str, run.command)), X86, run.windows, options)
    return kept("traces", digest(*run.command, run.windows, *scripts, *tools), make)


def seconds(run: Run, budget: float = SECONDS_A_ROUND) -> dict[str, float]:
    variables = os.environ | environment() | {"LANEFEED_TIME_REGIONS": str(budget)}
    lines = subprocess.check_output(run.command, env=variables, text=True).splitlines()
    return {name: float(time) for name, time in (line.rsplit("\t", 1) for line in lines)}


def without_marks(traced: Trace) -> Trace:
    return traced._replace(windows=tuple(re.sub(r"! |<\d+ ", "", w) for w in traced.windows))


def compare(regions: list[Region], cpu: str, rounds: int) -> tuple[dict[Region, Cycles], float]:
    """Each region's cycles, and the clock's rate."""
    runs = list(dict.fromkeys(region.run for region in regions))
    traced = {run: traces(run) for run in runs}
    listed = [traced[run][name] for run, name in regions]
    # LLVM's x86 models have the real width already.
    core = Core(X86_64, cpu, 8)
    modelled, alone = estimates(listed, core), estimates(map(without_marks, listed), core)

    clock = Region(Run((PROGRAMS / "time-clock", str(CLOCK_CYCLES)), 0), "clock")
    timed = alternate({repr(run): partial(seconds, run) for run in [*runs, clock.run]}, rounds)
    least = {r: min(each[r.name] for each in timed[repr(r.run)]) for r in [*regions, clock]}
    rate = CLOCK_CYCLES / least[clock]
    each = zip(regions, modelled, alone, strict=True)
    return {r: Cycles(least[r] * rate, m.cycles, a.cycles) for r, m, a in each}, rate


def over(pillows: Cycles, ours: Cycles) -> Cycles:
    return Cycles(*(theirs / mine for theirs, mine in zip(pillows, ours, strict=True)))


def errors(figures: list[Cycles], field: str = "modelled") -> list[float]:
    return [getattr(each, field) / each.measured - 1 for each in figures]


def spread(values: list[float]) -> str:
    return f"{median(values):+.0%} ({min(values):+.0%} to {max(values):+.0%})" if values else ""


def add_summary(page: Page, rows: list[Row], found: dict[Region, Cycles]) -> None:
    table = []
    for group in dict.fromkeys(row.group for row in rows):
        members = [row for row in rows if row.group == group]
        pairs = [(found[row.pillows], found[row.ours]) for row in members if row.pillows]
        ours, pillows = [found[row.ours] for row in members], list(dict(pairs))
        ratios = [over(*pair) for pair in pairs]
        for field, how in (("modelled", ""), ("alone", ", `llvm-mca` alone")):
            table.append(
                [group + how, *(spread(errors(x, field)) for x in (ours, pillows, ratios))]
            )
    page.table(["", "Lanefeed's cycles", "Pillow's cycles", "the speed-up"], table)


def add_typical(page: Page, rows: list[Row], found: dict[Region, Cycles]) -> None:
    def cell(figures: list[Cycles]) -> str:
        values = errors(figures)
        return f"{median(map(abs, values)):.0%} ({min(values):+.0%} to {max(values):+.0%})"

    table = []
    for kind, groups in KINDS.items():
        members = [row for row in rows if row.group in groups]
        regions = {region for row in members for region in (row.ours, row.pillows) if region}
        ratios = [over(found[row.pillows], found[row.ours]) for row in members if row.pillows]
        table.append([kind, cell([found[region] for region in regions]), cell(ratios)])
    page.table(["", "error in cycles", "error in the speed-up over Pillow"], table)


def add_cases(page: Page, rows: list[Row], found: dict[Region, Cycles]) -> None:
    def cell(figures: Cycles, form: str, scale: float = 1) -> str:
        both = (format(value / scale, form) for value in figures[:2])
        return f"{' / '.join(both)} **{errors([figures])[0]:+.0%}**"

    page.heading("Each case")
    page.text(f"""A cell has the measured figure, the modelled one, and the error. The libraries'
        columns are in thousands of cycles. Decoding and whole samples are sums over {PHOTOS}
        photos, evenly spaced by file size. Pillow decodes the whole image, and its samples end with
        the bytes that it hands to NumPy.""")
    table = []
    for _, title, ours, pillows in rows:
        cells = [title, cell(found[ours], ",.0f", 1e3), "", ""]
        if pillows:
            ratio = over(found[pillows], found[ours])
            cells[2:] = cell(found[pillows], ",.0f", 1e3), cell(ratio, ".1f")
        table.append(cells)
    page.table(["", "Lanefeed", "Pillow", "speed-up"], table)


def add_stand_ins(page: Page, jpeg: Path) -> None:
    times = seconds(Run((python()[0], HERE / "time_torch.py", jpeg), 0), 0.5)
    passes = seconds(Run((PROGRAMS / "trace-to-tensor", str(224 * 224)), 0), 0.5)["to tensor"]
    times["`ToTensor` and `Normalize`, stand-in"] += passes
    page.heading("The stand-ins for torch")
    page.text("""[The whole samples on Arm](arm-samples.md) replace three things that torchvision
        does in torch or NumPy. These are their measured µs here, on 224×224 RGB with one thread.
        Where the stand-in is the quicker, Lanefeed's lead is understated.""")
    names = [name for name in times if not name.endswith("stand-in")]
    table = [[n, *(f"{times[n + end] * 1e6:,.0f}" for end in ("", ", stand-in"))] for n in names]
    page.table(["", "torchvision", "stand-in"], table)


def host_cpu() -> str | None:
    """LLVM's name for it, if it can be modelled."""
    said = subprocess.check_output(["llvm-mca-19", "--version"], text=True)
    name = re.search(r"Host CPU: (\w+)", said)
    usable = ARCHITECTURE == "x86_64" and " avx2 " in Path("/proc/cpuinfo").read_text()
    return name[1] if name and usable else None


def main() -> None:
    options = Parser("model accuracy", __doc__, rounds=7, photos=True).parse()
    if not (cpu := host_cpu()):
        print("skipped: the model's accuracy needs an x86-64 CPU with AVX2 that LLVM 19 knows")
        return
    photos = spread_by_size(options.photos, PHOTOS)
    rows = kernel_rows(jpegs(options.photos)[0]) + photo_rows(photos)
    regions = dict.fromkeys(region for row in rows for region in (row.ours, row.pillows) if region)
    found, rate = compare(list(regions), cpu, options.rounds)

    page = Page(
        "model-accuracy", "The cycle model against real hardware", options, isa=ISA["LANEFEED_ISA"]
    )
    page.record.facts |= tool_versions() | {"Pillow": python()[2]}
    page.text(OPENING)
    add_typical(page, rows, found)
    page.text(LIMITS)
    page.heading("By kind of work")
    page.text(METHOD.format(cpu=cpu, rounds=options.rounds, ghz=rate / 1e9))
    add_summary(page, rows, found)
    add_cases(page, rows, found)
    add_stand_ins(page, jpegs(options.photos)[0])
    page.publish()


if __name__ == "__main__":
    main()
