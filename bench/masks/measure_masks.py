"""Times torchvision's recipe for segmentation in float32, on one thread, and watches its memory."""

import csv
import json
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import segmentation
import torch
from harness.arguments import Parser
from harness.page import Page
from harness.paths import BUILD
from harness.photos import fingerprint, jpegs
from harness.prose import small_set
from harness.rounds import alternate
from harness.scratch import kept
from harness.torch_loaders import BATCH_SIZE, WARM_EPOCHS, add_shares, add_speed_ups, stock
from harness.versions import torchvision_versions
from PIL import Image
from segmentation import CROP, IGNORED, SIDES, STATISTICS, make_loader
from torchvision import tv_tensors
from torchvision.transforms import v2

STAGES = ("source", "decode", "resize", "collate")
EARLY_EPOCHS = 5


def draw_mask(photo: Image.Image) -> Image.Image:
    """Four classes by the photo's coarse brightness, with an ignored band where they meet."""
    coarse = photo.convert("L").resize((8, 6), Image.Resampling.BOX)
    levels = np.asarray(coarse.resize(photo.size, Image.Resampling.BICUBIC))
    ids = np.where(levels % 64 < 3, IGNORED, levels // 64 * 5).astype(np.uint8)
    mask = Image.fromarray(ids)
    mask.putpalette(np.random.default_rng(0).bytes(768))
    return mask


def make_pairs(photos: Path, folder: Path) -> None:
    with (folder / "pairs.csv").open("w", newline="", encoding="utf-8") as file:
        for number, path in enumerate(jpegs(photos)):
            with Image.open(path) as photo:
                draw_mask(photo).save(folder / f"{number}.png")
            (folder / f"{number}.jpg").symlink_to(path)
            csv.writer(file).writerow([f"{number}.jpg", f"{number}.png"])


class StockPairs:
    def __init__(self, pairs: Path) -> None:
        rows = csv.reader(pairs.read_text(encoding="utf-8").splitlines())
        self.paths = [[pairs.parent / name for name in row] for row in rows]
        self.before = v2.Compose([v2.RandomResize(*SIDES), v2.RandomHorizontalFlip()])
        self.crop = v2.RandomCrop(CROP)
        self.floats = v2.Compose(
            [v2.PILToTensor(), v2.ToDtype(torch.float32, scale=True), v2.Normalize(*STATISTICS)]
        )

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: int) -> tuple[Any, Any]:
        photo, ids = map(Image.open, self.paths[index])
        image, mask = self.before(photo.convert("RGB"), tv_tensors.Mask(ids))
        if min(image.size) < CROP:
            lacking = [0, 0, max(CROP - image.width, 0), max(CROP - image.height, 0)]
            image = v2.functional.pad(image, lacking)
            mask = v2.functional.pad(mask, lacking, IGNORED)
        image, mask = self.crop(image, mask)
        return self.floats(image), mask.as_subclass(torch.Tensor)[0]


def ours(pairs: Path, stages: list[Any]) -> list[float]:
    """A new loader's first epoch, in which it fills its index, and the later ones."""
    seconds = []
    start = time.process_time()
    with make_loader(pairs, BATCH_SIZE, 1) as loader:
        for epochs in (range(1), range(1, 1 + WARM_EPOCHS)):
            count = sum(
                len(torch.from_numpy(batch.masks)) for e in epochs for batch in loader.epoch(e)
            )
            start, before = time.process_time(), start
            seconds.append((start - before) / count)
        stages.append(loader.report().stage_seconds)
    return seconds


def add_speed(page: Page, pairs: Path, rounds: int) -> None:
    stages: list[Any] = []
    contenders = {"ours": partial(ours, pairs, stages), "stock": partial(stock, StockPairs(pairs))}
    runs = alternate(contenders, rounds, warm_up=True)

    mask_kb = np.mean([path.stat().st_size for path in pairs.parent.glob("*.png")]) / 1e3
    page.text(small_set())
    page.text(f"""The recipe is [torchvision's reference one for segmentation](../masks.md). It
        resizes the shorter side to between {SIDES[0]} and {SIDES[1]} pixels, flips, pads, crops
        {CROP} pixels square, and normalizes. Each photo has a synthetic mask: a palette PNG of
        {mask_kb:.1f} KB on average, with four classes and an ignored band between them.

        Both loaders make shuffled batches of {BATCH_SIZE}, with float32 images and uint8 masks.
        PyTorch's stock `DataLoader` works in the main thread, with `transforms.v2` on a PIL image
        and a `tv_tensors.Mask`. `lanefeed.Loader` has one worker thread. Each of the {rounds}
        rounds makes a new Lanefeed loader, and times its first epoch and then {WARM_EPOCHS} warm
        ones. A time is the whole process's CPU time for an image and its mask.""")
    _, warm = add_speed_ups(page, runs)
    page.target("An image and its mask, warm, over PyTorch's", "at least", 5, "×", warm)
    add_shares(page, STAGES, stages)


def add_memory(page: Page, pairs: Path, epochs: int) -> None:
    batch_size = 8
    batches_mb = 3 * batch_size * CROP**2 * (3 * 4 + 1) / 1e6
    page.heading("Memory")
    page.text(f"""The table shows how far a loader raises the peak resident memory of a new Python
        process. Three batches of {batch_size} take {batches_mb:.1f} MB of that rise. The last
        column divides the rest, which includes the seek index, among the threads.""")
    rows, rests = [], {}
    for threads, count in ((1, EARLY_EPOCHS), (8, EARLY_EPOCHS), (2, max(epochs, EARLY_EPOCHS))):
        arguments = map(str, (segmentation.__file__, pairs, batch_size, threads, count))
        peaks = json.loads(subprocess.check_output([sys.executable, *arguments]))
        rests[f"with {threads}"] = rest = (peaks[-1] - batches_mb) / threads
        rows.append([str(threads), str(count), f"{peaks[-1]:.1f}", f"{rest:.1f}"])
    page.table(["threads", "epochs", "rise, MB", "the rest, MB a thread"], rows)
    page.target("Memory for each thread that makes masks", "at most", 32, " MB", rests)
    growth = (peaks[-1] - peaks[EARLY_EPOCHS - 1]) / threads
    what = f"With masks, its growth from epoch {EARLY_EPOCHS} to {len(peaks)}"
    page.target(what, "at most", 2, " MB", growth)


def main() -> None:
    parser = Parser("masks", __doc__, rounds=7, photos=True)
    parser.add_count("--epochs", 100, "epochs over which the memory must stay flat")
    options = parser.parse()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    folder = BUILD / "bench-masks" / fingerprint(options.photos)
    pairs = kept(folder, partial(make_pairs, options.photos)) / "pairs.csv"

    page = Page("masks", "Segmentation against PyTorch's loader", options)
    add_speed(page, pairs, options.rounds)
    add_memory(page, pairs, options.epochs)
    page.record.facts |= torchvision_versions()
    page.publish()


if __name__ == "__main__":
    main()
