"""Writes docs/performance.md and the README's figures, from the pages' records."""

from . import markdown
from .headlines import Records, headline_chart, headline_table
from .paths import PAGES, ROOT
from .record import Record, read_record

# Every page, in order, with what it shows.
CONTENTS = {
    "recipes": "Whole training jobs at default settings, beside PyTorch's loader and its rivals",
    "seek-index": "One thread's first and later epochs, beside torchvision, DALI and libjpeg-turbo",
    "recipe": "What a second thread gains, and the memory for each thread",
    "augment": "timm's, DeiT's and torchvision's augmentations, beside PyTorch and albumentations",
    "views": "DINOv2's ten views beside PyTorch's loader, and their memory over many epochs",
    "masks": "Segmentation beside PyTorch's loader, and its memory over many epochs",
    "png": "PNG photos with the manylinux wheel, beside PyTorch's loader",
    "python": "PyTorch's loader, `accelerate` and Lanefeed's loader, in the same script",
    "accelerate": "Data sets of many kinds, with and without `accelerate`",
    "resize": "Resizing beside Pillow, and beside the fastest resizers that Python has",
    "kernels": "Every resize filter, and flipping and collating beside `memcpy`",
    "augment-kernels": "Each colour kernel, blur and warp, beside Pillow and OpenCV",
    "letterbox": "What padding adds to a resize",
    "loader-steps": "How evenly batches arrive, beside PyTorch's loader",
    "loader-threads": "The loader with 64 and 192 threads, and the cost of scheduling",
    "memory": "What a process still holds after a large image of each format",
    "data": "Listing files, tar shards, `scaled_jpeg`, and how fast bad files are refused",
    "compiling": "The time to compile a source file that uses Lanefeed, and the library itself",
    "model-accuracy": "The cycle model's error, found by modelling and timing the x86 build",
    "arm-samples": "Three recipes on four Arm cores, stage by stage, beside Pillow",
    "arm-kernels": "Resize, flip and collate on four Arm cores, beside Pillow and pic-scale",
    "augment-kernels-arm": "Colour kernels, blurs and warps on four Arm cores, beside Pillow",
    "seek-index-arm": "JPEG decoding on four Arm cores, beside libjpeg-turbo",
}
CHART = "headline.svg"
BEGIN, END = "<!-- ./dev bench writes from here -->", "<!-- to here -->"

OPENING = """Each page that is listed here is written by a benchmark, which you can run on your own
machine and photos. To learn what a training job gains, start with
[the training recipes](performance/recipes.md). The other pages each look at one part."""
TERMS = [
    """A **sample** is one image, from its file to its place in a batch. A **recipe** is the list of
    steps that it goes through. The **train recipe** is `RandomResizedCrop(224)` and a random
    horizontal flip, and the **eval recipe** is `Resize(256)` and `CenterCrop(224)`.""",
    """In the **first epoch**, Lanefeed meets each JPEG for the first time, and notes in its
    [seek index](seek-index.md) the places where decoding can start. Later epochs are **warm**:
    they use the index to skip the parts of each JPEG that lie outside the crop. No pixels are
    cached. With the **index off**, libjpeg-turbo decodes in place of Lanefeed's own decoder.""",
    """The **contenders** are Lanefeed and its **peers**, the libraries that it is compared with.
    They take turns, and one turn of each makes a **round**. A **speed-up** is a peer's time divided
    by Lanefeed's in the same round, so above 1 Lanefeed is the faster. A machine's speed drifts,
    so trust these ratios more than the times.""",
    """A figure of the form "median (low to high)" gives the median of the rounds, and then their
    **quartiles**, between which the middle half of the rounds lie. A page says so where it gives
    the whole range instead.""",
    """A ratio whose quartiles span 1 is **a tie**: the run does not show which side is faster.""",
    """A sample's time is split into **stages**: `source` reads the file, `decode` makes pixels,
    `resize` crops and resizes them, `augment` changes colours, blurs and warps, and `collate`
    stores them in the batch, normalized if they are floats.""",
    """Files come from the operating system's page cache, and not from a disk, unless a page says
    otherwise. **Resident memory** is the RAM that a process occupies.""",
    """A **modelled** figure was not timed. [A cycle model](arm.md#the-cycle-model) estimates it
    from the instructions that the aarch64 program runs, with
    [an error that is measured on x86-64](performance/model-accuracy.md). To time an Arm host
    instead, see [Measuring on an Arm host](arm.md#measuring-on-an-arm-host).""",
]
USAGE = """Each command runs one benchmark and rewrites its page. Add `--print-only` to leave the
docs as they are, or `--help` for the other flags. `./dev bench` runs them all.

To measure your own photos, name a folder of class folders of JPEGs, as in `./dev bench PHOTOS` or
`./dev bench seek speed PHOTOS`. The default is `imagenet-250` in `$LANEFEED_TEST_DATA`, or else a
synthetic set. The first run downloads the peers from PyPI and conda-forge, and needs micromamba,
mamba or conda. DALI goes into `$LANEFEED_DALI_ENV`, or `build/dali`.

`./dev bench against --commit COMMIT` writes no page. It times this checkout beside an earlier
commit, to show what a change has cost or gained."""
FACTS = """The first value in a row holds for every page that uses the item, except for the pages
that are named after it."""


