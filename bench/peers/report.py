"""The peer comparison as a Markdown page and an SVG chart."""

import textwrap
from html import escape
from typing import NamedTuple

from contenders import CONTENDERS
from shapes import train_crops


class Result(NamedTuple):
    seconds: float
    ratio: float  # to Lanefeed's time in the same round
    low: float
    high: float
    differing: int
    share: float


class Row(NamedTuple):
    shape: str
    kind: str
    results: dict[str, Result]


def cell(name: str, result: Result | None) -> str:
    if result is None:
        return "no such filter"
    parts = [f"{result.seconds * 1e6:,.0f} µs"]
    if name != "Lanefeed":
        parts.append(f"**{result.ratio:.2f}×** ({result.low:.2f} to {result.high:.2f})")
    differing = f"{result.differing:,} differ ({result.share:.1%})"
    return ", ".join([*parts, differing if result.differing else "0 differ"])


def page(rows: list[Row], versions: dict[str, str], cpu: str, rounds: int) -> str:
    crops = train_crops(20)
    enlarged = sum(min(size) < 224 for size in crops)
    paragraphs = [
        f"Written by `./dev bench peers`, on one thread of an {cpu}. Versions: "
        + ", ".join(f"{name} {version}" for name, version in versions.items())
        + ".",
        f"The contenders take turns on one CPU for {rounds} rounds. A cell has the median time for "
        "one RGB image, the median of that time over Lanefeed's in the same round with its "
        "quartiles, and the number of bytes that differ from Pillow's. Each call is made from "
        "Python and computes its weights. The images are noise, which shows differences more "
        f"than photos do. The train crops are {len(crops)} sizes that RandomResizedCrop draws from "
        f"500×375, of which {enlarged} enlarge a side.",
        "Pillow-SIMD is built with AVX2. pic-scale takes and returns only PIL images, so its time "
        "includes converting them. OpenCV's bilinear, bicubic and Lanczos are not antialiased: "
        "they skip most pixels of a large image. Its one antialiased filter is area.",
    ]
    lines = ["# Resize beside its peers", "", "![Time over Lanefeed's](resize.svg)", ""]
    for paragraph in paragraphs:
        lines += [textwrap.fill(paragraph, 100, break_on_hyphens=False), ""]
    for shape in dict.fromkeys(row.shape for row in rows):
        group = [row for row in rows if row.shape == shape]
        lines += [f"## {shape}", "", "| | " + " | ".join(row.kind for row in group) + " |"]
        lines.append("| --- " * (len(group) + 1) + "|")
        for name in versions:
            cells = [cell(name, row.results.get(name)) for row in group]
            lines.append(f"| {name} | " + " | ".join(cells) + " |")
        lines.append("")
    return "\n".join(lines)


def chart(rows: list[Row]) -> str:
    """A panel for each shape and filter, with a bar for each antialiased contender."""
    width, height, left, longest = 300, 165, 100, 5
    columns = len({row.kind for row in rows})
    size = f'width="{columns * width}" height="{40 + len(rows) // columns * height}"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="11">',
        f'<rect {size} fill="white"/>',
        '<text x="10" y="22" font-size="14">Resize time over Lanefeed\'s: shorter is faster. '
        f"Blue bars give Pillow's bytes. Bars stop at {longest}×.</text>",
    ]
    for index, row in enumerate(rows):
        x, y = index % columns * width, 55 + index // columns * height
        title = escape(f"{row.shape}, {row.kind}")
        parts.append(f'<text x="{x + 10}" y="{y}" font-weight="bold">{title}</text>')
        ranked = sorted(row.results.items(), key=lambda item: item[1].ratio)
        for name, result in (item for item in ranked if CONTENDERS[item[0]].antialiased):
            y += 18
            length = 30 * min(result.ratio, longest)
            colour = "#adb5bd" if result.differing else "#1c64b4"
            parts += [
                f'<text x="{x + left - 5}" y="{y}" text-anchor="end">{escape(name)}</text>',
                f'<rect x="{x + left}" y="{y - 11}" width="{length:.1f}" height="14" '
                f'fill="{colour}"/>',
                f'<text x="{x + left + length + 4:.1f}" y="{y}">{result.ratio:.1f}×</text>',
            ]
    return "\n".join([*parts, "</svg>", ""])
