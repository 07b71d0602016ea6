"""Times whole float32 samples of three augmenting recipes, on one thread."""

import importlib
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import torch
from harness.arguments import Parser
from harness.page import Page
from harness.paths import ROOT
from harness.peaks import add_peaks
from harness.prose import small_set
from harness.rounds import alternate, ratios, speed_up, with_quartiles
from harness.torch_loaders import method, ours, stock
from harness.transforms import deit, timm_default, trivial_augment
from harness.versions import torchvision_versions
from torchvision.datasets import ImageFolder

JITTER = "timm's default"


def recipes() -> dict[str, Any]:
    return {JITTER: timm_default(), "DeiT": deit(), "torchvision's": trivial_augment()}


def albumentations_dataset(page: Page, photos: Path) -> Any:
    """timm's default recipe, as `./dev bench recipes` has it."""
    cv2, peer = map(importlib.import_module, ("cv2", "with_albumentations"))
    cv2.setNumThreads(0)
    page.record.facts |= peer.versions()
    return ImageFolder(photos, peer.transform("timm"), loader=peer.decode)


def add_speed(page: Page, photos: Path, rounds: int) -> None:
    stages: dict[str, list[Any]] = {}
    contenders: dict[str, Callable[[], list[float]]] = {
        "albumentations": partial(stock, albumentations_dataset(page, photos))
    }
    for name, transform in recipes().items():
        dataset = ImageFolder(photos, transform)
        contenders[f"{name}, ours"] = partial(ours, dataset, stages.setdefault(name, []))
        contenders[name] = partial(stock, dataset)
    runs = alternate(contenders, rounds, warm_up=True)

    def series(name: str, part: int = 0) -> list[float]:
        return [run[part] for run in runs[name]]

    rows = []
    over: dict[str, dict[str, float]] = {"first": {}, "later": {}}
    for name in stages:
        row = [name, with_quartiles(series(name), 0, scale=1e6)]
        for part, epoch in enumerate(over):
            within = ratios(series(name), series(f"{name}, ours", part))
            over[epoch][name] = median(within)
            row += [
                f"{median(series(f'{name}, ours', part)) * 1e6:,.0f}",
                speed_up(within),
            ]
        for stage in ("decode", "augment"):
            row.append(f"{median(getattr(s, stage) / s.total for s in stages[name]):.0%}")
        rows.append(row)

    page.text(small_set())
    page.text(method(rounds))
    page.bullets(
        "timm's default is `create_transform(224, is_training=True)`: a crop, a flip and colour "
        "jitter.",
        "DeiT's recipe has a bicubic crop, a flip, timm's RandAugment (`rand-m9-mstd0.5-inc1`) and "
        "erasing with noise.",
        "torchvision's recipe has a crop to 176 pixels, a flip, TrivialAugmentWide and erasing.",
    )
    heads = ["recipe", "PyTorch, µs", "first epoch, µs", "speed-up", "warm, µs", "speed-up"]
    page.table([*heads, "decoding", "augmenting"], rows)
    page.text("""The last two columns are shares of Lanefeed's time, over all its epochs. A first
        epoch is slower than a warm one because it reads through each whole JPEG to index it, and
        touches new buffers.""")
    for what, least, epoch in (("warm", 7, "later"), ("in the first epoch", 4.5, "first")):
        name = f"An augmented sample, {what}, over PyTorch's"
        page.target(name, "at least", least, "×", over[epoch], "decoding")

    within = ratios(series("albumentations"), series(f"{JITTER}, ours", 1))
    page.text(f"""albumentations on OpenCV, in PyTorch's `DataLoader`, takes
        {with_quartiles(series("albumentations"), 0, scale=1e6)} µs a sample for timm's default
        recipe. It does not antialias, so it gives other pixels than Pillow. Lanefeed's speed-up
        over it in the first epoch is
        {speed_up(ratios(series("albumentations"), series(f"{JITTER}, ours")))}. When warm, it is
        {speed_up(within)}.""")
    page.target("Colour jitter, warm, over albumentations", "at least", 3, "×", median(within))


def add_memory(page: Page, photos: Path) -> None:
    batches_mb = 3 * 16 * 3 * 224 * 224 * 4 / 1e6
    flags = "--recipe deit --batch-size 16 --prefetch 2"
    rests = add_peaks(page, photos, flags, batches_mb, [(1, 6), (2, 6), (16, 6)])
    page.target("Memory for each augmenting thread", "at most", 16, " MB", rests)


def main() -> None:
    parser = Parser("augment", __doc__, rounds=9, photos=True)
    parser.add_argument("--packages", required=True, help="where albumentations is installed")
    options = parser.parse()
    sys.path += [options.packages, str(ROOT / "bench" / "recipes")]
    torch.set_num_threads(1)
    torch.manual_seed(0)

    page = Page("augment", "Augmented samples on one thread", options)
    add_speed(page, options.photos, options.rounds)
    add_memory(page, options.photos)
    page.record.facts |= torchvision_versions() | {"timm": sys.modules["timm"].__version__}
    page.publish()


if __name__ == "__main__":
    main()
