"""Writes the modelled cost of whole samples on four Arm cores, beside Pillow's aarch64 wheel."""

import json
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

from arm_python import trace_script, wheel_version
from cycles import CORES, Estimate, estimates, total
from harness.arguments import Parser
from harness.commits import FIRST_VERSION
from harness.page import Page
from harness.paths import ARM_PROGRAMS
from harness.photos import spread_by_size
from host_tools import tracer_plugin
from kept import digest, kept, kept_file
from page_parts import tool_versions
from release import release_program
from tracer import NEON, QEMU_CPUS, Trace, qemu, thinned, trace, trace_stages

# Each with its number of photos.
RECIPES = {"train": 48, "deit": 32, "dino": 16}
EPOCHS = {"first": "first epoch", "warm": "warm"}
# Patterns for the functions that begin each stage. The first that matches counts.
STAGES = {
    "decode": "libjpeg|4jpeg|[Dd]ecoder|Seek|[Jj]peg",
    "resize": "[Rr]esiz|Convolution|FilterPass|6filterE",
    "store": "[Cc]ollate|6Canvas5store",
    "augment": "[Ww]arp|[Ss]tencil|[Bb]lur|[Cc]olor|adjust_|[Ee]ras|[Gg]rayscale",
    "other": "8Pipeline|4Plan|8Executor",
}
METHOD = """A sample goes from a JPEG in memory to a normalized float32 tensor, channels first. A
figure is the mean over several photos that are evenly spaced by file size: {counts}. Lanefeed and
Pillow get the same crops and the same other random choices, in both epochs. Each core runs the
instruction set that Lanefeed picks for it.

Pillow is PyPI's aarch64 wheel, which gets the calls that torchvision and timm would make. torch is
too large to model, so simpler code stands in for its part. These stand-ins are
[timed beside the originals](model-accuracy.md#the-stand-ins-for-torch) on x86-64:"""
STAND_INS = [
    """For `ToTensor` and `Normalize`, vectorized C++ loops make torchvision's seven passes over the
    image, with no allocation. Together with Pillow's `tobytes`, they make Pillow's stage "store".
    """,
    "For torchvision's `GaussianBlur`, a float convolution, Pillow runs its own blur.",
    "For the shift of the hue, which torchvision does in NumPy, Pillow applies a look-up table.",
    "The Python interpreter, the random choices and random erasing cost Pillow's side nothing.",
]
RESULTS = """The recipes are those of `lanefeed-load --recipe`: `train` is a random crop and a flip,
`deit` adds RandAugment and erasing, and `dino` makes DINOv2's ten views of each photo. A cell has
thousands of modelled cycles for one sample, and for Lanefeed also its speed-up over Pillow. Only a
part of the instructions is modelled, which adds a standard error of at most {error:.1%}."""


class Cost(NamedTuple):
    """Of one sample."""

    stages: dict[str, Estimate]
    instructions: float
    misses: float

    @property
    def cycles(self) -> float:
        return total(self.stages.values()).cycles


def draws_file(program: list[str], recipe: str, photos: list[Path]) -> Path:
    draws = subprocess.check_output([*program, "draws", recipe, *photos], text=True)
    return kept_file(f"draws/{digest(draws)}", lambda file: file.write_text(draws))


def epochs_of(command: list[str | Path], cpu: str, windows: int) -> dict[str, dict[str, Trace]]:
    def run() -> dict[str, dict[str, Trace]]:
        print(f"tracing {Path(command[0]).name} on {cpu}", file=sys.stderr)
        return trace_stages(list(map(str, command)), cpu, windows, STAGES, ["-E", "LD_BIND_NOW=1"])

    return kept("traces", digest(*command, cpu, windows, STAGES, tracer_plugin().name), run)


@cache
def to_tensor(pixels: int) -> Trace:
    command = [str(ARM_PROGRAMS / "trace-to-tensor"), str(pixels)]
    return trace(command, NEON, 40, ["-E", "LD_BIND_NOW=1"])["to tensor"]


def pillow_stages(recipe: str, photos: list[Path], windows: int) -> list[tuple[str, Trace]]:
    draws = draws_file([*qemu(NEON), str(ARM_PROGRAMS / "trace-sample")], recipe, photos)
    stages = list(
        trace_script("trace_recipe.py", ["stages", draws, *photos], NEON, windows).items()
    )
    for view in json.loads(draws.read_text().partition("\n")[0]):
        width, height = view["ops"][-1]["size"]
        once = to_tensor(width * height)
        stages.append(("store", once._replace(instructions=once.instructions * len(photos))))
    return stages


