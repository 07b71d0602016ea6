"""The headline table and chart, from whichever benchmarks have run."""

from collections.abc import Callable, Mapping

from . import markdown, svg
from .record import Record

Records = Mapping[str, Record]
PILLOW, TENSORS, DALI = "torchvision on Pillow", "torchvision v2 on tensors", "DALI on the CPU"


def against(figures: Mapping[str, float], *names: str) -> str:
    """A peer that did not run is left out."""
    return ", ".join(f"{figures[name]:.1f}× {name}" for name in names if name in figures)


def epochs(figures: Mapping[str, float], case: str) -> str:
    return f"{figures[f'{case}, first']:.1f}× and {figures[f'{case}, later']:.1f}×"


def on_neoverse(figures: Mapping[str, float], recipe: str) -> str:
    n1, v1, v2 = (figures[f"{recipe}, Neoverse {core}, warm"] for core in ("N1", "V1", "V2"))
    return f"{n1:.1f}×, {v1:.1f}× and {v2:.1f}×"


# Each row's page, its title, and how to word that page's figures.
ROWS: list[tuple[str, str, Callable[[Mapping[str, float]], str]]] = [
    (
        "seek-index",
        "A training sample from a JPEG, with a warm seek index",
        lambda f: against(f, PILLOW, DALI),
    ),
    (
        "augment",
        "DeiT's recipe in float32, in the first epoch and later",
        lambda f: f"{epochs(f, 'DeiT')} PyTorch's DataLoader",
    ),
    (
        "views",
        "DINOv2's ten views in float32, in the first epoch and later",
        lambda f: f"{epochs(f, 'DINOv2')} PyTorch's DataLoader",
    ),
    (
        "masks",
        "Segmentation at 480 pixels with masks, in the first epoch and later",
        lambda f: f"{epochs(f, 'segmentation')} PyTorch's DataLoader",
    ),
    ("recipe", "A training sample with the index off", lambda f: against(f, PILLOW)),
    (
        "seek-index",
        "The index's speed-up, in the first epoch and later",
        lambda f: f"`train` {epochs(f, 'train')}, `eval` {epochs(f, 'eval')}",
    ),
    (
        "seek-index",
        "The same on 4:2:0 photos",
        lambda f: f"`train` {epochs(f, 'train, 4:2:0')}, `eval` {epochs(f, 'eval, 4:2:0')}",
    ),
    (
        "python",
        "The ImageNet loop from Python, on all CPUs",
        lambda f: f"{f['cold']:.1f}× PyTorch's DataLoader, {f['warm']:.1f}× with a warm index",
    ),
    (
        "resize",
        "Bilinear resize, 500×375 to 224×224",
        lambda f: against(f, "Pillow", "Pillow-SIMD"),
    ),
    (
        "arm-samples",
        "A warm float32 training sample on Neoverse N1, V1 and V2, modelled",
        lambda f: f"{on_neoverse(f, 'train')} Pillow",
    ),
    (
        "arm-samples",
        "The same for DeiT's recipe, and for DINO's",
        lambda f: f"{on_neoverse(f, 'deit')}; {on_neoverse(f, 'dino')}",
    ),
    (
        "arm-kernels",
        "The bilinear resize on Neoverse N1 and V1, modelled",
        lambda f: f"{f['Neoverse N1']:.1f}× and {f['Neoverse V1']:.1f}× Pillow",
    ),
]
PANELS = {
    "seek-index": "A training sample from a JPEG",
    "resize": "Antialiased bilinear, 500×375 to 224×224",
}


def headline_table(records: Records, pages: str) -> str:
    """`pages` is the path to docs/performance/ from the file that will hold it."""
    rows = [
        [f"[{title}]({pages}/{page}.md)", words(records[page].figures)]
        for page, title, words in ROWS
        if page in records
    ]
    return markdown.table(["what", "speed"], rows)


def headline_chart(records: Records) -> str | None:
    width, name_width, longest = 430, 165, 210
    panels = {title: records[page].bars for page, title in PANELS.items() if page in records}
    if not panels:
        return None
    caption = "Time over Lanefeed's: shorter is faster. Blue bars give Pillow's bytes."
    parts, rows = [svg.text(10, 22, caption)], 0
    for column, (title, times) in enumerate(panels.items()):
        ranked = sorted((ratio, name, exact) for name, (ratio, exact) in times.items())
        scale = longest / ranked[-1][0]
        bars = [
            svg.Bar(name, scale * ratio, f"{ratio:.1f}×", svg.BLUE if exact else svg.GREY)
            for ratio, name, exact in ranked
        ]
        parts += svg.bar_panel(column * width, 50, title, bars, name_width)
        rows = max(rows, len(bars))
    return svg.picture(len(panels) * width, 65 + rows * svg.ROW_HEIGHT, 12, parts)