def link(record: Record) -> str:
    return f"[{record.title}](performance/{record.name}.md)"


def facts(records: Records) -> str:
    """Where pages differ, each value but the commonest names its pages."""
    pages: dict[str, dict[str, list[Record]]] = {}
    for record in records.values():
        for fact, value in record.facts.items():
            pages.setdefault(fact, {}).setdefault(value, []).append(record)
    rows = []
    for fact, found in pages.items():
        usual, *others = sorted(found, key=lambda value: -len(found[value]))
        rare = (f"{value} for {', '.join(map(link, found[value]))}" for value in others)
        rows.append([fact, "; ".join([usual, *rare])])
    return markdown.table(["", ""], rows)


def performance_page(records: Records) -> str:
    contents = [[link(r), CONTENTS[name], f"`{r.command}`"] for name, r in records.items()]
    absent = [f"`{name}.md`" for name in CONTENTS if name not in records]
    unrun = f"These pages have no results here: {', '.join(absent)}."
    return markdown.document(
        [
            "# Performance",
            "<!-- `./dev bench` writes this page. Its words are in bench/harness/summary.py. -->",
            markdown.paragraph(OPENING),
            "## How to read the pages",
            markdown.bullets(TERMS),
            "## The benchmarks",
            markdown.table(["page", "what it shows", "command"], contents),
            *([markdown.paragraph(unrun)] if absent else []),
            *map(markdown.paragraph, USAGE.split("\n\n")),
            "## Hardware and versions",
            markdown.paragraph(FACTS),
            facts(records),
        ]
    )


def readme_part(records: Records) -> list[str]:
    blocks = [headline_table(records, "docs/performance")]
    if chart := headline_chart(records):
        (PAGES / CHART).write_text(chart, encoding="utf-8")
        blocks.insert(0, f"![Lanefeed's speed beside other libraries'](docs/performance/{CHART})")
    return blocks


def write_summary() -> None:
    records = {name: record for name in CONTENTS if (record := read_record(name))}
    if not records:
        raise SystemExit(f"{PAGES} has no results to sum up: run a benchmark first")
    PAGES.with_suffix(".md").write_text(performance_page(records), encoding="utf-8")

    readme = ROOT / "README.md"
    before, _, rest = readme.read_text(encoding="utf-8").partition(BEGIN)
    _, found, after = rest.partition(END)
    if not found:
        raise SystemExit(f"{readme} needs the line {BEGIN}, and later {END}")
    part = "\n\n".join([BEGIN, *filter(None, readme_part(records)), END])
    readme.write_text(before + part + after, encoding="utf-8")


if __name__ == "__main__":
    write_summary()