def cost(stages: list[tuple[str, Trace]], core: str, photos: int, windows: int) -> Cost:
    """A stage gets its share of the windows, and a small one a few."""
    instructions = sum(part.instructions for _, part in stages)
    ran = [(name if name in STAGES else "other", part) for name, part in stages if part.windows]
    parts = (thinned(p, max(windows * p.instructions // instructions, 20)) for _, p in ran)
    found = list(zip(ran, estimates(parts, CORES[core]), strict=True))
    sums = {s: total(each for (name, _), each in found if name == s) for s in STAGES}
    means = {
        name: Estimate(cycles / photos, error / photos) for name, (cycles, error) in sums.items()
    }
    return Cost(means, instructions / photos, sum(part.misses for _, part in stages) / photos)


# By recipe and core, and then by the row's title.
Costs = dict[tuple[str, str], dict[str, Cost]]


def model(folder: Path, recipes: list[str], cores: list[str], windows: int) -> Costs:
    costs: Costs = {}
    for recipe in recipes:
        photos = spread_by_size(folder, RECIPES[recipe])
        builds: dict[str, list[str | Path]] = {
            "": [ARM_PROGRAMS / "trace-sample", "epochs", recipe]
        }
        ours = windows
        if recipe == "train":
            ours = 3 * windows  # since a target rests on the ratio of two of these
            builds[f"{FIRST_VERSION}, "] = [release_program("trace-release")]
        pillows = pillow_stages(recipe, photos, windows)
        for core in cores:
            row = costs[recipe, core] = {"Pillow": cost(pillows, core, len(photos), windows)}
            for build, command in builds.items():
                traced = epochs_of([*command, *photos], QEMU_CPUS[core], ours)
                for epoch, title in EPOCHS.items():
                    row[build + title] = cost(list(traced[epoch].items()), core, len(photos), ours)
    return costs


def train_rows(costs: Costs) -> dict[str, dict[str, Cost]]:
    return {core: row for (recipe, core), row in costs.items() if recipe == "train"}


def thousands(value: float) -> str:
    return f"{value / 1e3:,.0f}"


def add_totals(page: Page, costs: Costs) -> None:
    totals = [total(each.stages.values()) for row in costs.values() for each in row.values()]
    page.text(RESULTS.format(error=max(error / cycles for cycles, error in totals)))
    table = []
    for (recipe, core), row in costs.items():
        cells = [f"`{recipe}`", core, thousands(row["Pillow"].cycles)]
        for epoch, title in EPOCHS.items():
            ratio = row["Pillow"].cycles / row[title].cycles
            page.record.figures[f"{recipe}, {core}, {epoch}"] = ratio
            cells.append(f"{thousands(row[title].cycles)} **{ratio:.2f}×**")
        table.append(cells)
    page.table(["recipe", "core", "Pillow", *EPOCHS.values()], table)


def add_stages(page: Page, costs: Costs) -> None:
    page.heading("By stage")
    page.text(f"""Each stage's column has thousands of cycles for one sample. The names of the
        functions that run tell the stages apart. "Store" is the collate stage, and "other" makes
        the random choices and plans the work. The last two columns have thousands of instructions
        and of mispredicted branches. The rows marked {FIRST_VERSION} are that release of Lanefeed.

        Much of decoding is reading Huffman codes, which takes scalar instructions, so wider vectors
        do not speed it up.""")
    order = ["decode", "resize", "augment", "store", "other"]
    table = []
    for (recipe, core), row in costs.items():
        for title, each in row.items():
            figures = [*(each.stages[s].cycles for s in order), each.cycles, each.instructions]
            misses = f"{each.misses / 1e3:.1f}"
            table.append([f"`{recipe}`", core, title, *map(thousands, figures), misses])
    page.table(["recipe", "core", "", *order, "all", "instructions", "mispredicted"], table)


def add_targets(page: Page, costs: Costs) -> None:
    if train := train_rows(costs):
        ratios = {
            c: row["warm"].cycles / row[f"{FIRST_VERSION}, warm"].cycles for c, row in train.items()
        }
        what = f"A warm float32 `train` sample on Arm, cycles over {FIRST_VERSION}'s"
        page.target(what, "at most", 0.8, "×", ratios, "Arm sample")


def main() -> None:
    parser = Parser("model samples", __doc__, photos=True)
    parser.add_count("--windows", 300, "stretches of 500 instructions for each figure, or more")
    parser.add_argument("--recipe", choices=RECIPES, help="only this one; implies --print-only")
    parser.add_argument("--core", choices=CORES, help="only this one; implies --print-only")
    options = parser.parse()
    options.print_only |= bool(options.recipe or options.core)
    recipes = [options.recipe] if options.recipe else list(RECIPES)
    costs = model(
        options.photos, recipes, [options.core] if options.core else list(CORES), options.windows
    )

    page = Page("arm-samples", "Whole samples on Arm, modelled", options, modelled=True)
    page.record.facts |= tool_versions() | {"Pillow": wheel_version("pillow")}
    add_totals(page, costs)
    page.heading("What is compared")
    page.text(METHOD.format(counts=", ".join(f"{RECIPES[r]} for `{r}`" for r in recipes)))
    page.bullets(*STAND_INS)
    add_stages(page, costs)
    add_targets(page, costs)
    page.publish()


if __name__ == "__main__":
    main()
