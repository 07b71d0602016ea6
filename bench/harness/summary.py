"""Writes docs/performance.md and the README's Speed section, from the pages' records."""

import re

from . import markdown
from .accuracy import model_error
from .headlines import Records, headline_chart, headline_table
from .paths import PAGES, ROOT
from .reasons import REASONS
from .record import Record, read_record

# Every page, in order, with what it compares.
CONTENTS = {
    "recipe": "A whole sample with the index off; two threads; memory",
    "seek-index": "First and later epochs against torchvision, DALI and libjpeg-turbo",
    "augment": "timm's, DeiT's and torchvision's recipes, beside PyTorch and albumentations",
    "views": "DINOv2's ten views beside PyTorch's loader; memory over 100 epochs",
    "masks": "Segmentation beside PyTorch's loader; memory over 100 epochs",
    "png": "PNG photos with the manylinux wheel, beside PyTorch's loader",
    "python": "The ImageNet loop, with and without Lanefeed",
    "accelerate": "Data sets of many kinds, with and without `accelerate`",
    "resize": "Pillow, and the fastest resizers that Python has",
    "kernels": "Every filter; flip and collate against `memcpy`",
    "augment-kernels": "Each colour kernel, blur and warp, beside Pillow and OpenCV",
    "letterbox": "A padded resize against its two kernels",
    "loader-steps": "Steadiness, beside PyTorch's DataLoader",
    "loader-threads": "64 and 192 threads, and the cost of scheduling",
    "memory": "What a process holds after large images of each format",
    "data": "Listing, tar shards, the scaled decode, and refusals",
    "model-accuracy": "The x86 build's modelled cycles, against its measured time",
    "arm-samples": "Three recipes on four cores, by stage, beside Pillow's aarch64 wheel",
    "arm-kernels": "Cycles on four cores, beside the first release and the peers' aarch64 wheels",
    "augment-kernels-arm": "Colour, blurs and warps on four cores, beside Pillow's aarch64 wheel",
    "seek-index-arm": "Decoding, beside libjpeg-turbo's NEON code",
}
CHART = "headline.svg"
USAGE = """`./dev bench [PHOTOS]` runs every benchmark, and rewrites these pages and the README's
figures. A page's own command does so for its part; `--print-only` leaves the docs alone, `--check`
exits with 1 if a target is missed, and `--help` lists its other flags. `PHOTOS` is a folder of
class folders of JPEGs. Without it they use `imagenet-250` from `$LANEFEED_TEST_DATA`, and without
that a synthetic set, which the pages then name. The first run gets the peers from PyPI and
conda-forge, and needs micromamba, mamba or conda. DALI goes into `$LANEFEED_DALI_ENV`, or
`build/dali`. `./dev bench against --commit COMMIT` writes no page: it alternates this checkout with
an earlier commit, to show what a change has cost or gained."""


def link(record: Record, words: str = "") -> str:
    return f"[{words or record.title}](performance/{record.name}.md)"


def values(records: Records, fact: str) -> dict[str, list[Record]]:
    """Each value of the fact, with the pages that have it."""
    found: dict[str, list[Record]] = {}
    for record in records.values():
        if fact in record.facts:
            found.setdefault(record.facts[fact], []).append(record)
    return found


def setting(records: Records) -> str:
    hosts, photos = (" and on ".join(values(records, fact)) for fact in ("hardware", "photos"))
    timed = f"Timed on {hosts}, with one thread unless a row says otherwise." if hosts else ""
    return f"{timed} Photos: {photos}." if photos else timed


def arm_notice(records: Records) -> str:
    timed = [link(record) for record in records.values() if record.architecture == "aarch64"]
    if timed:
        return f"These pages were timed on Arm hardware: {', '.join(timed)}."
    return f"""**Arm figures are [modelled](arm.md#the-cycle-model):** nothing here was timed on Arm
    hardware, which [`./dev bundle`](arm.md#measuring-on-an-arm-host) lets you do.
    {model_error("performance/")}"""


def headlines(records: Records, pages: str) -> list[str]:
    blocks = [headline_table(records, pages)]
    if (PAGES / CHART).exists():
        blocks.append(f"![Time for a training sample and a resize, by library]({pages}/{CHART})")
    return blocks


def targets(records: Records) -> list[str]:
    rows, misses = [], []
    for record in records.values():
        for target in record.targets:
            what = target.what if record.architecture else f"{target.what}, modelled"
            rows.append([link(record, what), target.goal(), target.measured(), target.verdict()])
            where, why = target.where_missed(), REASONS.get(target.reason, "Not known.")
            if target.missed():
                misses.append([what, where or "all", why])
    met = sum(row[-1] == "met" for row in rows)
    about = f"""{met} of the {len(rows)} are met. A result is a median, or the least and the
    greatest of a target's cases, and a target is met only if every case is."""
    blocks = [
        markdown.paragraph(about),
        markdown.table(["what", "target", "result", "verdict"], rows),
    ]
    if misses:
        blocks += ["### Where they are missed", markdown.table(["what", "cases", "why"], misses)]
    return blocks


def facts(records: Records) -> str:
    """Where pages differ, each value but the commonest names its pages."""
    rows = []
    for fact in dict.fromkeys(fact for record in records.values() for fact in record.facts):
        found = values(records, fact)
        usual, *others = sorted(found, key=lambda value: -len(found[value]))
        rare = (f"{value} for {', '.join(map(link, found[value]))}" for value in others)
        rows.append([fact, "; ".join([usual, *rare])])
    return markdown.table(["", ""], rows)


def performance_page(records: Records) -> str:
    method = "Contenders alternate within a run, so ratios are steadier than times."
    contents = [[link(r), f"`{r.command}`", CONTENTS[name]] for name, r in records.items()]
    absent = [f"`{name}.md`" for name in CONTENTS if name not in records]
    unrun = f"These pages have no results here: {', '.join(absent)}."
    return markdown.document(
        [
            "# Performance",
            "<!-- `./dev bench` writes this page. Its words are in bench/harness/. -->",
            markdown.paragraph(f"{setting(records)} {method} {arm_notice(records)}"),
            *headlines(records, "performance"),
            "## The benchmarks",
            markdown.paragraph(USAGE),
            markdown.table(["page", "command", "what it compares"], contents),
            *([markdown.paragraph(unrun)] if absent else []),
            "## Targets",
            *targets(records),
            "## Hardware and versions",
            facts(records),
        ]
    )


def speed_section(records: Records) -> str:
    more = """[Performance](docs/performance.md) has the methods, the spreads, and the targets that
    are missed."""
    return markdown.document(
        [
            "## Speed",
            "<!-- `./dev bench` writes this section. -->",
            markdown.paragraph(f"{setting(records)} {more}"),
            *headlines(records, "docs/performance"),
        ]
    )


def write_summary() -> None:
    records = {name: record for name in CONTENTS if (record := read_record(name))}
    if not records:
        raise SystemExit(f"{PAGES} has no results to sum up: run a benchmark first")
    if chart := headline_chart(records):
        (PAGES / CHART).write_text(chart, encoding="utf-8")
    PAGES.with_suffix(".md").write_text(performance_page(records), encoding="utf-8")

    readme = ROOT / "README.md"
    text = readme.read_text(encoding="utf-8")
    old = re.search(r"^## Speed\n.*?(?=\n## |\Z)", text, re.MULTILINE | re.DOTALL)
    if not old:
        raise SystemExit(f"{readme} has no section '## Speed' to rewrite")
    text = text[: old.start()] + speed_section(records) + text[old.end() :]
    readme.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    write_summary()
