"""The peer comparison's tables, chart and targets."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from contenders import CONTENDERS
from harness import svg
from harness.machine import ARCHITECTURE
from harness.page import Page
from harness.prose import bold_ratio, standing
from harness.rounds import is_tie
from shapes import FILTERS, train_crops


class Result(NamedTuple):
    seconds: float
    ratios: list[float]  # to Lanefeed's time, in each round
    differing: int
    share: float

    @property
    def ratio(self) -> float:
        return median(self.ratios)


class Row(NamedTuple):
    shape: str
    kind: str
    results: dict[str, Result]

    def antialiased(self) -> dict[str, Result]:
        return {name: each for name, each in self.results.items() if CONTENDERS[name].antialiased}


def cell(name: str, result: Result | None) -> str:
    if result is None:
        return "no such filter"
    parts = [f"{result.seconds * 1e6:,.0f} µs"]
    if name != "Lanefeed":
        parts.append(bold_ratio(result.ratios))
    differing = f"{result.differing:,} differ ({result.share:.1%})"
    return ", ".join([*parts, differing if result.differing else "0 differ"])


def chart(rows: list[Row]) -> str:
    """A panel for each shape and filter, with a bar for each antialiased contender."""
    width, height, longest, columns = 300, 165, 5, len(FILTERS)
    caption = "Time divided by Lanefeed's: shorter is faster. Blue bars give Pillow's bytes."
    parts = [svg.text(10, 22, f"{caption} Bars stop at {longest}×.", 'font-size="14"')]
    for index, row in enumerate(rows):
        bars = [
            svg.Bar(
                name,
                30 * min(result.ratio, longest),
                "a tie" if name != "Lanefeed" and is_tie(result.ratios) else f"{result.ratio:.1f}×",
                svg.GREY if result.differing else svg.BLUE,
            )
            for name, result in sorted(row.antialiased().items(), key=lambda item: item[1].ratio)
        ]
        x, y = index % columns * width, 55 + index // columns * height
        parts += svg.bar_panel(x, y, f"{row.shape}, {row.kind}", bars, name_width=100)
    return svg.picture(columns * width, 40 + len(rows) // columns * height, 11, parts)


def over_fastest(rows: list[Row]) -> dict[str, list[float]]:
    """Each row's speed-ups over its fastest antialiased peer, which its key names."""
    found = {}
    for row in rows:
        peers = {name: each for name, each in row.antialiased().items() if name != "Lanefeed"}
        name = min(peers, key=lambda name: peers[name].ratio)
        found[f"{row.kind} from {row.shape} ({name})"] = peers[name].ratios
    return found


def add_results(page: Page, rows: list[Row], rounds: int, absent: list[str]) -> None:
    crops = train_crops(20)
    enlarged = sum(min(size) < 224 for size in crops)
    simd = "Pillow-SIMD is built with AVX2."
    if absent:
        simd = f"Left out, as they have no build for {ARCHITECTURE} Linux: {', '.join(absent)}."
    page.chart("Each library's time for a resize, divided by Lanefeed's", chart(rows))
    page.text(f"""The contenders take turns on one CPU for {rounds} rounds. Each call is made from
        Python, and computes its filter's weights anew. A cell has the time for one RGB image, then
        Lanefeed's speed-up over that library, and then the number of bytes that differ from
        Pillow's. The images are noise, which shows differences more than photos do. The train crops
        are {len(crops)} sizes that `RandomResizedCrop` picks from a 500×375 image, of which
        {enlarged} have a side that must be enlarged.

        {simd} pic-scale takes and returns only PIL images, so its time includes converting them.
        OpenCV's bilinear, bicubic and Lanczos filters are not antialiased: they skip most pixels of
        a large image, so the chart leaves them out. Its one antialiased filter is "area", which
        stands in the bilinear column.

        {standing("Lanefeed", "the fastest antialiased peer", over_fastest(rows))}""")
    for shape in dict.fromkeys(row.shape for row in rows):
        group = [row for row in rows if row.shape == shape]
        names = group[0].results  # every contender has bilinear
        page.heading(shape)
        page.table(
            ["", *(row.kind for row in group)],
            ([name, *(cell(name, row.results.get(name)) for row in group)] for name in names),
        )


def over(rows: Sequence[Row], *peers: str) -> dict[str, float]:
    """The fastest of the peers' times over Lanefeed's, in each row."""
    return {
        f"{row.shape}: {row.kind}": min(row.results[n].ratio for n in peers if n in row.results)
        for row in rows
    }


def add_targets(page: Page, rows: list[Row]) -> None:
    peers = [name for name in rows[0].antialiased() if name != "Lanefeed"]
    x86 = ARCHITECTURE == "x86_64"
    if "Pillow-SIMD" in peers:
        page.target("Resize over Pillow-SIMD", "at least", 1.2, "×", over(rows, "Pillow-SIMD"))
    if x86:
        bilinear = [row for row in rows if row.kind == "bilinear"]
        page.target("Bilinear resize over Pillow", "at least", 9, "×", over(bilinear, "Pillow"))
    else:  # what the Arm model is held to, on the same two shapes
        small = over(rows[: 2 * len(FILTERS)], "Pillow")
        page.target("Resize to 224×224 over Pillow, timed", "at least", 6, "×", small)
    lead, reason = over(rows, *peers), "x86 lead" if x86 else ""
    page.target("Resize over the fastest antialiased peer", "over", 1, "×", lead, reason)
